"""Maps of SSD, cross-correlation and ZNCC, which all rest on one sliding sum of products.

With P = Σ w (T − T̄) I from the FFT, and each window's S = Σ w I (by channel) and Q = Σ w I² from
running sums::

    zncc = P / √(Σ w (T − T̄)² · (Q − S² / n))       (2.1)
    ssd  = Σ w (T − T̄)² − 2 P + Q                   (1.3), once T̄ is taken from the image too

These forms subtract large numbers, so rounding can swamp a faint window or a near-perfect score.
Each tile estimates its rounding error and marks such scores as NaN. They are then worked out from
the definition or, if there are many, the tile is done again in double precision.

Sections 2.1 and 2.2. The running sums are an integral image of which only one row is kept.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vislib.compiled import compiled, inlined
from vislib.matching._fast.correlator import Correlator
from vislib.matching._fast.plans import cheapest_plan
from vislib.matching._fast.rounding import least_step, mean_square, repeated_windows
from vislib.matching._fast.tiles import load_tile, map_by_tiles, map_dtype
from vislib.matching.scores import ROUNDING, ssd_from_sums, zncc

if TYPE_CHECKING:
    from vislib.matching.template import Template

# As shares of a typical window's Q: the error of P, and the least spread that can be trusted.
_ERROR: dict[type, float] = {np.float32: 5e-7, np.float64: 2e-15}
_FAINT: dict[type, float] = {np.float32: 1e-6, np.float64: 1e-9}
# An SSD is trusted if it is this many times its error.
_MARGIN = 2000


class Terms(NamedTuple):
    """What turns a tile's sums into scores. A score that cannot be trusted becomes NaN."""

    normalised: bool
    gain: float  # The kernel was divided by this.
    spread: float  # The template's Σ w (T − T̄)².
    flat: float  # A window's spread below this is exactly 0.
    faint: float  # A window's spread, or an SSD, below this is lost in rounding.
    error: float  # The rounding error of P / √spread.
    whole: bool  # The true scores are whole numbers.


