"""Template matching: the sliding window, which scores a template at every position (u, v)::

    SSD(u, v) = Σ (T(x, y) − I(x + u, y + v))²      (1.2)

and likewise for each formula in `scores`. Sections 1.2, and 2.4 for masks. Lewis, "Fast template
matching", 1995.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import one_of
from vislib.image.checks import require_same_shape
from vislib.image.grey import without_alpha
from vislib.image.missing import fill_missing
from vislib.image.peaks import local_maxima
from vislib.matching._fast.expanded_scores import TileScorer
from vislib.matching._fast.rounding import window_moments
from vislib.matching._fast.sad import difference_map, differences_up_to
from vislib.matching.checks import as_weights, in_kernel_dtype, is_flat, require_fit
from vislib.matching.gaps import has_gaps, map_with_gaps, scores_with_gaps, with_gaps
from vislib.matching.resizing import resize
from vislib.matching.scores import METHODS, coefficients, window_sums


def match_template(
    image: ArrayLike, template: ArrayLike, method: str = "zncc", *, mask: ArrayLike | None = None
) -> np.ndarray:
    """Slide `template` over `image` and score every position.

    Parameters
    ----------
    image : (H, W) or (H, W, C) array of any real dtype
        Its alpha channel, if it has one, is ignored.
    template : (h, w) or (h, w, C) array of any real dtype
        Its alpha channel, if it has one, multiplies the mask.
    method : {"zncc", "ssd", "sad", "ccorr"}
        With T the template, I the window, w the weights, and sums over pixels and channels:

        - ``"ssd"`` is Σ w (T − I)², lowest is best;
        - ``"sad"`` is Σ w abs(T − I), lowest is best;
        - ``"ccorr"`` is Σ w T I, highest is best;
        - ``"zncc"`` is Σ w (T − T̄)(I − Ī) / √(Σ w (T − T̄)² Σ w (I − Ī)²), from −1 to 1, highest
          is best. Each channel has its own weighted mean. A flat window scores 0.
    mask : (h, w) array of any real dtype, optional
        The weights w. They are divided by the largest, so True, 1.0 and 255 all mean "in full".

    Returns
    -------
    (H - h + 1, W - w + 1) array
        Entry ``[y, x]`` scores the window whose top-left pixel is (x, y). It is float32 for 8-bit
        pictures, and for ZNCC on any dtype that float32 can hold; otherwise float64.

    Notes
    -----
    An icon of one colour, whose shape is all in its alpha, is flat under its mask. ZNCC compares
    each window with that icon painted on the window's own background; see ``icons.py``.

    A masked array has no data where it is masked. In the template such pixels have no weight. In
    the image they are left out of each window, and sums are converted to the template's area. The
    map is then masked too, where less than half of the template lies on data; see ``gaps.py``.

    Most of a map is computed in single precision, unless the image is float64.
    ZNCC is good to about 1e-4 at any offset and contrast. An exact copy scores exactly 1, or 0.

    Examples
    --------
    >>> match_template([[1, 5, 1, 9, 9, 9]], [[1, 5, 1]], "ccorr")
    array([[27., 19., 55., 63.]])
    >>> match_template([[1, 5, 1, 9, 9, 9]], [[1, 5, 1]]).round(2)
    array([[ 1.  , -0.87,  0.5 ,  0.  ]])
    """
    pixels, checked = prepare(image, template, method, mask)
    require_fit(pixels, checked.values.shape)
    scores = checked.score_map(pixels)
    return np.ma.masked_invalid(scores, copy=False) if has_gaps(pixels, checked) else scores


def compare(
    a: ArrayLike, b: ArrayLike, method: str = "zncc", *, mask: ArrayLike | None = None
) -> float:
    """Score two pictures of equal size.

    Parameters
    ----------
    a, b : (h, w) or (h, w, C) arrays of any real dtype
        `a` plays the window I, and `b` the template T, whose alpha channel is a mask. A pixel
        that is masked in either is left out.
    method : {"zncc", "ssd", "sad", "ccorr"}
        The formula; see `match_template`.
    mask : (h, w) array, optional
        The weight of each pixel.

    Examples
    --------
    >>> a, b = [[1, 5, 1]], [[3, 11, 3]]
    >>> [compare(a, b, method) for method in ("ssd", "sad", "ccorr", "zncc")]
    [44.0, 10.0, 61.0, 1.0]
    """
    window, template = prepare(a, b, method, mask, names=("a", "b"))
    require_same_shape(a=window[..., 0], b=template.weights)
    if has_gaps(window, template):
        shared = template.weights * window[..., -1]
        if not shared.any():
            raise ValueError("a is masked wherever b counts; give pictures that share some pixels")
        window, template = window[..., :-1].copy(), replace(template, weights=shared)
    return float(template.scores_at(window, [0], [0])[0])


@dataclass(frozen=True, eq=False)
class Template:
    """A checked template, with the method that scores it.

    Attributes
    ----------
    values : (h, w, C) float64
    weights : (h, w) float64
        From 0 to 1.
    method : str
    opacity : (h, w) float64
        The share of each pixel that belongs to the object and not to its background.
    """

    values: np.ndarray
    weights: np.ndarray
    method: str
    opacity: np.ndarray

    def score_map(self, image: np.ndarray) -> np.ndarray:
        """The score at every position."""
        return map_with_gaps(image, self) if has_gaps(image, self) else self._whole_map(image)

    def _whole_map(self, image: np.ndarray) -> np.ndarray:
        if self.method == "sad":
            return difference_map(image, self)
        return TileScorer(image, self).score_map()

    def search_map(self, image: np.ndarray, limit: float | None = np.inf) -> np.ndarray:
        """A map that is right wherever the cost is at most `limit`, or at the best if None."""
        if self.method == "sad" and limit != np.inf and not has_gaps(image, self):
            return differences_up_to(image, self, limit)
        return self.score_map(image)

    def scores_at(self, image: np.ndarray, xs: ArrayLike, ys: ArrayLike) -> np.ndarray:
        """The exact scores of the windows whose top-left corners are at `xs`, `ys`."""
        xs, ys = np.array(xs, np.int64), np.array(ys, np.int64)
        if has_gaps(image, self):
            return scores_with_gaps(image, self, xs, ys)
        if self.normalised:
            return self.correlate(*window_moments(image, self.deviations, self.weights, xs, ys))
        channels = image.shape[2]
        rows, T = image.reshape(len(image), -1), self.values.reshape(len(self.values), -1)
        w = self.weights.repeat(channels, axis=1)
        return window_sums(rows, T, w, xs * channels, ys, METHODS.index(self.method))

    def correlate(
        self, means: np.ndarray, products: np.ndarray, spreads: np.ndarray, own: tuple | None = None
    ) -> np.ndarray:
        """ZNCC from windows' Ī and Σ w (T − T̄) I, both ``(C, …)``, and their Σ w (I − Ī)².

        `own` is T̄ and Σ w (T − T̄)² for each window, where gaps make them differ.
        """
        return coefficients(products.sum(axis=0), own[1] if own else self.spread, spreads)

    def peaks(self, scores: np.ndarray, limit: float) -> np.ndarray:
        """Flat indices, best first, of a map's local optima whose cost is at most `limit`."""
        h, w = self.weights.shape  # Neighbours that share no pixel with a window are no rivals.
        places = local_maxima(scores, -limit, sign=-self.sign, reach=(int(h > 1), int(w > 1)))
        return places[np.argsort(self.sign * scores.ravel()[places], kind="stable")]

    def visible(self, image: np.ndarray, xs: ArrayLike, ys: ArrayLike) -> np.ndarray:
        """Which of these windows may be reported as a match: for an ordinary template, all."""
        return np.ones(np.shape(xs), bool)

    def locator(self) -> Template:
        """The template whose score tells position most finely: for an ordinary one, itself."""
        return self

    def resized(self, width: int, height: int, *, soft: bool = False) -> Self:
        """The template at a new size.

        Colours are averaged with their weights, so what the mask hides does not seep in. A pixel on
        the object's edge will be part background, so it counts for much less than its opacity.
        """
        values, weights, opacity = self.values, self.weights, self.opacity
        if (height, width) != weights.shape:
            deviations = np.moveaxis(self.weighted(self.deviations), 0, 2)
            deviations = resize(deviations, width, height, soft=soft)
            if self.masked:
                both = resize(np.dstack([weights, opacity]), width, height, soft=soft)
                weights, opacity = np.moveaxis(both, 2, 0)
                deviations /= np.maximum(weights, 1e-2 * weights.max())[..., None]
                weights, opacity = weights.clip(0, 1), opacity.clip(0, 1)
            else:
                weights = opacity = np.ones((height, width))
            counted = self.values[self.weights > 0]
            values = np.ascontiguousarray(self.mean + deviations).clip(counted.min(), counted.max())
        weights = weights * opacity**4
        weights = np.where(weights > 1e-2 * weights.max(), weights / weights.max(), 0)
        return replace(self, values=values, weights=weights, opacity=opacity)

    @property
    def usable(self) -> bool:
        """False if the template is flat and its method needs a pattern."""
        return not (self.normalised and is_flat(self.values, self.weights))

    @property
    def sign(self) -> float:
        """Times a score, this gives a cost: lower is better."""
        return 1.0 if self.method in ("ssd", "sad") else -1.0

    @property
    def normalised(self) -> bool:
        """Whether scores are correlation coefficients, and not sums that grow with the area."""
        return self.method == "zncc"

    @cached_property
    def masked(self) -> bool:
        return bool(self.weights.min() < 1)

    def weighted(self, values: np.ndarray) -> np.ndarray:
        """w times an array ``(C, h, w)``."""
        return values * self.weights if self.masked else values

    @cached_property
    def area(self) -> float:
        """n = Σ w."""
        return float(self.weights.sum() if self.masked else self.weights.size)

    @cached_property
    def least_weight(self) -> float:
        """The smallest weight above 0."""
        return float(self.weights[self.weights > 0].min()) if self.masked else 1.0

    @cached_property
    def planes(self) -> np.ndarray:
        """The values as ``(C, h, w)``."""
        return np.ascontiguousarray(self.values.transpose(2, 0, 1))

    @cached_property
    def mean(self) -> np.ndarray:
        """Each channel's weighted mean."""
        return self.weighted(self.planes).sum(axis=(1, 2)) / self.area

    @cached_property
    def deviations(self) -> np.ndarray:
        """T − T̄, as ``(C, h, w)``."""
        rough = self.planes - self.mean[:, None, None]
        # A large mean is rounded, and a second pass takes off what that left.
        rough -= self.weighted(rough).sum(axis=(1, 2), keepdims=True) / self.area
        return rough

    @cached_property
    def spread(self) -> float:
        """Σ w (T − T̄)²."""
        return float(np.einsum("cij,cij->", self.weighted(self.deviations), self.deviations))

    @cached_property
    def whole(self) -> bool:
        """Whether every value and weight is a whole number."""
        return all(np.array_equal(part, np.rint(part)) for part in (self.weights, self.values))

    @cached_property
    def fits_bytes(self) -> bool:
        """Whether the values lie from 0 to 255."""
        return bool(self.values.min() >= 0 and self.values.max() <= 255)


