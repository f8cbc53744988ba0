"""Opening inputs with clear errors, and writing outputs so that nothing is lost."""

import errno
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from secrets import token_hex

FilePath = str | os.PathLike[str]
_NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


def local_path(path: FilePath, *, may_be_empty: bool = False) -> Path:
    """The path of a file or folder that exists on this computer."""
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"path is a {type(path).__name__}; give the name of a file")
    if re.match(r"\w\w+://", str(path)):
        raise OSError(f"{path} is an address, and vislib reads local files only; download it first")
    found = Path(path).expanduser()
    if path == "" or not found.exists():
        raise FileNotFoundError(f"{str(path)!r} does not exist; check the name and the folder")
    if not found.is_dir() and not (found.is_file() and (may_be_empty or found.stat().st_size)):
        raise OSError(f"{path} is empty, or is not an ordinary file; copy or export it again")
    return found


def output_path(path: FilePath, inputs: Iterable[FilePath] = ()) -> Path:
    """Check that a file may be written at `path`, and return it with its links followed.

    It may not be one of `inputs` under any name, nor a file that exists inside one of them.
    """
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"{path} cannot be written: its folder does not exist; create it")
    if target.exists():
        if not target.is_file():
            raise OSError(f"{path} is a folder or a device; give the name of a file")
        for source in map(Path, inputs):
            if any(source.expanduser().samefile(place) for place in (target, *target.parents)):
                raise FileExistsError(f"{path} is part of the input; choose another name")
    if not is_writable(target):
        raise PermissionError(f"{path} is write-protected; choose another name or folder")
    return target


def is_writable(path: Path) -> bool:
    """Whether this user may both change the file, if it exists, and add one to its folder."""
    return all(os.access(place, os.W_OK) for place in (path, path.parent) if place.exists())


def unused_path(path: Path) -> Path:
    """`path` itself if nothing is there, or else the first free ``name-2.ext``, ``name-3.ext``…"""
    others = (path.with_stem(f"{path.stem}-{n}") for n in count(2))
    return next(p for p in others if not os.path.lexists(p)) if os.path.lexists(path) else path


class Draft:
    """A hidden file beside `path`, to be written and then given its name.

    It is made in that very folder, and so gets the permissions that are usual there.
    """

    def __init__(self, path: FilePath, inputs: Iterable[FilePath] = ()) -> None:
        self._target = output_path(path, inputs)
        self.path = self._target.with_name(f".vislib-{token_hex(6)}{Path(path).suffix}")
        self.path.touch(exist_ok=False)
        if self._target.exists():
            with suppress(OSError):  # Memory cards and shared drives may have no modes.
                shutil.copymode(self._target, self.path)

    def publish(self) -> Path:
        """Put the draft in its target's place. If that is refused, it is kept under a free name."""
        try:
            return self.path.replace(self._target)
        except OSError as error:
            kept = self.path
            with suppress(OSError):
                kept = self.path.rename(unused_path(self._target))
            raise WriteError(
                f"{self._target} cannot be replaced ({error.strerror or error}), perhaps because "
                f"another program has it open; the new file is {kept}"
            ) from error

    def publish_as_partial(self) -> Path:
        """Keep unfinished work: under the target's name if that is free, or else beside it."""
        beside = self._target.with_stem(f"{self._target.stem}.partial")
        return self.path.rename(unused_path(beside) if self._target.exists() else self._target)

    def discard(self) -> None:
        """Leave the target as it was."""
        self.path.unlink(missing_ok=True)


class WriteError(OSError):
    """An output could not be written. The message names it."""


def cannot_write(name: object, error: Exception) -> WriteError:
    """The same error with the output's name in it, and not its draft's."""
    if isinstance(error, WriteError):
        return error
    cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
    named = WriteError(f"{name} cannot be written: {cause}")
    named.errno = getattr(error, "errno", None)
    return named


@contextmanager
def replacing(path: FilePath, inputs: Iterable[FilePath] = ()) -> Iterator[Path]:
    """Yield a temporary path to write to. It becomes `path` only if the block succeeds."""
    draft = Draft(path, inputs)
    try:
        yield draft.path
    except BaseException as error:
        draft.discard()
        if isinstance(error, OSError) and error.errno in _NO_ROOM:
            raise cannot_write(path, error) from error
        raise
    draft.publish()
