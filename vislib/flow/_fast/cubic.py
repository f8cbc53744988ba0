"""Warping by cubic interpolation, which blurs less than linear, and so biases the motion less."""

from functools import partial

import numpy as np

from vislib.compiled import compiled, inlined
from vislib.parallel import in_strips

_HALF, _ONE = np.float32(0.5), np.float32(1)
# In pixels. Further beyond the last pixel's centre, repeating it would bias the motion.
_SLACK = np.float32(0.1)


def warp_planes(planes: np.ndarray, field: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """``planes[:, p + field[:, p]]``, and 1 where that lies in the picture and 0 where not.

    `planes` is ``(C, H, W)`` and `field` is ``(2, H, W)``. Beyond the border, edge pixels repeat.
    """
    padded = np.pad(planes, ((0, 0), (1, 2), (1, 2)), "edge").reshape(len(planes), -1)
    warped, in_view = np.empty(planes.shape, np.float32), np.empty(planes.shape[1:], np.float32)
    in_strips(partial(_warp, padded, field, warped, in_view), len(in_view), size=4 * warped.size)
    return warped, in_view


@compiled
def _warp(
    padded: np.ndarray,
    field: np.ndarray,
    warped: np.ndarray,
    in_view: np.ndarray,
    start: int,
    stop: int,
) -> None:
    channels, height, width = warped.shape
    right, bottom = np.float32(width - 1), np.float32(height - 1)
    row = np.uint64(width + 3)
    for i in range(start, stop):
        for j in range(width):
            x, y = np.float32(j) + field[0, i, j], np.float32(i) + field[1, i, j]
            near_x, near_y = _clip(x, right), _clip(y, bottom)
            in_view[i, j] = abs(x - near_x) <= _SLACK and abs(y - near_y) <= _SLACK
            left, top = np.int32(near_x), np.int32(near_y)
            a, b = _weights(near_x - np.float32(left)), _weights(near_y - np.float32(top))
            at = np.uint64(top) * row + np.uint64(left)
            for c in range(channels):
                warped[c, i, j] = (
                    b[0] * _four(padded, c, at, a)
                    + b[1] * _four(padded, c, at + row, a)
                    + b[2] * _four(padded, c, at + row + row, a)
                    + b[3] * _four(padded, c, at + row + row + row, a)
                )


@compiled
def _clip(position: np.float32, last: np.float32) -> np.float32:
    """NaN goes to 0, so that no field can lead outside the array."""
    return min(position, last) if position > 0 else np.float32(0)


@compiled
def _weights(t: float) -> tuple:
    """Catmull-Rom's weights for the pixels at −1, 0, 1 and 2, to read the position t."""
    s = _ONE - t
    before, after = -_HALF * t * s * s, -_HALF * t * t * s
    return before, s - before - before + after, t - after - after + before, after


@inlined
def _four(padded: np.ndarray, c: int, at: int, w: tuple) -> float:
    near = w[0] * padded[c, at] + w[1] * padded[c, at + np.uint64(1)]
    return near + w[2] * padded[c, at + np.uint64(2)] + w[3] * padded[c, at + np.uint64(3)]
