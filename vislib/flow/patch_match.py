"""Letting each cell try its neighbour's vector, and keep it if it matches better.

Lucas-Kanade only walks downhill from where it starts. A cell that starts in the wrong valley, as
cells beside a moving edge do, usually has a neighbour in the right one.
"""

import math
from functools import partial

import numpy as np

from vislib.compiled import compiled
from vislib.flow._fast.filters import PerAxis
from vislib.flow._fast.warping import bilinear
from vislib.parallel import in_strips

# Vectors closer than this, in pixels summed over the axes, lie in the same valley.
_SAME_VALLEY = 0.35
# A patch is compared only if at least this share of it stays in the picture.
_LEAST_OVERLAP = 0.25


def propagate(
    first: np.ndarray, second: np.ndarray, field: np.ndarray, cell: PerAxis, radius: PerAxis
) -> None:
    """Sweep there and back along x, then y, then z, changing `field` in place.

    Patches reach `radius` cells each way, and are compared by their mean absolute difference.
    A vector that a cell has just taken is offered to the next, so one sweep can carry it far.
    """
    grid, vectors = field.shape[:3], field.reshape(-1, field.shape[3])
    costs = np.full(len(vectors), -1, np.float32)  # worked out when first needed
    pictures = first.ravel(), second.ravel(), first.shape[:3]
    for axis in (2, 1, 0):
        if grid[axis] > 1:
            sweep = partial(_sweep, *pictures, vectors, costs, grid, cell, radius, axis)
            in_strips(sweep, costs.size // grid[axis], seconds=2e-8 * costs.size)


@compiled
def _sweep(
    first: np.ndarray,
    second: np.ndarray,
    shape: PerAxis,
    vectors: np.ndarray,
    costs: np.ndarray,
    grid: PerAxis,
    cell: PerAxis,
    radius: PerAxis,
    axis: int,
    start: int,
    stop: int,
) -> None:
    """Each line of cells along `axis` is independent of the others."""
    n, length = vectors.shape[1], grid[axis]
    stride = (grid[1] * grid[2], grid[2], 1)[axis]
    for line in range(start, stop):
        here = line // stride * stride * length + line % stride
        for step in range(2 * (length - 1)):
            neighbour = here
            here += stride if step < length - 1 else -stride
            gap = abs(vectors[here, 0] - vectors[neighbour, 0])
            gap += abs(vectors[here, 1] - vectors[neighbour, 1])
            if n == 3:
                gap += abs(vectors[here, 2] - vectors[neighbour, 2])
            if gap < _SAME_VALLEY:
                continue
            place = here // (grid[1] * grid[2]), here // grid[2] % grid[1], here % grid[2]
            if costs[here] < 0:
                costs[here] = _cost(first, second, shape, place, cell, radius, vectors[here])
            cost = _cost(first, second, shape, place, cell, radius, vectors[neighbour])
            if cost < costs[here]:  # never true for NaN
                costs[here] = cost
                for c in range(n):
                    vectors[here, c] = vectors[neighbour, c]


@compiled
def _cost(
    first: np.ndarray,
    second: np.ndarray,
    shape: PerAxis,
    place: PerAxis,
    cell: PerAxis,
    radius: PerAxis,
    v: np.ndarray,
) -> np.float32:
    """The mean of ``|second(p + v) - first(p)|`` over a patch, or NaN if too little is in view."""
    depth, height, width = shape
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
