"""Radially symmetric kernels, K(x) = c k(‖x‖²) of (4.2), and g = −k′ of (5.3).

The profile k takes a *squared* distance in bandwidths, s = ‖(y − xᵢ) / h‖². The bandwidth h is
the radius of the support, or σ for the Gaussian.

From NumPy, use ``profile(s, "gaussian")`` and ``profile_slope(s, "gaussian")``. Inside a compiled
loop, use ``k(kind, s)`` and ``g(kind, s)`` with ``kind = kernel_kind("gaussian")``.

Section 4.3. Epanechnikov, "Non-parametric estimation of a multivariate probability density", 1969.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import one_of, real_array, whole_number
from vislib.compiled import inlined

KERNELS = ("epanechnikov", "gaussian", "uniform")
EPANECHNIKOV, GAUSSIAN, UNIFORM = range(3)


@inlined
def k(kind: int, s: np.ndarray) -> np.ndarray:
    """The profile k(s), for one number or an array."""
    if kind == EPANECHNIKOV:
        return np.maximum(1.0 - s, 0.0)
    if kind == GAUSSIAN:
        return np.exp(-0.5 * s)
    return 1.0 * (s <= 1.0)


@inlined
def g(kind: int, s: np.ndarray) -> np.ndarray:
    """The mean-shift weight g(s) = −k′(s), for one number or an array."""
    if kind == EPANECHNIKOV:
        return 1.0 * (s < 1.0)
    if kind == GAUSSIAN:
        return 0.5 * np.exp(-0.5 * s)
    return 0.0 * (s <= 1.0)


def kernel_kind(kernel: str) -> int:
    """Check a kernel's name, and return the number by which compiled code knows it."""
    return KERNELS.index(one_of(kernel, "kernel", KERNELS))


def profile(squared_distance: ArrayLike, kernel: str = "epanechnikov") -> np.ndarray:
    """The profile k(s), which is 1 at the centre.

    Parameters
    ----------
    squared_distance : array_like, any shape
        s = ‖(y − xᵢ) / h‖².
    kernel : {"epanechnikov", "gaussian", "uniform"}
        k(s) is max(1 − s, 0); exp(−s / 2); 1 up to s = 1 and 0 beyond.

    Examples
    --------
    >>> profile([0, 0.25, 1, 4])
    array([1.  , 0.75, 0.  , 0.  ])
    """
    return k.py_func(kernel_kind(kernel), _as_squared_distance(squared_distance))


def profile_slope(squared_distance: ArrayLike, kernel: str = "epanechnikov") -> np.ndarray:
    """How steeply the profile falls, g(s) = −k′(s): a sample's weight in a mean-shift step.

    The arguments are those of `profile`. The flat mean-shift window is Epanechnikov's g; the
    uniform kernel's g is zero.

    >>> profile_slope([0, 0.25, 1, 4])
    array([1., 1., 0., 0.])
    """
    return g.py_func(kernel_kind(kernel), _as_squared_distance(squared_distance))


def normalising_constant(dimensions: int, kernel: str = "epanechnikov") -> float:
    """The c for which c k(‖x‖²) integrates to 1 over a space of this many dimensions.

    >>> round(normalising_constant(1), 12)
    0.75
    """
    return math.exp(log_normalising_constant(dimensions, kernel))


def log_normalising_constant(dimensions: int, kernel: str = "epanechnikov") -> float:
    """The logarithm of `normalising_constant`, which stays finite in any dimension."""
    kind, d = kernel_kind(kernel), whole_number(dimensions, "dimensions", at_least=1)
    if kind == GAUSSIAN:
        return -d / 2 * math.log(2 * math.pi)  # c = (2π)^(−d/2)
    log_ball = d / 2 * math.log(math.pi) - math.lgamma(d / 2 + 1)  # V, the unit ball's volume
    if kind == EPANECHNIKOV:
        return math.log((d + 2) / 2) - log_ball  # c = (d + 2) / 2V
    return -log_ball  # c = 1 / V


def _as_squared_distance(value: ArrayLike) -> np.ndarray:
    s = real_array(value, "squared_distance").astype(float, copy=False)
    if not s.min(initial=0) >= 0:
        raise ValueError(
            f"squared_distance holds {s.min()}; square each distance, after dividing it by the "
            "bandwidth"
        )
    return s
