"""What a tracker is: something built from a frame and a box, with one ``update(frame)``."""

from collections.abc import Callable
from dataclasses import field
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from vislib.geometry import Box, as_box
from vislib.image import as_image, value_range
from vislib.image.levels import rescaled
from vislib.result import Result


class Estimate(Result):
    """A tracker's answer for one frame.

    Attributes
    ----------
    box : Box
        Always finite. While the target is lost, it is the tracker's best guess.
    confidence : float
        From 0 to 1. Each tracker has its own scale.
    lost : bool
        Whether the tracker believes that the target is not in the box.
    steps
        What the tracker did inside this frame, if it was built with ``record=True``.
    """

    box: Box
    confidence: float
    lost: bool
    steps: Any = field(default=None, repr=False)


class Tracker(Protocol):
    """Follows one target. Build it as ``SomeTracker(first_frame, box)``."""

    def update(self, frame: ArrayLike) -> Estimate:
        """Find the target in the next frame."""
        ...


TrackerFactory = Callable[..., Tracker]


class Footage:
    """A tracker's checked view of its input, so that it sees one pixel format only.

    The first frame fixes the size and the values that stand for black and white.

    Attributes
    ----------
    first : (H, W, 1 or 3) uint8 array
    box : Box
        The start box, as given. It may reach outside the frame.
    """

    def __init__(self, first: ArrayLike, box: ArrayLike) -> None:
        first = as_image(first, "frame")
        self.box = as_box(box, touching=first.shape)
        self._shape, self._dtype = first.shape, first.dtype
        self._levels = value_range(first)
        self.first = rescaled(first, *self._levels)

    def convert(self, frame: ArrayLike) -> np.ndarray:
        """A later frame in the format of `first`. It may be the caller's memory: copy to keep."""
        frame = as_image(frame, "frame")
        if frame.shape != self._shape or frame.dtype != self._dtype:
            raise ValueError(
                f"frame has shape {frame.shape} and dtype {frame.dtype}, but the first had "
                f"{self._shape} and {self._dtype}; give frames of one size and type"
            )
        return rescaled(frame, *self._levels)
