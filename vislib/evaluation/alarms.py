"""Scoring a tracker's report of loss. It can be wrong in two ways::

    silent       off the target (o < 0.1, or the target is absent), and not called lost   (13.8)
    false alarm  on the target (o > 0.5), and called lost

Between the two overlaps either report is fair. Chapter 13.
"""

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import real_array

OFF_TARGET = 0.1
ON_TARGET = 0.5


def silent_frames(overlaps: ArrayLike, lost: ArrayLike) -> np.ndarray:
    """Where the tracker is off the target and does not say so, ``(N,)`` bool.

    An overlap of NaN means that the target is absent, so any box is off it.

    >>> silent_frames([0.8, 0.0, 0.0, np.nan], [False, False, True, False])
    array([False,  True, False,  True])
    """
    overlaps, lost = _as_report(overlaps, lost)
    return ((overlaps < OFF_TARGET) | np.isnan(overlaps)) & ~lost


def false_alarms(overlaps: ArrayLike, lost: ArrayLike) -> np.ndarray:
    """Where the tracker is on the target and says that it is lost, ``(N,)`` bool.

    >>> false_alarms([0.8, 0.8, 0.3, np.nan], [False, True, True, True])
    array([False,  True, False, False])
    """
    overlaps, lost = _as_report(overlaps, lost)
    return (overlaps > ON_TARGET) & lost


def _as_report(overlaps: ArrayLike, lost: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    overlaps, lost = real_array(overlaps, "overlaps", missing=np.nan), real_array(lost, "lost")
    if overlaps.ndim != 1 or overlaps.shape != lost.shape:
        raise ValueError(
            f"overlaps has shape {overlaps.shape} and lost {lost.shape}; give one of each a frame"
        )
    if not np.isin(lost, (0, 1)).all():
        raise ValueError("lost holds values other than True and False; give a track's lost flags")
    return overlaps, lost.astype(bool)
