"""Lucas-Kanade: the normal equations of a window, in a picture or in a volume.

Each pixel gives one constraint. Stacked they are ``A v = −b``, whose least-squares answer solves
the normal equations, with the structure tensor ``M = AᵀA``::

    I_x v_x + I_y v_y + I_t = 0        (8.2)
    M v = −Aᵀb                         (8.6), and (8.10) in a volume

Points, dense fields and volumes all run `solve_2d` below.

Chapter 08. Lucas and Kanade, "An iterative image registration technique with an application to
stereo vision", 1981.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import has_masked_values, real_array, require_finite
from vislib.compiled import compiled, inlined
from vislib.flow._fast.filters import fill
from vislib.result import Result

Real = float | np.floating

# Below this ratio of the smallest eigenvalue to the largest, a window shows an edge or stripes.
LEAST_EIGENVALUE_RATIO = 0.01
# In pixels; see `is_reliable`.
LARGEST_DOUBT = 1.0
# Damping of this share of trace(M) keeps a singular M invertible in float32.
_ROUNDING = np.float32(1e-5)
# Any less, and 1 / det(M) could overflow.
_LEAST_DAMPING = 1e-18


class Solution(Result):
    """The motion of one window, with ``n`` = 2 in a picture and 3 in a volume.

    Attributes
    ----------
    vector : (n,) array
        ``(v_x, v_y[, v_z])``. It has no part along a direction in which the window shows nothing.
    valid : bool
        Whether the window fixes the motion in every direction; see `is_reliable`.
    eigenvalues : (n,) array
        Those of `matrix`, largest first.
    matrix : (n, n) array
        The structure tensor ``M = AᵀA``.
    misfit : float
        ``‖A v + b‖²``, the part of the change that the motion does not explain.
    """

    vector: np.ndarray
    valid: bool
    eigenvalues: np.ndarray
    matrix: np.ndarray
    misfit: float


def solve_window(
    gradients: ArrayLike, change: ArrayLike, *, weights: ArrayLike | None = None
) -> Solution:
    """Solve the normal equations of one window.

    Parameters
    ----------
    gradients : (…, 2) or (…, 3) array
        ``(I_x, I_y[, I_z])`` at each pixel of the window, as from `vislib.image.gradients`.
    change : (…) array
        ``I_t``, the second frame minus the first, at the same pixels.
    weights : (…) array, optional
        How much each pixel's squared error counts. By default, 1. A pixel that is masked in any of
        the three arrays counts for nothing.

    Examples
    --------
    >>> solve_window([[2, 0], [0, 1], [1, 1]], [-1.0, 0.25, -0.25]).vector.round(6)
    array([ 0.5 , -0.25])
    >>> solve_window([[2, 0], [1, 0]], [-1.0, -0.5]).valid  # an edge: I_y is 0 everywhere
    False
    """
    A, b, unit = _equations(gradients, change, weights)
    M, n = A.T @ A, A.shape[1]
    sums = [entry for i, row in enumerate(M.tolist()) for entry in row[i:]]
    solve, eigenvalues = (solve_2d, eigenvalues_2d) if n == 2 else (solve_3d, eigenvalues_3d)
    spectrum = np.array(eigenvalues(*sums))
    # A trace of damping makes a singular system give its shortest answer.
    damping = 0.0 if spectrum[-1] > 1e-6 * spectrum[0] else 1e-6 * spectrum[0]
    v = np.array(solve(*sums, *(A.T @ b), damping))
    errors = A @ v + b
    misfit = float(errors @ errors)
    valid = bool(is_reliable(spectrum[0], spectrum[-1], misfit))
    return Solution(v, valid, spectrum * unit * unit, M * unit * unit, misfit * unit * unit)


def _equations(
    gradients: ArrayLike, change: ArrayLike, weights: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray, float]:
    """``A`` and ``b`` with the weights folded in, in units of the largest gradient; that unit."""
    A = real_array(gradients, "gradients", missing=0).astype(float, copy=False)
    b = real_array(change, "change", missing=0).astype(float, copy=False)
    if A.shape not in ((*b.shape, 2), (*b.shape, 3)):
        raise ValueError(
            f"gradients has shape {A.shape} and change {b.shape}; "
            "give 2 or 3 derivatives, stacked last, for each value of change"
        )
    require_finite(A, "gradients")
    require_finite(b, "change")
    if has_masked_values(gradients) or has_masked_values(change):
        no_slope, no_change = (np.ma.getmaskarray(np.ma.asarray(x)) for x in (gradients, change))
        known = ~(no_slope.any(axis=-1) | no_change)
        A, b = A * known[..., None], b * known
    if weights is not None:
        w = real_array(weights, "weights", missing=0).astype(float)
        require_finite(w, "weights")
        if w.shape != b.shape or (w < 0).any():
            raise ValueError(
                f"weights has shape {w.shape} and least value {w.min(initial=np.inf):g}; "
                f"give weights of 0 or more in the shape of change, {b.shape}"
            )
        A, b = A * np.sqrt(w)[..., None], b * np.sqrt(w)
    A, b = A.reshape(-1, A.shape[-1]), b.ravel()
    unit = float(np.abs(A).max(initial=0)) or 1.0
    return A / unit, b / unit, unit


# In the rest of this file xx is Σ I_x I_x, xt is Σ I_x I_t, and so on. The constants are
# float32, so that float32 sums stay quick and float64 sums stay exact.


@inlined
def solve_2d(
    xx: float, xy: float, yy: float, xt: float, yt: float, damping: float
) -> tuple[Real, Real]:
    """``v = -(M + damping · 1)⁻¹ Aᵀb`` by Cramer's rule, or 0 if the matrix is singular."""
    a, d = xx + damping, yy + damping
    determinant = a * d - xy * xy
    factor = np.float32(-1) / determinant if determinant > 0 else np.float32(0)
    return factor * (d * xt - xy * yt), factor * (a * yt - xy * xt)  # (8.6)


