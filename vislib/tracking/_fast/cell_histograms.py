"""The compiled side of `ColourLayout`."""

import numpy as np

from vislib.compiled import compiled
from vislib.density._fast.votes import box_grid, box_weights, hard_bin, vote

# A candidate's cell is read at this many pixels along each side, and the target's at up to this.
CANDIDATE_SIDE, _TARGET_SIDE = 3, 8
# So few pixels cannot fill more bins than this a channel.
BINS = 8


@compiled
def learn_cells(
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
            p = vote(frame, xs, ys, weights, np.int64(BINS), np.bool_(True))
            for u in range(p.size):
                q[cell, u] += eta * (p[u] - q[cell, u])
                roots[cell, u] = np.sqrt(np.float32(q[cell, u]))


@compiled
def compare_cells(
    frame: np.ndarray, boxes: np.ndarray, cells: int, roots: np.ndarray, totals: np.ndarray
) -> None:
    """A bin with n of a cell's S² votes adds √(n q) / S, so each of them adds √(q / n) / S.

    The inner loops run over the boxes, and the processor does many in one instruction.
    """
    S, N, side = CANDIDATE_SIDE, len(boxes), cells * CANDIDATE_SIDE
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
                u = np.uint32(hard_bin(frame, ys[row, n], xs[column, n], BINS))
                bins[v, n], root[v, n] = u, roots[cell, u]
        for v in range(S * S):
            for n in range(N):
                alike = 0
                for other in range(S * S):
                    alike += bins[other, n] == bins[v, n]
                totals[n] += root[v, n] / np.sqrt(np.float32(np.int32(alike)))
