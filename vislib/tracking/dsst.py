"""The DSST tracker: one MOSSE filter on HOG features finds the position, and a second the scale.

Both learn by running means of their samples' spectra, M, and of their power, S::

    M_l ← (1 − η) M_l + η F_l,    S ← (1 − η) S + η Σ |F_l|²      (12.8)

Section 12.6. Danelljan, Häger, Khan and Felsberg, "Accurate scale estimation for robust visual
tracking", 2014.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from vislib.arguments import number
from vislib.geometry import Box
from vislib.image import to_uint8
from vislib.image.hog import CELL, cut_boxes, hog
from vislib.image.peaks import subpixel_peak
from vislib.image.windows import taper
from vislib.result import Result
from vislib.tracking.boxes import SizeLimits, kept_near, mean_side, squared_travel
from vislib.tracking.footage import Footage
from vislib.tracking.loss import LossMonitor
from vislib.tracking.mosse import RidgeFilter, gaussian_label
from vislib.tracking.motion import MotionModel
from vislib.tracking.protocol import Estimate
from vislib.tracking.scale_filter import ScaleFilter
from vislib.tracking.verification import LossTest

# A peak this many cells from the middle has been dimmed by the taper, and earns a second detection.
_OFF_CENTRE = 2.0
# The filter gives its own sample about 1, and a new view of the target about half of that.
_EXPECTED_PEAK = 0.5
# What a move to the window's edge costs, so that of two equal peaks the nearer wins.
_TRAVEL_COST = 0.1
# In units of the box's mean side: what the window adds to each dimension, and the label's σ.
MARGIN, SIGMA = 1.5, 1 / 12
# Whatever the target's size, its window is resampled to about this many cells.
WINDOW_CELLS = 900


class Detection(Result):
    """One search of one window.

    Attributes
    ----------
    window : Box
        The pixels that the maps cover.
    response : (rows, columns) array
        The score of each cell as the target's centre, less the cost of travelling there.
    box : Box
        The box at the peak.
    score : float
        The peak's height.
    cues : (1 or 2, rows, columns) array
        What `response` is mixed from: the filter's map, then the colour map if there is one.
    angle : float
        Degrees by which the window is turned about its centre, from the x axis towards the y axis.
    """

    window: Box
    response: np.ndarray
    box: Box
    score: float
    cues: np.ndarray
    angle: float = 0.0


class FilterSteps(Result):
    """What a correlation or fused tracker did in one frame.

    Attributes
    ----------
    detection : Detection
        The search that gave the answer.
    usual : float
        The usual score, which this frame's was compared with.
    sizes : (11,) array or None
        The score of each trial size, unless the target was lost.
    weights : (channels, rows, columns) array
        The position filter after this frame, with the target in the middle. The first 19 channels
        are HOG's; the fused tracker adds its palette's.
    scanned : Box or None
        The region of the wider search, if there was one.
    """

    detection: Detection
    usual: float
    sizes: np.ndarray | None
    weights: np.ndarray
    scanned: Box | None


class CorrelationTracker:
    """Follows a target with filters learned by ridge regression on its gradients.

    One filter finds the position in a window round the last box, and another finds the size. The
    box keeps its proportions. Confidence is the height of the first filter's peak. While that is
    far below its usual height the target is lost, and the box and the filters stay as they are.

    Parameters
    ----------
    frame : array
    box : four numbers
    learning_rate : float
        η, the weight of the newest frame in the filters, from 0 to 1.
    regularisation : float
        λ, the penalty on large weights.
    record : bool
        Whether each estimate carries its `FilterSteps`.

    Examples
    --------
    >>> import vislib as vl
    >>> scene = vl.data.moving_target(frames=2)
    >>> estimate = CorrelationTracker(scene.frames[0], scene.boxes[0]).update(scene.frames[1])
    >>> bool(vl.overlap(estimate.box, scene.boxes[1]) > 0.9), estimate.lost
    (True, False)
    """

    def __init__(
        self,
        frame: ArrayLike,
        box: ArrayLike,
        *,
        learning_rate: float = 0.025,
        regularisation: float = 0.01,
        record: bool = False,
    ) -> None:
        self._rate = number(learning_rate, "learning_rate", at_least=0, at_most=1)
        self._record, self._footage = record, Footage(frame, box)
        self.box, first = self._footage.box, self._footage.first
        self.position = PositionFilter(first, self.box, regularisation=regularisation)
        self.size = ScaleFilter(first, self.box, regularisation=regularisation)
        self._limits = SizeLimits(self.box, first.shape)
        self._motion = MotionModel(self.box)
        self.loss_test = LossTest(first, self.box, self._footage.gaps)
        self._monitor = LossMonitor(_EXPECTED_PEAK, lose=0.4, regain=0.5)

    def update(self, frame: ArrayLike) -> Estimate:
        """Find the target in the next frame."""
        frame, usual = self._footage.convert(frame, self.box), self._monitor.usual
        detection, sizes = self._detect(frame, self._motion.ahead(self.box)), None
        if lost := self._monitor.update(detection.score):
            self.box = kept_near(self.box, frame.shape)
        else:
            growth, sizes = self.size.growth(frame, detection.box)
            self.box = detection.box.scaled(self._limits.allowed(growth, mean_side(self.box)))
            self._motion.update(self.box)
            self.position.learn(frame, self.box, self._rate)
            self.size.learn(frame, self.box, self._rate)
        steps = None
        if self._record:
            weights = np.fft.fftshift(self.position.ridge.weights, axes=(1, 2))
            steps = FilterSteps(detection, usual, sizes, weights, None)
        return self.loss_test.estimate(frame, self.box, detection.score, lost, steps)

    def _detect(self, frame: np.ndarray, box: Box) -> Detection:
        for _ in range(2):
            edges = self.position.respond(frame, box)
            response = edges - _TRAVEL_COST * squared_travel(self.position.shape)
            window, (offset, score) = self.position.window(box), subpixel_peak(response)
            box = kept_near(self.position.moved(box, offset), frame.shape, touching=True)
            if np.hypot(*offset) < _OFF_CENTRE:
                break
        return Detection(window, response, box, score, edges[None])


class PositionFilter:
    """Scores each cell near a box as the target's centre. Frames are as `Footage` gives them.

    Attributes
    ----------
    shape : (rows, columns)
        The window, in cells. It never changes: the cells grow and shrink with the box.
    ridge : RidgeFilter
    """

    def __init__(self, frame: np.ndarray, box: Box, *, regularisation: float) -> None:
        size = np.array(box[2:]) / mean_side(box)
        cells_a_side = math.sqrt(WINDOW_CELLS / (size + MARGIN).prod())
        self._target_cells = size * cells_a_side
        self.shape = quick_shape(np.minimum((size + MARGIN) * cells_a_side, WINDOW_CELLS))
        self._taper = taper(self.shape)
        wanted = gaussian_label(self.shape, SIGMA * cells_a_side)
        self.ridge = RidgeFilter(wanted, regularisation=regularisation)
        self.learn(frame, box, 1.0)

    def cell_size(self, box: Box) -> np.ndarray:
        """The width and height of a cell, in the frame's pixels."""
        return box[2:] / self._target_cells

    def window(self, box: Box) -> Box:
        """The pixels that the cells cover, when cell ``n // 2`` lies on the box's centre."""
        cells, step = np.array(self.shape[::-1]), self.cell_size(box)
        return Box.around(box.centre - step * (1 - cells % 2) / 2, *(cells * step))

    def moved(self, box: Box, cells: np.ndarray) -> Box:
        """The box after a shift of ``(x, y)`` cells."""
        dx, dy = (cells * self.cell_size(box)).tolist()
        return box._replace(x=box.x + dx, y=box.y + dy)

    def learn(self, frame: np.ndarray, box: Box, rate: float) -> None:
        """Learn that the target is in this box, and not anywhere else in its window."""
        self.ridge.learn(self._sample(frame, box), rate)

    def respond(self, frame: np.ndarray, box: Box) -> np.ndarray:
        """The score of each cell in the window round `box`."""
        return self.ridge.respond(self._sample(frame, box))

    def _sample(self, frame: np.ndarray, box: Box) -> np.ndarray:
        return hog(cut_boxes(frame, [self.window(box)], self.shape))[0] * self._taper


def gradient_features(image: ArrayLike) -> np.ndarray:
    """HOG: histograms of gradient direction in cells of 4 × 4 pixels, ``(19, H // 4, W // 4)``.

    Channels 0 to 11 are twelve directions, from +x towards +y. Channels 12 to 17 join opposite
    directions, so they stay the same when a dark background turns light. All are divided by the
    contrast of the 3 × 3 cells around, and capped. Channel 18 is brightness less its mean.

    >>> brighter_to_the_right = np.tile(np.arange(0, 160, 10, dtype=np.uint8), (16, 1))
    >>> np.flatnonzero(gradient_features(brighter_to_the_right)[:18, 1, 1])
    array([ 0, 12])
    """
    pixels = to_uint8(image)
    if min(pixels.shape[:2]) < CELL:
        raise ValueError(f"image has shape {np.shape(image)}; give at least {CELL} × {CELL} pixels")
    return hog(pixels[None].astype(np.float32))[0]


def quick_shape(cells: np.ndarray) -> tuple[int, int]:
    """Rows and columns, for about ``(x, y)`` cells, that the FFT handles quickly."""
    columns, rows = (fft.next_fast_len(max(round(n), 4), real=True) for n in cells)
    return rows, columns
