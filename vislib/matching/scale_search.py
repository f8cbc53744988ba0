"""Finding a template whose size in the image is not known (section 2.5).

A ladder of sizes proposes places, each rung on a copy of the image that is reduced as far as the
template can bear. Each proposal is then followed back to full resolution, changing its width and
height a pixel at a time for as long as the score improves.
"""

import math
import sys
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from vislib.geometry import Box, overlap
from vislib.image.peaks import non_maximum_suppression
from vislib.matching.checks import require_fit
from vislib.matching.resizing import resize
from vislib.matching.template import Template
from vislib.parallel import in_strips

# A reduced template keeps at least this many pixels, this short a side, and this much variance.
_LEAST_AREA, _LEAST_SIDE, _LEAST_VARIANCE = 14 * 14, 6, 0.4
# From one rung to the next, each end of the template moves by about a pixel, within these ratios.
_STEP_RANGE = (1.03, 1.1)
# Beyond what misalignment costs it, a true match may lose this share of an unrelated one's cost on
# the ladder: more under a mask, where the background seeps in.
_MARGIN, _MASKED_MARGIN = 0.02, 0.1
# After this many failures in a row, proposals beyond that loss are dropped; and then all of them.
_FEW_FAILURES, _PATIENCE = 6, 100
# How far, in pixels, a box may move at each change of size.
_REACH = 2
# Up to this size, scoring those few windows one by one is quicker than making their map.
_FEW_VALUES = 5000
# A box with this share of its area inside a better one is a part of that match.
_INSIDE = 0.8
# Below a few pixels, a template would match anything.
SMALLEST_SIDE = 4


class Found(NamedTuple):
    """A box at full resolution, and its cost as if the template had kept its own size."""

    cost: float
    box: Box


def search_scales(
    image: np.ndarray,
    template: Template,
    scales: tuple[float, float],
    limit: float | None,
    max_overlap: float,
) -> list[Found]:
    """The distinct matches that cost at most `limit`, best first, or the best if it is None."""
    search = _Search(image, template, *scales)
    hopes, boxes, levels = search.proposals(limit)
    untried = np.ones(len(hopes), bool)
    found: list[Found] = []
    bar, failures = (math.inf if limit is None else limit), 0
    while failures < _PATIENCE:
        waiting = np.flatnonzero(untried if failures < _FEW_FAILURES else untried & (hopes <= bar))
        if len(waiting) == 0:
            break
        k = waiting[0]
        match = search.refine(Box(*boxes[k]), int(levels[k]))
        # The other rungs' proposals for the same object would climb to the same place.
        untried &= overlap(boxes[k], boxes) < max(0.5, max_overlap)
        untried[k] = False
        if match.cost < bar or (limit is not None and match.cost == limit):
            found.append(match)
            bar, failures = (match.cost if limit is None else bar), 0
        else:
            failures += 1
    found.sort(key=lambda match: (match.cost, match.box.y, match.box.x))
    return found[:1] if limit is None else _distinct(found, max_overlap)


def lies_inside(shared: np.ndarray, a: float, b: np.ndarray, max_overlap: float) -> np.ndarray:
    """Whether the smaller of two matches, which share this area, is a part of the larger."""
    return shared / np.minimum(a, b) > max(_INSIDE, max_overlap)


def _distinct(found: list[Found], max_overlap: float) -> list[Found]:
    boxes = np.reshape([match.box for match in found], (-1, 4))
    areas = boxes[:, 2] * boxes[:, 3]

    def duplicates(k: int) -> np.ndarray:
        ratio = overlap(boxes[k], boxes)
        shared = ratio * (areas[k] + areas) / (1 + ratio)
        return (ratio > max_overlap) | lies_inside(shared, areas[k], areas, max_overlap)

    return [found[k] for k in non_maximum_suppression(range(len(found)), duplicates, len(found))]


