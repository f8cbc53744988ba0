"""Rendered spots with exact centres, and how well a detector finds them."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree


class Field(NamedTuple):
    """Spots on a jittered grid, `spacing` σ apart. `height` is over the noise, which is 4."""

    sigma: float = 1.5
    height: float = 10
    spacing: float = 12
    side: int = 384
    disc: bool = False
    uneven: bool = False  # A bright patch of background, with photon noise.
    grain: float = 0  # The blur of the noise, as after compression.
    hot: int = 0

    def render(self, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """The uint16 picture, and the centres."""
        rng, pitch = np.random.default_rng(seed), self.spacing * self.sigma
        line = np.arange(8 * self.sigma, self.side - 8 * self.sigma, pitch, dtype=float)
        points = np.dstack(np.meshgrid(line, line)).reshape(-1, 2)
        play = min((pitch - 4 * self.sigma) / 2, 3 * self.sigma)
        points += rng.uniform(-play, play, points.shape)
        picture, reach = np.full((self.side, self.side), 100.0), int(4.5 * self.sigma)
        for x, y in points:
            near = tuple(slice(int(v) - reach, int(v) + reach + 1) for v in (y, x))
            rows, columns = np.mgrid[near]
            r = np.hypot(columns - x, rows - y)
            shape = (
                np.clip(self.sigma / 0.6 + 0.5 - r, 0, 1)
                if self.disc
                else np.exp(-0.5 * (r / self.sigma) ** 2)
            )
            picture[near] += 4 * self.height * rng.uniform(0.7, 1.3) * shape
        noise = ndimage.gaussian_filter(rng.normal(size=picture.shape), self.grain)
        noise *= 4 / noise.std()
        if self.uneven:
            r = np.hypot(*(np.indices(picture.shape) / self.side - 0.4))
            picture += 500 * np.exp(-((r / 0.3) ** 2))
            noise *= np.sqrt(picture / 100)
        picture.flat[rng.choice(picture.size, self.hot)] += 400
        return (picture + noise).round().astype(np.uint16), points


def score(found: np.ndarray, truth: np.ndarray, sigma: float) -> tuple[float, int, float]:
    """The share of spots found within σ, the number of other detections, and the RMS error."""
    distance, _ = KDTree(found.reshape(-1, 2)).query(truth)
    errors = distance[distance < sigma]
    rms = float(np.sqrt(np.mean(errors**2))) if len(errors) else np.nan
    return len(errors) / len(truth), len(found) - len(errors), rms