class TileScorer:
    """Scores an image tile by tile, for every method but SAD."""

    def __init__(self, image: np.ndarray, template: Template) -> None:
        self.image, self.template, method = image, template, template.method
        # Under a mask, S and Q come from sliding the weights too. ZNCC then needs more digits.
        self.weighted = self._slides_weights()
        double = (self.weighted and template.normalised) or image.dtype == np.float64
        self.dtypes: tuple[type, ...] = (np.float64,) if double else (np.float32, np.float64)
        bulk = (1 + double) * (1 + self.weighted)
        self.plan = cheapest_plan(image.shape, template.weights.shape, bulk)
        self.integer = image.dtype.kind == "u"
        self.whole = self.integer and not template.normalised and template.whole

        self.level = template.mean * (method != "ccorr")
        if method == "ssd" and not double:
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
        self.kernel = kernel / self.gain
        self.correlators: dict[type, list[Correlator]] = {}
        self._correlators(self.dtypes[0])

    def score_map(self) -> np.ndarray:
        """The whole map."""
        window, dtype = self.template.weights.shape, map_dtype(self.image, self.template)
        return map_by_tiles(self.image, window, self.plan, dtype, self.fill)

    def _slides_weights(self) -> bool:
        return self.template.masked and self.template.method != "ccorr"

    def _pattern(self) -> np.ndarray:
        return self.kernel

    def _correlators(self, dtype: type) -> list[Correlator]:
        """One that slides the pattern and, under a mask, one that slides the weights."""
        if dtype not in self.correlators:
            kernels = [self._pattern(), self.template.weights[None]][: 1 + self.weighted]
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
        exact[order] = self.template.scores_at(self.image, x + u[order], y + v[order])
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
        typical = mean_square(tile.ravel()) * template.area * len(tile)
        if dtype == np.float32 and not (typical == 0 or 1e-25 < typical < 1e25):
            scores[:] = np.nan
            return scores.size
        pattern, terms = self._correlators(dtype)[0], self._terms(x, y, typical, dtype)
        if self.weighted:
            return self._estimate_weighted(tile, origin, terms, scores)
        products = pattern.slide(pattern.transform(tile), len(scores))
        if template.method == "ccorr":
            np.multiply(
                products[: len(scores), : scores.shape[1]],
                self.gain,
                out=scores,
                dtype=scores.dtype,
            )
            if self.whole:
                np.rint(scores, out=scores)
            return 0
        return _score_tile(tile, *template.weights.shape, products, terms, scores)

    def _estimate_weighted(
        self, tile: np.ndarray, origin: np.ndarray, terms: Terms, scores: np.ndarray
    ) -> int:
        transformed, _, spreads = self._weighted_sums(tile, len(scores))
        products = self._correlators(tile.dtype.type)[0].slide(transformed, len(scores))
        return _score_rows(products, spreads, terms, scores)

    def _weighted_sums(self, tile: np.ndarray, rows: int) -> tuple[np.ndarray, list, np.ndarray]:
        """The transformed tile, and then for ZNCC S and Q − S² / n, or else nothing and Q."""
        weights = self._correlators(tile.dtype.type)[1]
        transformed = weights.transform(tile)
        spreads = weights.slide(weights.transform(np.einsum("cij,cij->ij", tile, tile)[None]), rows)
        # Sliding overwrites a layer, and the pattern needs it next.
        layers = transformed if self.template.normalised else transformed[:0]
        sums = [weights.slide(layer[None].copy(), rows) for layer in layers]
        for S in sums:
            spreads -= S * S / self.template.area
        return transformed, sums, spreads

    def _terms(self, x: int, y: int, typical: float, dtype: type) -> Terms:
        flat, error = -np.inf, -np.inf
        if self.template.normalised:
            faint = _FAINT[dtype] * typical
            # Pixels that differ at all differ by some step, which sets the least spread above 0.
            least = self.template.least_weight / 4 * min(float(self._least_step(x, y)), 1e150) ** 2
            flat = least if least >= (1e-13 if self.integer else 1e-9) * typical else flat
            error = 4 * max(_ERROR[dtype], _FAINT[np.float64]) * typical**0.5
        else:
            slip = _ERROR[dtype] * (typical + self.spread)
            faint = 0.0 if self.whole and slip < 0.1 else _MARGIN * slip
        normalised = self.template.normalised
        return Terms(normalised, self.gain, self.spread, flat, faint, error, self.whole)

    def _least_step(self, x: int, y: int) -> float:
        """No window of this tile that is not flat spans less than this."""
        if self.integer or self.weighted:
            return float(self.integer)  # Under a mask, the pixels that differ may not touch.
        (rows, columns), C = self.plan.tile, self.image.shape[2]
        lines = self.image.reshape(len(self.image), -1)
        return least_step(lines[y : y + rows], x * C, (x + columns) * C, C)

    def _typical_pixel(self, x: int, y: int) -> np.ndarray:
        """ZNCC ignores an offset, so a tile is measured from its own median, to round less."""
        rows, columns = self.plan.tile
        sample = self.image[y : y + rows : rows // 5 + 1, x : x + columns : columns // 5 + 1]
        ordered = np.sort(sample.reshape(-1, sample.shape[2]), axis=0)
        return ordered[len(ordered) // 2]


class ChannelScorer(TileScorer):
    """For a template with one pattern in all channels, whose `correlate` wants each one's sums."""

    def _slides_weights(self) -> bool:
        return True

    def _pattern(self) -> np.ndarray:
        return self.kernel[:1]

    def _estimate_weighted(
        self, tile: np.ndarray, origin: np.ndarray, terms: Terms, scores: np.ndarray
    ) -> int:
        (rows, columns), pattern = scores.shape, self._correlators(tile.dtype.type)[0]
        transformed, sums, spreads = self._weighted_sums(tile, rows)
        products = np.array([pattern.slide(layer[None], rows) for layer in transformed])
        means = np.array(sums) / self.template.area + origin[:, None, None]
        found = self.template.correlate(means, products * self.gain, spreads)
        found[spreads <= terms.faint] = np.nan
        found[spreads <= terms.flat] = 0
        scores[:] = found[:rows, :columns]
        return int(np.isnan(scores).sum())


@compiled
def _score_tile(
    tile: np.ndarray, h: int, w: int, products: np.ndarray, terms: Terms, scores: np.ndarray
) -> int:
    """Fill `scores` for an unmasked template, and count the NaNs."""
    channels, width = len(tile), scores.shape[1]
    # For the band of rows that the windows now cover: each channel's column sums of I, then of I².
    shape = channels + 1, width + w + 1
    columns, before = np.zeros(shape), np.zeros(shape)
    spreads, Q = np.empty(width), columns[channels]
    share, inexact_count = 1 / (h * w), 0
    for i in range(len(scores) + h - 1):
        for c in range(channels):
            entering, leaving, full = tile[c, i], tile[c, max(i - h, 0)], np.float64(i >= h)
            S = columns[c]
            for x in range(width + w - 1):
                new, old = np.float64(entering[x]), leaving[x] * full
                S[x] += new - old
                Q[x] += (new - old) * (new + old)
        if i < h - 1:
            continue
        for c in range(0 if terms.normalised else channels - 1, channels, 2):
            _running_totals(columns[c], columns[c + 1], before[c], before[c + 1])
        # A window's sum is the difference of two running totals.
        left, right = before[channels], before[channels, w:]
        for x in range(width):
            spreads[x] = right[x] - left[x]
        for c in range(channels if terms.normalised else 0):
            left, right = before[c], before[c, w:]
            for x in range(width):
                spreads[x] -= share * (right[x] - left[x]) ** 2
        inexact_count += _score_row(products[i - h + 1], spreads, terms, scores[i - h + 1])
    return inexact_count


@inlined
def _running_totals(a: np.ndarray, b: np.ndarray, A: np.ndarray, B: np.ndarray) -> None:
    """``A[x] = a[0] + … + a[x − 1]``, and the same for B. An odd last entry is left out.

    Each addition must wait for the one before, so four halves of rows go side by side.
    """
    half = np.uint64(len(a) // 2)
    p = q = r = s = 0.0
    for x in range(half):
        r, s = r + a[x], s + b[x]
    for x in range(half):
        A[x], B[x], A[half + x], B[half + x] = p, q, r, s
        p, q, r, s = p + a[x], q + b[x], r + a[half + x], s + b[half + x]


@compiled
def _score_rows(products: np.ndarray, spreads: np.ndarray, terms: Terms, scores: np.ndarray) -> int:
    """As `_score_tile`, when the windows' spreads are known already."""
    inexact_count = 0
    for i in range(len(scores)):
        inexact_count += _score_row(products[i], spreads[i], terms, scores[i])
    return inexact_count


@compiled
def _score_row(products: np.ndarray, spreads: np.ndarray, terms: Terms, scores: np.ndarray) -> int:
    inexact_count = 0
    if terms.normalised:
        real = products.dtype.type
        spread, error = real(terms.spread / terms.gain / terms.gain), real(terms.error)
        least, ordinary = real(1.001 * max(terms.faint, terms.flat)), True
        for x in range(len(scores)):
            length = np.sqrt(real(spreads[x]))
            scores[x] = score = zncc(products[x], spread, real(spreads[x]))
            ordinary &= (real(spreads[x]) > least) & ((real(1) - abs(score)) * length > error)
        # Most rows have no flat window, no faint one and no near-perfect score.
        for x in range(0 if ordinary else len(scores)):
            gap = real(1) - abs(scores[x])
            near_perfect = (gap * np.sqrt(real(spreads[x])) < error) & (abs(gap) > real(ROUNDING))
            score = np.copysign(real(1), scores[x]) if gap <= real(ROUNDING) else scores[x]
            flat = spreads[x] <= terms.flat
            inexact = (near_perfect | (spreads[x] <= terms.faint)) & ~flat
            scores[x] = 0.0 if flat else np.nan if inexact else score
            inexact_count += inexact
    else:
        for x in range(len(scores)):
            score = ssd_from_sums(terms.spread, terms.gain * products[x], spreads[x])
            score = abs(np.rint(score)) if terms.whole else score
            inexact = score < terms.faint
            scores[x] = np.nan if inexact else score
            inexact_count += inexact
    return inexact_count
