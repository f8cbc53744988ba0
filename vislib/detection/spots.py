"""Small round spots, such as beads, stars and markers, with centres finer than a pixel.

A Gaussian G of the spots' own σ is their matched filter. Taking away a wider one removes the
background, with any slope that it has. This is the difference of Gaussians::

    R = (G_σ − G_2σ) * I

A spot is a local maximum of R that is round, and k times higher than the noise in R. Its centre is
the top of a Gaussian through the 3 × 3 values there, which is a quadratic in their logarithms.

Crocker and Grier, "Methods of digital video microscopy for colloidal studies", 1996. The choice of
scale is Lindeberg's, "Feature detection with automatic scale selection", 1998, and the test of
roundness Lowe's, "Distinctive image features from scale-invariant keypoints", 2004.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from vislib.arguments import number, one_of
from vislib.detection._fast.hot_pixels import without_hot_pixels
from vislib.detection.spot_noise import NoiseMap
from vislib.image._fast.smoothing import smooth
from vislib.image.grey import normalised_grey
from vislib.image.missing import fill_missing
from vislib.image.peaks import local_maxima, parabola_vertex
from vislib.result import Result

_SIGNS = {"auto": (1, -1), "bright": (1,), "dark": (-1,)}
_LEAST_SIGMA = 0.6  # A narrower spot is one pixel.
_LADDER = 2 ** np.arange(-0.5, 4.5, 0.5)  # The filters among which σ is sought.
_WORTH_HALVING = 2.0  # A filter this wide finds the same in a picture of half the size.
_MOST_ELONGATED = 5.0  # The ratio of a peak's two curvatures. A line or an edge has far more.
# A pixel this many times its neighbours' range away from them is hot or dead, and is mended. A
# milder one can still make a peak, which then owes this share of its height to the one pixel.
_HOT_GAP, _HOT_SHARE = 4.0, 0.7
_LOBE_RADIUS = 3.0  # In σ. R has a ring of the other sign about this far from each spot.
_LIFT = (
    0.25  # R falls through zero. Lifted by this share of its height, it is much like a Gaussian.
)
_MARGIN = 2.0  # In σ. A spot nearer than this to where the data end has a biased centre.


class Spots(Result):
    """The spots of one picture, the strongest first.

    Attributes
    ----------
    points : (N, 2) array
        Their centres, as ``(x, y)``.
    scores : (N,) array
        Each one's height after filtering, over the noise there.
    amplitudes : (N,) array
        Each one's height above the background, in the picture's units, if it is a Gaussian of
        `sigma`. That of a dark spot is negative.
    sigma : float
        As given, or as measured. NaN if there was no spot to measure.
    """

    points: np.ndarray
    scores: np.ndarray
    amplitudes: np.ndarray
    sigma: float

    def __len__(self) -> int:
        return len(self.points)


class _Peaks(NamedTuple):
    points: np.ndarray
    scores: np.ndarray
    heights: np.ndarray

    @property
    def energy(self) -> float:
        return float(np.square(self.heights).sum())


def find_spots(
    image: ArrayLike, sigma: float | None = None, *, polarity: str = "auto", threshold: float = 5
) -> Spots:
    """Find the spots of one size in a picture.

    Spots closer than about 3 σ merge. Those within 2 σ of the border, or of what a masked array
    hides, are left out.

    Parameters
    ----------
    image : (H, W) or (H, W, C) array
        Colour is taken as its brightness.
    sigma : float, optional
        A spot's standard deviation in pixels; for a disc, about 0.6 of its radius. By default it is
        that of whichever size is strongest in the picture, which takes several times as long. So
        give it if there are several sizes, and for each frame of a video.
    polarity : {"auto", "bright", "dark"}
        By default, whichever kind is stronger in all.
    threshold : float
        k. At 5, pure noise gives about one spot in a few million pixels, or fewer if σ is large.

    Examples
    --------
    >>> y, x = np.indices((60, 60))
    >>> bead = 100 * np.exp(-((x - 20.3) ** 2 + (y - 31.8) ** 2) / (2 * 2.0**2))
    >>> spots = find_spots(200 - bead)
    >>> spots.points.round(1), round(spots.sigma)
    (array([[20.3, 31.8]]), 2)
    """
    signs = _SIGNS[one_of(polarity, "polarity", _SIGNS)]
    threshold = number(threshold, "threshold", above=0)
    pixels, depth = fill_missing(image)
    (grey,), unit = normalised_grey(pixels)
    grey = without_hot_pixels(grey, np.float32(_HOT_GAP))
    room = None if depth is None else ndimage.distance_transform_edt(depth == 0)
    search = _Search(grey, room, 1 / unit if pixels.dtype.kind in "ui" else 0.0, threshold)
    if sigma is None:
        sigma, signs = _strongest_scale(search, signs)
        if math.isnan(sigma):
            return Spots(np.empty((0, 2)), np.empty(0), np.empty(0), sigma)
    else:
        sigma = number(sigma, "sigma", at_least=_LEAST_SIGMA, at_most=max(grey.shape))
    peaks = search.peaks(sigma, signs)
    # The filter leaves 1/2 − 1/5 of a Gaussian's height.
    return Spots(peaks.points, peaks.scores, peaks.heights * unit / 0.3, sigma)


@dataclass(frozen=True)
class _Search:
    """A picture, to be searched at any scale.

    `room` is each pixel's distance from a gap in the data, and `step` one level of its integers.
    """

    grey: np.ndarray
    room: np.ndarray | None
    step: float
    threshold: float

    def halved(self) -> _Search:
        grey = self.grey[: len(self.grey) // 2 * 2, : self.grey.shape[1] // 2 * 2]
        grey = (grey[::2, ::2] + grey[::2, 1::2] + grey[1::2, ::2] + grey[1::2, 1::2]) / 4
        room = None if self.room is None else self.room[::2, ::2][: len(grey), : grey.shape[1]] / 2
        return _Search(grey, room, self.step / 2, self.threshold)

    def peaks(self, sigma: float, signs: tuple[int, ...]) -> _Peaks:
        """The spots of whichever sign is stronger."""
        response = smooth(self.grey, _gaussian(sigma))
        response -= smooth(self.grey, _gaussian(2 * sigma))
        known = None if self.room is None else self.room > 0
        noise = NoiseMap(self.grey, response, known, sigma, self.step)
        found = (self._peaks(response, noise, sigma, sign) for sign in signs)
        return max(found, key=lambda peaks: peaks.energy)

    def _peaks(self, response: np.ndarray, noise: NoiseMap, sigma: float, sign: int) -> _Peaks:
        places = local_maxima(response, self.threshold * noise.least(sign), sign=sign)
        y, x = np.divmod(places, response.shape[1])
        scores = sign * response[y, x] / noise.at(y, x, sign)
        kept = np.flatnonzero((scores >= self.threshold) & self._has_room(y, x, sigma))
        kept = kept[np.argsort(-scores[kept], kind="stable")]
        kept = kept[_without_ties(places[kept], response.shape[1])]
        y, x, scores = y[kept], x[kept], scores[kept]

        around = sign * _around(response, y, x)
        offsets, heights, is_round = _summits(around)
        good = is_round & ~_is_hot(sign * _around(self.grey, y, x), around[1, 1], sigma)
        good &= ~_is_side_lobe(sign * _around(response, y, x, round(_LOBE_RADIUS * sigma)))
        points = np.column_stack([x, y]) + offsets
        return _Peaks(points[good], scores[good], sign * heights[good])

    def _has_room(self, y: np.ndarray, x: np.ndarray, sigma: float) -> np.ndarray:
        height, width = self.grey.shape
        room = 1 + np.minimum(np.minimum(y, height - 1 - y), np.minimum(x, width - 1 - x))
        if self.room is not None:
            room = np.minimum(room, self.room[y, x])
        return room >= _MARGIN * sigma + 1


def _strongest_scale(search: _Search, signs: tuple[int, ...]) -> tuple[float, tuple[int, ...]]:
    """The spots' σ and sign. R is highest for a spot that is √2 times as wide as the filter."""
    ladder = _LADDER[: max(np.searchsorted(_LADDER, min(search.grey.shape) / 8, "right"), 1)]
    found, reduction = [], 1
    for sigma in ladder:
        if sigma >= _WORTH_HALVING * reduction:
            search, reduction = search.halved(), 2 * reduction
        found.append(search.peaks(sigma / reduction, signs))
    energies = np.array([peaks.energy for peaks in found])
    if not energies.any():
        return math.nan, signs
    # By width, a few large spots outweigh the specks on them. Their own scale is the peak near by.
    best = int((energies * ladder).argmax())
    while best and energies[best - 1] > energies[best]:
        best -= 1
    before, here, after = np.pad(energies, 1, "reflect")[best : best + 3]
    rungs = parabola_vertex((after - before) / 2, before - 2 * here + after)
    return float(ladder[best] * 2 ** ((1 + rungs) / 2)), (int(np.sign(found[best].heights[0])),)


