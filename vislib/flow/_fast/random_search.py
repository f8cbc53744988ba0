"""PatchMatch on descriptors, to the nearest pixel."""

import numpy as np

from vislib.compiled import compiled

# Random steps from −1 to 1. They are fixed, so that every run gives the same field.
_STEPS = np.random.default_rng(0).uniform(-1, 1, (4099, 2))


def search_matches(
    first: np.ndarray, second: np.ndarray, field: np.ndarray, unsure: np.ndarray, sweeps: int
) -> np.ndarray:
    """`field`, with each `unsure` vector replaced if a better match turns up.

    The ``(H, W, n)`` uint8 descriptors are compared by their sum of absolute differences.
    """
    field, places = field.copy(), np.argwhere(unsure)
    costs = np.full(unsure.shape, np.iinfo(np.int32).max, np.int32)
    for sweep in range(sweeps):
        way = (-1) ** sweep
        steps = np.roll(_STEPS, sweep * len(_STEPS) // sweeps, axis=0)
        _sweep(first, second, places[::way].copy(), way, steps, field, costs)
    return field


@compiled
def _sweep(
    first: np.ndarray,
    second: np.ndarray,
    places: np.ndarray,
    way: int,
    steps: np.ndarray,
    field: np.ndarray,
    costs: np.ndarray,
) -> None:
    """Try a pixel's own vector, two neighbours', and random ones in ever smaller squares."""
    height, width = costs.shape
    drawn = 0
    for n in range(len(places)):
        i, j = places[n, 0], places[n, 1]
        trial, reach = 0, max(height, width) // 2
        while reach >= 1:
            row = min(max(i - way * (trial == 1), 0), height - 1)
            column = min(max(j - way * (trial == 2), 0), width - 1)
            u, v = float(field[0, row, column]), float(field[1, row, column])
            if trial > 2:
                u, v = u + reach * steps[drawn, 0], v + reach * steps[drawn, 1]
                drawn, reach = drawn + 1 if drawn + 1 < len(steps) else 0, reach // 2
                u, v = np.rint(u), np.rint(v)
            trial += 1
            x, y = np.rint(j + u), np.rint(i + v)
            if 0 <= x < width and 0 <= y < height:
                cost = _distance(first[i, j], second[int(y), int(x)])
                if cost < costs[i, j]:
                    costs[i, j], field[0, i, j], field[1, i, j] = cost, u, v


@compiled
def _distance(a: np.ndarray, b: np.ndarray) -> np.int32:
    total = np.int32(0)
    for k in range(len(a)):
        total = np.int32(total + abs(np.int32(np.int32(a[k]) - np.int32(b[k]))))
    return total
