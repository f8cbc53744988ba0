"""A second opinion where noise, and not wrong motion, keeps a small window from matching.

The usual tests ask for a small residual. Tracers that leave the light sheet, or shot noise round a
few beads, leave a large one at the true motion too. But noise is independent in the two pictures,
so it averages out of the product of their slopes. A wide window at half size is accepted if, along
every direction u, the slopes correlate by more than chance allows::

    uᵀ C u / uᵀ S u > 0.25,    C = Σ (∇I ∇Jᵀ + ∇J ∇Iᵀ),    S = Σ (∇I ∇Iᵀ + ∇J ∇Jᵀ)      (9.10)

That is, ``C − 0.25 S`` is positive definite. Noisy stripes fail along their length.

Section 9.7. Wide windows are the practice of particle image velocimetry (PIV): Willert and Gharib,
"Digital particle image velocimetry", 1991.
"""

from typing import NamedTuple

import numpy as np

from vislib.flow._fast.filters import window_mean
from vislib.flow._fast.grids import Grid, upsample_field
from vislib.flow._fast.norms import lengths
from vislib.flow._fast.patches import (
    CONVERGED,
    CORRELATION,
    align_patches,
    correlations,
    gaussian_weights,
    slope_products,
)
from vislib.flow._fast.warping import warp
from vislib.flow._fast.window_sums import cell_products, trace
from vislib.flow.contrast import hide_rim
from vislib.flow.lucas_kanade import LEAST_EIGENVALUE_RATIO
from vislib.flow.validity import HALF_SIZE_STRICTNESS, doubt_under, on_finer_grid, positive_definite

# Unrelated pictures seldom reach this correlation of slopes in a wide window.
CHANCE = 0.25

# By chance, n × n slopes correlate by about 1 / n. A search that hunts for a match in the noise
# seldom reaches this many times that. A window under this side could never be told from luck.
_LUCK, _LEAST_SIDE = 5.0, 13

# For points. The side of the wide window is PIV's usual one, made odd.
WIDE_WINDOW = 33
# Surroundings that correlate better are not noisy, so a point that fails there is at fault itself.
_CLEAN_WINDOW = 0.7
# A point's own window may correlate this much less than the wide one. Any worse, and it is covered.
_OWN_SHORTFALL = 0.3
# In pixels: the wide window must give one answer at half size and at full size.
_LEVELS_AGREE = 0.75

# For fields. The wide window's radius, as a multiple of the usual one.
_WIDENING = 4
# In full-size pixels: how far vectors may lie from the wide window's mean, each and on average.
_STRAY, _SCATTER = 0.7, 0.45
# A cell's own window must hold this share of the wide one's evidence, or it only lies beside it.
_OWN_SHARE = 0.5
# Noise spoils every window. If this share of the cells round about are reliable, with at most this
# doubt at half size, then a cell that fails is on an outline, or is covered.
_CLEAN_SHARE, _CLEAN_DOUBT = 0.1, 0.8
# In half-size pixels: along a shorter axis, hiding the rim would leave too little to judge.
_SPARES_A_RIM = 24
# Once contrast is normalised, weaker evidence than this may be rounding error.
_FAINTEST = 0.003
# Every picture has plain areas. The test takes time, so it waits until this share is noisy.
_WORTH_TRYING = 0.2


def only_noise(
    first: np.ndarray, second: np.ndarray, points: np.ndarray, motion: np.ndarray, window: int
) -> np.ndarray:
    """Whether each full-size window fails (9.10), so that along some direction it shows only noise.

    Noise adds to λ₂ as texture does, and alone gives a doubt of 1 to 2 pixels, however weak it is.
    """
    side = max(window, _LEAST_SIDE)
    C, S = slope_products(first, second, points, motion, side)
    (xx, xy), (_, yy) = (C - _LUCK / side * S).T
    return (xx <= 0) | (xx * yy <= xy * xy)


