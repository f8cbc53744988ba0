"""Bilinear interpolation: reading a picture between its pixels."""

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import whole_number
from vislib.compiled import inlined
from vislib.geometry import as_box
from vislib.image.checks import as_image


def sample_box(image: ArrayLike, box: ArrayLike, shape: tuple[int, int]) -> np.ndarray:
    """The contents of `box`, resampled to `shape` (rows, columns) as ``(h, w, C)`` float32.

    Interpolation is bilinear. Beyond the border the edge pixels repeat.

    >>> sample_box([[0, 10, 20]], (0.5, 0, 2, 1), (1, 2))[..., 0]
    array([[ 5., 15.]], dtype=float32)
    """
    image = as_image(image)
    rows, columns = (whole_number(side, "shape", at_least=1) for side in shape)
    x, y, width, height = as_box(box)
    xs = x - 0.5 + (np.arange(columns) + 0.5) * width / columns
    ys = y - 0.5 + (np.arange(rows) + 0.5) * height / rows
    return sample_at(image, xs, ys[:, None])


def sample_at(image: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A checked image at positions that broadcast, as ``(…, C)`` float32. Edge pixels repeat."""
    rows, columns, channels = image.shape
    x, y = x.clip(0, columns - 1)[..., None], y.clip(0, rows - 1)[..., None]
    left, top = x.astype(int), y.astype(int)
    at = (top * columns + left) * channels + np.arange(channels)
    dx, dy = channels * (left < columns - 1), channels * columns * (top < rows - 1)
    pixels = image.ravel().astype(np.result_type(image, np.float32), copy=False)
    return bilinear.py_func(pixels, at, dx, dy, x - left, y - top).astype(np.float32)


@inlined
def bilinear(pixels: np.ndarray, at: int, dx: int, dy: int, a: float, b: float) -> float:
    """The value `a` of the way to the next column and `b` to the next row, in a flat array.

    The pixel to the right of ``pixels[at]`` is `dx` further on, and the one below it `dy`.
    """
    upper = pixels[at] + a * (pixels[at + dx] - pixels[at])
    lower = pixels[at + dy] + a * (pixels[at + dy + dx] - pixels[at + dy])
    return upper + b * (lower - upper)
