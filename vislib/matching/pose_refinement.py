"""Refining a pose by Gauss-Newton steps. A small change δ of pose changes the template by J δ::

    J = (Tx, Ty, x Ty − y Tx, x Tx + y Ty)
    δ = (Σ w Jᵀ J)⁻¹ Σ w Jᵀ (I(W(p)) − T(p))        (2.8)

The window is that change of the template, so the pose takes the opposite step. This is the inverse
compositional algorithm, whose J is worked out only once.

Section 2.7. Baker and Matthews, "Lucas-Kanade 20 years on: a unifying framework", 2004.
"""

import math

import numpy as np

from vislib.compiled import compiled, inlined
from vislib.image.sampling import bilinear
from vislib.matching.levels import LEAST_CORRELATION, OUTLINE, SAD, SSD, Pattern, Picture
from vislib.matching.poses import ANGLE, LOG_SCALE, X, Y, turn
from vislib.parallel import in_strips
from vislib.small_matrices import apply, invert

# Steps end when no sample moves by this much of a pixel: on the way, and at full size.
_ROUGH, _FINE, _MOST_STEPS = 0.1, 0.02, 10
# Added to the Hessian's diagonal, as a share of its mean, so that an edge or a disc stays put.
_DAMPING = 1e-4
# The last pose is kept unless an earlier one had less than this share of its misfit.
CLEARLY_BETTER = 0.95
# Steps shrink by this each time that they turn back.
_SLOWING = 0.6
# There is a ridge if some move changes the template by less than this share of what another does.
_RIDGE = 0.1
# How many poses are tried along it, and how far away, in pixels.
_LEADERS, _SLIDES = 16, (-8, -6, -4, -2, 2, 4, 6, 8)
# With less than this share of the template on known pixels, a pose is given up.
_LEAST_SEEN = 0.3


