"""Reading pictures and motion fields between their samples.

A *field* is a ``(D, H, W, n)`` array with one vector ``(v_x, v_y[, v_z])`` for each *cell*: a block
of 1 or 2 pixels along each axis.
"""

import numpy as np

from vislib.compiled import compiled, inlined
from vislib.flow._fast.filters import Lengths, PerAxis, fill
from vislib.image.sampling import bilinear


def warp(image: np.ndarray, field: np.ndarray, cell: PerAxis) -> np.ndarray:
    """``image(p + v(p))`` by linear interpolation, and NaN where that lies outside the picture."""
    return fill(image.shape, _warp, image.ravel(), field, cell)


@compiled
def _warp(
    pixels: np.ndarray, field: np.ndarray, cell: PerAxis, out: np.ndarray, start: int, stop: int
) -> None:
    depth, height, width, _ = out.shape
    v, fraction = np.empty((3, width), np.float32), np.empty((2, width), np.float32)
    index = np.empty(width, np.uint64)
    dx, dy, dz = np.uint64(width > 1), np.uint64(width * (height > 1)), np.uint64(width * height)
    for row in range(start, stop):
        z, y = row // height, row % height
        if row == start or y % cell[1] == 0:
            vectors_of_row(field, z // cell[0], y // cell[1], cell[2], v)
        for x in range(width):
            j, fraction[0, x] = _split(np.float32(np.int32(x)) + v[0, x], width)
            i, fraction[1, x] = _split(np.float32(y) + v[1, x], height)
            index[x] = i * width + j
        if depth == 1:
            for x in range(width):
                out[z, y, x, 0] = bilinear(pixels, index[x], dx, dy, fraction[0, x], fraction[1, x])
            continue
        for x in range(width):
            k, c = _split(np.float32(z) + v[2, x], depth)
            at, a, b = index[x] + np.uint64(k) * dz, fraction[0, x], fraction[1, x]
            near, far = bilinear(pixels, at, dx, dy, a, b), bilinear(pixels, at + dz, dx, dy, a, b)
            out[z, y, x, 0] = near + c * (far - near)


@compiled
def vectors_of_row(field: np.ndarray, k: int, i: int, cell_width: int, v: np.ndarray) -> None:
    """Fill ``v[c, x]`` with component `c` of the vector of each pixel in the cells ``[k, i]``."""
    shift = np.uint64(cell_width - 1)
    for c in range(field.shape[3]):
        for x in range(np.uint64(v.shape[1])):
            v[c, x] = field[k, i, x >> shift, c]


@compiled
def _split(position: float, size: int) -> tuple[np.int32, np.float32]:
    """The pixel before `position`, and the fraction of the way to the next (NaN if outside)."""
    clipped = np.float32(position) if position > 0 else np.float32(0)
    clipped = clipped if clipped < np.float32(size - 1) else np.float32(size - 1)
    before = min(np.int32(clipped), np.int32(max(size - 2, 0)))
    inside = abs(clipped - position) <= np.float32(0.5)
    return before, clipped - np.float32(before) if inside else np.float32(np.nan)


def resample(
    field: np.ndarray, shape: PerAxis, origin: Lengths, step: Lengths, gain: Lengths
) -> np.ndarray:
    """``gain · field(origin + step · index)`` at each index in `shape`, by linear interpolation."""
    return fill((*shape, field.shape[3]), _resample, field, (origin, step, gain))


@compiled
def _resample(field: np.ndarray, mapping: tuple, out: np.ndarray, start: int, stop: int) -> None:
    origin, step, gain = mapping
    (depth, rows, columns, n), (_, height, width, _) = field.shape, out.shape
    values, lines, u = field.ravel(), out.reshape(-1, width * n), np.uint64
    dx, dy, dz = u(n * (columns > 1)), u(n * columns * (rows > 1)), u(n * columns * rows)
    left, (across, gains) = np.empty(width * n, np.uint64), np.empty((2, width * n), np.float32)
    for j in range(width * n):
        x, across[j] = _split_clipped(origin[2] + step[2] * (j // n), columns)
        left[j], gains[j] = x * n + j % n, gain[2 - j % n]  # Axes run z, y, x; components x, y, z.
    for row in range(start, stop):
        k, c = _split_clipped(origin[0] + step[0] * (row // height), depth)
        i, b = _split_clipped(origin[1] + step[1] * (row % height), rows)
        at, line = u((k * rows + i) * columns * n), lines[row]
        for j in range(width * n):
            line[j] = gains[j] * bilinear(values, at + left[j], dx, dy, across[j], b)
        for j in range(width * n if depth > 1 else 0):
            far = gains[j] * bilinear(values, at + dz + left[j], dx, dy, across[j], b)
            line[j] += c * (far - line[j])


@inlined
def _split_clipped(position: float, size: int) -> tuple[int, float]:
    return _split(np.float32(min(max(position, 0.0), size - 1.0)), size)