class _Search:
    def __init__(self, image: np.ndarray, template: Template, low: float, high: float) -> None:
        self.template, self.images = template, [image]
        self.h, self.w = template.weights.shape
        smallest = self._size(min(low, max(image.shape) + 1))
        require_fit(image, smallest[::-1], f" at scale {low:g}")
        high = min(high, (image.shape[0] + 0.49) / self.h, (image.shape[1] + 0.49) / self.w)
        self.low, self.high = max(low, min(high, 1, SMALLEST_SIDE / max(self.h, self.w))), high
        self.sized = cache(self._sized)
        if template.method == "sad":
            unrelated = 1.5 * float((np.abs(template.deviations) * template.weights).sum())
        else:
            unrelated = 1.0 if template.normalised else 2 * template.spread
        self.margin = unrelated * (_MASKED_MARGIN if template.masked else _MARGIN)

    def proposals(self, limit: float | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The ladder's peaks, best first: the least that each might cost, its box and its level."""
        ladder = self._ladder()
        pixels = sum(self._image(level).size for level, _, _ in ladder)

        def work(start: int, stop: int) -> list[np.ndarray]:
            return [self._peaks(limit, *rung) for rung in ladder[start:stop]]

        table = np.concatenate([*chain(*in_strips(work, len(ladder), size=pixels))])
        table = table[np.argsort(table[:, 0], kind="stable")]
        return table[:, 1], table[:, 2:6], table[:, 6]

    def _peaks(self, limit: float | None, level: int, width: int, height: int) -> np.ndarray:
        """A row for each peak of one rung: its cost, the least it might cost, its box and level."""
        image, template = self._image(level), self.sized(width, height, level > 0)
        if template is None or not self._fits(level, width, height):
            return np.zeros((0, 7))
        scores, factor = template.search_map(image), self._factor(template)
        loss = self.margin + self._misalignment(template, level)
        promising = -math.inf if limit is None else (limit + loss) / abs(factor)
        # To keep the list short, other peaks must match the best of one of the better rows.
        by_row = np.sort(template.sign * (scores.min(1) if factor > 0 else scores.max(1)))
        usual = float(by_row[min(len(by_row) - 1, max(len(by_row) // 4, 40))])
        bar = min(max(promising, usual), sys.float_info.max)
        places = template.peaks(scores, bar)
        costs = factor * scores.ravel()[places].astype(np.float64)
        costs = costs[: max(np.count_nonzero(costs <= promising * abs(factor)), 2 * _PATIENCE)]
        y, x = np.divmod(places[: len(costs)], scores.shape[1])
        boxes = np.stack(np.broadcast_arrays(x, y, width, height), axis=1) * self._zoom(level)
        return np.column_stack([costs, costs - loss, boxes, np.full(len(x), level)])

    def _misalignment(self, template: Template, level: int) -> float:
        """What it costs a perfect copy to lie between two rungs, and between two pixels."""
        height, width = template.weights.shape
        extra = 1 + int(max(width, height) * (_STEP_RANGE[0] - 1) / 2)
        larger = self.template.resized(width + extra, height + extra, soft=level > 0).values
        own = Template(template.values, template.weights, template.method, template.opacity)
        apart, together = (own.scores_at(a, [0], [0])[0] for a in (larger, own.values))
        return 1.5 * abs(self._factor(template) * (apart - together))

    def refine(self, box: Box, start: int) -> Found:
        """Climb to the best size and place on each level in turn, from `start` to full size."""
        best = Found(math.inf, box)
        for level in range(max(start - 1, 0), -1, -1):
            zoom = self._zoom(level)
            scale = math.sqrt(best.box.width * best.box.height / (self.w * self.h))
            size = self._size(min(max(scale, self.low), self.high) / 2**level)
            best, tried = self._place(best.box, level, *size), {size}
            while fresh := self._neighbours(level, *size) - tried:
                tried |= fresh
                best = min(best, *(self._place(best.box, level, *s) for s in sorted(fresh)))
                size = round(best.box.width / zoom[2]), round(best.box.height / zoom[3])
        return best

    def _place(self, near: Box, level: int, width: int, height: int) -> Found:
        """The best place for one size, close to the centre of `near`."""
        image, zoom = self._image(level), self._zoom(level)
        template = self.sized(width, height, level > 0)
        if template is None or not self._fits(level, width, height):
            return Found(math.inf, near)
        x = min(round((near.x + near.width / 2) / zoom[0] - width / 2), image.shape[1] - width)
        y = min(round((near.y + near.height / 2) / zoom[1] - height / 2), image.shape[0] - height)
        left, top = max(x - _REACH, 0), max(y - _REACH, 0)
        crop = image[top : max(y, 0) + height + _REACH, left : max(x, 0) + width + _REACH].copy()
        if template.values.size < _FEW_VALUES:
            vs, us = np.indices((len(crop) - height + 1, crop.shape[1] - width + 1)).reshape(2, -1)
        else:
            costs = template.sign * template.search_map(crop)
            vs, us = np.nonzero(costs == costs.min())
        costs = self._factor(template) * template.scores_at(crop, us, vs)
        costs[~template.visible(crop, us, vs)] = math.inf
        cost, u, v = costs.min(), us[costs.argmin()], vs[costs.argmin()]
        if cost == math.inf:
            return Found(math.inf, near)
        return Found(float(cost), Box(*(zoom * (left + u, top + v, width, height)).tolist()))

    def _neighbours(self, level: int, width: int, height: int) -> set[tuple[int, int]]:
        """Sizes a pixel or two away that some scale in the range gives, rounded up or down."""
        long = max(self.w, self.h)
        scale = width / self.w if self.w >= self.h else height / self.h
        sizes = {self._size(scale + step / long) for step in (-2, -1, 1, 2)}
        if level == 0:
            sizes |= {(width + u, height + v) for u, v in [(-1, 0), (1, 0), (0, -1), (0, 1)]}
        low, high = self._size(self.low / 2**level), self._size(self.high / 2**level)
        return {
            (w, h)
            for w, h in sizes
            if low[0] <= w <= high[0] and low[1] <= h <= high[1]
            if abs(w * self.h - h * self.w) < long
        }

    def _ladder(self) -> list[tuple[int, int, int]]:
        """Each rung's level of reduction, and the template's width and height on that level."""
        rungs, scale = {}, self.low
        while True:
            level = 0
            while self._recognisable(scale / 2 ** (level + 1), scale):
                level += 1
            size = self._size(scale / 2**level)
            rungs[level, *size] = True
            if scale >= self.high:
                return list(rungs)
            following = min(scale * float(np.clip(1 + 2 / max(size), *_STEP_RANGE)), self.high)
            scale = 1.0 if scale < 1 < following else following

    def _recognisable(self, reduced: float, scale: float) -> bool:
        width, height = self._size(reduced)
        small = self.sized(width, height, True) if min(width, height) >= _LEAST_SIDE else None
        if small is None or small.area < _LEAST_AREA:
            return False
        full = self.sized(*self._size(min(scale, 1)), False) or self.template
        return small.spread / small.area >= _LEAST_VARIANCE * full.spread / full.area

    def _sized(self, width: int, height: int, soft: bool) -> Template | None:
        template = self.template.resized(width, height, soft=soft)
        return template if template.usable else None

    def _size(self, scale: float) -> tuple[int, int]:
        return max(1, round(self.w * scale)), max(1, round(self.h * scale))

    def _factor(self, template: Template) -> float:
        """Times a score, the cost. Sums are converted to the area of the template as given."""
        own = self.sized(self.w, self.h, False) or self.template
        return template.sign * (1.0 if template.normalised else own.area / template.area)

    def _image(self, level: int) -> np.ndarray:
        while len(self.images) <= level:
            height, width = (
                math.ceil(side / 2 ** len(self.images)) for side in self.images[0].shape[:2]
            )
            self.images.append(resize(self.images[-1], width, height, soft=True))
        return self.images[level]

    def _fits(self, level: int, width: int, height: int) -> bool:
        return height <= self._image(level).shape[0] and width <= self._image(level).shape[1]

    def _zoom(self, level: int) -> np.ndarray:
        """Times a box on this level, the box at full resolution."""
        down, across = np.divide(self.images[0].shape[:2], self._image(level).shape[:2])
        return np.array([across, down, across, down])
