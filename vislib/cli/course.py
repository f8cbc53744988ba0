"""``vislib lab``: the learner's own copy of the course, opened in JupyterLab."""

import hashlib
import json
import os
import re
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from vislib.io.safe_files import is_writable, replacing

FIRST_CHAPTER = "00_start_here.ipynb"
# Holds the digest of each file as it was copied, which tells whether it has been changed.
RECORD = ".vislib-course.json"
_LINK = re.compile(rb"\]\(\.\./vislib/([\w/]+\.py)\)")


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
    for name, content in _course_files(source).items():
        target, latest = folder / name, _digest(content)
        present = _digest(target.read_bytes()) if target.exists() else None
        changed = present not in (None, latest, copied.get(name))
        # A read-only copy is complete if it has every notebook.
        needed = present is None and name.endswith(".ipynb")
        if changed or not (needed or is_writable(target if present else folder)):
            if present and latest not in (present, copied.get(name)):
                kept.append(name)
            continue
        if present != latest:
            target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(target) as draft:
                draft.write_bytes(content)
        copied[name] = latest
    if copied != recorded and is_writable(folder / RECORD):
        with replacing(folder / RECORD) as draft:
            draft.write_text(json.dumps({"format": 1, "sha256": copied}, indent=1), "utf-8")
    return kept


def _course_files(source: Path) -> dict[str, bytes]:
    """The notebooks and, under ``source/``, the files that they link to: Lab sees no others."""
    files = {}
    for notebook in sorted(source.rglob("*.ipynb")):
        if ".ipynb_checkpoints" not in notebook.parts:
            content = notebook.read_bytes()
            files[notebook.relative_to(source).as_posix()] = _LINK.sub(rb"](source/\1)", content)
            for name in map(bytes.decode, _LINK.findall(content)):
                files[f"source/{name}"] = (Path(__file__).parents[1] / name).read_bytes()
    return files


def _read_record(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes())["sha256"])
    except FileNotFoundError, ValueError, LookupError, TypeError:
        return {}  # With no record every notebook counts as changed, which loses nothing.


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
