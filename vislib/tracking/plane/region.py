"""The part of the first frame to track: what is within the corners, and its edge if need be."""

import numpy as np
from numpy.typing import ArrayLike

from vislib.tracking.plane.reference import Reference
from vislib.tracking.plane.views import Scene, zoom
from vislib.transforms.quadrilaterals import as_corners, side_lengths, turns

_SHORTEST_SIDE = 12
_OVERHANG = 0.02  # A corner may be this share of the frame beyond its edge, as a click can be.
_GROWTH = 1.16
# A plane is blank if its steepest slopes are less than this share of those at its edge.
_BLANK = 0.07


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


def worth_tracking(
    first: Scene, corners: np.ndarray, match_blur: bool, loosest: float
) -> Reference:
    """The plane alone, since what is round it may move otherwise, unless that is too plain."""
    clockwise = corners if turns(corners)[0] > 0 else corners[::-1]
    tight = Reference(first, clockwise, match_blur)
    grown = Reference(first, tight.corners(tight.G @ zoom(_GROWTH)), match_blur)
    inside, with_edge = (each.judge(first, each.G).looseness for each in (tight, grown))
    if _steepest(tight.views[1].V[3:-3, 3:-3]) < _BLANK * _steepest(grown.views[1].V):
        inside = np.inf
    if min(inside, with_edge) > loosest:
        raise ValueError(
            "corners surround too little detail to fix a plane; take in more of its pattern or edge"
        )
    return grown if inside > loosest / 2 and with_edge < inside / 1.5 else tight


def _steepest(V: np.ndarray) -> float:
    return float(np.quantile(np.nan_to_num(np.hypot(*np.gradient(V))), 0.98))