def prepare(
    image: ArrayLike,
    template: ArrayLike,
    method: str,
    mask: ArrayLike | None,
    names: tuple[str, str] = ("image", "template"),
) -> tuple[np.ndarray, Template]:
    """Check the arguments that the matching calls share.

    The image comes back as ``(H, W, C)``, or as `with_gaps` gives it if it has masked pixels.
    """
    method = one_of(method, "method", METHODS)
    pixels, gaps = fill_missing(image, names[0])
    layers, own_gaps = fill_missing(template, names[1])
    pixels, values = without_alpha(pixels), without_alpha(layers).astype(np.float64)
    if pixels.shape[2] != values.shape[2]:
        raise ValueError(
            f"{names[0]} has shape {np.shape(image)} and {names[1]} has shape "
            f"{np.shape(template)}; give both in colour, or both grey (vislib.image.to_grey)"
        )
    shape = values.shape[:2]
    if own_gaps is not None:
        mask = (own_gaps == 0) * (1 if mask is None else as_weights(mask, "mask", shape))
        if not mask.any():
            raise ValueError(f"{names[1]} is masked wherever it counts; give one that has data")
    weights = np.ones(shape) if mask is None else as_weights(mask, "mask", shape)
    checked = Template(values, weights, method, weights if mask is None else np.ceil(weights))
    if layers.shape[2] in (2, 4):
        from vislib.matching.icons import with_alpha  # It builds on this module.

        checked = with_alpha(checked, layers[..., -1], names[1])
    if not checked.usable:
        raise ValueError(
            f"{names[1]} is flat{' under its mask' if checked.masked else ''}, so it has no "
            "correlation coefficient; include an edge in it, or use method='ssd' or 'sad'"
        )
    return in_kernel_dtype(pixels if gaps is None else with_gaps(pixels, gaps > 0)), checked
