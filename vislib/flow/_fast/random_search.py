"""PatchMatch on descriptors, to the nearest pixel, from each frame to the other at once."""

import numpy as np

from vislib.compiled import compiled

# Random steps from −1 to 1. They are fixed, so that every run gives the same field.
_STEPS = np.random.default_rng(0).uniform(-1, 1, (4099, 2))


def search_matches(
    descriptors: np.ndarray, fields: np.ndarray, costs: np.ndarray, sweeps: int
) -> np.ndarray:
    """The fields, with each vector replaced by any that is found to beat its cost.

    The first axis of each array is the frame. The ``(2, H, W, n)`` uint8 descriptors are compared
    by their sum of absolute differences. A pixel whose cost is 0 is left alone.
    """
    fields, costs, places = fields.copy(), costs.astype(np.int32), np.argwhere(costs > 0)
    for sweep in range(sweeps):
        way = (-1) ** sweep
        steps = np.roll(_STEPS, sweep * len(_STEPS) // sweeps, axis=0)
        _sweep(descriptors, places[::way].copy(), way, steps, fields, costs)
    return fields


@compiled
def _sweep(
    descriptors: np.ndarray,
    places: np.ndarray,
    way: int,
    steps: np.ndarray,
    fields: np.ndarray,
    costs: np.ndarray,
) -> None:
    """Try two neighbours' vectors, and then random ones in ever smaller squares."""
    _, height, width = costs.shape
    drawn = 0
    for n in range(len(places)):
        frame, i, j = places[n, 0], places[n, 1], places[n, 2]
        trial, reach, other = 0, max(height, width) // 2, 1 - frame
        while reach >= 1:
            row = min(max(i - way * (trial == 0), 0), height - 1)
            column = min(max(j - way * (trial == 1), 0), width - 1)
            u, v = float(fields[frame, 0, row, column]), float(fields[frame, 1, row, column])
            if trial > 1:
                u, v = np.rint(u + reach * steps[drawn, 0]), np.rint(v + reach * steps[drawn, 1])
                drawn, reach = drawn + 1 if drawn + 1 < len(steps) else 0, reach // 2
            trial += 1
            if 0 <= np.rint(j + u) < width and 0 <= np.rint(i + v) < height:
                x, y = int(np.rint(j + u)), int(np.rint(i + v))
                cost = _distance(descriptors[frame, i, j], descriptors[other, y, x])
                if cost < costs[frame, i, j]:
                    costs[frame, i, j] = cost
                    fields[frame, 0, i, j], fields[frame, 1, i, j] = u, v
                if cost < costs[other, y, x]:  # The same match serves the way back.
                    costs[other, y, x] = cost
                    fields[other, 0, y, x], fields[other, 1, y, x] = -u, -v


@compiled
def _distance(a: np.ndarray, b: np.ndarray) -> np.int32:
    total = np.int32(0)
    for k in range(len(a)):
        total = np.int32(total + abs(np.int32(np.int32(a[k]) - np.int32(b[k]))))
    return total
