"""The default tracker. Each frame passes through its parts in this order:

1. `MotionModel` says where the target should be.
2. `Cues` scores the places round there by edges, colour and distance.
3. `Redetector` searches more widely if that score is doubtful.
4. `LossMonitor` decides whether to go on. If not, 5 and 6 are left out.
5. `Alignment` and `ScaleFilter` find the angle and the size, and `Outline` moves the sides.
6. Every part learns.
7. `LossTest` judges the box, for the report of loss.

Sections 12.7 to 12.11.
"""

import copy
import math

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import number
from vislib.geometry import Box, overlap
from vislib.image.hog import CELL
from vislib.tracking.boxes import SizeLimits, kept_near
from vislib.tracking.dsst import Detection, FilterSteps
from vislib.tracking.footage import Footage
from vislib.tracking.fused.alignment import Alignment
from vislib.tracking.fused.cues import Cues, Prior, Sighting
from vislib.tracking.fused.outline import Outline
from vislib.tracking.fused.redetection import Redetector
from vislib.tracking.fused.view import Pose
from vislib.tracking.loss import LossMonitor
from vislib.tracking.motion import MotionModel
from vislib.tracking.protocol import Estimate
from vislib.tracking.scale_filter import ScaleFilter
from vislib.tracking.verification import LossTest

# Shares of the usual score: learning stops below the first, and starts again at the second.
LOSE, REGAIN = 0.5, 0.65
# The usual score follows about the last ten frames.
_USUAL_RATE = 0.1
# Neighbouring frames are much alike, so learning from every second one loses nothing.
_LEARN_EVERY = 2
_SCALE_CELLS, _LARGEST_GROWTH = 64, 1.2


class FusedTracker:
    """Follows a target by its edges, colours and motion, and finds it again after losing it.

    Confidence is the best score, ``(1 − α) r + α c`` less the cost of an unexpected move. Inside,
    the target has an angle too; the box that it reports is upright.

    Parameters
    ----------
    frame : array
    box : four numbers
    mixture : float
        α, the share of colour in the score, from 0 to 1.
    learning_rate, regularisation, record
        As in `CorrelationTracker`. The colour model learns at the same rate.
    mask, palette, motion, alignment, outline, redetection : bool
        Switch a part off, to see what it is worth.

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
        mask: bool = True,
        palette: bool = True,
        motion: bool = True,
        alignment: bool = True,
        outline: bool = True,
        redetection: bool = True,
        record: bool = False,
    ) -> None:
        alpha = number(mixture, "mixture", at_least=0, at_most=1)
        eta = number(learning_rate, "learning_rate", at_least=0, at_most=1)
        lam = number(regularisation, "regularisation", at_least=1e-20, at_most=1e20)
        self._rate, self._frames_seen = 1 - (1 - eta) ** _LEARN_EVERY, 0
        self._footage, self._record = Footage(frame, box), record
        self.box, first = self._footage.box, np.ascontiguousarray(self._footage.first)
        self.pose = pose = Pose(*self.box.centre, *self.box[2:])

        self.cues = cues = Cues(
            first, pose, mixture=alpha, regularisation=lam, mask=mask, palette=palette
        )
        self.size = ScaleFilter(
            cues.window.view(first, pose),
            cues.window.target,
            regularisation=lam,
            cells=_SCALE_CELLS,
            features=cues.features,
        )
        self.motion = MotionModel(self.box) if motion else None
        self.alignment = Alignment(first, pose) if alignment else None
        self.outline = Outline(first, pose, cues.colours) if outline else None
        self.redetector = Redetector(cues, pose) if redetection else None
        self._limits = SizeLimits(self.box, first.shape)
        self.loss_test = LossTest(first, self.box, self._footage.gaps)
        self._monitor = LossMonitor(cues.expected_score, lose=LOSE, regain=REGAIN, rate=_USUAL_RATE)

    def update(self, frame: ArrayLike) -> Estimate:
        """Find the target in the next frame."""
        frame = np.ascontiguousarray(self._footage.convert(frame, self.box))
        prior, was_lost = self._predict(), self._monitor.lost
        start = _kept_near(self.pose.at(prior.centre), frame, touching=not was_lost)
        best = near = self.cues.look(frame, start, prior, self.cues.filter)
        if self.redetector:
            best = self.redetector.second_opinion(frame, near, prior)
            if best is not near and overlap(best.pose.box, near.pose.box) < 0.5:
                # What the filter has lately learnt was not the target.
                self.cues.filter, was_lost = copy.copy(self.redetector.filter), True
        sizes = None
        if lost := self._monitor.update(best.score):
            self.pose = _kept_near(best.pose, frame, touching=False)
        else:
            self.pose, sizes = self._reshape(frame, best, continuous=not was_lost)
            self._learn(frame, best)
        self.box = (self.outline.fitted(self.pose) if self.outline else self.pose).box
        steps = self._steps(best, prior, sizes) if self._record else None
        return self.loss_test.estimate(frame, self.box, best.score, lost, steps)

    def _predict(self) -> Prior:
        if self.motion:
            return Prior(self.motion.predict(), self.motion.spread, self._monitor.usual)
        return Prior(np.array(self.pose[:2]), 0.0, self._monitor.usual)

    def _reshape(
        self, frame: np.ndarray, sighting: Sighting, *, continuous: bool
    ) -> tuple[Pose, np.ndarray]:
        """The sighting's pose with its new size, angle and sides; the score of each trial size."""
        pose, target = sighting.pose, self.cues.window.target
        found = Box.around(target.centre + CELL * sighting.offset, *target[2:])
        (growth, sizes), turn = self.size.growth(sighting.pixels, found), 0.0
        if self.alignment and continuous:
            # The scale filter lags but does not drift, and alignment is the reverse: take both.
            further, turn = self.alignment.change(frame, pose)
            growth *= further
        growth = min(max(growth, 1 / _LARGEST_GROWTH), _LARGEST_GROWTH)
        pose = pose.changed(self._limits.allowed(growth, pose.side), turn)
        pose = _kept_near(pose, frame, touching=True)
        if self.outline:
            pose = self.outline.update(frame, pose, float(sighting.edges[sighting.peak]))
        return pose, sizes

    def _learn(self, frame: np.ndarray, sighting: Sighting) -> None:
        self.cues.seen(sighting)
        if self.motion:
            self.motion.update(self.pose.box, sighting.score / self._monitor.usual)
        if self.alignment:
            self.alignment.remember(frame, self.pose)
        if self.redetector:
            self.redetector.seen(self.pose)
        self._frames_seen += 1
        if self._frames_seen % _LEARN_EVERY == 0:
            pixels = self.cues.window.view(frame, self.pose)
            sample = self.cues.learn(pixels, self._rate)
            self.size.learn(pixels, self.cues.window.target, self._rate)
            if self.redetector:
                self.redetector.learn(sighting, sample, self._rate)

    def _steps(self, best: Sighting, prior: Prior, sizes: np.ndarray | None) -> FilterSteps:
        window, cues = self.cues.window.covered(best.start), np.array([best.edges, best.colour])
        upright, angle = window._replace(angle=0.0).box, math.degrees(window.angle)
        detection = Detection(upright, best.response, best.pose.box, best.score, cues, angle)
        scanned = self.redetector.scanned if self.redetector else None
        return FilterSteps(detection, prior.usual, sizes, self.cues.filter.weights, scanned)


def _kept_near(pose: Pose, frame: np.ndarray, *, touching: bool) -> Pose:
    return pose.at(kept_near(pose.box, frame.shape, touching=touching).centre)
