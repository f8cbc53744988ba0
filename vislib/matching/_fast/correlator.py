"""Sliding sums of products over a tile: tap by tap for small kernels, by FFT for large ones.

A tap is one element of the kernel. Tiles are flattened, so each tap has a fixed offset from the
window's corner. Loops over windows are innermost, and the processor does many in one instruction.
"""

from functools import lru_cache

import numpy as np
from scipy import fft

from vislib.compiled import compiled, inlined
from vislib.matching._fast.plans import Plan

# Outputs are summed in runs that stay in the fastest cache, this many taps a pass.
RUN, TAPS = 2048, 8


class Correlator:
    """Slides one kernel ``(C, h, w)`` over tiles ``(C, rows, columns)``, summing the channels.

    Entry ``[v, u]`` of the result is Σ K(x, y) I(x + u, y + v). Where the kernel would stick out of
    the tile, the entries mean nothing.
    """

    def __init__(self, kernel: np.ndarray, plan: Plan, dtype: type) -> None:
        self.plan, (channels, _, self.width) = plan, kernel.shape
        kernel = kernel.astype(dtype)
        if plan.fft_axes == 0:
            self.offsets = in_eights(tap_offsets(kernel.shape, plan.tile))
            self.factors = in_eights(kernel.ravel())
            return
        # Correlation with K is multiplication by the conjugate of its transform.
        if plan.fft_axes == 2:
            # conj(FFT(a)) is the unscaled inverse FFT of conj(a), and a is the smaller array.
            rows = fft.rfft(kernel, plan.tile[1]).conj()
            self.factors = fft.ifft(rows, plan.tile[0], axis=1, norm="forward")
        else:
            spectrum = fft.rfft(kernel, plan.tile[0], axis=1)
            frequencies = spectrum.shape[1]
            offsets = tap_offsets((channels, 1, self.width), (frequencies, plan.tile[1]))
            self.offsets = in_eights(2 * offsets)
            self.factors = in_eights(spectrum.transpose(1, 0, 2).reshape(frequencies, -1).conj())

    def transform(self, tile: np.ndarray) -> np.ndarray:
        """The form of a tile that `slide` takes. Kernels with the same plan can share it."""
        if self.plan.fft_axes == 0:
            return tile
        return fft.rfft(tile, axis=1) if self.plan.fft_axes == 1 else fft.rfft2(tile)

    def slide(self, tile: np.ndarray, rows: int) -> np.ndarray:
        """At least the first `rows` rows of the result. It may overwrite the transformed tile."""
        height, width = self.plan.tile
        if self.plan.fft_axes == 0:
            result = np.zeros((rows, width), tile.dtype)
            _add_products(tile.ravel(), self.offsets, self.factors, result.ravel())
            return result
        if self.plan.fft_axes == 2:
            spectrum, *others = np.multiply(tile, self.factors, out=tile)
            for channel in others:
                spectrum += channel
            return fft.irfft(fft.ifft(spectrum, axis=0, overwrite_x=True)[:rows], width)
        spectrum = np.empty((tile.shape[1], width - self.width + 1), tile.dtype)
        pairs, factors, sums = (a.view(a.real.dtype) for a in (tile, self.factors, spectrum))
        _slide_each_frequency(pairs.ravel(), 2 * width, self.offsets, factors, sums)
        return fft.irfft(spectrum, height, axis=0)


@lru_cache(maxsize=16)
def tap_offsets(kernel: tuple[int, ...], tile: tuple[int, int]) -> np.ndarray:
    """How far each element of a kernel ``(C, h, w)`` lies from its corner in a flattened tile."""
    c, i, j = (np.arange(n, dtype=np.uint64) for n in kernel)
    return ((c[:, None, None] * tile[0] + i[:, None]) * tile[1] + j).ravel()


def in_eights(taps: np.ndarray) -> np.ndarray:
    """Put zeros in front of the last axis, until its length divides by eight."""
    extra = -taps.shape[-1] % TAPS
    padded = np.zeros((*taps.shape[:-1], extra + taps.shape[-1]), taps.dtype)
    padded[..., extra:] = taps
    return padded


@inlined
def eight(a: np.ndarray, k: int) -> tuple:
    """``a[k : k + 8]`` as a tuple, which the compiler keeps in registers."""
    return a[k], a[k + 1], a[k + 2], a[k + 3], a[k + 4], a[k + 5], a[k + 6], a[k + 7]


@compiled
def run_length(pixels: np.ndarray, offsets: np.ndarray, wanted: int) -> np.uint64:
    """How many of the `wanted` outputs have every tap inside `pixels`."""
    return np.uint64(max(min(wanted, len(pixels) - int(np.int64(offsets[-1]))), 0))


@compiled
def _add_products(
    pixels: np.ndarray, offsets: np.ndarray, factors: np.ndarray, result: np.ndarray
) -> None:
    for start in range(0, len(result), RUN):
        I, sums = pixels[start:], result[start:]
        count = run_length(I, offsets, min(RUN, len(sums)))
        for k in range(0, len(offsets), TAPS):
            at, T = eight(offsets, k), eight(factors, k)
            for x in range(count):
                total = sums[x]
                for tap in range(TAPS):
                    total += T[tap] * I[at[tap] + x]
                sums[x] = total


@compiled
def _slide_each_frequency(
    spectra: np.ndarray, stride: int, offsets: np.ndarray, factors: np.ndarray, result: np.ndarray
) -> None:
    """The same sliding sum along each row, for complex numbers stored as (real, imaginary)."""
    # Running on to a round number of outputs is quicker than stopping short of one.
    length = (result.shape[1] + 63) // 64 * 64
    by_real, by_imaginary = np.empty(length, result.dtype), np.empty(length, result.dtype)
    for f in range(len(result)):
        I, reals, imaginaries = spectra[f * stride :], factors[f, ::2], factors[f, 1::2]
        count = run_length(I, offsets, length)
        for x in range(length):
            by_real[x] = by_imaginary[x] = 0
        for k in range(0, len(offsets), TAPS):
            at, a, b = eight(offsets, k), eight(reals, k), eight(imaginaries, k)
            for x in range(count):
                first, second = by_real[x], by_imaginary[x]
                for tap in range(TAPS):
                    first += a[tap] * I[at[tap] + x]
                    second += b[tap] * I[at[tap] + x]
                by_real[x], by_imaginary[x] = first, second
        row = result[f]
        for x in range(len(row) // 2):  # (a + ib)(c + id) = (ac − bd) + i(ad + bc)
            row[2 * x] = by_real[2 * x] - by_imaginary[2 * x + 1]
            row[2 * x + 1] = by_real[2 * x + 1] + by_imaginary[2 * x]
