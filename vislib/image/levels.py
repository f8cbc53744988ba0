"""From any dtype to 8 bits: which values stand for black and for white."""

import math
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from vislib.compiled import compiled
from vislib.image.checks import as_image, keeping_mask, missing_pixels
from vislib.image.grey import without_alpha

_USUAL_WHITES = (1.0, 255.0, 65535.0)
_HOT_SHARE = 1e-4


def value_range(image: ArrayLike) -> tuple[float, float]:
    """The values that stand for black and for white in this picture.

    For uint8 they are 0 and 255. Other dtypes do not say: a 12-bit camera fills a sixteenth of
    uint16. A picture that spans a quarter or more of 0…1, 0…255 or 0…65535 gets that range. Any
    other gets its own, with an eighth to spare at each end and a few hot pixels left out.

    >>> value_range(np.array([[0.1, 0.9]]))
    (0.0, 1.0)
    """
    return RunningRange().add(image)


class RunningRange:
    """`value_range` of all the frames so far, taken together.

    >>> seen = RunningRange()
    >>> seen.add([[1000, 1800]]), seen.add([[200, 600]])
    ((900.0, 1900.0), (0.0, 2000.0))
    """

    def __init__(self) -> None:
        self._extremes = self._bulk = math.inf, -math.inf
        self._levels = 0.0, 1.0

    def add(self, frame: ArrayLike) -> tuple[float, float]:
        """Take in one more frame, and return the values of black and white."""
        pixels = without_alpha(as_image(frame, missing=0))
        if pixels.dtype == np.uint8:
            return 0.0, 255.0
        if (missing := missing_pixels(frame)) is not None:
            pixels = pixels[~missing]
        if pixels.size:
            self._levels = self._widen(pixels)
        return self._levels

    def _widen(self, pixels: np.ndarray) -> tuple[float, float]:
        least, most = self._extremes = union(self._extremes, (pixels.min(), pixels.max()))
        white = next((white for white in _USUAL_WHITES if least >= 0 and most <= white), math.nan)
        hot = round(_HOT_SHARE * (pixels.size - 1))
        # A few rows never span more than all of them, and nearly always settle it.
        for rows in pixels[::32], pixels:
            if 2 * hot < rows.size:
                low, high = self._bulk = union(self._bulk, trimmed_range(rows, hot))
                if high - low >= white / 4:
                    return 0.0, white
        if low == high:
            low, high = least, most
        if high - low >= white / 4 or (low == high and white > 0):
            return 0.0, white
        spare = (high - low) / 8 or max(abs(low), 1.0)
        return low - spare, high + spare


def range_of_frames(frames: Iterable[ArrayLike]) -> tuple[float, float] | None:
    """Black and white for a whole clip, so that no frame is clipped and none flickers.

    It is a `Video`'s fixed scale, or else is measured in one pass. It is None for frames that
    cannot be indexed, such as a generator's or a camera's, which that pass might use up.
    """
    levels = getattr(frames, "levels", None)
    if levels or not hasattr(frames, "__getitem__"):
        return levels
    seen = RunningRange()
    # A bad frame ends this pass in silence. The caller meets it again, with its work so far done.
    with suppress(OSError, ValueError):
        for frame in frames:
            levels = seen.add(frame)
            if np.asarray(frame).dtype == np.uint8:
                break
    return levels


def trimmed_range(pixels: np.ndarray, outliers: int) -> tuple[float, float]:
    """The least and the greatest value, once this many are left out at each end."""
    ends = [outliers, pixels.size - 1 - outliers]
    low, high = np.partition(pixels, ends, axis=None)[ends].tolist()
    return low, high


def union(one: tuple[float, float], other: tuple[float, float]) -> tuple[float, float]:
    """The narrowest range that holds both."""
    return float(min(one[0], other[0])), float(max(one[1], other[1]))


def to_uint8(image: ArrayLike, levels: tuple[float, float] | None = None) -> np.ndarray:
    """The picture as contiguous ``(H, W, 1 or 3)`` uint8, with `levels` mapped to 0 and 255.

    `levels` defaults to `value_range`. For a video, give `range_of_frames`. A mask is kept.
    """
    pixels = as_image(image, missing=0)
    return keeping_mask(rescaled(pixels, *(levels or value_range(image))), image)


def rescaled(image: np.ndarray, low: float, high: float) -> np.ndarray:
    """`to_uint8` for a picture that has been through `as_image`."""
    pixels = without_alpha(image)
    if pixels.dtype == np.uint8 and (low, high) == (0, 255):
        return np.ascontiguousarray(pixels)
    result = np.empty(pixels.shape, np.uint8)
    _rescale(pixels.ravel(), float(low), 255 / (high - low), result.ravel())
    return result


@compiled
def _rescale(values: np.ndarray, low: float, gain: float, result: np.ndarray) -> None:
    for i in range(values.size):
        result[i] = np.int32(min(max((values[i] - low) * gain + 0.5, 0.0), 255.0))


def to_rgb8(image: ArrayLike, levels: tuple[float, float] | None = None) -> np.ndarray:
    """As `to_uint8`, but always with three channels: what a screen or a video file wants.

    Masked pixels are black.
    """
    pixels = np.ma.filled(to_uint8(image, levels), 0)
    if pixels.shape[2] == 3:
        return pixels
    return np.dstack([pixels] * 3)
