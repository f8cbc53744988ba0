"""The image and the template, blurred alike, for a search from coarse to fine (section 2.7).

Every method's score is put on one scale here, the misfit::

    m = Σ w (I − T)² / Σ w (T − T̄)²

ZNCC first takes the gain and offset out of I, which makes m = 1 / r² − 1. SAD squares the mean
absolute difference. Blur keeps a share k of the template's spread and can only shrink the
differences, so a match whose misfit is m has about m / k at most on a reduced level.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from vislib.matching._fast.reducing import reduce
from vislib.matching.gaps import has_gaps
from vislib.matching.icons import Outline
from vislib.matching.poses import centred
from vislib.matching.template import Template

# How the kernels compare. An outline is ZNCC with a gain of either sign for each channel.
ZNCC, OUTLINE, SSD, SAD = range(4)
# The blur's σ, in a level's own pixels. With less, a copy between two pixels scores much worse.
BLUR = 0.5
# A blurred pixel counts in full if it is all template, and not at all if it is only this much.
_LEAST_COVER = 0.9
# At full size the rim is left out, if the rest has this share of the area and of the variance.
_INNER_SHARE = 0.4
# A correlation below this is as bad as none.
LEAST_CORRELATION = 1e-3


class Picture(NamedTuple):
    """The image, reduced by `zoom` about its `middle`. `known` is empty if no pixel is missing."""

    planes: np.ndarray
    known: np.ndarray
    zoom: float
    middle: tuple[float, float]

    def reduced(self, zoom: float) -> Picture:
        if zoom == 1:
            return self
        planes, known = reduce(self.planes, zoom, BLUR * zoom, repeat=True), self.known
        if known.size:
            known = reduce(known[None], zoom, BLUR * zoom, repeat=True)[0]
        return Picture(planes, known, zoom, self.middle)

    @property
    def origin(self) -> tuple[float, float]:
        """Where its first pixel is in the whole image."""
        (x, y), (_, rows, columns) = self.middle, self.planes.shape
        return x - self.zoom * (columns - 1) / 2, y - self.zoom * (rows - 1) / 2


class Pattern:
    """The template's `planes` ``(C, h, w)`` and `weights`, every `spacing` of its pixels."""

    def __init__(
        self, planes: np.ndarray, weights: np.ndarray, cover: np.ndarray, spacing: float, kind: int
    ) -> None:
        self.planes, self.cover, self.spacing, self.kind = planes, cover, spacing, kind
        self.given = weights
        # The rim is part background, which may be anything.
        rim = np.maximum(cover / cover.max() - _LEAST_COVER, 0) / (1 - _LEAST_COVER)
        self.weights = weights * rim if (weights * rim).any() else weights
        self.counted = np.flatnonzero(self.weights)
        self.w = self.weights.ravel()[self.counted]
        self.T = planes.reshape(len(planes), -1).take(self.counted, axis=1)
        self.area = float(self.w.sum())
        self.deviations = self.T - (self.T * self.w).sum(axis=1, keepdims=True) / self.area
        self.energy = np.einsum("cn,cn->n", self.deviations, self.deviations)
        self.spread = float((self.energy * self.w).sum())

    def blurred(self, spacing: float, sigma: float) -> Pattern:
        """Colours are averaged with their weights, so what the mask hides does not seep in."""
        layers = np.concatenate([self.planes * self.given, [self.given, self.cover]])
        layers = reduce(layers, spacing, sigma, repeat=False)
        planes = layers[:-2] / np.maximum(layers[-2], 1e-20)
        return Pattern(planes, layers[-2], layers[-1], spacing, self.kind)

    def trimmed(self) -> Pattern:
        """Without its outermost pixels, which take in background when they are read turned."""
        padded = np.pad(self.cover, 1)
        sides = padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]
        cover = np.min([self.cover, *sides], axis=0)
        if not cover.any():
            return self
        inner = Pattern(self.planes, self.given, cover, self.spacing, self.kind)
        varied = inner.spread / inner.area >= _INNER_SHARE * self.spread / self.area
        return inner if varied and inner.area >= _INNER_SHARE * self.area else self

    @cached_property
    def points(self) -> np.ndarray:
        """The x and y of the samples that count, in the template's pixels from its centre."""
        rows, columns = self.weights.shape
        grid = np.empty((2, rows, columns), np.float32)
        grid[0], grid[1] = centred(columns, self.spacing), centred(rows, self.spacing)[:, None]
        return grid.reshape(2, -1).take(self.counted, axis=1)

    @cached_property
    def radius(self) -> float:
        """How far the furthest sample is from the centre."""
        return max(float((self.points**2).sum(axis=0).max()) ** 0.5, self.spacing)

    @cached_property
    def units(self) -> np.ndarray:
        """The change in each of a pose's numbers that moves the furthest sample by one spacing."""
        return self.spacing / np.array([1, 1, self.radius, self.radius])

    @cached_property
    def jacobian(self) -> np.ndarray:
        """J of (2.8), ``(4, C, n)``: how T changes with each of a pose's four numbers."""
        (x, y), Tx, Ty = self.points, self._slopes(2), self._slopes(1)
        J = np.array([Tx, Ty, x * Ty - y * Tx, x * Tx + y * Ty])
        if self.kind in (ZNCC, OUTLINE):  # What looks like an offset or a gain tells nothing.
            J -= np.einsum("kcn,n->kc", J, self.w)[..., None] / self.area
            gains = np.einsum("kcn,cn->k", J, self.deviations * self.w) / (self.spread or 1)
            J -= gains[:, None, None] * self.deviations
        return J

    @cached_property
    def hessian(self) -> np.ndarray:
        """Σ w Jᵀ J."""
        return np.einsum("kcn,lcn->kl", self.jacobian * self.w, self.jacobian).astype(float)

    @cached_property
    def roughness(self) -> float:
        """The squared differences between neighbours, on the rougher axis, over the spread."""
        rises = (self._rises(axis)[0][:, self.counted] for axis in (1, 2))
        return max(float((rise**2 * self.w).sum()) for rise in rises) / (self.spread or 1)

    def _slopes(self, axis: int) -> np.ndarray:
        """The mean of the differences on either side."""
        rises, pairs, step = self._rises(axis)
        runs = np.maximum(pairs[step:] + pairs[:-step], 1) * self.spacing
        return ((rises[:, step:] + rises[:, :-step]) / runs).take(self.counted, axis=1)

    def _rises(self, axis: int) -> tuple[np.ndarray, np.ndarray, int]:
        """Flat differences from the sample `step` before, and where both of the two are shown."""
        shown, columns = (self.given > 0).ravel(), self.given.shape[1]
        step, planes = columns if axis == 1 else 1, self.planes.reshape(len(self.planes), -1)
        pairs = np.zeros(shown.size + step, np.float32)
        pairs[step:-step] = shown[step:] & shown[:-step]
        if axis == 2:
            pairs[::columns] = 0  # The end of one row is not beside the start of the next.
        rises = np.zeros((len(planes), len(pairs)), np.float32)
        rises[:, step:-step] = (planes[:, step:] - planes[:, :-step]) * pairs[step:-step]
        return rises, pairs, step


