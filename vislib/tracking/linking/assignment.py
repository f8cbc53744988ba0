"""The assignment problem, for a list of the pairs that passed a gate.

Choose pairs of a target and a detection, each used at most once, with the greatest total gain.

Kuhn, "The Hungarian method for the assignment problem", 1955. SciPy solves it by the method of
Jonker and Volgenant, 1987.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from vislib.tracking._fast.sure_pairs import take_sure_pairs, unpaired

_LARGEST_TABLE = 200**2  # Beyond so many entries, nearly all zero, the sparse solver is faster.
_STEPS = 2**20  # Whole numbers for each unit of gain: rounding can make the sparse solver cycle.


def assign(
    i: np.ndarray, j: np.ndarray, gain: np.ndarray, turn: np.ndarray, n: int, m: int
) -> tuple[np.ndarray, np.ndarray]:
    """Choose among the pairs of target ``i[k]`` of `n` and detection ``j[k]`` of `m`.

    Gains are positive. Pairs whose `turn` is 0 are solved first, then those of turn 1 among what
    is left, and so on. Returns each target's detection or -1, and which detections are still free.
    """
    partner, free = unpaired(n, m)
    while len(contested := take_sure_pairs(i, j, gain, turn, partner, free)):
        targets, rows = _renumbered(i[contested])
        detections, columns = _renumbered(j[contested])
        rows, columns = _solve(rows, columns, gain[contested], len(targets), len(detections))
        partner[targets[rows]], free[detections[columns]] = detections[columns], False
    return partner, free


def _renumbered(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    used = np.bincount(numbers).nonzero()[0]
    return used, used.searchsorted(numbers)


def _solve(
    i: np.ndarray, j: np.ndarray, gain: np.ndarray, n: int, m: int
) -> tuple[np.ndarray, np.ndarray]:
    if n * m <= _LARGEST_TABLE:
        table = np.zeros((n, m))
        table[i, j] = gain
        i, j = linear_sum_assignment(table, maximize=True)
        real = table[i, j] > 0
    else:
        # This solver pairs every row, so each gets a column of its own that means "missed".
        own = np.arange(n)
        weights = np.append(np.ceil(gain * _STEPS) + 1, np.ones(n))
        graph = coo_array((weights, (np.append(i, own), np.append(j, m + own))))
        i, j = min_weight_full_bipartite_matching(graph.tocsr(), maximize=True)
        real = j < m
    return i[real], j[real]
