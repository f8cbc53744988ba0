"""The Kalman filter and its smoother beside filterpy."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from filterpy import kalman as peer

from benchmarks.timing import Case
from vislib.tracking import KalmanFilter, constant_acceleration, constant_velocity

STEPS = 300
MODELS = {
    "a point on a line": (constant_velocity(0.5, dimensions=1), 1),
    "a point in a picture": (constant_velocity(0.5), 2),
    "a point with acceleration": (constant_acceleration(0.5), 2),
    "a box": (constant_velocity(0.5, dimensions=4), 4),
}


def ours(motion: Callable, z: np.ndarray, dts: list[float], *, smooth: bool) -> np.ndarray:
    D, M = len(motion(1)[0]), z.shape[1]
    stepper = KalmanFilter(np.zeros(D), np.ones(D), motion, np.ones(M), record=smooth)
    means = [stepper.step(point, dt=dt).mean for point, dt in zip(z, dts, strict=True)]
    return stepper.smooth().mean if smooth else np.array(means)


def theirs(Fs: list, Qs: list, z: np.ndarray, *, smooth: bool) -> np.ndarray:
    """It does less than ours: F and Q are ready made, and it finds no distance or likelihood."""
    D, M = len(Fs[0]), z.shape[1]
    stepper = peer.KalmanFilter(D, M)
    stepper.x, stepper.H = np.zeros(D), np.eye(M, D)
    means, covariances = [], []
    for point, F, Q in zip(z, Fs, Qs, strict=True):
        stepper.predict(F=F, Q=Q)
        stepper.update(point)
        means.append(stepper.x)
        covariances.append(stepper.P)
    if smooth:
        return stepper.rts_smoother(np.array(means), np.array(covariances), Fs, Qs)[0]
    return np.array(means)


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    clocks = {"even": [1.0] * STEPS, "uneven": rng.uniform(0.5, 2, STEPS).tolist()}
    for name, (motion, M) in MODELS.items():
        z = rng.normal(size=(STEPS, M)).cumsum(axis=0)
        for clock, dts in clocks.items():
            Fs, Qs = zip(*map(motion, dts), strict=True)
            for group, smooth in {"KalmanFilter.step": False, "step, then smooth": True}.items():
                yield Case(
                    group,
                    f"{name}, {STEPS} {clock} steps",
                    "filterpy",
                    partial(ours, motion, z, dts, smooth=smooth),
                    partial(theirs, Fs, Qs, z, smooth=smooth),
                    np.allclose,
                )
