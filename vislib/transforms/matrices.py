"""The 3×3 matrices of a zoom and of a turn, from which others are composed."""

import math

import numpy as np


def zoom(factor: float, x: float = 0, y: float = 0) -> np.ndarray:
    """A zoom about the origin, followed by a shift."""
    return np.array([[factor, 0, x], [0, factor, y], [0, 0, 1]], float)


def turn(angle: float) -> np.ndarray:
    """A turn about the origin, in radians from the x axis towards the y axis."""
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
