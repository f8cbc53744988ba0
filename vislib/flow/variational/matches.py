"""A start for variational flow, which only walks downhill, and so needs the right valley.

A pyramid loses whatever is small and fast. So the start is chapter 09's field, and each vector that
matches poorly is searched for again, over the whole picture. PatchMatch does that by propagation
and random search, on histograms of oriented gradients at quarter size::

    v(p) = argmin over d of |D₂(p + d) − D₁(p)|₁        (16.14)

Section 16.8. Brox and Malik, "Large displacement optical flow", 2011; Hu, Song and Li, "Efficient
coarse-to-fine PatchMatch for large displacement optical flow", 2016.
"""

import numpy as np

from vislib.flow._fast.grids import Grid
from vislib.flow._fast.random_search import search_matches
from vislib.flow.coarse_to_fine import coarse_to_fine
from vislib.flow.recipes import Recipe
from vislib.flow.variational.levels import Level, Picture, as_planes, resized, slopes
from vislib.flow.variational.settings import Variational

# A search would gladly take a lookalike, so descriptors must differ by this share of their size.
_POOR = 0.15
# Sweeps of PatchMatch, in turn down and up the picture.
_SWEEPS = 8
# A descriptor is 3 × 3 histograms that lie this many pixels apart.
_SPACING = 2
# Its entries are scaled to about this mean, which fits a byte, unless they are as faint as noise.
_MEAN_ENTRY, _FAINT = 50, 0.3


def starting_fields(
    levels: list[Level], greys: list[np.ndarray], settings: Variational
) -> tuple[list[Level], np.ndarray, np.ndarray]:
    """The levels that are left to refine, and the forward and backward fields on the coarsest."""
    if not settings.match:
        still = np.zeros((2, *levels[0].grid.pixels[1:]), np.float32)
        return levels, still, still
    levels = levels[-3:]
    coarse, full = levels[0], levels[-1]
    fields = [_lucas_kanade(pair, settings.levels) for pair in (greys, greys[::-1])]
    starts = np.stack([resized(field, full.grid, coarse.grid) for field in fields])
    if len(levels) == 3:
        ways = levels[1], levels[1].reversed()
        D = np.stack([_descriptors(way.first.planes, coarse.grid) for way in ways])
        costs = [
            _cost_to_beat(own, way, resized(field, full.grid, way.grid), coarse.grid)
            for own, way, field in zip(D, ways, fields, strict=True)
        ]
        starts = search_matches(D, starts, np.stack(costs), _SWEEPS)  # (16.14)
    return levels, starts[0], starts[1]


def _cost_to_beat(D: np.ndarray, level: Level, field: np.ndarray, coarse: Grid) -> np.ndarray:
    """The cost of each vector that is to be searched for again, and 0 for the others.

    It is found by warping. Rounding the vector would let a repeat of a pattern win.
    """
    warped, seen = level.warp(level.second.planes.mean(axis=0, keepdims=True), field)
    cost = abs(D.astype(np.int16) - _descriptors(warped, coarse)).sum(axis=-1)
    poor = cost > _POOR * _MEAN_ENTRY * D.shape[-1]
    has_match = Picture(seen[None]).halved_to(coarse).planes[0] > 0.5
    return cost * (poor & has_match)


def _lucas_kanade(greys: list[np.ndarray], levels: int | None) -> np.ndarray:
    pair = [grey[None] for grey in greys]
    return as_planes(coarse_to_fine(pair, 2, (1.0, 1.0, 1.0), Recipe(levels=levels))[0][0])


def _descriptors(colours: np.ndarray, coarse: Grid) -> np.ndarray:
    """``(h, w, 72)`` bytes for the pixels of the next level: 9 histograms of 8 directions."""
    I_x, I_y = slopes(colours.mean(axis=0, keepdims=True))
    along = np.stack([I_x, I_y, (I_x + I_y) * 0.5**0.5, (I_x - I_y) * 0.5**0.5])
    votes = Picture(np.maximum(np.concatenate([along, -along]), 0))
    _, height, width = coarse.pixels
    # The root keeps one bold edge from deciding the match.
    histograms = np.sqrt(votes.halved_to(coarse).planes)
    padded = np.pad(np.moveaxis(histograms, 0, -1), [(_SPACING,)] * 2 + [(0,)], "edge")
    offsets = 0, _SPACING, 2 * _SPACING
    D = np.concatenate([padded[i:, j:][:height, :width] for i in offsets for j in offsets], axis=-1)
    D *= _MEAN_ENTRY / (D.mean(axis=-1, keepdims=True) + _FAINT)
    return np.minimum(D, 255).astype(np.uint8, order="C")
