"""Where a smooth field is borne out by the pictures, and is not just filled in.

A smoothness term gives every pixel a vector, whatever it shows. So the finished field is put to
the tests of chapter 09: the doubt of each window (8.8), edges at half size, wide windows where
there is noise (9.10), and repeats (9.11). The window's own answer must also agree with the vector.

Section 16.9.
"""

import numpy as np

from vislib.flow._fast.filters import window_mean
from vislib.flow._fast.grids import Grid, plan, pyramid_on, upsample_field
from vislib.flow._fast.norms import lengths
from vislib.flow._fast.warping import warp
from vislib.flow._fast.window_sums import cell_products, gradient_strength
from vislib.flow.contrast import hide_rim, normalise_contrast
from vislib.flow.gaps import has_holes
from vislib.flow.lucas_kanade import solve_windows
from vislib.flow.noisy_matches import Level, match_noisy_cells
from vislib.flow.recipes import Recipe
from vislib.flow.repeats import drop_ambiguous_pixels
from vislib.flow.validity import cells_with_data, reliable_cells, textured_cells, valid_pixels

_WINDOWS = Recipe(levels=2)
# Added to each misfit, once contrast is normalised, so that rounding does not pass for texture.
_LEAST_MISFIT = 0.003
# In pixels. Those tests suppose that a vector is its window's own answer, so it must be this near.
_AGREES = 0.4
# A search of the whole picture finds noisy matches for a hundredth of an unrelated one.
_BY_CHANCE = 0.03
# In pixels. One lucky patch can be this large, which is much of a small picture.
_LUCKY_PATCH = 25 * 25


def supported_pixels(I: np.ndarray, J: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Which of the ``(H, W, 2)`` vectors pass. The grey pictures have NaN in any holes."""
    grids = plan((1, *I.shape), (1, 1, 1), _WINDOWS)
    firsts, seconds = (pyramid_on(picture[None, ..., None], grids) for picture in (I, J))
    full, *halves = (
        _windows(first, second, vectors[None], grid)
        for first, second, grid in zip(firsts, seconds, grids, strict=True)
    )
    floor = max(_WINDOWS.damping * gradient_strength(full.sums), _LEAST_MISFIT)
    reliable = reliable_cells(full.sums, full.field, full.grid, floor, widely=True)
    own = solve_windows(window_mean(full.sums, full.grid.radius), full.field, floor)
    reliable &= lengths(own - full.field) < _AGREES
    for half in halves:
        noisy = match_noisy_cells(half, full.field, reliable, full.grid)
        if noisy.mean() > max(_BY_CHANCE, _LUCKY_PATCH / I.size):
            reliable |= noisy
        reliable &= textured_cells(half.sums, half.field, half.grid, full.grid)
    if has_holes(I) or has_holes(J):
        reliable &= cells_with_data(full.first, full.second, full.field, full.grid, widely=True)
    valid = valid_pixels(reliable, full.grid.cell, vectors[None])[0]
    drop_ambiguous_pixels(I, J, vectors, valid)
    return valid


def _windows(first: np.ndarray, second: np.ndarray, vectors: np.ndarray, grid: Grid) -> Level:
    """The sums of every window on one level, at the given full-size vectors."""
    first, second = (normalise_contrast(I, grid.contrast_radius) for I in (first, second))
    full_size = grid.pixels == vectors.shape[:3]
    if full_size:
        hide_rim(first, grid.contrast_radius)
        hide_rim(second, grid.contrast_radius)
    field = upsample_field(vectors, Grid(vectors.shape[:3]), grid)
    # Half size is where edges are found. A wavy field could bend the second frame's into corners.
    warped = warp(second, field, grid.cell)
    sums = cell_products(first, warped, field, grid.cell, symmetric=full_size)
    return Level(first, second, field, window_mean(sums, grid.radius), grid)
