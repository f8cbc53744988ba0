"""Telling whether a lone bead was matched to itself, or to another that looks the same.

On a blank ground the coarse windows show only the bead again, so they confirm any match. The
evidence lies with the other beads. If they are strewn at random, ρ to a unit of area, one comes
within a distance e of a given place with a probability of about::

    p = ρ π e²

A match stands if the nearest beads find partners too closely for that, either by moving with it or
by hardly moving at all.

Section 9.7. Crocker and Grier, "Methods of digital video microscopy for colloidal studies", 1996,
link particles only when their steps are short beside their spacing.
"""

import numpy as np
from scipy.spatial import KDTree

from vislib.flow._fast.norms import lengths
from vislib.flow._fast.patches import correlations
from vislib.flow._fast.spots import extremes, spot_contrasts
from vislib.flow.point_status import LEAST_SUPPORT

# Spots up to about 40 pixels across show on these levels.
_LEVELS = (1, 2, 3)
# How much the ground round a spot may vary, as a share of its contrast: for the spot to be alone,
# and for it to count as a witness.
_ALONE, _DISTINCT = 0.12, 0.2
# In pixels. A shorter step has not left its own spot.
_SHORT_STEP = 2.0
# If a window that reaches this many steps each way matches as a whole, no other spot objects.
_REACH = 6
# A spot with under this share of the contrast is no lookalike.
_FAINT = 0.25
_WITNESSES = 5
# A partner counts as evidence only if it is nearer than chance brings one this often.
_TELLING = 0.2
# The match stands if the product of the p / _TELLING is under this.
_CHANCE = 0.01
# In pixels: how well a spot's place is known.
_PRECISION = 0.5


def mistakable_spots(
    firsts: list[np.ndarray],
    seconds: list[np.ndarray],
    points: np.ndarray,
    motion: np.ndarray,
    expected: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Which points lie on a spot whose match may be a lookalike, given both pictures' pyramids.

    `expected` is the motion that each search began with, and `weights` are those of a window.
    """
    steps = lengths(motion - expected)
    mistakable, rows = np.zeros(len(points), bool), np.flatnonzero(steps > _SHORT_STEP)
    for k in _LEVELS[: len(firsts) - 1]:
        contrast = spot_contrasts(firsts[k], points[rows] / 2**k, _ALONE)
        lone, rows, contrast = rows[contrast > 0], rows[contrast == 0], contrast[contrast > 0]
        if len(lone) == 0:
            continue
        lone = lone[~_confirmed(firsts, seconds, points[lone], motion[lone], steps[lone], weights)]
        if len(lone) == 0:
            continue
        x, v = points[lone], motion[lone]
        spots = _spots(firsts[k], x, 2**k), _spots(seconds[k], x + v, 2**k)
        mistakable[lone] = _chance(*spots, x, v, expected[lone], 2 * 2**k) > _CHANCE
    return mistakable


def _confirmed(
    firsts: list[np.ndarray],
    seconds: list[np.ndarray],
    points: np.ndarray,
    motion: np.ndarray,
    steps: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Whether all that lies within `_REACH` steps has the same motion."""
    radius = (len(weights) - 3) / 2
    levels = np.ceil(np.log2(_REACH * steps / radius)).clip(0).astype(int)
    rho = np.zeros(len(points))
    for k in set(levels[levels < len(firsts)].tolist()):
        at = levels == k
        rho[at] = correlations(firsts[k], seconds[k], points[at] / 2**k, motion[at] / 2**k, weights)
    return rho > LEAST_SUPPORT


def _spots(level: np.ndarray, examples: np.ndarray, scale: int) -> KDTree:
    """The places, at full size, of a level's spots that are not faint beside the `examples`."""
    places = extremes(level)
    least = _FAINT * np.median(spot_contrasts(level, examples / scale, _DISTINCT))
    return KDTree(scale * places[spot_contrasts(level, places, _DISTINCT) > least])


def _chance(
    before: KDTree, after: KDTree, x: np.ndarray, v: np.ndarray, expected: np.ndarray, size: float
) -> np.ndarray:
    """How easily unrelated spots would agree as well with each match from x to x + v."""
    (r, index), (r_after, _) = (
        tree.query(at, _WITNESSES + 1) for tree, at in ((before, x), (after, x + v))
    )
    others = (r > size) & (r < np.inf)  # A spot within `size` is the point's own.
    distances = np.hstack([r, r_after])
    counted = (distances > size) & (distances < np.inf)
    # ρπ, from the mean squared distance of n spots, which is (n + 1) / (2 ρπ) in each picture.
    n = counted.sum(axis=1)
    density = (
        n * (n / 2 + 1) / 2 / np.maximum((np.where(counted, distances, 0) ** 2).sum(axis=1), 1)
    )
    witnesses = np.vstack([before.data, (0, 0)])[index]

    def surprise(misses: np.ndarray) -> np.ndarray:
        p = density * np.clip(misses.T, _PRECISION, 1e9) ** 2
        return np.minimum(p / _TELLING, 1).T

    along, still = (
        surprise(after.query(witnesses + move[:, None])[0]).prod(axis=1, where=others)
        for move in (v, expected)
    )
    step = lengths(v - expected)
    nearer = (others & (lengths(witnesses + (expected - x - v)[:, None]) < step[:, None])).any(
        axis=1
    )
    own = surprise(step)
    return np.minimum(along, np.where(nearer | (own == 1), 1, still * own))
