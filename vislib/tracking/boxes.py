"""A box's scale, keeping it near the frame, and how far a move takes it."""

import math
from functools import lru_cache

import numpy as np

from vislib.geometry import Box, as_box

_SMALLEST_SIDE = 6.0


def finite_box(box: Box) -> tuple[float, ...]:
    """A box as floats, for a fraction of what `as_box` costs on each frame."""
    values = tuple(map(float, box))
    return values if len(values) == 4 and math.isfinite(sum(values)) else as_box(box)


def mean_side(box: Box) -> float:
    """√(width × height), the unit in which distances from a target are measured."""
    return math.sqrt(box.width) * math.sqrt(box.height)


def remaining_area(box: Box, first: Box) -> float:
    """How much of its first area a box still has, at most 1."""
    return min(box.width / first.width * box.height / first.height, 1.0)


def kept_near(box: Box, shape: tuple[int, ...], *, touching: bool = False) -> Box:
    """The nearest box whose centre lies in a frame of this shape, or that is `touching` it."""
    margin = (box.width / 2, box.height / 2) if touching else (0.0, 0.0)
    x, y = box.centre
    dx = min(max(x, -margin[0]), shape[1] - 1 + margin[0]) - x
    dy = min(max(y, -margin[1]), shape[0] - 1 + margin[1]) - y
    return box._replace(x=box.x + dx, y=box.y + dy)


class SizeLimits:
    """Keeps a box between a few pixels and the size of the frame, unless it began beyond them."""

    def __init__(self, box: Box, shape: tuple[int, ...]) -> None:
        side = mean_side(box)
        self._least, self._most = min(side, _SMALLEST_SIDE), max(side, *shape[:2])

    def allowed(self, growth: float, side: float) -> float:
        """The nearest factor to `growth` by which a box with this mean side may grow."""
        return min(max(growth, self._least / side), self._most / side)


@lru_cache(maxsize=32)
def squared_travel(shape: tuple[int, int]) -> np.ndarray:
    """Each entry's squared distance from index ``n // 2``, where the middle of an edge counts 1."""
    down, across = (np.square((np.arange(n) - n // 2) / (n // 2)) for n in shape)
    travel = down[:, None] + across
    travel.flags.writeable = False
    return travel
