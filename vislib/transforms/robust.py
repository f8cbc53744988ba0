"""Fitting a model to data of which much is wrong: RANSAC, and least median of squares.

Both fit many minimal samples exactly, keep the fit that the rest of the data likes best, and refine
it. They differ only in the vote. RANSAC counts the residuals below a distance, and least median
takes their median. With a share ε of inliers and m to a sample, a clean one is 99.9% sure after::

    n ≥ log 0.001 / log (1 − εᵐ)      (3.9)

Sections 3.6 and 10.4. Fischler and Bolles, "Random sample consensus", 1981; Rousseeuw, "Least
median of squares regression", 1984.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np

from vislib.transforms.models import fit_transform, sample_size, transfer_errors

_CHANCE_OF_FAILURE = 0.001
# Samples are fitted this many at a time. With half of the data wrong, one batch of samples of four
# has no clean one 1 time in 4000.
BATCH = 128
_FIRST_BATCH = 16  # Enough for RANSAC where four in five are right.
# The median of this many residuals is near enough to that of all.
_MOST_VOTERS = 255


def trials_needed(clean: float) -> int:
    """(3.9), where `clean` is the chance εᵐ that a sample holds only inliers."""
    return math.ceil(math.log(_CHANCE_OF_FAILURE) / math.log1p(-min(max(clean, 1e-15), 0.999)))


def sample_consensus(
    fit: Callable[[np.ndarray], np.ndarray],
    residuals: Callable[[np.ndarray, slice], np.ndarray],
    count: int,
    size: int,
    rng: np.random.Generator,
    *,
    distance: float | None = None,
    trials: int = BATCH,
) -> np.ndarray | None:
    """The best exact fit to `size` of `count` data: by RANSAC, or with no `distance` least median.

    ``fit(samples)`` turns rows of indices into a stack of models, and may leave some out.
    ``residuals(models, voters)`` has a row for each model. For least median, shuffle the data.
    """
    best, least_cost, drawn = None, math.inf, 0
    batch = BATCH if distance is None else _FIRST_BATCH
    while drawn < trials:
        samples = _distinct_indices(min(batch, trials - drawn), size, count, rng)
        drawn, batch = drawn + len(samples), BATCH
        if len(models := fit(samples)) == 0:
            continue
        if distance is None:
            costs = np.median(residuals(models, slice(_MOST_VOTERS)), axis=1)
        else:
            costs = np.mean(residuals(models, slice(None)) >= distance, axis=1)  # 1 − ε
            trials = min(trials, trials_needed((1 - costs.min()) ** size))
        if costs.min() < least_cost:
            best, least_cost = models[costs.argmin()], costs.min()
    return best


def consensus_transform(
    p: np.ndarray,
    q: np.ndarray,
    model: str,
    rng: np.random.Generator,
    *,
    distance: float | None = None,
    trials: int = BATCH,
) -> np.ndarray | None:
    """`sample_consensus` for a transform from `p` to `q`. None if every sample needs a mirror."""

    def fit(samples: np.ndarray) -> np.ndarray:
        if samples.shape[1] > 2:
            samples = samples[(_turns(p[samples]) * _turns(q[samples]) > 0).all(axis=1)]
        return fit_transform(p[samples], q[samples], model) if len(samples) else samples

    def residuals(H: np.ndarray, voters: slice) -> np.ndarray:
        return transfer_errors(H, p[voters], q[voters])

    size = sample_size(model)
    return sample_consensus(fit, residuals, len(p), size, rng, distance=distance, trials=trials)


def refine_transform(
    H: np.ndarray, p: np.ndarray, q: np.ndarray, model: str, reaches: Iterable[float | None]
) -> np.ndarray:
    """Iteratively reweighted least squares, with one round for each reach in pixels.

    A match's weight is Tukey's biweight of its residual. With None for a reach, it is 1 for the
    `ordinary` residuals and 0 for the rest.
    """
    for reach in reaches:
        errors = transfer_errors(H, p, q)
        weights = 1.0 * ordinary(errors) if reach is None else closeness(errors, reach) ** 2
        if np.count_nonzero(used := weights > 0) > sample_size(model):
            H = fit_transform(p[used], q[used], model, weights[used])
    return H


def closeness(errors: np.ndarray, reach: float) -> np.ndarray:
    """``1 − (error / reach)²``, and 0 beyond `reach`."""
    return 1 - np.minimum(errors / reach, 1) ** 2


def ordinary(errors: np.ndarray) -> np.ndarray:
    """Which errors are at most three times their median."""
    return errors <= 3 * np.median(errors) + 1e-6


def _distinct_indices(rows: int, size: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Rows of `size` different numbers below `count`."""
    return np.sort(rng.integers(count - size + 1, size=(rows, size)), axis=1) + np.arange(size)


def _turns(corners: np.ndarray) -> np.ndarray:
    """Positive where a polygon ``(…, n, 2)`` turns one way, and negative where the other."""
    u, v = (np.roll(corners, step, axis=-2) - corners for step in (1, -1))
    return u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]
