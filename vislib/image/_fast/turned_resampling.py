"""Cutting a turned rectangle out of a frame, upright and at a fixed size."""

import math

import numpy as np

from vislib.compiled import compiled, inlined

# A sample that covers many pixels is the mean of at most this many taps along each side.
_MOST_TAPS = 3
# A pixel's channels are blended at once, as 21-bit lanes of one integer. That leaves room for
# 8 bits of value, and for weights in 64ths along each axis.
_LANE, _WEIGHT_BITS = 21, 6
_WHOLE = 1 << _WEIGHT_BITS
_HALVES = sum(_WHOLE**2 // 2 << _LANE * c for c in range(3))
_BYTES = sum(255 << _LANE * c for c in range(3))


@compiled
def resample_turned(image: np.ndarray, grid: tuple[float, ...], view: np.ndarray) -> None:
    """Fill the uint8 `view` from a contiguous uint8 image. Beyond the border edge pixels repeat.

    `grid` is the ``(x, y)`` of the first sample, of a step along a row, and of one down a column.
    """
    x, y, across_x, across_y, down_x, down_y = grid
    (rows, columns, C), pixels = view.shape, image.reshape(-1)
    # One bilinear tap reads two pixels each way, so taps may be about that far apart.
    wide = min(math.ceil(math.hypot(across_x, across_y) / 2.5), _MOST_TAPS)
    high = min(math.ceil(math.hypot(down_x, down_y) / 2.5), _MOST_TAPS)
    dx = np.uint64(C * (image.shape[1] > 1))
    dy = np.uint64(image.shape[1] * C * (image.shape[0] > 1))
    xs, ys = np.empty(columns, np.uint32), np.empty(columns, np.uint32)
    sums, share = np.empty(columns, np.int64), np.float32(1 / (wide * high))
    for i in range(rows):
        sums[:] = 0
        for tap in range(wide * high):
            u, v = (tap % wide + 0.5) / wide - 0.5, i + (tap // wide + 0.5) / high - 0.5
            _places(x + u * across_x + v * down_x, across_x, image.shape[1], xs)
            _places(y + u * across_y + v * down_y, across_y, image.shape[0], ys)
            if C == 3:  # Two calls, so that each is compiled for its own kind of pixel.
                _add_taps(pixels, (dx, dy), xs, ys, True, sums)
            else:
                _add_taps(pixels, (dx, dy), xs, ys, False, sums)
        line = view[i].reshape(-1)
        if C == 3:
            for j in range(columns):
                for c in range(3):
                    line[3 * j + c] = _mean(sums[j] >> _LANE * c, share)
        else:
            for j in range(columns):
                line[j] = _mean(sums[j], share)


@compiled
def _mean(lanes: int, share: float) -> np.int32:
    """The lowest lane's sum of taps, times `share`, rounded."""
    return np.int32(np.float32(np.int32(lanes & 4095)) * share + np.float32(0.5))


@compiled
def _places(start: float, step: float, size: int, places: np.ndarray) -> None:
    """Positions along one axis of the image, in 64ths of a pixel, short of its last pixel."""
    last = np.float32(max((size - 1) * _WHOLE - 1, 0))
    first, each = np.float32(start * _WHOLE + 0.5), np.float32(step * _WHOLE)
    for j in range(places.size):
        places[j] = np.int32(min(max(first + np.float32(np.int32(j)) * each, np.float32(0)), last))


@inlined
def _add_taps(
    pixels: np.ndarray,
    strides: tuple,
    xs: np.ndarray,
    ys: np.ndarray,
    colour: bool,
    sums: np.ndarray,
) -> None:
    """Add one bilinear sample at each place to `sums`."""
    dx, dy = strides
    for j in range(sums.size):
        at = np.uint64(ys[j] >> _WEIGHT_BITS) * dy + np.uint64(xs[j] >> _WEIGHT_BITS) * dx
        a, b = np.int64(xs[j] & _WHOLE - 1), np.int64(ys[j] & _WHOLE - 1)
        upper = (_WHOLE - a) * _lanes(pixels, at, colour) + a * _lanes(pixels, at + dx, colour)
        at += dy
        lower = (_WHOLE - a) * _lanes(pixels, at, colour) + a * _lanes(pixels, at + dx, colour)
        sums[j] += ((_WHOLE - b) * upper + b * lower + _HALVES >> 2 * _WEIGHT_BITS) & _BYTES


@compiled
def _lanes(pixels: np.ndarray, at: np.uint64, colour: bool) -> np.int64:
    red = np.int64(pixels[at])
    if not colour:
        return red
    green, blue = np.int64(pixels[at + np.uint64(1)]), np.int64(pixels[at + np.uint64(2)])
    return red | green << _LANE | blue << 2 * _LANE
