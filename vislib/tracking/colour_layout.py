"""Where in its box the target has which colours: one histogram for each cell of a small grid."""

import numpy as np

from vislib.geometry import Box
from vislib.tracking._fast.colour_scores import BINS, CANDIDATE_SIDE, compare_cells, learn_cells

# So many boxes' votes stay in the processor's cache.
_BATCH = 1000


class ColourLayout:
    """A box cut into `cells` × `cells` parts, each with its own colour histogram.

    One histogram cannot tell a red shirt over blue trousers from the reverse, or a box on the
    target from one that is too small. Frames are as `Footage` gives them, and are not checked.

    Attributes
    ----------
    targets : (cells², 8 ** channels) float array
        Soft histograms, row by row. All zero for a cell that has only been outside the frame.

    Examples
    --------
    >>> frame = np.full((40, 40, 1), 16, np.uint8)
    >>> frame[10:20, 10:30] = 208
    >>> layout = ColourLayout(frame, Box(10, 10, 20, 20), cells=2)
    >>> layout.similarity(frame, [(10, 10, 20, 20), (10, 20, 20, 20)]).round(1)
    array([1. , 0.5])
    """

    def __init__(self, frame: np.ndarray, box: Box, *, cells: int = 4) -> None:
        self.cells = cells
        self.targets = np.zeros((cells**2, BINS ** frame.shape[2]))
        self.update(frame, box, 1.0)

    def update(self, frame: np.ndarray, box: Box, rate: float) -> None:
        """Blend in this box's colours at the learning rate η."""
        learn_cells(frame, tuple(map(float, box)), self.cells, rate, self.targets)
        self._roots = np.sqrt(self.targets, dtype=np.float32)

    def similarity(self, frame: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        """For boxes ``(N, 4)``: the mean over the cells of ``ρ = Σ √(p q)``."""
        boxes = np.ascontiguousarray(boxes, float).reshape(-1, 4)
        totals = np.zeros(len(boxes))
        for start in range(0, len(boxes), _BATCH):
            some = slice(start, start + _BATCH)
            compare_cells(frame, boxes[some], self.cells, self._roots, totals[some])
        return totals / (CANDIDATE_SIDE * self.cells**2)
