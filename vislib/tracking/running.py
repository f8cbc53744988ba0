"""Running a tracker over a video."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vislib import tracking
from vislib.arguments import one_of
from vislib.geometry import as_box, centres
from vislib.image.checks import as_frame, as_image
from vislib.result import Result
from vislib.tracking.footage import for_frames
from vislib.tracking.frame_loop import each_frame, until_bad_frame
from vislib.tracking.protocol import Estimate, TrackerFactory

METHODS = {
    "template": "TemplateTracker",
    "mean-shift": "MeanShiftTracker",
    "camshift": "CamShiftTracker",
    "lucas-kanade": "LucasKanadeTracker",
    "particle": "ParticleTracker",
    "correlation": "CorrelationTracker",
    "fused": "FusedTracker",
}
DEFAULT_METHOD = "fused"


class Track(Result):
    """One target's path through N frames. Row 0 is the given box.

    Attributes
    ----------
    boxes : (N, 4) float array
    confidence : (N,) float array
    lost : (N,) bool array
    times : (N,) float array
        Seconds from the first frame, or frame numbers where there is no clock.
    estimates : tuple of Estimate
        Each frame's whole answer, with CamShift's ellipse and any recorded steps.
    stopped : str or None
        Why the frames ended early, if they did. The rows before that are all here.
    faults : tuple of str
        Each place where the video is damaged, and was read past. Check the rows that follow it.
    """

    boxes: np.ndarray
    confidence: np.ndarray
    lost: np.ndarray
    times: np.ndarray
    estimates: tuple[Estimate, ...] = field(default=(), repr=False)
    stopped: str | None = None
    faults: tuple[str, ...] = field(default=(), repr=False)

    @classmethod
    def of(
        cls,
        rows: Iterable[tuple[float, Estimate]],
        stopped: str | None = None,
        faults: Iterable[str] = (),
    ) -> Track:
        """Gather one or more ``(time, estimate)`` pairs."""
        times, estimates = zip(*rows, strict=True)
        return cls(
            boxes=np.array([estimate.box for estimate in estimates], float),
            confidence=np.array([estimate.confidence for estimate in estimates], float),
            lost=np.array([estimate.lost for estimate in estimates], bool),
            times=np.array(times, float),
            estimates=estimates,
            stopped=stopped,
            faults=tuple(faults),
        )

    @property
    def centres(self) -> np.ndarray:
        """The centre of each box, ``(N, 2)``."""
        return centres(self.boxes)

    def __len__(self) -> int:
        return len(self.boxes)


def tracker_factory(method: str | TrackerFactory) -> TrackerFactory:
    """The tracker class with this name. A class or function of your own is returned as it is."""
    if callable(method):
        return method
    return getattr(tracking, METHODS[one_of(method, "method", METHODS)])


def follow(
    frames: Iterable[ArrayLike],
    box: ArrayLike,
    method: str | TrackerFactory = DEFAULT_METHOD,
    *,
    rate: float | None = None,
    **options: Any,
) -> Iterator[tuple[float, ArrayLike, Estimate]]:
    """Like `track`, but yield ``(time, frame, estimate)`` as each frame is done."""
    build, given = for_frames(tracker_factory(method), frames), as_box(box)

    def start(first: ArrayLike) -> tuple[Callable[[ArrayLike], Estimate], Estimate]:
        return build(first, given, **options).update, Estimate(given, 1.0, False)

    yield from each_frame(frames, rate, start, _require_like_first)


def track(
    frames: Iterable[ArrayLike],
    box: ArrayLike,
    method: str | TrackerFactory = DEFAULT_METHOD,
    *,
    rate: float | None = None,
    **options: Any,
) -> Track:
    """Follow the target that is inside `box` on the first frame.

    Parameters
    ----------
    frames : iterable of arrays
        Grey or colour, of any one dtype and size. They are read one at a time.
    box : four numbers
        x, y, width and height in pixels.
    method : str or tracker class
        One of `METHODS`, or your own ``Tracker(frame, box)``.
    rate : float, optional
        Frames a second. It replaces a `Video`'s own clock.
    **options
        Passed to the tracker's class. ``record=True`` keeps its inner steps.

    Returns
    -------
    Track
        If a later frame cannot be read, or is bad (it holds NaN, or has another size), the rows so
        far, with a warning and the cause in ``stopped``. A tracker's own errors are raised.

    Examples
    --------
    >>> import vislib as vl
    >>> scene = vl.data.moving_target(frames=10)
    >>> result = track(scene.frames, scene.boxes[0])
    >>> bool(vl.overlap(result.boxes, scene.boxes).min() > 0.7)
    True
    """
    rows, stopped = until_bad_frame(follow(frames, box, method, rate=rate, **options))
    return Track.of(rows, stopped, getattr(frames, "faults", ()))


def _require_like_first(frame: ArrayLike, first: ArrayLike) -> None:
    try:
        model = as_image(first, missing=0)
    except ValueError:
        return  # Somebody's own tracker may take NaN, or frames that are not pictures.
    as_frame(frame, model.shape, model.dtype)
