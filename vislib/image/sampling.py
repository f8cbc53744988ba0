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
    x, y = x.clip(0, image.shape[1] - 1), y.clip(0, image.shape[0] - 1)
    left, top = int(x.min(initial=image.shape[1] - 1)), int(y.min(initial=image.shape[0] - 1))
    crop = image[top : int(y.max(initial=top)) + 2, left : int(x.max(initial=left)) + 2]
    (rows, columns, _), j, i = crop.shape, x.astype(int) - left, y.astype(int) - top
    steps = i * columns + j, j < columns - 1, columns * (i < rows - 1)
    shares = np.float32(x % 1), np.float32(y % 1)
    planes = (plane.astype(np.float32).ravel() for plane in np.moveaxis(crop, 2, 0))
    return np.stack([bilinear.py_func(plane, *steps, *shares) for plane in planes], axis=-1)


@inlined
def bilinear(pixels: np.ndarray, at: int, dx: int, dy: int, a: float, b: float) -> float:
    """The value `a` of the way to the next column and `b` to the next row, in a flat array.

    The pixel to the right of ``pixels[at]`` is `dx` further on, and the one below it `dy`.
    """
    upper = pixels[at] + a * (pixels[at + dx] - pixels[at])
    lower = pixels[at + dy] + a * (pixels[at + dy + dx] - pixels[at + dy])
    return upper + b * (lower - upper)
