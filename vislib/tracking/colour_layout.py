"""Where in its box the target has which colours: one histogram for each cell of a small grid."""

import numpy as np

from vislib.compiled import compiled
from vislib.density._fast.votes import box_grid, box_weights, hard_bin, vote
from vislib.geometry import Box

# A candidate's cell is read at this many pixels along each side, and the target's at up to this.
_CANDIDATE_SIDE, _TARGET_SIDE = 3, 8
# So few pixels cannot fill more bins than this a channel.
_BINS = 8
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
        self.targets = np.zeros((cells**2, _BINS ** frame.shape[2]))
        self._roots = np.zeros(self.targets.shape, np.float32)
        self.update(frame, box, 1.0)

    def update(self, frame: np.ndarray, box: Box, rate: float) -> None:
        """Blend in this box's colours at the learning rate η."""
        _learn(frame, *map(float, box), self.cells, rate, self.targets, self._roots)

    def similarity(self, frame: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        """For boxes ``(N, 4)``: the mean over the cells of ``ρ = Σ √(p q)``."""
        boxes = np.ascontiguousarray(boxes, float).reshape(-1, 4)
        totals = np.zeros(len(boxes))
        for start in range(0, len(boxes), _BATCH):
            some = slice(start, start + _BATCH)
            _similarity(frame, boxes[some], self.cells, self._roots, totals[some])
        return totals / (_CANDIDATE_SIDE * self.cells**2)


@compiled
def _learn(
    frame: np.ndarray,
    x: float,
    y: float,
    width: float,
    height: float,
    cells: int,
    eta: float,
    q: np.ndarray,
    roots: np.ndarray,
) -> None:
    w, h = width / cells, height / cells
    for cell in range(cells * cells):
        left, top = x + cell % cells * w, y + cell // cells * h
        xs, ys = box_grid(frame, np.int64(_TARGET_SIDE), left, top, w, h)
        if xs.size and ys.size:
            weights = box_weights(xs, ys, left, top, w, h)
            p = vote(frame, xs, ys, weights, np.int64(_BINS), np.bool_(True))
            for u in range(p.size):
                q[cell, u] += eta * (p[u] - q[cell, u])
                roots[cell, u] = np.sqrt(np.float32(q[cell, u]))


@compiled
def _similarity(
    frame: np.ndarray, boxes: np.ndarray, cells: int, roots: np.ndarray, totals: np.ndarray
) -> None:
    """A bin with n of a cell's S² votes adds √(n q) / S, so each of them adds √(q / n) / S.

    The inner loops run over the boxes, and the processor does many in one instruction.
    """
    S, N, side = _CANDIDATE_SIDE, len(boxes), cells * _CANDIDATE_SIDE
    xs, ys = np.empty((side, N), np.uint32), np.empty((side, N), np.uint32)
    for i in range(side):
        for n in range(N):
            along = (i + 0.5) / side
            xs[i, n] = min(max(boxes[n, 0] + along * boxes[n, 2], 0.0), frame.shape[1] - 1.0)
            ys[i, n] = min(max(boxes[n, 1] + along * boxes[n, 3], 0.0), frame.shape[0] - 1.0)
    bins, root = np.empty((S * S, N), np.uint32), np.empty((S * S, N), np.float32)
    for cell in range(cells * cells):
        for v in range(S * S):
            row, column = cell // cells * S + v // S, cell % cells * S + v % S
            for n in range(N):
                u = np.uint32(hard_bin(frame, ys[row, n], xs[column, n], _BINS))
                bins[v, n], root[v, n] = u, roots[cell, u]
        for v in range(S * S):
            for n in range(N):
                alike = 0
                for other in range(S * S):
                    alike += bins[other, n] == bins[v, n]
                totals[n] += root[v, n] / np.sqrt(np.float32(np.int32(alike)))
