"""A target's pose, and the view of a frame in which it stands upright at a fixed size."""

import math
from typing import NamedTuple, Self

import numpy as np

from vislib.geometry import Box
from vislib.image._fast.turned_resampling import resample_turned


class Pose(NamedTuple):
    """A rectangle by its centre and size, turned by `angle` radians from x towards y."""

    x: float
    y: float
    width: float
    height: float
    angle: float = 0.0

    @property
    def side(self) -> float:
        """The mean side, √(width × height)."""
        return math.sqrt(self.width) * math.sqrt(self.height)

    @property
    def box(self) -> Box:
        """The upright box round the ellipse that fits in the rectangle."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        width = math.hypot(self.width * cos, self.height * sin)
        height = math.hypot(self.width * sin, self.height * cos)
        return Box(self.x - (width - 1) / 2, self.y - (height - 1) / 2, width, height)

    def at(self, centre: np.ndarray | tuple[float, ...]) -> Self:
        """The same rectangle round another centre."""
        return self._replace(x=float(centre[0]), y=float(centre[1]))

    def moved(self, across: float, down: float) -> Self:
        """Shifted along its own axes, by so many of its widths and heights."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        u, v = across * self.width, down * self.height
        return self.at((self.x + cos * u - sin * v, self.y + sin * u + cos * v))

    def changed(self, growth: float, turn: float = 0.0) -> Self:
        """Scaled and turned about its centre."""
        width, height = self.width * growth, self.height * growth
        return self._replace(width=width, height=height, angle=self.angle + turn)


def view(frame: np.ndarray, pose: Pose, target: Box, shape: tuple[int, int]) -> np.ndarray:
    """A contiguous uint8 frame redrawn, `shape` pixels large, so that `pose` fills `target`."""
    cos, sin = math.cos(pose.angle), math.sin(pose.angle)
    across, down, (x, y) = pose.width / target.width, pose.height / target.height, target.centre
    first = pose.moved(-x / target.width, -y / target.height)
    pixels = np.empty((*shape, frame.shape[2]), np.uint8)
    grid = first.x, first.y, across * cos, across * sin, -down * sin, down * cos
    resample_turned(frame, grid, pixels)
    return pixels
