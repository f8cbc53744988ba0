"""Maps of SSD, cross-correlation and ZNCC, which all rest on one sliding sum of products.

With P = Σ w (T − T̄) I, and each window's S = Σ w I (by channel) and Q = Σ w I²::

    zncc = P / √(Σ w (T − T̄)² · (Q − S² / n))
    ssd  = Σ w (T − T̄)² − 2 P + Q        once T̄ has been taken from the image too

These forms subtract large numbers, so rounding can swamp a faint window or a near-perfect score.
Each tile estimates its rounding error and marks such scores as NaN. They are then worked out from
the definition or, if there are many, the tile is done again in double precision.
"""

import numpy as np

from vislib.matching._fast import rounding as windows
from vislib.matching._fast.correlator import Correlator
from vislib.matching._fast.plans import cheapest_plan
from vislib.matching._fast.tiles import load_tile, map_by_tiles, map_dtype, repeated_windows
from vislib.matching.scores import exact_scores, outline_scores
from vislib.matching.template import CCORR, OUTLINE, SSD, Template

# As shares of a typical window's Q: the error of P, and the least spread that can be trusted.
_ERROR: dict[type, float] = {np.float32: 5e-7, np.float64: 2e-15}
_FAINT: dict[type, float] = {np.float32: 1e-6, np.float64: 1e-9}
# An SSD is trusted if it is this many times its error.
_MARGIN = 2000


def product_map(image: np.ndarray, template: Template) -> np.ndarray:
    """The score map for every formula but SAD."""
    scorer = _TileScorer(image, template)
    return map_by_tiles(
        image, template.weights.shape, scorer.plan, map_dtype(image, template), scorer.fill
    )


