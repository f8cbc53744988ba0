"""Pyramids: a picture or a volume at its own size, at half that, at a quarter, and so on."""

from collections.abc import Iterable
from functools import partial
from math import prod

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import real_array, whole_number
from vislib.compiled import compiled, inlined
from vislib.image.checks import as_image, as_volume
from vislib.parallel import in_strips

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


def halve(values: np.ndarray, axes: Iterable[int]) -> np.ndarray:
    """Blur a contiguous float32 array with ``[1, 4, 6, 4, 1] / 16`` and keep every other sample.

    This is one step of `pyramid`, along `axes`, for callers that have checked their input.
    The border is mirrored.
    """
    for axis in axes:
        before, size, after = values.shape[:axis], values.shape[axis], values.shape[axis + 1 :]
        half = np.empty((*before, (size + 1) // 2, *after), np.float32)
        outer, inner = prod(before), prod(after)
        if inner > 1:
            kernel, rows, shape = _halve_across_rows, half.size // inner, [outer, -1, inner]
        else:
            kernel, rows, shape = _halve_along_rows, outer, [outer, -1]
        work = partial(kernel, values.reshape(shape), half.reshape(shape))
        in_strips(work, rows, seconds=2e-10 * values.size)
        values = half
    return values


@inlined
def _blur(a: float, b: float, c: float, d: float, e: float) -> np.float32:
    return (a + e + np.float32(4) * (b + d) + np.float32(6) * c) * np.float32(1 / 16)


@compiled
def _mirror(index: int, size: int) -> int:
    period = max(2 * size - 2, 1)
    return min(index % period, -index % period)


@compiled
def _halve_across_rows(values: np.ndarray, half: np.ndarray, start: int, stop: int) -> None:
    n = values.shape[1]
    for row in range(start, stop):
        k, i = row // half.shape[1], row % half.shape[1]
        a, b = values[k, _mirror(2 * i - 2, n)], values[k, _mirror(2 * i - 1, n)]
        d, e = values[k, _mirror(2 * i + 1, n)], values[k, _mirror(2 * i + 2, n)]
        c, out = values[k, 2 * i], half[k, i]
        for j in range(out.size):
            out[j] = _blur(a[j], b[j], c[j], d[j], e[j])


@compiled
def _halve_along_rows(values: np.ndarray, half: np.ndarray, start: int, stop: int) -> None:
    n = values.shape[1]
    p = np.empty(n + 4, np.float32)  # a row, with two mirrored samples at each end
    ends = _mirror(np.int64(-2), n), _mirror(np.int64(-1), n), _mirror(n, n), _mirror(n + 1, n)
    for i in range(start, stop):
        row, out = values[i], half[i]
        for j in range(n):
            p[j + 2] = row[j]
        p[0], p[1], p[n + 2], p[n + 3] = row[ends[0]], row[ends[1]], row[ends[2]], row[ends[3]]
        for j in range(out.size):
            k = 2 * j
            out[j] = _blur(p[k], p[k + 1], p[k + 2], p[k + 3], p[k + 4])
