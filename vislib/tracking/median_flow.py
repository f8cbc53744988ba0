"""Median Flow: a box follows the median motion of a grid of Lucas-Kanade points, and grows by::

    s = median over pairs of ‖xᵢ′ − xⱼ′‖ / ‖xᵢ − xⱼ‖      (9.6)

Section 9.4. Kalal, Mikolajczyk and Matas, "Forward-backward error: automatic detection of tracking
failures", 2010. Unlike theirs, it searches first, takes its templates from a running average, and
chooses the voting points by correlation alone, without the forward-backward error.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import number
from vislib.flow._fast.patches import CONVERGED, CORRELATION, DOUBT, align_patches, gaussian_weights
from vislib.geometry import Box
from vislib.image import to_grey
from vislib.image._fast.area_resampling import resample_area
from vislib.image._fast.halving import halve
from vislib.result import Result
from vislib.tracking.footage import Footage
from vislib.tracking.loss import LossMonitor
from vislib.tracking.motion import MotionModel
from vislib.tracking.protocol import Estimate
from vislib.tracking.verification import LossTest

# In a view, the target has the area of a square of this side, and as much again lies round it.
_SIDE = 40
# No window reads so wide a rim of the reference view, so that part is not learnt.
_UNREAD = _SIDE - 8
_GRID = np.stack(np.meshgrid(*2 * [np.linspace(-1, 1, 7)]), axis=-1).reshape(-1, 2)
_STARTS = 0.85 * _SIDE * _GRID
# The correlation that a match must gain to be worth a jump of one `_SIDE`.
_COST_OF_DISTANCE = 0.1
# Below this share of the usual correlation, something may be sliding over the target.
_SAFE_TO_LEARN = 0.7
_WINDOW, _FEWEST_POINTS, _LARGEST_GROWTH = 11, 4, 1.05


class PointSteps(Result):
    """What `LucasKanadeTracker` did on one frame, in the frame's own pixels.

    Attributes
    ----------
    before, after : (49, 2) float arrays
        The grid in the previous box, and where each point was found.
    trusted : (49,) bool array
        The points that had a vote. None has while the target is lost.
    growth : float
        The factor by which the box grew.
    """

    before: np.ndarray
    after: np.ndarray
    trusted: np.ndarray
    growth: float


class LucasKanadeTracker:
    """Follows position and size by the median motion of a grid of points.

    Each frame is resampled round the last box to a grey *view*, in which the target always has the
    same size, about 40 × 40. The model is a running average of such views, so errors do not add up
    from frame to frame as they do when each frame is compared with the one before.

    1. At half size, one window that covers the whole target is aligned from 7 × 7 starts. The best
       correlation, less 0.1 for each target-size of distance, gives a first shift. That correlation
       is the confidence; under 0.6 of its usual value, the target is lost and nothing changes
       until 0.7 of that value is reached. A target whose centre leaves the frame is lost too.
    2. From that shift, a 7 × 7 grid of small windows is aligned as in `vislib.track_points`,
       but without a pyramid. The half with the better correlation is trusted.
    3. The growth is the median, over pairs of trusted points, of their new distance over their old
       one. The shift is the median of what is left of their motion. Size is noisier than position,
       so the box takes the square root of the growth, at most 5%, and catches up on later frames.
    4. The model moves by `learning_rate` towards the view round the new box, unless the correlation
       is under 0.7 of its usual value.

    Parameters
    ----------
    frame, box
        The first frame, and the target on it.
    learning_rate : float
        At 1 the model is the previous frame; at 0 it stays the first.
    record : bool
        Keep a `PointSteps` in each estimate.

    Examples
    --------
    >>> import vislib as vl
    >>> scene = vl.data.moving_target(frames=20, scale=1.3)
    >>> result = vl.track(scene.frames, scene.boxes[0], "lucas-kanade")
    >>> bool(vl.overlap(result.boxes[-1], scene.boxes[-1]) > 0.9)
    True
    """

    def __init__(
        self, frame: ArrayLike, box: ArrayLike, *, learning_rate: float = 0.1, record: bool = False
    ) -> None:
        self._footage = Footage(frame, box)
        self._rate = np.float32(number(learning_rate, "learning_rate", at_least=0, at_most=1))
        self._record = record
        self.box = self._footage.box
        stretch = math.sqrt(min(max(self.box.width / self.box.height, 1 / 6), 6))
        self._size = np.array([_SIDE * stretch, _SIDE / stretch])
        self._view_size = 2 * np.ceil(self._size / 2 + _SIDE + 4).astype(int) + 1
        self._middle = (self._view_size - 1) / 2
        self._grid = 0.4 * self._size * _GRID
        self._whole = _whole_window(self._size / 2)
        self._motion = MotionModel(self.box)
        self.loss_test = LossTest(self._footage.first, self.box, self._footage.gaps)
        self._monitor = LossMonitor(0.9, lose=0.6, regain=0.7, floor=0.3)
        self._reference = self._view(self._footage.first, self.box)

    @property
    def model(self) -> np.ndarray:
        """The running average of the target and a little of its surround."""
        return self._reference[_UNREAD:-_UNREAD, _UNREAD:-_UNREAD]

    def update(self, frame: ArrayLike) -> Estimate:
        """Find the target in the next frame."""
        pixels = self._footage.convert(frame, self.box)
        last, start = self.box, self._motion.ahead(self.box)
        view = self._view(pixels, start)
        shift, score = self._search(view)
        centre, zoom = np.array(start.centre), np.array(start[2:]) / self._size
        x, y = centre + zoom * shift
        # Beyond the border a view shows only smeared pixels, and a match with those means nothing.
        if not (-1 < x < pixels.shape[1] and -1 < y < pixels.shape[0]):
            score = 0.0
        lost = self._monitor.update(score)
        after, trusted, growth = self._grid, np.zeros(len(self._grid), bool), 1.0
        if not lost:
            after, trusted = self._track_grid(view, shift)
            if trusted.sum() >= _FEWEST_POINTS:
                shift, growth = median_motion(self._grid[trusted], after[trusted])
            growth = self._allowed(math.sqrt(growth), pixels.shape)
            self.box = Box.around(centre + zoom * shift, *self.box[2:]).scaled(growth)
            self._motion.update(self.box)
            if score >= _SAFE_TO_LEARN * self._monitor.usual:
                seen = self._view(pixels, self.box, less=_UNREAD)
                self.model[:] += self._rate * (seen - self.model)
        before, after = last.centre + zoom * self._grid, centre + zoom * after
        steps = PointSteps(before, after, trusted, growth) if self._record else None
        return self.loss_test.estimate(pixels, self.box, score, lost, steps)

    def _view(self, frame: np.ndarray, box: Box, less: int = 0) -> np.ndarray:
        """The view round the box, without `less` pixels on every side."""
        zoom, size = np.array(box[2:]) / self._size, self._view_size - 2 * less
        view = np.empty((*size[::-1], frame.shape[2]), np.float32)
        resample_area(frame, tuple(Box.around(box.centre, *(zoom * size))), view)
        return to_grey(view)

    def _search(self, view: np.ndarray) -> tuple[np.ndarray, float]:
        motion, report = _STARTS / 2, np.empty((len(_STARTS), 3))
        middle = np.tile(self._middle / 2, (len(_STARTS), 1))
        halves = halve(self._reference, (0, 1)), halve(view, (0, 1))
        align_patches(*halves, middle, motion, (self._whole, False, 0.2, 5), report)
        correlation = np.fmax(report[:, CORRELATION], 0)
        best = np.argmax(correlation - _COST_OF_DISTANCE * 2 * np.hypot(*motion.T) / _SIDE)
        return 2 * motion[best], float(correlation[best])

    def _track_grid(self, view: np.ndarray, shift: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        motion, report = np.tile(shift, (len(self._grid), 1)), np.empty((len(self._grid), 3))
        weights = gaussian_weights(_WINDOW, 0.35 * _WINDOW)
        points = self._middle + self._grid
        align_patches(self._reference, view, points, motion, (weights, False, 0.05, 8), report)
        correlation = np.fmax(report[:, CORRELATION], 0)
        solved = (report[:, CONVERGED] > 0) & np.isfinite(report[:, DOUBT])
        return self._grid + motion, solved & (correlation >= np.median(correlation))

    def _allowed(self, growth: float, shape: tuple[int, ...]) -> float:
        """Limit one frame's growth, and keep the box from vanishing or swallowing the frame."""
        least = 1.0 if min(self.box[2:]) < 4 else 1 / _LARGEST_GROWTH
        most = 1.0 if max(self.box[2:]) > 2 * max(shape[:2]) else _LARGEST_GROWTH
        return min(max(growth, least), most)


def median_motion(before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, float]:
    """The shift and growth with ``after ≈ growth · before + shift``, from pairs of points.

    >>> before = np.array([(-1.0, 0), (1, 0), (0, 1), (0, -1), (0, 0)])
    >>> after = 2 * before + (3, 4)
    >>> after[0] = 99  # a point that went astray
    >>> median_motion(before, after)
    (array([3., 4.]), 2.0)
    """
    old, new = (np.abs(z - z[:, None]) for z in (before @ (1, 1j), after @ (1, 1j)))
    growth = float(np.median(new[old > 0] / old[old > 0]))  # (9.6)
    return np.median(after - growth * before, axis=0), growth


def _whole_window(size: np.ndarray) -> np.ndarray:
    """As `gaussian_weights`, over a rectangle just large enough to hold the target's outline."""
    reach = int(size.max() / 2 + 1)
    offsets = np.arange(-reach, reach + 1)[:, None]
    lines = np.exp(-0.5 * (offsets / (0.35 * size)) ** 2) * (np.abs(offsets) <= size / 2 + 1)
    weights = np.pad(np.outer(lines[:, 1], lines[:, 0]), (1, 2))
    return (weights / weights.sum()).astype(np.float32)
