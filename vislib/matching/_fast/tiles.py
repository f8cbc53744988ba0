"""Cutting an image into overlapping tiles (overlap-save), to spare memory and share cores."""

from collections.abc import Callable
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from vislib.compiled import compiled, inlined
from vislib.matching._fast.plans import Plan
from vislib.parallel import in_strips

if TYPE_CHECKING:
    from vislib.matching.template import Template


def map_dtype(image: np.ndarray, template: Template) -> type:
    """float32 wherever it is enough: a map half the size is also quicker to write."""
    if template.normalised:
        return np.float64 if image.dtype == np.float64 else np.float32
    return np.float32 if image.dtype == np.uint8 and template.fits_bytes else np.float64


def map_by_tiles(
    image: np.ndarray,
    window: tuple[int, ...],
    plan: Plan,
    dtype: type,
    fill: Callable[[int, int, np.ndarray], None],
) -> np.ndarray:
    """Build a score map. ``fill(x, y, part)`` writes the part whose first window is at (x, y)."""
    scores = np.empty((image.shape[0] - window[0] + 1, image.shape[1] - window[1] + 1), dtype)
    rows, columns = plan.tile[0] - window[0] + 1, plan.tile[1] - window[1] + 1
    corners = list(product(range(0, scores.shape[0], rows), range(0, scores.shape[1], columns)))

    def work(start: int, stop: int) -> None:
        for y, x in corners[start:stop]:
            part = scores[y : y + rows, x : x + columns]
            # Kernels see contiguous arrays only: those vectorise, and need one compilation.
            draft = part if part.flags.c_contiguous else np.empty(part.shape, dtype)
            fill(x, y, draft)
            if draft is not part:
                part[:] = draft

    in_strips(work, len(corners), size=image.size)
    return scores


def load_tile(
    image: np.ndarray, x: int, y: int, shape: tuple[int, int], origin: np.ndarray, dtype: type
) -> np.ndarray:
    """The pixels from (x, y) on, minus `origin`, as ``(C, rows, columns)``; 0 beyond the image."""
    tile: np.ndarray = np.empty((image.shape[2], *shape), dtype)
    _load(image.reshape(len(image), -1), x, y, origin.astype(dtype), tile)
    return tile


@compiled
def _load(rows: np.ndarray, x: int, y: int, origin: np.ndarray, tile: np.ndarray) -> None:
    channels, height, width = tile.shape
    for i in range(height):
        count = min(width, rows.shape[1] // channels - x) if y + i < len(rows) else 0
        row = rows[min(y + i, len(rows) - 1), x * channels :]
        # A stride that the compiler knows lets it read many pixels at once.
        if channels == 1:
            _split(row, origin, tile, i, count, 1)
        else:
            _split(row, origin, tile, i, count, 3)
        for c in range(channels):
            for j in range(count, width):
                tile[c, i, j] = 0


@inlined
def _split(
    row: np.ndarray, origin: np.ndarray, tile: np.ndarray, i: int, count: int, channels: int
) -> None:
    levels = origin[0], origin[channels // 2], origin[channels - 1]
    for j in range(count):
        for c in range(channels):
            tile[c, i, j] = row[channels * j + c] - levels[c]
