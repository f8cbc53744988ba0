"""CamShift: mean shift on a back projection P, with a window that takes its size from the moments::

    P(x) = q_b(x) / max q, by hue                   (7.1)
    P(x) = max(0, (q_u − o_u) / (q_u + o_u))        (7.9)
    y ← (M₁₀, M₀₁) / M₀₀                            (7.3)
    w ← w (w* / w)^α, for the measured width w*     (7.10)

Chapter 07. Bradski, "Computer vision face tracking for use in a perceptual user interface", 1998.
"""

import math
from dataclasses import field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import number, one_of
from vislib.compiled import compiled
from vislib.density._fast.votes import EVERY_PIXEL, XYWH, box_grid, grid_stride, look_up
from vislib.density.hue import NO_HUE, hue_bins
from vislib.density.image_moments import Ellipse, Moments, grid_moments
from vislib.geometry import Box
from vislib.result import Result
from vislib.tracking.boxes import remaining_area
from vislib.tracking.colour_model import GUARD, ColourModel, boxes_nearby, usable_box
from vislib.tracking.footage import Footage
from vislib.tracking.loss import LossMonitor
from vislib.tracking.motion import MotionModel
from vislib.tracking.protocol import Estimate
from vislib.tracking.verification import LossTest

# The shape is measured in a larger window than the last one, or the target could never grow.
MARGIN = 1.2
_CLIMBING_GRID, _SHAPE_GRID = 24, 40
_MOST_STEPS, _TOLERANCE = 10, 0.5
# Below this share of its usual weight the target is partly hidden: keep its size.
_SURE = 0.6
# The limits of (6.11). They are low, since a target that merely tips fills its box with background.
_LOSE, _REGAIN = 0.3, 0.45
_SMALLEST_SIDE = 2.0


class CamShiftSteps(Result):
    """What CamShift did in one frame.

    Attributes
    ----------
    weights : (H, W) float32 array
        The back projection of the whole frame. The tracker itself read only its windows.
    path : (n, 2) array
        The centre of each window. The first is where the climb began.
    size : (width, height)
        The size of those windows.
    moments : Moments
        Those of the last window, grown by `MARGIN`.
    """

    weights: np.ndarray
    path: np.ndarray
    size: tuple[float, float]
    moments: Moments


class CamShiftEstimate(Estimate):
    """An `Estimate` with the target's `Ellipse`: the last one seen, while the target is lost."""

    ellipse: Ellipse = field(kw_only=True)


