"""Templates with an alpha channel, and icons of one colour, whose shape is all in that alpha.

Under its mask such an icon is flat: it has no ZNCC, and SSD fits any plain area of its colour. But
ink c with opacity α on a background B gives::

    I = B + α (c − B)

So α itself is a template, with B as the offset and c − B as the gain of (1.5). Section 2.4.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from vislib.matching._fast.expanded_scores import ChannelScorer
from vislib.matching.checks import as_weights, is_flat
from vislib.matching.scores import coefficients
from vislib.matching.template import Template

# The correlation with its outline at which an icon counts as visible.
VISIBLE = 0.5


def with_alpha(template: Template, channel: np.ndarray, name: str) -> Template:
    """The template with its alpha as one more mask or, if it has one colour, as an icon."""
    mask, shape = template.weights, template.weights.shape
    alpha = as_weights(channel, f"the alpha channel of {name}", shape)
    weights = as_weights(mask * alpha, f"mask times the alpha of {name}", shape)
    masked = template.values, weights, template.method, template.opacity * alpha
    ink = _one_colour(template.values[alpha > 0.5], float(channel.max()))
    if ink is None or is_flat(alpha[..., None], mask):
        return Template(*masked)
    outline = Outline(alpha[..., None].repeat(len(ink), axis=2), mask, "zncc", np.ceil(mask), ink)
    return outline if template.normalised else Icon(*masked, outline)


@dataclass(frozen=True, eq=False)
class Outline(Template):
    """ZNCC with the icon as it would look on each window's own background. `values` holds α."""

    ink: np.ndarray

    def correlate(
        self, means: np.ndarray, products: np.ndarray, spreads: np.ndarray, own: tuple | None = None
    ) -> np.ndarray:
        mean, spread = own or (self.mean, self.spread)
        spread = spread / len(means)
        # The straight line through the points (α, I) meets α = 0 at the background.
        backgrounds = means - mean[0] * products / spread
        gains = (self.ink - backgrounds.T).T  # c − B
        painted_spreads = spread * (gains**2).sum(axis=0)
        return coefficients((gains * products).sum(axis=0), painted_spreads, spreads)

    def _whole_map(self, image: np.ndarray) -> np.ndarray:
        return ChannelScorer(image, self).score_map()


@dataclass(frozen=True, eq=False)
class Icon(Template):
    """A masked template for the other methods, which is reported only where its outline shows."""

    outline: Outline

    def search_map(self, image: np.ndarray, limit: float | None = np.inf) -> np.ndarray:
        scores = self.score_map(image)
        scores[self.outline.score_map(image) < VISIBLE] = self.sign * np.inf
        return scores

    def visible(self, image: np.ndarray, xs: ArrayLike, ys: ArrayLike) -> np.ndarray:
        return self.outline.scores_at(image, xs, ys) >= VISIBLE

    def locator(self) -> Template:
        return self.outline

    def resized(self, width: int, height: int, *, soft: bool = False) -> Self:
        outline = self.outline.resized(width, height, soft=soft)
        return replace(super().resized(width, height, soft=soft), outline=outline)

    @property
    def usable(self) -> bool:
        return self.outline.usable


def _one_colour(solid: np.ndarray, opaque: float) -> np.ndarray | None:
    """The colour that these pixels share, or None."""
    ink = np.median(solid, axis=0)
    # Resizing an 8-bit icon leaves a level of rounding in its colour, and ripples near its edge.
    level = opaque / 255 if opaque <= 255 and solid.max() <= opaque else 0.0
    strays = np.abs(solid - ink)
    shared = np.median(strays) <= 1.01 * level and strays.max() <= 4 * level + 0.2 * abs(ink).max()
    return ink if shared else None
