"""Where a template is in an image: the best place, or every place.

Every place means the local maxima of the score map that pass a threshold, after non-maximum
suppression by intersection over union. Sections 1.7 and 2.3.
"""

from reprlib import repr as brief

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import number, real_array
from vislib.geometry import Box, overlap
from vislib.image.peaks import suppress_on_grid
from vislib.matching.checks import require_fit
from vislib.matching.match import Match
from vislib.matching.scale_search import search_scales
from vislib.matching.subpixel import refine_position
from vislib.matching.template import Template, prepare

# A map's rounding cannot change the order of scores that differ by more than this share.
_SLACK = 5e-4
# The most near-ties to score again when looking for the best one.
_RIVALS = 64


def find_template(
    image: ArrayLike,
    template: ArrayLike,
    method: str = "zncc",
    *,
    threshold: float | None = None,
    scales: tuple[float, float] | None = None,
    angles: tuple[float, float] | None = None,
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
    angles : (low, high), optional
        Look for copies turned by `low` to `high` degrees, from the x axis towards the y axis:
        ``(-180, 180)`` is any angle, and ``(170, 190)`` is upside down. Each match's `angle` lies
        in this range, its `corners` outline it, and its `box` is the upright one round them. The
        score is that of the window cut out and turned upright. Up to a quarter of it may lie
        outside the picture, and is left out. Not for ``"ccorr"``.
    subpixel : bool
        Refine each position between the pixels. The score stays that of the whole-pixel peak.
        With `angles`, positions are always refined.
    max_overlap : float
        A match is dropped as a duplicate if its intersection over union with a better one is above
        this, or if one of the two lies inside the other. With `angles`, this is measured between
        the turned parts themselves, without what the mask hides or a plain ground round them.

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
    >>> image = np.random.default_rng(0).random((40, 60))
    >>> find_template(np.rot90(image, -1), image[5:15, 20:40], angles=(-180, 180))
    [Match(box=Box(x=25, y=20, width=10, height=20), score=1, angle=90.00)]
    """
    pixels, checked = prepare(image, template, method, mask)
    max_overlap = number(max_overlap, "max_overlap", at_least=0, at_most=1)
    limit = None if threshold is None else checked.sign * _as_threshold(threshold, checked)
    if angles is not None:
        from vislib.matching.turned_search import search_turns  # Most calls never need it.

        ranges = _as_angles(angles, checked), (1, 1) if scales is None else _as_scales(scales)
        return [*search_turns(pixels, checked, *ranges, limit, max_overlap)]
    if scales is not None:
        found = search_scales(pixels, checked, _as_scales(scales), limit, max_overlap)
        matches = [Match(box, checked.sign * cost) for cost, box in found]
    else:
        require_fit(pixels, checked.values.shape)
        if limit is None:
            places = _best_place(pixels, checked)
        else:
            places = _places_within(pixels, checked, limit, max_overlap)
        height, width = map(float, checked.weights.shape)
        matches = [Match(Box(float(x), float(y), width, height), score) for x, y, score in places]
    if subpixel:
        matches = [_between_pixels(pixels, checked, match) for match in matches]
    return matches


def _best_place(image: np.ndarray, template: Template) -> list[tuple[int, int, float]]:
    """The best ``(x, y, score)``; among equals, the first in reading order."""
    scores = template.search_map(image, None)
    sign = template.sign
    row_costs = sign * (scores.min(axis=1) if sign > 0 else scores.max(axis=1))
    best = float(row_costs.min())
    if best == np.inf:
        return []
    limit = np.float64(best + _slack(template, best))
    rows = np.flatnonzero(row_costs <= limit)
    rows = np.sort(rows[np.argsort(row_costs[rows], kind="stable")[:_RIVALS]])
    costs = sign * scores[rows].ravel()
    near = np.flatnonzero(costs <= limit)
    near = np.sort(near[np.argsort(costs[near], kind="stable")[:_RIVALS]])
    xs, ys = near % scores.shape[1], rows[near // scores.shape[1]]
    exact = template.scores_at(image, xs, ys)
    k = np.argmin(sign * exact)
    return [(int(xs[k]), int(ys[k]), float(exact[k]))]


def _places_within(
    image: np.ndarray, template: Template, limit: float, max_overlap: float
) -> list[tuple[int, int, float]]:
    """Every distinct peak whose exact cost is at most `limit`, as ``(x, y, score)``, best first."""
    loose, window = limit + _slack(template, limit), template.weights.shape
    scores = template.search_map(image, loose)
    places = template.peaks(scores, loose)
    if len(places) > 1:
        places = suppress_on_grid(places, scores.shape, _overlapping(window, max_overlap))
    ys, xs = np.divmod(places, scores.shape[1])
    exact = template.scores_at(image, xs, ys)
    costs = template.sign * exact
    order = np.lexsort((xs, ys, costs))[: np.count_nonzero(costs <= limit)]
    return list(zip(xs[order].tolist(), ys[order].tolist(), exact[order].tolist(), strict=True))


def _overlapping(window: tuple[int, ...], max_overlap: float) -> np.ndarray:
    """For each shift of a window, from −(h − 1, w − 1) on, whether it overlaps its old place."""
    h, w = window
    shifted = np.stack(np.broadcast_arrays(np.arange(w), np.arange(h)[:, None], w, h), axis=-1)
    quarter = overlap((0, 0, w, h), shifted) > max_overlap
    return np.pad(quarter, [(h - 1, 0), (w - 1, 0)], "reflect")


def _slack(template: Template, cost: float) -> float:
    if template.normalised:
        return _SLACK
    return abs(cost) * (1e-5 if template.method in ("ccorr", "sad") else _SLACK)


def _between_pixels(image: np.ndarray, template: Template, match: Match) -> Match:
    if template.method != "ccorr" and match.score == float(template.normalised):
        return match
    x, y, width, height = map(round, match.box)
    if (height, width) != template.weights.shape:
        template = template.resized(width, height)
    x_fine, y_fine = refine_position(image, template.locator(), x, y)
    return Match(match.box._replace(x=x_fine, y=y_fine), match.score)


def _as_threshold(threshold: float, template: Template) -> float:
    if template.normalised:
        return number(threshold, "threshold for method 'zncc'", at_least=-1, at_most=1)
    if template.method == "ccorr":
        return number(threshold, "threshold")
    return number(threshold, "threshold for a sum of differences", at_least=0)


def _as_scales(scales: ArrayLike) -> tuple[float, float]:
    pair = real_array(scales, "scales")
    if pair.shape != (2,) or not 0 < pair[0] <= pair[1] < np.inf:
        raise ValueError(
            f"scales is {brief(scales)}; give (low, high) with 0 < low <= high, such as (0.5, 2)"
        )
    return float(pair[0]), float(pair[1])


def _as_angles(angles: ArrayLike, template: Template) -> tuple[float, float]:
    if template.method == "ccorr":
        raise ValueError(
            "method is 'ccorr', which turns a template towards whatever is bright; with angles, "
            "choose 'zncc', 'ssd' or 'sad'"
        )
    pair = real_array(angles, "angles")
    if pair.shape != (2,) or not -np.inf < pair[0] <= pair[1] < np.inf:
        raise ValueError(
            f"angles is {brief(angles)}; give (low, high) in degrees with low <= high, such as "
            "(-180, 180) for any angle, or (170, 190) for a range that passes 180"
        )
    return float(pair[0]), float(pair[1])
