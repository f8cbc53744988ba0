"""Nearest neighbours. For the few hundred points of a frame, a k-d tree takes longer to set up."""

import numpy as np

from vislib.compiled import compiled


def nearest(points: np.ndarray, queries: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Distances to each query's `count` nearest points, and their indices, nearest first.

    Where there are too few points, the distance is infinite and the index is 0.
    """
    order = points[:, 0].argsort(kind="stable")
    points, shape = points.take(order, 0), (len(queries), count)
    squares, indices = np.full(shape, np.inf), np.zeros(shape, np.intp)
    starts = points[:, 0].searchsorted(queries[:, 0])
    _sweep(points, order, np.ascontiguousarray(queries), starts, squares, indices)
    return np.sqrt(squares), indices


@compiled
def _sweep(
    points: np.ndarray,
    order: np.ndarray,
    queries: np.ndarray,
    starts: np.ndarray,
    squares: np.ndarray,
    indices: np.ndarray,
) -> None:
    """The points are sorted by x. Go outwards until x alone is further off than the worst kept."""
    last = squares.shape[1] - 1
    for q in range(len(queries)):
        right, left = starts[q], starts[q] - 1
        for _ in range(len(points)):
            to_right = points[right, 0] - queries[q, 0] if right < len(points) else np.inf
            to_left = queries[q, 0] - points[left, 0] if left >= 0 else np.inf
            if min(to_right, to_left) ** 2 >= squares[q, last]:
                break
            p = right if to_right < to_left else left
            right, left = right + (p == right), left - (p == left)
            square, k = 0.0, last
            for c in range(points.shape[1]):
                square += (points[p, c] - queries[q, c]) ** 2
            if square < squares[q, last]:
                while k > 0 and squares[q, k - 1] > square:
                    squares[q, k], indices[q, k] = squares[q, k - 1], indices[q, k - 1]
                    k -= 1
                squares[q, k], indices[q, k] = square, order[p]
