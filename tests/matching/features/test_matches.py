from functools import cache
from itertools import permutations

import numpy as np
import pytest
from scipy import ndimage
from skimage.transform import ProjectiveTransform, SimilarityTransform, warp

import vislib as vl
from vislib.matching import apply_homography, extract_features

pytestmark = pytest.mark.filterwarnings("error")

SCENE = vl.data.photo("astronaut")[:240, 100:400]
CORNERS = [(0, 0), (299, 0), (299, 239), (0, 239)]


@cache
def features(name, method="sift"):
    picture = SCENE if name == "scene" else vl.data.photo(name)[:240, 60:360]
    return extract_features(picture, method)


WARPS = {
    "shift": SimilarityTransform(translation=(12.3, -7.6)),
    "turn and shrink": SimilarityTransform(scale=0.6, rotation=2.2, translation=(300, 120)),
    "slant": ProjectiveTransform(np.array([[1, 0.2, 5], [-0.1, 1.1, 30], [1e-3, 3e-4, 1]])),
}


@pytest.mark.parametrize(("name", "method"), [*((n, "sift") for n in WARPS), ("shift", "patch")])
def test_a_known_warp_is_recovered(name, method):
    second = 3000 * warp(SCENE, WARPS[name].inverse, output_shape=(280, 340), order=3) + 500
    found = vl.match_features(features("scene", method), second.astype(np.uint16))
    np.testing.assert_allclose(found.corners, WARPS[name](CORNERS), atol=0.7)
    misses = apply_homography(found.homography, found.first_points) - found.second_points
    np.testing.assert_array_equal(found.inliers, np.linalg.norm(misses, axis=1) < 3)
    for points in found.first_points, found.second_points:
        assert len(np.unique(points, axis=0)) == len(points)


def test_a_half_turn_shows_no_bias_in_the_coordinates():
    found = vl.match_features(features("scene"), SCENE[::-1, ::-1])
    np.testing.assert_allclose(found.corners, np.roll(CORNERS, 2, axis=0), atol=0.1)


def test_two_real_photographs_agree_both_ways():
    there = vl.match_features(vl.data.photo("perspective-a"), vl.data.photo("perspective-b"))
    back = vl.match_features(there.second, there.first)
    points = there.first_points[there.inliers]
    assert len(points) > 100
    round_trip = apply_homography(back.homography @ there.homography, points)
    np.testing.assert_allclose(round_trip, points, atol=1)


def test_features_give_what_their_picture_gives():
    fresh = vl.match_features(SCENE, SCENE[20:, 30:])
    reused = vl.match_features(features("scene"), fresh.second)
    np.testing.assert_array_equal(fresh.homography, reused.homography)


EMPTY = {
    "black": np.zeros((64, 64), np.uint8),
    "flat colour": np.full((64, 64, 3), (0.2, 0.5, 0.7)),
    "ramp": np.tile(np.arange(64.0), (64, 1)),
    "one pixel": np.ones((1, 1)),
    "tiny": SCENE[:5, :5],
    "thin": SCENE[:3],
    "tall": SCENE[:, :9],
}


@pytest.mark.parametrize("name", EMPTY)
@pytest.mark.parametrize("method", ["sift", "patch"])
def test_a_flat_or_tiny_picture_gives_empty_arrays_and_the_reason(name, method):
    pair = EMPTY[name], features("scene", method)
    for which, pictures in {"first": pair, "second": pair[::-1]}.items():
        found = vl.match_features(*pictures)
        assert found.first_points.shape == found.second_points.shape == (0, 2)
        assert found.inliers.shape == (0,)
        assert found.homography is found.corners is None
        assert f"{which} picture has no features" in found.reason


@pytest.mark.parametrize("side", [11, 12, 13, 16, 25])
def test_small_pictures_raise_nothing(side):
    rng = np.random.default_rng(side)
    assert vl.match_features(rng.random((side, side)), rng.random((side, 40))).homography is None


@pytest.mark.parametrize("method", ["sift", "patch"])
@pytest.mark.parametrize("ratio", [0.8, 0.9])
def test_unrelated_pictures_give_no_homography(method, ratio):
    for a, b in permutations(["scene", "brick", "page", "coins"], 2):
        found = vl.match_features(features(a, method), features(b, method), ratio=ratio)
        assert found.homography is None, (a, b)
        assert found.reason
        assert not found.inliers.any()


def test_different_parts_of_one_pattern_give_no_homography():
    for name in "brick", "page":
        picture = vl.data.photo(name)[:256]
        assert vl.match_features(picture[:, :190], picture[:, 194:384]).homography is None


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="first is 'sift' and second is 'patch'"):
        vl.match_features(features("scene"), features("scene", "patch"))
    with pytest.raises(ValueError, match=r"second holds nan at index \[0, 1\]"):
        vl.match_features(SCENE, [[0, np.nan]])
    for option in {"ratio": 1.5}, {"distance": 0}, {"method": "orb"}:
        with pytest.raises(ValueError, match=next(iter(option))):
            vl.match_features(SCENE, SCENE, **option)


@pytest.mark.parametrize("outline", ["lamp", "disc", "ring", "porthole"])
def test_a_round_thing_in_both_pictures_is_no_proof_but_no_hindrance(outline):
    r = np.hypot(*np.mgrid[-95:105, -90:110])
    shapes = {"lamp": np.exp(-(r**2) / 400), "disc": r < 30, "ring": abs(r - 35) < 3}
    light = 2e4 * ndimage.gaussian_filter(1.0 * shapes.get(outline, r < 80), 2)
    gravel, grass = (vl.data.photo(name) for name in ("gravel", "grass"))
    first = gravel[:200, :200] + light
    unrelated = vl.match_features(first, grass[:200, :200] + light, method="patch")
    assert not unrelated.inliers.any() and "slide along an edge" in unrelated.reason
    related = vl.match_features(first, gravel[9:209, 14:214] + light, method="patch")
    np.testing.assert_allclose(related.corners[0], (-14, -9), atol=1)
