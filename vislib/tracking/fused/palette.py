"""Colour features: how much of each cell has each of the target's own few colours.

The colours m_k are the k-means of the first box, in CIELAB. A pixel of colour z gives channel k::

    exp(−‖z − m_k‖² / 2σ²)      (12.14)

Section 12.8. They stand in for the colour names of Danelljan, Khan, Felsberg and van de Weijer,
"Adaptive color attributes for real-time visual tracking", 2014, and need no trained table.
"""

from functools import cache

import numpy as np
from skimage.color import rgb2lab

from vislib.compiled import compiled
from vislib.image.hog import CELL

# k, and σ in CIELAB's units, of which black to white is 100.
COLOURS, _SIGMA = 6, 10.0
# Colours are looked up in a table with this many levels of red, green and blue.
_LEVELS = 32
_K_MEANS_STEPS = 10
# The newest view's weight in the target's brightness, and the most that a change of it is undone.
_LIGHT_RATE, _MOST_GAIN = 0.15, 8.0


class Palette:
    """The main colours of some uint8 pixels ``(H, W, 1 or 3)``, as ``(6, 3)`` CIELAB `colours`."""

    def __init__(self, pixels: np.ndarray) -> None:
        lab = _lab_of_bins()
        self._first_brightness = self._brightness = float(pixels.mean()) + 1
        rgb = np.broadcast_to(pixels, (*pixels.shape[:2], 3)).reshape(-1, 3) // (256 // _LEVELS)
        self.colours = _k_means(lab[np.ravel_multi_index(tuple(rgb.T), 3 * (_LEVELS,))], COLOURS)
        self._table = np.exp(-0.5 * _squared_distances(lab, self.colours) / _SIGMA**2)  # (12.14)

    def follow_light(self, pixels: np.ndarray) -> None:
        """Take a later view of the target, so that features can undo a change in its brightness."""
        self._brightness += _LIGHT_RATE * (float(pixels.mean()) + 1 - self._brightness)

    def features(self, patches: np.ndarray) -> np.ndarray:
        """Each cell's mean of (12.14), ``(N, 6, H // 4, W // 4)``, of patches ``(N, H, W, C)``."""
        count, height, width, _ = patches.shape
        cells = np.empty((count, COLOURS, height // CELL, width // CELL), np.float32)
        gain = min(self._first_brightness / self._brightness, _MOST_GAIN)
        levels = np.minimum(np.arange(256) * (gain * _LEVELS / 256), _LEVELS - 1).astype(np.int32)
        _cell_means(patches.astype(np.uint8, copy=False), levels, self._table, cells)
        return cells


@cache
def _lab_of_bins() -> np.ndarray:
    levels = (np.arange(_LEVELS) + 0.5) / _LEVELS
    rgb = np.stack(np.meshgrid(levels, levels, levels, indexing="ij"), axis=-1)
    return rgb2lab(rgb).reshape(-1, 3).astype(np.float32)


def _k_means(points: np.ndarray, k: int) -> np.ndarray:
    """Lloyd's algorithm. It starts from quantiles along the main axis, so it needs no luck."""
    centred = points - points.mean(axis=0)
    axis = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    means = points[np.argsort(centred @ axis)][(np.arange(k) * 2 + 1) * len(points) // (2 * k)]
    for _ in range(_K_MEANS_STEPS):
        members = _squared_distances(points, means).argmin(axis=1) == np.arange(k)[:, None]
        counts = members.sum(axis=1, keepdims=True)
        means = np.where(counts, members @ points / np.maximum(counts, 1), means).astype(np.float32)
    return means


def _squared_distances(points: np.ndarray, means: np.ndarray) -> np.ndarray:
    return (points**2).sum(axis=1)[:, None] - 2 * points @ means.T + (means**2).sum(axis=1)


@compiled
def _cell_means(
    patches: np.ndarray, levels: np.ndarray, table: np.ndarray, cells: np.ndarray
) -> None:
    """Reads the pixels on the black squares of a chessboard, which is half of them."""
    last, sums = patches.shape[3] - 1, np.empty(table.shape[1], np.float32)
    for n, row, column in np.ndindex(len(cells), *cells.shape[2:]):
        sums[:] = 0
        for down in range(CELL):
            for across in range(down % 2, CELL, 2):
                i, j = np.uint64(CELL * row + down), np.uint64(CELL * column + across)
                r, g, b = patches[n, i, j, 0], patches[n, i, j, last // 2], patches[n, i, j, last]
                u = np.uint64((levels[r] * _LEVELS + levels[g]) * _LEVELS + levels[b])
                for k in range(COLOURS):
                    sums[k] += table[u, k]
        for k in range(COLOURS):
            cells[n, k, row, column] = sums[k] * np.float32(2 / CELL**2)
