"""Dense Lucas-Kanade from coarse to fine, for pictures and volumes. A picture has one slice.

Each level starts from the one above, and then warps and solves a few times::

    v_ℓ = 2 v_ℓ₊₁ + δ_ℓ                     (9.4)
    (M + α Id) w = −Aᵀb + α v̄               (9.8)

Sections 9.2 and 9.5. Lucas and Kanade, 1981; the median between warps is from Sun, Roth and Black,
"Secrets of optical flow estimation and their principles", 2010.
"""

from collections.abc import Callable

import numpy as np

from vislib.flow._fast.filters import Lengths, median, window_mean
from vislib.flow._fast.grids import Grid, plan, pyramid_on, upsample_field
from vislib.flow._fast.warping import warp
from vislib.flow._fast.window_sums import cell_products, gradient_strength
from vislib.flow.contrast import hide_rim, normalise_contrast
from vislib.flow.gaps import has_holes, hide_dents
from vislib.flow.lucas_kanade import solve_windows
from vislib.flow.noisy_matches import Level, match_noisy_cells
from vislib.flow.patch_match import propagate
from vislib.flow.recipes import Recipe
from vislib.flow.validity import cells_with_data, reliable_cells, textured_cells, valid_pixels

# Once contrast is normalised, any real texture has a mean squared gradient above this.
_LEAST_STRENGTH = 0.1


def coarse_to_fine(
    pair: list[np.ndarray],
    dimensions: int,
    spacing: Lengths,
    recipe: Recipe,
    report: Callable[[np.ndarray], None] | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The vectors ``(D, H, W, dimensions)``, in pixels, and their validity.

    `pair` holds two ``(D, H, W)`` float32 arrays, with NaN in any holes, and is emptied to free
    them early. `spacing` is ``(z, y, x)``. `report` is given each level's vectors, at full size.
    """
    full = Grid(pair[0].shape)
    grids = plan(full.pixels, spacing, recipe)
    holes = any(map(has_holes, pair))
    firsts, seconds = (pyramid_on(pair.pop(0)[..., None], grids) for _ in range(2))
    coarser, textured, half = grids[-1], np.array(True), None
    field = np.zeros((*coarser.shape, dimensions), np.float32)
    for level, grid in reversed(list(enumerate(grids))):
        field, coarser = upsample_field(field, coarser, grid), grid  # (9.4)
        if recipe.normalise:
            for pyramid in firsts, seconds:
                pyramid[-1] = normalise_contrast(pyramid[-1], grid.contrast_radius)  # (9.9)
                if level == 0:  # A coarse level has no rim to spare.
                    hide_rim(pyramid[-1], grid.contrast_radius)
        briefly = recipe.economise and level == 0 and len(grids) > 1
        field, sums, damping = _refine(firsts[-1], seconds[-1], field, grid, recipe, briefly)
        if recipe.judge_widely and level == 1:
            textured = textured_cells(sums, field, grid, grids[0])
            for pyramid in (firsts, seconds) if holes else ():
                hide_dents(pyramid[1], pyramid[0])
            half = Level(firsts[-1], seconds[-1], field, sums, grid)
        if holes and level == 0:
            seen = firsts[-1], seconds[-1], field, grid
            textured = textured & cells_with_data(*seen, widely=recipe.judge_widely)
        del firsts[-1], seconds[-1]
        if report:
            report(upsample_field(field, grid, full).copy())
    reliable = reliable_cells(sums, field, grid, damping, widely=recipe.judge_widely)
    del sums
    if half:
        reliable |= match_noisy_cells(half, field, reliable, grid)
    vectors = upsample_field(field, grid, full)
    return vectors, valid_pixels(reliable & textured, grid.cell, vectors)


def _refine(
    first: np.ndarray,
    second: np.ndarray,
    field: np.ndarray,
    grid: Grid,
    recipe: Recipe,
    briefly: bool,
) -> tuple[np.ndarray, np.ndarray, float]:
    """Improve the field on one level. Also returns the last window sums, and the damping."""
    count = (recipe.iterations + 1) // 2 if briefly else recipe.iterations
    for iteration in range(count):
        if recipe.propagate and not briefly and iteration == count // 2:
            propagate(first, second, field, grid.cell, grid.radius)
        sums = cell_products(
            first, warp(second, field, grid.cell), field, grid.cell, symmetric=recipe.symmetric
        )
        sums = window_mean(sums, grid.radius)
        if iteration == 0:
            least = _LEAST_STRENGTH if recipe.normalise else 0.0
            damping = recipe.damping * max(gradient_strength(sums), least)
        field = solve_windows(sums, window_mean(field, grid.radius), damping)  # (9.8)
        if recipe.median:
            field = median(field)
    return field, sums, damping
