"""Mean shift: climbing a density estimate to its modes, and clustering by them::

    y ← y + m(y) = Σ gᵢ xᵢ / Σ gᵢ      (5.6)

Chapter 05. Cheng, "Mean shift, mode seeking, and clustering", 1995; Comaniciu and Meer,
"Mean shift: a robust approach toward feature space analysis", 2002.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from vislib.arguments import number, whole_number
from vislib.compiled import compiled
from vislib.density._fast.samples import Samples, checked, window
from vislib.density.estimates import density_of, require_slope, shift
from vislib.density.kernels import GAUSSIAN, k
from vislib.image.peaks import non_maximum_suppression
from vislib.parallel import in_strips
from vislib.result import Outcome, Result

_AT_REST, _EMPTY, _STILL_MOVING = range(3)
_REASONS = {
    _AT_REST: None,
    _EMPTY: "the window is empty; start nearer the points or widen the bandwidth",
    _STILL_MOVING: "it was still moving after max_steps steps",
}
_TOLERANCE, _MAX_STEPS = 1e-6, 10_000
_NUDGE_OFF_SADDLE = 1e-2  # In bandwidths.
_ROUNDING = 1e-9
# Climbs that end in the same cell of this size, in bandwidths, are checked once for all.
_SAME_PLACE = 1e-3


class Mode(Outcome):
    """Where one climb ended.

    Attributes
    ----------
    position : (d,) float array, or a float for samples on a line
        Always finite. If the climb failed, it is the last place reached.
    path : (steps + 1, d) float array, or (steps + 1,)
        From the start to `position`.
    density : float
        The estimate at `position`.
    found, reason
        Whether `position` is a peak and, if not, why.
    """

    position: np.ndarray
    path: np.ndarray
    density: float


class Modes(Result):
    """The peaks that many climbs reached, highest first.

    Attributes
    ----------
    positions : (K, d) float array, or (K,) for samples on a line
    densities : (K,) float array
    labels : int array, one for each start
        The row of `positions` that the start led to, or −1 if its climb failed.
    """

    positions: np.ndarray
    densities: np.ndarray
    labels: np.ndarray


def find_mode(
    points: ArrayLike,
    start: ArrayLike,
    *,
    bandwidth: ArrayLike,
    kernel: str = "epanechnikov",
    weights: ArrayLike | None = None,
    tolerance: float = _TOLERANCE,
    max_steps: int = _MAX_STEPS,
) -> Mode:
    """Climb from `start` to a peak of the density estimate, by repeating y ← y + m(y).

    The peak is a local one. A climb that comes to rest in a valley or on a saddle is nudged
    uphill and carries on.

    Parameters
    ----------
    points : (N, d) array, or (N,) for samples on a line
    start : (d,) array, or a number
    bandwidth : float, or one for each axis
        The radius of the window, or σ for the Gaussian.
    kernel : {"epanechnikov", "gaussian"}
        Epanechnikov's gives the plain mean of the samples inside the window.
    weights : (N,) array, optional
        How much each sample counts.
    tolerance : float
        The climb is at rest when its next step would be no longer than this, in bandwidths.
    max_steps : int

    Examples
    --------
    >>> find_mode([1, 4, 5, 6, 7, 8], 2, bandwidth=3.5).path.round(3)
    array([2.   , 3.333, 4.   , 4.6  , 6.   ])
    >>> find_mode([[0, 0], [1, 1]], (9, 9), bandwidth=2).found
    False
    """
    samples, y, shape, vector_shape = checked(points, start, "start", bandwidth, kernel, weights)
    require_slope(samples)
    if len(y) != 1:
        raise ValueError(f"start holds {len(y)} positions; give one, or use find_modes for many")
    tolerance = number(tolerance, "tolerance", above=0)
    max_steps = whole_number(max_steps, "max_steps", at_least=0, at_most=10**7)
    path, status = _ascend(samples, y[0], tolerance, max_steps)
    density = float(density_of(samples, path[-1:])[0])
    path = path.reshape(-1, *vector_shape[len(shape) :])
    return Mode(path[-1].copy(), path, density, reason=_REASONS[status])


def find_modes(
    points: ArrayLike,
    starts: ArrayLike | None = None,
    *,
    bandwidth: ArrayLike,
    kernel: str = "epanechnikov",
    weights: ArrayLike | None = None,
    merge: float = 0.5,
) -> Modes:
    """Climb from many starts, and say which peak each one reached: mean-shift clustering.

    Parameters
    ----------
    points, bandwidth, kernel, weights
        As in `find_mode`.
    starts : (…, d) array, optional
        By default, the points themselves. The labels have the shape ``(…)``.
    merge : float
        A peak within this many bandwidths of a higher one that is kept counts as that one. An
        Epanechnikov estimate often has several tiny bumps on one peak.

    Examples
    --------
    >>> modes = find_modes([1, 2, 7, 8, 9], bandwidth=3)
    >>> modes.positions, modes.labels
    (array([8. , 1.5]), array([1, 1, 0, 0, 0]))
    """
    starts = points if starts is None else starts
    samples, y, shape, vector_shape = checked(points, starts, "starts", bandwidth, kernel, weights)
    require_slope(samples)
    merge = max(number(merge, "merge", at_least=0), _SAME_PLACE)
    ends, rested = y.copy(), np.empty(len(y), bool)
    in_strips(
        lambda a, b: _climb_each(samples, ends[a:b], rested[a:b]),
        len(y),
        size=len(y) * len(samples.weights),
    )
    ends = ends[rested]
    cells = np.round((ends - ends[:1]) / samples.bandwidth / _SAME_PLACE)
    _, examples, place = np.unique(cells, axis=0, return_index=True, return_inverse=True)
    climbs = [_ascend(samples, end, _TOLERANCE, _MAX_STEPS) for end in ends[examples]]
    is_peak = np.array([status == _AT_REST for _, status in climbs], bool)
    peaks = np.reshape([path[-1] for path, _ in climbs], (-1, y.shape[1]))[is_peak]

    densities = density_of(samples, peaks)
    kept, owners = _merge((peaks - peaks[:1]) / samples.bandwidth, densities, merge)
    label_of_place, labels = np.full(len(climbs), -1), np.full(len(y), -1)
    label_of_place[is_peak] = owners
    labels[rested] = label_of_place[place.ravel()]
    positions = peaks[kept].reshape(len(kept), *vector_shape[len(shape) :])
    return Modes(positions, densities[kept], labels.reshape(shape))


@compiled
def _climb(
    samples: Samples, y: np.ndarray, tolerance: float, path: np.ndarray, scratch: np.ndarray
) -> tuple[int, int]:
    """Fill `path` from `y` onwards. Return the number of steps taken, and why they ended."""
    m = np.empty(len(y))
    for axis in range(len(y)):
        path[0, axis] = y[axis]
    for t in range(len(path)):
        if not shift(samples, path[t], scratch, m)[0]:
            return t, _EMPTY
        squared_step, moved = 0.0, False
        for axis in range(len(y)):
            squared_step += (m[axis] / samples.bandwidth[axis]) ** 2
            # Far from the origin, a step may be too small for a float to show.
            moved |= abs(m[axis]) > np.spacing(abs(path[t, axis]))
        if squared_step <= tolerance**2 or not moved:
            return t, _AT_REST
        if t + 1 < len(path):
            for axis in range(len(y)):
                path[t + 1, axis] = path[t, axis] + m[axis]  # (5.6)
    return len(path) - 1, _STILL_MOVING


@compiled
def _climb_each(samples: Samples, positions: np.ndarray, rested: np.ndarray) -> None:
    path, scratch = np.empty((_MAX_STEPS + 1, positions.shape[1])), np.empty(len(samples.weights))
    for j in range(len(positions)):
        steps, status = _climb(samples, positions[j], _TOLERANCE, path, scratch)
        rested[j] = status == _AT_REST
        for axis in range(positions.shape[1]):
            positions[j, axis] = path[steps, axis]


def _ascend(
    samples: Samples, y: np.ndarray, tolerance: float, max_steps: int
) -> tuple[np.ndarray, int]:
    """Climb until at rest on a true peak. Return the path, and why it ended."""
    path, scratch, t = np.empty((max_steps + 1, len(y))), np.empty(len(samples.weights)), 0
    while t <= max_steps:
        steps, status = _climb(samples, y, tolerance, path[t:], scratch)
        t += steps + 1
        if status != _AT_REST or (uphill := _way_up(samples, path[t - 1], scratch)) is None:
            return path[:t].copy(), status
        y = uphill
    return path, _STILL_MOVING


def _way_up(samples: Samples, y: np.ndarray, scratch: np.ndarray) -> np.ndarray | None:
    """A higher place just beside `y`, where m(y) = 0, or None if `y` is a peak."""
    first, s = window(samples, y, scratch)
    near = slice(first, first + len(s))
    x, w, h = samples.columns[:, near], samples.weights[near], samples.bandwidth
    if samples.kind == GAUSSIAN:
        # The Hessian is proportional to the window's covariance, in bandwidths, minus the identity.
        pull, offsets = w * k.py_func(GAUSSIAN, s - s.min()), (x - y[:, None]) / h[:, None]
        variances, directions = np.linalg.eigh((offsets * pull) @ offsets.T / pull.sum())
        if variances[-1] <= 1 + _ROUNDING:
            return None
        way = directions[:, -1]
        return y + np.copysign(_NUDGE_OFF_SADDLE, way @ offsets @ pull) * way * h
    # A sample on the rim has no pull, yet the density rises towards it. One step that counts it
    # moves its share of the way there.
    on_rim = np.flatnonzero(s == 1)
    if on_rim.size == 0:
        return None
    i = on_rim[np.argmax(w[on_rim])]
    share = w[i] / (w[i] + w[s < 1].sum())
    return y + share * (x[:, i] - y) if share > _ROUNDING else None


def _merge(peaks: np.ndarray, heights: np.ndarray, radius: float) -> tuple[list[int], np.ndarray]:
    """The peaks to keep, highest first, and for every peak the place of its owner among them."""
    tree, owners = KDTree(peaks), np.empty(len(peaks), int)

    def near(i: int) -> list[int]:
        return tree.query_ball_point(peaks[i], radius)

    order = np.argsort(-heights, kind="stable").tolist()
    kept = list(non_maximum_suppression(order, near, len(peaks)))
    for place in reversed(range(len(kept))):  # The highest has the last word.
        owners[near(kept[place])] = place
    return kept, owners
