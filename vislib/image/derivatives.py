"""Image gradients and the structure tensor of (3.2) and (8.6), in any number of dimensions."""

from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import number, real_array, require_finite
from vislib.image._fast.smoothing import smooth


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
    pairs = combinations_with_replacement(range(values.ndim), 2)
    return {(i, j): smooth(g[i] * g[j], window) for i, j in pairs}


def _as_floats(values: ArrayLike) -> np.ndarray:
    values = real_array(values, "values")
    if values.ndim == 0 or values.size == 0:
        raise ValueError(f"values has shape {values.shape}; give a grey image or a volume")
    require_finite(values, "values")
    single = values.dtype.kind == "f" and values.itemsize == 4
    return np.require(values, np.float32 if single else np.float64, ["C", "A", "W"])


def _slopes(values: np.ndarray) -> list[np.ndarray]:
    return [
        np.gradient(values, axis=axis) if values.shape[axis] > 1 else np.zeros_like(values)
        for axis in reversed(range(values.ndim))
    ]
