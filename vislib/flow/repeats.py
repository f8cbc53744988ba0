"""Telling whether a match on a repeating pattern is the right repeat.

If a picture repeats with period d, the motion v has rivals that no one window can rule out::

    I(x + d) = I(x)    ⇒    E(v ± d) = E(v)            (9.11)

Only an end of the pattern can decide, so count the repeats up to it in both pictures: the third
post from the end of a fence must still be the third. Where no end is in view, or the counts
differ, the vector is ambiguous. The outline of a mask is no end. Volumes are treated alike.

Section 9.7, and exercise 9.1.
"""

from collections.abc import Iterable

import numpy as np
from scipy import ndimage

from vislib.flow._fast.cubes import align_cubes, cube_weights
from vislib.flow._fast.neighbours import nearest
from vislib.flow._fast.norms import lengths
from vislib.flow._fast.patches import (
    CORRELATION,
    DOUBT,
    align_patches,
    correlations,
    gaussian_weights,
)
from vislib.flow._fast.self_similarity import central_points, short_repeats, short_repeats_in_data
from vislib.flow.gaps import has_holes
from vislib.flow.point_status import LEAST_CORRELATION
from vislib.image._fast.halving import halve
from vislib.image.missing import halve_with_holes
from vislib.image.pyramids import level_count

# In pixels. A search for periods is dear, so it is made at one point in each square or cube of
# this side, by the number of dimensions.
_PROBE_SPACING = {2: 96, 3: 64}
# Every point then tries this many of the nearest periods, for each dimension, from within
# this many squares.
_LENT, _LENT_WITHIN = 2, 1.5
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
# In pixels. A shorter period is a search that slid back to where it began, or along a tube.
_SHORTEST = {2: 1.5, 3: 3.0}
# Periods are parallel if the sine of the angle between them is under this.
_PARALLEL = 0.3
# In pixels. A field is tested at one point in each block, with a window that covers the block.
_BLOCK, _BLOCK_WINDOW = 16, 25
# A cube of this side holds twice as many samples already.
_CUBE_WINDOW = 11
# In voxels. Halving so short an axis would leave too little for a patch.
_THINNEST = 12
# In voxels. A search that strays further has slid to another bead, which is no repeat.
_CUBE_SLACK = 2.0
# In a volume a period is tried at this many points, and must hold at over this share of them.
_WITNESSES, _AGREEING = 16, 0.4
# In voxels. A point so near to either lookalike only shows the same two again.
_SAME_BEAD = 6.0
# Each search starts within a pixel or so of its answer, and needs no great precision.
_STEPS, _TOLERANCE = 6, 0.05


