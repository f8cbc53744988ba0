"""The compiled pieces of every colour method: choose pixels, weigh them, vote, and read back.

They check nothing. A frame is contiguous ``(H, W, 1 or 3)`` uint8, a grid is its columns `xs` and
rows `ys`, and a histogram is a flat float64 array of ``bins ** channels`` entries.

Numba compiles a kernel again for each constant that another kernel passes to it. Callers prevent
that by writing ``np.int64(4)`` or ``np.bool_(True)``.
"""

import math
from typing import Any

import numpy as np

from vislib.compiled import compiled, inlined
from vislib.density.kernels import GAUSSIAN, k

# The ellipse inside the box lies three σ from the centre, where a Gaussian has fallen to 1%.
_SIGMAS_IN_A_RADIUS = 3.0
# As the `most` of `grid_stride`, this skips no pixel.
EVERY_PIXEL = 2**31
# An unsigned index spares Numba the test for a negative one.
unsigned: Any = np.uint64

XYWH = tuple[float, ...]  # A box as a plain tuple, which a kernel takes sooner than a `Box`.


@inlined
def grid_stride(length: float, most: int) -> int:
    """The smallest stride at which about `most` pixels, or fewer, span `length`."""
    return max(math.ceil(min(length, 1e9) / most), 1)


@compiled
def grid_line(start: float, length: float, stride: int, size: int) -> np.ndarray:
    """Along one axis of `size` pixels, every `stride`-th pixel whose cell the box touches.

    The grid is fixed to the picture, not to the box, so a box that moves a little keeps its pixels.
    """
    low = min(max(start - 0.5 - stride / 2, -1.0), size)
    high = min(max(start + length - 0.5 + stride / 2, 0.0), size)
    first = math.floor(low / stride) + 1
    line = np.empty(max(math.ceil(high / stride) - first, 0), np.int64)
    for i in range(line.size):
        line[i] = (first + i) * stride
    return line


@compiled
def box_grid(frame: np.ndarray, most: int, box: XYWH) -> tuple[np.ndarray, np.ndarray]:
    """The grid that reads a box at about `most` pixels, or fewer, along each side."""
    x, y, width, height = box
    xs = grid_line(x, width, grid_stride(width, most), frame.shape[1])
    return xs, grid_line(y, height, grid_stride(height, most), frame.shape[0])


@compiled
def coverage(line: np.ndarray, stride: int, start: float, length: float) -> np.ndarray:
    """For each pixel of a grid line, the share of its cell that lies inside the box."""
    shares = np.empty(line.size)
    for i in range(line.size):
        low = max(line[i] - stride / 2, start - 0.5)
        high = min(line[i] + stride / 2, start + length - 0.5)
        shares[i] = max(high - low, 0.0) / stride
    return shares


@compiled
def box_weights(xs: np.ndarray, ys: np.ndarray, box: XYWH) -> np.ndarray:
    """For each pixel of a grid, the share of it that lies inside the box."""
    across = coverage(xs, np.int64(1), box[0], box[2])
    return np.outer(coverage(ys, np.int64(1), box[1], box[3]), across)


@inlined
def bandwidth(kind: int, length: float) -> float:
    """The bandwidth h that fits a kernel into a side of this length, and always holds a pixel."""
    return max(length / 2, 1.0) / (_SIGMAS_IN_A_RADIUS if kind == GAUSSIAN else 1.0)


@compiled
def kernel_weights(kind: int, xs: np.ndarray, ys: np.ndarray, box: XYWH) -> np.ndarray:
    """k(‖(xᵢ − y) / h‖²) for each pixel of a grid, with the kernel fitted into the box."""
    x, y, width, height = box
    cx, cy = x + (width - 1) / 2, y + (height - 1) / 2
    hx, hy = bandwidth(kind, width), bandwidth(kind, height)
    weights = np.empty((ys.size, xs.size))
    for i in range(ys.size):
        for j in range(xs.size):
            weights[i, j] = k(kind, ((xs[j] - cx) / hx) ** 2 + ((ys[i] - cy) / hy) ** 2)
    return weights


