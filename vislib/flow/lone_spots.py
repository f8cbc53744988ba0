"""Telling whether a lone bead was matched to itself, or to another that looks the same.

On a blank ground the coarse windows show only the bead again, so they confirm any match. The
evidence lies with the other beads. If they are strewn at random, n over an area S, one comes
within a distance e of a given place with a probability of about::

    p = n π e² / S

A match stands if the nearest beads find partners too closely for that, either by moving with it or
by hardly moving at all.

Section 9.7. Crocker and Grier, "Methods of digital video microscopy for colloidal studies", 1996,
link particles only when their steps are short beside their spacing.
"""

import numpy as np

from vislib.flow._fast.neighbours import nearest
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
        alone = spot_contrasts(firsts[k], points.take(rows, 0) / 2**k, _ALONE) > 0
        lone, rows = rows[alone], rows[~alone]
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


def _spots(level: np.ndarray, examples: np.ndarray, scale: int) -> np.ndarray:
    """The places, at full size, of a level's spots that are not faint beside the `examples`."""
    least = _FAINT * spot_contrasts(level, examples / scale, _DISTINCT).mean()
    places = extremes(level)
    return scale * places[spot_contrasts(level, places, _DISTINCT) > least]


def _chance(
    before: np.ndarray, after: np.ndarray, x: np.ndarray, v: np.ndarray, u: np.ndarray, size: float
) -> np.ndarray:
    """How easily unrelated spots would agree as well with each motion v, where u was expected."""
    r, index = nearest(before, x, _WITNESSES + 1)
    r = np.array([r, nearest(after, x + v, _WITNESSES + 1)[0]])
    others = (r > size) & (r < np.inf)  # A spot within `size` is the point's own.
    # The k-th nearest spot lies at r² = k S / (n π), on average.
    ranks, squares = (values.sum((0, 2), where=others) for values in (others.cumsum(axis=2), r**2))
    crowding = ranks / np.maximum(squares, 1)
    witnesses = before[index] if len(before) else np.zeros((*index.shape, 2))

    def surprise(misses: np.ndarray) -> np.ndarray:
        p = crowding * misses.T.clip(_PRECISION, 1e9) ** 2
        return np.minimum(p / _TELLING, 1).T

    def testimony(move: np.ndarray) -> np.ndarray:
        misses, _ = nearest(after, (witnesses + move[:, None]).reshape(-1, 2), 1)
        return surprise(misses.reshape(index.shape)).prod(axis=1, where=others[0])

    # If the others stay, the point's own step must be short, and shorter than theirs to its end.
    step, theirs = lengths(v - u), lengths(witnesses + (u - v - x)[:, None])
    own = surprise(step)
    short = (own < 1) & (step < theirs.min(axis=1, where=others[0], initial=np.inf))
    return np.minimum(testimony(v), np.where(short, own * testimony(u), 1))
