"""The mean-shift tracker: move a window uphill on the Bhattacharyya coefficient of its colours.

With the target's histogram q, and the window's p::

    ρ(y) = Σ √(p_u(y) q_u)                          (6.2)
    wᵢ = √(q_u / p_u), where u is pixel i's bin      (6.5)
    y₁ = Σ wᵢ g(sᵢ) xᵢ / Σ wᵢ g(sᵢ)                  (6.7)

`mean_shift_step` computes these, and the tracker repeats it on each frame until the window rests.

Chapter 06. Comaniciu, Ramesh and Meer, "Kernel-based object tracking", 2003.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import number, one_of
from vislib.compiled import compiled
from vislib.density._fast.votes import bandwidth, box_grid, kernel_weights, look_up, vote
from vislib.density.kernels import g
from vislib.geometry import Box
from vislib.result import Result
from vislib.tracking.boxes import remaining_area
from vislib.tracking.colour_model import GUARD, ColourModel, boxes_nearby, usable_box
from vislib.tracking.footage import Footage
from vislib.tracking.loss import LossMonitor
from vislib.tracking.motion import MotionModel
from vislib.tracking.protocol import Estimate
from vislib.tracking.verification import LossTest

# The limits of (6.11), as shares of the usual ρ.
_LOSE, _REGAIN = 0.5, 0.65
# Below this share of the usual ρ, the tracker looks elsewhere too and keeps its size.
_SURE = 0.8
# The sizes that are tried on each frame, as logarithms of a multiple of the present one.
_LOG_SIZES = np.linspace(-1, 1, 9) * math.log(1.5)
_GROWTH = np.outer(np.exp(_LOG_SIZES) - 1, (-0.5, -0.5, 1, 1))
# A size whose contrast is this much lower than another's gets 1/e of its weight.
_CONTRAST_NOISE = 0.05
# One frame can mislead, so the size moves only this share of the way to the best one.
_SIZE_RATE = 0.1
# The share of the model that stays the first frame's, so that small errors cannot add up.
_ANCHOR = 0.5
_SMALLEST_SIDE, _MOST_STEPS = 4.0, 20


class Candidate(NamedTuple):
    """A window's centre, its similarity ρ, its histogram p, and the step that it proposes."""

    x: float
    y: float
    rho: float
    histogram: np.ndarray
    dx: float
    dy: float


@compiled
def mean_shift_step(
    frame: np.ndarray, cx: float, cy: float, q: np.ndarray, settings: tuple
) -> tuple[float, float, float, np.ndarray, float, float]:
    """The fields of `Candidate` for the window centred on ``(cx, cy)``."""
    width, height, bins, kind, soft, grid, balanced = settings
    box = cx - (width - 1) / 2, cy - (height - 1) / 2, width, height
    xs, ys = box_grid(frame, grid, box)
    p = vote(frame, xs, ys, kernel_weights(kind, xs, ys, box), bins, soft)  # (6.1)

    ratio, rho = np.empty(q.size), 0.0
    for u in range(q.size):
        # Single precision is twice as quick here, and no pixel reads a bin in which p is 0.
        ratio[u] = np.sqrt(np.float32(q[u]) / np.float32(p[u] + 1e-20))  # (6.5)
        rho += p[u] * ratio[u]  # (6.2)
    w = look_up(frame, xs, ys, ratio, bins, soft)

    # (6.7) takes C for constant. But a window between pixels or at the border is lopsided, and
    # pulls even with equal weights. Taking off ρ, the mean weight, gives the true gradient.
    mean_weight = rho if balanced else 0.0
    hx, hy = bandwidth(kind, width), bandwidth(kind, height)
    total = pull_x = pull_y = 0.0
    for i in range(ys.size):
        for j in range(xs.size):
            dx, dy = xs[j] - cx, ys[i] - cy
            slope = g(kind, (dx / hx) ** 2 + (dy / hy) ** 2)
            total += w[i, j] * slope
            pull_x += (w[i, j] - mean_weight) * slope * dx
            pull_y += (w[i, j] - mean_weight) * slope * dy
    if total == 0:  # No colour is shared, so nothing says which way to go.
        return cx, cy, 0.0, p, 0.0, 0.0
    return cx, cy, min(rho, 1.0), p, pull_x / total, pull_y / total  # (6.7), less y₀


class MeanShiftSteps(Result):
    """One frame's climb, through n windows.

    Attributes
    ----------
    path : (n, 2) array
        The centre of each window. The first is where the climb began.
    similarity : (n,) array
        ρ at each of them.
    candidates : (n, bins, bins, bins) array, or (n, bins) for grey
        Their histograms p.
    target : array
        The histogram q that they were compared with.
    size : (width, height)
        The size of every window.
    """

    path: np.ndarray
    similarity: np.ndarray
    candidates: np.ndarray
    target: np.ndarray
    size: tuple[float, float]


