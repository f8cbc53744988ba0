"""Blurring the sharper of two views until it is like the other.

A blur is the mean of a few copies, shifted by d. It multiplies the Fourier transform by
K(ω) = mean cos(ω·d). So by Parseval's theorem, the correlation of the slopes of a blurred A with
those of B comes from two sums, and many blurs can be tried at once::

    c = Σ ‖ω‖² K Re(conj(A) B) / √(Σ ‖ω‖² K² |A|² Σ ‖ω‖² |B|²)

This is the cosine (15.11), over the whole view. Section 15.8.
"""

from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

# Each row is one blur's shifts, as x + iy in pixels of the view: streaks, and discs for defocus.
_HALF = (np.arange(5) + 0.5) / 5
_STREAKS = np.outer([1.5, 2.3, 3.3, 4.5, 6, 8], np.exp(1j * np.pi * np.arange(12) / 12))
_DISCS = np.outer([1.5, 2.2, 3, 4], np.sqrt(_HALF) * np.exp(2.4j * np.arange(5)))
_SHIFTS = np.vstack([np.outer(_STREAKS, _HALF), _DISCS])
_SHIFTS = np.hstack([_SHIFTS, -_SHIFTS])
# A blur that raises c by less than this factor is not worth its time.
_WORTHWHILE = 1.04
SHARP: tuple[complex, ...] = (0j,)


class Blur(NamedTuple):
    """The shifts to average the first view over, and the later one, in the plane's coordinates."""

    first: tuple[complex, ...] = SHARP
    later: tuple[complex, ...] = SHARP


class BlurFinder:
    """Compares later views with the first, `T`, which has `side` pixels to the plane's unit."""

    def __init__(self, T: np.ndarray, side: int) -> None:
        self._shape = tuple(fft.next_fast_len(n, real=True) for n in T.shape)
        down, across = fft.fftfreq(self._shape[0]), fft.rfftfreq(self._shape[1])
        omega = 2 * np.pi * np.add.outer(1j * down, across).ravel().astype(np.complex64)
        halves = _SHIFTS[:, : len(_HALF), None].astype(np.complex64)  # The cosine is even.
        self._K = np.array([np.cos((d.conj() * omega).real).mean(axis=0) for d in halves])
        # Central differences are what the evidence will see.
        self._slope = np.hypot(np.sin(omega.real), np.sin(omega.imag))
        self._KK, self._A, self._side = self._K**2, self._spectrum(T), side

    def between(self, N: np.ndarray) -> Blur:
        """The blur that makes the first view and `N` most alike: none, unless it is worthwhile."""
        A, B = self._A, self._spectrum(N)
        cross, powers = (A.conj() * B).real, np.abs([A, B]) ** 2
        kept = powers @ self._KK.T / (powers.sum(axis=1, keepdims=True) + 1e-20)
        c = self._K @ cross / np.sqrt(kept + 1e-20)
        if not c.max() > _WORTHWHILE * abs(cross.sum()):
            return Blur()
        is_later, row = np.unravel_index(c.argmax(), c.shape)
        shifts = tuple(_SHIFTS[row] / self._side)
        return Blur(later=shifts) if is_later else Blur(first=shifts)

    def _spectrum(self, view: np.ndarray) -> np.ndarray:
        return fft.rfft2(np.where(view == view, view, 0), self._shape).ravel() * self._slope


def blurred(view: np.ndarray, shifts: tuple[complex, ...], side: int) -> np.ndarray:
    """The mean of shifted copies of a view that has `side` pixels to the plane's unit."""
    if shifts == SHARP:
        return view
    d = side * np.array(shifts)[:, None]
    reach = int(np.abs(d).max()) + 1
    steps = np.arange(-reach, reach + 1)
    # A shift between whole pixels is shared among them.
    down, across = (np.maximum(1 - abs(steps - part), 0) for part in (d.imag, d.real))
    return ndimage.correlate(view, down.T @ across / len(shifts), mode="nearest")
