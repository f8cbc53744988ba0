"""The bootstrap particle filter (CONDENSATION), for any model of motion and measurement.

Weighted samples carry the Bayes filter's belief from prior to posterior::

    predict:  sᵢ ~ p(s | sᵢ)                              (11.3)
    weigh:    wᵢ ← wᵢ p(z | sᵢ) / Σ wⱼ p(z | sⱼ)           (11.4)

Chapter 11. Gordon, Salmond and Smith, "Novel approach to nonlinear/non-Gaussian Bayesian state
estimation", 1993; Isard and Blake, 1998.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import Seed, number, one_of, real_array, require_finite
from vislib.result import Result
from vislib.tracking.resampling import SCHEMES, weights_from_logs


class Cloud(Result):
    """A belief about the state, as weighted samples.

    Attributes
    ----------
    particles : (N,) or (N, D) float array
    weights : (N,) float array
        They sum to 1.
    """

    particles: np.ndarray
    weights: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        """``Σ wᵢ sᵢ``, shaped like one particle."""
        return self.weights @ self.particles

    @property
    def covariance(self) -> np.ndarray:
        """``Σ wᵢ (sᵢ − mean)(sᵢ − mean)ᵀ``: ``(D, D)``, or the variance of a scalar state."""
        offsets = self.particles - self.mean
        return (self.weights * offsets.T) @ offsets

    @property
    def effective_size(self) -> float:
        """``1 / Σ wᵢ²``: about how many evenly weighted particles these are worth."""
        return float(1 / (self.weights @ self.weights))  # (11.6)


class ParticleFilter:
    """Follows a hidden state through noisy measurements. Call `step`, or its three parts.

    Parameters
    ----------
    particles : (N,) or (N, D) array
        Samples of the belief before the first step.
    move : callable
        ``move(particles, rng)`` draws each particle's next state. It may change its argument.
    log_likelihood : callable
        ``log_likelihood(particles, measurement)`` gives ``log p(z | s)`` for each, shape ``(N,)``.
        A constant may be left out, and −∞ rules a particle out.
    resampling : {"systematic", "stratified", "multinomial"}
    threshold : float
        `step` resamples when the effective size is below this share of N: 0 never, 1 always.
    rng : Generator or int

    Attributes
    ----------
    cloud : Cloud
        The present belief. Each call makes a new one, so earlier ones can be kept.
    log_weights : (N,) float array
        The logarithms of its weights, which remember weights too small for a float.
    parents : (N,) int array
        The particle that each one was before the last `step` or `resample`.
    log_evidence : float
        ``log p(z₁ … zₜ)``, plus any constants left out of the likelihood.

    Examples
    --------
    >>> walker = ParticleFilter(
    ...     np.linspace(-10, 10, 2000),
    ...     move=lambda s, rng: s + rng.normal(0, 0.1, s.shape),
    ...     log_likelihood=lambda s, z: -0.5 * (z - s) ** 2,
    ... )
    >>> [round(float(walker.step(z).mean)) for z in (2, 4, 6)]
    [2, 3, 4]
    """

    cloud: Cloud
    log_weights: np.ndarray

    def __init__(
        self,
        particles: ArrayLike,
        move: Callable[[np.ndarray, np.random.Generator], ArrayLike],
        log_likelihood: Callable[[np.ndarray, Any], ArrayLike],
        *,
        resampling: str = "systematic",
        threshold: float = 0.5,
        rng: Seed = 0,
    ) -> None:
        start = real_array(particles, "particles").astype(float)
        if start.ndim not in (1, 2) or start.size == 0:
            raise ValueError(f"particles has shape {start.shape}; give (N,) or (N, D) states")
        require_finite(start, "particles")
        for name, function in {"move": move, "log_likelihood": log_likelihood}.items():
            if not callable(function):
                raise ValueError(f"{name} is a {type(function).__name__}; give a function")
        self._move, self._log_likelihood = move, log_likelihood
        self._scheme = SCHEMES[one_of(resampling, "resampling", SCHEMES)]
        self._threshold = number(threshold, "threshold", at_least=0, at_most=1)
        self.rng = np.random.default_rng(rng)
        self.parents, self.log_evidence = np.arange(len(start)), 0.0
        self._weigh_evenly(start)

    def step(self, measurement: Any) -> Cloud:
        """Resample if the weights have degenerated, predict, and weigh unless given None."""
        count = len(self.parents)
        if self._threshold == 1 or self.cloud.effective_size < self._threshold * count:
            self.resample()
        else:
            self.parents = np.arange(count)
        self.predict()
        return self.cloud if measurement is None else self.weigh(measurement)

    def predict(self) -> Cloud:
        """Move every particle: ``sᵢ ~ p(s | sᵢ)``. The weights stay."""
        before = self.cloud.particles
        after = _returned(self._move(before.copy(), self.rng), "move", before.shape)
        require_finite(after, "the result of move")
        self.cloud = Cloud(after, self.cloud.weights)
        return self.cloud

    def weigh(self, measurement: Any) -> Cloud:
        """Apply Bayes' rule: ``wᵢ ∝ wᵢ p(z | sᵢ)``. An error leaves the belief as it was."""
        scores = self._log_likelihood(self.cloud.particles, measurement)
        scores = _returned(scores, "log_likelihood", self.log_weights.shape)
        if not scores.max() < np.inf:
            raise ValueError(f"log_likelihood returned {scores.max()}; return numbers or -inf")
        logs = self.log_weights + scores  # (11.4)
        if logs[best := logs.argmax()] == -np.inf:
            raise ValueError(
                "log_likelihood ruled out every particle; let it allow for outliers, "
                "or spread the particles more widely"
            )
        weights = weights_from_logs(logs)
        log_total = float(logs[best]) - math.log(weights[best])  # log Σ wᵢ p(z | sᵢ)
        self.log_weights, self.log_evidence = logs - log_total, self.log_evidence + log_total
        self.cloud = Cloud(self.cloud.particles, weights)
        return self.cloud

    def resample(self) -> Cloud:
        """Copy heavy particles, drop light ones, and set every weight to ``1 / N``."""
        self.parents = self._scheme(self.cloud.weights, self.rng)
        self._weigh_evenly(self.cloud.particles.take(self.parents, axis=0))
        return self.cloud

    def _weigh_evenly(self, particles: np.ndarray) -> None:
        count = len(particles)
        self.log_weights = np.full(count, -math.log(count))
        self.cloud = Cloud(particles, np.full(count, 1 / count))


def _returned(value: ArrayLike, function: str, shape: tuple[int, ...]) -> np.ndarray:
    array = real_array(value, f"the result of {function}")
    if array.shape != shape:
        raise ValueError(f"{function} returned shape {array.shape}; it must return {shape}")
    return array.astype(float)
