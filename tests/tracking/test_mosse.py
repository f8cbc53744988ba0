"""The correlation filter's parts against literal versions of their formulas."""

import numpy as np
import pytest

import vislib as vl
from benchmarks.plain_features import literal_features
from vislib.image._fast.area_resampling import resample_area
from vislib.image.peaks import subpixel_peak
from vislib.tracking import RidgeFilter, gradient_features
from vislib.tracking.mosse import gaussian_label

PHOTO = vl.data.photo("astronaut")


def all_shifts(sample):
    axes = tuple(range(1, sample.ndim))
    shifts = np.ndindex(sample.shape[1:])
    return np.array([np.roll(sample, np.negative(u), axes).ravel() for u in shifts])


def trained(sample, wanted, lam=0.3):
    ridge = RidgeFilter(wanted, regularisation=lam)
    ridge.learn(sample)
    return ridge


@pytest.mark.parametrize("shape", [(1, 7), (3, 8), (2, 4, 5), (4, 5, 6), (2, 3, 2, 3)], ids=str)
def test_the_filter_is_ridge_regression_on_all_shifts(shape):
    sample, other = np.random.default_rng(0).normal(size=(2, *shape))
    wanted, A = other[0] ** 2, all_shifts(sample)
    w = np.linalg.solve(A.T @ A + 0.3 * np.eye(sample.size), A.T @ wanted.ravel())
    ridge = trained(sample, wanted)
    np.testing.assert_allclose(ridge.weights.ravel(), w, atol=1e-4)
    np.testing.assert_allclose(ridge.respond(other).ravel(), all_shifts(other) @ w, atol=1e-4)


def test_with_one_channel_the_update_is_weighted_ridge_regression():
    old, new, wanted = np.random.default_rng(1).normal(size=(3, 1, 9))
    A, B = all_shifts(old), all_shifts(new)
    matrix = 0.8 * A.T @ A + 0.2 * B.T @ B + 0.3 * np.eye(9)
    ridge = trained(old, wanted[0])
    ridge.learn(new, 0.2)
    expected = np.linalg.solve(matrix, (0.8 * A + 0.2 * B).T @ wanted[0])
    np.testing.assert_allclose(ridge.weights[0], expected, atol=1e-5)


def test_a_shift_of_the_sample_moves_the_peak():
    sample = np.random.default_rng(2).normal(size=(3, 20, 25))
    ridge = trained(sample, gaussian_label((20, 25), 2))
    moved = np.roll(sample, (-3, 5), (1, 2))
    assert subpixel_peak(ridge.respond(moved))[0] == pytest.approx((5, -3), abs=0.01)


def test_the_summit_of_a_paraboloid_is_exact_and_a_plain_has_none():
    y, x = np.mgrid[-4:5, -6:6]
    assert subpixel_peak(-((x - 2.3) ** 2) - 2 * (y + 1.4) ** 2)[0] == pytest.approx((2.3, -1.4))
    assert not subpixel_peak(np.ones((5, 6)))[0].any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RidgeFilter([], regularisation=1), "wanted"),
        (lambda: RidgeFilter([1, 0], regularisation=0), "regularisation"),
        (lambda: RidgeFilter([1, 0], regularisation=1).respond([[1, 2]]), "learn first"),
        (lambda: trained([1, 2], [1, 0]), "channels first"),
        (lambda: trained([[1, np.nan]], [1, 0]), "nan"),
        (lambda: trained([[1, 2]], [1, 0]).respond(np.eye(2)), "shape"),
        (lambda: trained([[1, 2]], [1, 0]).learn([[1, 2]], 2), "rate"),
        (lambda: gradient_features(np.zeros((3, 40))), "at least 4"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("size", [(4, 4), (7, 5), (32, 48), (31, 46)], ids=str)
@pytest.mark.parametrize("channels", [slice(None), 1], ids=["colour", "grey"])
def test_features_agree_with_a_literal_version(size, channels):
    image = PHOTO[90 : 90 + size[0], 180 : 180 + size[1], channels]
    np.testing.assert_allclose(gradient_features(image), literal_features(image), atol=1e-4)


def test_edge_channels_ignore_gain_and_offset_and_joined_ones_ignore_sign():
    image = np.random.default_rng(3).integers(0, 100, (24, 24), np.uint8)
    features = gradient_features(image)
    np.testing.assert_allclose(gradient_features(2 * image + 30)[:18], features[:18], atol=1e-3)
    np.testing.assert_allclose(gradient_features(255 - image)[12:18], features[12:18], atol=1e-5)


def averaged(box, shape):
    patch = np.empty((*shape, 3), np.float32)
    resample_area(PHOTO, tuple(map(float, box)), patch)
    return patch


def test_averaged_sampling_takes_block_means_when_it_shrinks():
    padded = np.pad(PHOTO, [(6, 0), (0, 8), (0, 0)], "edge")
    blocks = padded[:30, 480:].reshape(10, 3, 10, 4, 3).mean(axis=(1, 3))
    np.testing.assert_allclose(averaged((480, -6, 40, 30), (10, 10)), blocks, atol=1e-3)


@pytest.mark.parametrize("box", [(9.3, 7.6, 11, 8), (-4.5, 505, 12, 12), (900, -90, 5, 5)], ids=str)
def test_averaged_sampling_is_bilinear_when_it_enlarges(box):
    expected = vl.image.sample_box(PHOTO, box, (12, 17))
    np.testing.assert_allclose(averaged(box, (12, 17)), expected, atol=1e-3)
