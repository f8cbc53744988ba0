"""The KLT tracker: following separate points by pyramidal, inverse compositional Lucas-Kanade.

On each level, Gauss-Newton steps minimise a window's mismatch. M comes from the template alone, so
it is computed once::

    E(v) = Σ [J(x + v) − I(x)]²            (9.1)
    M δ = −Aᵀb(v),    v ← v + δ            (9.3)

Sections 9.1 to 9.3. Lucas and Kanade, 1981; Shi and Tomasi, "Good features to track", 1994.
"""

from dataclasses import field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import as_points, whole_number
from vislib.flow._fast.patches import CORRELATION, DOUBT, align_patches, gaussian_weights
from vislib.flow.gaps import Missing, grey_with_holes
from vislib.flow.lone_spots import mistakable_spots
from vislib.flow.lucas_kanade import LARGEST_DOUBT
from vislib.flow.noisy_matches import match_noisy_points, only_noise
from vislib.flow.point_status import (
    AMBIGUOUS,
    FOUND,
    LEFT,
    NO_TEXTURE,
    REASONS,
    among_losses,
    drop_missing_points,
    inside,
    judge,
    retry_from_neighbours,
)
from vislib.flow.repeats import ambiguous_points
from vislib.image._fast.halving import halve
from vislib.image.checks import require_same_shape
from vislib.image.missing import fill_missing, halve_with_holes
from vislib.image.pyramids import level_count
from vislib.parallel import in_strips
from vislib.result import Result

WINDOW = 13
# Above these levels a window is so wide that the points in a cell of this side can share one.
_OWN_LEVELS, _CELL = 3, 32
_REASONS = np.array(REASONS)


class PointMotion(Result):
    """Where N points went.

    Attributes
    ----------
    points : (N, 2) float array
        Positions in the second picture. A lost point has its last estimate: do not trust it.
    found : (N,) bool array
    reasons : (N,) str array
        Why each point was lost, or ``""`` if it was found. See `track_points`.
    vectors : (N, 2) float array
        The motion: `points` minus the given points.
    correlation : (N,) float array
        The weighted correlation coefficient of the two full-size windows; 0 if either is flat.
    doubt : (N,) float array
        In pixels, ``√((1 − correlation²) / λ₂)``: the move along the weakest direction that would
        change the window by as much as is left unexplained. Infinite where there is no texture.
    path : (levels + 1, N, 2) float array
        The estimate before the search and after each level, coarsest first, in full-size pixels.
        It ends at `points`, except for a point that was found at a later chance.
    """

    points: np.ndarray
    found: np.ndarray
    reasons: np.ndarray
    vectors: np.ndarray
    correlation: np.ndarray
    doubt: np.ndarray
    path: np.ndarray = field(repr=False)


class Pyramid(NamedTuple):
    """A picture's grey levels, finest first, with NaN in its holes; and its masked pixels."""

    levels: list[np.ndarray]
    missing: Missing


