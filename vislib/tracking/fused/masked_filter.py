"""A correlation filter whose weights are confined to the target, found by ADMM.

Ridge regression wants a filter g, and the mask m allows a filter w. ADMM makes them agree: it
solves for each in turn with a spring of stiffness ρ to the other, and adds up their difference::

    G_l = (conj(D) M_l + ρ (W_l − U_l)) / (S + ρ)      (12.11)
    w_l = m · ρ (g_l + u_l) / (ρ + λ)                  (12.12)
    U_l ← U_l + G_l − W_l                              (12.13)

M and S are the running means of (12.8), and capitals are Fourier transforms. As there, the shared
denominator is exact for one channel and an approximation for several.

Section 12.8. Galoogahi, Sim and Lucey, "Correlation filters with limited boundaries", 2015;
Lukežič, Vojíř, Čehovin Zajc, Matas and Kristan, "Discriminative correlation filter with channel and
spatial reliability", 2017.
"""

import numpy as np
from scipy import fft

from vislib.tracking.mosse import gaussian_label

RHO = 30.0
# The first sample gets this many rounds. A later one changes the problem little, and gets one.
_FIRST_ROUNDS = 12
# A flat first sample scores 0, which no gain makes 1.
_LEAST_PEAK = 1e-3


class MaskedFilter:
    """Learns from spectra ``F``, ``(channels, rows, columns // 2 + 1)``, as `fft.rfft2` gives.

    The target is at index ``n // 2`` of the samples and of `mask`. The response is scaled so that
    the first sample scores 1. That scale stays: a filter that has learnt a muddle then scores low.
    """

    def __init__(
        self, F: np.ndarray, mask: np.ndarray, *, sigma: float, regularisation: float
    ) -> None:
        self._shape = mask.shape
        self._conj_D = fft.rfft2(gaussian_label(self._shape, sigma)).conj()
        self._kept = (fft.ifftshift(mask) * RHO / (RHO + regularisation)).astype(np.float32)
        self._M, self._S = F, _power(F)
        self._W, self._U, self._gain = np.zeros_like(F), np.zeros_like(F), 1.0
        for _ in range(_FIRST_ROUNDS):
            self._admm_round()
        peak = float(self.respond(F)[tuple(n // 2 for n in self._shape)])
        self._gain = 1 / max(peak, _LEAST_PEAK)

    def learn(self, F: np.ndarray, rate: float) -> None:
        """Give this sample the weight `rate`. Nothing changes in place: copies may be shallow."""
        self._M = self._M + rate * (F - self._M)  # (12.8)
        self._S = self._S + rate * (_power(F) - self._S)
        self._admm_round()

    def respond(self, F: np.ndarray) -> np.ndarray:
        """r: the score of each cell as the target's centre."""
        return self._gain * fft.irfft2((self._W.conj() * F).sum(axis=0), self._shape)

    def scan(self, features: np.ndarray) -> np.ndarray:
        """As `respond`, for features ``(channels, rows, columns)`` of a larger window."""
        shape = features.shape[1:]
        R = (fft.rfft2(self.weights, shape).conj() * fft.rfft2(features)).sum(axis=0)
        return np.roll(fft.irfft2(R, shape), [n // 2 for n in self._shape], (0, 1))

    @property
    def weights(self) -> np.ndarray:
        """w, ``(channels, rows, columns)``, with the target in the middle."""
        return self._gain * fft.fftshift(self._w, axes=(1, 2))

    def _admm_round(self) -> None:
        G = (self._conj_D * self._M + RHO * (self._W - self._U)) * (1 / (self._S + RHO))  # (12.11)
        G_and_U = G + self._U
        self._w = self._kept * fft.irfft2(G_and_U, self._shape)  # (12.12)
        self._W = fft.rfft2(self._w)
        self._U = G_and_U - self._W  # (12.13)


def _power(F: np.ndarray) -> np.ndarray:
    return (F * F.conj()).real.sum(axis=0)
