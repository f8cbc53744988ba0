"""Finding a template at an unknown angle, and perhaps an unknown size, from coarse to fine.

A turn by Δθ moves a point at radius R by R Δθ, so a ladder of angles needs steps of::

    Δθ ≈ 1 / R        (2.7)

Reducing both pictures by z leaves 1/z² of the places, 1/z² of the pixels and 1/z of the angles. So
every pose is tried on a copy that is reduced as far as the template can bear. The local optima are
then refined on ever finer levels, and dropped as soon as they can no longer reach the threshold.

Section 2.7. Tanimoto, "Template matching in pyramids", 1981.
"""

import math
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from vislib.matching._fast.turned_maps import turned_minima
from vislib.matching.footprints import distinct, footprint
from vislib.matching.icons import VISIBLE
from vislib.matching.levels import BLUR, LEAST_CORRELATION, Pattern, Picture, full_size
from vislib.matching.match import TurnedMatch
from vislib.matching.pose_descent import rescue
from vislib.matching.pose_refinement import refine, refine_along_ridge
from vislib.matching.poses import ANGLE, LOG_SCALE, on_the_grid, place
from vislib.matching.round_parts import Rings, pivot
from vislib.matching.scale_search import SMALLEST_SIDE
from vislib.matching.template import Template
from vislib.matching.turned_scores import PoseScorer

# A reduced template keeps at least this many pixels.
_LEAST_AREA = 56
# It keeps enough of its variance, within this range, for a match's misfit to stay below this.
_VARIANCE_RANGE, _WORST_MISFIT = (0.05, 0.4), 4
# Blurred noise has a roughness of 1.3. Much more is a grating that the level would alias.
_ROUGHEST = 1.6
# The ratio between the reductions that are tried.
_ZOOM_STEP = 1.15
# From one rung of a ladder to the next, the furthest sample moves by this many pixels.
_STRIDE = 1.3
# The misfit that even a perfect copy may have on a reduced level, from aliasing and its rim.
_MARGIN = 0.1
# Reading between a reduced level's pixels fades the pattern, and raises a misfit by up to this.
_FADING = 1.25
# Proposals are followed at least this many at a time, best first. An unblurred template
# loses so much between two pixels that their order says less.
_PATIENCE, _SHARP_PATIENCE = 200, 1000
# After the first batch, as many as have this many samples in all are put in a better order.
_SCREENED = 100_000
# A match that takes another's place is news if it has less than this share of that one's misfit.
_NEWS = 0.9
# Poses of a round part whose pivots are within about this many pixels are one place.
_SAME_PIVOT = 4
# A speck's angle and size are still tried as finely as if it had this radius.
_LEAST_RADIUS = 4


class _Rung(NamedTuple):
    """One size of the template, its levels from coarse to fine, and its proposals, best first."""

    scale: float
    zooms: list[float]
    poses: np.ndarray
    hopes: np.ndarray


def search_turns(
    image: np.ndarray,
    template: Template,
    angles: tuple[float, float],
    scales: tuple[float, float],
    limit: float | None,
    max_overlap: float,
) -> list[TurnedMatch]:
    """The distinct matches that cost at most `limit`, best first, or the best if it is None."""
    search = _Search(image, template, angles, scales, limit, max_overlap)
    reduction = math.inf
    # A poor best match may have a rival that only a finer level can show, so this may run twice.
    while (safe := search.greatest_reduction()) < reduction:
        reduction = search.reduction = safe
        rungs = [search.propose(scale) for scale in search.ladder_of_scales()]
        for rung in sorted(rungs, key=lambda rung: rung.hopes[:1].sum()):
            search.follow_proposals(rung)
    return search.matches()