def ambiguous_points(
    firsts: list[np.ndarray],
    second: np.ndarray,
    points: np.ndarray,
    motion: np.ndarray,
    weights: np.ndarray,
    *,
    holes: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Which vectors may be on the wrong repeat, and how far off the nearest rival is, if any.

    `firsts` is the first picture's pyramid, which may have `holes`. `weights` are a window's.
    """
    ambiguous, shortest = np.zeros(len(points), bool), np.full(len(points), np.inf)
    rows, periods = _periods(firsts, points, weights, holes)
    if len(rows) == 0:
        return ambiguous, shortest
    x, v, first = points[rows], motion[rows], firsts[0]
    noise = _NOISE_FACTOR * _fit(first, second, x, v, weights)[1]
    as_well = np.minimum(noise + _nudged_misfit(first, x, weights), 1 - LEAST_CORRELATION)
    tied = np.zeros(len(rows), bool)
    for d in periods, -periods:  # (9.11)
        rival, misfit = _fit(first, second, x, v + d, weights)
        tied |= (misfit < as_well) & (lengths(rival - v - d) < _STRAY * lengths(d))
    if not tied.any():
        return ambiguous, shortest
    allowed = np.maximum(as_well, noise + _GRADUAL)
    kept = np.flatnonzero(tied)[_basis(rows[tied], periods[tied])]
    rows, x, v, periods, allowed = (values[kept] for values in (rows, x, v, periods, allowed))

    x, v, allowed = (np.concatenate([values, values]) for values in (x, v, allowed))
    both_ways = np.concatenate([periods, -periods])
    ends = _walk(first, second, x, x + v, both_ways, allowed, weights).reshape(2, -1)
    counted = (np.max(ends, axis=0) == 1) & (np.min(ends, axis=0) >= 0)
    ambiguous[rows[~counted]] = True
    np.minimum.at(shortest, rows, lengths(periods))
    return ambiguous, shortest


def drop_ambiguous_pixels(
    first: np.ndarray, second: np.ndarray, vectors: np.ndarray, valid: np.ndarray
) -> None:
    """Clear `valid` where a field may be on the wrong repeat, judging by one vector a block."""
    holes = has_holes(first)
    if first.ndim == 2:
        weights = gaussian_weights(_BLOCK_WINDOW, 0.38 * _BLOCK_WINDOW)
    else:
        weights = cube_weights(_CUBE_WINDOW, 0.38 * _CUBE_WINDOW)
    blocks = tuple(-(-n // _BLOCK) for n in valid.shape)
    if first.ndim == 3 or holes:  # There the middle of a block often shows nothing.
        points = 2 * np.argwhere(valid[(slice(None, None, 2),) * valid.ndim])[:, ::-1]
        places = central_points(points.astype(float, order="C"), _BLOCK, valid.shape)
        places = places[:, ::-1].astype(int)
    else:
        middles = _BLOCK * np.indices(blocks).reshape(2, -1).T + _BLOCK // 2
        places = np.minimum(middles, np.subtract(valid.shape, 1))
    points, samples = (
        places[:, ::-1].astype(float, order="C"),
        vectors[tuple(places.T)].astype(float),
    )
    doubted, periods = ambiguous_points(
        _pyramid(first, holes), second, points, samples, weights, holes=holes
    )
    if np.isinf(periods).all():
        return
    ambiguous, owners = np.zeros(blocks, bool), places // _BLOCK
    ambiguous[tuple(owners.T)] = doubted
    # A block may show no corner, or a seam between two repeats, so neighbours share the verdict.
    for index in np.argwhere(ndimage.maximum_filter(ambiguous, 3)).tolist():
        valid[_block(index)] = False
    for k in np.flatnonzero(~doubted & (periods < np.inf)):
        block = _block(owners[k])  # Only the sample's own repeat has been confirmed.
        valid[block] &= lengths(vectors[block] - samples[k]) < periods[k] / 2


def _block(index: Iterable[int]) -> tuple[slice, ...]:
    return tuple(slice(i * _BLOCK, (i + 1) * _BLOCK) for i in index)


def _pyramid(image: np.ndarray, holes: bool) -> list[np.ndarray]:
    """A picture's usual pyramid. A volume is often thin, so each of its axes stops by itself."""
    levels, step = [image], halve_with_holes if holes else halve
    if image.ndim == 2:
        for _ in range(level_count(image.shape, 16) - 1):
            levels.append(step(levels[-1], (0, 1)))
    while image.ndim == 3 and (
        axes := [a for a, n in enumerate(levels[-1].shape) if n > _THINNEST]
    ):
        levels.append(step(levels[-1], axes))
    return levels


def _periods(
    pyramid: list[np.ndarray], points: np.ndarray, weights: np.ndarray, holes: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Indices of points, and periods that were seen near them. An index may come several times."""
    image, n = pyramid[0], points.shape[1]
    probes = central_points(points, _PROBE_SPACING[n], image.shape)
    search = short_repeats_in_data if n == 3 or holes else short_repeats

    owner, d = np.empty(0, int), np.empty((0, n))
    for k, level in reversed(list(enumerate(pyramid))):
        scale = _scale(pyramid, k)
        if len(found := search(level, probes / scale)):
            new, shift = found[:, 0].astype(int), found[:, 1:] * scale
            shift[~_in_view(image, probes[new] + shift, holes=holes)] *= -1  # −d is a period too.
            owner, d = np.concatenate([owner, new]), np.concatenate([d, shift])
        if len(owner):
            d, misfit = _fit(level, level, probes[owner] / scale, d / scale, weights)
            d *= scale
    if len(owner):
        alike = misfit < _REPEAT if n == 2 else _cubes_alike(pyramid, probes[owner], d, weights)
        owner, d = owner[alike], d[alike]
    if len(owner) == 0:
        return owner, d
    if n == 2:  # One lookalike is no pattern.
        pattern = _three_in_a_row(image, probes[owner], d, weights)
    else:
        pattern = _holds_nearby(pyramid, points, probes[owner], d, weights)
    good = np.flatnonzero(pattern & (lengths(d) > _SHORTEST[n]))
    if len(good) == 0:
        return good, d[good]

    good = good[_basis(owner[good], d[good])]
    owner, d = owner[good], d[good]
    distances, near = nearest(probes[owner], points, _LENT * n)
    rows, which = np.nonzero(distances < _LENT_WITHIN * _PROBE_SPACING[n])
    return rows, d[near[rows, which]]


def _three_in_a_row(
    image: np.ndarray, x: np.ndarray, d: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    return np.minimum(*(_fit(image, image, x, m * d, weights)[1] for m in (-1, 2))) < _REPEAT


def _holds_nearby(
    pyramid: list[np.ndarray], points: np.ndarray, x: np.ndarray, d: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Whether the volume also repeats by d at enough of the `points` round x.

    A stack may be too thin for three in a row, and strewn beads often fall in a row by chance.
    """
    distances, near = nearest(points, x, _WITNESSES)
    apart = [lengths(points[near] - (x + m * d)[:, None]) for m in (-1, 0, 1)]
    rows, which = np.nonzero((np.min(apart, axis=0) > _SAME_BEAD) & (distances < np.inf))
    x, leap = points[near[rows, which]], d[rows]
    sizes = np.array(pyramid[0].shape[::-1])
    leap[((x - sizes / 2) * leap / sizes**2).sum(axis=1) > 0] *= -1  # Towards the middle.
    agree = np.bincount(rows, _cubes_alike(pyramid, x, leap, weights), len(d))
    return agree > _AGREEING * np.bincount(rows, minlength=len(d))


def _cubes_alike(
    pyramid: list[np.ndarray], x: np.ndarray, d: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Whether a volume repeats at x + d. Noise may fill so small a cube, so try half size too."""
    alike, slack = np.zeros(len(x), bool), np.minimum(_STRAY * lengths(d), _CUBE_SLACK)
    for k, level in enumerate(pyramid[:2]):
        scale = _scale(pyramid, k)
        reached, misfit = _fit(level, level, x / scale, d / scale, weights)
        alike |= (misfit < _REPEAT) & (lengths(reached * scale - d) < slack)
    return alike


def _scale(pyramid: list[np.ndarray], k: int) -> np.ndarray | int:
    """How many full-size pixels make one on level `k`, along x, y and z."""
    if pyramid[0].ndim == 2:
        return 2**k
    return 2 ** np.log2(np.divide(pyramid[0].shape, pyramid[k].shape)).round()[::-1]


def _basis(owner: np.ndarray, d: np.ndarray) -> np.ndarray:
    """The indices of each owner's shortest period, and of its shortest in each new direction."""
    order = np.argsort(lengths(d))
    across, chosen = d[order] / lengths(d[order])[:, None], []
    for _ in range(d.shape[1]):  # Gram-Schmidt
        _, shortest, slot = np.unique(owner[order], return_index=True, return_inverse=True)
        chosen.append(order[shortest])
        axis = (across / lengths(across)[:, None])[shortest[slot]]
        across = across - axis * (axis * across).sum(axis=1, keepdims=True)
        new = lengths(across) > _PARALLEL
        order, across = order[new], across[new]
    return np.concatenate(chosen)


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

    Returns 1 where it ends in both, −1 where it goes on in one, and 0 at a border or a hole.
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
        seen = _in_view(first, x[0, rows] + leap[0]) & _in_view(second, x[1, rows] + leap[1])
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


def _in_view(image: np.ndarray, points: np.ndarray, *, holes: bool = True) -> np.ndarray:
    """Whether each point is `_MARGIN` from any border or hole, or in the middle of a thin stack."""
    sizes = np.array(image.shape[::-1])
    margin = np.minimum(_MARGIN, sizes // 4)
    seen = ((points >= margin) & (points <= sizes - 1 - margin)).all(axis=1)
    if not holes:
        return seen
    steps = np.indices((3,) * image.ndim).reshape(image.ndim, -1).T - 1
    around = np.rint(points[seen])[:, None].astype(int) + margin * steps
    seen[seen] = ~np.isnan(image[tuple(around.T[::-1])]).any(axis=0)
    return seen


def _nudged_misfit(image: np.ndarray, points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The worse misfit of a window with itself, at a `_NUDGE` along either of two diagonals."""
    nudges = (np.full_like(points, _NUDGE) * (1, sign, 1)[: image.ndim] for sign in (1, -1))
    if image.ndim == 2:
        return 1 - np.fmin(*(correlations(image, image, points, n, weights) for n in nudges))
    return 1 - np.fmin(*(align_cubes(image, image, points, n, (weights, 0.0, 1)) for n in nudges))


def _fit(
    first: np.ndarray,
    second: np.ndarray,
    points: np.ndarray,
    start: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The motion that a short search reaches, and its misfit: 1 if the window fixes no motion."""
    motion, report = start.copy(), np.empty((len(points), 3))
    if first.ndim == 3:
        rho = align_cubes(first, second, points, motion, (weights, _TOLERANCE, _STEPS))
        return motion, 1 - np.nan_to_num(rho)
    align_patches(first, second, points, motion, (weights, False, _TOLERANCE, _STEPS), report)
    return motion, np.where(report[:, DOUBT] < np.inf, 1 - report[:, CORRELATION], 1.0)
