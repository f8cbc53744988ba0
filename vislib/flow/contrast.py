"""Local contrast normalisation, which makes dense flow ignore changes of light::

    D = I − mean(I),    Ĩ = D / (mean |D| + ε)      (9.9)

The means are over a small box. Section 9.6.
"""

import numpy as np

from vislib.flow._fast.filters import PerAxis, window_mean
from vislib.flow.gaps import has_holes

# Contrast below this share of the picture's mean is mostly noise, and is not raised in full.
_FAINT = 0.2
_ROUNDING = 1e-5


def normalise_contrast(image: np.ndarray, radius: PerAxis) -> np.ndarray:
    """Ĩ. It does not depend on gain or offset, and faint texture counts almost as much as bold."""
    mean = _mean_of_data if has_holes(image) else window_mean
    D = mean(image, radius)
    np.subtract(image, D, out=D)
    contrast = mean(np.abs(D), radius)
    contrast += _FAINT * _typical(contrast) + _ROUNDING * _typical(image) or 1.0  # ε
    D /= contrast
    return D


def hide_rim(image: np.ndarray, radius: PerAxis) -> None:
    """Write NaN where `normalise_contrast` had to cut its boxes short, at a border or a hole.

    The pattern that this leaves does not move with the scene, and would pass for texture.
    """
    if has_holes(image):
        image[np.isnan(window_mean(image, radius))] = np.nan
    for axis, r in enumerate(radius):
        if 0 < 7 * r < image.shape[axis]:
            side = image.swapaxes(0, axis)
            side[: 2 * r] = side[-2 * r :] = np.nan


def _mean_of_data(values: np.ndarray, radius: PerAxis) -> np.ndarray:
    known = ~np.isnan(values)
    share = np.where(known, window_mean(known.astype(np.float32), radius), np.nan)
    return window_mean(np.where(known, values, 0), radius) / share


def _typical(values: np.ndarray) -> float:
    """The mean of the data in every third row: near enough, and quicker."""
    rows = values[:, ::3]
    if np.isnan(total := rows.sum()):
        total = (rows := rows[~np.isnan(rows)]).sum()
    return float(total) / max(rows.size, 1)
