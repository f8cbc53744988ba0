"""Gaussian pyramids: a picture or a volume at its own size, at half that, at a quarter, and so on.

Each level is the one before, blurred with ``[1, 4, 6, 4, 1] / 16``, less every other sample.

Section 9.2. Burt and Adelson, "The Laplacian pyramid as a compact image code", 1983.
"""

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import real_array, whole_number
from vislib.image._fast.halving import halve
from vislib.image.checks import as_image, as_volume

SMALLEST_SIDE = 12
_MOST_CHANNELS = 4


def pyramid(values: ArrayLike, levels: int | None = None) -> list[np.ndarray]:
    """Blur and halve again and again. Returns float32 arrays, the full size first.

    The point ``p`` of level 0 lies at ``p / 2**k`` on level ``k``.

    Parameters
    ----------
    values : (H, W), (H, W, C) or (D, H, W) array
        A last axis of 4 or fewer, in three dimensions, holds channels and is kept.
    levels : int, optional
        How many arrays to return. By default, `level_count` of the size.

    Examples
    --------
    >>> [level.shape for level in pyramid(np.zeros((60, 101)))]
    [(60, 101), (30, 51), (15, 26)]
    """
    values = real_array(values, "values")
    is_volume = values.ndim == 3 and values.shape[2] > _MOST_CHANNELS
    pixels = (as_volume if is_volume else as_image)(values, "values").reshape(values.shape)
    axes = range(3 if is_volume else 2)
    if levels is None:
        levels = level_count(values.shape[: len(axes)])
    # Each channel is halved as a plane of its own, so that the inner loops run along whole rows.
    colour = values.ndim > len(axes)
    result = [(np.moveaxis(pixels, 2, 0) if colour else pixels).astype(np.float32, order="C")]
    for _ in range(whole_number(levels, "levels", at_least=1, at_most=32) - 1):
        result.append(halve(result[-1], [axis + colour for axis in axes]))
    return [np.moveaxis(level, 0, 2) for level in result] if colour else result


def level_count(shape: tuple[int, ...], smallest_side: int = SMALLEST_SIDE) -> int:
    """The most levels for which no side of the last is shorter than `smallest_side`; at least 1.

    >>> level_count((480, 640))
    6
    """
    return max(1, ((min(shape) - 1) // max(smallest_side - 1, 1)).bit_length())
