"""Nearest-neighbour matching with Lowe's ratio test: keep a pair only if it is clearly the best::

    d₁ ≤ 0.8 d₂      (3.6)

Section 3.4. Lowe, "Distinctive image features from scale-invariant keypoints", 2004.
"""

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import number, real_array, require_finite
from vislib.result import Result

# The table of distances is made this many entries at a time, so memory stays small.
_BLOCK_ENTRIES = 500_000


class Pairs(Result):
    """The descriptors that found a partner, in the order of the first set.

    Attributes
    ----------
    first, second : (N,) int arrays
        Row numbers in each set.
    distances : (N,) float array
    ratios : (N,) float array
        The distance divided by the distance to the runner-up.
    """

    first: np.ndarray
    second: np.ndarray
    distances: np.ndarray
    ratios: np.ndarray

    def __len__(self) -> int:
        return len(self.first)


def match_descriptors(first: ArrayLike, second: ArrayLike, *, ratio: float = 0.8) -> Pairs:
    """Give each row of `first` its nearest row of `second`, if it passes the ratio test.

    Parameters
    ----------
    first, second : (N, D) and (M, D) arrays
        Compared by Euclidean distance.
    ratio : float
        Keep a pair if ``d₁ ≤ ratio · d₂``, where d₂ is the distance to the second nearest row.
        1 keeps all. With a tie, or no runner-up to compare with, the pair's ratio is 1.

    Examples
    --------
    >>> pairs = match_descriptors([[0, 1], [5, 0]], [[0, 0], [10, 0]])
    >>> pairs.first, pairs.second, pairs.ratios.round(2)
    (array([0]), array([0]), array([0.1]))
    """
    a, b = _as_descriptors(first, "first"), _as_descriptors(second, "second")
    ratio = number(ratio, "ratio", at_least=0, at_most=1)
    if not len(a) or not len(b):
        return Pairs(np.empty(0, int), np.empty(0, int), np.empty(0), np.empty(0))
    if a.shape[1] != b.shape[1]:
        raise ValueError(f"first has shape {a.shape} and second {b.shape}; give rows of one length")
    # Centred and scaled, any descriptors can be ranked in single precision.
    middle = b.mean(axis=0, dtype=np.result_type(b, np.float32))
    a, b = a - middle, b - middle
    unit = float(max(a.max(), -a.min(), b.max(), -b.min())) or 1.0
    a, b = (np.ascontiguousarray(rows / unit, np.float32) for rows in (a, b))

    blocks = np.array_split(a, 1 + len(a) // max(_BLOCK_ENTRIES // len(b), 64))
    nearest, d = map(np.concatenate, zip(*(_two_nearest(rows, b) for rows in blocks), strict=True))
    ratios = np.divide(d[:, 0], d[:, 1], out=np.ones(len(a)), where=d[:, 1] > 0)
    kept = np.flatnonzero(ratios <= ratio)  # (3.6)
    return Pairs(kept, nearest[kept], unit * d[kept, 0], ratios[kept])


def _as_descriptors(value: ArrayLike, name: str) -> np.ndarray:
    rows = real_array(value, name)
    if rows.shape != (0,) and (rows.ndim != 2 or rows.shape[1] == 0):
        raise ValueError(f"{name} has shape {rows.shape}; give one row for each descriptor")
    require_finite(rows, name)
    return rows


def _two_nearest(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row of `a`, its nearest row of `b`, and the distances d₁ and d₂."""
    # ‖a − b‖² = ‖a‖² + 2 (‖b‖² / 2 − a·b), so the bracket alone ranks the rows of b.
    ranks, rows = np.einsum("ij,ij->i", b, b) / 2 - a @ b.T, np.arange(len(a))
    best = ranks.argmin(axis=1)
    ranks[rows, best] = np.inf
    pair = np.column_stack([best, ranks.argmin(axis=1)])
    # That subtraction loses small distances, so measure these two directly.
    distances = np.linalg.norm(a[:, None] - b[pair], axis=2).astype(float)
    return pair[rows, distances.argmin(axis=1)], np.sort(distances, axis=1)
