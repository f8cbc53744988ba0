"""PatchMatch's propagation: each cell tries its neighbour's vector, and keeps the better one.

Lucas-Kanade only walks downhill from where it starts. A cell that starts in the wrong valley, as
cells beside a moving edge do, usually has a neighbour in the right one.

Section 9.6. Barnes, Shechtman, Finkelstein and Goldman, "PatchMatch: a randomized correspondence
algorithm for structural image editing", 2009.
"""

from functools import partial

import numpy as np

from vislib.compiled import compiled
from vislib.flow._fast.filters import PerAxis
from vislib.flow._fast.patch_costs import patch_cost
from vislib.parallel import in_strips

# Vectors closer than this, in pixels summed over the axes, lie in the same valley.
_SAME_VALLEY = 0.35


def propagate(
    first: np.ndarray, second: np.ndarray, field: np.ndarray, cell: PerAxis, radius: PerAxis
) -> None:
    """Sweep there and back along x, then y, then z, changing `field` in place.

    Patches reach `radius` cells each way, and are compared by their mean absolute difference.
    A vector that a cell has just taken is offered to the next, so one sweep can carry it far.
    """
    grid, vectors = field.shape[:3], field.reshape(-1, field.shape[3])
    costs = np.full(len(vectors), -1, np.float32)  # worked out when first needed
    scene = first.ravel(), second.ravel(), first.shape[:3], cell, radius, grid
    for axis in (2, 1, 0):
        if grid[axis] > 1:
            sweep = partial(_sweep, scene, vectors, costs, axis)
            in_strips(sweep, costs.size // grid[axis], size=first.size + second.size)


@compiled
def _sweep(
    scene: tuple, vectors: np.ndarray, costs: np.ndarray, axis: int, start: int, stop: int
) -> None:
    """Each line of cells along `axis` is independent of the others."""
    grid = scene[-1]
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
            if costs[here] < 0:
                costs[here] = patch_cost(scene, here, vectors[here])
            cost = patch_cost(scene, here, vectors[neighbour])
            if cost < costs[here]:  # never true for NaN
                costs[here] = cost
                for c in range(n):
                    vectors[here, c] = vectors[neighbour, c]
