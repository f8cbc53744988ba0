"""The Kalman filter's noise, learned from the tracks so far, so that nobody has to tune it.

Along each axis, a detection is off by *jitter* of variance r. In each frame, the position
*wanders* with variance b, and the velocity *swerves* with variance q. The second difference over k
frames is blind to a steady velocity, and each of the three grows in it at its own rate::

    Var[z(t + k) − 2 z(t) + z(t − k)] = 6 r + 2 k b + ⅔ k³ q

So a fit over a few lags k tells them apart: beads wander, cars swerve, and a poor detector jitters.
The steps give the variance v of a new target's velocity:  Var[z(t + 1) − z(t)] = 2 r + b + v.

Allan, "Statistics of atomic frequency standards", 1966, does the same for clocks.
"""

from collections import deque
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from vislib.tracking.linking.detections import BOX, units

_LAGS = (1, 2, 4, 8)
_GROWTH = np.array([(6, 2 * k, 2 / 3 * k**3) for k in _LAGS])
_PERIOD = 64  # Frames between fits. At the start they come sooner.
_MOST_TRACKS = 500  # More would only take longer.
_MEMORY = 0.7  # The weight that earlier frames keep at each fit.
_CENTRE, _SIDE, _POINT = range(3)
# The first guess at √r, √b, √q and √v. Its columns are a box's centre, the log of its side, and a
# point. Points must be expected to wander, or only the steady are linked, and confirm the guess.
_GUESS = np.array([(0.05, 0.1, 0.05), (0.01, 0.02, 0.1), (0.005, 0.002, 0.005), (0.2, 0.01, 0.2)])
_GUESS_WEIGHT = 30  # It counts as so many samples.
# The least that is believed. Otherwise, after a still spell, nothing that moved would be linked.
_LEAST = np.array([[0.005] * 3, [0.005] * 3, [0.0003] * 3, (0.1, 0, 0.1)])
# For the size of a Gaussian. Outliers sway a mean size less than a mean square.
_STD_OVER_MEAN = np.sqrt(np.pi / 2)


class Noise(NamedTuple):
    """Variances for each axis: r, b, q and v. A box's position is in units of its own size."""

    jitter: np.ndarray
    wander: np.ndarray
    swerve: np.ndarray
    velocity: np.ndarray


class NoiseLearner:
    """Give it each frame's linked measurements, and call `fit` when it is `due`."""

    def __init__(self, axes: int) -> None:
        self._kinds = [_CENTRE, _CENTRE, _SIDE, _SIDE] if axes == BOX else [_POINT] * axes
        self._recent: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=_PERIOD + 2 * _LAGS[-1])
        self._seen = 0
        self._sums, self._counts = np.zeros((len(_LAGS) + 1, axes)), np.zeros((len(_LAGS) + 1, 1))

    @property
    def due(self) -> bool:
        """True after 0, 1, 2, 4, 8… frames, and then once a period."""
        return self._seen.bit_count() <= 1 or self._seen % _PERIOD == 0

    def add(self, serials: np.ndarray, z: np.ndarray) -> None:
        """Note which targets were measured where, in the next frame."""
        self._recent.append((serials, z))
        self._seen += 1

    def fit(self, length: float) -> Noise:
        """The noise that explains the tracks. The first guess is in units of this `length`."""
        if self._recent:
            self._measure()
        unit = np.where(np.equal(self._kinds, _SIDE), 1, length)
        r, b, q, v = (unit * _GUESS[:, self._kinds]) ** 2
        guess = np.sqrt(np.vstack([_GROWTH @ [r, b, q], 2 * r + b + v]))
        spread = (self._sums + _GUESS_WEIGHT * guess) / (self._counts + _GUESS_WEIGHT)
        bends, steps = (spread[:-1] / unit) ** 2, (spread[-1] / unit) ** 2
        # Dividing each equation by its variance makes the lags count equally.
        fits = [nnls(_GROWTH / each[:, None], np.ones(len(_LAGS)))[0] for each in bends.T]
        r, b, q = np.transpose(fits)
        found = np.maximum([r, b, q, steps - 2 * r - b], _LEAST[:, self._kinds] ** 2)
        return Noise(*found * unit**2)

    def _measure(self) -> None:
        z = self._table()
        unit = units(z)
        differences = [(z[2 * k :] - 2 * z[k:-k] + z[: -2 * k]) / unit[k:-k] for k in _LAGS]
        differences.append((z[1:] - z[:-1]) / unit[1:])
        self._sums *= _MEMORY
        self._counts *= _MEMORY
        for row, each in enumerate(differences):
            # einsum adds up a long, thin array several times faster than sum. fmax turns NaN to 0.
            self._sums[row] += _STD_OVER_MEAN * np.einsum("tia->a", np.fmax(np.abs(each), 0))
            self._counts[row] += np.count_nonzero(~np.isnan(each[..., 0]))

    def _table(self) -> np.ndarray:
        """Recent measurements ``[frame, track, axis]``, with NaN where there was none."""
        serials, z = zip(*self._recent, strict=True)
        frames = np.repeat(np.arange(len(z)), [len(each) for each in z])
        tracks, column = np.unique_inverse(np.concatenate(serials))
        column, skipped = np.divmod(column, len(tracks) // _MOST_TRACKS + 1)
        table = np.full((len(z), column.max(initial=0) + 1, len(self._kinds)), np.nan)
        table[frames[skipped == 0], column[skipped == 0]] = np.concatenate(z)[skipped == 0]
        return table
