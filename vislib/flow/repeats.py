"""Telling whether a match on a repeating pattern is the right repeat.

If a picture repeats with period d, the motion v has rivals that no one window can rule out::

    I(x + d) = I(x)    ⇒    E(v ± d) = E(v)            (9.11)

Only an end of the pattern can decide, so count the repeats up to it in both pictures: the third
post from the end of a fence must still be the third. Where no end is in view, or the counts
differ, the vector is ambiguous.

Section 9.7, and exercise 9.1.
"""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from vislib.flow._fast.norms import lengths
from vislib.flow._fast.patches import (
    CORRELATION,
    DOUBT,
    align_patches,
    correlations,
    gaussian_weights,
)
from vislib.flow._fast.self_similarity import central_points, short_repeats
from vislib.flow.point_status import LEAST_CORRELATION, inside
from vislib.image._fast.halving import halve
from vislib.image.pyramids import level_count

# In pixels. A search for periods is dear, so it is made at one point in each square of this side.
_PROBE_SPACING = 96
# Every point then tries this many of the nearest periods, from the squares round its own.
_LENT, _LENT_WITHIN = 4, 1.5 * _PROBE_SPACING
# A misfit is 1 − correlation. Under this one, a lookalike is close enough to be worth trying.
_REPEAT = 0.25
# A rival fits as well if its misfit is at most this many times the match's own, which noise can
# cause, plus that of a nudge of this many pixels, which interpolation can.
_NOISE_FACTOR, _NUDGE = 2.0, 0.3
# From one repeat to the next, light and perspective may add this much misfit.
_GRADUAL = 0.03
# Multiples of the misfit that is allowed: a pattern has ended in one picture at the first, and
# then also in the other at the second. The gap keeps noise from ending it in one alone.
_ENDED, _ALSO_ENDED = 2.5, 1.5
# Even in heavy noise, a window with this misfit is no repeat.
_UNRELATED = 0.7
# In pixels. Nearer the border, too little of a window is in view to show an end.
_MARGIN = 4
# A search that strays by this share of a period has found something other than the next repeat.
_STRAY = 0.25
# In pixels. A shorter period is a search that slid back to where it began.
_SHORTEST = 1.5
# Periods are parallel if the sine of the angle between them is under this.
_PARALLEL = 0.3
# In pixels. A field is tested at one point in each block, with a window that covers the block.
_BLOCK, _BLOCK_WINDOW = 16, 25
# Each search starts within a pixel or so of its answer, and needs no great precision.
_STEPS, _TOLERANCE = 6, 0.05