def track_points(
    first: ArrayLike,
    second: ArrayLike,
    points: ArrayLike,
    *,
    window: int = WINDOW,
    levels: int | None = None,
    iterations: int = 20,
    guess: ArrayLike | None = None,
) -> PointMotion:
    """Find where each point of `first` lies in `second`, whatever the gain and offset between them.

    Parameters
    ----------
    first, second : (H, W) or (H, W, C) arrays
        Of one size. Colour is turned to grey. A masked array has no data where it is masked.
    points : (N, 2) array
        ``(x, y)`` in `first`. `vislib.image.find_corners` chooses good ones.
    window : int
        The odd side of the window, the same on every level.
    levels : int, optional
        Of the pyramid. By default, as many as keep the smallest picture 16 pixels a side.
    iterations : int
        The most steps on one level.
    guess : (N, 2) array, optional
        Where in `second` the search starts. By default, at `points`.

    Notes
    -----
    Each point is solved from the coarsest level to the finest. Above the three finest levels, and
    without a `guess`, all points in one 32-pixel square share the window at its middle. On a level:

    1. The template T is the window round the point in `first`. A pixel's weight is a Gaussian of
       its distance (σ is 0.23 `window` on the finest level, and 0.38 `window` above it), divided by
       ``1 + 2 |∇T|² / mean |∇T|²`` so that one strong edge cannot outvote the rest. On the finest
       level it is also divided by ``1 + 3 Δ² / mean Δ²``, where Δ is the pixel's difference from
       the middle one: unlike pixels often lie on another surface. It is 0 where data are lacking.
    2. T, and each window J from `second`, is brought to weighted mean 0 and variance 1. The parts
       of ∇T that look like a constant or like T itself are removed, because offset and gain could
       explain them as well as motion. ``M = Σ w ∇T ∇Tᵀ`` is computed once.
    3. Sample J at the current estimate, solve ``M δ = −Σ w ∇T (J − T)``, and step by ``s δ``. The
       stride s starts at 1 and follows the secant rule: if a share r of the last δ remains, s is
       divided by 1 − r (it at most doubles, and never passes 2). Stop at a step under 0.02 px
       (0.2 px on coarser levels). A search is undone if it leaves the window, or if it goes over a
       pixel and lowers the correlation.

    A point is lost for the first of these reasons that holds:

    - ``"left the picture"``: it starts or ends outside.
    - ``"no data"``: it starts or ends on a masked pixel.
    - ``"no texture"``: the window is flat, a ramp, an edge or stripes, with ``λ₂ ≤ 0.01 λ₁``.
    - ``"no match"``: the correlation is under 0.65, or it averages under 0.92 on the next two
      levels. One small window often matches by chance; three sizes at once hardly ever do. The
      second test is waived if the doubt and the finest level's correction add up to under 0.75 px.
    - ``"did not converge"``: on the finest level the steps did not settle, or were undone.
    - ``"no texture"`` again: it is too weak for the noise or mismatch, with a doubt over 2 px;
      or over 1 px, unless the next level ended within 1 px of the same place with a doubt under 2.
      Blur exposes a noisy edge.

    Near the edge of an object the coarse windows see two motions, so every lost point gets a second
    chance. It is solved on the finest level from the motion of each of its 3 nearest found points.
    Of the answers that pass the finest level's tests and stay within 1.5 px of the neighbour's
    motion, which is their support, it takes the least doubtful.

    Two more tests follow. A point with a doubt over 1 px has ``"no texture"`` if, along some
    direction, its slopes in the two pictures correlate no better than noise (9.10). A lone spot,
    such as a bead, is ``"ambiguous"`` if it moved far beside the spacing of its lookalikes, and
    they did not move with it. A `guess` near its end settles that.

    Noise, or tracers that come and go, spoil every small window. So where over 85% of the points in
    a 128-pixel square were lost at first, all are solved again with a 33-pixel window on the
    three finest levels. Those that pass (9.10) take that window's answer, correlation and doubt.

    Last, a point is lost as ``"ambiguous"`` if the picture repeats there, the next repeat fits as
    well, and no end of the pattern shows which is right (9.11). A `guess` within half a period
    settles it: to follow a small motion of an endless grid, pass ``guess=points``.

    "Found" means that no test failed. On an outline a window may follow the other surface, and a
    window of 5 or 7 pixels may match a lookalike, and both can pass every test.

    Examples
    --------
    >>> from vislib.data import shifted_pair, texture
    >>> first, second = shifted_pair(texture(), (6.5, -3))
    >>> moved = track_points(first, 0.5 * second + 40, [(60, 60), (125, 60)])
    >>> moved.vectors[0].round(1), moved.reasons.tolist()
    (array([ 6.5, -3. ]), ['', 'left the picture'])
    """
    before, after = grey_pyramid(first, "first", levels), grey_pyramid(second, "second", levels)
    require_same_shape(first=before.levels[0], second=after.levels[0])
    points = as_points(points)
    if guess is not None:
        guess = as_points(guess, "guess")
        require_same_shape(points=points, guess=guess)
    return track_on_pyramids(
        before,
        after,
        points,
        guess,
        window=as_window(window),
        iterations=whole_number(iterations, "iterations", at_least=1, at_most=10_000),
    )


def as_window(window: int) -> int:
    """Check the side of a window."""
    if whole_number(window, "window", at_least=3, at_most=501) % 2 == 0:
        raise ValueError(f"window is {window}; give an odd number, so that it has a middle pixel")
    return int(window)


def grey_pyramid(image: ArrayLike, name: str, levels: int | None = None) -> Pyramid:
    """Check a picture and make its pyramid, on a scale that is safe in float32."""
    pyramid, (missing,) = grey_with_holes(fill_missing(image, name))
    count = level_count(pyramid[0].shape, 16) if levels is None else levels
    step = halve if missing is None else halve_with_holes
    for _ in range(whole_number(count, "levels", at_least=1, at_most=32) - 1):
        pyramid.append(step(pyramid[-1], (0, 1)))
    return Pyramid(pyramid, missing)


