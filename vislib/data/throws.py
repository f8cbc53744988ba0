"""A thrown ball, rendered with its exact path, for measuring motion. See chapter 14."""

import numpy as np
from scipy import ndimage

from vislib.arguments import Seed, number, whole_number
from vislib.data.bundled import photo
from vislib.data.scenes import Scene
from vislib.geometry import Box
from vislib.image import sample_box

_SHAPE = (300, 480)
_FRAMES, _RATE, _PIXELS_PER_METRE = 40, 30.0, 100.0
_RADIUS, _BOX_SIDE = 9.0, 23
_START = (30.0, 262.0)
_SPEED = (10.2, 10.8)  # The range of vx, in pixels a frame. The ball then crosses the picture.
# How much harder it is thrown upwards than would end the clip at its first height.
# Without this, the frames on the way down would repeat the heights, and errors, of the way up.
_LIFT = (1.0, 1.03)
_SPARE = (215.0, 165.0)
_WALL_FRAME = 26  # The ball is behind the middle of the wall on this frame.
_ORANGE, _SEAM = np.array([240.0, 140.0, 40.0]), np.array([70.0, 35.0, 20.0])


class Throw(Scene):
    """A `Scene` of a ball in flight. It starts on a whole pixel, so its first box crops exactly.

    Attributes
    ----------
    centres, velocities : (N, 2) float arrays
        The truth, in pixels and in pixels a frame. y runs down.
    rate : float
        Frames a second.
    pixels_per_metre : float
    """

    centres: np.ndarray
    velocities: np.ndarray
    rate: float
    pixels_per_metre: float


def thrown_ball(
    *,
    gravity: float = 9.81,
    occlusion: int = 6,
    twin: bool = False,
    noise: float = 3.0,
    rng: Seed = 0,
) -> Throw:
    """A ball flies behind a brick wall and over a spare ball: 40 frames of 480 × 300 pixels.

    Parameters
    ----------
    gravity : float
        In m/s², up to 11. The throw is hard enough to end near the height where it began.
    occlusion : int
        For how many frames the wall hides the whole ball. With 0 there is no wall.
    twin : bool
        Make the spare ball an exact copy. Otherwise its seams are fainter.
    noise : float
        Standard deviation of the sensor noise, in grey levels.
    rng : Generator or int
        Chooses the first velocity, and the noise.

    Examples
    --------
    >>> throw = thrown_ball(occlusion=4)
    >>> int((throw.visible == 0).sum())
    4
    """
    g = number(gravity, "gravity", at_least=0, at_most=11) * _PIXELS_PER_METRE / _RATE**2
    hidden = whole_number(occlusion, "occlusion", at_least=0, at_most=14)
    noise, rng = number(noise, "noise", at_least=0), np.random.default_rng(rng)
    t = np.arange(_FRAMES)[:, None]
    launch = np.array([rng.uniform(*_SPEED), -rng.uniform(*_LIFT) * g * (_FRAMES - 1) / 2])
    fall = np.array([0, g])
    centres = _START + launch * t + fall * t**2 / 2

    stage = ndimage.gaussian_filter(
        sample_box(photo("rocket"), (90, 0, 448, 280), _SHAPE), (2, 2, 0)
    )
    _draw_ball(stage, np.array(_SPARE), seams=1.0 if twin else 0.3)
    wall = np.zeros(_SHAPE[1], bool)
    if hidden:
        first = _WALL_FRAME - hidden // 2
        left, right = centres[[first, first + hidden - 1], 0] + (-_RADIUS, _RADIUS)
        wall[int(left) : int(right) + 2] = True
    bricks = photo("brick")[: _SHAPE[0], : wall.sum(), None]

    video, visible = np.empty((_FRAMES, *_SHAPE, 3), np.uint8), np.empty(_FRAMES)
    for index, centre in enumerate(centres):
        canvas = stage.copy()
        columns, cover = _draw_ball(canvas, centre)
        visible[index] = 1 - (cover * wall[columns]).sum() / cover.sum()
        canvas[:, wall] = bricks
        if noise:
            canvas += noise * rng.standard_normal((*_SHAPE, 1), np.float32)
        video[index] = canvas.round().clip(0, 255)
    boxes = np.array([Box.around(centre, _BOX_SIDE, _BOX_SIDE) for centre in centres])
    return Throw(video, boxes, visible, centres, launch + fall * t, _RATE, _PIXELS_PER_METRE)


def _draw_ball(
    canvas: np.ndarray, centre: np.ndarray, *, seams: float = 1.0
) -> tuple[slice, np.ndarray]:
    """Draw with sub-pixel edges. Return the columns touched, and how far it covers each pixel."""
    rows, columns = Box.around(centre.round(), _BOX_SIDE, _BOX_SIDE).slices
    y, x = np.ogrid[rows, columns]
    dx, dy = x - centre[0], y - centre[1]
    cover = np.clip(_RADIUS + 0.5 - np.hypot(dx, dy), 0, 1)
    seam = seams * np.exp(-np.minimum(dx**2, dy**2) / 3)
    colour = _ORANGE + seam[..., None] * (_SEAM - _ORANGE)
    canvas[rows, columns] += cover[..., None] * (colour - canvas[rows, columns])
    return columns, cover