class CamShiftTracker:
    """Finds a blob of the target's colours, and reads its place, size and angle from its moments.

    The confidence is the mean weight in the window, which a `LossMonitor` judges (section 6.8).
    With "rgb", a lost target is sought nearby by its contrast (6.10). In a `Track`, the ellipses
    are in ``estimates[1:]``, as row 0 is only the given box. `textbook` builds the hue tracker.

    Parameters
    ----------
    frame : (H, W) or (H, W, C) array
    box : four numbers
    colours : {"rgb", "hue"}
        With "rgb", colour u weighs ``max(0, (q_u − o_u) / (q_u + o_u))``, from the target's and the
        surround's histograms, and the box keeps the fit to the blob that it had at first. With
        "hue", a pixel's weight is the height of its hue in the first box's histogram.
    bins : int
        Of each channel, or of hue.
    saturation_floor : float
        With "hue", greyer pixels than this have no weight.
    size_rate : float
        α in (7.10): how far the size moves towards the measured one on each frame, from 0 to 1.
    learning_rate : float
        With "rgb", the share of the colour model that each clear frame replaces.
    motion : bool
        Whether each climb starts where the `MotionModel` expects the target.
    record : bool
        Whether each estimate keeps its `CamShiftSteps`.

    Examples
    --------
    >>> y, x = np.mgrid[:80, :120] - np.array([40, 60])[:, None, None]
    >>> blob = ((x + y) / 36) ** 2 + ((x - y) / 12) ** 2 < 1
    >>> ellipse = CamShiftTracker(blob, (40, 20, 41, 41)).update(blob).ellipse
    >>> round(ellipse.x), round(ellipse.y), round(ellipse.angle)
    (60, 40, 45)
    """

    def __init__(
        self,
        frame: ArrayLike,
        box: ArrayLike,
        *,
        colours: str = "rgb",
        bins: int = 16,
        saturation_floor: float = 0.25,
        size_rate: float = 0.2,
        learning_rate: float = 0.04,
        motion: bool = True,
        record: bool = False,
    ) -> None:
        self._size_rate = number(size_rate, "size_rate", at_least=0, at_most=1)
        self._rate = number(learning_rate, "learning_rate", at_least=0, at_most=1)
        self._floor = number(saturation_floor, "saturation_floor", at_least=0, at_most=1)
        self._footage, self._bins, self._record = Footage(frame, box), bins, record
        first = self._footage.first
        self.box = self._window = usable_box(self._footage.box, first.shape)
        self.model: ColourModel | None = None
        if one_of(colours, "colours", ("rgb", "hue")) == "rgb":
            self.model = ColourModel(first, self.box, bins=bins, anchor=0.5, gap=GUARD)
            self._table = _weights(self.model.likelihood)
            self._reading = self.model.bins, _CLIMBING_GRID, _SHAPE_GRID
        else:
            first = self._hues(first)
            counts = np.bincount(first[self.box.slices].ravel(), minlength=256)
            counts[NO_HUE] = 0
            self._table = counts / max(int(counts.max()), 1)
            self._reading = 256, EVERY_PIXEL, EVERY_PIXEL  # A hue's label is its own bin.

        path, weight, blob = self._settle(first, self.box)
        self._ellipse = blob.ellipse
        self._motion = MotionModel(self.box) if motion else None
        self.loss_test = LossTest(self._footage.first, self.box, self._footage.gaps)
        self._monitor = LossMonitor(weight, lose=_LOSE, regain=_REGAIN)
        # The given box as a multiple of the blob's size, and its offset in box sizes.
        self._stretch, self._offset = (1.0, 1.0), (0.0, 0.0)
        if self.model and weight > 0:
            size = self.box[2:]
            self._window = Box.around(path[-1], *size)
            self._stretch = tuple(np.divide(size, _extent(blob)).tolist())
            self._offset = tuple(((self.box.centre - path[-1]) / size).tolist())

    @classmethod
    def textbook(cls, frame: ArrayLike, box: ArrayLike, **options: Any) -> CamShiftTracker:
        """Hue alone, one model, and a window that takes the measured size at once."""
        plain: dict[str, Any] = {"colours": "hue", "size_rate": 1.0, "motion": False}
        return cls(frame, box, **{**plain, **options})

    def update(self, frame: ArrayLike) -> CamShiftEstimate:
        """Find the target in the next frame."""
        frame = pixels = self._footage.convert(frame, self.box)
        model = self.model
        start = self._motion.ahead(self._window) if self._motion else self._window
        if model is None:
            frame = self._hues(frame)
        elif self._monitor.lost:
            starts = boxes_nearby(start, reach=2)
            start = Box(*starts[model.contrast(frame, starts).argmax()].tolist())
        path, weight, blob = self._settle(frame, start)
        steps = self._recorded(frame, path, blob) if self._record else None
        sure = weight > _SURE * self._monitor.usual
        lost = self._monitor.update(weight)
        if not lost:
            self._ellipse = blob.ellipse
            self._move(path[-1].tolist(), blob, self._size_rate if sure or not model else 0.0)
            if self._motion:
                self._motion.update(self.box)
            if model and self._rate and model.update(frame, self.box, self._rate):
                self._table = _weights(model.likelihood)
        return self.loss_test.estimate(
            pixels, self.box, weight, lost, steps, kind=CamShiftEstimate, ellipse=self._ellipse
        )

    def _hues(self, frame: np.ndarray) -> np.ndarray:
        return hue_bins(frame, bins=self._bins, saturation_floor=self._floor)[..., None]

    def _settle(self, frame: np.ndarray, start: Box) -> tuple[np.ndarray, float, Moments]:
        path, weight, blob = _settle(frame, self._table, self._reading, (*start.centre, *start[2:]))
        return path, weight, Moments(*blob)

    def _move(self, centre: list[float], blob: Moments, rate: float) -> None:
        (_, _, width, height), (wide, high) = self._window, _extent(blob)
        # A stretch below 1 keeps a tight box tight. It fades as the box shrinks, or nothing would
        # stop it inside the target.
        left = remaining_area(self.box, self._footage.box)
        across, down = (max(stretch, stretch**left) for stretch in self._stretch)
        width *= (max(across * wide, _SMALLEST_SIDE) / width) ** rate  # (7.10)
        height *= (max(down * high, _SMALLEST_SIDE) / height) ** rate
        x, y = centre[0] - (width - 1) / 2, centre[1] - (height - 1) / 2
        self._window = Box(x, y, width, height)
        self.box = Box(x + self._offset[0] * width, y + self._offset[1] * height, width, height)

    def _recorded(self, frame: np.ndarray, path: np.ndarray, blob: Moments) -> CamShiftSteps:
        xs, ys = np.arange(frame.shape[1]), np.arange(frame.shape[0])
        weights = look_up(frame, xs, ys, self._table, self._reading[0], False)
        return CamShiftSteps(weights.astype(np.float32), path, self._window[2:], blob)


def _extent(blob: Moments) -> tuple[float, float]:
    """The box round the ellipse is 4σ each way. A pixel's own width adds 1/12 to a variance."""
    return 4 * math.sqrt(blob.xx + 1 / 12), 4 * math.sqrt(blob.yy + 1 / 12)


def _weights(posterior: np.ndarray) -> np.ndarray:
    return np.maximum(2 * posterior - 1, 0.0)  # (7.9)


@compiled
def _settle(frame: np.ndarray, table: np.ndarray, reading: tuple, window: XYWH) -> tuple:
    """Move a window to its centroid until it rests: the path, mean weight, and blob's moments."""
    (bins, climbing_grid, shape_grid), (cx, cy, width, height) = reading, window
    path = np.empty((_MOST_STEPS + 1, 2))
    path[0, 0], path[0, 1] = cx, cy
    for step in range(1, _MOST_STEPS + 1):
        mass, cx, cy = _moments(frame, table, bins, climbing_grid, (cx, cy, width, height))[:3]
        path[step, 0], path[step, 1] = cx, cy  # (7.3)
        if math.hypot(cx - path[step - 1, 0], cy - path[step - 1, 1]) < _TOLERANCE:
            break
    blob = _moments(frame, table, bins, shape_grid, (cx, cy, MARGIN * width, MARGIN * height))
    return path[: step + 1], mass / (width * height), blob


@compiled
def _moments(frame: np.ndarray, table: np.ndarray, bins: int, grid: int, window: XYWH) -> tuple:
    """Those of the back projection in a window, which is given by its centre and its size."""
    cx, cy, width, height = window
    box = cx - (width - 1) / 2, cy - (height - 1) / 2, width, height
    xs, ys = box_grid(frame, grid, box)
    weights = look_up(frame, xs, ys, table, bins, np.bool_(False))
    return grid_moments(weights, xs, ys, grid_stride(width, grid), grid_stride(height, grid), box)
