"""Writing a track as CSV, one row as each frame is done."""

import csv
from typing import Protocol, TextIO

from vislib.geometry import Box

COLUMNS = ("frame", "time", "x", "y", "width", "height", "confidence", "lost")


class _Estimate(Protocol):
    """The part of `vislib.tracking.Estimate` that is written."""

    @property
    def box(self) -> Box: ...
    @property
    def confidence(self) -> float: ...
    @property
    def lost(self) -> bool: ...


class TrackWriter:
    """Writes the header to an open text file, then a row for each call of `write`.

    Every row is flushed, so an interrupted run keeps all that it did. `vislib.read_boxes` reads the
    boxes back. The first row has the frame number `start`, and later ones count up by `step`.

    Attributes
    ----------
    rows : int
        How many rows have been written.

    Examples
    --------
    >>> import sys
    >>> from vislib.tracking import Estimate
    >>> writer = TrackWriter(sys.stdout)
    frame,time,x,y,width,height,confidence,lost
    >>> writer.write(0.0, Estimate(Box(10.5, 20, 30, 40), 1.0, False))
    0,0,10.5,20,30,40,1,0
    """

    def __init__(self, file: TextIO, *, start: int = 0, step: int = 1) -> None:
        self.rows = 0
        self._file, self._start, self._step = file, start, step
        self._writer = csv.writer(file, lineterminator="\n")
        self._writer.writerow(COLUMNS)

    def write(self, time: float, estimate: _Estimate) -> None:
        """Add the next frame's row. ``lost`` is written as 0 or 1."""
        numbers = map(short, (time, *estimate.box, estimate.confidence))
        self._writer.writerow([self._start + self.rows * self._step, *numbers, int(estimate.lost)])
        self.rows += 1
        self._file.flush()


def short(value: float) -> str:
    """A number to six decimal places, without the zeros at its end."""
    return f"{value:z.6f}".rstrip("0").rstrip(".")
