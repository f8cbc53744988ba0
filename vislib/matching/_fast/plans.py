"""Choosing the cheapest way to slide a kernel over an image."""

import math
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from scipy import fft

# Rough costs in seconds, for one pixel of one channel. Only their ratios choose the plan.
_TAP = 1.8e-11
_TRANSFORM = 9e-10
_REST = 6e-10
_TILE = 3e-5
# Tiles as wide as the image are written straight into the map, and others are copied.
_COPY = 6e-10
# Starting a row costs as much as this many pixels.
_ROW = 64
_SIDES = (48, 64, 96, 128, 160, 192, 256, 320, 384, 480, 576, 640, 800, 1200)
# A tile larger than this falls out of the processor's cache.
_CACHED_PIXELS = 100_000
# One larger than this falls out of the last cache too, and leaves other cores little to do.
_SHARED_PIXELS = 750_000


class Plan(NamedTuple):
    """The time on one core, the shape of the overlapping tiles, and how many axes use the FFT.

    With 0 axes, every product is summed directly. With 1, the FFT deals with the kernel's height
    and its width is summed directly. With 2, the FFT deals with both.
    """

    seconds: float
    tile: tuple[int, int]
    fft_axes: int


def direct_plan(image: tuple[int, ...], kernel: tuple[int, ...]) -> Plan:
    """Strips as wide as the image, of a height that fits the cache."""
    (H, W, C), (h, w) = image, kernel
    rows = min(H, max(4 * h, _CACHED_PIXELS // (2 * W) + h))
    return Plan((H - h + 1) * W * C * (h * w * _TAP + _REST), (rows, W), 0)


@lru_cache(maxsize=512)
def cheapest_plan(image: tuple[int, ...], kernel: tuple[int, ...], bulk: int = 1) -> Plan:
    """Small tiles repeat their borders too often, and large ones fall out of the cache.

    A tile's work takes `bulk` times the memory of an unmasked one in single precision.
    """
    (H, W, C), (h, w) = image, kernel
    plans = [direct_plan(image, kernel)]
    if plans[0].seconds < _TILE:
        return plans[0]
    plans[0] = plans[0]._replace(seconds=plans[0].seconds * min(bulk, 2))
    for axes, widths in [(1, _even_cuts(W, w)), (2, _quick_cuts(W, w))]:
        for (rows, down), (columns, across) in product(_quick_cuts(H, h), widths):
            tiles, pixels = down * across, rows * columns
            # Every channel is transformed, and their sum is transformed back.
            work = tiles * pixels * axes * (C + 1) * _TRANSFORM
            if axes == 1:
                work += tiles * rows * (columns - w + _ROW) * C * w * 1.7 * _TAP
            else:
                work += pixels * C * _TRANSFORM
            work += tiles * rows * (columns + 2 * _ROW) * C * _REST
            work += tiles * pixels * _COPY / bulk * (across > 1)
            work *= max(1, pixels * C * bulk / _CACHED_PIXELS) ** 0.17
            work *= 1.15 if pixels > _SHARED_PIXELS else 1
            plans.append(Plan(work + tiles * axes * _TILE, (rows, columns), axes))
    return min(plans)


def _even_cuts(length: int, side: int) -> list[tuple[int, int]]:
    """Tile lengths along an axis that is not transformed, each with the number of tiles."""
    counts = {1, 2, 3, 1 + length // 512, 1 + length // 256}
    sizes = [(math.ceil((length - side + 1) / n) + side - 1, n) for n in counts]
    # Rows whose length is a large power of two all compete for the same few cache lines.
    return [(size + 8 * (size % 128 == 0), n) for size, n in sizes]


def _quick_cuts(length: int, side: int) -> list[tuple[int, int]]:
    """Tile lengths along one axis that transform quickly, each with the number of tiles."""
    whole = fft.next_fast_len(length, real=True)
    sizes = {whole, fft.next_fast_len(2 * side, real=True), *_SIDES}
    return [
        (n, math.ceil((length - side + 1) / (n - side + 1))) for n in sizes if side <= n <= whole
    ]
