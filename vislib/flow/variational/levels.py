"""The pyramid that both smooth methods descend, and what warping shows on each level.

Pictures are ``(C, H, W)`` planes and a field is ``(2, H, W)``, all float32. Section 16.7.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from vislib.flow._fast.cubic import warp_planes
from vislib.flow._fast.grids import Grid, plan, upsample_field
from vislib.flow.gaps import Missing
from vislib.flow.recipes import Recipe
from vislib.image._fast.halving import halve
from vislib.image.missing import fill_missing

# On a scale from 0 to 1, a picture with a smaller range is flat but for rounding error.
_FLAT = 1e-6
# In pixels: the slope of a slope reads this far, and so must stay as far from a hole.
_REACH = 2


class Picture(NamedTuple):
    """One frame. `known` is each pixel's share of real data, or None if nothing is masked."""

    planes: np.ndarray
    known: np.ndarray | None = None

    def halved_to(self, grid: Grid) -> Picture:
        """One step of the pyramid. A short axis stays as it is."""
        axes = [axis for axis in (1, 2) if grid.pixels[axis] < self.planes.shape[axis]]
        known = None if self.known is None else halve(self.known[None], axes)[0]
        return Picture(halve(self.planes, axes), known)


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
    """At most so many levels, coarsest first.

    On each, the unit of brightness is the mean of ``|∇I|``, so no setting depends on the scale.
    """
    grids = plan((1, *first.planes.shape[1:]), (1, 1, 1), Recipe(levels=most, economise=False))
    levels = []
    for grid in grids:
        first, second = first.halved_to(grid), second.halved_to(grid)
        unit = (_mean_slope(first) + _mean_slope(second)) / 2
        gain = 1 / unit if unit else 0.0
        one, other = (Picture(gain * planes, known) for planes, known in (first, second))
        levels.append(Level(one, other, grid))
    return levels[::-1]


def _mean_slope(picture: Picture) -> float:
    if np.ptp(picture.planes, axis=(1, 2)).max() < _FLAT:
        return 0.0
    I_x, I_y = np.split(slopes(picture.planes) ** 2, 2)
    lengths = np.sqrt(I_x + I_y)
    if picture.known is None:
        return float(lengths.mean())
    return float((lengths * picture.known).mean() / (picture.known.mean() or 1))


def slopes(planes: np.ndarray) -> np.ndarray:
    """Each plane's slope along x, and then each one's along y, as a leaner `numpy.gradient`."""
    result = np.zeros((2, *planes.shape), np.float32)
    for axis, slope in zip((2, 1), result, strict=True):
        I, out = planes.swapaxes(0, axis), slope.swapaxes(0, axis)
        if len(I) > 1:
            np.subtract(I[2:], I[:-2], out=out[1:-1])
            slope *= 0.5
            out[0], out[-1] = I[1] - I[0], I[-1] - I[-2]
    return result.reshape(-1, *planes.shape[1:])


def differences(planes: np.ndarray) -> np.ndarray:
    """``(2, C, H, W)``: the change to the next pixel along x and along y, or 0 if there is none."""
    steps = np.zeros((2, *planes.shape), np.float32)
    np.subtract(planes[:, :, 1:], planes[:, :, :-1], out=steps[0, :, :, :-1])
    np.subtract(planes[:, 1:], planes[:, :-1], out=steps[1, :, :-1])
    return steps


def resized(field: np.ndarray, old: Grid, new: Grid) -> np.ndarray:
    """The field on another grid, in that grid's pixels: (9.4)."""
    return field if old == new else as_planes(upsample_field(as_vectors(field)[None], old, new)[0])


def as_vectors(field: np.ndarray) -> np.ndarray:
    """From ``(2, H, W)`` to ``(H, W, 2)``."""
    return np.stack(list(field), axis=-1)


def as_planes(vectors: np.ndarray) -> np.ndarray:
    """From ``(H, W, C)`` to ``(C, H, W)``."""
    return np.ascontiguousarray(np.moveaxis(vectors, -1, 0))
