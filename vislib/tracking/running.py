"""Running a tracker over a video."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vislib import tracking
from vislib.arguments import number, one_of
from vislib.geometry import as_box, centres
from vislib.image.checks import as_image, require_frames
from vislib.result import Result
from vislib.tracking.footage import as_frame, for_frames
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


class FrameError(OSError, ValueError):
    """A frame after the first cannot be read or used. What was tracked before it is sound."""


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
    build, box = for_frames(tracker_factory(method), frames), as_box(box)
    timed = _with_times(frames, rate)
    start, first = next(timed, (0.0, None))
    if first is None:
        raise ValueError("frames is empty; give at least one frame")
    tracker = build(first, box, **options)
    yield 0.0, first, Estimate(box, 1.0, False)
    numbers = getattr(frames, "numbers", range(sys.maxsize))
    for frame_number in numbers[1:]:
        try:
            time, frame = next(timed)
        except StopIteration:
            return
        except (OSError, ValueError, EOFError) as error:
            raise FrameError(f"frame {frame_number} cannot be read: {error}") from error
        try:
            estimate = tracker.update(frame)
        except Exception:
            _blame_if_bad(frame, first, frame_number)
            raise
        yield time - start, frame, estimate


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
    rows, stopped = [], None
    try:
        for time, _, estimate in follow(frames, box, method, rate=rate, **options):
            rows.append((time, estimate))
    except FrameError as error:
        stopped = f"stopped after {len(rows)} frames: {error}"
        warnings.warn(f"tracking {stopped}", stacklevel=2)
    return Track.of(rows, stopped, getattr(frames, "faults", ()))


def _blame_if_bad(frame: ArrayLike, first: ArrayLike, frame_number: int) -> None:
    """After a tracker has failed, raise `FrameError` if its frame is the cause."""
    try:
        model = as_image(first, missing=0)
    except ValueError:
        return  # Somebody's own tracker may take NaN, or frames that are not pictures.
    try:
        as_frame(frame, model.shape, model.dtype)
    except ValueError as error:
        raise FrameError(f"frame {frame_number} cannot be used: {error}") from error


def _with_times(frames: Any, rate: float | None) -> Iterator[tuple[float, ArrayLike]]:
    require_frames(frames)
    if rate is None and hasattr(frames, "timed"):
        return iter(frames.timed())
    per_second = 1.0 if rate is None else number(rate, "rate", above=0)
    return ((index / per_second, frame) for index, frame in enumerate(frames))
