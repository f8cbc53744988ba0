"""One step of a Gaussian pyramid."""

from collections.abc import Iterable
from math import prod

import numpy as np

from vislib.compiled import compiled, inlined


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
            _halve_across_rows(values.reshape(outer, -1, inner), half.reshape(outer, -1, inner))
        else:
            _halve_along_rows(values.reshape(outer, -1), half.reshape(outer, -1))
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
def _halve_across_rows(values: np.ndarray, half: np.ndarray) -> None:
    n = values.shape[1]
    for row in range(len(half) * half.shape[1]):
        k, i = row // half.shape[1], row % half.shape[1]
        a, b = values[k, _mirror(2 * i - 2, n)], values[k, _mirror(2 * i - 1, n)]
        d, e = values[k, _mirror(2 * i + 1, n)], values[k, _mirror(2 * i + 2, n)]
        c, out = values[k, 2 * i], half[k, i]
        for j in range(out.size):
            out[j] = _blur(a[j], b[j], c[j], d[j], e[j])


@compiled
def _halve_along_rows(values: np.ndarray, half: np.ndarray) -> None:
    n = values.shape[1]
    p = np.empty(n + 4, np.float32)  # a row, with two mirrored samples at each end
    ends = _mirror(np.int64(-2), n), _mirror(np.int64(-1), n), _mirror(n, n), _mirror(n + 1, n)
    for i in range(len(half)):
        row, out = values[i], half[i]
        for j in range(n):
            p[j + 2] = row[j]
        p[0], p[1], p[n + 2], p[n + 3] = row[ends[0]], row[ends[1]], row[ends[2]], row[ends[3]]
        for j in range(out.size):
            k = 2 * j
            out[j] = _blur(p[k], p[k + 1], p[k + 2], p[k + 3], p[k + 4])
