"""Scoring many boxes by their colours at once: the compiled side of `ColourModel`."""

import numpy as np

from vislib.compiled import compiled
from vislib.density._fast.votes import (
    box_grid,
    grid_line,
    grid_stride,
    hard_bin,
    kernel_weights,
    look_up,
)
from vislib.density.kernels import EPANECHNIKOV
from vislib.image.integral import box_sum, integral_image

_SCORING_GRID, _SIMILARITY_GRID = 96, 16


@compiled
def similarities(frame: np.ndarray, boxes: np.ndarray, q: np.ndarray, bins: int) -> np.ndarray:
    """ρ of each box's kernel-weighted, hard histogram with the flat histogram q."""
    rho, p = np.zeros(len(boxes)), np.zeros(q.size)
    visited = np.empty((_SIMILARITY_GRID + 2) ** 2, np.int64)
    for n in range(len(boxes)):
        x, y, width, height = boxes[n, 0], boxes[n, 1], boxes[n, 2], boxes[n, 3]
        xs, ys = box_grid(frame, np.int64(_SIMILARITY_GRID), x, y, width, height)
        weights = kernel_weights(np.int64(EPANECHNIKOV), xs, ys, x, y, width, height)
        count, total = 0, 0.0
        for i in range(ys.size):
            for j in range(xs.size):
                u = hard_bin(frame, ys[i], xs[j], bins)
                visited[count] = u
                count += p[u] == 0 and weights[i, j] > 0
                p[u] += weights[i, j]
                total += weights[i, j]
        # Only the bins that got a vote are read and cleared: a few dozen out of 4,096.
        for v in range(count):
            rho[n] += np.sqrt(p[visited[v]] * q[visited[v]] / total)
            p[visited[v]] = 0
    return rho


@compiled
def contrasts(
    frame: np.ndarray, boxes: np.ndarray, ring: float, likelihood: np.ndarray, bins: int
) -> np.ndarray:
    """Each box's mean likelihood, less that of the ring out to `ring` times its size."""
    scores = np.zeros(len(boxes))
    xs, across = _spanning_line(boxes, np.int64(0), ring, frame.shape[1])
    ys, down = _spanning_line(boxes, np.int64(1), ring, frame.shape[0])
    if xs.size == 0 or ys.size == 0:
        return scores
    table = integral_image(look_up(frame, xs, ys, likelihood, bins, np.bool_(False)))
    for n in range(len(boxes)):
        a, b = boxes[n, 2] / across / 2, boxes[n, 3] / down / 2  # half sides, in cells
        cx = (boxes[n, 0] - 0.5 - xs[0]) / across + 0.5 + a
        cy = (boxes[n, 1] - 0.5 - ys[0]) / down + 0.5 + b
        inner, inner_area = box_sum(table, cx, cy, a, b)
        outer, outer_area = box_sum(table, cx, cy, ring * a, ring * b)
        # A box that has mostly left the frame cannot score well on the sliver that remains.
        scores[n] = inner / max(inner_area, 2 * a * b, 1e-9)
        scores[n] -= (outer - inner) / max(outer_area - inner_area, 1e-3)
    return scores


@compiled
def _spanning_line(boxes: np.ndarray, axis: int, ring: float, size: int) -> tuple[np.ndarray, int]:
    """A grid line that spans every box's ring, and is fine enough for the smallest box."""
    low, high, smallest = float(size), 0.0, float(size)
    for n in range(len(boxes)):
        start, length = boxes[n, axis], boxes[n, axis + 2]
        low = min(low, max(start - (ring - 1) * length / 2, 0.0))
        high = max(high, min(start + (ring + 1) * length / 2, size))
        smallest = min(smallest, length)
    stride = min(grid_stride(high - low, _SCORING_GRID), grid_stride(smallest, 8))
    return grid_line(low, high - low, stride, size), stride
