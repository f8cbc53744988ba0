"""Filters for dense flow, on ``(D, H, W, C)`` float32 arrays. A picture has ``D = 1``.

Every kernel fills the rows ``start … stop - 1`` of the ``D · H`` that there are, so that threads
can share a job and still give the same result. The inner loops run along a row and vectorise.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from vislib.compiled import compiled, inlined
from vislib.parallel import in_strips

PerAxis = tuple[int, ...]  # one number for each of z, y and x
Lengths = tuple[float, ...]


def fill(
    shape: tuple[int, ...], kernel: Callable[..., None], *inputs: object, dtype: type = np.float32
) -> np.ndarray:
    """A new array, filled by ``kernel(*inputs, out, start, stop)``."""
    out: np.ndarray = np.empty(shape, dtype)
    in_strips(partial(kernel, *inputs, out), shape[0] * shape[1], size=out.size)
    return out


def window_mean(values: np.ndarray, radius: PerAxis) -> np.ndarray:
    """The mean over a box round each position. At the border the box is cut short."""
    rz, ry, rx = radius
    if rz and len(values) > 1:
        values = fill(values.shape, _window_mean, values, rz, 0, 0)
    return fill(values.shape, _window_mean, values, 0, ry, rx)


@compiled
def _window_mean(
    values: np.ndarray, rz: int, ry: int, rx: int, out: np.ndarray, start: int, stop: int
) -> None:
    """Average along x, and along either z or y."""
    depth, height, width, channels = values.shape
    length = width * channels
    rows, means = values.reshape(-1, length), out.reshape(-1, length)
    padded, share = np.empty(length + 2 * rx * channels, np.float32), np.empty(length, np.float32)
    padded.fill(0)
    for x in range(width):
        for c in range(channels):
            share[x * channels + c] = 1 / (min(x + rx + 1, width) - max(x - rx, 0))
    column_sums, sums = padded[rx * channels :], np.empty(length, np.float32)
    size, radius, step = (depth, rz, height) if rz else (height, ry, 1)
    for row in range(start, stop):
        position = row // step % size
        before, after = min(radius, position), min(radius, size - 1 - position)
        top, count = row - before * step, before + 1 + after
        for j in range(length):
            column_sums[j] = rows[top, j]
        for i in range(1, count):
            for j in range(length):
                column_sums[j] += rows[top + i * step, j]
        for j in range(length):
            sums[j] = padded[j]
        for k in range(1, 2 * rx + 1):
            for u in range(np.uint64(length)):
                sums[u] += padded[np.uint64(k * channels) + u]
        for j in range(length):
            means[row, j] = np.float32(1 / count) * share[j] * sums[j]


def median(values: np.ndarray) -> np.ndarray:
    """The median of five neighbours along z, then along y, then along x. The border repeats."""
    for axis in range(3):
        if values.shape[axis] > 1:
            values = fill(values.shape, _median, values, axis)
    return values


@inlined
def _median_of_five(a: float, b: float, c: float, d: float, e: float) -> float:
    # The least and the greatest of four values cannot be the median of five.
    p, q = max(min(a, b), min(c, d)), min(max(a, b), max(c, d))
    return max(min(p, q), min(max(p, q), e))


@compiled
def _median(values: np.ndarray, axis: int, out: np.ndarray, start: int, stop: int) -> None:
    _, height, width, channels = values.shape
    length, last = width * channels, values.shape[axis] - 1
    rows, medians = values.reshape(-1, length), out.reshape(-1, length)
    padded = np.empty(length + 4 * channels, np.float32)
    middle = padded[2 * channels :]
    for row in range(start, stop):
        if axis == 2:
            for j in range(length):
                middle[j] = rows[row, j]
            for c in range(channels):
                padded[c] = padded[c + channels] = middle[c]
                middle[length + c] = middle[length + channels + c] = middle[length - channels + c]
            p, q, r, s = padded, padded[channels:], padded[3 * channels :], padded[4 * channels :]
        else:
            i, step = (row // height, height) if axis == 0 else (row % height, 1)
            p, q = rows[row - min(2, i) * step], rows[row - min(1, i) * step]
            r, s = rows[row + min(1, last - i) * step], rows[row + min(2, last - i) * step]
        for j in range(length):
            medians[row, j] = _median_of_five(p[j], q[j], r[j], s[j], rows[row, j])