def track_on_pyramids(
    before: Pyramid,
    after: Pyramid,
    points: np.ndarray,
    guess: np.ndarray | None = None,
    *,
    window: int = WINDOW,
    iterations: int = 20,
) -> PointMotion:
    """`track_points` on checked input, for callers that use each `grey_pyramid` more than once."""
    firsts, seconds, masks = before.levels, after.levels, [before.missing, after.missing]
    levels, count = len(firsts), len(points)
    own = levels if guess is not None else min(levels, _OWN_LEVELS)
    # The weights, whether this is the finest level, the step at which to stop, and the most steps.
    fine = gaussian_weights(window, 0.23 * window), True, 0.02, iterations
    coarse = gaussian_weights(window, 0.38 * window), False, 0.2, iterations

    def descend(where: np.ndarray, start: np.ndarray, top: int, bottom: int) -> tuple:
        """The motion after each level from ``top - 1`` to `bottom`, and the levels' reports."""
        moves, reports = np.empty((top - bottom, len(where), 2)), np.empty((top, len(where), 3))

        def work(*strip: int) -> None:
            rows = slice(*strip)
            motion = start[rows] / 2**top
            for k in reversed(range(bottom, top)):
                motion *= 2
                settings, report = coarse if k else fine, reports[k, rows]
                align_patches(firsts[k], seconds[k], where[rows] / 2**k, motion, settings, report)
                moves[top - 1 - k, rows] = motion * 2**k

        in_strips(work, len(where), size=len(moves) * len(where) * window**2)
        return moves, reports

    def found(among: np.ndarray | bool = True) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The indices, starts and motion of the points that have passed every test so far."""
        rows = ((codes == FOUND) & among).nonzero()[0]
        return rows, points.take(rows, 0), (ends - points).take(rows, 0)

    moves = np.empty((levels + 1, count, 2))
    moves[0] = 0 if guess is None else guess - points
    if own < levels:
        middles, owner = _cells(points, firsts[0].shape)
        moves[1:-own] = descend(middles, np.zeros_like(middles), levels, own)[0].take(owner, 1)
    moves[-own:], reports = descend(points, moves[-own - 1], own, 0)
    path = points + moves
    ends, report = path[-1].copy(), reports[0]
    codes = judge(points, path, reports, firsts[0].shape)
    drop_missing_points(masks, points, ends, codes)
    noisy = among_losses(points, codes, firsts[0].shape)
    retry_from_neighbours(firsts[0], seconds[0], fine, points, ends, report, codes)

    rows, x, v = found(report[:, DOUBT] > LARGEST_DOUBT)
    if len(rows):
        codes[rows[only_noise(firsts[0], seconds[0], x, v, window)]] = NO_TEXTURE
    rows, x, v = found()
    codes[rows[mistakable_spots(firsts, seconds, x, v, moves[0].take(rows, 0), coarse[0])]] = (
        AMBIGUOUS
    )

    rows, top = np.flatnonzero(noisy), min(levels, _OWN_LEVELS)
    if len(rows) and levels > 1:
        good, motion, wide = match_noisy_points(
            firsts[:top], seconds[:top], points[rows], moves[-top - 1, rows], coarse[0], iterations
        )
        rows = rows[good]
        ends[rows], report[rows] = points[rows] + motion, wide
        codes[rows] = np.where(inside(ends[rows], firsts[0].shape), FOUND, LEFT)

    drop_missing_points(masks, points, ends, codes)
    (rows, x, v), holes = found(), before.missing is not None
    ambiguous, period = ambiguous_points(firsts, seconds[0], x, v, coarse[0], holes=holes)
    if guess is not None:  # The caller has said which repeat is meant.
        ambiguous &= np.hypot(*(ends - guess)[rows].T) > period / 2
    codes[rows[ambiguous]] = AMBIGUOUS

    correlation = np.where(np.isnan(report[:, CORRELATION]), 0.0, report[:, CORRELATION])
    reasons, doubt = _REASONS.take(codes), report[:, DOUBT].copy()
    return PointMotion(ends, codes == FOUND, reasons, ends - points, correlation, doubt, path)


def _cells(points: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The middles of the squares that hold points, and each point's square."""
    columns = max(shape) // _CELL + 3  # All that lies outside shares a rim of squares.
    column, row = (points / _CELL + 1).clip(0, columns - 1).astype(np.intp).T
    square = row * columns + column
    used = np.bincount(square) > 0
    row, column = np.divmod(used.nonzero()[0], columns)
    return _CELL * (np.column_stack([column, row]) - 0.5), used.cumsum()[square] - 1
