"""Feature matching: describe two pictures, pair the features, and fit a homography (chapter 03)."""

from collections.abc import Iterator
from dataclasses import field, replace

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import Seed, number, one_of
from vislib.matching.features.copies import on_one_copy
from vislib.matching.features.descriptors import FEATURE_METHODS, Features, named_features, on_edges
from vislib.matching.features.homography import FEWEST_INLIERS, apply_homography, fit_homography
from vislib.matching.features.ratio_test import match_descriptors
from vislib.result import Outcome

# So many inliers fix a homography well. With fewer, copies may have crowded each other out.
_PLENTY = 50
# One copy's matches replace the plain ones only if they give this many times the inliers.
_CLEARLY_MORE = 2

type _Rows = tuple[np.ndarray, np.ndarray]


class FeatureMatches(Outcome):
    """The points that two pictures share, and the homography between them if there is one.

    Attributes
    ----------
    first_points, second_points : (N, 2) float arrays
        Matched ``(x, y)``, row by row, the most distinctive first. No point occurs twice.
    inliers : (N,) bool array
        The matches that the homography explains. All false if there is none.
    homography : (3, 3) float array or None
        From the first picture to the second.
    found, reason
        Whether there is a homography and, if not, why.
    first, second : Features
        Pass either to `match_features` in place of its picture to save extracting it again.
    """

    first_points: np.ndarray
    second_points: np.ndarray
    inliers: np.ndarray
    homography: np.ndarray | None
    first: Features = field(repr=False)
    second: Features = field(repr=False)

    @property
    def corners(self) -> np.ndarray | None:
        """Where the first picture's corner pixels land, ``(4, 2)``, clockwise from the top left."""
        if self.homography is None:
            return None
        bottom, right = np.subtract(self.first.shape, 1)
        return apply_homography(self.homography, [(0, 0), (right, 0), (right, bottom), (0, bottom)])


def match_features(
    first: ArrayLike | Features,
    second: ArrayLike | Features,
    *,
    mask: ArrayLike | None = None,
    method: str | None = None,
    ratio: float = 0.8,
    distance: float | None = None,
    rng: Seed = 0,
) -> FeatureMatches:
    """Match two views of a flat object, or of any scene from one place, and find the homography.

    The steps are `extract_features`, `match_descriptors` and `fit_homography`. If one picture
    shows the other several times, one of the copies is located. Matches on an outline alone,
    such as a lamp's, could slide along it, and give no homography.

    Parameters
    ----------
    first, second : pictures, or their `Features`
        Of any sizes and dtypes. To look for an object in a scene, give the object first.
        A masked array has no data where it is masked.
    mask : (H, W) array, optional
        Of the first picture's size: true, or not zero, where its features may be used.
    method : {"sift", "patch"}, optional
        By default that of any `Features` given, or else SIFT.
    ratio : float
        The ratio test's limit. A smaller one keeps fewer and safer matches.
    distance : float, optional
        An inlier lands within this many pixels of its partner in `second`. By default 3, or
        proportionally more where a large picture was reduced.
    rng : Generator or int
        RANSAC's samples.

    Returns
    -------
    FeatureMatches
        With no homography, and a reason, unless the evidence supports one.

    Examples
    --------
    >>> from vislib.data import photo
    >>> coins = photo("coins")[:160, :200]
    >>> found = match_features(coins[20:, 40:], np.rot90(coins))
    >>> found.corners[0].round()
    array([ 20., 159.])
    >>> match_features(np.zeros((50, 50)), found.second).reason
    'the first picture has no features: it is too flat or too small'
    """
    ratio = number(ratio, "ratio", at_least=0, at_most=1)
    distance = distance if distance is None else number(distance, "distance", above=0)
    method = _common_method({"first": first, "second": second}, method)
    a, b = named_features(first, "first", method, mask), named_features(second, "second", method)
    distance = distance or 3.0 * b.pixel_size

    def fitted(i: np.ndarray, j: np.ndarray) -> FeatureMatches:
        # A point shows one thing only. Where several matches claim it, the most distinctive stays.
        kept = np.intersect1d(_first_uses(a.points[i]), _first_uses(b.points[j]))
        i, j = i[kept], j[kept]
        p, q = a.points[i], b.points[j]
        fit = fit_homography(p, q, distance=distance, rng=rng)
        if fit.found and (reason := _sliding(a, b, i[fit.inliers], j[fit.inliers])):
            return FeatureMatches(p, q, np.zeros(len(p), bool), None, a, b, reason=reason)
        return FeatureMatches(p, q, fit.inliers, fit.homography, a, b, reason=fit.reason)

    i, j = _ranked_pairs(a, b, ratio)
    found = fitted(i, j)
    if not len(a) or not len(b):
        name, given = ("second", second) if len(a) else ("first", first)
        masked = np.ma.is_masked(given) or (name == "first" and mask is not None)
        why = "what its mask leaves" if masked else "it"
        reason = f"the {name} picture has no features: {why} is too flat or too small"
        return replace(found, reason=reason)

    if found.inliers.sum() < _PLENTY:
        for rows, partners in _single_copies(a, b, (i, j), ratio):
            needed = max(_CLEARLY_MORE * found.inliers.sum(), FEWEST_INLIERS)
            if len(rows) >= needed and (copy := fitted(rows, partners)).inliers.sum() >= needed:
                found = copy
    return found


def _sliding(a: Features, b: Features, i: np.ndarray, j: np.ndarray) -> str | None:
    """Why these inliers fix no homography, if too many could slide, as round a lamp's outline."""
    sliding = np.count_nonzero(on_edges(a, i) | on_edges(b, j))
    if len(i) - sliding >= FEWEST_INLIERS:
        return None
    return (
        f"{len(i)} matches agree, but {sliding} of them could slide along an edge; "
        f"it takes {FEWEST_INLIERS} that cannot"
    )


def _single_copies(a: Features, b: Features, pairs: _Rows, ratio: float) -> Iterator[_Rows]:
    """The matches on one copy: as if `a` showed `b` several times, and then the other way round."""
    i, j = pairs
    chosen = on_one_copy(b, a, j, i)
    yield i[chosen], j[chosen]
    j, i = _ranked_pairs(b, a, ratio)
    chosen = on_one_copy(a, b, i, j)
    yield i[chosen], j[chosen]


def _common_method(given: dict[str, ArrayLike | Features], method: str | None) -> str:
    methods = {name: value.method for name, value in given.items() if isinstance(value, Features)}
    if method is not None:
        methods["method"] = one_of(method, "method", FEATURE_METHODS)
    if len(set(methods.values())) > 1:
        clash = " and ".join(f"{name} is {kind!r}" for name, kind in methods.items())
        raise ValueError(f"{clash}; extract both pictures' features with one method")
    return next(iter(methods.values()), "sift")


def _ranked_pairs(a: Features, b: Features, ratio: float) -> _Rows:
    """The rows of `a` and of `b` that pass the ratio test, the most distinctive first."""
    pairs = match_descriptors(a.descriptors, b.descriptors, ratio=ratio)
    order = np.argsort(pairs.ratios, kind="stable")
    return pairs.first[order], pairs.second[order]


def _first_uses(points: np.ndarray) -> np.ndarray:
    return np.unique(points[:, 0] + 1j * points[:, 1], return_index=True)[1]
