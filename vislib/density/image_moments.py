"""Image moments of a map of weights P, and the ellipse that has the same ones::

    M_ab = Σ xᵃ yᵇ P(x, y)                       (7.2)
    (x̄, ȳ) = (M₁₀, M₀₁) / M₀₀                    (7.3)
    major, minor = 4 √λ₁, 4 √λ₂ of the covariance (7.8)

Sections 7.2 and 7.3. Hu, "Visual pattern recognition by moment invariants", 1962.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vislib.compiled import inlined
from vislib.density._fast.votes import XYWH, coverage, grid_line
from vislib.geometry import as_box
from vislib.image.checks import as_image


class Ellipse(NamedTuple):
    """Centre, whole lengths of the two axes, and the direction of the major one.

    The angle is in degrees, above −90 and up to 90, from the x axis towards the y axis. As y points
    down, that is clockwise on the screen.
    """

    x: float
    y: float
    major: float
    minor: float
    angle: float

    def __repr__(self) -> str:
        text = "Ellipse(x={:g}, y={:g}, major={:g}, minor={:g}, angle={:g})"
        return text.format(*(round(value, 2) for value in self))


class Moments(NamedTuple):
    """The total weight M₀₀, the centroid ``(x, y)``, and the covariance about it."""

    mass: float
    x: float
    y: float
    xx: float
    xy: float
    yy: float

    @property
    def ellipse(self) -> Ellipse:
        """The filled ellipse with this centroid and covariance. Each axis is four σ long."""
        middle, spread = (self.xx + self.yy) / 2, math.hypot((self.xx - self.yy) / 2, self.xy)
        major, minor = 4 * math.sqrt(middle + spread), 4 * math.sqrt(max(middle - spread, 0))
        angle = math.degrees(math.atan2(2 * self.xy, self.xx - self.yy)) / 2
        return Ellipse(self.x, self.y, major, minor, angle if angle > -90 + 1e-9 else 90.0)


def moments(weights: ArrayLike, box: ArrayLike | None = None) -> Moments:
    """The `Moments` of a map ``(H, W)`` inside a box, which may lie between pixels.

    Where there is no weight at all, the mass and covariance are 0 and the centroid is the middle of
    the box.

    >>> moments([[0, 0, 0], [1, 2, 1]])
    Moments(mass=4.0, x=1.0, y=1.0, xx=0.5, xy=0.0, yy=0.0)
    """
    weights = as_image(weights, "weights", missing=0)
    rows, columns, channels = weights.shape
    if channels != 1:
        raise ValueError(f"weights has shape {weights.shape}; give one number a pixel")
    box = (0, 0, columns, rows) if box is None else box
    x, y, width, height = as_box(box, touching=weights.shape)
    xs, ys = grid_line(x, width, 1, columns), grid_line(y, height, 1, rows)
    inside = weights[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1, 0]
    if inside.dtype.kind in "if" and inside.min() < 0:
        raise ValueError(f"weights holds {inside.min()}; give weights of 0 or more")
    # The small types of picture are read as they are. All others share one compiled kernel.
    dtype = inside.dtype if inside.dtype in (np.uint8, np.uint16, np.float32) else np.float64
    inside = np.ascontiguousarray(inside, dtype)
    return Moments(*grid_moments(inside, xs, ys, 1, 1, (x, y, width, height)))


@inlined
def grid_moments(
    values: np.ndarray, xs: np.ndarray, ys: np.ndarray, across: int, down: int, box: XYWH
) -> tuple:
    """The fields of `Moments` for values on a grid with the strides `across` and `down`."""
    x, y, width, height = box
    # Measuring from the middle of the box keeps the squares small, and so the differences exact.
    cx, cy = x + (width - 1) / 2, y + (height - 1) / 2
    share_x, share_y = coverage(xs, across, x, width), coverage(ys, down, y, height)
    dx = xs - cx
    m00 = m10 = m01 = m20 = m11 = m02 = 0.0  # M_ab = Σ xᵃ yᵇ P(x, y)
    for i in range(ys.size):
        row0 = row1 = row2 = 0.0
        for j in range(xs.size):
            weight = values[i, j] * share_x[j]
            row0 += weight
            row1 += weight * dx[j]
            row2 += weight * dx[j] * dx[j]
        share, dy = share_y[i], ys[i] - cy
        m00, m10, m20 = m00 + share * row0, m10 + share * row1, m20 + share * row2
        m01, m11, m02 = m01 + share * row0 * dy, m11 + share * row1 * dy, m02 + share * row0 * dy**2
    if m00 == 0:
        return 0.0, cx, cy, 0.0, 0.0, 0.0
    mx, my = m10 / m00, m01 / m00
    xx, xy, yy = m20 / m00 - mx * mx, m11 / m00 - mx * my, m02 / m00 - my * my
    return m00 * across * down, cx + mx, cy + my, max(xx, 0.0), xy, max(yy, 0.0)
