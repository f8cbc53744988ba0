"""Cutting an image into overlapping tiles, so that memory stays small and cores can share."""

from collections.abc import Callable
from itertools import product

import numpy as np

from vislib.compiled import compiled, inlined
from vislib.matching._fast.plans import Plan
from vislib.matching.template import Template
from vislib.parallel import in_strips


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

    in_strips(work, len(corners), seconds=plan.seconds)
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


def repeated_windows(image: np.ndarray, x: int, y: int, shape: tuple, window: tuple) -> np.ndarray:
    """Which windows of a part of the map hold just the same pixels as their left neighbour."""
    h, w, channels = window
    crop = image[y : y + shape[0] + h - 1, x : x + shape[1] + w - 1]
    repeated = np.zeros(shape, bool)
    _mark_repeats((crop[:, 1:] == crop[:, :-1]).reshape(len(crop), -1), h, w, channels, repeated)
    return repeated


@compiled
def _mark_repeats(same: np.ndarray, h: int, w: int, channels: int, repeated: np.ndarray) -> None:
    even_rows = np.zeros(repeated.shape[1], np.int64)
    for i in range(len(same)):
        run = 0
        for j in range(same.shape[1] // channels):
            for k in range(j * channels, (j + 1) * channels):
                run = run + 1 if same[i, k] else 0
            u = j - w + 2
            if u > 0:
                even_rows[u] = even_rows[u] + 1 if run >= w * channels else 0
                if even_rows[u] >= h:
                    repeated[i - h + 1, u] = True
