"""The position of a match between whole pixels: the vertex of a quadratic through 3 × 3 scores.

Section 2.6, where (2.5) is the same along one axis. Shimizu and Okutomi, "Precise sub-pixel
estimation on area-based matching", 2001, on the bias that a single fit has.
"""

import numpy as np

from vislib.image.peaks import quadratic_vertex
from vislib.matching.template import Template

_SPACINGS = (0.5, 0.25, 0.1)
_MARGIN = 4
_STEPS = np.array([-1.0, 0.0, 1.0])


def refine_position(image: np.ndarray, template: Template, x: int, y: int) -> tuple[float, float]:
    """Move from the whole-pixel peak at (x, y) to the top of the score surface, within a pixel.

    A quadratic through 3 × 3 scores is right only close to the top. So the fit is repeated on ever
    finer grids, whose windows are read from a cubic spline through the image.
    """
    h, w = template.weights.shape
    room = np.array([image.shape[1] - w, image.shape[0] - h])
    left, top = max(x - _MARGIN, 0), max(y - _MARGIN, 0)
    crop = image[top : y + h + _MARGIN, left : x + w + _MARGIN].astype(np.float64)
    corners = np.indices((3, 3)).reshape(2, 9)
    start = position = np.array([x, y], float)
    for spacing in _SPACINGS:
        rows = position[1] - top + spacing * _STEPS[:, None] + np.arange(h)
        columns = position[0] - left + spacing * _STEPS[:, None] + np.arange(w)
        nine_windows = _read_between(_read_between(crop, rows.ravel(), 0), columns.ravel(), 1)
        scores = template.scores_at(nine_windows, corners[1] * w, corners[0] * h)
        position = position + spacing * quadratic_vertex(-template.sign * scores.reshape(3, 3))
        position = position.clip(np.maximum(start - 1, 0), np.minimum(start + 1, room))
    return float(position[0]), float(position[1])


def _read_between(pixels: np.ndarray, positions: np.ndarray, axis: int) -> np.ndarray:
    from scipy.interpolate import make_interp_spline  # slow to load, and seldom needed

    count = pixels.shape[axis]
    spline = make_interp_spline(np.arange(count), pixels, k=min(3, count - 1), axis=axis)
    return np.ascontiguousarray(spline(positions))
