import numpy as np
import pytest
from scipy import ndimage

import vislib as vl
from vislib.matching import apply_homography

PHOTO = vl.image.to_grey(vl.data.photo("astronaut"))
Y, X = np.indices(PHOTO.shape)
SIDE, CORNER = 240, 130


def shift(x, y):
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])


def turn(degrees, zoom=1):
    c, s = zoom * np.cos(np.radians(degrees)), zoom * np.sin(np.radians(degrees))
    return shift(125, 113) @ [[c, -s, 0], [s, c, 0], [0, 0, 1]] @ shift(-120, -120)


MOVES = {
    "translation": shift(31.3, -22.6),
    "rigid": turn(12),
    "similarity": turn(-7, 1.1),
    "affine": turn(5) @ [[1, 0.08, 0], [0, 0.93, 0], [0, 0, 1]],
    "homography": turn(4) @ [[1, 0, 0], [0, 1, 0], [4e-4, -3e-4, 1]],
}
DRIFT = shift(7.3, -4.6)


def views(H, scene=PHOTO):
    """Two views of a scene, made without the code that is being tested."""
    pixels = np.c_[X[:SIDE, :SIDE].ravel(), Y[:SIDE, :SIDE].ravel()]
    places = (apply_homography(np.linalg.inv(M), pixels) + CORNER for M in (np.eye(3), H))
    return [ndimage.map_coordinates(scene / 1, p.T[::-1]).reshape(SIDE, SIDE) for p in places]


def error(result, H, side=SIDE):
    assert result.found, result.reason
    corners = side * np.array([(0, 0), (1, 0), (1, 1), (0, 1.0)])
    return np.abs(apply_homography(result.matrix, corners) - apply_homography(H, corners)).max()


@pytest.mark.parametrize("model", MOVES)
def test_each_model_in_other_light_and_with_an_occluder(model):
    first, second = views(MOVES[model])
    assert error(vl.align(first, second, model), MOVES[model]) < 0.1
    second[100:190, 60:150] = vl.data.photo("gravel")[:90, :90]
    result = vl.align(first, 0.6 * second + 30, model)
    assert error(result, MOVES[model]) < 0.4
    assert 0.7 < result.agreement < 1


def test_the_matrix_is_of_its_model_exactly():
    pair = views(turn(3, 1.004))
    R = vl.align(*pair, "rigid").matrix
    np.testing.assert_allclose(R[:2, :2] @ R[:2, :2].T, np.eye(2), atol=1e-9)
    np.testing.assert_allclose(R[2], (0, 0, 1), atol=1e-12)
    np.testing.assert_allclose(vl.align(*views(DRIFT), "translation").matrix[:, :2], np.eye(3, 2))


@pytest.mark.parametrize("degrees", [45, -100, 170])
def test_any_turn(degrees):
    assert error(vl.align(*views(turn(degrees)), "rigid"), turn(degrees)) < 0.1


@pytest.mark.parametrize(("model", "degrees"), [("rigid", 60), ("homography", 20)])
def test_a_round_thing_is_not_left_at_an_angle_that_half_fits(model, degrees):
    cup, rng = (
        vl.image.pyramid(vl.image.to_grey(vl.data.photo("coffee")))[1],
        np.random.default_rng(1),
    )
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    for way in rng.uniform(0, 2 * np.pi, 40):
        H = shift(49.5, 49.5) @ [[c, -s, 15 * np.cos(way)], [s, c, 15 * np.sin(way)], [0, 0, 1]]
        H = H @ shift(-49.5, -49.5)
        crops = (
            vl.warp(cup, np.linalg.inv(shift(100, 50) @ M), shape=(100, 100))
            for M in (H, np.eye(3))
        )
        assert error(vl.align(*(rng.normal(crop, 2) for crop in crops), model), H, 100) < 1


