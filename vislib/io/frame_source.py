"""What a `Video` needs from a file or a folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np


class Fault(NamedTuple):
    """The frame at which damage was noticed."""

    number: int
    time: float


class Frame(NamedTuple):
    """One picture of a video. `fault` is the damage that may have spoilt it, if there is any."""

    number: int
    time: float
    pixels: np.ndarray
    fault: Fault | None = None


class FrameSource(Protocol):
    """`rate` is None where there is no clock, and `levels` where there is no fixed scale."""

    @property
    def files(self) -> list[Path]: ...
    @property
    def rate(self) -> float | None: ...
    @property
    def levels(self) -> tuple[float, float] | None: ...
    @property
    def count(self) -> int: ...
    def read(self, numbers: range) -> Iterator[Frame]:
        """Each of these frames that exists."""
        ...


def within(numbers: range, count: int) -> range:
    """Those of `numbers` that are below `count`."""
    return range(numbers.start, min(numbers.stop, count), numbers.step)


def single_picture(path: Path) -> OSError:
    """The error for a still picture that was opened as a video."""
    return OSError(f"{path} is a single picture; for a sequence of frames, name their folder")
