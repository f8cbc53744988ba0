"""A homography from matched points of which many may be wrong, or the reason why there is none."""

import math
import warnings
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree
from scipy.special import bdtrc
from skimage.measure import ransac

from vislib.arguments import Seed, as_points, number, whole_number
from vislib.image import require_same_shape
from vislib.matching.features.projection import Projection, apply_homography, turns_agree
from vislib.result import Result

# Any four matches fit some homography exactly, so ask for as many again.
FEWEST_INLIERS = 8
# How many fits as good as ours pure chance may be expected to give.
_MOST_FALSE_ALARMS = 1e-6
_CONFIDENCE = 0.999
# The refinement first reaches further, for true matches that the best sample just missed.
_WIDE_TO_NARROW = np.array([3, 3, 2, 2, 1.5, 1.5, 1, 1, 1, 1])
_INNER_TRIALS = 100
# Each tree answers one question, so it is built the quick way.
_tree = partial(KDTree, balanced_tree=False, compact_nodes=False)


class HomographyFit(Result):
    """What `fit_homography` found.

    Attributes
    ----------
    homography : (3, 3) float array or None
        From the first points to the second, scaled so that its last entry is 1.
    inliers : (N,) bool array
        The matches that it explains. All false if there is no homography.
    reason : str or None
        Why there is no homography.
    """

    homography: np.ndarray | None
    inliers: np.ndarray
    reason: str | None


def fit_homography(
    first: ArrayLike,
    second: ArrayLike,
    *,
    distance: float = 3.0,
    trials: int = 20_000,
    rng: Seed = 0,
) -> HomographyFit:
    """Find by RANSAC the homography that most matches agree on, refine it, and test the evidence.

    It is accepted only if its inliers stand in at least eight separate places, are not on one line,
    and are far more than chance would give. A mirror image is never accepted: no camera sees one.

    Parameters
    ----------
    first, second : (N, 2) arrays
        Matched ``(x, y)``, row by row.
    distance : float
        An inlier lands within this many pixels of its partner in `second`.
    trials : int
        The most samples to draw. It stops once it is 99.9% sure to have drawn four inliers.
    rng : Generator or int

    Examples
    --------
    >>> points = np.random.default_rng(0).uniform(0, 500, (30, 2))
    >>> moved = np.vstack([points[:20] + (7, -2), points[:10]])
    >>> fit = fit_homography(points, moved)
    >>> fit.homography[:2, 2].round(6), int(fit.inliers.sum())
    (array([ 7., -2.]), 20)
    """
    p, q = as_points(first, "first"), as_points(second, "second")
    require_same_shape(first=p, second=q)
    distance = number(distance, "distance", above=0)
    trials = whole_number(trials, "trials", at_least=1)
    none = np.zeros(len(p), bool)
    if len(p) < FEWEST_INLIERS:
        return HomographyFit(None, none, f"only {len(p)} matches; it takes {FEWEST_INLIERS}")
    rng = np.random.default_rng(rng)
    # Among few matches, a group large enough to be accepted is soon drawn if it is there.
    clean = math.comb(FEWEST_INLIERS, 4) / math.comb(len(p), 4)
    trials = min(trials, math.ceil(-math.log(1 - _CONFIDENCE) / clean))
    if (model := _consensus(p, q, distance, trials, rng)) is None:
        return HomographyFit(None, none, "the matches lie on one line, or are mirrored or jumbled")
    model = model.refined(p, q, distance * _WIDE_TO_NARROW)
    # Counting inliers favours a loose compromise between two planes. Look inside it for one.
    near = model.residuals(p, q) < distance
    if core := _consensus(p[near], q[near], distance / 3, _INNER_TRIALS, rng):
        rival = core.refined(p, q, np.full(4, distance))
        ours, theirs = ((m.closeness(p, q, distance) ** 3).sum() for m in (model, rival))
        if theirs > ours + 4:  # Any homography can be bent to fit four matches more.
            model = rival
    inliers = model.residuals(p, q) < distance
    if reason := _rejection(model.H, p, q, inliers, distance):
        return HomographyFit(None, none, reason)
    return HomographyFit(model.H / (model.H[2, 2] or 1), inliers, None)


def _consensus(
    p: np.ndarray, q: np.ndarray, distance: float, trials: int, rng: np.random.Generator
) -> Projection | None:
    if len(p) < FEWEST_INLIERS:
        return None
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "No inliers found")
        return ransac(
            (p, q),
            Projection,
            min_samples=4,
            residual_threshold=distance,
            is_data_valid=turns_agree,
            max_trials=trials,
            stop_probability=_CONFIDENCE,
            rng=rng,
        )[0]


def _rejection(H: np.ndarray, p: np.ndarray, q: np.ndarray, inliers: np.ndarray, d: float) -> str:
    """Why the inliers do not prove `H`, or nothing if they do."""
    n = len(p)
    # Matches in one place are one piece of evidence, however many they are.
    places = min(_count_places(points[inliers], d) for points in (p, q))
    if places < FEWEST_INLIERS:
        return f"of {n} matches only {places} separate ones agree; it takes {FEWEST_INLIERS}"
    if min(np.linalg.eigvalsh(np.cov(points[inliers].T))[0] for points in (p, q)) < d**2:
        return "the matches that agree lie along one line, which does not fix a homography"
    # The chance that a wrong match agrees: as if it fell anywhere, or on another's partner.
    landed = apply_homography(H, p)
    near = _tree(landed[np.isfinite(landed[:, 0] + landed[:, 1])]).count_neighbors(_tree(q), d)
    area = np.ptp(q[:, 0]) * np.ptp(q[:, 1])
    chance = max(np.pi * d**2 / area, (near - inliers.sum()) / (n * (n - 1)))
    # Samples of four × P(at least `places` − 4 of the other matches agree by luck).
    others = places + np.count_nonzero(~inliers) - 4
    if math.comb(n, 4) * bdtrc(places - 5, others, min(chance, 1)) > _MOST_FALSE_ALARMS:
        return f"of {n} matches {places} separate ones agree, which could be chance"
    return ""


def _count_places(points: np.ndarray, d: float) -> int:
    """How many points have no earlier one within `d`."""
    close = _tree(points).query_pairs(d, output_type="ndarray")
    return len(points) - len(np.unique(close[:, 1]))
