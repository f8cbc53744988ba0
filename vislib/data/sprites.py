"""Drawing a cut-out picture at any place, size, angle and bend, with sub-pixel edges."""

from typing import NamedTuple

import numpy as np

from vislib.geometry import Box
from vislib.image.sampling import sample_at

_OUTLINE_POINTS = 360


class Sprite(NamedTuple):
    """An oval or a rectangle, filled with `texture`, as it is on a scene's first frame."""

    texture: np.ndarray
    size: tuple[float, float]
    square: bool = False
    hole: float = 0.0  # An oval's inner radius over its outer one.
    angle: float = 0.0  # Degrees, from the x axis towards the y axis.


class Pose(NamedTuple):
    """A sprite fills `box`, is bent into a wave, and is then turned about the box's centre."""

    box: Box
    angle: float = 0.0  # Degrees, beyond the sprite's own.
    bend: float = 0.0  # How far the wave moves a row sideways, in pixels.
    phase: float = 0.0

    def sway(self, y: np.ndarray) -> np.ndarray:
        """The sideways shift of the row that is `y` pixels below the centre."""
        return self.bend * np.sin(2 * np.pi * y / self.box.height + self.phase)

    def moved_to(self, centre: np.ndarray) -> Pose:
        """The same pose in another place."""
        return self._replace(box=Box.around(centre, *self.box[2:]))


def bounds(sprite: Sprite, pose: Pose) -> Box:
    """The smallest upright box that holds the posed sprite."""
    if not (sprite.angle + pose.angle or pose.bend):
        return pose.box
    around = np.linspace(0, 2 * np.pi, _OUTLINE_POINTS, endpoint=False)
    outline = np.array([np.cos(around), np.sin(around)])
    if sprite.square:
        outline /= np.abs(outline).max(axis=0)
    x, y = outline * np.divide(pose.box[2:], 2)[:, None]
    points = np.array(_turned(x + pose.sway(y), y, sprite.angle + pose.angle))
    low, high = points.min(axis=1), points.max(axis=1)
    return Box.around(pose.box.centre + (low + high) / 2, *(high - low))


def paste(canvas: np.ndarray, sprite: Sprite, pose: Pose) -> np.ndarray:
    """Draw the posed sprite on `canvas`, and return how far it covers each pixel."""
    coverage, outer = np.zeros(canvas.shape[:2], np.float32), bounds(sprite, pose)
    region = (
        Box.around(outer.centre, outer.width + 4, outer.height + 4).clipped(canvas.shape).slices
    )
    if coverage[region].size == 0:
        return coverage
    rows, columns = (
        np.arange(canvas.shape[0])[region[0], None],
        np.arange(canvas.shape[1])[region[1]],
    )

    # Undo the turn and then the bend, to find each pixel's place on the flat sprite.
    box = pose.box
    x, y = columns - box.centre[0], rows - box.centre[1]
    if angle := sprite.angle + pose.angle:
        x, y = _turned(x, y, -angle)
    if pose.bend:
        x = x - pose.sway(y)

    alpha = np.clip(_depth(sprite, x, y, box.width / 2, box.height / 2) + 0.5, 0, 1)
    height, width = sprite.texture.shape[:2]
    u, v = (x / box.width + 0.5) * width - 0.5, (y / box.height + 0.5) * height - 0.5
    canvas[region] += alpha[..., None] * (sample_at(sprite.texture, u, v) - canvas[region])
    coverage[region] = alpha
    return coverage


def _turned(x: np.ndarray, y: np.ndarray, degrees: float) -> tuple[np.ndarray, np.ndarray]:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return cos * x - sin * y, sin * x + cos * y


def _depth(sprite: Sprite, x: np.ndarray, y: np.ndarray, a: float, b: float) -> np.ndarray:
    """About how many pixels inside the outline, whose half-sides are `a` and `b`, a point is."""
    if sprite.square:
        return np.minimum(a - np.abs(x), b - np.abs(y))
    radius = np.hypot(x / a, y / b)
    inside = np.minimum(1 - radius, radius - sprite.hole) if sprite.hole else 1 - radius
    return inside * min(a, b)
