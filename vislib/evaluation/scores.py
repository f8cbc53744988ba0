"""One-pass scores: overlap, and the success and precision curves::

    o = |A ∩ B| / |A ∪ B|                    (13.1)
    S(τ) = the share of frames with o > τ     (13.4)

Chapter 13. Wu, Lim and Yang, "Online object tracking: a benchmark", 2013.
"""

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import real_array
from vislib.geometry import overlap

OVERLAP_THRESHOLDS = np.arange(21) / 20
ERROR_THRESHOLDS = np.arange(51.0)
PRECISION_RADIUS = 20


def overlaps(boxes: ArrayLike, truth: ArrayLike) -> np.ndarray:
    """Each frame's intersection over union, ``(N,)``, and NaN where there is no truth.

    >>> overlaps([(0, 0, 4, 4), (0, 0, 4, 4)], [(0, 0, 4, 2), [np.nan] * 4])
    array([0.5, nan])
    """
    boxes, truth = _as_paths(boxes, truth)
    return np.where(present(truth), np.where(present(boxes), overlap(boxes, truth), 0), np.nan)


def centre_errors(boxes: ArrayLike, truth: ArrayLike) -> np.ndarray:
    """Each frame's distance between centres, ``(N,)``, and NaN where there is no truth.

    >>> centre_errors([(3, 4, 10, 10)], [(0, 0, 10, 10)])
    array([5.])
    """
    boxes, truth = _as_paths(boxes, truth)
    dx, dy, wider, higher = (boxes - truth).T
    distances = np.sqrt((dx + wider / 2) ** 2 + (dy + higher / 2) ** 2)
    return np.where(present(truth), np.where(present(boxes), distances, np.inf), np.nan)


def success_curve(overlaps: ArrayLike) -> np.ndarray:
    """The share of frames whose overlap is above each of the 21 `OVERLAP_THRESHOLDS`.

    >>> float(success_curve([0.2, 0.5, 0.9, 1.0])[10])
    0.5
    """
    scored = _scored(overlaps, "overlaps", at_most=1)
    return 1 - np.searchsorted(scored, OVERLAP_THRESHOLDS, side="right") / len(scored)


def success_auc(overlaps: ArrayLike) -> float:
    """The mean of `success_curve`. No overlap is above 1, so a perfect track scores 20/21.

    >>> round(success_auc([1.0, 1.0]), 3)
    0.952
    """
    return float(success_curve(overlaps).mean())


def precision_curve(errors: ArrayLike) -> np.ndarray:
    """The share of frames whose centre error is at most 0, 1, … 50 pixels.

    >>> float(precision_curve([3, 20, 21, 80])[20])
    0.5
    """
    scored = _scored(errors, "errors", at_most=np.inf)
    return np.searchsorted(scored, ERROR_THRESHOLDS, side="right") / len(scored)


def present(boxes: np.ndarray) -> np.ndarray:
    """Which of the boxes ``(N, 4)`` have an area. NaN boxes have none."""
    x, y, width, height = boxes.T
    return np.isfinite(x + y + width + height) & (width > 0) & (height > 0)


def as_path(value: ArrayLike, name: str) -> np.ndarray:
    """Check one box a frame, and return ``(N, 4)`` floats with infinities turned into NaN."""
    boxes = real_array(value, name, missing=np.nan).astype(float)
    if boxes.ndim != 2 or boxes.shape[1] != 4:
        raise ValueError(f"{name} has shape {boxes.shape}; give one x, y, width, height a frame")
    boxes[np.isinf(boxes)] = np.nan
    return boxes


def _as_paths(boxes: ArrayLike, truth: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    boxes, truth = as_path(boxes, "boxes"), as_path(truth, "truth")
    if len(boxes) != len(truth):
        raise ValueError(f"boxes has {len(boxes)} rows and truth {len(truth)}; give one a frame")
    return boxes, truth


def _scored(value: ArrayLike, name: str, *, at_most: float) -> np.ndarray:
    """The values that are not NaN, in rising order."""
    values = real_array(value, name, missing=np.nan).astype(float)
    scored = np.sort(values[~np.isnan(values)])
    if values.ndim != 1 or scored.size == 0:
        raise ValueError(
            f"{name} has shape {values.shape} and {scored.size} numbers; give one number a frame"
        )
    if scored[0] < 0 or scored[-1] > at_most:
        raise ValueError(
            f"{name} runs from {scored[0]:g} to {scored[-1]:g}; give values from 0 to {at_most:g}"
        )
    return scored
