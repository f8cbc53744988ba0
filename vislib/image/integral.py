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
    total = _at(S, right, bottom) - _at(S, left, bottom) - _at(S, right, top) + _at(S, left, top)
    return total, (right - left) * (bottom - top)


@compiled
def _at(S: np.ndarray, x: float, y: float) -> float:
    rows, columns = S.shape
    i, j = min(int(y), rows - 2), min(int(x), columns - 2)
    return bilinear(S.ravel(), i * columns + j, 1, columns, x - j, y - i)
