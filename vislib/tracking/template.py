"""The template tracker: search near the last box by ZNCC, and refresh the template with care::

    T_recent ← (1 − η) T_recent + η V,    T = a T_first + (1 − a) T_recent      (12.1)

Section 12.1. Matthews, Ishikawa and Baker, "The template update problem", 2004.
"""

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import number
from vislib.geometry import Box
from vislib.image._fast.area_resampling import resample_area
from vislib.image.peaks import subpixel_peak
from vislib.matching import match_template
from vislib.result import Result
from vislib.tracking.boxes import kept_near, mean_side, squared_travel
from vislib.tracking.footage import Footage
from vislib.tracking.loss import LossMonitor
from vislib.tracking.motion import MotionModel
from vislib.tracking.protocol import Estimate
from vislib.tracking.verification import LossTest

# Whatever the target's size, its template has about this many samples along a mean side.
_SIDE = 32
# How far the search reaches each way, in samples, and what a move that long costs.
_REACH, _TRAVEL_COST = 24, 0.15
# A target whose grey levels spread less than this is plain. It has nothing to correlate but its
# outline, so its template takes in a rim of background this many samples wide.
_PLAIN, _RIM = 8.0, 3
# With less spread than this, even the rim did not help.
_FLAT = 0.01


class TemplateSteps(Result):
    """What the template tracker did in one frame.

    Attributes
    ----------
    window : Box
        The pixels that were searched.
    scores : (49, 49) array
        The correlation coefficient at each shift. The middle entry is no shift.
    template : (h, w, C) array
        The template that was looked for.
    """

    window: Box
    scores: np.ndarray
    template: np.ndarray


class TemplateTracker:
    """Follows a target by the correlation coefficient with a template, near the last box.

    The update has two guards. Nothing is learned while the target is lost, which is when the score
    is below half of its usual value. And the first view always keeps a share of the template, so
    that small errors cannot add up to a drift. The box keeps its size. Confidence is the score.

    Parameters
    ----------
    frame : array
    box : four numbers
    learning_rate : float
        η, the weight of the newest view in a running mean of views, from 0 to 1.
    anchor : float
        The first view's share of the template, from 0 to 1. The running mean has the rest.
    record : bool
        Whether each estimate carries its `TemplateSteps`.

    Examples
    --------
    >>> import vislib as vl
    >>> scene = vl.data.moving_target(frames=2)
    >>> estimate = TemplateTracker(scene.frames[0], scene.boxes[0]).update(scene.frames[1])
    >>> bool(vl.overlap(estimate.box, scene.boxes[1]) > 0.9), estimate.lost
    (True, False)
    """

    def __init__(
        self,
        frame: ArrayLike,
        box: ArrayLike,
        *,
        learning_rate: float = 0.1,
        anchor: float = 0.25,
        record: bool = False,
    ) -> None:
        self._rate = number(learning_rate, "learning_rate", at_least=0, at_most=1)
        self._anchor = number(anchor, "anchor", at_least=0, at_most=1)
        self._record, self._footage = record, Footage(frame, box)
        self.box = self._footage.box
        proportions = np.divide(self.box[2:], mean_side(self.box))
        self._samples = np.clip(np.round(proportions * _SIDE), 3, 8 * _SIDE)
        self._step = self.box[2:] / self._samples
        first = self._footage.first
        self._rim = _RIM if _spread(self._cut(first, self.box, -1)[1]) < _PLAIN else 0
        self._first = self._recent = self._cut(first, self.box, self._rim)[1]
        self._motion = MotionModel(self.box)
        self.loss_test = LossTest(first, self.box, self._footage.gaps)
        self._monitor = LossMonitor(0.8, lose=0.5, regain=0.6, rate=0.1)

    def update(self, frame: ArrayLike) -> Estimate:
        """Find the target in the next frame."""
        frame = self._footage.convert(frame, self.box)
        template = self._anchor * self._first + (1 - self._anchor) * self._recent
        start = self._motion.ahead(self.box)
        window, pixels = self._cut(frame, start, self._rim + _REACH)
        scores = np.zeros((2 * _REACH + 1, 2 * _REACH + 1))
        if _spread(template) > _FLAT:
            scores = match_template(pixels, template)
        shift, score = subpixel_peak(scores - _TRAVEL_COST * squared_travel(scores.shape))
        lost = self._monitor.update(score)
        if lost:
            self.box = kept_near(self.box, frame.shape)
        else:
            moved = Box.around(start.centre + shift * self._step, *self.box[2:])
            self.box = kept_near(moved, frame.shape, touching=True)
            self._motion.update(self.box)
            view = self._cut(frame, self.box, self._rim)[1]
            self._recent = (1 - self._rate) * self._recent + self._rate * view
        steps = TemplateSteps(window, scores, template) if self._record else None
        return self.loss_test.estimate(frame, self.box, score, lost, steps)

    def _cut(self, frame: np.ndarray, box: Box, margin: int) -> tuple[Box, np.ndarray]:
        """The box with `margin` more samples on every side, and its pixels."""
        columns, rows = samples = self._samples + 2 * margin
        region = Box.around(box.centre, *(samples * self._step))
        pixels = np.empty((int(rows), int(columns), frame.shape[2]), np.float32)
        resample_area(frame, tuple(region), pixels)
        return region, pixels


def _spread(pixels: np.ndarray) -> float:
    """The root-mean-square difference from each channel's mean."""
    planes = pixels.reshape(-1, pixels.shape[2]).T.astype(float, order="C")
    return float(np.sqrt(planes.var(axis=1).mean()))