def test_dtypes_scales_and_channels_may_differ():
    first, second = views(DRIFT)
    kept = first.copy()
    for a, b in [
        (first + 1e9, 1e-9 * second),
        (np.dstack([first.clip(0, 255)] * 3).astype("u1"), (100 * second + 5000).astype(">u2")),
    ]:
        assert error(vl.align(a, b, "affine"), DRIFT) < 0.2
    vl.align(first, second)
    np.testing.assert_array_equal(first, kept)


def test_a_part_and_its_whole():
    part = PHOTO[60:170, 160:290]
    assert error(vl.align(part, PHOTO, "similarity"), shift(160, 60), side=110) < 0.05
    assert error(vl.align(PHOTO, part, "translation"), shift(-160, -60)) < 0.05


def test_a_mask_chooses_one_of_two_motions():
    (first, moved), mask = views(DRIFT), np.zeros((SIDE, SIDE), bool)
    mask[20:110, 60:170], second = True, first.copy()
    second[10:120, 55:185] = moved[10:120, 55:185]
    assert error(vl.align(first, second, "translation", mask=mask), DRIFT) < 0.1
    assert error(vl.align(first, second, "translation"), np.eye(3)) < 0.1


def test_hidden_values_change_nothing():
    hidden = np.hypot(X - 120, Y - 120)[:SIDE, :SIDE] > 100
    results = [
        vl.align(*(np.ma.array(np.where(hidden, filler, v), mask=hidden) for v in views(DRIFT)))
        for filler in (0, -9999, np.nan)
    ]
    assert error(results[0], DRIFT) < 0.3
    assert all(np.array_equal(result.matrix, results[0].matrix) for result in results)


@pytest.mark.parametrize("hot", [False, True])
def test_sparse_beads_in_shot_noise_and_with_hot_pixels(hot):
    rng, beads = np.random.default_rng(0), np.zeros(PHOTO.shape)
    beads[tuple(rng.integers(0, 512, (2, 50)))] = 25_000
    pair = rng.poisson(100 + np.abs(views(DRIFT, ndimage.gaussian_filter(beads, 2))))
    pair[:, rng.random((SIDE, SIDE)) < hot * 5e-4] = 65_535
    assert error(vl.align(*pair, "translation"), DRIFT) < 0.1


def test_a_smooth_scene_in_heavy_noise():
    pair = np.random.default_rng(0).normal(views(DRIFT, ndimage.gaussian_filter(PHOTO, 8)), 10)
    assert error(vl.align(*pair, "translation"), DRIFT) < 0.2


@pytest.mark.parametrize("square", [3, 10, 35])
def test_a_repeating_pattern_needs_a_rough_answer(square):
    pair = views(shift(27, 3), (X // square + Y // square) % 2)
    assert "repeats" in vl.align(*pair, "translation").reason
    rough = shift(27 - square / 5, 3 - square / 10)
    assert error(vl.align(*pair, "translation", initial=rough), shift(27, 3)) < 0.1


@pytest.mark.parametrize(
    ("pair", "model", "words"),
    [
        (views(DRIFT, 0 * X), "affine", "no detail"),
        (views(DRIFT, np.sin(X / 5)), "translation", "too little detail"),
        (views(turn(8)), "translation", "of the detail agrees"),
        ((PHOTO[:3, :3], PHOTO[:3, :3]), "homography", "overlap"),
        ((PHOTO, vl.data.photo("coffee")), "homography", "of the detail agrees"),
        (np.random.default_rng(0).random((2, 90, 90)), "affine", "of the detail agrees"),
    ],
)
def test_refusals(pair, model, words):
    result = vl.align(*pair, model)
    assert result.matrix is None and words in result.reason


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"model": "euclidean"}, "'rigid'"),
        ({"mask": np.ones((3, 3))}, "mask has shape"),
        ({"mask": 0 * PHOTO}, "all of first is masked"),
        ({"initial": np.zeros((3, 3))}, "initial"),
    ],
)
def test_bad_input(options, words):
    with pytest.raises(ValueError, match=words):
        vl.align(PHOTO, PHOTO, **options)
