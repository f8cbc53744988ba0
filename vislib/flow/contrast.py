"""Local contrast normalisation, which makes dense flow ignore changes of light::

    D = I − mean(I),    Ĩ = D / (mean |D| + ε)      (9.9)

The means are over a small box. Section 9.6.
"""

import numpy as np

from vislib.flow._fast.filters import PerAxis, window_mean

# Contrast below this share of the picture's mean is mostly noise, and is not raised in full.
_FAINT = 0.2
_ROUNDING = 1e-5


def normalise_contrast(image: np.ndarray, radius: PerAxis) -> np.ndarray:
    """Ĩ. It does not depend on gain or offset, and faint texture counts almost as much as bold."""
    D = window_mean(image, radius)
    np.subtract(image, D, out=D)
    contrast = window_mean(np.abs(D), radius)
    contrast += _FAINT * _typical(contrast) + _ROUNDING * _typical(image) or 1.0  # ε
    D /= contrast
    return D


def hide_rim(image: np.ndarray, radius: PerAxis) -> None:
    """Write NaN where `normalise_contrast` had to cut its boxes short.

    The pattern that this leaves does not move with the scene, and would pass for texture.
    """
    for axis, r in enumerate(radius):
        if 0 < 7 * r < image.shape[axis]:
            side = image.swapaxes(0, axis)
            side[: 2 * r] = side[-2 * r :] = np.nan


def _typical(values: np.ndarray) -> float:
    """The mean of every third row: near enough, and quicker."""
    rows = values[:, ::3]
    return float(rows.sum()) / rows.size
