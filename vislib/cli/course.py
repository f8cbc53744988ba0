"""``vislib lab``: the learner's own copy of the course, opened in JupyterLab."""

import hashlib
import json
import os
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from vislib.io.safe_files import is_writable, replacing

FIRST_CHAPTER = "00_start_here.ipynb"
# Holds the digest of each notebook as it was copied, which tells whether it has been changed.
RECORD = ".vislib-course.json"


def lab(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DIR] [JUPYTER OPTIONS]",
            help="The folder for your copy (default: vislib-course), and options for JupyterLab.",
        ),
    ] = None,
    copy_only: Annotated[
        bool, typer.Option("--copy-only", help="Do not start JupyterLab.")
    ] = False,
) -> None:
    """Copy the course to a folder and open it. Notebooks that you have changed are kept."""
    from vislib.data import course_folder

    named, options = _split_arguments(arguments or [])
    folder = Path(named).expanduser().resolve()
    for name in copy_course(course_folder() / "notebooks", folder):
        typer.echo(f"Kept your {name}. To get the course's version, rename yours.", err=True)
    typer.echo(f"The course is in {folder}", err=True)
    if copy_only:
        return

    from jupyterlab.labapp import LabApp

    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in options:
        options.append("--allow-root")  # In a container, root is often the only user.
    os.chdir(folder)
    LabApp.launch_instance([f"--LabApp.default_url=/lab/tree/{FIRST_CHAPTER}", *options])


def _split_arguments(arguments: list[str]) -> tuple[str, list[str]]:
    """The folder, wherever it stands, and the options. Jupyter knows which of them take a value."""
    folders, options, words = [], [], iter(arguments)
    for word in words:
        if not word.startswith("-"):
            folders.append(word)
            continue
        from jupyterlab.labapp import LabApp

        takes_value = "=" not in word and word.lstrip("-") not in LabApp().flags
        options += [word, *islice(words, int(takes_value))]
    if len(folders) > 1:
        raise ValueError(f"both {folders[0]} and {folders[1]} could be the folder; name one")
    return folders[0] if folders else "vislib-course", options


def copy_course(source: Path, folder: Path) -> list[str]:
    """Add missing notebooks to `folder`, and update those that are as they were copied.

    Returns those that were kept, as changed or read-only, although the course has another version.
    """
    folder.mkdir(parents=True, exist_ok=True)
    if folder.samefile(source):
        return []
    recorded, kept = _read_record(folder / RECORD), []
    copied = dict(recorded)
    for original in sorted(source.rglob("*.ipynb")):
        if ".ipynb_checkpoints" in original.parts:
            continue
        name = original.relative_to(source).as_posix()
        target, latest = folder / name, _digest(original)
        present = _digest(target) if target.exists() else None
        changed = present not in (None, latest, copied.get(name))
        if changed or (present and not is_writable(target)):
            if latest not in (present, copied.get(name)):
                kept.append(name)
            continue
        if present != latest:
            target.parent.mkdir(exist_ok=True)
            with replacing(target) as draft:
                draft.write_bytes(original.read_bytes())
        copied[name] = latest
    if copied != recorded and is_writable(folder / RECORD):
        with replacing(folder / RECORD) as draft:
            draft.write_text(json.dumps({"format": 1, "sha256": copied}, indent=1), "utf-8")
    return kept


def _read_record(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes())["sha256"])
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return {}  # With no record every notebook counts as changed, which loses nothing.


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
