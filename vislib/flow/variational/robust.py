"""Variational flow with robust penalties: smooth within a surface, and sharp at its outline.

::

    E = Σ ρ(r) + α ρ(|∇v|),    with |∇v|² = |∇v_x|² + |∇v_y|²           (16.8)
    r² = mean over planes F of (F₂(p + v) − F₁(p))² / (|∇F|² + ζ²)      (16.13)

The planes F are the slopes of each colour, which outlast a change of light (gradient constancy).
Dividing by ``|∇F|²`` puts r in pixels. After each warp r is linearised (16.12), and iteratively
reweighted least squares (IRLS) freezes the weights w (16.10). That leaves equations like Horn and
Schunck's, which successive over-relaxation solves (16.7)::

    w(r) (M δ + m) = α div(w(|∇v|) ∇(v + δ))

Here δ is the change of the field, and ``M δ + m`` is half the derivative of the linearised r².
The start is found in `matches`, and outlines are mended in `outlines`.

Sections 16.6 to 16.8. Brox, Bruhn, Papenberg and Weickert, "High accuracy optical flow estimation
based on a theory for warping", 2004. Dividing the residual is from Zimmer, Bruhn and Weickert,
"Optic flow in harmony", 2011.
"""

from collections.abc import Iterator

import numpy as np

from vislib.flow._fast.filters import window_mean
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

# ζ is this share of the mean slope, or this many times the noise. Fainter texture counts for less.
_FAINT, _NOISE = 0.1, 2.0
# A vector that comes home is kept if the weighted median's would fit this many times as badly.
_WORSE = 1.5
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
        refined = _refine(level, forward, backward, settings, coarse=not finest)
        if settings.occlusion and not finest:
            backward = _refine(level.reversed(), backward, forward, settings, coarse=True)
        forward = refined
        yield forward, level.grid


def _refine(
    level: Level, field: np.ndarray, opposite: np.ndarray, settings: Variational, coarse: bool
) -> np.ndarray:
    """Improve the field on one level. `opposite` leads from the second frame back to the first."""
    colours, visible = level.first.planes, np.ones(field.shape[1:], bool)
    if settings.occlusion:
        visible = consistent(level, field, opposite)
        if coarse:
            field = fill_from_alike(field, visible, colours)
    F_1 = _constant_planes(colours, settings)
    for _ in range(settings.warps):
        F_2, seen = _warp(level, field, F_1, settings)
        tensor = motion_tensor(F_1, F_2, _faint(F_1, F_2, seen) ** 2)  # (16.13)
        field = _minimise(tensor, seen, field, settings)
    if not settings.weighted_median:
        return field
    sharp = sharpen_outlines(field, visible, colours)  # (16.15)
    if coarse:  # Here a whole thing may be smaller than the median's window, and be outvoted.
        before, after = (_misfit(F_1, _warp(level, f, F_1, settings)[0]) for f in (field, sharp))
        sharp = np.where(visible & (after > _WORSE * before), field, sharp)
    return sharp


def _constant_planes(colours: np.ndarray, settings: Variational) -> np.ndarray:
    """F: what a point is taken to keep as it moves."""
    return slopes(colours) if settings.gradient_constancy else colours


def _warp(
    level: Level, field: np.ndarray, F_1: np.ndarray, settings: Variational
) -> tuple[np.ndarray, np.ndarray]:
    """F₂(p + v), and where it is seen. Slopes ignore an offset; a gain has to be undone."""
    warped, seen = level.warp(level.second.planes, field)
    F_2 = _constant_planes(warped, settings)
    if settings.gradient_constancy:
        one, other = (float((abs(F[:, ::3]) * seen[::3]).sum()) for F in (F_1, F_2))
        if 0 < one < _MOST_GAIN * other:
            F_2 *= one / other
    return F_2, seen


def _faint(F_1: np.ndarray, F_2: np.ndarray, seen: np.ndarray) -> float:
    """ζ. The median residual, here of a sparse sample, measures the noise."""
    residuals = abs(F_2[:, ::5, ::5] - F_1[:, ::5, ::5])[:, seen[::5, ::5] > 0]
    return max(_FAINT, _NOISE * float(np.median(residuals)) if residuals.size else 0.0)


def _misfit(F_1: np.ndarray, F_2: np.ndarray) -> np.ndarray:
    """The mean residual of the 3 × 3 pixels round each."""
    return window_mean(abs(F_2 - F_1).mean(axis=0)[None, ..., None], (0, 1, 1))[0, ..., 0]


def _minimise(
    tensor: np.ndarray, seen: np.ndarray, start: np.ndarray, settings: Variational
) -> np.ndarray:
    """IRLS on the energy, as it is linearised at the field `start`."""
    weight, (xx, xy, xt, yy, yt, tt), field = WEIGHTS[settings.penalty], tensor, start
    for _ in range(_REWEIGHTINGS):
        du, dv = field - start
        r_squared = abs(du * (xx * du + 2 * (xy * dv + xt)) + dv * (yy * dv + 2 * yt) + tt)
        roughness = (differences(field) ** 2).sum(axis=(0, 1))
        trust = seen * weight(r_squared)  # (16.10)
        stiffness = settings.smoothness * weight(roughness)
        field = relax(tensor, trust, stiffness, start, field, settings.iterations)  # (16.7)
    return field
