"""Kernel density estimates (Parzen windows), their gradients, and the mean-shift vector::

    f(y)  = (c / N hᵈ) Σ k(‖(y − xᵢ) / h‖²)             (4.4)
    m(y)  = Σ gᵢ xᵢ / Σ gᵢ − y
    ∇f(y) = (2c / N hᵈ⁺²) (Σ gᵢ) m(y)                   (5.5)

Chapters 04 and 05. Rosenblatt, 1956, and Parzen, 1962; Fukunaga and Hostetler, "The estimation of
the gradient of a density function, with applications in pattern recognition", 1975.
"""

import numpy as np
from numpy.typing import ArrayLike

from vislib.compiled import compiled
from vislib.density._fast.samples import Samples, checked, window
from vislib.density.kernels import GAUSSIAN, KERNELS, UNIFORM, g, k, log_normalising_constant
from vislib.parallel import in_strips


def estimate_density(
    points: ArrayLike,
    at: ArrayLike,
    *,
    bandwidth: ArrayLike,
    kernel: str = "epanechnikov",
    weights: ArrayLike | None = None,
) -> np.ndarray:
    """The kernel density estimate f(y) = (c / hᵈ) Σ wᵢ k(‖(y − xᵢ) / h‖²), with Σ wᵢ = 1.

    Parameters
    ----------
    points : (N, d) array, or (N,) for samples on a line
    at : (…, d) array, or any shape for samples on a line
        The positions y.
    bandwidth : float, or one for each axis
        The radius of the support, or σ for the Gaussian.
    kernel : {"epanechnikov", "gaussian", "uniform"}
    weights : (N,) array, optional
        How much each sample counts. Only their ratios matter.

    Returns
    -------
    (…) float array
        It integrates to 1.

    Examples
    --------
    >>> estimate_density([1, 2, 4], [2, 3, 7], bandwidth=2)
    array([0.21875, 0.1875 , 0.     ])
    """
    samples, y, shape, _ = checked(points, at, "at", bandwidth, kernel, weights)
    return density_of(samples, y).reshape(shape)


def density_of(samples: Samples, y: np.ndarray) -> np.ndarray:
    """`estimate_density` for arguments that are already checked."""
    sums = np.empty(len(y))
    in_strips(
        lambda a, b: _sum_profiles(samples, y[a:b], sums[a:b]),
        len(y),
        size=len(y) * len(samples.weights),
    )
    return _normalised(samples, sums)


@compiled
def _sum_profiles(samples: Samples, positions: np.ndarray, sums: np.ndarray) -> None:
    scratch = np.empty(len(samples.weights))
    for j in range(len(positions)):
        first, s = window(samples, positions[j], scratch)
        w, total = samples.weights[first:], 0.0
        for i in range(len(s)):
            total += w[i] * k(samples.kind, s[i])  # (4.4)
        sums[j] = total


def mean_shift_vector(
    points: ArrayLike,
    at: ArrayLike,
    *,
    bandwidth: ArrayLike,
    kernel: str = "epanechnikov",
    weights: ArrayLike | None = None,
) -> np.ndarray:
    """The step from y to the weighted mean of its window, m(y) = Σ wᵢ gᵢ xᵢ / Σ wᵢ gᵢ − y.

    The arguments are those of `estimate_density`, without the uniform kernel. The result has the
    shape of `at`. Where the window is empty the density is flat, and the vector is zero.

    >>> mean_shift_vector([1, 2, 4], [2.5, 5, 7], bandwidth=2).round(3)
    array([-0.167, -1.   ,  0.   ])
    """
    samples, y, _, shape = checked(points, at, "at", bandwidth, kernel, weights)
    return _shifts(samples, y)[0].reshape(shape)


def density_gradient(
    points: ArrayLike,
    at: ArrayLike,
    *,
    bandwidth: ArrayLike,
    kernel: str = "epanechnikov",
    weights: ArrayLike | None = None,
) -> np.ndarray:
    """The gradient of the estimate, ∇f(y) = (2c / hᵈ⁺²) (Σ wᵢ gᵢ) m(y).

    The arguments and the result's shape are those of `mean_shift_vector`.

    >>> density_gradient([0], [-0.5, 0.5], bandwidth=1)
    array([ 0.75, -0.75])
    """
    samples, y, _, shape = checked(points, at, "at", bandwidth, kernel, weights)
    m, totals = _shifts(samples, y)
    h = samples.bandwidth
    return (2 * _normalised(samples, totals)[:, None] * (m / h) / h).reshape(shape)


def require_slope(samples: Samples) -> None:
    """Refuse the kernel whose density has no slope to follow."""
    if samples.kind == UNIFORM:
        raise ValueError(
            "kernel is 'uniform', whose density is a staircase with no slope; use 'epanechnikov', "
            "which gives every sample in the window the same weight, or 'gaussian'"
        )


def _shifts(samples: Samples, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    require_slope(samples)
    m, totals = np.empty_like(y), np.empty(len(y))
    in_strips(
        lambda a, b: _fill_shifts(samples, y[a:b], m[a:b], totals[a:b]),
        len(y),
        size=len(y) * len(samples.weights),
    )
    return m, totals


@compiled
def _fill_shifts(samples: Samples, y: np.ndarray, m: np.ndarray, totals: np.ndarray) -> None:
    scratch = np.empty(len(samples.weights))
    for j in range(len(y)):
        totals[j] = shift(samples, y[j], scratch, m[j])[1]


@compiled
def shift(
    samples: Samples, y: np.ndarray, scratch: np.ndarray, m: np.ndarray
) -> tuple[bool, float]:
    """Write m(y) into `m`. Return whether the window holds a sample, and Σ wᵢ gᵢ."""
    first, s = window(samples, y, scratch)
    # Far from every sample a Gaussian underflows to 0/0. The common factor exp(−nearest / 2)
    # cancels in the mean, so it is left out of the sums.
    nearest = s.min() if samples.kind == GAUSSIAN else 0.0
    w, pull, total = samples.weights[first:], s, 0.0
    for i in range(len(s)):
        pull[i] = w[i] * g(samples.kind, s[i] - nearest)
        total += pull[i]
    if not total > 0:
        m[:] = 0.0
        return False, 0.0
    for axis in range(len(y)):
        x, centre, moment = samples.columns[axis, first:], y[axis], 0.0
        for i in range(len(s)):
            moment += pull[i] * (x[i] - centre)
        m[axis] = moment / total  # m = Σ wᵢ gᵢ (xᵢ − y) / Σ wᵢ gᵢ
    return True, total * k(GAUSSIAN, nearest)


def _normalised(samples: Samples, sums: np.ndarray) -> np.ndarray:
    """Multiply by c / hᵈ, through logarithms: in many dimensions c or hᵈ alone may overflow."""
    log_c = log_normalising_constant(len(samples.bandwidth), KERNELS[samples.kind])
    with np.errstate(divide="ignore"):
        return np.exp(np.log(sums) + (log_c - np.log(samples.bandwidth).sum()))
