"""Resampling: drawing a new, evenly weighted set of particles from a weighted one.

Each scheme lays the weights end to end along 0…1, places N pointers on that line, and returns the
particle under each. All give particle i ``N wᵢ`` copies on average. They differ in how much the
number varies.

Section 11.5. Douc, Cappé and Moulines, "Comparison of resampling schemes for particle filtering",
2005.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import Seed, real_array


def weights_from_logs(log_weights: ArrayLike) -> np.ndarray:
    """Weights that sum to 1 from their logarithms, however large or small. −∞ is a weight of 0.

    >>> weights_from_logs([-1000, -1001, -1002]).round(4)
    array([0.6652, 0.2447, 0.09  ])
    """
    logs = _as_row(log_weights, "log_weights")
    if not np.isfinite(largest := logs.max()):
        raise ValueError(
            f"log_weights has the maximum {largest}; give no NaN or +inf, and one finite at least"
        )
    weights = np.exp(logs - largest)  # The largest becomes 1, so the sum cannot be 0 or infinite.
    weights /= weights.sum()
    return weights


def effective_sample_size(weights: ArrayLike) -> float:
    """``1 / Σ wᵢ²``: N for equal weights, and 1 if one particle has them all.

    >>> effective_sample_size([1, 1, 0, 0])
    2.0
    """
    w = _as_weights(weights)
    return float(1 / (w @ w))  # (11.6)


def multinomial(weights: ArrayLike, rng: Seed = 0) -> np.ndarray:
    """N indices, in order, from N independent pointers.

    >>> multinomial([0, 5, 0])
    array([1, 1, 1])
    """
    w = _as_weights(weights)
    return _under_pointers(w, np.sort(np.random.default_rng(rng).random(len(w))))


def stratified(weights: ArrayLike, rng: Seed = 0) -> np.ndarray:
    """N indices, in order, from one independent pointer in each N-th of the line.

    >>> stratified([0.25, 0, 0.75, 0])
    array([0, 2, 2, 2])
    """
    w = _as_weights(weights)
    N = len(w)
    return _under_pointers(w, (np.arange(N) + np.random.default_rng(rng).random(N)) / N)


def systematic(weights: ArrayLike, rng: Seed = 0) -> np.ndarray:
    """N indices, in order, from a comb of pointers. Each count is ``N wᵢ`` rounded up or down.

    >>> systematic([0.25, 0, 0.75, 0])
    array([0, 2, 2, 2])
    """
    w = _as_weights(weights)
    N = len(w)
    return _under_pointers(w, (np.arange(N) + np.random.default_rng(rng).random()) / N)


SCHEMES: dict[str, Callable[[ArrayLike, Seed], np.ndarray]] = {
    "multinomial": multinomial,
    "stratified": stratified,
    "systematic": systematic,
}


def _as_row(value: ArrayLike, name: str) -> np.ndarray:
    row = real_array(value, name)
    if row.ndim != 1 or row.size == 0:
        raise ValueError(f"{name} has shape {row.shape}; give one number for each particle")
    return row.astype(float, copy=False)


def _as_weights(value: ArrayLike) -> np.ndarray:
    w = _as_row(value, "weights")
    least, most = w.min(), w.max()
    if not (least >= 0 and 0 < most < np.inf):
        raise ValueError(
            f"weights run from {least} to {most}; give finite weights of 0 or more, not all 0 "
            "(for logarithms, use weights_from_logs first)"
        )
    w = w / most
    w /= w.sum()
    return w


def _under_pointers(w: np.ndarray, pointers: np.ndarray) -> np.ndarray:
    """For each pointer, the first i whose running total ``w₀ + … + wᵢ`` exceeds it."""
    totals = np.cumsum(w)
    # Rounding can leave the last total short of a pointer, which must not run off the end.
    return np.searchsorted(totals, np.minimum(pointers, np.nextafter(totals[-1], 0)), "right")
