"""Frames with no data in places, which a masked array marks.

A tracker sees each gap filled from the nearest data. A plain fill would give the gap an outline,
which does not move, and which a tracker learns as part of its target.
"""

import numpy as np
from numpy.typing import ArrayLike

from vislib.geometry import Box
from vislib.image.checks import missing_pixels
from vislib.image.missing import fill_missing

# Within this many pixels of the data, the fill is a fair guess at the picture.
_SHALLOW = 2
# A box with more than this share of it beyond that shows nothing of the target.
_MOST_UNSEEN = 0.5


class Gaps:
    """Those of the latest frame. They are worked out again only when the mask changes."""

    def __init__(self) -> None:
        self._missing: np.ndarray | None = None

    def fill(self, pixels: np.ndarray, frame: ArrayLike) -> np.ndarray:
        """The checked `pixels` of `frame`, with its gaps filled."""
        last, self._missing = self._missing, missing_pixels(frame)
        if self._missing is None:
            return pixels
        if last is None or not np.array_equal(last, self._missing):
            numbers = np.arange(self._missing.size).reshape(self._missing.shape)
            nearest, depth = fill_missing(np.ma.masked_array(numbers, self._missing))
            self._nearest, self._unseen = nearest[..., 0], np.asarray(depth) > _SHALLOW
        return pixels.reshape(-1, pixels.shape[2]).take(self._nearest, axis=0)

    def hide(self, box: Box) -> bool:
        """Whether most of this box lies where the frame has no data."""
        if self._missing is None:
            return False
        unseen = self._unseen[box.slices]
        return bool(unseen.sum() > _MOST_UNSEEN * unseen.size)
