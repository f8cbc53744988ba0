"""What the pictures' Fourier transforms tell: a first shift, and whether the picture repeats.

A shift d multiplies the transform by a phase. Dividing out the magnitudes leaves that phase, whose
inverse transform is a spike at d. This is phase correlation::

    spike = F⁻¹(conj(F₁) F₂ / |conj(F₁) F₂|)        (15.10)

Section 15.6. Kuglin and Hines, "The phase correlation image alignment method", 1975.
"""

from functools import lru_cache

import numpy as np
from scipy import fft

from vislib.image.peaks import local_maxima
from vislib.image.windows import taper

# A picture repeats if it is this like itself at another place.
_ALIKE = 0.9
_LOWEST_SPIKE = 0.3  # As a share of the highest.

_taper = lru_cache(maxsize=4)(taper)


class PhaseCorrelation:
    """Finds shifts from pictures of one `shape` to `second`. All have mean 0; NaN is no data."""

    def __init__(self, shape: tuple[int, ...], second: np.ndarray) -> None:
        sides = np.maximum(shape, second.shape).tolist()
        self._shape = tuple(fft.next_fast_len(side, real=True) for side in sides)
        self._second = _spectrum(second, self._shape)
        # A spike cannot tell d from d − n. Take whichever leaves the pictures' middles nearer.
        self._least = np.subtract(second.shape, shape) // 2 - np.floor_divide(self._shape, 2)

    def spikes(self, first: np.ndarray, count: int) -> list[tuple[float, np.ndarray]]:
        """The height and the shift ``(x, y)``, in whole pixels, of the highest few."""
        cross = _spectrum(first, self._shape).conj() * self._second
        size = np.abs(cross)
        # A frequency that the pictures hardly have would otherwise vote with pure noise.
        heights = fft.irfft2(cross / (size + (1e-3 * size.mean() + 1e-20)), self._shape)  # (15.10)
        places = local_maxima(heights, _LOWEST_SPIKE * heights.max())
        best = places[np.argsort(-heights.flat[places])[:count]]
        wrapped = np.transpose(np.divmod(best, self._shape[1]))
        shifts = (wrapped - self._least) % self._shape + self._least
        return list(zip(heights.flat[best], shifts[:, ::-1], strict=True))


def repeats(picture: np.ndarray) -> bool:
    """Whether the picture's slopes, shifted by up to a third of it, match themselves again."""
    sharpening, near, fading = _autocorrelation_tables(picture.shape)
    power = np.abs(_spectrum(picture, picture.shape)) ** 2 * sharpening
    alike = fft.irfft2(power, picture.shape).ravel()[near] / fading
    return len(local_maxima(alike, _ALIKE * alike[*np.floor_divide(alike.shape, 2)])) > 1


@lru_cache(maxsize=4)
def _autocorrelation_tables(shape: tuple[int, int]) -> tuple[np.ndarray, ...]:
    """The power gain of a gradient; where the shifts to try are; how the taper alone fades them."""
    sharpening = np.add.outer(fft.fftfreq(shape[0]) ** 2, fft.rfftfreq(shape[1]) ** 2)
    down, across = (np.arange(-(n // 3), n // 3 + 1) % n for n in shape)
    near = np.add.outer(down * shape[1], across)
    fading = fft.irfft2(np.abs(fft.rfft2(taper(shape))) ** 2, shape).ravel()[near]
    return sharpening.astype(np.float32), near, fading


def _spectrum(picture: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    tapered = picture * _taper(picture.shape)
    tapered[np.isnan(tapered)] = 0
    return fft.rfft2(tapered, shape)
