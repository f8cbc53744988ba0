"""Gaussian blur and resampling in one pass, at any spacing."""

import math

import numpy as np

from vislib.compiled import compiled

# A Gaussian is cut off at this many σ.
_REACH = 2.5


def reduce(planes: np.ndarray, spacing: float, sigma: float, *, repeat: bool) -> np.ndarray:
    """Float32 planes ``(C, H, W)``, blurred and read on a grid with the same middle.

    Beyond the border the edge pixels repeat, or else there are zeros.
    """
    for _ in range(2):
        count = math.ceil(planes.shape[1] / spacing)
        reduced = np.zeros((len(planes), planes.shape[2], count), np.float32)
        _reduce_and_transpose(planes, float(spacing), float(sigma), repeat, reduced)
        planes = reduced
    return planes


@compiled
def _reduce_and_transpose(
    planes: np.ndarray, spacing: float, sigma: float, repeat: bool, reduced: np.ndarray
) -> None:
    (C, H, W), count = planes.shape, reduced.shape[2]
    line, reach = np.empty(W, np.float32), max(_REACH * sigma, 1.0)
    for c in range(C):
        for k in range(count):
            middle, total = (H - 1) / 2 + (k - (count - 1) / 2) * spacing, 0.0
            line[:] = 0
            for i in range(math.ceil(middle - reach), math.floor(middle + reach) + 1):
                weight = np.float32(math.exp(-0.5 * ((i - middle) / sigma) ** 2))
                total += float(weight)
                if repeat or 0 <= i < H:
                    row = planes[c, min(max(i, 0), H - 1)]
                    for j in range(W):
                        line[j] += weight * row[j]
            share = np.float32(1 / total)
            for j in range(W):
                reduced[c, j, k] = line[j] * share
