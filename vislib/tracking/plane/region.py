"""What is given to track: a frame, four corners, and the part of the plane that they mark."""

import math

import numpy as np
from numpy.typing import ArrayLike

from vislib.image.missing import fill_missing
from vislib.tracking.plane.first_view import LOOSEST
from vislib.tracking.plane.reference import Reference
from vislib.tracking.plane.views import Scene
from vislib.transforms.matrices import zoom
from vislib.transforms.quadrilaterals import as_corners, side_lengths, turns

_SHORTEST_SIDE = 12
_OVERHANG = 0.02  # A corner may be this share of the frame beyond its edge, as a click can be.
# So much larger a region is tracked, if the plane alone would be so many times as loose.
_GROWTH, _MUCH_LOOSER = 1.18, 2.0
# A plane is blank if its steepest slopes are less than this share of those at its edge.
_BLANK = 0.07


def checked_frame(
    frame: ArrayLike, first: tuple[int, ...] | None = None
) -> tuple[np.ndarray, np.ndarray | None]:
    """A frame's pixels, and where it has data, if not everywhere. `first` is the first's shape."""
    pixels, depth = fill_missing(frame, "frame")
    if first is not None and pixels.shape[:2] != first[:2]:
        raise ValueError(
            f"frame has {pixels.shape[:2]} rows and columns, but the first had {first[:2]}; "
            "give frames of one size"
        )
    return pixels, None if depth is None else depth == 0


def checked_corners(value: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    """`as_corners`, for a plane that must be in a frame of this shape, and large enough."""
    corners, extent = as_corners(value), np.array(shape[1::-1])
    outside = (np.abs(corners - (extent - 1) / 2) > (0.5 + _OVERHANG) * extent).any(axis=1)
    if outside.any():
        raise ValueError(
            f"corners has {corners[outside][0].round(1).tolist()}, outside a frame {shape[1]} wide "
            f"and {shape[0]} high; give (x, y) round a part of the plane that the first frame shows"
        )
    if (shortest := side_lengths(corners).min()) < _SHORTEST_SIDE:
        raise ValueError(
            f"corners has a side of {shortest:.3g} pixels; give at least {_SHORTEST_SIDE}"
        )
    return corners


def worth_tracking(first: Scene, corners: np.ndarray, match_blur: bool) -> Reference:
    """The plane alone, since what is round it may move otherwise, unless that is too plain."""
    clockwise = corners if turns(corners)[0] > 0 else corners[::-1]
    tight = Reference(first, clockwise, match_blur)
    inner, grown = (
        Reference(first, tight.corners(tight.G @ zoom(factor)), match_blur)
        for factor in (1 / _GROWTH, _GROWTH)
    )
    # Detail on the very edge of a view slips out of it, so it is the inner part that must suffice.
    inside, with_edge = (each.judge(first, each.G).looseness for each in (inner, grown))
    if _steepest(inner) < _BLANK * _steepest(grown):
        inside = math.inf  # Its noise would pass for detail.
    if min(inside, with_edge) > LOOSEST:
        raise ValueError(
            "corners surround too little detail to fix a plane; take in more of its pattern or edge"
        )
    return grown if inside > _MUCH_LOOSER * with_edge else tight


def _steepest(reference: Reference) -> float:
    slopes = np.hypot(*np.gradient(reference.view(reference.sides(reference.G)[1]).V))
    return float(np.quantile(np.nan_to_num(slopes), 0.98))
