"""How large the target is: a correlation filter along one axis of trial sizes."""

import math

import numpy as np

from vislib.geometry import Box
from vislib.tracking.boxes import mean_side
from vislib.tracking.edge_cells import describe_boxes
from vislib.tracking.mosse import RidgeFilter, gaussian_label, taper
from vislib.tracking.peaks import subpixel_peak

SIZES, STEP = 11, 1.04
FACTORS = STEP ** (np.arange(SIZES) - SIZES // 2)
_CELLS, _SIGMA = 32, 0.9
_SMALLEST_SIDE = 6.0


class ScaleFilter:
    """Scores the box at each of `FACTORS` times its size. Frames are as `Footage` gives them.

    Every trial box is resampled to the same few cells, and each feature of each cell is a channel.
    A target that grows by one `STEP` moves that sample along by one place.
    """

    def __init__(self, frame: np.ndarray, box: Box, *, regularisation: float) -> None:
        side = mean_side(box)
        columns, rows = np.clip(np.round(np.divide(box[2:], side) * math.sqrt(_CELLS)), 2, _CELLS)
        self._shape = int(rows), int(columns)
        self._sides = min(side, _SMALLEST_SIDE), max(side, *frame.shape[:2])
        self._taper = taper((SIZES,))
        self.ridge = RidgeFilter(gaussian_label((SIZES,), _SIGMA), regularisation=regularisation)
        self.learn(frame, box, 1.0)

    def learn(self, frame: np.ndarray, box: Box, rate: float) -> None:
        """Learn that this box has the right size."""
        self.ridge.learn(self._sample(frame, box), rate)

    def resized(self, frame: np.ndarray, box: Box) -> tuple[Box, np.ndarray]:
        """The box at its best size, and the score of each trial size."""
        response = self.ridge.respond(self._sample(frame, box))
        (steps,), _ = subpixel_peak(response)
        side, (least, most) = mean_side(box), self._sides
        return box.scaled(min(max(STEP**steps, least / side), most / side)), response

    def _sample(self, frame: np.ndarray, box: Box) -> np.ndarray:
        sizes = np.outer(FACTORS, box[2:])
        trials = np.hstack([box.centre - (sizes - 1) / 2, sizes])
        features = describe_boxes(frame, trials, self._shape).reshape(SIZES, -1)
        # What all sizes share stands still under the taper, and votes for no change. All of that
        # vote makes the box lag, and none lets it wander, so half is taken away.
        return (features - features.mean(axis=0) / 2).T * self._taper
