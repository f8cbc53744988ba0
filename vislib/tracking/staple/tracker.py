"""The default tracker: Staple's mixture of DSST and a colour model, with a wider search::

    score(u) = (1 − α) r(u) + α c(u)      (12.10)

Sections 12.7 and 12.8. Bertinetto, Valmadre, Golodetz, Miksik and Torr, "Staple: complementary
learners for real-time tracking", 2016.
"""

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import number
from vislib.geometry import Box
from vislib.image.peaks import subpixel_peak
from vislib.tracking.boxes import kept_near
from vislib.tracking.colour_model import ColourModel
from vislib.tracking.dsst import EXPECTED_PEAK, CorrelationTracker, Detection
from vislib.tracking.loss import LossMonitor
from vislib.tracking.staple.side_fit import SideFit
from vislib.tracking.staple.wide_search import next_tile

# Shares of the usual score. Below the first, the search widens. Below the second, learning stops.
SURE, LOSE = 0.7, 0.55
# The usual score follows about the last ten frames.
USUAL_RATE = 0.1
# The best score so far fades by this factor a frame, so that the clearest view is a recent one.
_FADING = 0.995


class FusedTracker(CorrelationTracker):
    """Follows a target by its edges and its colours, and finds it again after losing it.

    Each place scores ``(1 − α) r + α c``, where r is the response of `CorrelationTracker`'s filter
    and c is the mean of `ColourModel`'s likelihood in a box there. Edges are exact and ignore the
    light; colours survive a change of pose. Confidence is the best score. While the edges match
    poorly, colour also moves each side of the box a little (`SideFit`), so the proportions can
    change.

    When that falls below 0.7 of its usual value, the tracker also scans a region that grows with
    every frame, until it is the whole picture. Below 0.55 the target is lost, and nothing is
    learned until the score is back at 0.7.

    Parameters
    ----------
    frame : array
    box : four numbers
    mixture : float
        α, the share of colour in the score, from 0 to 1.
    learning_rate, regularisation, record
        As in `CorrelationTracker`. The colour model learns at the same rate.

    Examples
    --------
    >>> import vislib as vl
    >>> scene = vl.data.moving_target(frames=40, occlusion=12)
    >>> track = vl.track(scene.frames, scene.boxes[0], FusedTracker)
    >>> bool(track.lost[20]), bool(vl.overlap(track.boxes[-1], scene.boxes[-1]) > 0.8)
    (True, True)
    """

    def __init__(
        self,
        frame: ArrayLike,
        box: ArrayLike,
        *,
        mixture: float = 0.3,
        learning_rate: float = 0.025,
        regularisation: float = 0.01,
        record: bool = False,
    ) -> None:
        alpha = self._mixture = number(mixture, "mixture", at_least=0, at_most=1)
        super().__init__(
            frame, box, learning_rate=learning_rate, regularisation=regularisation, record=record
        )
        first = self._footage.first
        self.colours = ColourModel(first, self.box, anchor=0.5)
        self.sides = SideFit(self.colours, first, self.box)
        c = float(self._colour_map(first, self.box, self.position.shape).max())
        usual = (1 - alpha) * EXPECTED_PEAK + alpha * c
        self._monitor = LossMonitor(usual, lose=LOSE, regain=SURE, rate=USUAL_RATE)
        self._usual_hog = EXPECTED_PEAK
        self._last_seen, self._frames_searching = self.box, 0
        self._best_score, self._clear_size = 0.0, self.box[2:]

    def _mix(self, frame: np.ndarray, box: Box, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        colour = self._colour_map(frame, box, edges.shape)
        return (1 - self._mixture) * edges + self._mixture * colour, np.array([edges, colour])

    def _colour_map(self, frame: np.ndarray, box: Box, shape: tuple[int, int]) -> np.ndarray:
        boxes = self.position.boxes(box, shape).reshape(-1, 4)
        # With no ring, the contrast is the mean likelihood inside each box.
        return self.colours.contrast(frame, boxes, ring=1.0).reshape(shape)

    def _search(self, frame: np.ndarray) -> tuple[Detection, Box | None]:
        near, sure = self._detect_near(frame, self.box), SURE * self._monitor.usual
        if near.score >= sure:
            self._frames_searching = 0
            return near, None
        self._frames_searching += 1
        sought = self._last_seen
        if self._frames_searching % 2 == 0:
            # A target that slid behind something was last seen as a sliver of itself.
            sought = Box.around(sought.centre, *self._clear_size)
        middle, shape, allowed = next_tile(
            self.position, sought, self._frames_searching, frame.shape
        )
        response, _ = self._mix(frame, middle, self.position.scan(frame, middle, shape))
        offset, _ = subpixel_peak(np.where(allowed, response, response.min()))
        far = self._detect_near(frame, self.position.moved(middle, offset))
        # In a wide region something always has the right colours. A leap needs the edges too.
        convincing = far.score >= sure and _hog_score(far) >= SURE * self._usual_hog
        best = far if convincing and far.score > near.score else near
        return best, self.position.window(middle, shape)

    def _guess(self, frame: np.ndarray, detection: Detection) -> Box:
        # A target that has only changed its looks is still the best thing nearby: stay with it.
        return kept_near(detection.box, frame.shape)

    def _learn(self, frame: np.ndarray, detection: Detection) -> None:
        if _hog_score(detection) < EXPECTED_PEAK:
            fitted = self.sides.fitted(frame, self.box)
            self.position.recentre(self.box, fitted)
            self.box = fitted
        super()._learn(frame, detection)
        self._usual_hog += USUAL_RATE * (_hog_score(detection) - self._usual_hog)
        self.colours.update(frame, self.box, self._rate)
        self._last_seen = self.box
        self._best_score *= _FADING
        if detection.score >= self._best_score:
            self._best_score, self._clear_size = detection.score, self.box[2:]


def _hog_score(detection: Detection) -> float:
    return float(detection.cues[0].flat[detection.response.argmax()])