@inlined
def hard_bin(frame: np.ndarray, row: int, column: int, bins: int) -> int:
    """b(x) of (4.5): the bin of one pixel, as an index into a flat histogram."""
    i, j = unsigned(row), unsigned(column)
    u = int(frame[i, j, 0]) * bins >> 8
    if frame.shape[2] == 3:
        u = u * bins + (int(frame[i, j, 1]) * bins >> 8)
        u = u * bins + (int(frame[i, j, 2]) * bins >> 8)
    return u


@compiled
def _between_bins(value: int, bins: int) -> tuple[int, float]:
    """The bin whose centre is next below a value, and the share that goes to the one above."""
    # (value + ½) bins / 256 − ½, in 512ths so that it is a whole number.
    position = min(max((2 * int(value) + 1) * bins - 256, 0), 512 * (bins - 1))
    below = min(position >> 9, bins - 2)
    return below, (position - 512 * below) / 512


@compiled
def vote(
    frame: np.ndarray, xs: np.ndarray, ys: np.ndarray, weights: np.ndarray, bins: int, soft: bool
) -> np.ndarray:
    """The histogram in which each pixel of a grid votes with its weight.

    It sums to 1, or is all zero if no pixel has weight.
    """
    histogram, total = np.zeros(bins ** frame.shape[2]), weights.sum()
    if total > 0:
        add_votes(histogram, frame, xs, ys, weights / total, bins, soft)
    return histogram


@inlined
def add_votes(
    histogram: np.ndarray,
    frame: np.ndarray,
    xs: np.ndarray,
    ys: np.ndarray,
    weights: np.ndarray,
    bins: int,
    soft: bool,
) -> None:
    """Add each pixel's weight to its bin or, by (4.9), to the two nearest of each channel."""
    for i in range(ys.size):
        if not soft:
            for j in range(xs.size):
                histogram[unsigned(hard_bin(frame, ys[i], xs[j], bins))] += weights[i, j]
            continue
        for j in range(xs.size):
            weight, row, column = weights[i, j], unsigned(ys[i]), unsigned(xs[j])
            if weight == 0:
                continue
            r, dr = _between_bins(frame[row, column, 0], bins)
            if frame.shape[2] == 1:
                _share_out(histogram, r, dr, weight)
                continue
            g, dg = _between_bins(frame[row, column, 1], bins)
            b, db = _between_bins(frame[row, column, 2], bins)
            u = (r * bins + g) * bins + b
            _share_out(histogram, u, db, weight * (1 - dr) * (1 - dg))
            _share_out(histogram, u + bins, db, weight * (1 - dr) * dg)
            _share_out(histogram, u + bins * bins, db, weight * dr * (1 - dg))
            _share_out(histogram, u + bins * bins + bins, db, weight * dr * dg)


@compiled
def _share_out(histogram: np.ndarray, u: int, share: float, weight: float) -> None:
    histogram[unsigned(u)] += weight * (1 - share)
    histogram[unsigned(u + 1)] += weight * share


@compiled
def look_up(
    frame: np.ndarray, xs: np.ndarray, ys: np.ndarray, table: np.ndarray, bins: int, soft: bool
) -> np.ndarray:
    """The reverse of `vote`: each pixel of a grid reads the table in the bins it would vote for."""
    values = np.empty((ys.size, xs.size))
    for i in range(ys.size):
        if not soft:
            for j in range(xs.size):
                values[i, j] = table[unsigned(hard_bin(frame, ys[i], xs[j], bins))]
            continue
        for j in range(xs.size):
            row, column = unsigned(ys[i]), unsigned(xs[j])
            r, dr = _between_bins(frame[row, column, 0], bins)
            if frame.shape[2] == 1:
                values[i, j] = _blend(table, r, dr)
                continue
            g, dg = _between_bins(frame[row, column, 1], bins)
            b, db = _between_bins(frame[row, column, 2], bins)
            u = (r * bins + g) * bins + b
            less_red = (1 - dg) * _blend(table, u, db) + dg * _blend(table, u + bins, db)
            u += bins * bins
            more_red = (1 - dg) * _blend(table, u, db) + dg * _blend(table, u + bins, db)
            values[i, j] = (1 - dr) * less_red + dr * more_red
    return values


@compiled
def _blend(table: np.ndarray, u: int, share: float) -> float:
    return (1 - share) * table[unsigned(u)] + share * table[unsigned(u + 1)]
