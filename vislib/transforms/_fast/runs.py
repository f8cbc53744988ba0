"""``image(H x)`` for whole runs of a row, in short loops that the compiler turns into vector code.

A row of the result is a straight line across the source. So it has one stretch that is well inside
the picture and needs no test of bounds, and beyond either end one that is surely outside. Only the
few pixels between them, the rim, are left to be done one at a time.
"""

import math

import numpy as np

from vislib.compiled import compiled
from vislib.image.sampling import bilinear

# These dtypes are read 32 bits at a time, since a load costs the same however little it brings.
PACKED = np.dtype(np.uint8), np.dtype(np.uint16)
# A word may reach this many pixels beyond the two that are wanted.
_OVERHANG = 2
# Places are measured from the start of their run, so single precision keeps them to 10⁻⁴ px.
_RUN = 512
_SLACK = 0.1  # In pixels: far more than rounding can move a place.
_PIXELS_IN_A_CACHE_LINE = 16
_MOST_VALUES = 2**31  # Indices have 32 bits.


def pull_runs(
    image: np.ndarray, H: np.ndarray, fill: float, top: int, end: int, moved: np.ndarray
) -> np.ndarray:
    """Fill rows `top` to `end` of `moved`, but for the rim, and return the rim's stretches."""
    inner, rim = _stretches(image.shape, H, top, end, moved.shape[1])
    # Numba knows a tuple's length when it compiles, and so unrolls a loop over it.
    channels = (0,) * image.shape[2]
    shares = np.empty((2, _RUN), np.float32 if image.itemsize == 1 else float)
    if image.dtype in PACKED:
        _packed_runs(image, H, inner, shares, moved, channels, (0,) * (4 // image.itemsize))
    else:
        _float_runs(image, H, inner, shares, moved, channels)
    _fill_outside(rim, fill, moved)
    return rim


@compiled
def _stretches(
    shape: tuple[int, ...], H: np.ndarray, top: int, end: int, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's inner stretch, and the rim before and after it, all as (y, start, stop)."""
    rows, columns, C = shape
    inner, rim = np.empty((end - top, 3), np.int64), np.empty((2 * (end - top), 3), np.int64)
    right, bottom, edge = columns - 1 - _OVERHANG - _SLACK, rows - 1 - _SLACK, 0.5 + _SLACK
    roomy = min(right, bottom) > _SLACK and rows * columns * C < _MOST_VALUES
    for n, y in enumerate(range(top, end)):
        first, last = _within(H, y, 0, width, -edge, columns - 1 + edge, rows - 1 + edge)
        start, stop = _within(H, y, first, last if roomy else first, _SLACK, right, bottom)
        for k in range(3):
            inner[n, k] = (y, start, stop)[k]
            rim[2 * n, k], rim[2 * n + 1, k] = (y, first, start)[k], (y, stop, last)[k]
    return inner, rim


@compiled
def _within(
    H: np.ndarray, y: int, start: int, stop: int, low: float, right: float, bottom: float
) -> tuple[int, int]:
    """The part of a stretch that H sends between (low, low) and (right, bottom)."""
    least, most = float(start), stop - 1.0
    for axis, limit, sign in (0, low, 1), (1, low, 1), (0, right, -1), (1, bottom, -1):
        # Multiplied by ω, each limit is linear in x: slope · x + offset ≥ 0.
        slope = sign * (H[axis, 0] - limit * H[2, 0])
        offset = sign * ((H[axis, 1] - limit * H[2, 1]) * y + H[axis, 2] - limit * H[2, 2])
        if slope > 0:
            least = max(least, -offset / slope)
        elif slope < 0:
            most = min(most, -offset / slope)
        elif not (slope == 0 and offset >= 0):
            return start, start
    return (math.ceil(least), math.floor(most) + 1) if least <= most else (start, start)


@compiled
def _fill_outside(rim: np.ndarray, fill: float, moved: np.ndarray) -> None:
    for n in range(0, len(rim), 2):
        row, C = moved[rim[n, 0]].ravel(), moved.shape[2]
        row[: C * rim[n, 1]] = fill
        row[C * rim[n + 1, 2] :] = fill


@compiled
def _places(
    image: np.ndarray, H: np.ndarray, x: int, y: int, at: np.ndarray, shares: np.ndarray
) -> None:
    """For a run from (x, y): the index of each top left neighbour, and the shares a and b."""
    (rows, _, C), real, a, b = image.shape, shares.dtype.type, shares[0], shares[1]
    row = image.size // rows
    omega = H[2, 0] * x + H[2, 1] * y + H[2, 2]
    u = (H[0, 0] * x + H[0, 1] * y + H[0, 2]) / omega
    v = (H[1, 0] * x + H[1, 1] * y + H[1, 2]) / omega
    # n pixels on, the place has moved by (du, dv) n / (1 + n dw).
    du, dv = real((H[0, 0] - u * H[2, 0]) / omega), real((H[1, 0] - v * H[2, 0]) / omega)
    dw, a0, b0 = real(H[2, 0] / omega), real(u - int(u)), real(v - int(v))
    first, last = int(v) * row + int(u) * C, (rows - 1) * row - (2 + _OVERHANG) * C
    for k in range(len(at)):
        n = real(np.int32(k))
        way = n / (real(1) + n * dw)
        across, down = a0 + way * du, b0 + way * dv
        j, i = np.floor(across), np.floor(down)
        a[k], b[k] = across - j, down - i
        index = np.uint32(first + np.int32(np.int32(i) * row) + np.int32(np.int32(j) * C))
        at[k] = min(index, np.uint32(last))  # Even an absurd matrix stays within the array.


@compiled
def _float_runs(
    image: np.ndarray,
    H: np.ndarray,
    inner: np.ndarray,
    shares: np.ndarray,
    moved: np.ndarray,
    channels: tuple,
) -> None:
    C, pixels, indices = len(channels), image.ravel(), np.empty(_RUN, np.uint32)
    right, down = np.uint32(C), np.uint32(C * image.shape[1])
    for row in range(len(inner)):
        y, start, stop = inner[row, 0], inner[row, 1], inner[row, 2]
        for x in range(start, stop, _RUN):
            at, line = indices[: min(stop - x, _RUN)], moved[y].ravel()[C * x :]
            _places(image, H, x, y, at, shares)
            for n in range(len(at)):
                a, b = shares[0, n], shares[1, n]
                # A neighbour with no share is not read, since it may be missing.
                dx, dy = right if a > 0 else np.uint32(0), down if b > 0 else np.uint32(0)
                for c in range(C):
                    line[C * n + c] = bilinear(pixels, at[n] + np.uint32(c), dx, dy, a, b)


@compiled
def _packed_runs(
    image: np.ndarray,
    H: np.ndarray,
    inner: np.ndarray,
    shares: np.ndarray,
    moved: np.ndarray,
    channels: tuple,
    lanes: tuple,
) -> None:
    C, L, pixels, indices = len(channels), len(lanes), image.ravel(), np.empty(_RUN, np.uint32)
    down = C * image.shape[1]
    words = math.ceil(2 * C / L)  # So many hold a pixel and the one to its right.
    upper, lower = np.empty((words, _RUN), np.uint32), np.empty((words, _RUN), np.uint32)
    for row in range(len(inner)):
        y, start, stop = inner[row, 0], inner[row, 1], inner[row, 2]
        for x in range(start, stop, _RUN):
            at = indices[: min(stop - x, _RUN)]
            _places(image, H, x, y, at, shares)
            # A slanted run keeps entering new rows. Touching them first lets the waits overlap.
            for n in range(0, len(at), _PIXELS_IN_A_CACHE_LINE):
                lower[0, n] = pixels[at[n] + down]
            for k in range(words):
                _gather(pixels[L * k :], at, down, upper[k], lower[k], lanes)
            _blend(upper, lower, shares, len(at), moved[y].ravel()[C * x :], channels, lanes)


@compiled
def _gather(
    pixels: np.ndarray,
    at: np.ndarray,
    down: int,
    upper: np.ndarray,
    lower: np.ndarray,
    lanes: tuple,
) -> None:
    """Copy the word at each index, and the one below it, so that they stand in a row."""
    for n in range(len(at)):
        index = np.uint64(at[n])  # An unsigned index needs no test for counting from the end.
        upper[n] = _word(pixels, index, lanes)
        lower[n] = _word(pixels, index + np.uint64(down), lanes)


@compiled
def _word(pixels: np.ndarray, index: np.uint64, lanes: tuple) -> np.uint32:
    """Neighbouring values as the lanes of one word. The compiler makes this a single load."""
    word = np.uint32(0)
    for k in range(len(lanes)):
        word |= np.uint32(pixels[index + np.uint64(k)]) << np.uint32(32 // len(lanes) * k)
    return word


@compiled
def _blend(
    upper: np.ndarray,
    lower: np.ndarray,
    shares: np.ndarray,
    count: int,
    line: np.ndarray,
    channels: tuple,
    lanes: tuple,
) -> None:
    C, L = len(channels), len(lanes)
    for n in range(count):
        a, b = np.float32(shares[0, n]), np.float32(shares[1, n])
        for c in range(C):
            above = _lane(upper, n, c, L), _lane(upper, n, C + c, L)
            below = _lane(lower, n, c, L), _lane(lower, n, C + c, L)
            line[C * n + c] = np.int32(np.rint(bilinear(above + below, 0, 1, 2, a, b)))


@compiled
def _lane(words: np.ndarray, n: int, k: int, L: int) -> np.float32:
    """The `k`th value in pixel `n`'s words, which have `L` lanes each."""
    bits = 32 // L
    shifted = np.uint32(words[k // L, n] >> np.uint32(bits * (k % L)))
    return np.float32(np.int32(shifted & np.uint32((1 << bits) - 1)))
