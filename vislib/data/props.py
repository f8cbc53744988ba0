"""What rendered scenes are made of: targets, backdrops and covers, cut from photographs."""

from functools import cache

import numpy as np
from scipy import ndimage

from vislib.data.bundled import photo
from vislib.data.sprites import Sprite
from vislib.image import sample_box

SHAPE = (240, 320)
TARGETS = ("oval", "grey", "plain", "small", "ring", "thin", "camouflaged")
# A photograph, and the box of it that fills the frame.
_VIEWS = {
    "rocket": ("rocket", (40, 0, 560, 420)),
    "coffee": ("coffee", (30, 0, 533, 400)),
    "cat": ("chelsea", (25, 0, 400, 300)),
    "gravel": ("gravel", (0, 60, 512, 384)),
    "stars": ("hubble_deep_field", (200, 200, 480, 360)),
    "tissue": ("immunohistochemistry", (0, 60, 512, 384)),
    "coins": ("coins", (0, 8, 384, 288)),
}
BACKDROPS = tuple(_VIEWS)


@cache
def backdrop_picture(name: str) -> np.ndarray:
    """The empty stage, as float32 RGB. Never write to it."""
    source, view = _VIEWS[name]
    return sample_box(_rgb(source), view, SHAPE)


@cache
def target_sprite(name: str, backdrop: str) -> Sprite:
    """One of `TARGETS`. Only the camouflaged one depends on the backdrop, whose pixels it wears."""
    match name:
        case "oval":
            return Sprite(_soft("astronaut")[300:430, 115:225], (44, 52))
        case "grey":
            return Sprite(_soft("camera")[70:200, 170:320], (46, 40), square=True)
        case "plain":
            return Sprite(np.full((2, 2, 3), (235, 230, 215), np.uint8), (26, 26))
        case "small":
            return Sprite(_soft("astronaut")[350:410, 140:200], (12, 12))
        case "ring":
            return Sprite(_soft("astronaut")[20:130, 20:130], (50, 50), hole=0.7)
        case "thin":
            return Sprite(_soft("coffee")[60:330, 300:340], (7, 64), square=True, angle=35)
        case _:
            return Sprite(backdrop_picture(backdrop)[100:140, 182:138:-1], (44, 40))


@cache
def brick_panel() -> Sprite:
    """What hides the target quickly."""
    return Sprite(_rgb("brick")[:144, :128], (64, 72), square=True)


@cache
def printed_card() -> Sprite:
    """What covers the target slowly. It has enough detail and colour to be tracked itself."""
    return Sprite(_soft("astronaut")[50:200, 160:295], (54, 62), square=True)


def _rgb(name: str) -> np.ndarray:
    picture = photo(name)
    return np.dstack([picture] * 3) if picture.ndim == 2 else picture


@cache
def _soft(name: str) -> np.ndarray:
    """A photograph blurred enough to be shrunk without much aliasing."""
    return ndimage.gaussian_filter(_rgb(name), (1, 1, 0))
