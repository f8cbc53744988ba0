"""Pairs that the best assignment is sure to hold, so that the solver sees only the contested few.

Take a pair whose gain is at least that of its target's best other pair plus its detection's.
Putting it into any assignment pushes out at most those two, and so loses nothing.
"""

import numpy as np

from vislib.compiled import compiled


@compiled
def unpaired(n: int, m: int) -> tuple[np.ndarray, np.ndarray]:
    """No detection for any of `n` targets, and `m` free detections."""
    return np.full(n, -1, np.int64), np.full(m, True)


@compiled
def take_sure_pairs(
    i: np.ndarray,
    j: np.ndarray,
    gain: np.ndarray,
    turn: np.ndarray,
    partner: np.ndarray,
    free: np.ndarray,
) -> np.ndarray:
    """Record sure pairs, turn by turn. Return the pairs of the first turn that has others left."""
    pairs, n = np.empty(len(i), np.int64), len(partner)
    best, second = np.empty(n + len(free)), np.empty(n + len(free))  # Targets, then detections.
    while True:
        now, count = -1, 0
        for k in range(len(i)):
            if partner[i[k]] < 0 and free[j[k]]:
                if now < 0 or turn[k] < now:
                    now, count = turn[k], 0
                if turn[k] == now:
                    pairs[count] = k
                    count += 1
        best.fill(0)
        second.fill(0)
        for k in pairs[:count]:
            for end in (i[k], n + j[k]):
                second[end] = max(second[end], min(best[end], gain[k]))
                best[end] = max(best[end], gain[k])
        stuck = True
        for k in pairs[:count]:
            rivals = 0.0
            for end in (i[k], n + j[k]):
                rivals += second[end] if gain[k] == best[end] else best[end]
            if gain[k] >= rivals and partner[i[k]] < 0 and free[j[k]]:
                partner[i[k]], free[j[k]], stuck = j[k], False, False
        if stuck:
            return pairs[:count]