def _gaussian(sigma: float) -> np.ndarray:
    reach = math.ceil(3.5 * sigma)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    return weights / weights.sum()


def _around(values: np.ndarray, y: np.ndarray, x: np.ndarray, apart: int = 1) -> np.ndarray:
    """3 × 3 values round each place, as ``(3, 3, N)``."""
    dy, dx = np.ogrid[-1:2, -1:2]
    offsets = apart * (dy * values.shape[1] + dx)[..., None]
    return values.take(y * values.shape[1] + x + offsets, mode="clip").astype(float)


def _without_ties(places: np.ndarray, width: int) -> np.ndarray:
    """Which peaks to keep. A spot exactly between pixels has two or four that are equal."""
    neighbours = np.add.outer([1, width - 1, width, width + 1], places)
    return ~np.isin(neighbours, places, kind="table").any(axis=0)


def _summits(around: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Newton's step to the top of each log R, the height there, and whether the peak is round."""
    lift = _LIFT * around[1, 1]
    s = np.log(np.maximum(around + lift, lift / 2))
    gx, gy = (s[1, 2] - s[1, 0]) / 2, (s[2, 1] - s[0, 1]) / 2
    xx, yy = s[1, 0] - 2 * s[1, 1] + s[1, 2], s[0, 1] - 2 * s[1, 1] + s[2, 1]
    xy = (s[0, 0] - s[0, 2] - s[2, 0] + s[2, 2]) / 4
    determinant = xx * yy - xy**2
    is_round = (xx + yy) ** 2 * _MOST_ELONGATED < (_MOST_ELONGATED + 1) ** 2 * determinant
    determinant[~is_round] = np.inf
    dx, dy = (np.array([xy * gy - yy * gx, xy * gx - xx * gy]) / determinant).clip(-1, 1)
    heights = np.exp(s[1, 1] + (gx * dx + gy * dy) / 2) - lift
    return np.column_stack([dx, dy]), heights, is_round


def _is_side_lobe(around: np.ndarray) -> np.ndarray:
    """Whether a peak is only part of the ring round a trough, which is then far deeper."""
    return -around.min(axis=(0, 1)) > 2 * around[1, 1]


def _is_hot(pixels: np.ndarray, heights: np.ndarray, sigma: float) -> np.ndarray:
    """Whether what the middle pixel has over its neighbours explains most of the peak."""
    excess = pixels[1, 1] - (pixels[0, 1] + pixels[1, 0] + pixels[1, 2] + pixels[2, 1]) / 4
    weight = _gaussian(sigma).max() ** 2 - _gaussian(2 * sigma).max() ** 2
    return excess * weight > _HOT_SHARE * heights
