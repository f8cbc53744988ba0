"""A weighted sum round each pixel of a small view, where padding with NumPy would take longest."""

import numpy as np

from vislib.compiled import compiled
from vislib.image._fast.smoothing import correlate


@compiled
def local_sums(values: np.ndarray, window: np.ndarray) -> np.ndarray:
    """`values` under a symmetric `window` along both axes. NaN, and what is outside, count as 0."""
    (rows, columns), r = values.shape, len(window) // 2
    width = columns + 2 * r
    padded = np.zeros((rows + 2 * r) * width, np.float32)
    for y in range(rows):
        row, target = values[y], padded[(y + r) * width + r :]
        for x in range(columns):
            target[x] = row[x] if row[x] == row[x] else np.float32(0)
    halfway, sums = np.empty_like(padded), np.empty_like(values)
    correlate(padded, width, window, halfway)
    correlate(halfway, np.int64(1), window, padded)
    for y in range(rows):
        row, target = padded[y * width :], sums[y]
        for x in range(columns):
            target[x] = row[x]
    return sums
