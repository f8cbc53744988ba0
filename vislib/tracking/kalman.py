"""The Kalman filter: the Bayes filter for linear models with Gaussian noise, and its smoother.

The state moves as ``s ← F s + noise`` and is measured as ``z = H s + noise``; the noises have
covariances Q and R. A Gaussian belief, with mean μ and covariance P, then stays Gaussian::

    predict:     μ ← F μ,          P ← F P Fᵀ + Q                      (14.4)
    innovation:  y = z − H μ,      S = H P Hᵀ + R                      (14.5)
    update:      μ ← μ + G y,      P ← (I − G H) P,    G = P Hᵀ S⁻¹    (14.6)
    gate:        d² = yᵀ S⁻¹ y, which is chi-square if the model holds  (14.8)
    likelihood:  log p(z) = −½ (d² + log det 2πS)                      (14.9)
    smooth:      μ ← μ + C (μ′ − F μ),    C = P Fᵀ (F P Fᵀ + Q)⁻¹      (14.10)

Here μ′ is the smoothed mean one step later. Most books write x for μ, and K for the gain G.

Chapter 14. Kalman, "A new approach to linear filtering and prediction problems", 1960; Rauch, Tung
and Striebel, "Maximum likelihood estimates of linear dynamic systems", 1965.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from vislib.arguments import has_masked_values, number, real_array, require_finite, whole_number
from vislib.compiled import compiled
from vislib.result import Result
from vislib.small_matrices import apply, dot, invert, product, sandwich

# How far a covariance, scaled to unit variances, may be from symmetric or from non-negative.
_ROUNDING = 1e-6


@compiled
def predict(
    mu: np.ndarray, P: np.ndarray, F: np.ndarray, Q: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The prior ``(μ, P)`` one step later. Unchecked: give float64 arrays that fit."""
    return apply(F, mu), sandwich(F, P) + Q  # (14.4): F μ, and F P Fᵀ + Q


@compiled
def update(
    mu: np.ndarray, P: np.ndarray, z: np.ndarray, H: np.ndarray, R: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, float, float]:
    """The posterior and the innovation: ``(μ, P, y, S, d², log p(z))``. Unchecked, as `predict`.

    To gate, look at d², and keep the prior if it is too large.
    """
    expected, S = predict(mu, P, H, R)  # (14.5) is (14.4) with H and R for F and Q.
    y = z - expected
    inverse, log_determinant = invert(S)
    G = product(product(P, H.T), inverse)  # (14.6): P Hᵀ S⁻¹
    # Joseph's form equals (I − G H) P, but is a sum of two covariances, so nothing cancels.
    posterior = sandwich(np.eye(len(mu)) - product(G, H), P) + sandwich(G, R)
    d2 = dot(y, apply(inverse, y))  # (14.8)
    log_likelihood = -0.5 * (d2 + len(z) * math.log(2 * math.pi) + log_determinant)  # (14.9)
    return mu + apply(G, y), posterior, y, S, d2, log_likelihood


def chi_square_gate(probability: float, dimensions: int = 2) -> float:
    """The d² that true measurements of so many numbers stay within, with this probability.

    >>> round(chi_square_gate(0.99), 2)
    9.21
    """
    share = number(probability, "probability", above=0, at_most=1)
    return float(special.chdtri(whole_number(dimensions, "dimensions", at_least=1), 1 - share))


class Gaussian(Result):
    """A belief. `KalmanFilter.smooth` gives one for each step, along a further first axis.

    Attributes
    ----------
    mean : (D,) float array
    covariance : (D, D) float array
    """

    mean: np.ndarray
    covariance: np.ndarray

    @property
    def std(self) -> np.ndarray:
        """The standard deviation of each entry of `mean`."""
        return np.sqrt(np.maximum(np.diagonal(self.covariance, axis1=-2, axis2=-1), 0))

    def squared_distance(self, points: ArrayLike) -> np.ndarray:
        """The squared Mahalanobis distance (14.8) to one point ``(D,)``, or to each of ``(N, D)``.

        >>> Gaussian(np.zeros(2), np.diag([4.0, 1.0])).squared_distance([(2, 0), (0, 2)])
        array([1., 4.])
        """
        z, size = real_array(points, "points"), self.mean.shape[-1]
        z = z.reshape(0, size) if z.shape == (0,) else z
        if z.shape[-1:] != (size,):
            raise ValueError(f"points has shape {z.shape}; give one row of {size} a point")
        require_finite(z, "points")
        y = z - self.mean
        return np.einsum("...i,...ij,...j->...", y, np.linalg.inv(self.covariance), y)


