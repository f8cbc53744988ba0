"""Horn and Schunck's iteration, in one pass over memory for each step."""

import numpy as np

from vislib.compiled import compiled
from vislib.flow._fast.filters import fill


def jacobi_step(constraint: np.ndarray, field: np.ndarray, smoothness: float) -> np.ndarray:
    """The next ``(2, H, W)`` field. `constraint` holds the planes I_x, I_y and I_t."""
    shape = (1, field.shape[1], field.size // field.shape[1])
    return fill(shape, _step, constraint, field, np.float32(4 * smoothness)).reshape(field.shape)


@compiled
def _step(
    constraint: np.ndarray, field: np.ndarray, floor: float, out: np.ndarray, start: int, stop: int
) -> None:
    _, height, width = field.shape
    new, mean = out.reshape(field.shape), np.empty((2, width), np.float32)
    for i in range(start, stop):
        for c in range(2):
            _neighbours_mean(
                field[c, max(i - 1, 0)], field[c, i], field[c, min(i + 1, height - 1)], mean[c]
            )
        I_x, I_y, I_t = constraint[0, i], constraint[1, i], constraint[2, i]
        u, v, new_u, new_v = mean[0], mean[1], new[0, i], new[1, i]
        for j in range(width):
            step = (I_x[j] * u[j] + I_y[j] * v[j] + I_t[j]) / (
                floor + I_x[j] * I_x[j] + I_y[j] * I_y[j]
            )
            new_u[j], new_v[j] = u[j] - I_x[j] * step, v[j] - I_y[j] * step


@compiled
def _neighbours_mean(
    above: np.ndarray, row: np.ndarray, below: np.ndarray, out: np.ndarray
) -> None:
    quarter, last = np.float32(0.25), len(row) - 1
    for j in range(last - 1):
        out[j + 1] = quarter * (above[j + 1] + below[j + 1] + row[j] + row[j + 2])
    for j in (0, last):
        out[j] = quarter * (above[j] + below[j] + row[max(j - 1, 0)] + row[min(j + 1, last)])
