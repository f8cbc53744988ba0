"""The trackers' motion model: a Kalman filter on the box's centre, with a constant velocity.

No one noise suits both a parked car and a thrown ball, so the filter measures it. With y the
innovation, and ℓ the target's mean side::

    v ← v + η (‖y‖² / 2 − v),    q² = (ℓ / 100)² + v / 4      (14.11)

A tracker that searches only nearby moves by this share of the velocity u, whose variance is P_uu::

    max(0, 1 − 4 P_uu / ‖u‖²)      (14.12)

Section 14.9. Mehra, "Approaches to adaptive filtering", 1972.
"""

import math

import numpy as np

from vislib.geometry import Box
from vislib.tracking.boxes import mean_side
from vislib.tracking.kalman import constant_velocity, predict, update

_F, _Q = constant_velocity(1.0)()
_H, _R = np.eye(2, 4), np.eye(2)
# Standard deviations, in mean sides: of a measured centre, the least kick, and the first velocity.
_ERROR, _LEAST_NOISE, _FIRST_SPEED = 0.05, 0.01, 0.3
# A match that is a tenth below the usual one has twice the error.
_DOUBT = 10
# η, and the share of the innovations' variance v that is blamed on the motion.
_RATE, _NOISE_SHARE = 0.2, 0.25
# An unseen target keeps this share of its velocity each frame, so it cannot coast for ever.
_FADING = 0.9
# A velocity is believed only beyond this many of its standard deviations.
_SIGNIFICANT = 2.0


class MotionModel:
    """Where a target should be next, and how sure that is. Call `predict` once for each frame.

    Examples
    --------
    >>> motion = MotionModel(Box(0, 0, 21, 21))
    >>> for x in 5, 10, 15, 20:
    ...     _ = motion.predict()
    ...     motion.update(Box(x, 0, 21, 21))
    >>> motion.predict().round()
    array([35., 10.])
    """

    def __init__(self, box: Box) -> None:
        self._side, self._v, self._seen = mean_side(box), 0.0, True
        self._mu = np.array([*box.centre, 0.0, 0.0])
        self._P = np.diag((self._side * np.repeat([_ERROR, _FIRST_SPEED], 2)) ** 2)

    def predict(self) -> np.ndarray:
        """Move on by one frame, and return the expected centre."""
        if not self._seen:
            self._mu[2:] *= _FADING
        q2 = (_LEAST_NOISE * self._side) ** 2 + _NOISE_SHARE * self._v  # (14.11)
        self._mu, self._P = predict(self._mu, self._P, _F, q2 * _Q)
        self._seen = False
        return self._mu[:2].copy()

    def step(self) -> tuple[float, float]:
        """In place of `predict`: the part of the velocity that stands out from its own error.

        It is 0 after a frame without the target. This suits a tracker that searches only nearby,
        which a guess can lead astray.
        """
        seen = self._seen
        self.predict()
        vx, vy = self._mu[2:].tolist()
        error, speed = _SIGNIFICANT**2 * float(self._P[2, 2]), vx * vx + vy * vy
        share = 1 - error / speed if seen and speed > error else 0.0  # (14.12)
        return share * vx, share * vy

    def ahead(self, box: Box) -> Box:
        """In place of `predict`: the box moved by one `step`."""
        dx, dy = self.step()
        return Box(box.x + dx, box.y + dy, box.width, box.height)

    @property
    def spread(self) -> float:
        """The standard deviation of the expected centre along each axis, in pixels."""
        return math.sqrt(self._P[0, 0])

    def update(self, box: Box, match: float = 1.0) -> None:
        """The target was found in `box`. Skip this on a frame where it was not.

        `match` is its score over the usual one. A poor match may be a stranger, and counts less.
        """
        self._side, self._seen = mean_side(box), True
        R = (_ERROR * self._side * (1 + _DOUBT * max(1 - match, 0))) ** 2 * _R
        self._mu, self._P, y, *_ = update(self._mu, self._P, np.array(box.centre), _H, R)
        self._v += _RATE * (min(y @ y / 2, self._side**2) - self._v)  # (14.11)
