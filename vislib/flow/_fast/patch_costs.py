"""How badly one patch matches at one trial vector."""

import math

import numpy as np

from vislib.compiled import compiled
from vislib.image.sampling import bilinear

# A patch is compared only if at least this share of it stays in the picture.
_LEAST_OVERLAP = 0.25


@compiled
def patch_cost(scene: tuple, index: int, v: np.ndarray) -> np.float32:
    """The mean of ``|second(p + v) - first(p)|`` over a patch, or NaN if too little is in view."""
    first, second, (depth, height, width), cell, radius, grid = scene
    place = index // (grid[1] * grid[2]), index // grid[2] % grid[1], index % grid[2]
    z0, z1, dz, c, seen_z = _span(place[0], cell[0], radius[0], depth, v[-1] * (depth > 1))
    y0, y1, dy, b, seen_y = _span(place[1], cell[1], radius[1], height, v[1])
    x0, x1, dx, a, seen_x = _span(place[2], cell[2], radius[2], width, v[0])
    if seen_z * seen_y * seen_x < _LEAST_OVERLAP:
        return np.float32(np.nan)
    right, down = np.uint64(width > 1), np.uint64(width * (height > 1))
    total = np.float32(0)
    for z in range(z0, z1):
        for y in range(y0, y1):
            here = np.uint64((z * height + y) * width + x0)
            there = np.uint64(((z + dz) * height + y + dy) * width + x0 + dx)
            for j in range(np.uint64(x1 - x0)):
                value = bilinear(second, there + j, right, down, a, b)
                if depth > 1:
                    behind = there + j + np.uint64(height * width)
                    value += c * (bilinear(second, behind, right, down, a, b) - value)
                total += abs(value - first[here + j])
    return total / np.float32((z1 - z0) * (y1 - y0) * (x1 - x0))


@compiled
def _span(
    index: int, cell: int, radius: int, size: int, shift: float
) -> tuple[int, int, int, np.float32, float]:
    """Along one axis: the part of a patch that stays in view, its whole and fractional shift, and
    its share of the patch.
    """
    whole = math.floor(min(max(-size, shift), size))
    low, high = max((index - radius) * cell, 0), min((index + radius + 1) * cell, size)
    start, stop = max(low, -whole), min(high, size - whole - (size > 1))
    return start, stop, whole, np.float32(shift - whole), max(stop - start, 0) / (high - low)
