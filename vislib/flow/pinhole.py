"""The motion field that a moving pinhole camera sees in a still scene::

    v_x = (x T_z − f T_x) / Z + ω_x x y / f − ω_y (f + x² / f) + ω_z y      (10.2)

and likewise v_y. Section 10.2. Longuet-Higgins and Prazdny, "The interpretation of a moving retinal
image", 1980.
"""

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import as_points, number, real_array


def motion_field(
    depth: ArrayLike,
    *,
    focal: float,
    travel: ArrayLike = (0, 0, 0),
    turn: ArrayLike = (0, 0, 0),
    centre: ArrayLike | None = None,
) -> np.ndarray:
    """The velocity of every pixel, ``(H, W, 2)``, in pixels a frame.

    The camera's axes are X to the right, Y down and Z forward. The formula is a derivative, so it
    gives the motion between two frames only as far as that is small.

    Parameters
    ----------
    depth : (H, W) array
        Each pixel's Z, above 0. It may be infinite.
    focal : float
        The focal length in pixels.
    travel : (T_x, T_y, T_z)
        The camera's velocity, in the unit of `depth` a frame.
    turn : (ω_x, ω_y, ω_z)
        Radians a frame about each axis: tilting up, panning right, and rolling clockwise.
    centre : (x, y), optional
        The pixel on the Z axis. By default, the middle of the picture.

    Examples
    --------
    >>> motion_field([[2.0, 4.0]], focal=500, travel=(0.01, 0, 0))[0, :, 0]
    array([-2.5 , -1.25])
    """
    Z, f = real_array(depth, "depth"), number(focal, "focal", above=0)
    if Z.ndim != 2 or not (Z > 0).all():
        raise ValueError(
            f"depth has shape {Z.shape} and least value {Z.astype(float).min(initial=np.inf):g}; "
            "give (rows, columns) of values above 0"
        )
    Tx, Ty, Tz = one_point(travel, "travel", 3)
    wx, wy, wz = one_point(turn, "turn", 3)
    middle = (np.array(Z.shape[::-1]) - 1) / 2
    x0, y0 = middle if centre is None else one_point(centre, "centre", 2)
    x, y = np.arange(Z.shape[1]) - x0, np.arange(Z.shape[0])[:, None] - y0
    field = np.empty((*Z.shape, 2))
    field[..., 0] = (x * Tz - f * Tx) / Z + (wx / f * x + wz) * y - wy * (f + x * x / f)
    field[..., 1] = (y * Tz - f * Ty) / Z - (wy / f * y + wz) * x + wx * (f + y * y / f)
    return field


def one_point(value: ArrayLike, name: str, dimensions: int) -> np.ndarray:
    """Check the coordinates of a single point or vector, and return a copy."""
    points = as_points(value, name, dimensions=dimensions)
    if len(points) != 1:
        raise ValueError(f"{name} has {points.size} numbers; give {dimensions}")
    return points[0].copy()
