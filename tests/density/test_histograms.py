import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vislib as vl
from vislib.density import NO_HUE, back_project, bhattacharyya, colour_histogram, hue_bins

PICTURE = np.random.default_rng(0).integers(0, 256, (23, 31, 3), np.uint8)
PROFILES = {
    "epanechnikov": lambda s: np.maximum(1 - s, 0),
    "gaussian": lambda s: np.exp(-9 * s / 2),
    "uniform": lambda s: 1.0 * (s <= 1),
}


def memberships(picture, bins, soft):
    """How much each pixel belongs to each bin: (H, W, bins, …)."""
    values = np.atleast_3d(picture)[..., None] + 0.5
    if soft:
        position = np.clip(values * bins / 256 - 0.5, 0, bins - 1)
        shares = np.maximum(1 - np.abs(position - np.arange(bins)), 0)
    else:
        shares = 1.0 * ((values - 0.5) * bins // 256 == np.arange(bins))
    if shares.shape[2] == 1:
        return shares[:, :, 0]
    return np.einsum("ijr,ijg,ijb->ijrgb", *np.moveaxis(shares, 2, 0))


@pytest.mark.parametrize("picture", [PICTURE, PICTURE[..., 0]], ids=["colour", "grey"])
@pytest.mark.parametrize("soft", [False, True])
@pytest.mark.parametrize("kernel", [None, *PROFILES])
@pytest.mark.parametrize(
    "box", [(4, 3, 20, 15), (-4, 9, 50, 20), (4.3, 2.6, 11.5, 9.2), (-6.5, 12, 20, 18)]
)
def test_histogram_is_the_literal_sum(picture, soft, kernel, box):
    y, x = np.indices(picture.shape[:2])
    left, top, width, height = box
    weights = np.clip(np.minimum(x + 1 - left, left + width - x), 0, 1)
    weights = weights * np.clip(np.minimum(y + 1 - top, top + height - y), 0, 1)
    if kernel:
        cx, cy = vl.Box(*box).centre
        s = (2 * (x - cx) / width) ** 2 + (2 * (y - cy) / height) ** 2
        weights = PROFILES[kernel](s) * (weights > 0)
    expected = np.tensordot(weights, memberships(picture, 5, soft), 2) / weights.sum()
    got = colour_histogram(picture, box, bins=5, kernel=kernel, soft=soft)
    np.testing.assert_allclose(got, expected, atol=1e-12)


@pytest.mark.parametrize("picture", [PICTURE, PICTURE[..., 0]], ids=["colour", "grey"])
@pytest.mark.parametrize("soft", [False, True])
@pytest.mark.parametrize("bins", [2, 7])
def test_back_projection_reads_the_bins_that_a_pixel_votes_for(picture, soft, bins):
    shares = memberships(picture, bins, soft)
    table = np.random.default_rng(1).random(shares.shape[2:]).T
    expected = np.tensordot(shares, table, table.ndim)
    np.testing.assert_allclose(back_project(picture, table, soft=soft), expected)


def test_agrees_with_opencv():
    photo = vl.data.photo("astronaut")
    counts = cv2.calcHist([photo], [0, 1, 2], None, [16] * 3, [0, 256] * 3)
    other = cv2.calcHist([photo[:100]], [0, 1, 2], None, [16] * 3, [0, 256] * 3)
    np.testing.assert_allclose(colour_histogram(photo) * 512**2, counts, atol=1e-6)
    distance = cv2.compareHist(counts.ravel(), other.ravel(), cv2.HISTCMP_BHATTACHARYYA)
    assert np.sqrt(1 - bhattacharyya(counts, other)) == pytest.approx(distance, abs=1e-6)
    table = np.arange(16, dtype=np.float32)
    theirs = cv2.calcBackProject([photo], [0], table, [0, 256], 1)
    np.testing.assert_array_equal(back_project(photo[..., 0], table), theirs)


@pytest.mark.parametrize(
    "form",
    [
        PICTURE / 255,
        (PICTURE.astype(np.uint16) * 257).astype(">u2"),
        np.asfortranarray(PICTURE.astype(np.int64)),
        np.dstack([PICTURE, PICTURE[..., 0]]),
    ],
    ids=["float", "big-endian", "int64", "alpha"],
)
def test_the_form_of_the_array_changes_nothing(form):
    box = (3, 4, 2, 9)
    np.testing.assert_array_equal(colour_histogram(form, box), colour_histogram(PICTURE, box))
    table = colour_histogram(PICTURE)
    np.testing.assert_array_equal(back_project(form, table), back_project(PICTURE, table))


@given(st.integers(0, 254), st.integers(2, 32))
def test_one_grey_level_barely_changes_a_soft_histogram(level, bins):
    a, b = (np.full((2, 2), value, np.uint8) for value in (level, level + 1))
    change = colour_histogram(a, bins=bins, soft=True) - colour_histogram(b, bins=bins, soft=True)
    assert np.abs(change).max() <= bins / 256 + 1e-12


@given(st.integers(0, 1000), st.sampled_from([1e-200, 1.0, 1e200]))
def test_bhattacharyya_is_symmetric_bounded_and_free_of_scale(seed, scale):
    p, q = np.random.default_rng(seed).dirichlet(np.ones(50), 2)
    assert bhattacharyya(scale * q, scale * p) == pytest.approx(np.sqrt(p * q).sum())
    assert 1 - 1e-12 < bhattacharyya(p, p) <= 1


def test_bhattacharyya_of_small_integers_does_not_overflow():
    assert bhattacharyya(np.uint8([200, 200]), np.uint8([200, 0])) == pytest.approx(0.5**0.5)


@pytest.mark.parametrize("bins", [6, 16, 180])
def test_hue_bins_are_those_of_the_hexagonal_hue(bins):
    picture = np.random.default_rng(2).integers(0, 256, (200, 200, 3), np.uint8)
    r, g, b = np.moveaxis(picture.astype(int), 2, 0)
    value, chroma = picture.max(axis=2).astype(int), np.ptp(picture, axis=2).astype(int)
    turn = np.select([value == r, value == g], [g - b, b - r + 2 * chroma], r - g + 4 * chroma)
    exact = turn * bins // np.maximum(6 * chroma, 1) % bins
    expected = np.where((4 * chroma >= value) & (value >= 32), exact, NO_HUE)
    np.testing.assert_array_equal(hue_bins(picture, bins=bins), expected)
    hue = cv2.cvtColor(np.float32(picture), cv2.COLOR_RGB2HSV)[..., 0]
    assert np.abs(hue * bins / 360 - (exact + 0.5))[chroma > 0].max() < 0.501


def test_grey_has_no_hue_even_without_a_floor():
    assert (hue_bins(PICTURE[..., 0], saturation_floor=0) == NO_HUE).all()


@pytest.mark.parametrize(
    ("call", "word"),
    [
        (lambda: colour_histogram(PICTURE, (40, 0, 5, 5)), "box"),
        (lambda: colour_histogram(PICTURE, (0, 0, 0, 5)), "box"),
        (lambda: colour_histogram(PICTURE, (-39, -39, 40, 40), kernel="epanechnikov"), "box"),
        (lambda: colour_histogram(PICTURE, bins=1), "bins"),
        (lambda: colour_histogram(PICTURE, kernel="cone"), "kernel"),
        (lambda: back_project(PICTURE, np.ones(16)), "table"),
        (lambda: back_project(PICTURE, np.ones((4, 4, 5))), "table"),
        (lambda: back_project(PICTURE[..., 0], [1, np.nan]), "table"),
        (lambda: bhattacharyya([0, 0], [1, 1]), "p is"),
        (lambda: bhattacharyya([1, 1], [1, -1]), "q is"),
        (lambda: bhattacharyya([1, 1], [1, 1, 1]), "shape"),
        (lambda: hue_bins(PICTURE, saturation_floor=60), "saturation_floor"),
    ],
)
def test_bad_input_is_named(call, word):
    with pytest.raises(ValueError, match=word):
        call()
