"""Variational flow with robust penalties: smooth within a surface, and sharp at its outline.

::

    E = Σ ρ(r²) + λ ρ(|∇u|² + |∇v|²)
    r² = mean over planes F of (F₂(p + v) − F₁(p))² / (|∇F|² + ζ²)

The planes F are the slopes of each colour, which outlast a change of light (gradient constancy).
Dividing by ``|∇F|²`` puts r in pixels. After each warp r is linearised, and iteratively reweighted
least squares (IRLS) freezes the weights ρ′, which leaves equations like Horn and Schunck's::

    ρ′(r²) (M δ + m) = λ div(ρ′(|∇u|² + |∇v|²) ∇(v + δ))

Chapter 16. Brox, Bruhn, Papenberg and Weickert, "High accuracy optical flow estimation based on a
theory for warping", 2004. The medians are from Sun, Roth and Black, "Secrets of optical flow
estimation and their principles", 2010.
"""

from collections.abc import Iterator

import numpy as np

from vislib.flow._fast.filters import median
from vislib.flow._fast.grids import Grid
from vislib.flow._fast.motion_tensor import motion_tensor
from vislib.flow._fast.relaxation import relax
from vislib.flow.variational.levels import (
    Level,
    Picture,
    differences,
    pyramid_levels,
    resized,
    slopes,
)
from vislib.flow.variational.matches import starting_fields
from vislib.flow.variational.outlines import consistent, fill_from_alike, sharpen_outlines
from vislib.flow.variational.penalties import WEIGHTS
from vislib.flow.variational.settings import Variational

# ζ, as a share of the mean slope. Fainter texture is mostly noise, and counts for less.
_FAINT = 0.1
# A second frame that is fainter still is taken to be blank.
_MOST_GAIN = 1000
# Rounds of IRLS after each warp.
_REWEIGHTINGS = 2


def variational(
    first: Picture, second: Picture, greys: list[np.ndarray], settings: Variational
) -> Iterator[tuple[np.ndarray, Grid]]:
    """The field after each level, coarsest first. `greys` are the frames for `coarse_to_fine`."""
    levels = pyramid_levels(first, second, settings.levels)
    levels, forward, backward = starting_fields(levels, greys, settings)
    coarser = levels[0].grid
    for level in levels:
        forward, backward = (resized(f, coarser, level.grid) for f in (forward, backward))
        coarser, finest = level.grid, level is levels[-1]
        refined = _refine(level, forward, backward, settings, fill=not finest)
        if settings.occlusion and not finest:
            backward = _refine(level.reversed(), backward, forward, settings, fill=True)
        forward = refined
        yield forward, level.grid


def _refine(
    level: Level, field: np.ndarray, opposite: np.ndarray, settings: Variational, fill: bool
) -> np.ndarray:
    """Improve the field on one level. `opposite` leads from the second frame back to the first."""
    visible = np.ones(field.shape[1:], bool)
    if settings.occlusion:
        visible = consistent(level, field, opposite)
        if fill:
            field = fill_from_alike(field, visible, level.first.planes)
    F_1 = _constant_planes(level.first.planes, settings)
    for _ in range(settings.warps):
        warped, seen = level.warp(level.second.planes, field)
        F_2 = _constant_planes(warped, settings)
        if settings.gradient_constancy:
            F_2 *= _gain(F_1, F_2, seen)
        tensor = motion_tensor(F_1, F_2, _FAINT**2)
        field = _minimise(tensor, seen, field, settings)
        if settings.median:
            field = np.concatenate([median(plane[None, ..., None])[..., 0] for plane in field])
    if settings.weighted_median:
        field = sharpen_outlines(field, visible, level.first.planes)
    return field


def _constant_planes(colours: np.ndarray, settings: Variational) -> np.ndarray:
    """F: what a point is taken to keep as it moves."""
    return slopes(colours) if settings.gradient_constancy else colours


def _gain(F_1: np.ndarray, F_2: np.ndarray, seen: np.ndarray) -> float:
    """The factor that undoes a change of exposure. Slopes ignore an offset, but not a gain."""
    one, other = (float((abs(F[:, ::3]) * seen[::3]).sum()) for F in (F_1, F_2))
    return one / other if one > 0 and other > one / _MOST_GAIN else 1.0


def _minimise(
    tensor: np.ndarray, seen: np.ndarray, start: np.ndarray, settings: Variational
) -> np.ndarray:
    """IRLS on the energy, as it is linearised at the field `start`."""
    weight, (xx, xy, xt, yy, yt, tt), field = WEIGHTS[settings.penalty], tensor, start
    for _ in range(_REWEIGHTINGS):
        du, dv = field - start
        r_squared = abs(du * (xx * du + 2 * (xy * dv + xt)) + dv * (yy * dv + 2 * yt) + tt)
        roughness = sum(d**2 for along in differences(field) for d in along)
        trust, stiffness = seen * weight(r_squared), settings.smoothness * weight(roughness)
        field = relax(tensor, trust, stiffness, start, field, settings.iterations)
    return field