def match_noisy_points(
    firsts: list[np.ndarray],
    seconds: list[np.ndarray],
    points: np.ndarray,
    motion: np.ndarray,
    own_weights: np.ndarray,
    iterations: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Solve with a wide window, from `motion`, on pyramids of two or three levels.

    Returns the indices of the points that pass, their motion, and their reports at full size.
    """
    side = max(WIDE_WINDOW, len(own_weights) - 3)
    weights, rows = gaussian_weights(side, 0.38 * side), np.arange(len(points))

    def solve(k: int, start: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
        v, report = start / 2**k, np.empty((len(start), 3))
        settings = weights, False, tolerance, iterations
        align_patches(firsts[k], seconds[k], points[rows] / 2**k, v, settings, report)
        return v * 2**k, report

    for k in reversed(range(1, len(firsts))):
        motion, _ = solve(k, motion, 0.1 * k)
    C, S = slope_products(firsts[1], seconds[1], points / 2, motion / 2, side)
    smallest, largest = np.linalg.eigvalsh(C - CHANCE * S).T  # (9.10)
    rows = np.flatnonzero(smallest > HALF_SIZE_STRICTNESS * LEAST_EIGENVALUE_RATIO * abs(largest))
    v, report = solve(0, motion[rows], 0.02)
    wide = report[:, CORRELATION]
    own = correlations(firsts[0], seconds[0], points[rows], v, own_weights)
    good = (report[:, CONVERGED] == 1) & (wide < _CLEAN_WINDOW) & (own > wide - _OWN_SHORTFALL)
    good &= np.hypot(*(v - motion[rows]).T) < _LEVELS_AGREE
    return rows[good], v[good], report[good]


class Level(NamedTuple):
    """One level of a dense search, as it ended. The pictures' contrast may be normalised."""

    first: np.ndarray
    second: np.ndarray
    field: np.ndarray
    sums: np.ndarray
    grid: Grid


def match_noisy_cells(
    half: Level, field: np.ndarray, reliable: np.ndarray, grid: Grid
) -> np.ndarray:
    """The full-size cells, in noisy areas, whose vector agrees with a wide window that passes."""
    steps = np.multiply(half.grid.scale, half.grid.cell) // grid.cell
    clean = reliable[:: steps[0], :: steps[1], :: steps[2]]
    clean = clean & doubt_under(_CLEAN_DOUBT, half.sums, half.field)
    noisy = _wide_mean(clean[..., None].astype(np.float32), half.grid)[..., 0] < _CLEAN_SHARE
    if noisy.mean() < _WORTH_TRYING:
        return np.zeros_like(reliable)
    # The field was free to chase chance matches, so it is its local mean that is tested.
    motion, scatter = _wide_motion(half)
    passes = noisy & (scatter < _SCATTER) & _slopes_correlate(half, motion)
    agrees = lengths(field - upsample_field(motion, half.grid, grid)) < _STRAY
    return agrees & on_finer_grid(passes, half.grid, grid)


def _wide_motion(half: Level) -> tuple[np.ndarray, np.ndarray]:
    """Each wide window's mean vector, and the mean distance from it in full-size pixels."""
    weight = trace(half.sums)[..., None] ** 2 + np.float32(1e-12)  # Empty background has no say.
    total = _wide_mean(weight, half.grid)
    motion = _wide_mean(weight * half.field, half.grid) / total
    scatter = _wide_mean(weight * lengths(half.field - motion)[..., None], half.grid) / total
    return motion, 2 * scatter[..., 0]


def _slopes_correlate(half: Level, motion: np.ndarray) -> np.ndarray:
    """Where (9.10) holds, and the cell's own window has its share of the evidence."""
    first, second, grid, still = half.first, half.second, half.grid, np.zeros_like(motion)
    sides = zip(grid.contrast_radius, grid.pixels, strict=True)
    rim = tuple(r if size >= _SPARES_A_RIM else 0 for r, size in sides)
    hide_rim(first, rim)
    hide_rim(second, rim)
    # The tensors of (I + J) / 2 and of (I − J) / 2 differ by C / 2, and add up to S / 2.
    warped = warp(second, motion, grid.cell)
    alike = cell_products(first, warped, still, grid.cell, symmetric=True)
    unlike = cell_products(first, -warped, still, grid.cell, symmetric=True)
    C, S = alike - unlike, alike + unlike
    own = window_mean(trace(C)[..., None], grid.radius)
    has_share = (own > _OWN_SHARE * _wide_mean(own, grid) + _FAINTEST)[..., 0]
    return has_share & positive_definite(_wide_mean(C - CHANCE * S, grid))  # (9.10)


def _wide_mean(values: np.ndarray, grid: Grid) -> np.ndarray:
    radius = (min(_WIDENING * r, n) for r, n in zip(grid.radius, grid.shape, strict=True))
    return window_mean(values, tuple(radius))