def refine(
    picture: Picture, pattern: Pattern, poses: np.ndarray, bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Better poses, and their Σ w (I − T)². `bounds` has the lowest and highest θ and log s."""
    poses, residuals = poses.copy(), np.empty(len(poses))
    units = pattern.units
    H = pattern.hessian * units * units[:, None]
    H += np.eye(4) * (_DAMPING * H.trace() / 4 + 1e-12)
    samples = pattern.points, pattern.T, pattern.w, pattern.jacobian
    view = picture.planes, picture.known, (*picture.origin, float(picture.zoom))
    rules = pattern.kind, pattern.spread, _FINE if picture.zoom == 1 else _ROUGH

    def work(start: int, stop: int) -> None:
        _refine(*view, *samples, H, units, bounds, *rules, poses[start:stop], residuals[start:stop])

    in_strips(work, len(poses), size=10 * len(poses) * pattern.T.size)
    return poses, residuals


def refine_along_ridge(
    picture: Picture, pattern: Pattern, poses: np.ndarray, bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`refine`, where the first poses also start from a few places along any ridge of the score.

    An edge or an arc can slide along itself, so a coarser level may have left it far from the top.
    """
    refined, residuals = refine(picture, pattern, poses, bounds)
    units = pattern.units[:LOG_SCALE]
    strengths, moves = np.linalg.eigh(pattern.hessian[:3, :3] * units * units[:, None])
    if strengths[0] >= _RIDGE * strengths[-1]:
        return refined, residuals
    leaders, (x, y, angle) = poses[:_LEADERS], np.outer(moves[:, 0] * units, _SLIDES)
    # Half of the turn comes first, so that an arc is followed along its chord.
    starts = leaders[:, None].repeat(len(_SLIDES), axis=1)
    across, down = turn(x, y, starts[..., ANGLE] + angle / 2)
    starts[..., :2] += np.exp(starts[..., LOG_SCALE:]) * np.dstack([across, down])
    starts[..., ANGLE] = (starts[..., ANGLE] + angle).clip(*bounds[0])
    slid, others = refine(picture, pattern, starts.reshape(-1, 4), bounds)
    tops = others.reshape(len(leaders), -1).argmin(axis=1) + len(_SLIDES) * np.arange(len(leaders))
    better = np.flatnonzero(others[tops] < residuals[:_LEADERS])
    refined[better], residuals[better] = slid[tops[better]], others[tops[better]]
    return refined, residuals


def differences(
    picture: Picture, pattern: Pattern, poses: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For poses ``(..., 4)``: √w (I − T) as ``(..., C n)``, and Σ w (I − T)²."""
    rows = np.ascontiguousarray(poses.reshape(-1, 4))
    errors, residuals = np.empty((len(rows), *pattern.T.shape), np.float32), np.empty(len(rows))
    view = picture.planes, picture.known, (*picture.origin, float(picture.zoom))
    samples = pattern.points, pattern.T, pattern.w
    _differences(*view, *samples, pattern.kind, pattern.spread, rows, errors, residuals)
    errors[~np.isfinite(residuals)] = 0  # Out of sight, or too large for single precision.
    return errors.reshape(*poses.shape[:-1], pattern.T.size), residuals.reshape(poses.shape[:-1])


@compiled
def _differences(
    planes: np.ndarray,
    known: np.ndarray,
    grid: tuple[float, float, float],
    points: np.ndarray,
    T: np.ndarray,
    weights: np.ndarray,
    kind: int,
    spread: float,
    poses: np.ndarray,
    errors: np.ndarray,
    residuals: np.ndarray,
) -> None:
    w, area = np.empty(len(weights), np.float32), _total(weights)
    places, shares = np.empty(len(w), np.uint32), np.empty((2, len(w)), np.float32)
    for k in range(len(poses)):
        I = errors[k]
        _locate(planes.shape, grid, poses[k], points, weights, places, shares, w)
        _read(planes, known, places, shares, w, I)
        seen = _total(w) / area
        residuals[k] = _subtract(I, T, w, kind, spread, seen) if seen >= _LEAST_SEEN else math.inf
        for c in range(len(T)):
            for n in range(len(w)):
                I[c, n] *= np.sqrt(w[n])


@compiled
def _refine(
    planes: np.ndarray,
    known: np.ndarray,
    grid: tuple[float, float, float],
    points: np.ndarray,
    T: np.ndarray,
    weights: np.ndarray,
    J: np.ndarray,
    H: np.ndarray,
    units: np.ndarray,
    bounds: np.ndarray,
    kind: int,
    spread: float,
    tolerance: float,
    poses: np.ndarray,
    residuals: np.ndarray,
) -> None:
    I, w, area = np.empty(T.shape, np.float32), np.empty(len(weights), np.float32), _total(weights)
    places, shares = np.empty(len(w), np.uint32), np.empty((2, len(w)), np.float32)
    best, b, last = np.empty(4), np.empty(4), np.empty(4)
    for k in range(len(poses)):
        pose, least, residual, pace = poses[k], math.inf, math.inf, 1.0
        last[:] = 0
        for _ in range(_MOST_STEPS):
            _locate(planes.shape, grid, pose, points, weights, places, shares, w)
            _read(planes, known, places, shares, w, I)
            seen = _total(w) / area
            if seen < _LEAST_SEEN:
                residual = math.inf
                break
            residual = _subtract(I, T, w, kind, spread, seen)
            if residual < least:
                least = residual
                for i in range(4):
                    best[i] = pose[i]
            for i in range(4):
                b[i] = _weighted_dot(J[i], I, w) * units[i] / seen
            step = _bounded_step(H, b, pose, units, bounds)
            turning, length = 0.0, 0.0
            for i in range(4):
                turning, length = turning + step[i] * last[i], length + step[i] ** 2
                last[i] = step[i]
            # Slopes measured across two pixels are too gentle for fine detail, so steps overshoot.
            pace *= _SLOWING if turning < 0 else 1.0
            _step_back(pose, step, units, pace / max(math.sqrt(length), 1.0))
            if pace * math.sqrt(length) < tolerance:
                break
        if least < CLEARLY_BETTER * residual:
            residual = least
            for i in range(4):
                pose[i] = best[i]
        residuals[k] = residual


@compiled
def _total(values: np.ndarray) -> float:
    total = 0.0
    for n in range(len(values)):
        total += values[n]
    return total


@inlined
def _weighted_dot(a: np.ndarray, b: np.ndarray, w: np.ndarray) -> float:
    total = np.float32(0)
    for c in range(len(a)):
        for n in range(len(w)):
            total += w[n] * a[c, n] * b[c, n]
    return np.float64(total)


@inlined
def _locate(
    shape: tuple,
    grid: tuple,
    pose: np.ndarray,
    points: np.ndarray,
    weights: np.ndarray,
    places: np.ndarray,
    shares: np.ndarray,
    w: np.ndarray,
) -> None:
    """(2.6): each sample's pixel, how far past it the sample is, and its weight, 0 if outside."""
    (_, rows, columns), (left, top, zoom), real = shape, grid, np.float32
    scale = math.exp(pose[LOG_SCALE]) / zoom
    cos, sin = real(scale * math.cos(pose[ANGLE])), real(scale * math.sin(pose[ANGLE]))
    cx, cy = real((pose[X] - left) / zoom), real((pose[Y] - top) / zoom)
    right, bottom, half = real(columns - 1), real(rows - 1), real(0.5)
    last_j, last_i = np.int32(max(columns - 2, 0)), np.int32(max(rows - 2, 0))
    for n in range(len(w)):
        x = cx + cos * points[0, n] - sin * points[1, n]
        y = cy + sin * points[0, n] + cos * points[1, n]
        u, v = min(max(x, real(0)), right), min(max(y, real(0)), bottom)
        j, i = min(np.int32(u), last_j), min(np.int32(v), last_i)
        places[n], shares[0, n], shares[1, n] = i * columns + j, u - real(j), v - real(i)
        w[n] = weights[n] if (abs(x - u) <= half) & (abs(y - v) <= half) else real(0)


@inlined
def _read(
    planes: np.ndarray,
    known: np.ndarray,
    places: np.ndarray,
    shares: np.ndarray,
    w: np.ndarray,
    I: np.ndarray,
) -> None:
    """Fill the window I, and take the weight off missing pixels."""
    _, rows, columns = planes.shape
    dx, dy = np.uint64(columns > 1), np.uint64(columns * (rows > 1))
    for c in range(len(planes)):
        pixels = planes[c].ravel()
        for n in range(len(w)):
            I[c, n] = bilinear(pixels, np.uint64(places[n]), dx, dy, shares[0, n], shares[1, n])
    pixels = known.ravel()
    for n in range(len(w) if known.size else 0):
        w[n] *= bilinear(pixels, np.uint64(places[n]), dx, dy, shares[0, n], shares[1, n])


@inlined
def _subtract(
    I: np.ndarray, T: np.ndarray, w: np.ndarray, kind: int, spread: float, seen: float
) -> float:
    """Turn I into I − T, and return Σ w (I − T)² as if the whole template were in sight."""
    if kind not in (SSD, SAD):
        return spread * _subtract_normalised(I, T, w, kind == OUTLINE)
    squares = sizes = np.float32(0)
    for c in range(len(T)):
        for n in range(len(w)):
            I[c, n] = e = I[c, n] - T[c, n]
            squares, sizes = squares + w[n] * e * e, sizes + w[n] * abs(e)
    if kind == SSD:
        return np.float64(squares) / seen
    # SAD forgives outliers, so no difference may pull harder than the mean one.
    usual = np.float32(sizes / (_total(w) * len(T)))
    for c in range(len(T)):
        for n in range(len(w)):
            I[c, n] = min(max(I[c, n], -usual), usual)
    return np.float64(usual * sizes) / seen


@inlined
def _subtract_normalised(I: np.ndarray, T: np.ndarray, w: np.ndarray, outline: bool) -> float:
    """Take the offset and gain out of I, subtract T, and return the misfit 1 / r² − 1."""
    area, real = _total(w), np.float32
    means, products = np.empty(len(T), real), np.empty(len(T))
    TT = II = TI = 0.0
    for c in range(len(T)):
        origin, sum_I, sum_T = I[c, len(w) // 2], real(0), real(0)
        for n in range(len(w)):
            sum_I, sum_T = sum_I + w[n] * (I[c, n] - origin), sum_T + w[n] * T[c, n]
        mean, means[c] = real(origin + sum_I / area), sum_T / area
        tt = ii = ti = real(0)
        for n in range(len(w)):
            I[c, n] -= mean
            t, i = T[c, n] - means[c], I[c, n]
            tt, ii, ti = tt + w[n] * t * t, ii + w[n] * i * i, ti + w[n] * t * i
        products[c], TT, II = ti, TT + np.float64(tt), II + np.float64(ii)
        TI += len(T) * products[c] ** 2 if outline else products[c]
    TI = math.sqrt(TI) if outline else TI
    r = TI / math.sqrt(TT * II) if TI > 0 and TT * II > 0 else 0.0
    for c in range(len(T)):
        if r <= LEAST_CORRELATION:
            I[c] = 0
            continue
        # An outline's channels all hold one pattern, and each speaks in proportion to its gain.
        say = len(T) * products[c] / TI if outline else 1.0
        of_I, of_T = real(say * TT / TI), real(say * say)
        for n in range(len(w)):
            I[c, n] = of_I * I[c, n] - of_T * (T[c, n] - means[c])
    return max(1 / max(r, LEAST_CORRELATION) ** 2 - 1, 0.0)


@inlined
def _bounded_step(
    H: np.ndarray, b: np.ndarray, pose: np.ndarray, units: np.ndarray, bounds: np.ndarray
) -> np.ndarray:
    """H⁻¹ b. An angle or scale that would leave its range stops at the end, and the rest adapt."""
    inverse = invert(H)[0]
    step = apply(inverse, b)
    for attempt in range(3):
        i = ANGLE if attempt == 1 else LOG_SCALE
        wanted = pose[i] - step[i] * units[i]
        excess = (min(max(wanted, bounds[i - ANGLE, 0]), bounds[i - ANGLE, 1]) - wanted) / units[i]
        if abs(excess) > 1e-9 and inverse[i, i] > 0:
            pull = inverse[i] / inverse[i, i]
            for m in range(4):
                step[m] -= excess * pull[m]
                along = inverse[m, i]
                for n in range(4):
                    inverse[m, n] -= along * pull[n]
    return step


@inlined
def _step_back(pose: np.ndarray, step: np.ndarray, units: np.ndarray, share: float) -> None:
    """Compose the pose with the inverse of this share of a step."""
    reach = share * units[X] * math.exp(pose[LOG_SCALE])
    cos, sin = reach * math.cos(pose[ANGLE]), reach * math.sin(pose[ANGLE])
    pose[X] -= cos * step[X] - sin * step[Y]
    pose[Y] -= sin * step[X] + cos * step[Y]
    pose[ANGLE] -= share * units[ANGLE] * step[ANGLE]
    pose[LOG_SCALE] -= share * units[LOG_SCALE] * step[LOG_SCALE]
