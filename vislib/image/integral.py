"""The integral image S, from which the sum over any box takes four look-ups::

    Σ I = S(right, bottom) − S(left, bottom) − S(right, top) + S(left, top)      (2.3)

Section 2.2. Crow, "Summed-area tables for texture mapping", 1984.
"""

import numpy as np

from vislib.compiled import compiled, inlined
from vislib.image.sampling import bilinear


@inlined
def integral_image(values: np.ndarray) -> np.ndarray:
    """``S[i, j]`` is the sum of ``values[:i, :j]``."""
    S = np.zeros((values.shape[0] + 1, values.shape[1] + 1))
    for i in range(values.shape[0]):
        running = 0.0
        for j in range(values.shape[1]):
            running += values[i, j]
            S[i + 1, j + 1] = S[i, j + 1] + running
    return S


@compiled
def box_sum(S: np.ndarray, cx: float, cy: float, a: float, b: float) -> tuple[float, float]:
    """The sum over the box with this centre and these half sides, and its area inside the map."""
    rows, columns = S.shape[0] - 1.0, S.shape[1] - 1.0
    left, right = min(max(cx - a, 0.0), columns), min(max(cx + a, 0.0), columns)
    top, bottom = min(max(cy - b, 0.0), rows), min(max(cy + b, 0.0), rows)
    total = 0.0
    for x, y, sign in (right, bottom, 1), (left, bottom, -1), (right, top, -1), (left, top, 1):
        i, j = min(int(y), S.shape[0] - 2), min(int(x), S.shape[1] - 2)
        at, down = np.uint64(i * S.shape[1] + j), np.uint64(S.shape[1])
        total += sign * bilinear(S.flat, at, np.uint64(1), down, x - j, y - i)
    return total, (right - left) * (bottom - top)
