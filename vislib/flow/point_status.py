"""Deciding whether a tracked point was found, and why not.

`track_points` has the rules, and section 9.3 measures what such tests catch and miss.
"""

import numpy as np

from vislib.flow._fast.neighbours import nearest
from vislib.flow._fast.norms import lengths
from vislib.flow._fast.patches import CONVERGED, CORRELATION, DOUBT, align_patches
from vislib.flow.gaps import Missing, without_data
from vislib.flow.lucas_kanade import LARGEST_DOUBT

REASONS = (
    "",
    "left the picture",
    "no data",
    "no texture",
    "no match",
    "did not converge",
    "ambiguous",
)
FOUND, LEFT, NO_DATA, NO_TEXTURE, NO_MATCH, UNSETTLED, AMBIGUOUS = range(len(REASONS))

# Correlations: on the finest level, and on the two above it.
LEAST_CORRELATION, LEAST_SUPPORT = 0.65, 0.92
# In pixels.
CERTAIN_WITHIN, SAME_PLACE, AGREES_WITHIN = 0.75, 1.0, 1.5
# The largest doubt if other evidence backs the answer. Otherwise it is the solver's own limit.
LARGEST_BACKED_DOUBT = 2.0
NEIGHBOURS = 3
# In pixels: the side of a square that is wide enough to reach well past an outline.
DISTRICT = 128
# Noise loses nearly every point in such a square. Outlines and occlusions leave more than that.
NEARLY_ALL = 0.85


def judge(
    starts: np.ndarray, path: np.ndarray, reports: np.ndarray, shape: tuple[int, ...]
) -> np.ndarray:
    """Each point's place in `REASONS`, from its `path` and each level's report, finest first."""
    finest, above = reports[0], reports[1:3, :, CORRELATION]
    seen = ~np.isnan(above)  # Blur may leave a level nothing to see.
    support = np.where(seen, above, 0).sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    support = np.where(seen.any(axis=0), support, finest[:, CORRELATION])
    correction = lengths(path[-1] - path[-2])
    supported = (support >= LEAST_SUPPORT) | (finest[:, DOUBT] + correction < CERTAIN_WITHIN)
    # Noise on an edge passes for texture, but not once the next level has blurred it.
    backed = (reports[1:2, :, DOUBT] < LARGEST_BACKED_DOUBT).any(axis=0)
    backed &= correction < SAME_PLACE  # Otherwise that level vouched for somewhere else.
    limit = np.where(backed, LARGEST_BACKED_DOUBT, LARGEST_DOUBT)
    return _status(starts, path[-1], finest, shape, supported, limit)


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
    found = np.flatnonzero(codes == FOUND)
    lost = np.flatnonzero((codes != FOUND) & inside(starts, first.shape))
    if len(found) == 0 or len(lost) == 0:
        return
    _, near = nearest(starts.take(found, 0), starts[lost], min(NEIGHBOURS, len(found)))
    offers = (ends - starts).take(found[near], 0)
    new = np.abs(offers - offers[:, :1]).sum(axis=2) > 0.5  # A like start would give a like end.
    new[:, 0] = True
    owners, borrowed = lost[new.nonzero()[0]], offers[new]
    where, motion, trials = starts[owners], borrowed.copy(), np.empty((len(owners), 3))
    align_patches(first, second, where, motion, settings, trials)
    agrees = np.hypot(*(motion - borrowed).T) < AGREES_WITHIN
    reached = where + motion
    status = _status(where, reached, trials, first.shape, agrees, LARGEST_BACKED_DOUBT)
    good = np.flatnonzero(status == FOUND)
    if len(good) == 0:
        return
    good = good[np.argsort(trials[good, DOUBT])]
    points, best = np.unique(owners[good], return_index=True)
    good = good[best]
    codes[points], ends[points], report[points] = FOUND, reached[good], trials[good]


def drop_missing_points(
    masks: list[Missing], starts: np.ndarray, ends: np.ndarray, codes: np.ndarray
) -> None:
    """Lose the points that start or end on a masked pixel."""
    for missing, points in zip(masks, (starts, ends), strict=True):
        if missing is not None:
            codes[without_data(missing, points) & (codes != LEFT)] = NO_DATA


def among_losses(starts: np.ndarray, codes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Whether nearly all the points in each one's square were lost, other than for lack of data."""
    column, row = (np.clip(starts, 0, max(shape)).astype(int) // DISTRICT).T
    owner = row * (max(shape) // DISTRICT + 1) + column
    in_view = (codes != LEFT) & (codes != NO_DATA)
    lost, stayed = np.bincount(owner, codes > NO_DATA), np.bincount(owner, in_view)
    return (lost > NEARLY_ALL * stayed)[owner] & in_view


def _status(
    starts: np.ndarray,
    ends: np.ndarray,
    report: np.ndarray,
    shape: tuple[int, ...],
    supported: np.ndarray,
    largest_doubt: np.ndarray | float,
) -> np.ndarray:
    """Of the tests that a point fails, the last one here gives its reason."""
    codes = np.where(report[:, DOUBT] > largest_doubt, NO_TEXTURE, FOUND)
    codes[report[:, CONVERGED] == 0] = UNSETTLED
    codes[(report[:, CORRELATION] < LEAST_CORRELATION) | ~supported] = NO_MATCH
    codes[report[:, DOUBT] == np.inf] = NO_TEXTURE
    codes[~(inside(starts, shape) & inside(ends, shape))] = LEFT
    return codes


def inside(points: np.ndarray, shape: tuple[int, ...], margin: float = -0.5) -> np.ndarray:
    """Whether each point is at least `margin` within the centres of the outermost pixels."""
    x, y = points[..., 0], points[..., 1]
    return (
        (np.minimum(x, y) >= margin) & (x <= shape[1] - 1 - margin) & (y <= shape[0] - 1 - margin)
    )
