"""Following good points through a video, and replacing those that are lost."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import number, whole_number
from vislib.flow.klt import WINDOW, Pyramid, as_window, grey_pyramid, track_on_pyramids
from vislib.image import find_corners
from vislib.image.checks import require_frames, require_same_shape
from vislib.result import Result

# Looking for corners costs more than tracking them, so wait until this share is gone.
_WORTH_REPLACING = 0.1


class Trails(Result):
    """The paths of many points, as a table with one row for each sighting, in frame order.

    Attributes
    ----------
    frame : (R,) int array
    identity : (R,) int array
        Which point was seen. Points are numbered from 0 as they are chosen, and none comes back.
    points : (R, 2) float array
    reasons : (P,) str array
        For each identity, why it was lost (see `track_points`), or ``""`` if it lasted to the end.
    """

    frame: np.ndarray
    identity: np.ndarray
    points: np.ndarray
    reasons: np.ndarray

    def at(self, frame: int) -> np.ndarray:
        """The points that were seen on one frame, ``(N, 2)``."""
        return self.points[self.frame == frame]

    def trail(self, identity: int) -> np.ndarray:
        """One point's positions on consecutive frames, ``(L, 2)``."""
        return self.points[self.identity == identity]

    def between(self, first: int, second: int) -> tuple[np.ndarray, np.ndarray]:
        """The points that were seen on both frames: ``(N, 2)`` positions on each, row for row."""
        early, late = (self.identity[self.frame == index] for index in (first, second))
        return self.at(first)[np.isin(early, late)], self.at(second)[np.isin(late, early)]


def follow_points(
    frames: Iterable[ArrayLike],
    *,
    count: int = 300,
    spacing: float = 7.0,
    replace: bool = True,
    window: int = WINDOW,
    levels: int | None = None,
) -> Trails:
    """Choose corners on the first frame and follow each, frame to frame, until it is lost.

    Parameters
    ----------
    frames : iterable of arrays
        Of one size. They are read one at a time. A masked array has no data where it is masked.
    count : int
        The most points to follow at once.
    spacing : float
        The least distance from a new point to any other, in pixels.
    replace : bool
        Choose new corners in the gaps whenever a tenth of the points have been lost since the last
        choice, and on every frame while fewer than half of `count` are in play.
    window, levels
        As in `track_points`. Its small errors add up along a trail.

    Examples
    --------
    >>> from vislib.data import texture
    >>> trails = follow_points([texture()[:, k : k + 100] for k in (0, 2, 4)], count=20)
    >>> before, after = trails.between(0, 2)
    >>> np.median(after - before, axis=0).round(1) + 0
    array([-4.,  0.])
    """
    count, window = whole_number(count, "count", at_least=1), as_window(window)
    spacing = number(spacing, "spacing", at_least=0)
    require_frames(frames)
    points, identity = np.empty((0, 2)), np.empty(0, int)
    previous: Pyramid | None = None
    reasons: list[str] = []
    rows, enough = [], 0.0
    for index, frame in enumerate(frames):
        pyramid = grey_pyramid(frame, "frame", levels)
        if previous:
            require_same_shape(frame=pyramid.levels[0], previous=previous.levels[0])
            moved = track_on_pyramids(previous, pyramid, points, window=window)
            for lost in np.flatnonzero(~moved.found):
                reasons[identity[lost]] = str(moved.reasons[lost])
            points, identity = moved.points[moved.found], identity[moved.found]
        if not previous or (replace and len(points) <= enough):
            new = _new_corners(pyramid, points, count - len(points), spacing)
            points = np.vstack([points, new])
            identity = np.append(identity, len(reasons) + np.arange(len(new)))
            reasons += [""] * len(new)
            enough = max((1 - _WORTH_REPLACING) * len(points), (count - 1) // 2)
        rows.append((np.full(len(points), index), identity, points))
        previous = pyramid
    if not rows:
        raise ValueError("frames is empty; give at least one frame")
    numbers, identities, positions = map(np.concatenate, zip(*rows, strict=True))
    return Trails(numbers, identities, positions, np.array(reasons, str))


def _new_corners(frame: Pyramid, points: np.ndarray, count: int, spacing: float) -> np.ndarray:
    """The best corners that have data, away from `points` and from the outline of any hole."""
    grey = frame.levels[0]
    free = _free_of(points, max(spacing, 1.0), grey.shape)
    if frame.missing is not None:
        grey, free = np.ma.masked_invalid(grey), free & ~frame.missing
    return find_corners(grey, count=count, spacing=spacing, mask=free)


def _free_of(points: np.ndarray, radius: float, shape: tuple[int, ...]) -> np.ndarray:
    """The pixels that have none of `points` nearer than `radius`."""
    offsets = np.arange(-(reach := int(min(radius, max(shape)))), reach + 2)
    x, y = points.T[:, :, None, None]
    columns = (x.astype(int) + offsets).clip(0, shape[1] - 1)
    rows = (y.astype(int) + offsets[:, None]).clip(0, shape[0] - 1)
    free = np.ones(shape, bool)
    free.ravel()[(rows * shape[1] + columns)[(columns - x) ** 2 + (rows - y) ** 2 < radius**2]] = 0
    return free
