"""Separable smoothing, which is most of the time that finding corners takes."""

import numpy as np

from vislib.compiled import compiled

_RUN = 4096  # Sums are made in runs that stay in the fastest cache.


def smooth(values: np.ndarray, window: np.ndarray) -> np.ndarray:
    """Floats averaged under a symmetric `window` along every axis, with mirrored borders."""
    # With the borders in place, one long sum over the flat array serves for each axis.
    padded = np.pad(values, len(window) // 2, "symmetric")
    result, window = np.empty_like(padded), window.astype(values.dtype)
    for stride in padded.strides:
        correlate(padded.ravel(), stride // padded.itemsize, window, result.ravel())
        padded, result = result, padded
    return np.ascontiguousarray(padded[tuple(map(slice, values.shape))])


@compiled
def correlate(values: np.ndarray, step: int, w: np.ndarray, total: np.ndarray) -> None:
    """``total[x] = Σₖ w[k] values[x + k step]``, as far as that stays inside, and 0 beyond."""
    r = len(w) // 2
    end = len(values) - 2 * r * step
    total[end:] = 0
    for start in range(0, end, _RUN):
        sums, middle = total[start : min(start + _RUN, end)], values[start + r * step :]
        for x in range(len(sums)):
            sums[x] = w[r] * middle[x]
        for k in range(r):
            a, b, weight = values[start + k * step :], values[start + (2 * r - k) * step :], w[k]
            for x in range(len(sums)):
                sums[x] += weight * (a[x] + b[x])
