"""The correlation-filter tracker: find the position, find the size, learn from the result."""

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import number
from vislib.geometry import Box
from vislib.result import Result
from vislib.tracking.boxes import kept_near
from vislib.tracking.footage import Footage
from vislib.tracking.loss import LossMonitor
from vislib.tracking.peaks import squared_travel, subpixel_peak
from vislib.tracking.position_filter import PositionFilter
from vislib.tracking.protocol import Estimate
from vislib.tracking.size_filter import ScaleFilter

# A peak this many cells from the middle has been dimmed by the taper, and earns a second detection.
_OFF_CENTRE = 2.0
# The filter gives its own sample about 1, and a new view of the target about half of that.
EXPECTED_PEAK = 0.5
# What a move to the window's edge costs, so that of two equal peaks the nearer wins.
TRAVEL_COST = 0.1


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
    """

    window: Box
    response: np.ndarray
    box: Box
    score: float
    cues: np.ndarray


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
    weights : (19, rows, columns) array
        The position filter after this frame, with the target in the middle.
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
        self._monitor = LossMonitor(EXPECTED_PEAK, lose=0.4, regain=0.5)

    def update(self, frame: ArrayLike) -> Estimate:
        """Find the target in the next frame."""
        frame, usual = self._footage.convert(frame, self.box), self._monitor.usual
        detection, scanned = self._search(frame)
        lost, sizes = self._monitor.update(detection.score), None
        if lost:
            self.box = self._guess(frame, detection)
        else:
            self.box, sizes = self.size.resized(frame, detection.box)
            self._learn(frame, detection)
        steps = None
        if self._record:
            weights = np.fft.fftshift(self.position.ridge.weights, axes=(1, 2))
            steps = FilterSteps(detection, usual, sizes, weights, scanned)
        return Estimate(self.box, min(max(detection.score, 0.0), 1.0), lost, steps)

    def _search(self, frame: np.ndarray) -> tuple[Detection, Box | None]:
        return self._detect_near(frame, self.box), None

    def _detect_near(self, frame: np.ndarray, box: Box) -> Detection:
        for _ in range(2):
            response, cues = self._mix(frame, box, self.position.respond(frame, box))
            response = response - TRAVEL_COST * squared_travel(response.shape)
            window, (offset, score) = self.position.window(box), subpixel_peak(response)
            box = self.position.moved(box, offset)
            box = kept_near(box, frame.shape, touching=True)
            if np.hypot(*offset) < _OFF_CENTRE:
                break
        return Detection(window, response, box, score, cues)

    def _mix(self, frame: np.ndarray, box: Box, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The response that decides, and the cues that went into it."""
        return edges, edges[None]

    def _guess(self, frame: np.ndarray, detection: Detection) -> Box:
        """The box to report while the target is lost."""
        return kept_near(self.box, frame.shape)

    def _learn(self, frame: np.ndarray, detection: Detection) -> None:
        self.position.learn(frame, self.box, self._rate)
        self.size.learn(frame, self.box, self._rate)