class _TileScorer:
    def __init__(self, image: np.ndarray, template: Template) -> None:
        self.image, self.template = image, template
        formula = template.formula
        # Under a mask, S and Q come from sliding the weights too. ZNCC then needs more digits.
        self.weighted = formula == OUTLINE or (template.masked and formula != CCORR)
        double = (self.weighted and template.normalised) or image.dtype == np.float64
        self.dtypes: tuple[type, ...] = (np.float64,) if double else (np.float32, np.float64)
        bulk = (1 + double) * (1 + self.weighted)
        self.plan = cheapest_plan(image.shape, template.weights.shape, bulk)
        self.integer = image.dtype.kind == "u"
        self.whole = self.integer and not template.normalised and template.whole

        self.level = template.mean * (formula != CCORR)
        if formula == SSD and not double:
            # The same level must come off the tile, in the tile's own precision.
            self.level = self.level.clip(-3e38, 3e38).astype(np.float32).astype(np.float64)
        if template.normalised:
            centred = template.deviations
        else:
            centred = template.planes - self.level[:, None, None]
        kernel = template.weighted(centred)
        self.spread = (
            template.spread
            if template.normalised
            else float(np.einsum("cij,cij->", kernel, centred))
        )
        self.gain = float(np.abs(kernel).max()) or 1.0
        self.kernel = (kernel[:1] if formula == OUTLINE else kernel) / self.gain
        self.correlators: dict[type, list[Correlator]] = {}
        self._correlators(self.dtypes[0])

    def _correlators(self, dtype: type) -> list[Correlator]:
        """One that slides the pattern and, under a mask, one that slides the weights."""
        if dtype not in self.correlators:
            kernels = [self.kernel, self.template.weights[None]][: 1 + self.weighted]
            self.correlators[dtype] = [Correlator(kernel, self.plan, dtype) for kernel in kernels]
        return self.correlators[dtype]

    def fill(self, x: int, y: int, scores: np.ndarray) -> None:
        """Write the part of the map whose first window is at (x, y)."""
        for dtype in self.dtypes:
            # Double precision always writes float64, which saves compiling each kernel again.
            draft = scores if dtype in (np.float32, scores.dtype) else np.empty(scores.shape)
            inexact_count = self._estimate(x, y, draft, dtype)
            if draft is not scores:
                scores[:] = draft
            if inexact_count == 0:
                return
            inexact = np.flatnonzero(np.isnan(scores))
            needed = np.ones(len(inexact), bool)
            # An exact ZNCC passes quickly over plain rows, so its cost has a ceiling.
            cost = min(self.kernel.size, 200) if self.template.normalised else self.kernel.size
            if inexact_count > 1 and inexact_count * cost > 4 * scores.size:
                # Across a plain area, one window's score serves for the whole row.
                window = self.template.values.shape
                repeats = repeated_windows(self.image, x, y, scores.shape, window).ravel()
                needed[1:] = ~(repeats[inexact[1:]] & (np.diff(inexact) == 1))
            v, u = np.divmod(inexact[needed], scores.shape[1])
            if self._few_enough(x + u, y + v, scores.size):
                break
        # From left to right, each run of equal pixels is found only once.
        exact, order = np.empty(len(u)), np.argsort(u, kind="stable")
        exact[order] = exact_scores(self.image, self.template, x + u[order], y + v[order])
        scores.put(inexact, exact[np.cumsum(needed) - 1])

    def _few_enough(self, xs: np.ndarray, ys: np.ndarray, tile_size: int) -> bool:
        """Whether scoring these windows one by one beats doing the tile again."""
        (h, w), budget = self.template.weights.shape, 16 * tile_size
        if len(xs) * h * w < budget or not self.template.normalised:
            return len(xs) * h * w < budget
        # A plain row costs about as much as four pixels. A few windows show how many there are.
        some = slice(None, None, len(xs) // 8 + 1)
        crops = [self.image[y : y + h, x : x + w] for x, y in zip(xs[some], ys[some], strict=True)]
        uneven = np.mean([(crop != crop[0, 0]).any(axis=(1, 2)) for crop in crops])
        return bool(len(xs) * h * (4 + uneven * w) < budget)

    def _estimate(self, x: int, y: int, scores: np.ndarray, dtype: type) -> int:
        """Fill `scores` the quick way, and return how many of them are inexact."""
        template = self.template
        origin = self._typical_pixel(x, y) if template.normalised else self.level
        tile = load_tile(self.image, x, y, self.plan.tile, origin, dtype)
        typical = windows.mean_square(tile.ravel()) * template.area * len(tile)
        if dtype == np.float32 and not (typical == 0 or 1e-25 < typical < 1e25):
            scores[:] = np.nan
            return scores.size
        pattern, terms = self._correlators(dtype)[0], self._terms(x, y, typical, dtype)
        if self.weighted:
            return self._estimate_weighted(tile, origin, terms, scores)
        products = pattern.slide(pattern.transform(tile), len(scores))
        if template.formula == CCORR:
            windows.scale_rows(products, self.gain, self.whole, scores)
            return 0
        return windows.score_tile(tile, *template.weights.shape, products, terms, scores)

    def _estimate_weighted(
        self, tile: np.ndarray, origin: np.ndarray, terms: windows.Terms, scores: np.ndarray
    ) -> int:
        template, (pattern, weights) = self.template, self._correlators(tile.dtype.type)
        rows, transformed = len(scores), pattern.transform(tile)
        spreads = weights.slide(weights.transform(np.einsum("cij,cij->ij", tile, tile)[None]), rows)
        if template.normalised:
            # Sliding overwrites a layer, and the pattern needs it next.
            sums = [weights.slide(layer[None].copy(), rows) for layer in transformed]
            for S in sums:
                windows.subtract_squares(spreads.ravel(), S.ravel(), 1 / template.area)
        if template.formula != OUTLINE:
            return windows.score_rows(pattern.slide(transformed, rows), spreads, terms, scores)
        products = np.array([pattern.slide(layer[None], rows) for layer in transformed])
        means = np.array(sums) / template.area + origin[:, None, None]
        found = outline_scores(template, means, products * self.gain, spreads)
        found[spreads <= terms.faint] = np.nan
        found[spreads <= terms.flat] = 0
        scores[:] = found[:rows, : scores.shape[1]]
        return int(np.isnan(scores).sum())

    def _terms(self, x: int, y: int, typical: float, dtype: type) -> windows.Terms:
        flat, error = -np.inf, -np.inf
        if self.template.normalised:
            faint = _FAINT[dtype] * typical
            # Pixels that differ at all differ by some step, which sets the least spread above 0.
            least = self.template.least_weight / 4 * min(self._least_step(x, y), 1e150) ** 2
            flat = least if least >= (1e-13 if self.integer else 1e-9) * typical else flat
            error = 4 * max(_ERROR[dtype], _FAINT[np.float64]) * typical**0.5
        else:
            slip = _ERROR[dtype] * (typical + self.spread)
            faint = 0.0 if self.whole and slip < 0.1 else _MARGIN * slip
        normalised = self.template.normalised
        return windows.Terms(normalised, self.gain, self.spread, flat, faint, error, self.whole)

    def _least_step(self, x: int, y: int) -> float:
        """No window of this tile that is not flat spans less than this."""
        if self.integer or self.weighted:
            return float(self.integer)  # Under a mask, the pixels that differ may not touch.
        (rows, columns), C = self.plan.tile, self.image.shape[2]
        lines = self.image.reshape(len(self.image), -1)
        return windows.least_step(lines[y : y + rows], x * C, (x + columns) * C, C)

    def _typical_pixel(self, x: int, y: int) -> np.ndarray:
        """ZNCC ignores an offset, so a tile is measured from its own median, to round less."""
        rows, columns = self.plan.tile
        sample = self.image[y : y + rows : rows // 5 + 1, x : x + columns : columns // 5 + 1]
        ordered = np.sort(sample.reshape(-1, sample.shape[2]), axis=0)
        return ordered[len(ordered) // 2]
