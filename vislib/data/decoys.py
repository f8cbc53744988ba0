"""A scene in which looks cannot tell the target from a decoy, and only its motion can."""

import numpy as np

from vislib.data.bundled import photo
from vislib.data.scenes import Scene
from vislib.geometry import Box

_FRAMES, _RADIUS, _COLOUR = 14, 7.5, (240, 200, 40)
# The ball gathers speed over so many frames, and then moves so many pixels in each.
_RUN_UP, _SPEED = 4, 20
# The twin is nearer to the path than one step is long. The ball passes it on this frame.
_TWIN, _PASSING = (170, 73), 9


def passing_twin(*, vanish: bool = False) -> Scene:
    """A fast ball flies past its twin, which stands still, in 14 frames of 320 × 120 pixels.

    With `vanish`, the ball is not drawn once it has passed the twin.

    >>> passing_twin(vanish=True).visible[8:12].tolist()
    [1.0, 1.0, 0.0, 0.0]
    """
    t = np.arange(_FRAMES)
    xs = 30 + _SPEED * (np.minimum(t, _RUN_UP) ** 2 / (2 * _RUN_UP) + np.maximum(t - _RUN_UP, 0))
    visible = np.where(vanish & (t > _PASSING), 0.0, 1.0)
    sky = _with_ball(photo("rocket")[60:180, :320].astype(float), *_TWIN, 1.0)
    frames = [_with_ball(sky, x, 60, seen) for x, seen in zip(xs, visible, strict=True)]
    boxes = [Box.around((x, 60), 16, 16) for x in xs]
    return Scene(np.round(frames).astype(np.uint8), np.array(boxes), visible)


def _with_ball(picture: np.ndarray, x: float, y: float, opacity: float) -> np.ndarray:
    rows, columns = np.indices(picture.shape[:2])
    cover = opacity * np.clip(_RADIUS - np.hypot(columns - x, rows - y), 0, 1)
    return picture + cover[..., None] * (_COLOUR - picture)
