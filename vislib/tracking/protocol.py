"""What a tracker is: something built from a frame and a box, with one ``update(frame)``."""

from collections.abc import Callable
from dataclasses import field
from typing import Any, Protocol

from numpy.typing import ArrayLike

from vislib.geometry import Box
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
    doubt : float or None
        The probability that the box is off the target, if the tracker uses `LossTest`. It means the
        same for every tracker.
    """

    box: Box
    confidence: float
    lost: bool
    steps: Any = field(default=None, repr=False)
    doubt: float | None = field(default=None, kw_only=True)


class Tracker(Protocol):
    """Follows one target. Build it as ``SomeTracker(first_frame, box)``."""

    def update(self, frame: ArrayLike) -> Estimate:
        """Find the target in the next frame."""
        ...


TrackerFactory = Callable[..., Tracker]
