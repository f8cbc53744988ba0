"""Checks for scalar and coordinate arguments. Each error names the argument and its value."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from reprlib import repr as brief

import numpy as np
from numpy.typing import ArrayLike

Seed = np.random.Generator | int


def one_of(value: object, name: str, options: Collection[str]) -> str:
    """Return `value` if it is one of `options`."""
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} is {brief(value)}; choose one of {', '.join(map(repr, options))}")
    return value


def number(
    value: object,
    name: str,
    *,
    above: float = -math.inf,
    at_least: float = -math.inf,
    at_most: float = math.inf,
) -> float:
    """Return `value` as a float if it is finite and within the limits.

    >>> number(-1, "bandwidth", above=0)
    Traceback (most recent call last):
    ValueError: bandwidth is -1; give a finite number, above 0
    """
    if isinstance(value, Real):
        x = float(value)
        if math.isfinite(x) and x > above and at_least <= x <= at_most:
            return x
    limits = {"above": above, "at least": at_least, "at most": at_most}
    wanted = "".join(f", {word} {x:g}" for word, x in limits.items() if math.isfinite(x))
    raise ValueError(f"{name} is {brief(value)}; give a finite number{wanted}")


def whole_number(
    value: object, name: str, *, at_least: float = -math.inf, at_most: float = math.inf
) -> int:
    """Return `value` as an int if it is an integer within the limits."""
    if not isinstance(value, Integral):
        raise ValueError(f"{name} is {brief(value)}; give a whole number")
    number(value, name, at_least=at_least, at_most=at_most)
    return int(value)


def real_array(value: ArrayLike, name: str, *, missing: float | None = None) -> np.ndarray:
    """Return `value` as an array of real numbers, in the dtype that it came with.

    What a masked array hides never comes out. It becomes `missing`, or else is an error.

    >>> real_array(np.ma.masked_equal([1, -9999], -9999), "depth", missing=np.nan)
    array([ 1., nan])
    """
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} has rows of different lengths; give a regular array") from error
    if array.dtype.kind not in "buif":
        raise ValueError(f"{name} is {brief(value)}; give an array of real numbers")
    if type(value) is np.ndarray or not has_masked_values(value):
        return array
    if missing is None:
        raise ValueError(
            f"{name} has masked values, and here each one is needed; "
            "leave those out, or choose what stands for them with numpy.ma.filled"
        )
    hidden = np.ma.getmaskarray(np.ma.asarray(value))
    return np.where(hidden, missing or array.dtype.type(), array)


def has_masked_values(value: object) -> bool:
    """Whether this is a masked array that hides something, or a list with such an array in it."""
    parts = value if isinstance(value, list | tuple) else [value]
    return any(isinstance(part, np.ma.MaskedArray) and np.ma.is_masked(part) for part in parts)


def require_finite(array: np.ndarray, name: str) -> None:
    """Raise an error that says where the first NaN or infinity is."""
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        index = [int(i) for i in np.unravel_index(np.argmin(np.isfinite(array)), array.shape)]
        raise ValueError(
            f"{name} holds {array[tuple(index)]} at index {index}; "
            "replace such values (numpy.nan_to_num), or in a picture mask them "
            "(numpy.ma.masked_invalid)"
        )


def as_points(value: ArrayLike, name: str = "points", *, dimensions: int = 2) -> np.ndarray:
    """Return finite coordinates as a contiguous ``(N, dimensions)`` float64 array.

    >>> as_points([]).shape, as_points((3, 4)).shape
    ((0, 2), (1, 2))
    """
    points = real_array(value, name)
    if points.size and (points.ndim == 0 or points.shape[-1] != dimensions):
        raise ValueError(f"{name} has shape {points.shape}; give one row of {dimensions} a point")
    require_finite(points, name)
    return np.require(points.reshape(-1, dimensions), np.float64, ["C", "A", "W"])
