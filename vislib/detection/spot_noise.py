"""The noise σ in a filtered picture R, for each tile, since photon noise grows with the brightness.

Where spots are few, it is measured in R, so it need not be white: ``σ = median |R| / 0.6745``.

Where they crowd, that would count them as noise. It shows, because the trough round each spot pulls
the median of R away from 0. There σ comes from the pixels' finest detail, which spots hardly have.
Packed tighter still, they have that too. But then R's troughs are too shallow to be those of noise.

Immerkær, "Fast noise variance estimation", 1996.
"""

import numpy as np
from scipy import ndimage

_MEDIAN_SIZE = 0.6745  # Of a standard normal variable.
_TILE = 32  # Samples along a tile's side. They give its noise to about 5%.
_CROWDED = 0.07  # The pull on the median, over σ. Chance gives about 0.02.
_TRUST = 1.6  # Heavy blur hides noise from the finest detail, so σ may fall only with the pull.
_DEEPEST, _SHALLOW = 0.005, 1.95  # Of pure noise, this share lies below −2.58 σ.
_PACKED_NOISE = 0.25  # With such shallow troughs, about this share of R is noise, or less.
_PASSED = 0.19  # The filter passes this share of white noise, divided by its own width.
_ROUNDING = 0.29  # The noise of rounding to integers.
_LEAST = 1e-5  # With no noise at all, a peak must still stand out from float32's rounding.


class NoiseMap:
    """σ in the `response` of `grey` to the filter of this `width`.

    `known` marks the pixels with data, and `step` is one level of a picture of integers.
    """

    def __init__(
        self,
        grey: np.ndarray,
        response: np.ndarray,
        known: np.ndarray | None,
        width: float,
        step: float,
    ) -> None:
        self._shape = response.shape
        tiles = _Tiles(response.shape, width, known)
        samples = tiles.take(response)
        direct = tiles.median(abs(samples)) / _MEDIAN_SIZE
        shares = tiles.quantiles(samples, _DEEPEST, 0.5, 1 - _DEEPEST) / np.maximum(direct, _LEAST)
        low, pull, high = ndimage.uniform_filter(shares, (1, 3, 3))
        self._maps = {}
        for sign, trough in (1, -low), (-1, high):
            crowded, sigma = sign * pull < -_CROWDED, direct
            if crowded.any():
                finest = _PASSED / width * _pixel_noise(grey, tiles)
                lowest = direct * (1 - _TRUST * abs(pull))
                sigma = np.where(crowded, finest.clip(lowest, direct), direct)
                packed = crowded & (trough < _SHALLOW)
                sigma = np.where(packed, np.minimum(finest, _PACKED_NOISE * direct), sigma)
            # A tile's edge may be nearly as noisy as the next tile's middle.
            sigma = np.maximum(sigma, 0.9 * ndimage.maximum_filter(sigma, 3))
            # A tile with too few data to tell is taken to be as bad as the worst.
            sigma = np.where(tiles.filled, sigma, sigma.max())
            self._maps[sign] = np.maximum(sigma, max(_PASSED / width * _ROUNDING * step, _LEAST))

    def least(self, sign: int) -> float:
        """The lowest σ anywhere, for peaks of this sign."""
        return float(self._maps[sign].min())

    def at(self, y: np.ndarray, x: np.ndarray, sign: int) -> np.ndarray:
        """σ at these pixels."""
        tiles = self._maps[sign]
        return tiles[y * len(tiles) // self._shape[0], x * tiles.shape[1] // self._shape[1]]


class _Tiles:
    """A grid of samples in each tile, far enough apart to be nearly independent."""

    def __init__(self, shape: tuple[int, ...], width: float, known: np.ndarray | None) -> None:
        self.width = shape[1]
        y, x = (_sample_lines(size, 2 * width) for size in shape)
        places = y[:, None, :, None] * self.width + x[None, :, None, :]
        self._places = places.reshape(len(y), len(x), -1)
        self._gaps = None if known is None else ~known.take(self._places)
        self._counts = np.full(places.shape[:2], self._places.shape[2])
        if self._gaps is not None:
            self._counts -= self._gaps.sum(axis=2)
        self.filled = (4 * self._counts >= self._counts.max()) & (self._counts > 0)

    def take(self, values: np.ndarray, offset: int = 0) -> np.ndarray:
        return values.take(self._places + offset, mode="clip")

    def quantiles(self, samples: np.ndarray, *shares: float) -> np.ndarray:
        ordered = np.sort(samples if self._gaps is None else np.where(self._gaps, np.inf, samples))
        ranks = (self._counts[..., None] * shares).astype(int)
        found = np.moveaxis(np.take_along_axis(ordered, ranks, axis=2), 2, 0)
        return np.where(self.filled, found, 0).astype(float)

    def median(self, samples: np.ndarray) -> np.ndarray:
        return self.quantiles(samples, 0.5)[0]


def _sample_lines(size: int, spacing: float) -> np.ndarray:
    """For each tile along one axis, its rows or columns."""
    count = max(int(size / (_TILE * spacing)), 1)
    return np.linspace(0, size - 1, count * min(_TILE, size)).round().astype(int).reshape(count, -1)


def _pixel_noise(grey: np.ndarray, tiles: _Tiles) -> np.ndarray:
    """The white noise that would disturb R as much as the picture's own does.

    Second differences, both across and down, are taken over 1 pixel and over 2. They are equal for
    white noise. Blurred noise grows from the one to the other, and is taken to do so once more.
    """
    sizes = []
    for reach in 1, 2:
        flat, down = grey.ravel(), reach * tiles.width
        if len(flat) <= 2 * (down + reach):
            return np.full(tiles.filled.shape, np.inf)
        across = flat[: -2 * reach] + flat[2 * reach :] - 2 * flat[reach:-reach]
        above, here, below = (tiles.take(across, k * down - reach) for k in (-1, 0, 1))
        # The weights' squares add up to 6².
        sizes.append(tiles.median(abs(above - 2 * here + below)) / (6 * _MEDIAN_SIZE))
    return sizes[1] * np.maximum(sizes[1] / np.maximum(sizes[0], _LEAST**2), 1)
