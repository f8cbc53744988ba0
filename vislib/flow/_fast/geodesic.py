"""The geodesic distance transform, carrying each source's vector with it."""

import numpy as np

from vislib.compiled import compiled

# Each pass follows paths that run down and right, or up and left. Few paths turn more often.
_PASSES = 4


def spread_nearest(field: np.ndarray, sources: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Each pixel takes the vector of the source with the shortest path to it, if there is any.

    `steps` holds the length of each pixel's step to the right, and of its step down.
    """
    field, distance = field.copy(), np.where(sources, np.float32(0), np.float32(np.inf))
    places = np.argwhere(~sources)
    for way in (1, -1) * (_PASSES // 2):
        _pass(places[::way].copy(), way, steps, distance, field)
    return field


@compiled
def _pass(
    places: np.ndarray, way: int, steps: np.ndarray, distance: np.ndarray, field: np.ndarray
) -> None:
    height, width = distance.shape
    for n in range(len(places)):
        i, j = places[n, 0], places[n, 1]
        for axis in range(2):
            row, column = i - way * axis, j - way * (1 - axis)
            if 0 <= row < height and 0 <= column < width:
                length = distance[row, column] + steps[axis, min(row, i), min(column, j)]
                if length < distance[i, j]:
                    distance[i, j] = length
                    field[0, i, j], field[1, i, j] = field[0, row, column], field[1, row, column]
