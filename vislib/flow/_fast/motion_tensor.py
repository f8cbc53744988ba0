"""Each pixel's constraints, summed over the planes of a picture."""

import numpy as np

from vislib.compiled import compiled
from vislib.parallel import in_strips


def motion_tensor(first: np.ndarray, warped: np.ndarray, floor: float) -> np.ndarray:
    """The mean over planes of ``e eᵀ / (I_x² + I_y² + floor)``, with ``e = (I_x, I_y, I_t)``.

    The result has the planes ``xx xy xt yy yt tt``. Slopes are the mean of both pictures'.
    """
    tensor = np.zeros((6, *first.shape[1:]), np.float32)
    in_strips(
        lambda start, stop: _add_planes(first, warped, np.float32(floor), tensor, start, stop),
        first.shape[1],
        size=tensor.size,
    )
    return tensor


@compiled
def _add_planes(
    first: np.ndarray, warped: np.ndarray, floor: float, tensor: np.ndarray, start: int, stop: int
) -> None:
    planes, height, width = first.shape
    e, weight = np.empty((3, width), np.float32), np.empty(width, np.float32)
    I_x, I_y, I_t, quarter, share = e[0], e[1], e[2], np.float32(0.25), np.float32(1 / planes)
    for i in range(start, stop):
        up, down = max(i - 1, 0), min(i + 1, height - 1)
        for c in range(planes):
            I, J = first[c, i], warped[c, i]
            for j in range(width - 2):
                I_x[j + 1] = quarter * (I[j + 2] - I[j] + J[j + 2] - J[j])
            for j in (0, width - 1):
                left, right = max(j - 1, 0), min(j + 1, width - 1)
                I_x[j] = 0.5 * (I[right] - I[left] + J[right] - J[left])
            half = np.float32(0.5 / max(down - up, 1))
            for j in range(width):
                I_y[j] = half * (
                    first[c, down, j] - first[c, up, j] + warped[c, down, j] - warped[c, up, j]
                )
            for j in range(width):
                I_t[j] = J[j] - I[j]
                weight[j] = share / (I_x[j] * I_x[j] + I_y[j] * I_y[j] + floor)
            entry = 0
            for a in range(3):
                for b in range(a, 3):
                    p, q, total = e[a], e[b], tensor[entry, i]
                    for j in range(width):
                        total[j] += weight[j] * p[j] * q[j]
                    entry += 1
