"""Peaks of a score map: finding them, dropping duplicates, and placing them between samples.

Sections 2.3 and 2.6. Template matching, corners, mode seeking and the trackers all use these.
"""

import math
from collections.abc import Callable, Iterable
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from vislib.compiled import compiled


def local_maxima(
    scores: np.ndarray, threshold: float, *, sign: float = 1, reach: tuple[int, int] = (1, 1)
) -> np.ndarray:
    """Flat indices where ``sign * scores`` reaches `threshold` and no neighbour's is higher.

    A `reach` of 0 down or across leaves out the neighbours along that axis.

    >>> local_maxima(np.array([[1.0, 3, 2, 2, 5, 4]]), threshold=0)
    array([1, 4])
    """
    peaks = np.empty(scores.shape, bool)
    _mark_maxima(scores, scores.dtype.type(sign), np.float64(threshold), *reach, peaks)
    return np.flatnonzero(peaks)


def non_maximum_suppression(
    candidates: Iterable[int], rivals_of: Callable[[int], ArrayLike], count: int
) -> Iterable[int]:
    """Go down `candidates`, best first, and yield each that no earlier winner has as a rival.

    They and their rivals are numbers below `count`.

    >>> list(non_maximum_suppression([2, 1, 0], lambda k: [k - 1, k + 1], 4))
    [2, 0]
    """
    suppressed = np.zeros(count, bool)
    for candidate in candidates:
        if not suppressed[candidate]:
            suppressed[rivals_of(candidate)] = True  # type: ignore[index]
            yield candidate


def suppress_on_grid(
    places: np.ndarray, shape: tuple[int, ...], footprint: np.ndarray, most: int | None = None
) -> np.ndarray:
    """`non_maximum_suppression` of flat indices, whose rivals lie under a centred `footprint`."""
    # On a grid that is wider by the footprint, a rival is always the same offset away.
    rows, columns = np.add(shape, footprint.shape).tolist()
    offsets = np.flatnonzero(np.pad(footprint, [(0, 0), (0, shape[1])]))
    middle = footprint.shape[0] // 2 * columns + footprint.shape[1] // 2
    y, x = np.divmod(places, shape[1])
    winners = non_maximum_suppression(
        (y * columns + x + middle).tolist(), lambda at: offsets + (at - middle), rows * columns
    )
    y, x = np.divmod(np.fromiter(islice(winners, most), int) - middle, columns)
    return y * shape[1] + x


def parabola_vertex(slope: float, curvature: float) -> float:
    """How far away a parabola has its top, (2.5) and (12.9), or 0 if it has none.

    From three samples, ``slope = (s₊ − s₋) / 2`` and ``curvature = s₋ − 2 s₀ + s₊``.
    """
    return -slope / curvature if curvature < 0 else 0.0


def quadratic_vertex(s: np.ndarray) -> np.ndarray:
    """The top ``(x, y)`` of the quadratic through 3 × 3 scores, in steps from the middle one.

    It is a parabola along each eigenvector of the Hessian, so a diagonal ridge does not mislead it.
    """
    gradient = np.array([s[1, 2] - s[1, 0], s[2, 1] - s[0, 1]]) / 2
    xx, yy = s[1, 0] - 2 * s[1, 1] + s[1, 2], s[0, 1] - 2 * s[1, 1] + s[2, 1]
    xy = (s[0, 0] - s[0, 2] - s[2, 0] + s[2, 2]) / 4
    curvatures, directions = np.linalg.eigh([[xx, xy], [xy, yy]])
    # Along a straight edge only rounding curves the score, and that is no reason to move.
    curvatures[np.abs(curvatures) <= 1e-6 * np.abs(curvatures).max()] = 0
    steps = list(map(parabola_vertex, gradient @ directions, curvatures, strict=True))
    return directions @ np.clip(steps, -1.5, 1.5)


def subpixel_peak(response: np.ndarray) -> tuple[np.ndarray, float]:
    """A circular map's highest point as an offset ``(x[, y])`` from index ``n // 2``; its height.

    A parabola on each axis places it between the samples. Ties go to the centre.
    """
    centre = tuple(n // 2 for n in response.shape)
    top: tuple = np.unravel_index(response.argmax(), response.shape)
    if response[top] == response[centre]:
        top = centre
    height, offset = float(response[top]), []
    for axis, i in enumerate(top):
        line = response[(*top[:axis], slice(None), *top[axis + 1 :])]
        before, after = float(line[i - 1]), float(line[(i + 1) % line.size])
        fraction = parabola_vertex((after - before) / 2, before - 2 * height + after)
        offset.append(i - centre[axis] + fraction)
    return np.array(offset[::-1]), height


@compiled
def _mark_maxima(
    scores: np.ndarray, sign: float, threshold: float, down: int, across: int, peaks: np.ndarray
) -> None:
    height, width = scores.shape
    padded = np.full(width + 2, -math.inf, scores.dtype)
    columns, left, right = padded[1:], padded[1 - across :], padded[1 + across :]
    for y in range(height):
        above, row, below = scores[max(y - down, 0)], scores[y], scores[min(y + down, height - 1)]
        for x in range(width):
            columns[x] = max(sign * above[x], sign * row[x], sign * below[x])
        for x in range(width):
            score = sign * row[x]
            peaks[y, x] = (score >= threshold) & (score >= max(left[x], columns[x], right[x]))
