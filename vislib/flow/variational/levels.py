"""The pyramid that both smooth methods descend, and what warping shows on each level.

Pictures are ``(C, H, W)`` planes and a field is ``(2, H, W)``, all float32.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from vislib.flow._fast.cubic import warp_planes
from vislib.flow._fast.grids import Grid, plan, pyramid_on, upsample_field
from vislib.flow._fast.norms import lengths
from vislib.flow.gaps import Missing
from vislib.flow.recipes import Recipe
from vislib.image.derivatives import gradients
from vislib.image.missing import fill_missing

# On a scale from 0 to 1, a smaller slope is rounding error.
_FLAT = 1e-7
# In pixels: the slope of a slope reads this far, and so must stay as far from a hole.
_REACH = 2


class Picture(NamedTuple):
    """One frame. `known` is each pixel's share of real data, or None if nothing is masked."""

    planes: np.ndarray
    known: np.ndarray | None = None


class Level(NamedTuple):
    """Both frames at one size."""

    first: Picture
    second: Picture
    grid: Grid

    def warp(self, planes: np.ndarray, field: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Planes of the second frame at ``p + v(p)``, and each pixel's weight in the data term.

        That is 1, or 0 where the pixel leaves the picture or either frame is masked.
        """
        warped, seen = warp_planes(planes, field)
        if self.first.known is not None:
            seen *= self.first.known
        if self.second.known is not None:
            seen *= warp_planes(self.second.known[None], field)[0][0].clip(0, 1)
        return warped, seen

    def reversed(self) -> Level:
        """The same frames, from the second to the first."""
        return Level(self.second, self.first, self.grid)


def as_picture(planes: list[np.ndarray], missing: Missing) -> Picture:
    """From what `grey_with_holes` gave. Holes are painted over, and have no weight."""
    stack = np.stack(planes)
    if missing is None:
        return Picture(stack)
    holes = np.isnan(planes[0])
    painted, _ = fill_missing(np.ma.masked_invalid(np.moveaxis(stack, 0, -1)))
    unknown = missing | ndimage.maximum_filter(holes, 2 * _REACH + 1)
    return Picture(as_planes(painted), (~unknown).astype(np.float32))


def pyramid_levels(first: Picture, second: Picture, most: int | None) -> list[Level]:
    """At most so many levels, coarsest first."""
    grids = plan((1, *first.planes.shape[1:]), (1, 1, 1), Recipe(levels=most, economise=False))

    def halved(planes: np.ndarray) -> list[np.ndarray]:
        return [level[..., 0] for level in _pyramid(planes, grids)]

    def pictures(picture: Picture) -> list[Picture]:
        if picture.known is None:
            return [Picture(planes) for planes in halved(picture.planes)]
        shares = (known[0] for known in halved(picture.known[None]))
        return list(map(Picture, halved(picture.planes), shares))

    return list(map(Level, pictures(first), pictures(second), grids))[::-1]


def _pyramid(planes: np.ndarray, grids: list[Grid]) -> list[np.ndarray]:
    as_slices = [grid._replace(pixels=(len(planes), *grid.pixels[1:])) for grid in grids]
    return pyramid_on(planes[..., None], as_slices)


def resized(field: np.ndarray, old: Grid, new: Grid) -> np.ndarray:
    """The field on another grid, in that grid's pixels: (9.4)."""
    return field if old == new else as_planes(upsample_field(as_vectors(field)[None], old, new)[0])


def as_vectors(field: np.ndarray) -> np.ndarray:
    """From ``(2, H, W)`` to ``(H, W, 2)``."""
    return np.stack(list(field), axis=-1)


def as_planes(vectors: np.ndarray) -> np.ndarray:
    """From ``(H, W, C)`` to ``(C, H, W)``."""
    return np.ascontiguousarray(np.moveaxis(vectors, -1, 0))


def mean_slope(picture: Picture) -> float:
    """The mean of ``|∇I|``. With it as the unit of brightness, no setting depends on the scale."""
    slopes = sum(lengths(gradients(plane)) for plane in picture.planes) / len(picture.planes)
    if picture.known is None or not picture.known.any():
        return max(float(np.mean(slopes)), _FLAT)
    return max(float(np.average(slopes, weights=picture.known)), _FLAT)
