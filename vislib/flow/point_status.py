"""Deciding whether a tracked point was found, and why not. `track_points` has the rules."""

import math

import numpy as np
from scipy.spatial import KDTree

from vislib.compiled import compiled
from vislib.flow._fast.patches import CONVERGED, CORRELATION, DOUBT, align_patches
from vislib.flow.lucas_kanade import LARGEST_DOUBT

REASONS = ("", "left the picture", "no texture", "no match", "did not converge")
FOUND, LEFT, NO_TEXTURE, NO_MATCH, UNSETTLED = range(len(REASONS))

# Correlations: on the finest level, and on the two above it.
LEAST_CORRELATION, LEAST_SUPPORT = 0.65, 0.92
# In pixels.
CERTAIN_WITHIN, AGREES_WITHIN = 0.75, 1.5
# The largest doubt if other evidence backs the answer. Otherwise it is the solver's own limit.
LARGEST_BACKED_DOUBT = 2.0
NEIGHBOURS = 3


@compiled
def judge(
    starts: np.ndarray,
    ends: np.ndarray,
    expected: np.ndarray,
    reports: np.ndarray,
    height: int,
    width: int,
    codes: np.ndarray,
) -> None:
    """Fill `codes` from each level's report. The finest level's search began at `expected`."""
    for p in range(len(codes)):
        total, witnesses = 0.0, 0
        for k in range(1, min(len(reports), 3)):
            if not np.isnan(reports[k, p, CORRELATION]):  # Blur may leave a level nothing to see.
                total, witnesses = total + reports[k, p, CORRELATION], witnesses + 1
        support = total / witnesses if witnesses else reports[0, p, CORRELATION]
        correction = math.hypot(ends[p, 0] - expected[p, 0], ends[p, 1] - expected[p, 1])
        supported = support >= LEAST_SUPPORT or reports[0, p, DOUBT] + correction < CERTAIN_WITHIN
        # Noise on an edge passes for texture, but not once the next level has blurred it.
        backed = len(reports) > 1 and reports[1, p, DOUBT] < LARGEST_BACKED_DOUBT
        limit = LARGEST_BACKED_DOUBT if backed else LARGEST_DOUBT
        codes[p] = _status(starts, ends, reports[0], p, height, width, supported, limit)


def retry_from_neighbours(
    first: np.ndarray,
    second: np.ndarray,
    settings: tuple,
    starts: np.ndarray,
    ends: np.ndarray,
    report: np.ndarray,
    codes: np.ndarray,
) -> None:
    """Try each lost point again from its found neighbours' motion, and keep the successes."""
    good = codes == FOUND
    found, lost = np.flatnonzero(good), np.flatnonzero(~good)
    if len(found) == 0 or len(lost) == 0:
        return
    tree = KDTree(starts[found], balanced_tree=False, compact_nodes=False)
    nearest = tree.query(starts[lost], range(1, min(NEIGHBOURS, len(found)) + 1))[1]
    offers = (ends - starts)[found[nearest]]
    new = np.abs(offers - offers[:, :1]).sum(axis=2) > 0.5  # A like start would give a like end.
    new[:, 0] = True
    owners, borrowed = lost[new.nonzero()[0]], offers[new]
    where = starts[owners]
    motion, trials = borrowed.copy(), np.empty((len(owners), 3))
    align_patches(first, second, where, motion, *settings, trials)
    change = np.hypot(*(motion - borrowed).T)
    _adopt(owners, where, where + motion, trials, change, *first.shape, ends, report, codes)


@compiled
def _adopt(
    owners: np.ndarray,
    starts: np.ndarray,
    answers: np.ndarray,
    trials: np.ndarray,
    change: np.ndarray,
    height: int,
    width: int,
    ends: np.ndarray,
    report: np.ndarray,
    codes: np.ndarray,
) -> None:
    for t in range(len(owners)):
        p, agrees = owners[t], change[t] < AGREES_WITHIN
        code = _status(starts, answers, trials, t, height, width, agrees, LARGEST_BACKED_DOUBT)
        if code == FOUND and (codes[p] != FOUND or trials[t, DOUBT] < report[p, DOUBT]):
            codes[p], ends[p, 0], ends[p, 1] = FOUND, answers[t, 0], answers[t, 1]
            for column in range(3):
                report[p, column] = trials[t, column]


@compiled
def _status(
    starts: np.ndarray,
    ends: np.ndarray,
    report: np.ndarray,
    p: int,
    height: int,
    width: int,
    supported: bool,
    limit: float,
) -> int:
    x0, y0, x1, y1 = starts[p, 0], starts[p, 1], ends[p, 0], ends[p, 1]
    if min(x0, y0, x1, y1) < -0.5 or max(x0, x1) > width - 0.5 or max(y0, y1) > height - 0.5:
        return LEFT
    if report[p, DOUBT] == np.inf:
        return NO_TEXTURE
    if report[p, CORRELATION] < LEAST_CORRELATION or not supported:
        return NO_MATCH
    if not report[p, CONVERGED]:
        return UNSETTLED
    return NO_TEXTURE if report[p, DOUBT] > limit else FOUND
