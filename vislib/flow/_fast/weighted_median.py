"""The weighted median of the vectors round chosen pixels."""

from functools import partial

import numpy as np

from vislib.compiled import compiled
from vislib.parallel import in_strips

# A 15 × 15 window is sampled as a sparse chessboard, whose 32 squares fill whole registers.
_OFFSETS = np.array([(i, j) for i in range(-7, 8, 2) for j in range(-7, 8, 2) if (i - j) % 4 == 0])
_COUNT = len(_OFFSETS)


def weighted_median(
    field: np.ndarray, guide: np.ndarray, trust: np.ndarray, chosen: np.ndarray
) -> np.ndarray:
    """`field`, with each chosen vector replaced by the median of 32 in the 15 × 15 round it.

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
    distances, at = np.empty(_COUNT, np.float32), np.empty(_COUNT, np.uint64)
    for place in places[start:stop]:
        i, j = place // width, place % width
        for k in range(_COUNT):
            row = min(max(i + _OFFSETS[k, 0], 0), height - 1)
            at[k] = row * width + min(max(j + _OFFSETS[k, 1], 0), width - 1)
        for k in range(_COUNT):
            values[0, k], values[1, k] = table[at[k], 0], table[at[k], 1]
            weights[k], distances[k] = table[at[k], 2], 1
        for c in range(3, table.shape[1]):
            own = table[place, c]
            for k in range(_COUNT):
                distances[k] += (table[at[k], c] - own) * (table[at[k], c] - own)
        for k in range(_COUNT):
            weights[k] /= distances[k] * distances[k]
        for c in range(2):
            out[c, i, j] = _median(values[c], weights)


@compiled
def _median(values: np.ndarray, weights: np.ndarray) -> float:
    """The value with the least weighted distance from the others. It needs no sorting."""
    best, least = 0, np.float32(np.inf)
    for k in range(_COUNT):
        cost = np.float32(0)
        for n in range(len(values)):
            cost += weights[n] * abs(values[n] - values[k])
        if cost < least:
            best, least = k, cost
    return values[best]
