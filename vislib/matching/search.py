"""Where a template is in an image: the best place, or every place."""

from reprlib import repr as brief
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import number, real_array
from vislib.geometry import Box
from vislib.matching.candidates import best_place, places_within
from vislib.matching.resizing import resized
from vislib.matching.scale_search import search_scales
from vislib.matching.subpixel import refine_position
from vislib.matching.template import CCORR, Template, prepare, require_fit


class Match(NamedTuple):
    """Where a template was found, and how well it fits there."""

    box: Box
    score: float

    def __repr__(self) -> str:
        return f"Match(box={self.box}, score={self.score:.6g})"


def find_template(
    image: ArrayLike,
    template: ArrayLike,
    method: str = "zncc",
    *,
    threshold: float | None = None,
    scales: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    subpixel: bool = False,
    max_overlap: float = 0.25,
) -> list[Match]:
    """Find the best match of `template` in `image`, or every match that reaches a threshold.

    Parameters
    ----------
    image, template, method, mask
        As in `match_template`.
    threshold : float, optional
        Return every match that scores at least this (``"zncc"``, ``"ccorr"``) or at most this
        (``"ssd"``, ``"sad"``). Without it, return the single best, however poor.
    scales : (low, high), optional
        Look for copies from `low` to `high` times the template's size. Sums are converted to the
        template's own area, so one threshold serves every size. Pixels on the rim of a mask count
        for less, because resizing mixes them with the background.
    subpixel : bool
        Refine each position between the pixels. The score stays that of the whole-pixel peak.
    max_overlap : float
        A match is dropped as a duplicate if its intersection over union with a better one is above
        this, or if one of the two lies inside the other.

    Returns
    -------
    list of Match
        Best first. Each score is worked out again from its definition, so an exact copy scores
        exactly 1, or 0 for a difference. Whatever the method, an icon of one colour is reported
        only where its outline shows.

    Examples
    --------
    >>> image = np.zeros((5, 12))
    >>> image[1, 2], image[3, 8] = 9, 4
    >>> find_template(image, image[:3, 1:4], "ssd")
    [Match(box=Box(x=1, y=0, width=3, height=3), score=0)]
    >>> [match.box.centre for match in find_template(image, image[:3, 1:4], threshold=0.9)]
    [(2.0, 1.0), (8.0, 3.0)]
    """
    pixels, checked = prepare(image, template, method, mask)
    max_overlap = number(max_overlap, "max_overlap", at_least=0, at_most=1)
    limit = None if threshold is None else checked.sign * _as_threshold(threshold, checked)
    if scales is not None:
        found = search_scales(pixels, checked, _as_scales(scales), limit, max_overlap)
        matches = [Match(box, checked.sign * cost) for cost, box in found]
    else:
        require_fit(pixels, checked.values.shape)
        if limit is None:
            places = best_place(pixels, checked)
        else:
            places = places_within(pixels, checked, limit, max_overlap)
        height, width = map(float, checked.weights.shape)
        matches = [Match(Box(float(x), float(y), width, height), score) for x, y, score in places]
    if subpixel:
        matches = [_between_pixels(pixels, checked, match) for match in matches]
    return matches


def _between_pixels(image: np.ndarray, template: Template, match: Match) -> Match:
    if template.formula != CCORR and match.score == float(template.normalised):
        return match
    x, y, width, height = map(round, match.box)
    if (height, width) != template.weights.shape:
        template = resized(template, width, height)
    x_fine, y_fine = refine_position(image, template.silhouette or template, x, y)
    return Match(match.box._replace(x=x_fine, y=y_fine), match.score)


def _as_threshold(threshold: float, template: Template) -> float:
    if template.normalised:
        return number(threshold, "threshold for method 'zncc'", at_least=-1, at_most=1)
    if template.formula == CCORR:
        return number(threshold, "threshold")
    return number(threshold, "threshold for a sum of differences", at_least=0)


def _as_scales(scales: ArrayLike) -> tuple[float, float]:
    pair = real_array(scales, "scales")
    if pair.shape != (2,) or not 0 < pair[0] <= pair[1] < np.inf:
        raise ValueError(
            f"scales is {brief(scales)}; give (low, high) with 0 < low <= high, such as (0.5, 2)"
        )
    return float(pair[0]), float(pair[1])
