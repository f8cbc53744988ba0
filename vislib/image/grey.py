"""From colour to brightness."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from vislib.compiled import compiled
from vislib.image.checks import as_image, keeping_mask

LUMA = (0.299, 0.587, 0.114)


def to_grey(image: ArrayLike, *, dtype: DTypeLike = np.float32) -> np.ndarray:
    """Brightness ``0.299 R + 0.587 G + 0.114 B`` as an ``(H, W)`` array, on the image's own scale.

    >>> to_grey([[[100, 100, 100], [100, 0, 0]]]).round(1)
    array([[100. ,  29.9]], dtype=float32)
    """
    pixels = without_alpha(as_image(image, missing=0))
    grey = pixels[..., 0].astype(dtype) if pixels.shape[2] == 1 else _grey(pixels, 0.0, 1.0, dtype)
    return keeping_mask(grey, image)


def normalised_grey(*images: np.ndarray) -> tuple[list[np.ndarray], float]:
    """Checked ``(…, C)`` pictures as float32 brightness on one scale from 0 to 1, and its unit.

    No offset or gain of the input can then cost precision, or make a square overflow.
    """
    images, low, unit = tuple(map(without_alpha, images)), 0.0, 255.0
    if any(pixels.dtype != np.uint8 for pixels in images):
        low = min(float(pixels.min()) for pixels in images)
        unit = max(float(pixels.max()) for pixels in images) - low or 1.0
    return [_grey(pixels, low, 1 / unit, np.float32) for pixels in images], unit


def without_alpha(image: np.ndarray) -> np.ndarray:
    """The 1 or 3 colour channels of an ``(H, W, C)`` array."""
    return image[..., : 1 if image.shape[-1] < 3 else 3]


def _grey(pixels: np.ndarray, black: float, gain: float, dtype: DTypeLike) -> np.ndarray:
    grey = np.empty(pixels.shape[:-1], dtype)
    _weigh_channels(pixels.ravel(), np.float64(black), gain, grey.ravel())
    return grey


@compiled
def _weigh_channels(values: np.ndarray, black: float, gain: float, grey: np.ndarray) -> None:
    if values.size == grey.size:
        for i in range(grey.size):
            grey[i] = gain * (values[i] - black)
    else:
        for i in range(grey.size):
            r, g, b = values[3 * i] - black, values[3 * i + 1] - black, values[3 * i + 2] - black
            grey[i] = gain * (LUMA[0] * r + LUMA[1] * g + LUMA[2] * b)
