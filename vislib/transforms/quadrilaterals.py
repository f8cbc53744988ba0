"""Four corners fix a homography: checking them, measuring them, and finding that matrix."""

import math

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import as_points, real_array
from vislib.transforms.models import fit_transform

# A corner that turns by less than about a degree is no corner.
_LEAST_SINE = 0.02


def as_corners(value: ArrayLike, name: str = "corners") -> np.ndarray:
    """Check the corners of a convex quadrilateral, in order either way round, as ``(4, 2)``."""
    if (shape := real_array(value, name).shape) != (4, 2):
        raise ValueError(f"{name} has shape {shape}; give four rows of (x, y)")
    corners = as_points(value, name).copy()
    sines, shown = turns(corners), corners.round(1).tolist()
    if not (np.abs(sines) > _LEAST_SINE).all():
        raise ValueError(f"{name} {shown} has three on one line; give those of a quadrilateral")
    if (sines > 0).sum() == 2:
        raise ValueError(f"{name} {shown} has sides that cross; list them in order round the edge")
    if (sines > 0).sum() % 4:
        raise ValueError(f"{name} {shown} has one inside the others; give a convex quadrilateral")
    return corners


def turns(corners: np.ndarray) -> np.ndarray:
    """The sine of the turn at each corner: positive if clockwise on the screen."""
    points = corners @ (1, 1j)
    sides = points[[1, 2, 3, 0]] - points
    bends = sides * sides[[3, 0, 1, 2]].conj()
    return bends.imag / (np.abs(bends) + 1e-300)


def mean_side(corners: np.ndarray) -> float:
    """The side of a square with the same area."""
    (a, b), (c, d) = corners[2:] - corners[:2]
    return math.sqrt(abs(a * d - b * c) / 2)


def side_lengths(corners: np.ndarray) -> np.ndarray:
    """The length of the side that starts at each corner."""
    return np.hypot(*(corners[[1, 2, 3, 0]] - corners).T)


def rectangle(width: float, height: float) -> np.ndarray:
    """The corners of one that is centred on the origin, clockwise from the top left."""
    return np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * (width / 2, height / 2)


def homography_between(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    """The 3×3 matrix that takes four corners to four others.

    >>> square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    >>> homography_between(square, 2 * square + (5, 7)).round(6) + 0
    array([[2., 0., 5.],
           [0., 2., 7.],
           [0., 0., 1.]])
    """
    return fit_transform(as_corners(first, "first"), as_corners(second, "second"), "homography")
