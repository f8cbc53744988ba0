"""From sliding sums to scores, with each window's spread found by running sums."""

from typing import NamedTuple

import numpy as np

from vislib.compiled import compiled, inlined
from vislib.matching.scores import ROUNDING


class Terms(NamedTuple):
    """What turns a tile's sums into scores. A score that cannot be trusted becomes NaN."""

    normalised: bool
    gain: float  # The kernel was divided by this.
    spread: float  # The template's Σ w (T − T̄)².
    flat: float  # A window's spread below this is exactly 0.
    faint: float  # A window's spread, or an SSD, below this is lost in rounding.
    error: float  # The rounding error of P / √spread.
    whole: bool  # The true scores are whole numbers.


@compiled
def score_tile(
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
def subtract_squares(spreads: np.ndarray, sums: np.ndarray, share: float) -> None:
    """Q − S² / n, in place."""
    for x in range(len(spreads)):
        spreads[x] -= share * sums[x] ** 2


@compiled
def score_rows(products: np.ndarray, spreads: np.ndarray, terms: Terms, scores: np.ndarray) -> int:
    """As `score_tile`, when the windows' spreads are known already."""
    inexact_count = 0
    for i in range(len(scores)):
        inexact_count += _score_row(products[i], spreads[i], terms, scores[i])
    return inexact_count


@compiled
def _score_row(products: np.ndarray, spreads: np.ndarray, terms: Terms, scores: np.ndarray) -> int:
    inexact_count = 0
    if terms.normalised:
        real = products.dtype.type
        factor, error = real(terms.gain / np.sqrt(terms.spread)), real(terms.error)
        least, ordinary = real(1.001 * max(terms.faint, terms.flat)), True
        for x in range(len(scores)):
            length = np.sqrt(real(spreads[x]))
            scores[x] = score = factor * products[x] / length  # P / √(Σ w (T − T̄)² · Σ w (I − Ī)²)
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
            score = terms.spread - 2 * terms.gain * products[x] + spreads[x]  # ΣT² − 2 ΣTI + ΣI²
            score = abs(np.rint(score)) if terms.whole else score
            inexact = score < terms.faint
            scores[x] = np.nan if inexact else score
            inexact_count += inexact
    return inexact_count


@compiled
def scale_rows(products: np.ndarray, gain: float, whole: bool, scores: np.ndarray) -> None:
    """Cross-correlation is the sliding sum itself."""
    for i in range(len(scores)):
        for x in range(scores.shape[1]):
            score = gain * products[i, x]
            scores[i, x] = np.rint(score) if whole else score


@compiled
def mean_square(values: np.ndarray) -> float:
    """The mean of the squares of a flat array, summed in double precision."""
    total = 0.0
    for i in range(len(values)):
        total += np.float64(values[i]) ** 2
    return total / len(values)


@compiled
def least_step(lines: np.ndarray, start: int, stop: int, channels: int) -> float:
    """The least difference above 0 between neighbours in ``lines[:, start:stop]``, or else 1."""
    least = np.inf
    for i in range(len(lines)):
        row, above = lines[i, start:stop], lines[max(i - 1, 0), start:stop]
        for a, b in ((row, above), (row[channels:], row)):
            # Most rows hold no new record, and looking for one is quicker than taking a minimum.
            record, found = lines.dtype.type(least), False
            for j in range(len(a)):
                found |= (a[j] != b[j]) & (abs(a[j] - b[j]) < record)
            for j in range(len(a) if found else 0):
                least = min(least, abs(a[j] - b[j])) if a[j] != b[j] else least
    return least if least < np.inf else 1.0
