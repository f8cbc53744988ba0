"""Finding the target again, with a cautious filter that learns only what it already recognises.

The tracker's own filter learns whatever is in the box, a slow cover included. The cautious one
learns from a frame only if its own peak there, k, is at least 0.85 k̄, and that usual peak k̄ never
falls. It scans a wider region when the score is low, or when it does not recognise the box. With
s the score, s̄ its usual value, and the cost of travel (12.15), the tracker leaps there if::

    k_far ≥ 0.7 k̄,    s_far ≥ 0.7 s̄,    k_far > k_near,    s_far − cost > s_near      (12.19)

Section 12.10. Ma, Yang, Zhang and Yang, "Long-term correlation tracking", 2015.
"""

import copy
import math

import numpy as np

from vislib.geometry import Box
from vislib.image.peaks import subpixel_peak
from vislib.tracking.dsst import quick_shape
from vislib.tracking.fused.cues import EXPECTED_PEAK, Cues, Prior, Sighting
from vislib.tracking.fused.view import Pose
from vislib.tracking.fused.window import Window

# A score or a peak is convincing at this share of its usual value.
SURE = 0.7
# The cautious filter learns from a peak of this share of k̄. A higher peak has this weight in k̄.
_RECOGNISED, _USUAL_RATE = 0.85, 0.1
# A box that scores well but is not recognised is challenged on one frame in so many.
_CHALLENGE_EVERY = 4
# The scan reaches this many mean sides, and this many more for each frame of doubt.
_REACH, _SPREADING = 1.5, 0.25
# Small things cross many of their own sides in a frame, so the reach is at least this many pixels.
_LEAST_REACH = 48
# One frame scans at most this many cells each way. A larger region's tiles take turns.
_TILE = 64


class Redetector:
    """The cautious filter, and the wide search that uses it.

    Attributes
    ----------
    scanned : Box or None
        The pixels that this frame's search read, if there was one.
    """

    def __init__(self, cues: Cues, pose: Pose) -> None:
        self._cues, self.filter, self._usual = cues, copy.copy(cues.filter), EXPECTED_PEAK
        self._last_seen = self._last_recognised = pose
        self._frames_in_doubt = self._frames = 0
        self.scanned: Box | None = None

    def second_opinion(self, frame: np.ndarray, near: Sighting, prior: Prior) -> Sighting:
        """`near`, unless it is doubtful and a wider search finds something convincing."""
        self._frames, self.scanned = self._frames + 1, None
        doubtful = near.score < SURE * prior.usual
        self._frames_in_doubt = self._frames_in_doubt + 1 if doubtful else 0
        if not doubtful and self._frames % _CHALLENGE_EVERY:
            return near
        k_near, s_near = self._recognition(near), near.score
        if not doubtful:
            if k_near >= SURE * self._usual:
                return near
            # The tracker's filter vouches for what it has learnt, so judge by the cautious one,
            # and by a clear margin, since nothing is known to be wrong.
            s_near += (1 - self._cues.alpha) * (k_near - near.edges[near.peak])
            k_near /= SURE
        found = self._scan(frame)
        far = self._cues.look(frame, found, prior, self.filter)
        k_far = self._recognition(far)
        cost = prior.cost(math.dist(found[:2], prior.centre) ** 2, found.side)
        convincing = k_far >= SURE * self._usual and far.score >= SURE * prior.usual
        return far if convincing and k_far > k_near and far.score - cost > s_near else near

    def seen(self, pose: Pose) -> None:
        """The tracker has accepted this pose."""
        self._last_seen = pose

    def learn(self, sighting: Sighting, sample: np.ndarray, rate: float) -> None:
        """Learn the sample from the last seen pose, if its sighting is recognised."""
        if (k := self._recognition(sighting)) >= _RECOGNISED * self._usual:
            self.filter.learn(sample, rate)
            self._usual += _USUAL_RATE * max(k - self._usual, 0)
            self._last_recognised = self._last_seen

    def _recognition(self, sighting: Sighting) -> float:
        """k: the cautious filter's best score within a cell of the sighting."""
        around = tuple(slice(max(i - 1, 0), i + 2) for i in sighting.peak)
        return float(self.filter.respond(sighting.spectrum)[around].max())

    def _scan(self, frame: np.ndarray) -> Pose:
        """The best place in this frame's tile."""
        # What slid behind a wall was last seen as a sliver, so two sizes take turns.
        turn, odd = divmod(self._frames_in_doubt, 2)
        sought = self._last_seen if odd else self._last_recognised
        reach = max((_REACH + _SPREADING * self._frames_in_doubt) * sought.side, _LEAST_REACH)
        corner = np.array(frame.shape[1::-1]) - 1.0
        low, high = (np.clip(np.add(self._last_seen[:2], r), 0, corner) for r in (-reach, reach))
        middle, tile = next_tile(self._cues.window, sought, low, high, turn)
        pixels, self.scanned = tile.view(frame, middle), tile.covered(middle).box
        r = self.filter.scan(self._cues.centred_features(pixels))
        offset, _ = subpixel_peak(self._cues.mix(r, tile.colour_map(pixels, self._cues.colours)))
        return tile.moved(middle, offset)


def next_tile(
    window: Window, pose: Pose, low: np.ndarray, high: np.ndarray, turn: int
) -> tuple[Pose, Window]:
    """The middle and the cells of one tile of the centres between the corners `low` and `high`."""
    cell = pose[2:4] / window.target_cells
    counts = np.maximum(np.ceil((high - low) / (_TILE * cell)), 1)
    size, index = (high - low) / counts, np.array([turn, turn // counts[0]]) % counts
    shape = quick_shape(np.maximum(size / cell + window.target_cells, window.shape[::-1]))
    return pose.at(low + (index + 0.5) * size), Window(window.target_cells, shape)
