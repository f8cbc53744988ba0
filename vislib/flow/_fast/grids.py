"""The levels of a search from coarse to fine: their sizes, their cells and their windows."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vislib.flow._fast.filters import Lengths, PerAxis
from vislib.flow._fast.warping import resample
from vislib.flow.gaps import has_holes
from vislib.flow.recipes import Recipe
from vislib.image._fast.halving import halve
from vislib.image.missing import halve_with_holes

_SMALLEST_SIDE = 8
# An axis whose voxels are longer than this, as a multiple of the shortest, waits for the others.
_NEARLY_CUBIC = 1.5
# These levels hold nearly all the pixels, so only they are worth dividing into cells.
_LEVELS_WITH_CELLS = 3
_ONE, _AXES = (1, 1, 1), (0, 1, 2)


class Grid(NamedTuple):
    """Where the vectors of one level lie. Each member has one number for z, y and x."""

    pixels: PerAxis  # the level's shape
    scale: PerAxis = _ONE  # full-size pixels in one of the level's
    cell: PerAxis = _ONE  # the level's pixels in one cell
    radius: PerAxis = _ONE  # of a window, in cells
    contrast_radius: PerAxis = _ONE  # of the box that contrast is measured in, in pixels

    @property
    def shape(self) -> PerAxis:
        return tuple(-(-size // cell) for size, cell in zip(self.pixels, self.cell, strict=True))


@lru_cache(maxsize=16)
def plan(pixels: PerAxis, spacing: Lengths, recipe: Recipe) -> list[Grid]:
    """The grids, finest first. An axis is halved while it is long enough and its voxels short."""
    grids: list[Grid] = []
    scale: PerAxis = _ONE
    while True:
        lengths = [spacing[a] * scale[a] for a in _AXES]
        long_axes = [a for a in _AXES if pixels[a] >= 2 * _SMALLEST_SIDE - 1]
        # On the top level no axis is long, and the voxels are taken for cubes.
        shortest = min((lengths[a] for a in long_axes), default=max(lengths))
        factor = tuple(
            1 + (a in long_axes and lengths[a] <= _NEARLY_CUBIC * shortest) for a in _AXES
        )
        cell = factor if recipe.economise and len(grids) < _LEVELS_WITH_CELLS else _ONE
        # Full size is the noisiest level, so the brief work there gets a wider window.
        reach = recipe.window / 2 + (2 if recipe.economise and not grids else 0)
        fineness = [min(shortest / length, 1) for length in lengths]
        radius = tuple(max(int(reach * fineness[a] / cell[a]), 1) for a in _AXES)
        contrast = tuple(round(fineness[a] * (2 if grids or a in long_axes else 1)) for a in _AXES)
        grids.append(Grid(pixels, scale, cell, radius, contrast))
        if len(grids) == recipe.levels or not long_axes:
            return grids
        pixels = tuple(-(-pixels[a] // factor[a]) for a in _AXES)
        scale = tuple(scale[a] * factor[a] for a in _AXES)


def pyramid_on(image: np.ndarray, grids: list[Grid]) -> list[np.ndarray]:
    """The image at the size of each grid."""
    levels, step = [image], halve_with_holes if has_holes(image) else halve
    for grid in grids[1:]:
        axes = [a for a in _AXES if grid.pixels[a] < levels[-1].shape[a]]
        levels.append(step(levels[-1], axes))
    return levels


def upsample_field(field: np.ndarray, old: Grid, new: Grid) -> np.ndarray:
    """The field on a finer grid, in that grid's pixels."""
    if (old.scale, old.cell) == (new.scale, new.cell):
        return field
    # The centre of cell i lies at scale · (cell · i + (cell - 1) / 2) in the full-size picture.
    gain = [a / b for a, b in zip(old.scale, new.scale, strict=True)]
    axes = list(zip(gain, old.cell, new.cell, strict=True))
    origin = tuple(((c_new - 1) / g - (c_old - 1)) / (2 * c_old) for g, c_old, c_new in axes)
    step = tuple(c_new / (g * c_old) for g, c_old, c_new in axes)
    return resample(field, new.shape, origin, step, tuple(gain))
