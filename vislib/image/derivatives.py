"""Image gradients and the structure tensor, in any number of dimensions."""

import math
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import number, real_array, require_finite
from vislib.compiled import compiled
from vislib.parallel import in_strips


def gradients(values: ArrayLike) -> np.ndarray:
    """Central differences of a grey image or a volume, stacked last as ``(x, y[, z])``.

    Borders use one-sided differences.

    >>> gradients([[0, 2, 4], [1, 3, 5]])[0, 1]
    array([2., 1.])
    """
    return np.stack(_slopes(_as_floats(values)), axis=-1)


def structure_tensor(values: ArrayLike, *, sigma: float = 1.5) -> np.ndarray:
    """``M = Σ w ∇I ∇Iᵀ`` at every pixel, shape ``(…, n, n)``, with Gaussian weights that sum to 1.

    The window is cut off at 4σ and mirrored at the border.

    >>> structure_tensor(np.tile(np.arange(9.0), (9, 1)))[4, 4].round(6)
    array([[1., 0.],
           [0., 0.]])
    """
    values = _as_floats(values)
    n = values.ndim
    entries = tensor_entries(values, gaussian_window(sigma))
    M = np.array([[entries[min(i, j), max(i, j)] for j in range(n)] for i in range(n)])
    return np.moveaxis(M, (0, 1), (-2, -1))


def gaussian_window(sigma: float) -> np.ndarray:
    """The weights along one axis: an odd number of them, out to 4σ, that sum to 1."""
    sigma = number(sigma, "sigma", above=0, at_most=1e4)
    radius = int(4 * sigma + 0.5)
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    return weights / weights.sum()


def tensor_entries(values: np.ndarray, window: np.ndarray) -> dict[tuple[int, int], np.ndarray]:
    """``M[i, j]`` for ``i ≤ j``, each as a map, from contiguous floats that are checked already."""
    g = _slopes(values)
    pairs = list(combinations_with_replacement(range(values.ndim), 2))
    strips = in_strips(
        lambda start, stop: {(i, j): smooth(g[i] * g[j], window) for i, j in pairs[start:stop]},
        len(pairs),
        seconds=1e-9 * len(pairs) * values.size,
    )
    return {pair: entry for strip in strips for pair, entry in strip.items()}


def smooth(values: np.ndarray, window: np.ndarray) -> np.ndarray:
    """Contiguous floats averaged under `window` along every axis in turn, with mirrored borders."""
    window = window.astype(values.dtype)
    for axis in range(values.ndim):
        result = np.empty_like(values)
        _smooth_middle_axis(_around(values, axis), window, _around(result, axis))
        values = result
    return values


def _as_floats(values: ArrayLike) -> np.ndarray:
    values = real_array(values, "values")
    if values.ndim == 0 or values.size == 0:
        raise ValueError(f"values has shape {values.shape}; give a grey image or a volume")
    require_finite(values, "values")
    single = values.dtype.kind == "f" and values.itemsize == 4
    return np.require(values, np.float32 if single else np.float64, ["C", "A", "W"])


def _around(values: np.ndarray, axis: int) -> np.ndarray:
    """A view with `axis` in the middle of three, so that one kernel serves every dimension."""
    return values.reshape(math.prod(values.shape[:axis]), values.shape[axis], -1)


def _slopes(values: np.ndarray) -> list[np.ndarray]:
    slopes = []
    for axis in reversed(range(values.ndim)):
        slopes.append(np.empty_like(values))
        lines = _around(values, axis)
        flat = len(lines), -1
        _differentiate(lines.reshape(flat), lines.shape[2], slopes[-1].reshape(flat))
    return slopes


@compiled
def _differentiate(lines: np.ndarray, step: int, result: np.ndarray) -> None:
    """Differences between the values of each line that are `step` apart."""
    length = lines.shape[1]
    for n in range(len(lines)):
        line, slope = lines[n], result[n]
        ahead, middle = line[2 * step :], slope[step:]
        for i in range(length - 2 * step):
            middle[i] = (ahead[i] - line[i]) * np.float32(0.5)
        reach = min(step, length - step)
        for i in range(step):
            last = length - 1 - i
            slope[i], slope[last] = line[i + reach] - line[i], line[last] - line[last - reach]


@compiled
def _smooth_middle_axis(values: np.ndarray, window: np.ndarray, result: np.ndarray) -> None:
    blocks, length, step = values.shape
    radius, flat, total = len(window) // 2, values.reshape(-1), result.reshape(-1)
    mirrored = np.empty(length + 2 * radius, np.uint64)
    for i in range(len(mirrored)):
        folded = (i - radius) % (2 * length)
        mirrored[i] = min(folded, 2 * length - 1 - folded) * step
    # One long sum over the whole array is right except near the borders, which are then redone.
    if length > 2 * radius:
        inside = total[radius * step : len(total) - radius * step]
        _weighted_sum(flat, mirrored[radius:], window, inside)
    for i in range(length):
        if radius <= i < length - radius:
            continue
        starts = mirrored[i:]
        if step > 1:
            for n in range(blocks):
                _weighted_sum(flat[n * length * step :], starts, window, result[n, i])
        else:
            for n in range(blocks):
                average = window[0] * values[n, starts[0], 0]
                for k in range(1, len(window)):
                    average += window[k] * values[n, starts[k], 0]
                result[n, i, 0] = average


@compiled
def _weighted_sum(values: np.ndarray, starts: np.ndarray, w: np.ndarray, total: np.ndarray) -> None:
    """``total[x] = Σₖ w[k] values[starts[k] + x]`` for a symmetric `w`, eight terms to a pass."""
    r = len(w) // 2
    centre, weight = starts[r], w[r]
    for k in range(1, max(r, 1) + 1, 4):
        a, b = _either_side(starts, w, k), _either_side(starts, w, k + 1)
        c, d = _either_side(starts, w, k + 2), _either_side(starts, w, k + 3)
        for x in range(np.uint64(len(total))):
            so_far = weight * values[centre + x] if k == 1 else total[x]
            total[x] = so_far + (
                a[0] * (values[a[1] + x] + values[a[2] + x])
                + b[0] * (values[b[1] + x] + values[b[2] + x])
                + c[0] * (values[c[1] + x] + values[c[2] + x])
                + d[0] * (values[d[1] + x] + values[d[2] + x])
            )


@compiled
def _either_side(starts: np.ndarray, w: np.ndarray, k: int) -> tuple:
    """The weight `k` places from the centre, 0 beyond the window, and where its two terms start."""
    r = len(w) // 2
    m = min(k, r)
    # Unsigned indices spare Numba its test for negative ones, and so let the loop vectorise.
    return w[r + m] * np.float32(k <= r), starts[r - m], starts[r + m]
