import cv2
import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import cdist

from vislib import data
from vislib.matching import describe_patches, extract_features, match_descriptors

TEXTURE = data.texture((80, 96))


@pytest.mark.parametrize(("size", "step"), [(8, 3.0), (5, 1.5)])
def test_patches_are_the_formula_inside_and_at_the_border(size, step):
    points = np.array([(40, 30), (20.3, 50.7), (0, 0), (95, 40)])
    dy, dx = step * (np.indices((size, size)).reshape(2, -1) - (size - 1) / 2)
    blurred = ndimage.gaussian_filter(TEXTURE, step / 2)
    where = [points[:, 1:] + dy, points[:, :1] + dx]
    t = ndimage.map_coordinates(blurred, where, order=1, mode="nearest")
    expected = (t - t.mean(axis=1, keepdims=True)) / (size * t.std(axis=1, keepdims=True))
    for picture in TEXTURE, 1e-9 * TEXTURE + 1e-3:
        found = describe_patches(picture, points, size=size, step=step)
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_flat_patches_are_zero_and_no_points_give_no_rows():
    assert not describe_patches(np.full((30, 30, 3), 77, np.uint8), [(9.3, 9), (-50, 1e9)]).any()
    assert describe_patches(TEXTURE, []).shape == (0, 64)


@pytest.mark.parametrize("method", ["sift", "patch"])
def test_features_ignore_gain_offset_and_a_hot_pixel(method):
    picture = TEXTURE.round()
    usual = extract_features(picture, method)
    np.testing.assert_allclose(np.linalg.norm(usual.descriptors, axis=1), 1, atol=1e-5)
    others = [1e-8 * picture, (picture + 60000).astype(">u2")]
    if method == "sift":
        others.append(np.where(np.arange(picture.size).reshape(80, 96) == 0, 65535, picture))
    for other in others:
        gaps = cdist(usual.points, extract_features(other, method).points).min(axis=1)
        assert np.mean(gaps < 0.05) > 0.9


@pytest.mark.parametrize("shape", [(120, 160), (700, 800), (1500, 1701)], ids=str)
def test_sift_puts_a_blob_at_its_centre_at_every_working_size(shape):
    y, x = np.indices(shape)
    found = extract_features(np.exp(-((x - 70.3) ** 2 + (y - 50.6) ** 2) / (2 * 6**2)))
    assert np.linalg.norm(found.points - (70.3, 50.6), axis=1).min() < 0.3
    assert found.radii.max() == pytest.approx(6 * 6, rel=0.2)


def test_sift_angles_point_up_the_slope():
    y, x = np.indices((81, 81)) - 40
    picture = np.exp(-(x**2 + y**2) / 50) + 0.04 * (np.cos(0.5) * x + np.sin(0.5) * y)
    found = extract_features(picture)
    assert found.angles[np.linalg.norm(found.points - 40, axis=1).argmin()] == pytest.approx(
        0.5, abs=0.15
    )


@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (1e-30, 0), (1e30, 0), (1, 1e7)])
@pytest.mark.parametrize("counts", [(1, 2), (40, 30), (900, 700)], ids=str)
def test_ratio_test_is_the_literal_one(counts, gain, offset):
    a, b = (np.random.default_rng(n).normal(size=(n, 6)) for n in counts)
    D = cdist(a, b)
    d1, d2 = np.sort(D)[:, :2].T
    kept = np.flatnonzero(d1 <= 0.8 * d2)
    pairs = match_descriptors(gain * a + offset, gain * b + offset)
    np.testing.assert_array_equal(pairs.first, kept)
    np.testing.assert_array_equal(pairs.second, D.argmin(axis=1)[kept])
    np.testing.assert_allclose(pairs.distances, gain * d1[kept], rtol=1e-5)
    np.testing.assert_allclose(pairs.ratios, (d1 / d2)[kept], rtol=1e-5)


def test_bytes_do_not_overflow_and_opencv_agrees():
    a, b = np.random.default_rng(0).integers(0, 256, (2, 200, 8), np.uint8)
    theirs = cv2.BFMatcher().knnMatch(a.astype("f4"), b.astype("f4"), k=2)
    expected = [(m.queryIdx, m.trainIdx) for m, n in theirs if m.distance <= 0.8 * n.distance]
    pairs = match_descriptors(a, b)
    assert list(zip(pairs.first, pairs.second, strict=True)) == expected


@pytest.mark.parametrize("second", [[], [[1, 2]], [[1, 2], [1, 2]], [[0, 2], [2, 2]]], ids=str)
def test_without_a_clear_winner_there_is_no_pair(second):
    assert len(match_descriptors([[1, 2]], second)) == 0
    assert len(match_descriptors([[1, 2]], second, ratio=1)) == min(len(second), 1)


@pytest.mark.parametrize("second", [[1, 2], [[1, 2, 3]], [[1, np.nan]]], ids=str)
def test_bad_descriptors_are_named(second):
    with pytest.raises(ValueError, match="second"):
        match_descriptors([[1, 2]], second)
