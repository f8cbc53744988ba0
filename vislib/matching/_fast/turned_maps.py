"""Misfits of a small template at every place and angle of a small picture, and their minima.

Each turned template is a list of taps, as in `correlator`. Its mask turns with it, so running sums
do not apply, and with so few taps ZNCC's three sums are quicker directly than by FFT.
"""

import math

import numpy as np

from vislib.compiled import compiled, inlined
from vislib.image.sampling import sample_at
from vislib.matching._fast.correlator import TAPS, eight, in_eights
from vislib.matching.levels import LEAST_CORRELATION, OUTLINE, SAD, SSD, Pattern, Picture
from vislib.matching.poses import turn
from vislib.parallel import in_strips

# A template that could not be reduced is represented by about this many of its samples.
_MOST_TAPS = 256
# Windows are scored in runs that stay in the fastest cache, and in bands of this many misfits.
_RUN, _BAND = 512, 2_000_000
# A window with less than this share of known pixels is passed over.
_LEAST_SEEN = 0.3


def turned_minima(
    picture: Picture,
    pattern: Pattern,
    dense: Pattern,
    pixel: float,
    angles: np.ndarray,
    wraps: bool,
    bar: float,
) -> np.ndarray:
    """A row ``(x, y, angle, Σ w (I − T)²)`` for each local minimum that is at most `bar`.

    `dense` is the pattern, finely sampled. A pixel of `picture` spans `pixel` of the template's.
    """
    dx, dy, T, w = _taps(pattern, dense, pixel, angles)
    reach, (_, rows, columns) = int(max(np.abs(dx).max(), np.abs(dy).max())), picture.planes.shape
    # Rows are scored end to end, so the two margins between them are wasted.
    planes = np.pad(picture.planes, [(0, 0), (reach, reach + 1), (reach, reach)], "edge")
    known = picture.known
    known = np.pad(known, [(reach, reach + 1), (reach, reach)]) if known.size else known
    stride = columns + 2 * reach
    offsets = ((dy + reach) * stride + dx + reach).astype(np.uint64)
    taps = in_eights(offsets), in_eights(T), in_eights(w)
    pixels = planes.reshape(len(planes), -1), known.ravel(), reach * stride + reach
    height = max(_BAND // (len(angles) * stride), 16)

    def work(start: int, stop: int) -> list[np.ndarray]:
        found = []
        for top in range(start, stop, height):
            end = min(top + height, stop)
            first, last = max(top - 1, 0), min(end + 1, rows)
            maps = np.empty((len(angles), last - first, stride), np.float32)
            flat = maps.reshape(len(maps), -1)
            _score(*pixels, first * stride, *taps, pattern.kind, pattern.spread, pattern.area, flat)
            minima = np.zeros(maps.shape, bool)
            _mark_minima(maps, top - first, end - first, columns, wraps, np.float32(bar), minima)
            k, y, x = np.unravel_index(np.flatnonzero(minima), maps.shape)
            found.append(np.column_stack([x, y + first, angles[k], maps[k, y, x]]))
        return found

    bands = in_strips(work, rows, size=picture.planes.size * w.size // 30)
    table = np.concatenate([band for strip in bands for band in strip])
    table[:, :2] = picture.origin + picture.zoom * table[:, :2]
    return table


def _taps(
    pattern: Pattern, dense: Pattern, pixel: float, angles: np.ndarray
) -> tuple[np.ndarray, ...]:
    """For each angle: the whole pixels nearest to the turned samples, and T and w just there."""
    (x, y), chance = pattern.points / pixel, np.ones(len(pattern.w))
    if len(chance) > _MOST_TAPS:
        # Importance sampling: a thin line on a plain ground must not be left out.
        worth = pattern.w * (pattern.energy + (pattern.spread / pattern.area or 1))
        chance = np.minimum(worth * (_MOST_TAPS / worth.sum()), 1)
        drawn = np.random.default_rng(0).random(len(chance)) < chance
        x, y, chance = x[drawn], y[drawn], chance[drawn]
    # Rounding a half to even would send two samples to one pixel.
    dx, dy = (np.floor(along + 0.501) for along in turn(x, y, angles[:, None]))
    x, y = (along * (pixel / dense.spacing) for along in turn(dx, dy, -angles[:, None]))
    rows, columns = dense.weights.shape
    layers = np.zeros((rows + 2, columns + 2, len(dense.planes) + 1), np.float32)
    layers[1:-1, 1:-1] = np.dstack([*dense.planes * dense.weights, dense.weights])
    read = sample_at(layers, x + (columns + 1) / 2, y + (rows + 1) / 2)
    w = read[..., -1]
    T = read[..., :-1].transpose(0, 2, 1) / np.maximum(w, 1e-20)[:, None]
    return dx.astype(int), dy.astype(int), T, (w / chance).astype(np.float32)


@compiled
def _score(
    planes: np.ndarray,
    known: np.ndarray,
    centre: int,
    first: int,
    offsets: np.ndarray,
    T: np.ndarray,
    w: np.ndarray,
    kind: int,
    spread: float,
    area: float,
    maps: np.ndarray,
) -> None:
    """Fill `maps`, a row for each angle, from the window whose corner is at `first` onwards."""
    real, C = np.float32, len(planes)
    sums, totals = np.empty((6, _RUN), real), np.empty((3, _RUN), real)
    n, St, Qt, S, Q, P = sums[0], sums[1], sums[2], sums[3], sums[4], sums[5]
    TT, II, TI = totals[0], totals[1], totals[2]
    for start in range(0, maps.shape[1], _RUN):
        count, seen = np.uint64(min(_RUN, maps.shape[1] - start)), known[first + start :]
        for k in range(len(maps)):
            totals[:] = 0
            whole = real(1e-20)
            for c in range(C):
                I, (whole, mean, squares) = planes[c, first + start :], _moments(T[k, c], w[k])
                sums[:] = 0
                if known.size:
                    _add_known(seen, offsets[k], T[k, c], w[k], count, n, St, Qt)
                else:
                    n[:], St[:], Qt[:] = whole, mean, squares
                if kind in (SSD, SAD):
                    _add_differences(I, seen, offsets[k], T[k, c], w[k], kind == SAD, count, II)
                    continue
                _add_moments(I, I[centre:], seen, offsets[k], T[k, c], w[k], count, S, Q, P)
                for x in range(count):  # (2.1)
                    share = real(1) / n[x]
                    product = P[x] - S[x] * St[x] * share
                    TT[x] += Qt[x] - St[x] * St[x] * share
                    II[x] += Q[x] - S[x] * S[x] * share
                    TI[x] += real(C) * product * product if kind == OUTLINE else product
            out, least = maps[k, start:], real(_LEAST_SEEN) * whole
            if kind in (SSD, SAD):
                for x in range(count):
                    mean = II[x] / n[x]
                    residual = real(area) * (mean * mean / real(C) if kind == SAD else mean)
                    out[x] = residual if n[x] > least else real(math.inf)
                continue
            for x in range(count):
                squared = TI[x] if kind == OUTLINE else TI[x] * abs(TI[x])
                r2 = squared / max(TT[x] * II[x], real(1e-36))
                residual = real(spread) * (real(1) / max(r2, real(LEAST_CORRELATION**2)) - real(1))
                out[x] = residual if n[x] > least else real(math.inf)


@inlined
def _moments(T: np.ndarray, w: np.ndarray) -> tuple:
    n = S = Q = np.float32(0)
    for k in range(len(w)):
        n, S, Q = n + w[k], S + w[k] * T[k], Q + w[k] * T[k] * T[k]
    return n, S, Q


@compiled
def _add_moments(
    I: np.ndarray,
    origins: np.ndarray,
    known: np.ndarray,
    offsets: np.ndarray,
    T: np.ndarray,
    w: np.ndarray,
    count: np.uint64,
    S: np.ndarray,
    Q: np.ndarray,
    P: np.ndarray,
) -> None:
    """Σ w I, Σ w I² and Σ w T I. Measuring I from the window's middle pixel saves its digits."""
    for k in range(0, len(offsets), TAPS):
        at, t, weight = eight(offsets, k), eight(T, k), eight(w, k)
        if known.size:
            for tap in range(TAPS):
                for x in range(count):
                    i = I[at[tap] + x] - origins[x]
                    wi = weight[tap] * known[at[tap] + x] * i
                    S[x], Q[x], P[x] = S[x] + wi, Q[x] + wi * i, P[x] + wi * t[tap]
            continue
        for x in range(count):
            s, q, p, origin = S[x], Q[x], P[x], origins[x]
            for tap in range(TAPS):
                i = I[at[tap] + x] - origin
                wi = weight[tap] * i
                s, q, p = s + wi, q + wi * i, p + wi * t[tap]
            S[x], Q[x], P[x] = s, q, p


@inlined
def _add_known(
    known: np.ndarray,
    offsets: np.ndarray,
    T: np.ndarray,
    w: np.ndarray,
    count: np.uint64,
    n: np.ndarray,
    S: np.ndarray,
    Q: np.ndarray,
) -> None:
    """Σ w, Σ w T and Σ w T² over each window's known pixels."""
    for k in range(len(offsets)):
        at, t, weight = offsets[k], T[k], w[k]
        for x in range(count):
            share = weight * known[at + x]
            n[x], S[x], Q[x] = n[x] + share, S[x] + share * t, Q[x] + share * t * t


@inlined
def _add_differences(
    I: np.ndarray,
    known: np.ndarray,
    offsets: np.ndarray,
    T: np.ndarray,
    w: np.ndarray,
    absolute: bool,
    count: np.uint64,
    sums: np.ndarray,
) -> None:
    for k in range(len(offsets)):
        at, t, weight = offsets[k], T[k], w[k]
        for x in range(count):
            e = abs(I[at + x] - t)
            term = weight * (e if absolute else e * e)
            sums[x] += term * known[at + x] if known.size else term


@compiled
def _mark_minima(
    maps: np.ndarray, top: int, end: int, columns: int, wraps: bool, bar: float, minima: np.ndarray
) -> None:
    """Mark what none of its 26 neighbours beats. Of equal neighbours, the first wins."""
    count, rows, _ = maps.shape
    for k in range(count):
        for y in range(top, end):
            row, above, below = maps[k, y], maps[k, max(y - 1, 0)], maps[k, min(y + 1, rows - 1)]
            marks = minima[k, y]
            for x in range(columns):
                marks[x] = row[x] <= min(bar, above[x], below[x])
            for x in range(np.uint64(columns - 1)):
                marks[x] &= row[x] <= row[x + np.uint64(1)]
            for x in range(np.uint64(columns - 1)):
                marks[x + np.uint64(1)] &= row[x + np.uint64(1)] < row[x]
            for x in range(columns):
                if marks[x]:
                    marks[x] = _is_minimum(maps, k, y, x, columns, wraps)


@inlined
def _is_minimum(maps: np.ndarray, k: int, y: int, x: int, columns: int, wraps: bool) -> bool:
    value = maps[k, y, x]
    for near in (k, k - 1, k + 1):
        m = near % len(maps)
        if m == near or wraps:
            for i in range(max(y - 1, 0), min(y + 2, maps.shape[1])):
                for j in range(max(x - 1, 0), min(x + 2, columns)):
                    if maps[m, i, j] < value or (maps[m, i, j] == value and (m, i, j) < (k, y, x)):
                        return False
    return value < math.inf
