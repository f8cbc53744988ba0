"""The outputs of ``vislib track``. Each stands alone, so that one's failure costs no other."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

import vislib as vl
from vislib.cli.messages import drop_standard_output
from vislib.cli.options import write_figure
from vislib.io.safe_files import Draft, cannot_write

# Takes a frame's time, its pixels and the tracker's estimate.
AddRow = Callable[[float, Any, "vl.tracking.Estimate"], None]
Writer = Callable[[Any, "vl.Video"], AbstractContextManager[AddRow]]


class Output:
    """A file, or standard output if `path` is None. It notes its own failure and raises nothing.

    Attributes
    ----------
    problem : str or None
    kept : Path or None
        Where the file is, once it is closed.
    """

    def __init__(self, writer: Writer, path: Path | None, source: vl.Video) -> None:
        self.problem: str | None = None
        self.kept: Path | None = None
        self._name, self._rows, self._open = path or "standard output", 0, ExitStack()
        self._draft: Draft | None = None
        with self._noting_failure():
            self._draft = Draft(path) if path else None
            self._add = self._open.enter_context(writer(self._draft and self._draft.path, source))

    def add(self, time: float, frame: Any, estimate: vl.tracking.Estimate) -> None:
        """Write the next frame's result, unless an earlier one failed."""
        if not self.problem:
            with self._noting_failure():
                self._add(time, frame, estimate)
                self._rows += 1

    def close(self, *, complete: bool) -> None:
        """Give the file its name. One that is not complete never replaces another."""
        with self._noting_failure():
            self._open.close()
        if self._draft is None:
            return
        if not (self._rows and self._draft.path.exists()):
            self._draft.discard()
        elif complete and not self.problem:
            with self._noting_failure():
                self.kept = self._draft.publish()
        else:
            with self._noting_failure():
                self.kept = self._draft.publish_as_partial()
            if self.problem and self.kept:
                self.problem += f"; its start is kept in {self.kept}"

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.problem = self.problem or str(cannot_write(self._name, error))


@contextmanager
def table(path: Path | None, source: vl.Video) -> Iterator[AddRow]:
    """The CSV. If writing fails, a file ends with its last whole row."""
    try:
        with path.open("w", newline="") if path else _standard_output() as file:
            rows = vl.io.TrackWriter(file, start=source.numbers.start, step=source.numbers.step)
            yield lambda time, _, estimate: rows.write(time, estimate)
    finally:
        if path:
            os.truncate(path, path.read_bytes().rfind(b"\n") + 1)


@contextmanager
def annotated_video(path: Path, source: vl.Video) -> Iterator[AddRow]:
    """The video with its box. If writing fails, it is kept only if some of it plays."""
    from vislib.plot.clips import annotated_copy

    try:
        with annotated_copy(path, source) as write:
            yield lambda time, frame, e: write(time, frame, [("", e.box, e.lost, vl.plot.SKY)])
    finally:
        try:
            vl.read_video(path)
        except OSError:
            path.unlink()


@contextmanager
def summary_picture(path: Path, source: vl.Video) -> Iterator[AddRow]:
    """The path on the last frame, beside position and confidence against time."""
    rows = []
    latest: Any = None

    def add(time: float, frame: Any, estimate: vl.tracking.Estimate) -> None:
        nonlocal latest
        rows.append((time, estimate))
        latest = frame

    yield add
    try:
        result = vl.tracking.Track.of(rows)
        scene, *graphs = vl.plot.panels(3)
        vl.plot.image(latest, ax=scene, title="last frame", levels=source.levels)
        vl.plot.trajectory(result, ax=scene)
        vl.plot.timeline(result, axes=graphs, unit="s" if source.rate else "frames")
        write_figure(path)
    except Exception:
        path.unlink()
        raise


@contextmanager
def _standard_output() -> Iterator[Any]:
    yield sys.stdout
    try:
        sys.stdout.flush()
    except OSError:
        drop_standard_output()
        raise
