"""Lucas-Kanade with a warp: inverse compositional Gauss-Newton on one level of a pyramid.

It finds the matrix H, the gain a and the offset b that minimise a robust sum::

    Σ ρ(r(x)),    r(x) = (I(H x) − b) / a − T(x)            (15.7)

Each step asks which small move exp(Σ pₖ Bₖ) of the *template* T would explain the residuals r, and
then undoes that move in H::

    (Jᵀ W J) p = Jᵀ W r,    H ← H exp(−Σ pₖ Bₖ)             (15.9), (15.6)

So the Jacobian J (15.3) depends on T alone, and is computed once. W holds the weights of (15.8).

Sections 15.2 to 15.5. Baker and Matthews, "Lucas-Kanade 20 years on: a unifying framework", 2004.
"""

import math
from typing import NamedTuple

import numpy as np

from vislib.compiled import compiled
from vislib.image.sampling import bilinear
from vislib.small_matrices import apply, dot, invert, product
from vislib.transforms.warping import locate

# A residual of this many times the median gets no weight. Tukey's usual 4.685 σ would be 6.9.
_REACH = 5.0
_STEPS, _TOLERANCE = 25, 0.02  # The shortest step worth taking is in the level's own pixels.
# The median of this many residuals is near enough to that of all.
_MOST_VOTERS = 128
_FEWEST_PIXELS = 16
# The series of exp is exact to rounding after this many terms, for any step that helps.
_TERMS = 12


class Template(NamedTuple):
    """N pixels of the first picture: their positions, values T, and slopes, each a row of N."""

    x: np.ndarray
    y: np.ndarray
    T: np.ndarray
    Tx: np.ndarray
    Ty: np.ndarray


@compiled
def jacobian(template: Template, generators: np.ndarray) -> np.ndarray:
    """How each pixel's value changes with each pₖ, as ``(K + 2, N)``: ∇T times the pixel's move.

    The last two rows are for gain and offset, so that a change of light is not taken for a move.
    """
    x, y, T, Tx, Ty = template
    J = np.empty((len(generators) + 2, len(T)), np.float32)
    for k, B in enumerate(generators):
        for n in range(len(T)):
            du = B[0, 0] * x[n] + B[0, 1] * y[n] + B[0, 2]
            dv = B[1, 0] * x[n] + B[1, 1] * y[n] + B[1, 2]
            dw = B[2, 0] * x[n] + B[2, 1] * y[n] + B[2, 2]
            J[k, n] = Tx[n] * (du - x[n] * dw) + Ty[n] * (dv - y[n] * dw)  # (15.2), (15.3)
    for n in range(len(T)):
        J[-2, n], J[-1, n] = T[n], 1.0
    return J


@compiled
def descend(
    template: Template,
    image: np.ndarray,
    H: np.ndarray,
    generators: np.ndarray,
    pixel: float,
    slip: float,
) -> tuple[np.ndarray, float]:
    """Improve H until it settles. `pixel` is the length of one in the template's coordinates.

    A residual that a move of `slip` pixels could cause is no outlier. Also returns the misfit: the
    median |r| over the typical slope, which is a length in pixels.
    """
    J, count = jacobian(template, generators), len(template.T)
    weights, r = np.ones(count, np.float32), np.empty(count, np.float32)
    slopes = np.sqrt(template.Tx**2 + template.Ty**2) * np.float32(pixel)
    allowance, typical = slopes * np.float32(slip), np.inf
    last = np.zeros(len(generators))
    for _ in range(_STEPS):
        if not _residuals(template, image, H, weights, r):
            return H, np.inf
        typical = _reweigh(r, allowance, weights)
        p = _solve(J, weights, r)[:-2]  # (15.9)
        # A sharp edge is steeper than its differences say. Then steps overshoot, and swing back.
        p = last = p / 2 if dot(p, last) < 0 else p
        H = product(H, _exponential(-p, generators))  # (15.6)
        if not np.sum(p * p) > (_TOLERANCE * pixel) ** 2:
            break
    return H, typical / math.sqrt(dot(slopes, slopes) / count)


@compiled
def _residuals(
    template: Template, image: np.ndarray, H: np.ndarray, weights: np.ndarray, r: np.ndarray
) -> bool:
    """Fill r, with the a and b that match the weighted means and spreads. False if none do."""
    (x, y, T, _, _), (rows, columns), pixels = template, image.shape, image.ravel()
    for n in range(len(T)):
        inside, at, right, down, across, below = locate(rows, columns, H, x[n], y[n])
        r[n] = bilinear(pixels, at, right, down, across, below) if inside else np.nan
    seen, total, sum_T, sum_I, sum_TT, sum_II = 0, 0.0, 0.0, 0.0, 0.0, 0.0
    for n in range(len(T)):
        I = r[n]
        if not math.isnan(I):
            w = np.float64(weights[n])
            seen, total = seen + 1, total + w
            sum_T, sum_I = sum_T + w * T[n], sum_I + w * I
            sum_TT, sum_II = sum_TT + w * T[n] * T[n], sum_II + w * I * I
    spread_T, spread_I = total * sum_TT - sum_T**2, total * sum_II - sum_I**2
    if seen < _FEWEST_PIXELS or not min(spread_T, spread_I) > 0:
        return False
    a = math.sqrt(spread_I / spread_T)
    b = (sum_I - a * sum_T) / total
    for n in range(len(T)):
        r[n] = (r[n] - b) / a - T[n]  # (15.7)
    return True


@compiled
def _reweigh(r: np.ndarray, allowance: np.ndarray, weights: np.ndarray) -> float:
    """Tukey's biweights. A pixel with nothing to compare gets 0. Returns the median |r|."""
    sizes = np.abs(r[:: len(r) // _MOST_VOTERS + 1])
    typical = np.nanmedian(sizes)
    for n in range(len(r)):
        reach = np.float32(_REACH * typical) + allowance[n] + np.float32(1e-6)
        r[n] = r[n] if abs(r[n]) < reach else reach
        weights[n] = (1 - (r[n] / reach) ** 2) ** 2  # (15.8)
    return typical


@compiled
def _solve(J: np.ndarray, weights: np.ndarray, r: np.ndarray) -> np.ndarray:
    """The normal equations, with a trace of damping for whatever the picture does not fix."""
    A, b = np.empty((len(J), len(J))), np.empty(len(J))
    for i in range(len(J)):
        b[i] = _weighted_sum(weights, J[i], r)
        for j in range(i + 1):
            A[i, j] = A[j, i] = _weighted_sum(weights, J[i], J[j])
        A[i, i] = 1.0001 * A[i, i] + 1e-6
    return apply(invert(A)[0], b)


@compiled
def _weighted_sum(w: np.ndarray, a: np.ndarray, b: np.ndarray) -> float:
    total = np.float32(0)
    for n in range(len(w)):
        total += w[n] * a[n] * b[n]
    return float(total)


@compiled
def _exponential(p: np.ndarray, generators: np.ndarray) -> np.ndarray:
    """exp(X) = I + X (I + X / 2 (I + …)) for X = Σ pₖ Bₖ."""
    X, total = np.zeros((3, 3)), np.eye(3)
    for k in range(len(p)):
        for i, j in np.ndindex(3, 3):
            X[i, j] += p[k] * generators[k, i, j]
    for n in range(_TERMS, 0, -1):
        total = product(X, total)
        for i, j in np.ndindex(3, 3):
            total[i, j] = (i == j) + total[i, j] / n
    return total