@inlined
def solve_3d(
    xx: float,
    xy: float,
    xz: float,
    yy: float,
    yz: float,
    zz: float,
    xt: float,
    yt: float,
    zt: float,
    damping: float,
) -> tuple[float, float, float]:
    """The same in a volume: eliminate ``v_z``, and what is left is the 2-D system."""
    inverse = np.float32(1) / (zz + damping) if zz + damping > 0 else np.float32(0)
    p, q = xz * inverse, yz * inverse
    vx, vy = solve_2d(xx - p * xz, xy - p * yz, yy - q * yz, xt - p * zt, yt - q * zt, damping)
    return vx, vy, -(zt * inverse + p * vx + q * vy)


@inlined
def eigenvalues_2d(xx: float, xy: float, yy: float) -> tuple[Real, Real]:
    """``λ₁ ≥ λ₂ ≥ 0``."""
    mean, half_gap = np.float32(0.5) * (xx + yy), np.float32(0.5) * (xx - yy)
    radius = math.sqrt(half_gap * half_gap + xy * xy)
    return mean + radius, max(mean - radius, np.float32(0))


@inlined
def eigenvalues_3d(
    xx: float, xy: float, xz: float, yy: float, yz: float, zz: float
) -> tuple[float, float, float]:
    """``λ₁ ≥ λ₂ ≥ λ₃ ≥ 0``, from the trigonometric solution of the characteristic cubic."""
    mean = (xx + yy + zz) / 3
    a, b, c = xx - mean, yy - mean, zz - mean
    radius = math.sqrt((a * a + b * b + c * c + 2 * (xy * xy + xz * xz + yz * yz)) / 6)
    determinant = a * (b * c - yz * yz) - xy * (xy * c - yz * xz) + xz * (xy * yz - b * xz)
    cube = radius * radius * radius
    cosine = min(max(determinant / (2 * cube), -1.0), 1.0) if cube > 0 else 0.0
    angle = math.acos(cosine) / 3
    largest = mean + 2 * radius * math.cos(angle)
    smallest = max(mean + 2 * radius * math.cos(angle + 2 * math.pi / 3), 0.0)
    return largest, min(max(3 * mean - largest - smallest, smallest), largest), smallest


@inlined
def is_reliable(largest: float, smallest: float, misfit: float) -> bool:
    """Whether a window with these extreme eigenvalues, and this ``‖A v + b‖²``, fixes its motion.

    Moving the answer by ``d`` along the weakest direction adds ``λ_min d²`` to the misfit. The
    *doubt* of (8.8), ``√(misfit / λ_min)``, is the move that only doubles the misfit.
    Both tests are ratios, so the intensity scale does not matter.
    """
    has_every_direction = smallest > LEAST_EIGENVALUE_RATIO * largest
    return has_every_direction & (misfit < LARGEST_DOUBT**2 * smallest)


def solve_windows(sums: np.ndarray, prior: np.ndarray, damping: float) -> np.ndarray:
    """Solve ``(M + α 1) v = -Aᵀb + α prior`` in every window of a dense field.

    α is `damping`, and `sums` are laid out as ``_fast.window_sums`` says.
    """
    kernel = _solve_picture if prior.shape[3] == 2 else _solve_volume
    alpha = np.float32(max(damping, _LEAST_DAMPING))
    return fill(prior.shape, kernel, sums, prior, alpha)


@compiled
def _solve_picture(
    sums: np.ndarray, prior: np.ndarray, damping: float, out: np.ndarray, start: int, stop: int
) -> None:
    for i in range(start, stop):
        for j in range(out.shape[2]):
            xx, xy, yy = sums[0, i, j, 0], sums[0, i, j, 1], sums[0, i, j, 3]
            alpha = damping + _ROUNDING * (xx + yy)
            xt = sums[0, i, j, 2] - alpha * prior[0, i, j, 0]
            yt = sums[0, i, j, 4] - alpha * prior[0, i, j, 1]
            out[0, i, j, 0], out[0, i, j, 1] = solve_2d(xx, xy, yy, xt, yt, alpha)


@compiled
def _solve_volume(
    sums: np.ndarray, prior: np.ndarray, damping: float, out: np.ndarray, start: int, stop: int
) -> None:
    for row in range(start, stop):
        k, i = row // out.shape[1], row % out.shape[1]
        s, p, v = sums[k, i], prior[k, i], out[k, i]
        for j in range(len(v)):
            xx, xy, xz, yy, yz, zz = s[j, 0], s[j, 1], s[j, 2], s[j, 4], s[j, 5], s[j, 7]
            alpha = damping + _ROUNDING * (xx + yy + zz)
            xt, yt = s[j, 3] - alpha * p[j, 0], s[j, 6] - alpha * p[j, 1]
            zt = s[j, 8] - alpha * p[j, 2]
            v[j, 0], v[j, 1], v[j, 2] = solve_3d(xx, xy, xz, yy, yz, zz, xt, yt, zt, alpha)
