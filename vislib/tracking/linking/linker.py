"""Who is who, frame by frame: tracking by detection.

Each target has a Kalman filter. In each frame::

    predict     where every target should be
    gate        the pairs of a target and a detection that could belong together
    assign      confirmed targets to strong detections; those left to weak ones; then the rest
    recover     a target that has just vanished, by forgetting its velocity: it may have bounced
    update      each filter by its detection
    death       of a target that has been missed for too long
    birth       of a tentative target from each detection that is left

A detection is weak if its score is below the mean so far, so scores may be on any scale.

Bewley et al., "Simple online and realtime tracking" (SORT), 2016; Zhang et al., "ByteTrack:
multi-object tracking by associating every detection box", 2022, for the second pass; Cao et al.,
"Observation-centric SORT", 2023, for recovery from the last detection.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from vislib.arguments import number, whole_number
from vislib.compiled import compiled
from vislib.tracking.linking import beliefs
from vislib.tracking.linking.assignment import assign
from vislib.tracking.linking.detections import BOX, Detections, as_coordinates, as_detections, units
from vislib.tracking.linking.noise import Noise, NoiseLearner
from vislib.tracking.linking.targets import Targets, report
from vislib.tracks import Tracks

# Frames. A box hides behind another for a second or so, but a point only flickers.
_BOX_PATIENCE, _POINT_PATIENCE = 30, 5
_LONGEST_STEP = 0.25  # Of the spacing. With random steps this long, about half the links are wrong.
_DOUBT_OF_WEAK = 4  # Taken from its gain in a recovery, or missed targets would jump to clutter.
_FEW = 64  # Up to so many detections, trying every pair is faster than building a tree.
_NEIGHBOURS = 8  # Among more, a target considers only its nearest.


class Sightings(NamedTuple):
    """What each detection of a frame was given to, tentative targets included."""

    serials: np.ndarray
    confirmed: np.ndarray
    z: np.ndarray
    sources: np.ndarray


class Linker:
    """Links detections as they arrive, and never revises an answer. Call `update` on every frame.

    `vislib.link` runs this on a whole video, and then uses hindsight. It describes the options.

    Attributes
    ----------
    frame : int
        The number of the next frame.
    noise : Noise or None
        What has been learned of the detector's error and the targets' motion.

    Examples
    --------
    >>> linker = Linker()
    >>> for boxes in [[(0, 0, 9, 9), (50, 0, 9, 9)]] * 3 + [[], [(51, 0, 9, 9)]]:
    ...     print(linker.update(boxes).ids, end=" ")
    [1 2] [1 2] [1 2] [] [2]
    """

    def __init__(
        self,
        *,
        confirm: int = 3,
        patience: int | None = None,
        reach: float | None = None,
        dimensions: int | None = None,
    ) -> None:
        self._confirm = whole_number(confirm, "confirm", at_least=1)
        if patience is not None:
            patience = whole_number(patience, "patience", at_least=0)
        if dimensions is not None:
            dimensions = whole_number(dimensions, "dimensions", at_least=2, at_most=3)
        self._asked_patience, self._dimensions = patience, dimensions
        self._reach = math.inf if reach is None else number(reach, "reach", above=0)
        self.frame = 0
        self.noise: Noise | None = None
        self._axes, self._scored = dimensions or BOX, False
        self._targets: Targets  # Made from the first detections, like the rest of the model.
        self._births = self._reported = self._scores_seen = 0
        self._mean_score, self._length, self._baffled = 0.0, 1.0, False

    @property
    def guessing(self) -> bool:
        """Whether many points move so erratically, for their spacing, that links mean little."""
        if self.noise is None or self._axes == BOX or len(self._targets.id) < _NEIGHBOURS:
            return False
        step = math.sqrt((2 * self.noise.jitter + self.noise.wander).mean())
        return step > _LONGEST_STEP * self._length and self._reach == math.inf

    def update(self, detections: ArrayLike | None) -> Tracks:
        """Take the next frame's detections, and return the confirmed targets among them.

        Boxes come back filtered, and points as they were given. In the first frames, a target
        counts as confirmed if it was strong in them all. An error leaves the linker as it was.
        """
        found = self.step(detections)
        ids, z, sources = found.serials, found.z, found.sources
        if len(sources):
            targets, needed = self._targets, min(self._confirm, self.frame)
            rows, places, self._reported = report(
                targets.missed, targets.evidence, targets.id, needed, self._reported
            )
            ids, sources = targets.id[rows], sources[places]
            z = targets.mu[:, :BOX].take(rows, axis=0) if self._axes == BOX else z[places]
        frames = np.array([self.frame - 1]).repeat(len(ids))
        return Tracks(frames, ids, as_coordinates(z), sources=sources)

    def step(self, detections: ArrayLike | None) -> Sightings:
        """As `update`, but say what became of every detection, in the order of the births."""
        z, scores, sources = self._checked(detections)
        self.frame += 1
        if self.noise is None:  # Nothing has been detected yet.
            return Sightings(sources, np.empty(0, bool), z, sources)
        self._learn(z)
        strong, targets = self._strong(scores, len(z)), self._targets
        mu, P, last = targets[:3]

        beliefs.predict_all(mu, P, last, self._F, self._Q)
        i, j, gain = self._gate(mu, P, last, z)
        turn = _turns(i, j, targets.evidence, self._confirm, strong)
        partner, free = assign(i, j, gain, turn, len(mu), len(z))
        self._recover(z, strong, partner, free)
        used = targets.credit(partner, z, strong)
        beliefs.update_all(mu, P, last, targets.missed, self._R)
        targets = targets.surviving(self._confirm, self._patience)
        self._baffled = 2 * len(used) < len(z)
        if len(used) < len(z):
            newborn = Targets.born(z[free], strong[free], self._first_P, self._births)
            targets = targets.joined(newborn)
            self._births += len(z) - len(used)
            used = np.concatenate([used, free.nonzero()[0]])

        self._targets = targets
        serials, confirmed, z = targets.seen(self._confirm)
        if len(targets.serial):  # An empty scene would only make the learner forget.
            self._learner.add(serials, z)
        return Sightings(serials, confirmed, z, sources[used])

    def _recover(
        self, z: np.ndarray, strong: np.ndarray, partner: np.ndarray, free: np.ndarray
    ) -> None:
        """Try those that have just vanished again, as if newborn, on the detections left."""
        if not np.count_nonzero(free):
            return
        targets, left = self._targets, free.nonzero()[0]
        lost = ((partner < 0) & (targets.missed == 0)).nonzero()[0]
        if len(lost):
            last, z = targets.last[lost], z[left]
            mu, P = beliefs.start_all(last, self._restart_P)
            beliefs.predict_all(mu, P, last, self._F, self._Q)
            i, j, gain = self._gate(mu, P, last, z)
            gain -= _DOUBT_OF_WEAK * ~strong[left[j]]
            i, j, gain = i[gain > 0], j[gain > 0], gain[gain > 0]
            chosen = assign(i, j, gain, np.zeros_like(i), len(lost), len(left))[0]
            found = chosen >= 0
            lost, left = lost[found], left[chosen[found]]
            partner[lost], free[left] = left, False
            targets.mu[lost], targets.P[lost] = mu[found], P[found]

    def _gate(
        self, mu: np.ndarray, P: np.ndarray, last: np.ndarray, z: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return beliefs.gate(mu, P, last, z, _nearby(mu, z), self._R, self._length, self._reach)

    def _strong(self, scores: np.ndarray | None, count: int) -> np.ndarray:
        if scores is None:
            return np.ones(count, bool)
        self._mean_score = _running_mean(self._mean_score, self._scores_seen, scores)
        self._scores_seen += count
        return scores >= self._mean_score

    def _learn(self, z: np.ndarray) -> None:
        """Bring the noise up to date now and then, and whenever most points went unlinked."""
        if len(z) and (self._learner.due or (self._baffled and self._axes != BOX)):
            self._length = self._unit_of_length(z)
            self._use(self._learner.fit(self._length))
            # A target that has been seen once knows only what the noise says.
            mu, P, last, missed, evidence = self._targets[:5]
            new = (missed == 0) & (evidence <= 1) & ~mu[:, self._axes :].any(axis=1)
            P[new] = beliefs.start_all(last[new], self._first_P)[1]

    def _use(self, noise: Noise) -> None:
        self.noise = noise
        self._F, self._Q, self._R, self._first_P, self._restart_P = beliefs.matrices(noise)

    def _unit_of_length(self, z: np.ndarray) -> float:
        """How far it is to a stranger: a box's size, points' spacing, or a few steps of a lone one.

        For boxes it is counted in their own sizes. A `reach` that was given stands for it.
        """
        if self._axes == BOX:
            sizes = self._reach / np.median(units(z)[:, 0])
            return float(sizes) if 1 < sizes < math.inf else 1.0
        if self._reach < math.inf:
            return self._reach
        last, missed = self._targets.last, self._targets.missed
        both = np.concatenate([z, last[missed == missed.min(initial=self.frame)]])
        if (k := min(_NEIGHBOURS, len(both) - 1)) == 0:
            return self._length
        distances = KDTree(both).query(z[:: len(z) // _FEW + 1], [k + 1])[0]
        return float(np.median(distances)) * _NEIGHBOURS / k or self._length

    def _checked(self, detections: ArrayLike | None) -> Detections:
        name = f"detections[{self.frame}]"
        given = as_detections(detections, name, self._dimensions)
        if given is None:
            return Detections(np.empty((0, self._axes)), None, np.empty(0, int))
        axes, scored = given.z.shape[1], given.scores is not None
        if self.noise is None:
            self._axes, self._scored, self._learner = axes, scored, NoiseLearner(axes)
            usual = _BOX_PATIENCE if axes == BOX else _POINT_PATIENCE
            self._patience = usual if self._asked_patience is None else self._asked_patience
            self._use(self._learner.fit(self._length))
            self._targets = Targets.born(given.z[:0], np.empty(0, bool), self._first_P, 0)
        elif (axes, scored) != (self._axes, self._scored):
            raise ValueError(
                f"{name} has {axes + scored} columns, and earlier frames had "
                f"{self._axes + self._scored}; give the same columns in every frame"
            )
        return given


@compiled
def _turns(
    i: np.ndarray, j: np.ndarray, evidence: np.ndarray, confirm: int, strong: np.ndarray
) -> np.ndarray:
    """In which pass each pair is tried. Neither clutter nor a weak detection can push in front."""
    turn = np.empty(len(i), np.int64)
    for k in range(len(i)):
        turn[k] = 2 if evidence[i[k]] < confirm else 0 if strong[j[k]] else 1
    return turn


@compiled
def _running_mean(mean: float, count: int, scores: np.ndarray) -> float:
    """In this form, equal scores have exactly their own mean, and so none of them is weak."""
    for k, score in enumerate(scores):
        mean += (score - mean) / (count + k + 1)
    return mean


def _nearby(mu: np.ndarray, z: np.ndarray) -> np.ndarray:
    """For each target, the detections that are worth trying."""
    if len(z) <= _FEW:
        return np.arange(len(z))[None].repeat(len(mu), axis=0)
    place = 2 if z.shape[1] == BOX else z.shape[1]
    return KDTree(z[:, :place], balanced_tree=False).query(mu[:, :place], _NEIGHBOURS)[1]