class MeanShiftTracker:
    """Follows a target's colours by moving a window uphill on ``ρ(y) = Σ √(p_u(y) q_u)``.

    The confidence is ρ, which a `LossMonitor` judges (section 6.8). While the target is lost, the
    box waits where it was. If the first box is looser or tighter than the target, or off its
    centre, later boxes keep that difference. `textbook` builds the tracker of section 6.5.

    Parameters
    ----------
    frame : (H, W) or (H, W, C) array
    box : four numbers
    bins, kernel, soft
        As in `colour_histogram`. The kernel is "epanechnikov" or "gaussian".
    background : bool
        Whether to play down the colours that the target shares with its surround.
    adapt_size : bool
        Whether the box grows and shrinks towards the best contrast (6.10). It keeps its shape.
    learning_rate : float
        η in (6.9). `ColourModel.update` refuses a strange box, and hurries on a familiar one.
    search : bool
        Whether to climb again from the best place nearby when ρ is unusually low.
    motion : bool
        Whether each climb starts where the `MotionModel` expects the target.
    grid : int or None
        About how many pixels to read along each side of the box. None reads them all.
    balanced : bool
        Whether pixels pull with w − ρ. With w alone, a step near the peak can point downhill.
    tolerance : float
        The step, in pixels, that ends a frame's climb.
    record : bool
        Whether each `Estimate` keeps its `MeanShiftSteps`.

    Examples
    --------
    >>> import vislib as vl
    >>> scene = vl.data.moving_target(frames=2)
    >>> estimate = MeanShiftTracker(scene.frames[0], scene.boxes[0]).update(scene.frames[1])
    >>> estimate.lost, bool(vl.overlap(estimate.box, scene.boxes[1]) > 0.9)
    (False, True)
    """

    def __init__(
        self,
        frame: ArrayLike,
        box: ArrayLike,
        *,
        bins: int = 16,
        kernel: str = "epanechnikov",
        soft: bool = True,
        background: bool = True,
        adapt_size: bool = True,
        learning_rate: float = 0.04,
        search: bool = True,
        motion: bool = True,
        grid: int | None = 24,
        balanced: bool = True,
        tolerance: float = 0.1,
        record: bool = False,
    ) -> None:
        one_of(kernel, "kernel", ("epanechnikov", "gaussian"))
        self._rate = number(learning_rate, "learning_rate", at_least=0, at_most=1)
        self._tolerance = number(tolerance, "tolerance", above=0)
        self._background, self._adapt_size, self._search = background, adapt_size, search
        self._balanced, self._record = bool(balanced), record
        self._footage = Footage(frame, box)
        first = self._footage.first
        self.box = usable_box(self._footage.box, first.shape)
        self.model = ColourModel(
            first,
            self.box,
            bins=bins,
            kernel=kernel,
            soft=soft,
            grid=grid,
            anchor=_ANCHOR,
            gap=GUARD,
        )
        self._q = self._wanted_colours()

        # With its background played down, the target's peak need not be the middle of the given
        # box, nor its best size the given size. Note both differences now, and keep them.
        peak = self._climb(first, self.box, 1e-3, 100 if background else 0)[-1]
        self._window = Box.around((peak.x, peak.y), *self.box[2:])
        self._offset = np.subtract(self.box[:2], self._window[:2]) / self.box[2:]
        self._first_size_error = self._size_error(first) if adapt_size else 0.0
        usual = peak.rho * _repeatability(first, self.box, self.model)
        self._motion = MotionModel(self.box) if motion else None
        self.loss_test = LossTest(first, self.box, self._footage.gaps)
        self._monitor = LossMonitor(usual, lose=_LOSE, regain=_REGAIN)

    @classmethod
    def textbook(cls, frame: ArrayLike, box: ArrayLike, **options: Any) -> MeanShiftTracker:
        """Hard bins, every pixel, one size and one model. `options` switch additions back on."""
        off = dict.fromkeys(
            ("soft", "background", "adapt_size", "search", "motion", "balanced"), False
        )
        plain: dict[str, Any] = {**off, "learning_rate": 0.0, "grid": None}
        return cls(frame, box, **{**plain, **options})

    def update(self, frame: ArrayLike) -> Estimate:
        """Find the target in the next frame."""
        frame, q, size = self._footage.convert(frame, self.box), self._q, self._window[2:]
        sure = _SURE * self._monitor.usual
        start = self._motion.ahead(self._window) if self._motion else self._window
        path = self._climb(frame, start, self._tolerance, _MOST_STEPS)
        if self._search and path[-1].rho < sure:
            starts = boxes_nearby(self._window, reach=2 if self._monitor.lost else 1)
            best = Box(*starts[self.model.similarity(frame, starts).argmax()].tolist())
            elsewhere = self._climb(frame, best, self._tolerance, _MOST_STEPS)
            if _SURE * elsewhere[-1].rho > path[-1].rho:  # A lookalike may be a little better.
                path = elsewhere
        peak = path[-1]
        lost = self._monitor.update(peak.rho)
        if not lost:
            self._window = Box.around((peak.x, peak.y), *size)
            if self._adapt_size and peak.rho >= sure:
                self._resize(frame)
            x, y, width, height = self._window
            dx, dy = self._offset.tolist()
            self.box = Box(x + dx * width, y + dy * height, width, height)
            if self._motion:
                self._motion.update(self.box)
            if self._rate and self.model.update(frame, self.box, self._rate):
                self._q = self._wanted_colours()
        steps = _recorded(path, q, size, self.model.bins) if self._record else None
        return self.loss_test.estimate(frame, self.box, peak.rho, lost, steps)

    def _climb(
        self, frame: np.ndarray, window: Box, tolerance: float, steps: int
    ) -> list[Candidate]:
        """The windows that mean shift visits on its way to a peak. ρ never falls among them."""
        model, q = self.model, self._q
        settings = *window[2:], model.bins, model.kind, model.soft, model.grid, self._balanced
        path = [Candidate(*mean_shift_step(frame, *window.centre, q, settings))]
        for _ in range(steps):
            x, y, rho, _, dx, dy = path[-1]
            there = Candidate(*mean_shift_step(frame, x + dx, y + dy, q, settings))
            while there.rho < rho and math.hypot(dx, dy) >= tolerance:  # It may have overshot.
                dx, dy = dx / 2, dy / 2
                there = Candidate(*mean_shift_step(frame, x + dx, y + dy, q, settings))
            if there.rho >= rho:
                path.append(there)
            if math.hypot(dx, dy) < tolerance:
                break
        return path

    def _wanted_colours(self) -> np.ndarray:
        """The histogram to look for: q_u, times q_u / (q_u + o_u) to play down the background."""
        q = self.model.target * (self.model.likelihood if self._background else 1.0)
        return q * (1 / q.sum())  # (6.8)

    def _size_error(self, frame: np.ndarray) -> float:
        """The log of the factor by which the window should grow to stand out from its ring.

        ρ cannot tell: with the background played down, any window inside a plain target fits.
        """
        boxes = np.array(self._window) + _GROWTH * (2 * self._window[2:])
        softmax = np.exp(self.model.contrast(frame, boxes) / _CONTRAST_NOISE)
        return float(softmax @ _LOG_SIZES / softmax.sum())

    def _resize(self, frame: np.ndarray) -> None:
        # Keeping a tight box tight pulls it inwards. Inside the target nothing pulls back, so that
        # pull must fade as the box shrinks.
        first = self._first_size_error
        intended = min(first, first * remaining_area(self.box, self._footage.box))
        factor = math.exp(_SIZE_RATE * (self._size_error(frame) - intended))
        _, _, width, height = self._window
        too_small = factor < 1 and min(width, height) < _SMALLEST_SIDE
        too_large = factor > 1 and (width > frame.shape[1] or height > frame.shape[0])
        if not (too_small or too_large):
            self._window = self._window.scaled(factor)


def _repeatability(frame: np.ndarray, box: Box, model: ColourModel) -> float:
    """ρ between the even and the odd columns of a box: what another look at it might score.

    A histogram matches itself perfectly, noise and all, so that says nothing about the next frame.
    """
    xs, ys = box_grid(frame, model.grid, tuple(box))
    even, odd = (
        vote(frame, x, ys, kernel_weights(model.kind, x, ys, tuple(box)), model.bins, model.soft)
        for x in (xs[::2].copy(), xs[1::2].copy())
    )
    return float(np.sqrt(even * odd).sum()) or 1.0


def _recorded(
    path: list[Candidate], q: np.ndarray, size: tuple[float, float], bins: int
) -> MeanShiftSteps:
    shape = (bins,) if q.size == bins else (bins, bins, bins)
    return MeanShiftSteps(
        path=np.array([(window.x, window.y) for window in path]),
        similarity=np.array([window.rho for window in path]),
        candidates=np.array([window.histogram.reshape(shape) for window in path]),
        target=q.reshape(shape).copy(),
        size=size,
    )
