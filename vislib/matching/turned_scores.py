"""The exact score of a pose: the window is cut out upright, and scored as any other window is.

Section 2.7.
"""

import math
from functools import cache

import numpy as np

from vislib.matching.gaps import has_gaps
from vislib.matching.poses import LOG_SCALE, upright_windows
from vislib.matching.template import Template

# This much of the template, and of its spread, must lie in the picture. A part that touches the
# border loses only its template's corners, and a smaller scrap would fit too many places.
_LEAST_INSIDE = 0.75
# Windows are cut out about this many pixels at a time, to keep memory flat.
_BATCH = 2**20


class PoseScorer:
    """Costs of poses in one image. Sums are converted to the area of the template as given."""

    def __init__(self, image: np.ndarray, template: Template) -> None:
        self.image, self.shape, self.sized = image, template.weights.shape, cache(template.resized)

    def costs(self, poses: np.ndarray) -> np.ndarray:
        """Each copy is compared at about its own size. The cost is infinite if it has no score."""
        costs, own = np.empty(len(poses)), self.sized(*self.shape[::-1])
        sizes = np.rint(np.exp(poses[:, LOG_SCALE, None]) * self.shape).clip(1).astype(int)
        for h, w in set(map(tuple, sizes.tolist())):
            template, chosen = self.sized(w, h), np.flatnonzero((sizes == (h, w)).all(axis=1))
            for some in np.array_split(chosen, min(1 + len(chosen) * h * w // _BATCH, len(chosen))):
                windows = upright_windows(self.image, poses[some], self.shape, (h, w))
                costs[some] = _window_costs(template, windows)
            costs[chosen] *= 1 if template.normalised else own.area / template.area
        return costs


def _window_costs(template: Template, windows: np.ndarray) -> np.ndarray:
    """What lies outside the picture is a gap, as a masked pixel is."""
    count, outside = len(windows), np.isnan(windows[..., 0])
    if not template.usable:
        return np.full(count, math.inf)
    cut = np.flatnonzero(outside.any(axis=(1, 2)))
    windows[cut] = np.nan_to_num(windows[cut])
    costs = _stacked_costs(template, windows)
    costs[cut] = math.inf
    if kept := [k for k in cut if _share(template, ~outside[k]) >= _LEAST_INSIDE]:
        gappy = windows[kept]
        if not has_gaps(windows[0], template):
            gappy = np.concatenate([gappy, ~outside[kept, ..., None]], axis=3)
        costs[kept] = _stacked_costs(template, gappy)
    return costs


def _stacked_costs(template: Template, windows: np.ndarray) -> np.ndarray:
    count, h, w, _ = windows.shape
    stack, xs, ys = windows.reshape(count * h, w, -1), np.zeros(count, int), h * np.arange(count)
    costs = template.sign * template.scores_at(stack, xs, ys)
    return np.where(template.visible(stack, xs, ys), costs, math.inf)


def _share(template: Template, inside: np.ndarray) -> float:
    """How much of the template's area these pixels hold, or of its spread if that is less."""
    own = template.locator()
    spread = np.einsum("cij,cij,ij->", own.deviations, own.deviations, own.weights * inside)
    area = (template.weights * inside).sum() / template.area
    return min(area, spread / own.spread if own.spread else 1)
