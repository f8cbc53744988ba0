"""Lucas-Kanade for separate windows on one pyramid level, allowing for gain and offset.

A window lives in a flat float32 buffer, `side` samples to a row, so that every sum is one loop that
the compiler can vectorise. The rim of the buffer serves the gradients and has weight 0. So has a
sample that lies outside either picture, or in a hole, which is NaN.
"""

import math
from functools import lru_cache

import numpy as np

from vislib.compiled import compiled, inlined
from vislib.flow.lucas_kanade import LEAST_EIGENVALUE_RATIO, eigenvalues_2d, solve_2d
from vislib.image.sampling import bilinear

# The columns of a report. Doubt is infinite where the window does not fix the motion.
CORRELATION, DOUBT, CONVERGED = range(3)
# The share of a window's weight that must lie outside holes. A few samples match anything.
_LEAST_DATA = 0.15
# Unsigned indices spare Numba the test for negative ones, which would stop vectorisation.
u, f32 = np.uint64, np.float32


@lru_cache(maxsize=16)
def gaussian_weights(window: int, sigma: float) -> np.ndarray:
    """Gaussian weights that sum to 1, with a rim of zeros: one sample before, and two after."""
    line = np.pad(np.exp(-0.5 * ((np.arange(window) - window // 2) / sigma) ** 2), (1, 2))
    return np.outer(line, line).astype(f32) / f32(line.sum() ** 2)


@compiled
def align_patches(
    first: np.ndarray,
    second: np.ndarray,
    points: np.ndarray,
    motion: np.ndarray,
    settings: tuple,
    report: np.ndarray,
) -> None:
    """Improve each point's `motion` in place, and fill its row of `report`.

    `track_points` states the method, and what is done on the finest level only.
    """
    weights, finest, tolerance, iterations = settings
    side = len(weights)
    size, reach, flat_weights = side * side, (side - 2) // 2, weights.ravel()
    raw, T, J = np.zeros(size + side + 1, f32), np.zeros(size, f32), np.zeros(size, f32)
    w, Tx, Ty = np.zeros(size, f32), np.zeros(size, f32), np.zeros(size, f32)
    for p in range(len(points)):
        x, y, vx, vy = points[p, 0] - reach, points[p, 1] - reach, motion[p, 0], motion[p, 1]
        report[p, CORRELATION], report[p, DOUBT], report[p, CONVERGED] = np.nan, np.inf, 0.0
        # Only those samples count that lie inside both pictures.
        left, right = 1 - min(x, x + vx), first.shape[1] - 2 - max(x, x + vx)
        top, bottom = 1 - min(y, y + vy), first.shape[0] - 2 - max(y, y + vy)
        if max(left, top) > side - 3 or min(right, bottom) < 1:
            continue
        column, row = math.floor(x), math.floor(y)
        _copy(first, column, row, side, raw)
        _blend(raw, f32(x - column), f32(y - row), side, T)
        _slopes(T, side, Tx, Ty)
        _weigh((T, Tx, Ty), side, flat_weights, f32(3 * finest), w)
        holes = math.isnan(w[0])
        if holes:
            for k in range(size):
                w[k] = flat_weights[k]
                if math.isnan(T[k] + Tx[k] + Ty[k]):
                    w[k] = T[k] = Tx[k] = Ty[k] = 0
            _weigh((T, Tx, Ty), side, w, f32(3 * finest), w)
        if max(left, top) > 1 or min(right, bottom) < side - 3:
            for i in range(side):
                if not top <= i <= bottom:
                    for j in range(side):
                        w[u(i * side + j)] = 0
                if not left <= i <= right:
                    for j in range(side):
                        w[u(j * side + i)] = 0
        if holes and not _has_data(w, flat_weights):
            continue
        xx, xy, yy, least = _project(w, T, Tx, Ty)
        largest, smallest = eigenvalues_2d(xx, xy, yy)
        if not largest > least:
            continue
        textured = smallest > max(LEAST_EIGENVALUE_RATIO * largest, least)
        damping = 0.0 if textured else LEAST_EIGENVALUE_RATIO * largest

        rho, first_rho, stride, last_x, last_y, travel = 0.0, 0.0, 1.0, 0.0, 0.0, 0.0
        for step in range(iterations):
            if step == 0 or math.floor(x + vx) != column or math.floor(y + vy) != row:
                column, row = math.floor(x + vx), math.floor(y + vy)
                _copy(second, column, row, side, raw)
            _blend(raw, f32(x + vx - column), f32(y + vy - row), side, J)
            rho, xt, yt = _compare(w, T, Tx, Ty, J)
            if math.isnan(rho):  # J reaches into a hole, so the window shrinks.
                for k in range(size):
                    if math.isnan(J[k]):
                        w[k] = J[k] = 0
                if not _has_data(w, flat_weights):
                    travel, textured, first_rho = np.inf, False, np.nan
                    break
                xx, xy, yy, least = _project(w, T, Tx, Ty)
                largest, smallest = eigenvalues_2d(xx, xy, yy)
                textured = smallest > max(LEAST_EIGENVALUE_RATIO * largest, least)
                damping = 0.0 if textured else LEAST_EIGENVALUE_RATIO * largest
                rho, xt, yt = _compare(w, T, Tx, Ty, J)
            first_rho = rho if step == 0 else first_rho
            dx, dy = solve_2d(xx, xy, yy, xt, yt, damping)  # (9.3)
            if step > 0:  # The secant rule: lengthen steps that fall short, shorten the others.
                remaining = (dx * last_x + dy * last_y) / (last_x * last_x + last_y * last_y)
                stride = min(stride / max(1 - remaining, 0.5), 2.0)
            vx, vy, last_x, last_y = vx + stride * dx, vy + stride * dy, dx, dy
            travel = abs(vx - motion[p, 0]) + abs(vy - motion[p, 1])
            if not travel < side:
                break
            if stride * stride * (dx * dx + dy * dy) < tolerance * tolerance:
                report[p, CONVERGED] = 1.0
                break
        if not travel < side or (travel > 1 and rho < first_rho):  # It did harm: keep the start.
            rho, report[p, CONVERGED] = first_rho, 0.0
        else:
            motion[p, 0], motion[p, 1] = vx, vy
        report[p, CORRELATION] = rho
        if textured:
            report[p, DOUBT] = math.sqrt((1 - rho * rho) / smallest)


def correlations(
    first: np.ndarray,
    second: np.ndarray,
    points: np.ndarray,
    motion: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """The correlation of each window at its `motion`, without a search. NaN if it is flat."""
    report = np.empty((len(points), 3))
    align_patches(first, second, points, motion.copy(), (weights, False, 0.0, 1), report)
    return report[:, CORRELATION]


@compiled
def slope_products(
    first: np.ndarray, second: np.ndarray, points: np.ndarray, motion: np.ndarray, window: int
) -> np.ndarray:
    """C and S of (9.10), each ``(N, 2, 2)``, over the part of each window that is in view.

    J is first scaled to the same energy of slopes as I, so that gain does not matter.
    """
    side, reach = window + 3, window // 2 + 1
    raw, pair = np.zeros(side * side + side + 1, f32), np.zeros((2, side * side), f32)
    out, T, J = np.zeros((2, len(points), 2, 2)), pair[0], pair[1]
    for p in range(len(points)):
        x, y, vx, vy = points[p, 0] - reach, points[p, 1] - reach, motion[p, 0], motion[p, 1]
        left, right = 1 - min(x, x + vx), first.shape[1] - 2 - max(x, x + vx)
        top, bottom = 1 - min(y, y + vy), first.shape[0] - 2 - max(y, y + vy)
        if max(left, top) > window or min(right, bottom) < 1:
            continue
        for k in range(2):
            column, row = math.floor(x + k * vx), math.floor(y + k * vy)
            _copy(second if k else first, column, row, side, raw)
            _blend(raw, f32(x + k * vx - column), f32(y + k * vy - row), side, pair[k])
        cxx = cxy = cyy = txx = txy = tyy = jxx = jxy = jyy = f32(0)
        start, stop = max(math.ceil(left), 1), min(math.floor(right), window) + 1
        for i in range(max(math.ceil(top), 1), min(math.floor(bottom), window) + 1):
            for k in range(i * side + start, i * side + stop):
                tx, ty = T[u(k + 1)] - T[u(k - 1)], T[u(k + side)] - T[u(k - side)]
                jx, jy = J[u(k + 1)] - J[u(k - 1)], J[u(k + side)] - J[u(k - side)]
                if math.isnan(tx + ty + jx + jy):
                    tx = ty = jx = jy = f32(0)
                cxx, cxy, cyy = cxx + tx * jx, cxy + tx * jy + jx * ty, cyy + ty * jy
                txx, txy, tyy = txx + tx * tx, txy + tx * ty, tyy + ty * ty
                jxx, jxy, jyy = jxx + jx * jx, jxy + jx * jy, jyy + jy * jy
        power = (txx + tyy) / (jxx + jyy + 1e-30)
        gain, sxy = math.sqrt(power), txy + power * jxy
        C, S = out[0, p], out[1, p]
        C[0, 0], C[0, 1], C[1, 0], C[1, 1] = 2 * gain * cxx, gain * cxy, gain * cxy, 2 * gain * cyy
        S[0, 0], S[0, 1], S[1, 0], S[1, 1] = txx + power * jxx, sxy, sxy, tyy + power * jyy
    return out


@compiled
def _copy(image: np.ndarray, left: int, top: int, side: int, raw: np.ndarray) -> None:
    """The whole pixels from the corner ``(left, top)`` on. Beyond the border the edge repeats."""
    height, width = image.shape
    if 0 <= left <= width - side:
        for i in range(side):
            row = u(min(max(top + i, 0), height - 1))
            for j in range(side):
                raw[u(i * side + j)] = image[row, u(left + j)]
    else:
        for i in range(side):
            row = u(min(max(top + i, 0), height - 1))
            for j in range(side):
                raw[u(i * side + j)] = image[row, u(min(max(left + j, 0), width - 1))]


@compiled
def _blend(raw: np.ndarray, a: float, b: float, side: int, patch: np.ndarray) -> None:
    """Bilinear samples at the fraction ``(a, b)``, less the middle pixel to keep sums small."""
    middle = raw[u((side - 2) // 2 * (side + 1))]
    middle = f32(0) if math.isnan(middle) else middle
    for k in range(patch.size):
        patch[k] = bilinear(raw, u(k), u(1), u(side), a, b) - middle


@inlined
def _slopes(T: np.ndarray, side: int, Tx: np.ndarray, Ty: np.ndarray) -> None:
    """Central differences."""
    for k in range(side):
        Tx[k] = Ty[k] = Tx[u(T.size - side + k)] = Ty[u(T.size - side + k)] = 0
    for k in range(T.size - 2 * side):
        Tx[u(k + side)] = f32(0.5) * (T[u(k + side + 1)] - T[u(k + side - 1)])
        Ty[u(k + side)] = f32(0.5) * (T[u(k + 2 * side)] - T[k])


@compiled
def _weigh(template: tuple, side: int, weights: np.ndarray, likeness: float, w: np.ndarray) -> None:
    """Weights that fall on steep pixels and on those unlike the middle. A hole makes all NaN."""
    T, Tx, Ty = template
    middle, steep, unlike = T[u((side - 2) // 2 * (side + 1))], f32(1e-30), f32(1e-30)
    for k in range(T.size):
        steep += weights[k] * (Tx[k] * Tx[k] + Ty[k] * Ty[k])
        unlike += weights[k] * (T[k] - middle) * (T[k] - middle)
    per_steep, per_unlike = f32(2) / steep, likeness / unlike
    for k in range(T.size):
        steepness = per_steep * (Tx[k] * Tx[k] + Ty[k] * Ty[k])
        unlikeness = per_unlike * (T[k] - middle) * (T[k] - middle)
        w[k] = weights[k] / ((f32(1) + steepness) * (f32(1) + unlikeness))


@compiled
def _has_data(w: np.ndarray, weights: np.ndarray) -> bool:
    share = 0.0
    for k in range(w.size):
        share += weights[k] * (w[k] > 0)
    return share > _LEAST_DATA


@inlined
def _project(
    w: np.ndarray, T: np.ndarray, Tx: np.ndarray, Ty: np.ndarray
) -> tuple[float, float, float, float]:
    """Standardise the template, and take from its gradients what gain and offset could explain.

    Afterwards ``Σw = Σw T² = 1`` and ``Σw T = Σw ∇T = Σw T ∇T = 0``. Returns the entries of
    ``M = Σw ∇T ∇Tᵀ`` and the size below which an eigenvalue may be rounding error.
    """
    total = t = x = y = tt = xt = yt = energy = f32(0)
    for k in range(T.size):
        total, t, x, y = total + w[k], t + w[k] * T[k], x + w[k] * Tx[k], y + w[k] * Ty[k]
        tt, xt, yt = tt + w[k] * T[k] * T[k], xt + w[k] * Tx[k] * T[k], yt + w[k] * Ty[k] * T[k]
        energy += w[k] * (Tx[k] * Tx[k] + Ty[k] * Ty[k])
    share = f32(1) / total
    t, x, y = t * share, x * share, y * share
    variance = tt * share - t * t
    if not variance > f32(1e-5) * tt * share + f32(1e-30):
        return 0.0, 0.0, 0.0, 0.0
    unit = f32(1) / f32(math.sqrt(variance))
    along_x, along_y = (xt * share - x * t) * unit, (yt * share - y * t) * unit
    xx = xy = yy = f32(0)
    for k in range(T.size):
        weight, value = w[k] * share, (T[k] - t) * unit
        gx, gy = (Tx[k] - x - along_x * value) * unit, (Ty[k] - y - along_y * value) * unit
        w[k], T[k], Tx[k], Ty[k] = weight, value, gx, gy
        xx, xy, yy = xx + weight * gx * gx, xy + weight * gx * gy, yy + weight * gy * gy
    return float(xx), float(xy), float(yy), float(1e-4 * energy * share / variance)


@inlined
def _compare(
    w: np.ndarray, T: np.ndarray, Tx: np.ndarray, Ty: np.ndarray, J: np.ndarray
) -> tuple[float, float, float]:
    """The correlation coefficient of `T` and `J`, and ``Σw ∇T (J − T)`` with `J` standardised.

    After `_project`, neither the mean of `J` nor `T` itself adds anything to that sum.
    """
    j = jj = tj = xj = yj = f32(0)
    for k in range(J.size):
        wj = w[k] * J[k]
        j, jj, tj, xj, yj = j + wj, jj + wj * J[k], tj + wj * T[k], xj + wj * Tx[k], yj + wj * Ty[k]
    variance = jj - j * j
    if not variance > f32(1e-5) * jj + f32(1e-30):
        return np.nan if math.isnan(variance) else 0.0, 0.0, 0.0
    unit = 1 / math.sqrt(variance)
    return min(max(float(tj) * unit, -1.0), 1.0), float(xj) * unit, float(yj) * unit