def full_size(image: np.ndarray, template: Template) -> tuple[Picture, Pattern, float]:
    """Both in single precision, near 0 and of modest size, and the unit of the pattern's values."""
    kinds = {"zncc": ZNCC, "ssd": SSD, "sad": SAD}
    kind = OUTLINE if isinstance(template, Outline) else kinds[template.method]
    offset, unit = template.mean, (template.spread / template.area) ** 0.5
    unit = unit if unit > 1e-12 * np.abs(offset).max() else np.abs(offset).max() or 1.0
    values = (template.deviations * (template.weights > 0) / unit).astype(np.float32)
    weights, cover = template.weights.astype(np.float32), template.opacity.astype(np.float32)

    known = np.empty((0, 0))
    if has_gaps(image, template):
        image, known = image[..., :-1], image[..., -1]
    planes, image_unit = np.moveaxis(image, 2, 0), unit
    if template.normalised:
        some = image[:: len(image) // 8 + 1, :: image.shape[1] // 8 + 1].reshape(-1, len(planes))
        offset = np.sort(some, axis=0)[len(some) // 2].astype(float)
        image_unit = float(image.max()) - float(image.min()) or 1.0
    real = np.result_type(image, np.float32)
    planes = np.subtract(planes, offset[:, None, None].astype(real), dtype=real, order="C")
    planes /= real.type(image_unit)
    middle = (image.shape[1] - 1) / 2, (image.shape[0] - 1) / 2
    picture = Picture(planes.astype(np.float32, copy=False), known.astype(np.float32), 1.0, middle)
    return picture, Pattern(values, weights, cover, 1.0, kind), unit