def ambiguous_points(
    firsts: list[np.ndarray],
    second: np.ndarray,
    points: np.ndarray,
    motion: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Which vectors may be on the wrong repeat, and how far off the nearest rival is, if any.

    `firsts` is the first picture's pyramid, and `weights` are those of a window.
    """
    ambiguous, nearest = np.zeros(len(points), bool), np.full(len(points), np.inf)
    rows, periods = _periods(firsts, points, weights)
    if len(rows) == 0:
        return ambiguous, nearest
    x, v, first = points[rows], motion[rows], firsts[0]
    noise = _NOISE_FACTOR * _fit(first, second, x, v, weights)[1]
    nudges = (np.full_like(x, _NUDGE) * (1, sign) for sign in (1, -1))
    interpolation = 1 - np.fmin(*(correlations(first, first, x, n, weights) for n in nudges))
    as_well = np.minimum(noise + interpolation, 1 - LEAST_CORRELATION)
    tied = np.zeros(len(rows), bool)
    for d in periods, -periods:  # (9.11)
        rival, misfit = _fit(first, second, x, v + d, weights)
        tied |= (misfit < as_well) & (lengths(rival - v - d) < _STRAY * lengths(d))
    if not tied.any():
        return ambiguous, nearest
    allowed = np.maximum(as_well, noise + _GRADUAL)
    kept = np.flatnonzero(tied)[_basis(rows[tied], periods[tied])]
    rows, x, v, periods, allowed = (values[kept] for values in (rows, x, v, periods, allowed))

    x, v, allowed = (np.concatenate([values, values]) for values in (x, v, allowed))
    both_ways = np.concatenate([periods, -periods])
    ends = _walk(first, second, x, x + v, both_ways, allowed, weights).reshape(2, -1)
    counted = (np.max(ends, axis=0) == 1) & (np.min(ends, axis=0) >= 0)
    ambiguous[rows[~counted]] = True
    np.minimum.at(nearest, rows, lengths(periods))
    return ambiguous, nearest


def drop_ambiguous_pixels(
    first: np.ndarray, second: np.ndarray, vectors: np.ndarray, valid: np.ndarray
) -> None:
    """Clear `valid` where a field may be on the wrong repeat, judging by one vector a block."""
    if first.ndim == 3:
        return
    firsts = [first]
    for _ in range(level_count(first.shape, 16) - 1):
        firsts.append(halve(firsts[-1], (0, 1)))
    y, x = (np.minimum(np.arange(0, n, _BLOCK) + _BLOCK // 2, n - 1) for n in valid.shape)
    samples = vectors[y[:, None], x].astype(float)
    points = np.dstack(np.meshgrid(x, y)).reshape(-1, 2).astype(float)
    weights = gaussian_weights(_BLOCK_WINDOW, 0.38 * _BLOCK_WINDOW)
    ambiguous, nearest = ambiguous_points(firsts, second, points, samples.reshape(-1, 2), weights)
    if np.isinf(nearest).all():
        return
    # A block may show no corner, or a seam between two repeats, so neighbours share the verdict.
    ambiguous = ndimage.maximum_filter(ambiguous.reshape(len(y), len(x)), 3)
    nearest = nearest.reshape(ambiguous.shape)
    for i, j in np.argwhere(ambiguous | (nearest < np.inf)).tolist():
        block = np.s_[i * _BLOCK : (i + 1) * _BLOCK, j * _BLOCK : (j + 1) * _BLOCK]
        if ambiguous[i, j]:
            valid[block] = False
        else:  # Only the sample's own repeat has been confirmed.
            valid[block] &= lengths(vectors[block] - samples[i, j]) < nearest[i, j] / 2


def _periods(
    pyramid: list[np.ndarray], points: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Indices of points, and periods that were seen near them. An index may come several times."""
    probes = central_points(points, _PROBE_SPACING, pyramid[0].shape)

    owner, d, image = np.empty(0, int), np.empty((0, 2)), pyramid[0]
    for k in reversed(range(len(pyramid))):
        if len(found := short_repeats(pyramid[k], probes / 2**k)):
            new, shift = found[:, 0].astype(int), found[:, 1:] * 2**k
            shift[~inside(probes[new] + shift, image.shape, _MARGIN)] *= -1  # −d is a period too.
            owner, d = np.append(owner, new), np.vstack([d, shift])
        if len(owner):
            d, misfit = _fit(pyramid[k], pyramid[k], probes[owner] / 2**k, d / 2**k, weights)
            d *= 2**k
    if len(owner):
        owner, d = owner[misfit < _REPEAT], d[misfit < _REPEAT]
    if len(owner) == 0:
        return owner, d
    # One lookalike is no pattern: ask for three in a row.
    further = [_fit(image, image, probes[owner], n * d, weights)[1] for n in (-1, 2)]
    good = np.flatnonzero((np.minimum(*further) < _REPEAT) & (lengths(d) > _SHORTEST))
    if len(good) == 0:
        return good, d[good]

    good = good[_basis(owner[good], d[good])]
    owner, d = owner[good], d[good]
    near = KDTree(probes[owner]).query(
        points, range(1, _LENT + 1), distance_upper_bound=_LENT_WITHIN
    )[1]
    rows, which = np.nonzero(near < len(owner))
    return rows, d[near[rows, which]]


def _basis(owner: np.ndarray, d: np.ndarray) -> np.ndarray:
    """The indices of each owner's shortest period, and of its shortest in another direction."""
    order = np.argsort(lengths(d))
    _, shortest, slot = np.unique(owner[order], return_index=True, return_inverse=True)
    a, b = d[order[shortest[slot]]], d[order]
    sine = np.abs(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / (lengths(a) * lengths(b))
    across = order[sine > _PARALLEL]
    return np.append(order[shortest], across[np.unique(owner[across], return_index=True)[1]])


def _walk(
    first: np.ndarray,
    second: np.ndarray,
    here: np.ndarray,
    there: np.ndarray,
    period: np.ndarray,
    allowed: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Go from repeat to repeat in both pictures at once, until the pattern ends in either.

    Returns 1 where it ends in both, −1 where it goes on in one, and 0 at a picture's border.
    The stride doubles until it overshoots and then halves, so a long pattern takes few steps.
    """
    x, d = np.array([here, there]), np.array([period, period])
    verdict, stride = np.zeros(len(here), int), np.ones(len(here), int)
    growth, rows = np.full(len(here), 2), np.arange(len(here))
    for _ in range(max(first.shape)):  # No straight walk is longer.
        if len(rows) == 0:
            break
        leap = d[:, rows] * stride[rows, None]
        fits = [_fit(I, I, x[k, rows], leap[k], weights) for k, I in enumerate((first, second))]
        moves, misfits = (np.array(pair) for pair in zip(*fits, strict=True))
        misfits[lengths(moves - leap) > _STRAY * lengths(d[:, rows])] = 1
        seen = inside(x[:, rows] + leap, first.shape, _MARGIN).all(axis=0)
        onward = seen & (misfits.max(axis=0) < np.minimum(_ENDED * allowed[rows], _UNRELATED))
        done = ~onward & (stride[rows] == 1)
        both_end = misfits.min(axis=0) > _ALSO_ENDED * allowed[rows]
        verdict[rows[done]] = (seen * np.where(both_end, 1, -1))[done]

        going = rows[onward]
        x[:, going] += moves[:, onward]
        d[:, going] = moves[:, onward] / stride[going, None]
        growth[rows[~onward]] = 1
        stride[rows] = np.where(onward, stride[rows] * growth[rows], stride[rows] // 2)
        rows = rows[~done]
    return verdict


def _fit(
    first: np.ndarray,
    second: np.ndarray,
    points: np.ndarray,
    start: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The motion that a short search reaches, and its misfit: 1 if the window fixes no motion."""
    motion, report = start.copy(), np.empty((len(points), 3))
    align_patches(first, second, points, motion, (weights, False, _TOLERANCE, _STEPS), report)
    return motion, np.where(report[:, DOUBT] < np.inf, 1 - report[:, CORRELATION], 1.0)
