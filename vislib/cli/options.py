"""What the commands share: lists of numbers, and outputs that are checked before work starts."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import Annotated

import typer

from vislib.io.safe_files import output_path, replacing

_PICTURE_ENDINGS = (".png", ".jpg", ".jpeg", ".svg", ".pdf")

Picture = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Save a picture of the result: PNG, JPEG or PDF."),
]


def numbers(text: str, option: str, form: str) -> list[float]:
    """Parse an option such as ``--box X,Y,W,H``."""
    problem = typer.BadParameter(f"{text!r} is not {form}, numbers with commas.", param_hint=option)
    try:
        values = [float(part) for part in text.strip("()[] ").split(",")]
    except ValueError:
        raise problem from None
    if len(values) != len(form.split(",")):
        raise problem
    return values


def check_outputs(
    inputs: Iterable[Path],
    picture: Path | None,
    *others: Path | None,
    folders_of_frames: Iterable[Path] = (),
) -> None:
    """Refuse outputs that could not be written, or that would change an input or each other."""
    if picture and picture.suffix.lower() not in _PICTURE_ENDINGS:
        raise ValueError(f"{picture} is no picture; end it with {', '.join(_PICTURE_ENDINGS)}")
    inputs = list(inputs)
    targets = [output_path(path, inputs) for path in (picture, *others) if path]
    if len(set(targets)) < len(targets):
        raise ValueError("two outputs have the same name; give each its own")
    for folder, target in product(folders_of_frames, targets):
        from vislib.io.folders import is_frame

        if target.parent.samefile(folder) and is_frame(target):
            raise ValueError(f"{target} would be a frame of the next run; save it elsewhere")


def save_figure(path: Path) -> None:
    """Save the current figure, replacing a file only once the new one is complete."""
    with replacing(path) as draft:
        write_figure(draft)


def write_figure(path: Path) -> None:
    """Write the current figure straight into `path`, and close it."""
    from matplotlib import pyplot

    pyplot.savefig(path, dpi=150, format=path.suffix[1:].lower())
    pyplot.close()


def do_all(*steps: Callable[[], object]) -> None:
    """Take every step in turn, even after one has failed, and then raise the last failure."""
    with ExitStack() as remaining:
        for step in reversed(steps):
            remaining.callback(step)