class Innovation(Result):
    """How a measurement differed from its prediction.

    Attributes
    ----------
    residual : (M,) float array
        y, the measurement less its prediction.
    covariance : (M, M) float array
        S, the covariance that y should have.
    squared_distance : float
        d², the squared Mahalanobis distance. Its mean is M if the filter is consistent.
    log_likelihood : float
        The logarithm of this measurement's density, given the earlier ones.
    accepted : bool
        Whether it was inside the gate, and so was used.
    """

    residual: np.ndarray
    covariance: np.ndarray
    squared_distance: float
    log_likelihood: float
    accepted: bool


class _Kinematics:
    """Positions and their first `order` derivatives, of which the last is a random walk."""

    def __init__(self, order: int, noise: ArrayLike, dimensions: int) -> None:
        axes = whole_number(dimensions, "dimensions", at_least=1)
        q = real_array(noise, "noise").astype(float)
        if q.shape not in ((), (axes,)) or not (np.isfinite(q) & (q >= 0)).all():
            raise ValueError(f"noise is {q}; give a number, at least 0, or one for each of {axes}")
        self.size = (order + 1) * axes
        i, j = np.indices((order + 1, order + 1))
        # F holds Taylor's series. A kick, τ before the step ends, adds τᵃ / a! to the entry that is
        # a integrations above it; Q integrates the products of two such terms over τ. (14.7)
        a, b, ahead = order - i, order - j, np.maximum(j - i, 0)
        F = (j >= i) / special.factorial(ahead)
        Q = 1 / (special.factorial(a) * special.factorial(b) * (a + b + 1))
        self._factors = np.array([np.kron(F, np.eye(axes)), np.kron(Q, np.eye(axes) * q**2)])
        self._powers = np.kron([ahead, a + b + 1], np.ones((axes, axes), int))

    def __call__(self, dt: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
        both = _monomials(self._factors, self._powers, number(dt, "dt", at_least=0))
        return both[0], both[1]


@compiled
def _monomials(factors: np.ndarray, powers: np.ndarray, dt: float) -> np.ndarray:
    """``factors * dt**powers``. With uneven steps, this runs on every one."""
    terms = factors.copy()
    for k in range(terms.size):
        for _ in range(powers.flat[k]):
            terms.flat[k] *= dt
    return terms


def constant_velocity(noise: ArrayLike, *, dimensions: int = 2) -> _Kinematics:
    """A motion model for the state ``(x, y, vx, vy)``: call it with a time step to get ``(F, Q)``.

    `noise` is q of (14.7), the standard deviation of the velocity's change in one unit of time:
    one number, or one for each axis. It acts all the time, so two half steps equal a whole one.

    >>> F, Q = constant_velocity(1, dimensions=1)(3)
    >>> F.tolist(), Q.tolist()
    ([[1.0, 3.0], [0.0, 1.0]], [[9.0, 4.5], [4.5, 3.0]])
    """
    return _Kinematics(1, noise, dimensions)


def constant_acceleration(noise: ArrayLike, *, dimensions: int = 2) -> _Kinematics:
    """As `constant_velocity`, for ``(x, y, vx, vy, ax, ay)``. `noise` changes the acceleration."""
    return _Kinematics(2, noise, dimensions)


class KalmanFilter:
    """Follows a hidden state through noisy measurements. Call `step`, or its two parts.

    Parameters
    ----------
    mean : (D,) array
    covariance : (D, D) array, or (D,) variances
        The belief before the first step. Give a large variance to what you do not know.
    motion : callable
        ``motion(dt)`` gives ``(F, Q)``, and depends on nothing else. See `constant_velocity` and
        `constant_acceleration`.
    measurement_covariance : (M, M) array, or (M,) variances
        R. An error of 2 px in x and in y is ``[4, 4]``.
    observation : (M, D) array, optional
        H. By default the first M entries of the state are measured.
    gate : float, optional
        The share of true measurements to accept, such as 0.99. Others count as missing.
    record : bool
        Keep every step, for `smooth`. Otherwise memory stays flat.

    Attributes
    ----------
    belief : Gaussian
        The present belief. Each call makes a new one, so earlier ones can be kept.
    innovation : Innovation or None
        That of the last measurement, or None if there has been none since `predict`.
    log_evidence : float
        ``log p(z₁ … zₜ)`` of the accepted measurements.

    Examples
    --------
    >>> cart = KalmanFilter([0, 0], [1e6, 1e6], constant_velocity(0.1, dimensions=1), [1])
    >>> [round(float(cart.step(z).mean[0])) for z in (2, 4, 6, None, None)]
    [2, 4, 6, 8, 10]
    """

    def __init__(
        self,
        mean: ArrayLike,
        covariance: ArrayLike,
        motion: Callable[[float], tuple[ArrayLike, ArrayLike]],
        measurement_covariance: ArrayLike,
        *,
        observation: ArrayLike | None = None,
        gate: float | None = None,
        record: bool = False,
    ) -> None:
        D = max(1, real_array(mean, "mean").size)
        self.belief = Gaussian(_array(mean, "mean", (D,)), _covariance(covariance, "covariance", D))
        if not callable(motion):
            raise ValueError("motion is not a function; give one such as constant_velocity(1)")
        if isinstance(motion, _Kinematics) and motion.size != D:
            raise ValueError(
                f"mean has {D} entries, and motion's state has {motion.size}; give the positions, "
                "then the velocities, then any accelerations"
            )
        M = max(1, len(np.atleast_1d(real_array(measurement_covariance, "measurement_covariance"))))
        self._R = _covariance(measurement_covariance, "measurement_covariance", M, definite=True)
        if observation is None and M > D:
            raise ValueError(f"{M} numbers are measured of a state of {D}; give observation")
        self._H = (
            np.eye(M, D) if observation is None else _array(observation, "observation", (M, D))
        )
        share = 1 if gate is None else number(gate, "gate", above=0, at_most=1)
        self._gate, self._motion = chi_square_gate(share, M), motion
        self._dt, self._F, self._Q = math.nan, np.empty(0), np.empty(0)
        self._history: list[tuple[Gaussian, np.ndarray, np.ndarray]] | None = [] if record else None
        self.innovation: Innovation | None = None
        self.log_evidence = 0.0

    def step(
        self, measurement: ArrayLike | None, *, dt: float = 1.0, covariance: ArrayLike | None = None
    ) -> Gaussian:
        """Predict, and update unless given None or a wholly masked array.

        An error leaves the filter as it was.
        """
        if measurement is None or (has_masked_values(measurement) and not np.ma.count(measurement)):
            return self.predict(dt)
        z, R = self._measurement(measurement), self._noise(covariance)
        return self._update(*self._advance(dt), z, R)

    def predict(self, dt: float = 1.0) -> Gaussian:
        """Move the belief on by the time `dt`, which may be 0, and return this prior."""
        self.belief, self.innovation = Gaussian(*self._advance(dt)), None
        return self.belief

    def update(self, measurement: ArrayLike, *, covariance: ArrayLike | None = None) -> Gaussian:
        """Apply Bayes' rule, and return the posterior. `covariance` is R for this one alone."""
        z, R = self._measurement(measurement), self._noise(covariance)
        return self._update(self.belief.mean, self.belief.covariance, z, R)

    def expected_measurement(self) -> Gaussian:
        """``H μ`` and S. After `predict`, it says where to search, and ranks candidates."""
        return Gaussian(*predict(self.belief.mean, self.belief.covariance, self._H, self._R))

    def smooth(self) -> Gaussian:
        """The Rauch-Tung-Striebel smoother: each step's belief, given later measurements too.

        There is one row for each `step` or `predict` so far: ``mean`` is ``(T, D)``, and
        ``covariance`` is ``(T, D, D)``. The filter is unchanged, and can go on.
        """
        if self._history is None:
            raise ValueError("smoothing needs every step; make the filter with record=True")
        beliefs = [*(before for before, _, _ in self._history), self.belief]
        mu, P = np.array([b.mean for b in beliefs]), np.array([b.covariance for b in beliefs])
        if len(self._history) > 1:
            F = np.array([F for _, F, _ in self._history[1:]])
            Q = np.array([Q for _, _, Q in self._history[1:]])
            _smooth_in_place(mu[1:], P[1:], F, Q)
        return Gaussian(mu[1:], P[1:])

    def _advance(self, dt: float) -> tuple[np.ndarray, np.ndarray]:
        if not isinstance(dt, float | int) or dt != self._dt:
            self._F, self._Q = self._matrices(dt)
            self._dt = float(dt)
        if self._history is not None:
            self._history.append((self.belief, self._F, self._Q))
        return predict(self.belief.mean, self.belief.covariance, self._F, self._Q)

    def _update(self, mu: np.ndarray, P: np.ndarray, z: np.ndarray, R: np.ndarray) -> Gaussian:
        new_mu, new_P, y, S, d2, log_likelihood = update(mu, P, z, self._H, R)
        accepted = bool(d2 <= self._gate)
        if accepted:
            mu, P, self.log_evidence = new_mu, new_P, self.log_evidence + log_likelihood
        self.innovation = Innovation(y, S, d2, log_likelihood, accepted)
        self.belief = Gaussian(mu, P)
        return self.belief

    def _matrices(self, dt: float) -> tuple[np.ndarray, np.ndarray]:
        if isinstance(self._motion, _Kinematics):
            return self._motion(dt)
        pair, D = self._motion(number(dt, "dt", at_least=0)), len(self.belief.mean)
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise ValueError(f"motion returned a {type(pair).__name__}; return the pair (F, Q)")
        return _array(pair[0], "motion's F", (D, D)), _covariance(pair[1], "motion's Q", D)

    def _measurement(self, measurement: ArrayLike) -> np.ndarray:
        z = np.array(real_array(measurement, "measurement"), float, ndmin=1)
        if z.shape != (len(self._R),):
            raise ValueError(
                f"measurement has shape {z.shape}; give {len(self._R)} numbers, "
                "one for each row of measurement_covariance"
            )
        if not all(map(math.isfinite, z.tolist())):
            raise ValueError(f"measurement is {z}; where there is none, call step(None)")
        return z

    def _noise(self, covariance: ArrayLike | None) -> np.ndarray:
        if covariance is None:
            return self._R
        return _covariance(covariance, "covariance", len(self._R), definite=True)


def _smooth_in_place(mu: np.ndarray, P: np.ndarray, F: np.ndarray, Q: np.ndarray) -> None:
    """Turn T filtered beliefs into smoothed ones. ``F[t]`` and ``Q[t]`` lead from t to t + 1."""
    FP = F @ P[:-1]
    prior, scale = _unit_variances(FP @ F.mT + Q)
    # A state that is known exactly makes the prior singular. A ridge as small as rounding cures it.
    ridge = len(prior[0]) * np.finfo(float).eps * np.eye(len(prior[0]))
    C = (np.linalg.solve(prior + ridge, FP / scale[..., None]) / scale[..., None]).mT.copy()
    A = np.eye(mu.shape[1]) - C @ F
    own_mu, own_P = (A @ mu[:-1, :, None])[..., 0], A @ P[:-1] @ A.mT + C @ Q @ C.mT
    for t in reversed(range(len(C))):  # (14.10) as A μ + C μ′, with P in Joseph's form
        carried_mu, P[t] = predict(mu[t + 1], P[t + 1], C[t], own_P[t])
        mu[t] = own_mu[t] + carried_mu


def _unit_variances(P: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`P` in units of its own standard deviations, and those. Zero variances stay zero."""
    scale = np.sqrt(np.abs(np.diagonal(P, axis1=-2, axis2=-1)))
    scale[scale == 0] = 1
    return P / scale[..., None] / scale[..., None, :], scale


def _array(value: ArrayLike, name: str, shape: tuple[int, ...]) -> np.ndarray:
    array = np.array(real_array(value, name), float, order="C", ndmin=len(shape))
    if array.shape != shape:
        raise ValueError(f"{name} has shape {np.shape(value)}; give shape {shape}")
    require_finite(array, name)
    return array


def _covariance(value: ArrayLike, name: str, size: int, *, definite: bool = False) -> np.ndarray:
    given = np.atleast_1d(real_array(value, name))
    if given.shape not in ((size,), (size, size)):
        raise ValueError(
            f"{name} has shape {np.shape(value)}; give {size} variances or a {size}×{size} matrix"
        )
    P = _array(np.diag(given) if given.ndim == 1 else given, name, (size, size))
    unit, _ = _unit_variances(P)
    if np.abs(unit - unit.T).max() > _ROUNDING:
        raise ValueError(f"{name} is not symmetric; give a covariance matrix")
    if np.linalg.eigvalsh(unit)[0] <= (size * np.finfo(float).eps if definite else -_ROUNDING):
        wanted = "above 0" if definite else "at least 0"
        raise ValueError(f"{name} is {given.tolist()}; give a variance {wanted} in every direction")
    return (P + P.T) / 2
