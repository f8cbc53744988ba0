"""The pyramids of two pictures, and the pixels of each level that are worth aligning.

Section 15.6 shows what blur is worth, and exercise 15.6 what the steepest pixels are.
"""

import math

import numpy as np

from vislib.compiled import compiled
from vislib.flow.alignment.gauss_newton import Template
from vislib.image.pyramids import pyramid

_HOT = 4  # A hot pixel is this many times as bright as the picture's mean, and as its neighbours.
_DOWN, _ACROSS = np.array([(-1, 1, 0, 0), (0, 0, -1, 1)])


def remove_hot_pixels(first: np.ndarray, second: np.ndarray) -> None:
    """Flatten, in place, each lone bright pixel that both pictures have in the same place.

    It belongs to the sensor and not to the scene, and would hold the alignment at no motion. The
    pictures run from 0 to 1, and only a pixel that dwarfs the rest matters.
    """
    height, width = first.shape
    bright = [picture > _HOT * picture[::4, ::4].mean() for picture in (first, second)]
    y, x = np.divmod(np.flatnonzero(bright[0] & bright[1])[:, None], width)
    around = (y + _DOWN).clip(0, height - 1), (x + _ACROSS).clip(0, width - 1)
    if len(y):
        usual = [np.median(picture[around], axis=1, keepdims=True) for picture in (first, second)]
        hot = (first[y, x] > _HOT * usual[0]) & (second[y, x] > _HOT * usual[1])
        first[y[hot], x[hot]], second[y[hot], x[hot]] = usual[0][hot], usual[1][hot]


def standard_pyramid(grey: np.ndarray, known: np.ndarray | None, count: int) -> list[np.ndarray]:
    """Levels with mean 0 and spread 1, which are NaN where there is no data.

    A coarse pixel is the mean of the known pixels under it, which is normalised convolution.
    """
    levels = pyramid(grey if known is None else np.where(known, grey, 0), count)
    if known is not None:
        shares = pyramid(known, count)
        levels = [a / np.where(w > 0.5, w, np.nan) for a, w in zip(levels, shares, strict=True)]
    values = grey if known is None else grey[known]
    mean = values.mean()
    spread = np.linalg.norm(values - mean) / math.sqrt(values.size)
    for level in levels:
        level -= mean
        level /= spread or 1
    return levels


def noise_variance(level: np.ndarray) -> float:
    """The variance of the noise, from second differences, in which most detail cancels."""
    step = max(round(math.sqrt(level.size) / 32), 1)
    rows = level[::step]
    differences = rows[:, :-2:step] - 2 * rows[:, 1:-1:step] + rows[:, 2::step]
    sizes = np.abs(differences[differences == differences])
    # A Gaussian's median size is 0.6745 σ, and the weights 1, −2, 1 multiply its variance by 6.
    return float(np.median(sizes) / 0.6745) ** 2 / 6 if sizes.size else 0.0


def choose_pixels(level: np.ndarray, to_pixels: np.ndarray, most: int) -> Template:
    """The steepest pixel in each cell of a grid, in the coordinates that `to_pixels` starts from.

    A flat pixel says nothing of motion, and the grid keeps one bold object from having every vote.
    """
    side = math.ceil(math.sqrt(np.count_nonzero(level == level) / most)) or 1
    rows = _steepest(level, side)
    scale, origin = to_pixels[0, 0], to_pixels[:2, 2:]
    rows[:2] = (rows[:2] - origin) / scale
    rows[3:] *= scale
    return Template(*rows)


@compiled
def _steepest(level: np.ndarray, side: int) -> np.ndarray:
    """Rows of x, y, value and both slopes."""
    height, width = level.shape
    found, count = np.empty((5, (height // side + 1) * (width // side + 1)), np.float32), 0
    for top in range(1, height - 1, side):
        for left in range(1, width - 1, side):
            best, i, j = np.float32(0), 0, 0
            for y in range(top, min(top + side, height - 1)):
                for x in range(left, min(left + side, width - 1)):
                    across, down = (
                        level[y, x + 1] - level[y, x - 1],
                        level[y + 1, x] - level[y - 1, x],
                    )
                    if across * across + down * down > best and not math.isnan(level[y, x]):
                        best, i, j = across * across + down * down, y, x
            if best > 0:
                found[0, count], found[1, count], found[2, count] = j, i, level[i, j]
                found[3, count] = (level[i, j + 1] - level[i, j - 1]) / 2
                found[4, count] = (level[i + 1, j] - level[i - 1, j]) / 2
                count += 1
    return np.ascontiguousarray(found[:, :count])
