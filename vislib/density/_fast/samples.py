"""Checked samples, and the window of them that a kernel sees from one position."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import as_points, real_array, require_finite
from vislib.compiled import compiled
from vislib.density.kernels import GAUSSIAN, kernel_kind

# A sample this close to the rim is on it, so that rounding cannot decide whether it counts.
_RIM = 1e-12
# Sorting the samples costs about as much as this many passes over them.
_VISITS_WORTH_SORTING = 64


class Samples(NamedTuple):
    """N weighted samples in d dimensions with their kernel, as compiled loops take them."""

    columns: np.ndarray  # (d, N): one row an axis, so that loops over the samples vectorise.
    weights: np.ndarray  # (N,), positive, with sum 1.
    bandwidth: np.ndarray  # (d,)
    kind: int
    reach: float  # How far along the first axis to look. Finite only if sorted along that axis.


def checked(
    points: ArrayLike,
    at: ArrayLike,
    name: str,
    bandwidth: ArrayLike,
    kernel: str,
    weights: ArrayLike | None,
) -> tuple[Samples, np.ndarray, tuple[int, ...], tuple[int, ...]]:
    """Check the arguments that all density calls share. `name` is the caller's name for `at`.

    Returns the samples, `at` as ``(M, d)``, and the shapes in which to hand back one number and
    one vector for each position.
    """
    kind, points, at = kernel_kind(kernel), real_array(points, "points"), real_array(at, name)
    if points.ndim not in (1, 2) or points.size == 0:
        raise ValueError(
            f"points has shape {points.shape}; give (N,) numbers or (N, d) rows, at least one"
        )
    require_finite(points, "points")
    columns = points.reshape(len(points), -1).T
    if points.ndim == 1:
        require_finite(at, name)
    rows = as_points(at[..., None] if points.ndim == 1 else at, name, dimensions=len(columns))
    shape = at.shape if points.ndim == 1 or at.shape == (0,) else at.shape[:-1]

    h, w = _as_bandwidth(bandwidth, len(columns)), _as_weights(weights, len(points))
    if weights is not None and not w.all():
        columns, w = columns[:, w > 0], w[w > 0]
    reach = math.inf
    if kind != GAUSSIAN and len(rows) >= _VISITS_WORTH_SORTING:
        order = np.argsort(columns[0])
        columns, w, reach = columns[:, order], w[order], float(h[0]) * (1 + _RIM)
    samples = Samples(np.array(columns, float, order="C"), w, h, kind, reach)
    return samples, rows, shape, shape + points.shape[1:]


@compiled
def window(samples: Samples, y: np.ndarray, scratch: np.ndarray) -> tuple[int, np.ndarray]:
    """The first sample within reach of `y`, and sᵢ = ‖(xᵢ − y) / h‖² for it and the others."""
    first = np.searchsorted(samples.columns[0], y[0] - samples.reach)
    last = np.searchsorted(samples.columns[0], y[0] + samples.reach, "right")
    s = scratch[: last - first]
    s[:] = 0.0
    for axis in range(len(y)):
        x, centre, h = samples.columns[axis, first:last], y[axis], samples.bandwidth[axis]
        for i in range(len(s)):
            s[i] += ((x[i] - centre) / h) ** 2
    for i in range(len(s)):
        s[i] = 1.0 if abs(s[i] - 1.0) < _RIM else s[i]
    return first, s


def _as_bandwidth(bandwidth: ArrayLike, dimensions: int) -> np.ndarray:
    h = real_array(bandwidth, "bandwidth")
    if h.shape not in [(), (dimensions,)] or not all(0 < x < math.inf for x in h.flat):
        raise ValueError(
            f"bandwidth is {h.tolist()}; give one finite number above 0, or one for each axis "
            f"(points has {dimensions})"
        )
    return np.full(dimensions, h, float)


def _as_weights(weights: ArrayLike | None, count: int) -> np.ndarray:
    if weights is None:
        return np.full(count, 1 / count)
    w = real_array(weights, "weights", missing=0).astype(float)
    if w.shape != (count,):
        raise ValueError(f"weights has shape {w.shape}; give one for each of the {count} points")
    require_finite(w, "weights")
    if w.min() < 0 or w.max() == 0:
        raise ValueError(
            f"weights runs from {w.min():g} to {w.max():g}; give none below 0 and one above it"
        )
    w /= w.max()  # The sum of huge weights would overflow.
    return w / w.sum()
