"""``vislib match`` and ``vislib flow``: the commands that take two pictures."""

from pathlib import Path
from typing import Annotated, Any

import typer

import vislib as vl
from vislib.cli.options import Picture, check_outputs, do_all, numbers, save_figure


def match(
    image: Annotated[Path, typer.Argument(help="The picture to search.")],
    template: Annotated[Path, typer.Argument(help="What to find. Its alpha is the mask.")],
    method: Annotated[str, typer.Option(help="zncc, ssd, sad or ccorr.")] = "zncc",
    threshold: Annotated[
        float | None, typer.Option(help="List every match this good, and not just the best.")
    ] = None,
    scales: Annotated[
        str | None, typer.Option(metavar="LOW,HIGH", help="Search these multiples of the size.")
    ] = None,
    angles: Annotated[
        str | None,
        typer.Option(
            metavar="LOW,HIGH",
            help="Search these turns, in degrees clockwise: -180,180 is any. "
            "Adds columns for the angle and the corners.",
        ),
    ] = None,
    picture: Picture = None,
) -> None:
    """Find a template in a picture, and print the matches as CSV, best first."""
    sizes: Any = None if scales is None else tuple(numbers(scales, "--scales", "LOW,HIGH"))
    turns: Any = None if angles is None else tuple(numbers(angles, "--angles", "LOW,HIGH"))
    searched, wanted = vl.read_image(image), vl.read_image(template)
    check_outputs([image, template], picture)
    matches = vl.find_template(
        searched, wanted, method, threshold=threshold, scales=sizes, angles=turns
    )
    rows = ["x,y,width,height,score" + (",angle,x1,y1,x2,y2,x3,y3,x4,y4" if turns else "")]
    for found in matches:
        values = [*found.box, found.score]
        if turns:
            pose = [
                round(value, 3) + 0.0 for value in (*found.box, found.angle, *found.corners.flat)
            ]
            values = [*pose[:4], found.score, *pose[4:]]
        rows.append(",".join(f"{value:.10g}" for value in values))

    def draw() -> None:
        if picture:
            vl.plot.image(searched, title=f"{method}: {len(matches)} found")
            for found in matches:
                vl.plot.matching.outline(found, label=f"{found.score:.3g}")
            save_figure(picture)

    do_all(lambda: typer.echo("\n".join(rows)), draw)


def flow(
    first: Annotated[Path, typer.Argument(help="The earlier picture.")],
    second: Annotated[Path, typer.Argument(help="The later picture.")],
    method: Annotated[
        str,
        typer.Option(
            help="robust (fast), variational (accurate), horn-schunck, iterative or single."
        ),
    ] = "robust",
    flo: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the valid vectors as Middlebury .flo."),
    ] = None,
    all_vectors: Annotated[
        bool, typer.Option("--all-vectors", help="Save those that are not valid too.")
    ] = False,
    picture: Picture = None,
) -> None:
    """Measure the motion of every pixel between two pictures, and print a summary."""
    before, after = vl.read_image(first), vl.read_image(second)
    check_outputs([first, second], picture, flo)
    result = vl.optical_flow(before, after, method)

    def save() -> None:
        if flo:
            vl.io.write_flow(flo, result.vectors if all_vectors else result)

    def draw() -> None:
        if picture:
            left, right = vl.plot.panels(2)
            vl.plot.flow.arrows(result, ax=left, picture=before, valid=result.valid, title="motion")
            vl.plot.flow.colours(result, ax=right, valid=result.valid, title="dark where not valid")
            save_figure(picture)

    do_all(lambda: _summarise(result), save, draw)


def _summarise(result: Any) -> None:
    import numpy as np

    typer.echo(f"valid: {result.valid.mean():.1%} of the pixels")
    if result.valid.any():
        trusted = result.vectors[result.valid]
        typer.echo("median motion: x {:z.2f} px, y {:z.2f} px".format(*np.median(trusted, axis=0)))
        typer.echo(f"99% move less than: {np.quantile(np.hypot(*trusted.T), 0.99):.2f} px")
