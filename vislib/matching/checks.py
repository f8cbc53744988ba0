"""Checking the arguments that the template-matching calls share."""

import numpy as np
from numpy.typing import ArrayLike

from vislib.image.checks import as_image


def require_fit(image: np.ndarray, shape: tuple[int, ...], when: str = "") -> None:
    """Raise an error unless a template of this shape fits inside the image."""
    if shape[0] > image.shape[0] or shape[1] > image.shape[1]:
        raise ValueError(
            f"template has shape {shape[:2]}{when} and does not fit in image, which has shape "
            f"{image.shape[:2]}; give the image first and the smaller template second"
        )


def is_flat(values: np.ndarray, weights: np.ndarray) -> bool:
    """Whether all the pixels that count have one colour, up to rounding."""
    y, x = divmod(int(weights.argmax()), weights.shape[1])
    rounding = 1e-14 * np.abs(values[y, x])
    # One row nearly always settles it.
    return all(
        (np.abs(values[rows] - values[y, x]) * weights[rows, :, None] <= rounding).all()
        for rows in (y, slice(None))
    )


def as_weights(mask: ArrayLike, name: str, shape: tuple[int, ...]) -> np.ndarray:
    layers = as_image(mask, name, missing=0)
    if layers.shape[:2] != shape or (layers != layers[..., :1]).any():
        raise ValueError(
            f"{name} has shape {np.shape(mask)}; give one weight for each pixel of the template, "
            f"in the shape {shape}"
        )
    weights = layers[..., 0].astype(np.float64)
    if weights.min() < 0 or weights.max() == 0:
        raise ValueError(
            f"{name} runs from {weights.min():g} to {weights.max():g}; give weights that are "
            "0 or more, and above 0 on the pixels to compare"
        )
    return weights / weights.max()


def in_kernel_dtype(pixels: np.ndarray) -> np.ndarray:
    """The same values in one of four dtypes, since each further one is compiled afresh."""
    if pixels.dtype == bool:
        return pixels.astype(np.uint8, order="C")
    if pixels.dtype in (np.uint8, np.uint16):
        return np.ascontiguousarray(pixels)
    return np.ascontiguousarray(pixels, np.result_type(pixels.dtype, np.float32))
