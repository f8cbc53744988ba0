"""The top of a score map, between its samples."""

from functools import lru_cache

import numpy as np


def subpixel_peak(response: np.ndarray) -> tuple[np.ndarray, float]:
    """The highest point as an offset from index ``n // 2``, ``(x[, y])``, and its height.

    A parabola through three samples on each axis places it between them. Ties go to the centre.
    """
    centre = tuple(n // 2 for n in response.shape)
    top: tuple = np.unravel_index(response.argmax(), response.shape)
    if response[top] == response[centre]:
        top = centre
    height, offset = float(response[top]), []
    for axis, i in enumerate(top):
        line = response[(*top[:axis], slice(None), *top[axis + 1 :])]
        before, after = float(line[i - 1]), float(line[(i + 1) % line.size])
        bend = 2 * height - before - after
        offset.append(i - centre[axis] + ((after - before) / (2 * bend) if bend > 0 else 0.0))
    return np.array(offset[::-1]), height


@lru_cache(maxsize=32)
def squared_travel(shape: tuple[int, int]) -> np.ndarray:
    """Each entry's squared distance from index ``n // 2``, where the middle of an edge counts 1."""
    down, across = (np.square((np.arange(n) - n // 2) / (n // 2)) for n in shape)
    travel = down[:, None] + across
    travel.flags.writeable = False
    return travel
