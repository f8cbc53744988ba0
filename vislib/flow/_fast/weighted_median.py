"""The weighted median of the vectors round chosen pixels."""

from functools import partial

import numpy as np

from vislib.compiled import compiled
from vislib.parallel import in_strips

# The window is sampled on a square of this side, so that its loops fill whole registers.
_SIDE, _STRIDE = 8, 2
_COUNT = _SIDE * _SIDE


def weighted_median(
    field: np.ndarray, guide: np.ndarray, trust: np.ndarray, chosen: np.ndarray
) -> np.ndarray:
    """`field`, with each chosen vector replaced by the median of 64 in the 15 × 15 round it.

    Each counts ``trust / (1 + d²)²``, where d is its distance from the pixel in `guide`'s planes.
    """
    result, places = field.copy(), np.flatnonzero(chosen)
    table = np.stack([*field, trust, *guide], axis=-1).reshape(trust.size, -1)
    work = partial(_medians, table, places, result)
    in_strips(work, len(places), size=_COUNT * len(places))
    return result


@compiled
def _medians(table: np.ndarray, places: np.ndarray, out: np.ndarray, start: int, stop: int) -> None:
    _, height, width = out.shape
    values, weights = np.empty((2, _COUNT), np.float32), np.empty(_COUNT, np.float32)
    distances, reach = np.empty(_COUNT, np.float32), (_SIDE - 1) * _STRIDE // 2
    for place in places[start:stop]:
        i, j = place // width, place % width
        for a in range(_SIDE):
            row = min(max(i - reach + a * _STRIDE, 0), height - 1) * width
            for b in range(_SIDE):
                at, k = (
                    np.uint64(row + min(max(j - reach + b * _STRIDE, 0), width - 1)),
                    a * _SIDE + b,
                )
                distance = np.float32(1)
                for c in range(3, table.shape[1]):
                    distance += (table[at, c] - table[np.uint64(place), c]) ** 2
                values[0, k], values[1, k] = table[at, 0], table[at, 1]
                weights[k], distances[k] = table[at, 2], distance
        for k in range(_COUNT):
            weights[k] /= distances[k] * distances[k]
        for c in range(2):
            out[c, i, j] = _median(values[c], weights, distances)


@compiled
def _median(values: np.ndarray, weights: np.ndarray, costs: np.ndarray) -> float:
    """The value with the least weighted distance from the others. It needs no sorting."""
    for k in range(_COUNT):
        costs[k] = 0
    for n in range(_COUNT):
        value, weight = values[n], weights[n]
        for k in range(_COUNT):
            costs[k] += weight * abs(values[k] - value)
    best, least = 0, costs[0]
    for k in range(_COUNT):
        if costs[k] < least:
            best, least = k, costs[k]
    return values[best]
