"""Separable smoothing, which is most of the time that finding corners takes."""

import math

import numpy as np

from vislib.compiled import compiled


def smooth(values: np.ndarray, window: np.ndarray) -> np.ndarray:
    """Contiguous floats averaged under `window` along every axis in turn, with mirrored borders."""
    window = window.astype(values.dtype)
    for axis in range(values.ndim):
        result = np.empty_like(values)
        _smooth_middle_axis(_around(values, axis), window, _around(result, axis))
        values = result
    return values


def _around(values: np.ndarray, axis: int) -> np.ndarray:
    """A view with `axis` in the middle of three, so that one kernel serves every dimension."""
    return values.reshape(math.prod(values.shape[:axis]), values.shape[axis], -1)


@compiled
def _smooth_middle_axis(values: np.ndarray, window: np.ndarray, result: np.ndarray) -> None:
    blocks, length, step = values.shape
    radius, flat, total = len(window) // 2, values.reshape(-1), result.reshape(-1)
    mirrored = np.empty(length + 2 * radius, np.uint64)
    for i in range(len(mirrored)):
        folded = (i - radius) % (2 * length)
        mirrored[i] = min(folded, 2 * length - 1 - folded) * step
    # One long sum over the whole array is right except near the borders, which are then redone.
    if length > 2 * radius:
        inside = total[radius * step : len(total) - radius * step]
        _weighted_sum(flat, mirrored[radius:], window, inside)
    for i in range(length):
        if radius <= i < length - radius:
            continue
        starts = mirrored[i:]
        if step > 1:
            for n in range(blocks):
                _weighted_sum(flat[n * length * step :], starts, window, result[n, i])
        else:
            for n in range(blocks):
                average = window[0] * values[n, starts[0], 0]
                for k in range(1, len(window)):
                    average += window[k] * values[n, starts[k], 0]
                result[n, i, 0] = average


@compiled
def _weighted_sum(values: np.ndarray, starts: np.ndarray, w: np.ndarray, total: np.ndarray) -> None:
    """``total[x] = Σₖ w[k] values[starts[k] + x]`` for a symmetric `w`, eight terms to a pass."""
    r = len(w) // 2
    centre, weight = starts[r], w[r]
    for k in range(1, max(r, 1) + 1, 4):
        a, b = _either_side(starts, w, k), _either_side(starts, w, k + 1)
        c, d = _either_side(starts, w, k + 2), _either_side(starts, w, k + 3)
        for x in range(np.uint64(len(total))):
            so_far = weight * values[centre + x] if k == 1 else total[x]
            total[x] = so_far + (
                a[0] * (values[a[1] + x] + values[a[2] + x])
                + b[0] * (values[b[1] + x] + values[b[2] + x])
                + c[0] * (values[c[1] + x] + values[c[2] + x])
                + d[0] * (values[d[1] + x] + values[d[2] + x])
            )


@compiled
def _either_side(starts: np.ndarray, w: np.ndarray, k: int) -> tuple:
    """The weight `k` places from the centre, 0 beyond the window, and where its two terms start."""
    r = len(w) // 2
    m = min(k, r)
    # Unsigned indices spare Numba its test for negative ones, and so let the loop vectorise.
    return w[r + m] * np.float32(k <= r), starts[r - m], starts[r + m]