class _Search:
    def __init__(
        self,
        image: np.ndarray,
        template: Template,
        angles: tuple[float, float],
        scales: tuple[float, float],
        limit: float | None,
        max_overlap: float,
    ) -> None:
        self.template, self.limit, self.scorer = template, limit, PoseScorer(image, template)
        self.shape, self.angles, self.max_overlap = template.weights.shape, angles, max_overlap
        self.wraps = angles[1] - angles[0] >= 360
        turns = (-math.inf, math.inf) if self.wraps else np.radians(angles)
        self.bounds = np.array([turns, np.log(_possible_scales(image, self.shape, *scales))])

        picture, self.whole, self.unit = full_size(image, template.locator())
        self.picture, self.blurred = cache(picture.reduced), cache(self.whole.blurred)
        self.rings = cache(Rings)
        self.sharp = self.whole.trimmed()
        self.reduction = 1.0

        self.poses, self.costs = np.empty((0, 4)), np.empty(0)
        self.bar = math.inf if limit is None else self._residual(limit)

    def ladder_of_scales(self) -> list[float]:
        """Sizes in the middles of equal steps, each of which moves a sample by about a pixel."""
        low, high = self.bounds[1]
        count = max(math.ceil((high - low) / self._step(self._coarse_pattern)), 1)
        return np.exp(low + (np.arange(count) + 0.5) * (high - low) / count).tolist()

    def propose(self, scale: float) -> _Rung:
        """Try every place and angle on the coarsest level, and keep the local optima."""
        zoom = self.reduction * scale if self.reduction * scale > _ZOOM_STEP else 1.0
        # Powers of two serve every rung. One that is nearly as coarse would add nothing.
        finer = [2.0**k for k in range(int(math.log2(zoom)), 0, -1) if 2**k < zoom / 2**0.5]
        zooms = [zoom, *finer, 1.0] if zoom > 1 else [1.0]
        picture, pattern = self._level(zoom, scale)
        dense = self.sharp
        if pattern is not self.sharp:
            dense = self.blurred(max(pattern.spacing / 2, 1), BLUR * pattern.spacing)

        low, high = np.radians(self.angles)
        span = min(high - low, 2 * math.pi)
        count = max(math.ceil(span / self._step(pattern)), 1)
        count += -count % 4 if self.wraps else 0  # Upright copies are the commonest.
        angles = np.arange(count) * span / count + (0 if self.wraps else low + span / count / 2)
        # What it costs a perfect copy to lie between two pixels, two angles and two sizes.
        halves = [pattern.spacing / 2] * 2 + [span / count / 2, self._step(pattern) / 2]
        halves[LOG_SCALE] *= bool(np.ptp(self.bounds[1]))
        slack = 2 * pattern.hessian.diagonal() @ np.square(halves) + _MARGIN * pattern.spread

        bar = _FADING * self.bar / pattern.spacing**2 + slack
        table = turned_minima(picture, pattern, dense, zoom / scale, angles, self.wraps, bar)
        table = table[np.argsort(table[:, 3], kind="stable")]
        poses = np.insert(table[:, :3], LOG_SCALE, math.log(scale), axis=1)
        return _Rung(scale, zooms, poses, (table[:, 3] - slack) * pattern.spacing**2 / _FADING)

    def follow_proposals(self, rung: _Rung) -> None:
        """Follow them in growing batches, until a batch brings nothing new."""
        least = _PATIENCE if len(rung.zooms) > 1 else _SHARP_PATIENCE
        waiting, done = np.arange(len(rung.poses)), 0
        while len(waiting := waiting[rung.hopes[waiting] <= self.bar]):
            if done == least and len(waiting) > least:
                waiting = waiting[self._screen(rung.poses[waiting], rung)]
            batch, waiting = np.split(waiting, [max(least, done // 2)])
            before, done = len(self.costs), done + len(batch)
            self._follow(rung.poses[batch], rung, 0)
            if not self._has_news(before):
                return

    def _screen(self, poses: np.ndarray, rung: _Rung) -> np.ndarray:
        """A better order: until it is refined, a copy between pixels may trail many lookalikes."""
        picture, pattern = self._level(rung.zooms[0], rung.scale)
        residuals = refine(picture, pattern, poses[: _SCREENED // len(pattern.w)], self.bounds)[1]
        return np.r_[np.argsort(residuals, kind="stable"), len(residuals) : len(poses)]

    def _has_news(self, before: int) -> bool:
        """Whether a match after the first `before` is in a new place, or clearly better."""
        if before == 0 or before == len(self.costs):
            return before < len(self.costs) or (self.limit is None and before == 0)
        residuals = np.array([*map(self._residual, self.costs.tolist())])
        residuals[:before] *= _NEWS
        return bool((self._winners(np.argsort(residuals, kind="stable")) >= before).any())

    def _winners(self, order: np.ndarray) -> np.ndarray:
        if self.limit is None or len(order) < 2:
            return order[:1]
        return order[distinct(self.poses[order], self._footprint, self.max_overlap)]

    @cached_property
    def _footprint(self) -> np.ndarray:
        return footprint(self.template.locator())

    def _follow(self, poses: np.ndarray, rung: _Rung, depth: int) -> None:
        """Refine on one of the rung's levels, and pass on whatever may still reach the bar."""
        if len(poses) == 0:
            return
        picture, pattern = self._level(rung.zooms[depth], rung.scale)
        # These levels show detail that the proposals could not use, and are still cheap.
        sliding = depth == 1 or (depth == 2 and picture.zoom > 1)
        improve = refine_along_ridge if sliding else refine
        refined = improve(picture, pattern, poses, self.bounds)
        poses, residuals = rescue(picture, pattern, *refined, self.bounds)
        if self._pivot is not None and (depth > 0 or picture.zoom == 1):
            turned = self._other_turns(poses, residuals, picture, pattern)
            turned, others = refine(picture, pattern, turned, self.bounds)
            poses, residuals = np.vstack([poses, turned]), np.append(residuals, others)
        order = _different(poses, residuals, picture.zoom, pattern.radius * rung.scale)
        poses = poses[order]
        hopes = (residuals[order] - _MARGIN * pattern.spread) * pattern.spacing**2
        hopes /= _FADING if picture.zoom > 1 else 1
        # When only the best is wanted, the leader goes first, and sets the bar for the rest.
        for group in [slice(1), slice(1, None)] if self.limit is None else [slice(None)]:
            hopeful = poses[group][hopes[group] <= self.bar]
            if picture.zoom > 1:
                self._follow(hopeful, rung, depth + 1)
            elif len(hopeful):
                self._keep(hopeful)

    def _other_turns(
        self, poses: np.ndarray, residuals: np.ndarray, picture: Picture, pattern: Pattern
    ) -> np.ndarray:
        """At each place of a round part, the angles that this level's detail favours."""
        rings = self.rings(pattern, self._pivot)
        pivots = np.hstack([*place(poses, *rings.centre), np.zeros((len(poses), 2))])
        places = poses[_different(pivots, residuals, _SAME_PIVOT * picture.zoom, 1)]
        turned = [rings.best_turns(picture, pose, self.bounds[0]) for pose in places]
        return np.vstack([poses[:0], *turned])

    def _keep(self, poses: np.ndarray) -> None:
        """Score poses exactly, and keep those that reach the threshold or beat the best so far."""
        poses = np.vstack([on_the_grid(poses, self.shape, self.bounds), poses])
        costs = self.scorer.costs(poses)
        limit = self.costs.min(initial=math.inf) if self.limit is None else self.limit
        good = (costs <= limit) & (costs < math.inf)
        self.poses, self.costs = (
            np.vstack([self.poses, poses[good]]),
            np.append(self.costs, costs[good]),
        )
        if self.limit is None and good.any():
            self.bar = self._residual(self.costs.min())

    def matches(self) -> list[TurnedMatch]:
        low, high = self.angles
        if self.limit is None and len(self.costs) == 0:  # A plain picture has no optimum to follow.
            middle = *self.picture(1.0).middle, math.radians(low + high) / 2, self.bounds[1, 0]
            self._keep(np.array([middle]))
        start = (low + high) / 2 - 180
        degrees = (np.degrees(self.poses[:, ANGLE]).round(10) - start) % 360 + start
        degrees = degrees.clip(low, high) + 0.0  # Never −0.
        # Of a symmetric part's equally good angles, the smallest turn is reported.
        order = np.lexsort((*self.poses.T[:2], np.abs(degrees), self.costs))
        h, w = self.shape
        scales, scores = np.exp(self.poses[:, LOG_SCALE]).tolist(), self.template.sign * self.costs
        return [
            TurnedMatch.around(
                self.poses[k, :2],
                (w * scales[k], h * scales[k]),
                float(degrees[k]),
                float(scores[k]),
            )
            for k in self._winners(order)
        ]

    def greatest_reduction(self) -> float:
        """The poorer a match may be, the more of the variance must be left to show it."""
        whole, misfit = self.whole, self.bar / (self.whole.spread or 1)
        if self.limit is None and len(self.costs) == 0:
            misfit = 0
        least = np.clip(misfit / _WORST_MISFIT, *_VARIANCE_RANGE) * whole.spread / whole.area
        zoom = math.sqrt(whole.area / _LEAST_AREA) / _ZOOM_STEP
        while zoom > _ZOOM_STEP:
            small = self.blurred(zoom, BLUR * zoom)
            varied = small.spread / small.area >= least
            if small.area >= _LEAST_AREA and varied and small.roughness <= _ROUGHEST:
                return zoom
            zoom /= _ZOOM_STEP
        return 1.0

    def _level(self, zoom: float, scale: float) -> tuple[Picture, Pattern]:
        """The image reduced by `zoom`, and the template as a copy of this scale looks in it."""
        spacing = zoom / scale
        sharp = spacing < 1 or (zoom == 1 and spacing < _ZOOM_STEP)
        return self.picture(zoom), self.sharp if sharp else self.blurred(spacing, BLUR * spacing)

    @property
    def _coarse_pattern(self) -> Pattern:
        return self._level(self.reduction, 1)[1]

    @cached_property
    def _pivot(self) -> tuple[float, float] | None:
        return pivot(self._coarse_pattern) if self.angles[0] < self.angles[1] else None

    def _step(self, pattern: Pattern) -> float:
        """(2.7), which serves for log s too."""
        return _STRIDE * pattern.spacing / max(pattern.radius, _LEAST_RADIUS * pattern.spacing)

    def _residual(self, cost: float) -> float:
        """Σ w (I − T)² of a match at full size that costs this much."""
        if self.template.locator().normalised:
            r = -cost if self.template.normalised else VISIBLE
            return self.whole.spread * (1 / r**2 - 1) if r > LEAST_CORRELATION else math.inf
        if self.template.method == "ssd":
            return cost / self.unit**2
        return (cost / self.unit) ** 2 / (self.whole.area * len(self.whole.T))


def _possible_scales(
    image: np.ndarray, shape: tuple[int, ...], low: float, high: float
) -> tuple[float, float]:
    """The part of the range in which a copy is neither a speck nor too large at every angle."""
    sides = image.shape[:2]
    largest = min((min(sides) + 0.49) / min(shape), math.hypot(*sides) / max(shape))
    if low > largest:
        raise ValueError(
            f"template has shape {shape}{f' at scale {low:g}' * (low != 1)} and does not fit in "
            f"image, which has shape {sides}; give the image first and the smaller template second"
        )
    high = min(high, largest)
    return max(low, min(high, 1, SMALLEST_SIDE / max(shape))), high


def _different(poses: np.ndarray, costs: np.ndarray, pixel: float, radius: float) -> np.ndarray:
    """Indices, best first, without those that have come within about a pixel of a better pose."""
    order = np.argsort(costs, kind="stable")[: np.count_nonzero(costs < math.inf)]
    cells = np.rint(poses[order] * [1, 1, radius, radius] / pixel)
    by_cell = np.lexsort(cells.T)  # It keeps the order within each cell.
    repeats = np.zeros(len(order), bool)
    repeats[by_cell[1:]] = (cells[by_cell[1:]] == cells[by_cell[:-1]]).all(axis=1)
    return order[~repeats]
