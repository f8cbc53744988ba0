"""Horn-Schunck: the smoothest field that nearly keeps every pixel's brightness.

The energy, its Euler-Lagrange equations and Jacobi's iteration are::

    E = Σ (∇I · v + I_t)² + α Σ_links |vᵢ − vⱼ|²       (16.3)
    (∇I · v + I_t) ∇I = 4α (v̄ − v)                     (16.4)
    v ← v̄ − ∇I (∇I · v̄ + I_t) / (4α + |∇I|²)           (16.5)

v̄ is the mean of the four neighbours. Beyond the border, edge vectors repeat. The constraint holds
to about a pixel, so it is linearised again after each warp (16.12), from coarse to fine. The coarse
levels only give the start, and compare contrast and not brightness.

Sections 16.2, 16.3 and 16.7. Horn and Schunck, "Determining optical flow", 1981.
"""

from collections.abc import Iterator

import numpy as np

from vislib.flow._fast.grids import Grid
from vislib.flow._fast.jacobi import jacobi_step
from vislib.flow.contrast import normalise_contrast
from vislib.flow.variational.levels import Level, Picture, pyramid_levels, resized, slopes
from vislib.flow.variational.settings import HornSchunck

# The radius along z, y and x, as in chapter 09.
_CONTRAST_BOX = (0, 2, 2)


def horn_schunck(
    first: Picture, second: Picture, settings: HornSchunck
) -> Iterator[tuple[np.ndarray, Grid]]:
    """The field after each level of two grey pictures' pyramid, coarsest first."""
    levels = pyramid_levels(first, second, settings.levels)
    coarser = levels[0].grid
    field = np.zeros((2, *coarser.pixels[1:]), np.float32)
    for level in levels:
        field, coarser = resized(field, coarser, level.grid), level.grid
        if level is not levels[-1]:
            level = Level(_contrast(level.first), _contrast(level.second), level.grid)
        for _ in range(settings.warps):
            constraint = _linearise(level, field)  # (16.12)
            for _ in range(settings.iterations):
                field = jacobi_step(constraint, field, settings.smoothness)  # (16.5)
        yield field, level.grid


def _contrast(picture: Picture) -> Picture:
    """Local contrast (9.9). On a coarse level, a change of light would pass for fast motion."""
    return picture._replace(
        planes=normalise_contrast(picture.planes[..., None], _CONTRAST_BOX)[..., 0]
    )


def _linearise(level: Level, field: np.ndarray) -> np.ndarray:
    """I_x, I_y and I_t at the present field, such that the constraint is on the whole vector."""
    (warped,), seen = level.warp(level.second.planes, field)
    (I,), (v_x, v_y) = level.first.planes, field
    I_x, I_y = slopes((I + warped)[None] / 2)
    return np.stack([I_x, I_y, warped - I - I_x * v_x - I_y * v_y]) * np.sqrt(seen)
