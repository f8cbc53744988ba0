"""The places where a template of one size matches, with their exact scores."""

import numpy as np

from vislib.matching._fast.sad import differences_up_to
from vislib.matching.maps import score_map
from vislib.matching.peaks import local_best, suppress
from vislib.matching.scores import exact_scores
from vislib.matching.template import CCORR, SAD, Template

# A map's rounding cannot change the order of scores that differ by more than this share.
_SLACK = 5e-4
# The most near-ties to score again when looking for the best one.
_RIVALS = 64
# The correlation with its outline at which a one-colour icon counts as visible.
_VISIBLE = 0.5


def search_map(image: np.ndarray, template: Template, limit: float | None = np.inf) -> np.ndarray:
    """Scores that are right wherever their cost is at most `limit`, or at the best if None."""
    if template.formula == SAD and limit != np.inf:
        scores = differences_up_to(image, template, limit)
    else:
        scores = score_map(image, template)
    if template.silhouette is not None:
        # Under its mask, such an icon would match any plain area of its colour.
        scores[score_map(image, template.silhouette) < _VISIBLE] = template.sign * np.inf
    return scores


def best_place(image: np.ndarray, template: Template) -> list[tuple[int, int, float]]:
    """The best ``(x, y, score)``; among equals, the first in reading order."""
    scores = search_map(image, template, None)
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
    exact = exact_scores(image, template, xs, ys)
    k = np.argmin(sign * exact)
    return [(int(xs[k]), int(ys[k]), float(exact[k]))]


def places_within(
    image: np.ndarray, template: Template, limit: float, max_overlap: float
) -> list[tuple[int, int, float]]:
    """Every distinct peak whose exact cost is at most `limit`, as ``(x, y, score)``, best first."""
    loose, window = limit + _slack(template, limit), template.weights.shape
    scores = search_map(image, template, loose)
    places = local_best(scores, template.sign, loose, window)
    ys, xs = np.divmod(suppress(places, scores.shape, window, max_overlap), scores.shape[1])
    exact = exact_scores(image, template, xs, ys)
    costs = template.sign * exact
    order = np.lexsort((xs, ys, costs))[: np.count_nonzero(costs <= limit)]
    return list(zip(xs[order].tolist(), ys[order].tolist(), exact[order].tolist(), strict=True))


def _slack(template: Template, cost: float) -> float:
    if template.normalised:
        return _SLACK
    return abs(cost) * (1e-5 if template.formula in (CCORR, SAD) else _SLACK)
