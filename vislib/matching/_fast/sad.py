"""Maps of the sum of absolute differences, which no FFT can supply."""

from typing import TYPE_CHECKING

import numpy as np

from vislib.compiled import compiled, inlined
from vislib.image.integral import integral_image
from vislib.matching._fast.correlator import RUN, TAPS, eight, in_eights, run_length, tap_offsets
from vislib.matching._fast.plans import Plan, direct_plan
from vislib.matching._fast.tiles import load_tile, map_by_tiles, map_dtype
from vislib.matching.scores import sad

if TYPE_CHECKING:
    from vislib.matching.template import Template

# So many differences of at most 255 fit in 16 bits.
_BATCH = 256
# The lower bound compares a grid of this many blocks a side.
_GRID = 4


def difference_map(image: np.ndarray, template: Template) -> np.ndarray:
    """SAD at every position."""
    plan = direct_plan(image.shape, template.weights.shape)
    weights = np.broadcast_to(template.weights, template.planes.shape).ravel()
    counted = weights > 0
    offsets = tap_offsets(template.planes.shape, plan.tile)[counted]
    dtype = _narrowest_dtype(image, template)
    values: np.ndarray = template.planes.ravel()[counted].astype(
        np.int16 if dtype == np.uint8 else dtype
    )
    weights = weights[counted].astype(dtype)
    if dtype != np.uint8:
        offsets, values, weights = map(in_eights, (offsets, values, weights))

    def fill(x: int, y: int, scores: np.ndarray) -> None:
        if image.shape[2] == 1 and image.dtype == dtype == np.uint8:
            pixels = image[y : y + plan.tile[0]].ravel()  # A grey strip is a tile already.
        else:
            pixels = load_tile(image, x, y, plan.tile, np.zeros(image.shape[2]), dtype).ravel()
        if dtype == np.uint8:
            _sum_byte_differences(pixels, plan.tile[1], offsets, values, scores)
        else:
            totals = np.zeros((len(scores), plan.tile[1]))
            _add_differences(pixels, offsets, values, weights, totals.ravel())
            scores[:] = totals[:, : scores.shape[1]]

    return map_by_tiles(image, template.weights.shape, plan, map_dtype(image, template), fill)


def _narrowest_dtype(image: np.ndarray, template: Template) -> type:
    """The narrower the numbers, the more of them the processor handles at once."""
    values = template.values
    if image.dtype == np.uint8 and template.whole and template.fits_bytes:
        return np.uint8
    if image.dtype == np.float64 or np.abs(values).max() > 1e30:
        return np.float64
    return np.float32 if np.array_equal(values, values.astype(np.float32)) else np.float64


def differences_up_to(image: np.ndarray, template: Template, limit: float | None) -> np.ndarray:
    """A SAD map that is right wherever SAD is at most `limit`, and above `limit` elsewhere.

    With no limit it is right at the best position. Over any block of pixels,
    ``|ΣT − ΣI| ≤ Σ|T − I|``, so cheap block sums rule out most windows (successive elimination).
    """
    if template.masked or min(template.weights.shape) < 4 * _GRID:
        return difference_map(image, template)
    bounds = _lower_bounds(image, template)
    if limit is None:
        y, x = divmod(int(bounds.argmin()), bounds.shape[1])
        limit = float(template.scores_at(image, [x], [y])[0])
    # The margin covers the rounding of the block sums.
    largest = 255.0 if image.dtype == np.uint8 else max(float(image.max()), -float(image.min()))
    margin = (1e-6 if bounds.dtype == np.float32 else 1e-11) * template.values.size * largest
    hopeful = np.flatnonzero(bounds <= limit + margin)
    # A window on its own costs about as much as this many inside a map.
    if len(hopeful) * (30 if image.dtype == np.uint8 else 8) > bounds.size:
        return difference_map(image, template)
    ys, xs = np.divmod(hopeful, bounds.shape[1])
    bounds[ys, xs] = template.scores_at(image, xs, ys)
    return bounds


def _lower_bounds(image: np.ndarray, template: Template) -> np.ndarray:
    h, w = (side // _GRID for side in template.weights.shape)
    blocks = template.planes[:, : h * _GRID, : w * _GRID].reshape(-1, _GRID, h, _GRID, w)
    block_sums = blocks.sum(axis=(0, 2, 4))
    plan = Plan(0, (min(len(image), 100 + 8 * h), image.shape[1]), 0)

    def fill(x: int, y: int, bounds: np.ndarray) -> None:
        strip = image[y : y + plan.tile[0]]
        # Adding the channels together keeps the bound true.
        S = integral_image(strip.reshape(len(strip), -1))[:, :: image.shape[2]]
        bands = S[h:] - S[:-h]
        sums = (bands[:, w:] - bands[:, :-w]).astype(bounds.dtype)  # (2.3)
        _compare_blocks(sums, h, w, block_sums.astype(bounds.dtype), bounds)

    return map_by_tiles(image, template.weights.shape, plan, map_dtype(image, template), fill)


@compiled
def _compare_blocks(sums: np.ndarray, h: int, w: int, T: np.ndarray, bounds: np.ndarray) -> None:
    """Σ |ΣT − ΣI| over the grid of h × w blocks."""
    for y in range(len(bounds)):
        row = bounds[y]
        row[:] = 0
        for i, j in np.ndindex(_GRID, _GRID):
            block, I = T[i, j], sums[y + i * h, j * w :]
            for x in range(len(row)):
                row[x] += sad(block, I[x])


@inlined
def _gap(a: np.uint8, b: np.int16) -> np.int16:
    """Numba would work in 64 bits. Told that 16 are enough, it does 32 pixels at once."""
    return abs(np.int16(a - b))


@compiled
def _sum_byte_differences(
    pixels: np.ndarray, stride: int, offsets: np.ndarray, values: np.ndarray, scores: np.ndarray
) -> None:
    length = (scores.shape[1] + 31) // 32 * 32
    sums = np.zeros(length, np.uint16)
    for y in range(len(scores)):
        I, row = pixels[y * stride :], scores[y]
        count = run_length(I, offsets, length)
        for batch in range(0, len(offsets), _BATCH):
            end = min(batch + _BATCH, len(offsets))
            for k in range(batch, end - TAPS + 1, TAPS):
                at, T = eight(offsets, k), eight(values, k)
                for x in range(count):
                    total = sums[x]
                    for tap in range(TAPS):
                        total = np.uint16(total + _gap(I[at[tap] + x], T[tap]))
                    sums[x] = total
            for k in range(end - end % TAPS, end):
                a, A = offsets[k], values[k]
                for x in range(count):
                    sums[x] += _gap(I[a + x], A)
            for x in range(len(row)):
                row[x] = row[x] + np.float32(sums[x]) if batch else np.float32(sums[x])
                sums[x] = 0


@compiled
def _add_differences(
    pixels: np.ndarray,
    offsets: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
) -> None:
    for start in range(0, len(totals), RUN):
        I, sums = pixels[start:], totals[start:]
        count = run_length(I, offsets, min(RUN, len(sums)))
        for k in range(0, len(offsets), TAPS):
            at, T, w = eight(offsets, k), eight(values, k), eight(weights, k)
            for x in range(count):
                total = pixels.dtype.type(0)
                for tap in range(TAPS):
                    total += w[tap] * sad(T[tap], I[at[tap] + x])
                sums[x] += total
