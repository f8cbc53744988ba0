"""A Kalman filter for each of many targets, and how well each explains each detection.

The state is a measurement and its velocity, under the constant-velocity model of chapter 14. A
detection is either this target's, or one of the new and false ones, which have density λ. The
*gain* of a pair is the logarithm of that likelihood ratio, and the gate is that it be positive::

    gain = log p(z | target) − log λ
    log p(z | target) = constant − ½ log det S − ½ (ν + axes) log(1 + d² / ν)

This is Student's t in place of the Gaussian (14.9), because real detectors have outliers. The term
in S makes a target that has long been lost give way to one whose place is well known.

Reid, "An algorithm for tracking multiple targets", 1979.
"""

import math

import numpy as np

from vislib.compiled import compiled
from vislib.tracking.kalman import constant_velocity, predict, update
from vislib.tracking.linking.detections import BOX
from vislib.tracking.linking.noise import Noise

_NU = 4  # Degrees of freedom: the usual choice for a robust fit.
_NEWCOMERS = 0.02  # λ, in a cube whose side is one unit of length.
_RESHAPING = 0.05  # Extra doubt in a recovered side: a part of the target may have been hidden.
_MOTION = {axes: constant_velocity(1, dimensions=axes)(1) for axes in (2, 3, BOX)}


def matrices(noise: Noise) -> tuple[np.ndarray, ...]:
    """F, Q, R, and the covariances of a target that is seen for the first time, or recovered."""
    axes = len(noise.jitter)
    F, unit_Q = _MOTION[axes]
    Q = unit_Q * np.tile(noise.swerve, 2)
    Q[:axes, :axes] += np.diag(noise.wander)
    first_P = np.diag(np.append(noise.jitter, noise.velocity))
    restart_P = first_P.copy()
    if axes == BOX:
        restart_P[[2, 3], [2, 3]] += _RESHAPING**2
    return F, Q, np.diag(noise.jitter), first_P, restart_P


@compiled
def _sized(covariance: np.ndarray, z: np.ndarray) -> np.ndarray:
    """A covariance in pixels, from one in units of the size of the box `z`."""
    scaled = covariance.copy()
    if len(z) == BOX:
        area = math.exp(z[2] + z[3])
        for row in range(len(scaled)):
            if row % BOX < 2:  # x and y, or their velocities. The axes are independent.
                for column in range(len(scaled)):
                    scaled[row, column] *= area
    return scaled


@compiled
def start_all(z: np.ndarray, first_P: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The beliefs ``(μ, P)`` of new targets: where they were seen, with an unknown velocity."""
    mu, P = np.zeros((len(z), len(first_P))), np.empty((len(z), len(first_P), len(first_P)))
    for i in range(len(z)):
        _store(z[i], _sized(first_P, z[i]), mu[i], P[i])
    return mu, P


@compiled
def predict_all(
    mu: np.ndarray, P: np.ndarray, last: np.ndarray, F: np.ndarray, Q: np.ndarray
) -> None:
    """Move every belief on by a frame, in place. `last` holds the latest measurements."""
    for i in range(len(mu)):
        mean, covariance = predict(mu[i], P[i], F, _sized(Q, last[i]))
        _store(mean, covariance, mu[i], P[i])


@compiled
def update_all(
    mu: np.ndarray, P: np.ndarray, last: np.ndarray, missed: np.ndarray, R: np.ndarray
) -> None:
    """Correct the targets that were not `missed` by their `last` measurements, in place."""
    H = np.eye(len(R), 2 * len(R))
    for i in range(len(mu)):
        if not missed[i]:
            mean, covariance = update(mu[i], P[i], last[i], H, _sized(R, last[i]))[:2]
            _store(mean, covariance, mu[i], P[i])


@compiled
def _store(mean: np.ndarray, covariance: np.ndarray, mu: np.ndarray, P: np.ndarray) -> None:
    # Assigning whole arrays would take Numba seconds to compile.
    for row in range(len(mean)):
        mu[row] = mean[row]
    for row in range(len(P)):
        for column in range(len(P)):
            P[row, column] = covariance[row, column]


@compiled
def gate(
    mu: np.ndarray,
    P: np.ndarray,
    last: np.ndarray,
    z: np.ndarray,
    nearby: np.ndarray,
    R: np.ndarray,
    length: float,
    reach: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pairs of a target i and a detection j in ``nearby[i]`` that have a gain, and those gains."""
    axes, count = len(R), 0
    power = (_NU + axes) / 2
    constant = math.lgamma(power) - math.lgamma(_NU / 2) - axes / 2 * math.log(_NU * math.pi)
    targets, detections = np.empty(nearby.size, np.int64), np.empty(nearby.size, np.int64)
    gains, S = np.empty(nearby.size), np.empty(axes)
    for i in range(len(mu)):
        own_R = _sized(R, last[i])
        volume = length**2 * math.exp(last[i, 2] + last[i, 3]) if axes == BOX else length**axes
        determinant = 1.0
        for k in range(axes):  # The axes are independent, so S is diagonal.
            S[k] = P[i, k, k] + own_R[k, k]
            determinant *= S[k]
        peak = constant - math.log(math.sqrt(determinant) * _NEWCOMERS / volume)
        widest = _NU * math.expm1(peak / power)  # The d² at which the gain is 0.
        for j in nearby[i]:
            d2 = distance2 = 0.0
            for k in range(axes):
                y = z[j, k] - mu[i, k]
                d2 += y * y / S[k]
                distance2 += y * y if axes != BOX or k < 2 else 0.0
            if d2 < widest and distance2 <= reach * reach:
                targets[count], detections[count] = i, j
                gains[count] = peak - power * math.log1p(d2 / _NU)
                count += 1
    return targets[:count], detections[:count], gains[:count]
