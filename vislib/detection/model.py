"""What every background model shares: checked frames, gaps, and the scale of a change.

No threshold is in grey levels. A change is measured against the noise, and against the picture's
contrast where compression has removed the noise, so any unit of intensity gives the same masks.
"""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from vislib.detection._fast.pixels import split_channels
from vislib.image.checks import as_frame, as_image, missing_pixels

# Enough for a median to be good to about a twentieth of the noise.
_SAMPLES = 512
# The noise is taken to be at least this share of the contrast.
_LEAST_NOISE = 0.018
# Beyond this many times the contrast, a pedestal would use up float32's digits.
_HIGHEST_PEDESTAL = 1000
_MEDIAN_SQUARE = 0.455  # Of a standard normal variable.
# A step of one level is rounding or a single photon, unless the frames hold only 0 and 1.
_HALF_LEVEL, _FEWEST_LEVELS = 0.5, 2
_ROUNDING = 1e-6  # Of float32, with a margin.


class BackgroundModel(ABC):
    """A model of a fixed camera's view. `update` takes each frame and returns what moved.

    Attributes
    ----------
    count : int
        The number of frames since the start.
    """

    def __init__(self) -> None:
        self._form: tuple[tuple[int, ...], np.dtype] | None = None
        self._black, self._unit, self._rounding = 0.0, 0.0, _ROUNDING
        self.count = 0

    def restart(self) -> None:
        """Forget the background. The next frame starts a new one."""
        self.count = 0

    def update(self, frame: ArrayLike) -> np.ndarray:
        """Learn from one frame, and return its ``(H, W)`` foreground mask.

        The first frame is all background. What a masked frame hides is masked in the answer.
        """
        planes, missing = self._planes(frame), missing_pixels(frame)
        if self.count == 0:
            self._everywhere = np.ones(planes.shape[1:], bool)
            self._unseen: np.ndarray | None = self._everywhere
            self._samples = _scattered(self._everywhere.size)
            self._allocate(planes.shape)
        known = self._everywhere if missing is None else ~missing
        if self._unseen is not None:
            self._begin(planes, self._unseen & known)
            self._unseen = self._unseen & ~known if (self._unseen > known).any() else None
        if missing is not None:
            np.copyto(planes, self._expected(), where=missing)
        self.count += 1
        self._latest = planes, known
        mask = self._step(planes, known) if self.count > 1 and known.any() else ~self._everywhere
        return mask if missing is None else np.ma.masked_array(mask & known, missing)

    @property
    def background(self) -> np.ndarray:
        """The empty scene, ``(H, W)`` or ``(H, W, 3)``, in the frames' units. NaN if never seen."""
        self._require_started()
        picture = self._as_picture(self._expected())
        if self._unseen is not None:
            picture[self._unseen] = np.nan
        return picture

    def comparison(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The latest frame and the background as ``(C, H, W)`` on one scale, and what has data."""
        self._require_started()
        return self._latest[0], self._expected(), self._latest[1]

    @abstractmethod
    def _allocate(self, shape: tuple[int, ...]) -> None:
        """Make the state for frames of this ``(C, H, W)``."""

    @abstractmethod
    def _begin(self, frame: np.ndarray, where: np.ndarray) -> None:
        """Take these pixels, seen for the first time, as background."""

    @abstractmethod
    def _step(self, frame: np.ndarray, known: np.ndarray) -> np.ndarray:
        """Return the foreground, and learn from the `known` pixels."""

    @abstractmethod
    def _expected(self) -> np.ndarray:
        """The background as ``(C, H, W)`` float32."""

    def _sample(self, frame: np.ndarray, where: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The frame and the background at a few places in `where`, each ``(C, N)``."""
        places = self._samples[where.ravel()[self._samples]]
        if len(places) < len(self._samples) / 8:
            places = np.flatnonzero(where)
            places = places[_scattered(len(places))]
        return pick(frame, places), pick(self._expected(), places)

    def _noise_variance(self, seen: np.ndarray, expected: np.ndarray) -> float:
        """σ² for one channel, from samples of which most are background."""
        measured = float(middle(np.square(seen - expected).ravel())) / _MEDIAN_SQUARE
        return max(measured, (_LEAST_NOISE * _contrast(expected)) ** 2, self._rounding**2)

    def _require_started(self) -> None:
        if self.count == 0:
            raise ValueError("the model has seen no frame; call update(frame) first")

    def _as_picture(self, planes: np.ndarray) -> np.ndarray:
        """``(…, C, H, W)`` as channels last, or none if grey, in the frames' units."""
        values = np.moveaxis(planes, -3, -1).astype(float) * self._unit + self._black
        return values[..., 0] if values.shape[-1] == 1 else values

    def _planes(self, frame: ArrayLike) -> np.ndarray:
        """A checked frame as ``(1 or 3, H, W)`` float32, on a scale where squares are safe."""
        if self._form is None:
            first = as_image(frame, "frame", missing=0)
            self._form = first.shape, first.dtype
        pixels = as_frame(frame, *self._form)
        if not self._unit:
            missing = missing_pixels(frame)
            self._choose_scale(pixels if missing is None else pixels[~missing])
        return split_channels(pixels, self._black, 1 / (self._unit or 1))

    def _choose_scale(self, values: np.ndarray) -> None:
        if values.any():
            low, high = float(values.min()), float(values.max())
            if self.count == 0 and abs(low) > _HIGHEST_PEDESTAL * (high - low) > 0:
                self._black = low
            # A power of two rounds nothing.
            self._unit = 2.0 ** math.floor(math.log2(max(high - self._black, self._black - low)))
            if values.dtype.kind in "ui" and max(high, -low) >= _FEWEST_LEVELS:
                self._rounding = max(_HALF_LEVEL / self._unit, _ROUNDING)


def pick(planes: np.ndarray, places: np.ndarray) -> np.ndarray:
    """``(C, N)``: each channel's values at these flat indices."""
    return planes.reshape(len(planes), -1).take(places, axis=1)


def middle(values: np.ndarray) -> np.ndarray:
    """The upper median along the last axis, in a tenth of `numpy.median`'s time."""
    return np.sort(values)[..., values.shape[-1] // 2]


def _contrast(samples: np.ndarray) -> float:
    """The range of the values, less the hundredth at each end."""
    ordered = np.sort(samples, axis=None)
    return float(ordered[-1 - ordered.size // 100] - ordered[ordered.size // 100])


def _scattered(size: int) -> np.ndarray:
    """A few of ``range(size)``, the same each time, and in step with no pattern."""
    return np.sort(np.random.default_rng(0).choice(size, min(size, _SAMPLES), replace=False))
