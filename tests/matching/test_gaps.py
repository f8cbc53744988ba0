"""A masked array has no data where it is masked, in the image and in the template."""

import numpy as np
import pytest
from scipy import ndimage
from skimage import data, transform

import vislib as vl
from vislib.matching.scores import METHODS


def hiding(pixels, hidden, filler):
    hidden = np.broadcast_to(hidden.T, pixels.T.shape).T
    return np.ma.masked_array(np.where(hidden, filler, pixels).astype(pixels.dtype), hidden)


def by_definition(I, T, w, d, method):
    area, w = w.sum(), (w * d)[..., None]
    if w.sum() < area / 2:
        return np.nan
    if method == "zncc":
        I, T = (a - (w * a).sum(axis=(0, 1)) / w.sum() for a in (I, T))
        return (w * I * T).sum() / np.sqrt((w * I * I).sum() * (w * T * T).sum())
    terms = {"ssd": (T - I) ** 2, "sad": abs(T - I), "ccorr": T * I}[method]
    return (w * terms).sum() * area / w.sum()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("dtype", "channels", "filler"), [("u1", 3, 255), ("f4", 1, np.nan)])
def test_each_window_is_scored_on_its_data(method, dtype, channels, filler):
    rng = np.random.default_rng(0)
    I, T = rng.integers(0, 256, (24, 30, channels)), rng.integers(0, 256, (6, 8, channels))
    w, hidden = rng.uniform(0.5, 1, (6, 8)), rng.random((24, 30)) < 0.02
    w[0, 0], hidden[10:20, 12:25] = 1, True
    scores = vl.match_template(hiding(I.astype(dtype), hidden, filler), T, method, mask=w)
    expected = [
        by_definition(I[y : y + 6, x : x + 8], T, w, ~hidden[y : y + 6, x : x + 8], method)
        for y, x in np.ndindex(scores.shape)
    ]
    assert 0 < scores.mask.mean() < 0.5
    np.testing.assert_allclose(scores.filled(np.nan).ravel(), expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("method", ["zncc", "ssd", "sad"])
@pytest.mark.parametrize("options", [{}, {"scales": (0.8, 1.3)}, {"subpixel": True}])
def test_a_partly_masked_copy_is_found_and_a_hidden_one_is_not(method, options):
    image = data.camera()[60:260, 150:350].copy()
    template = image[60:100, 70:110].copy()
    image[5:45, 5:45] = template
    hidden = np.random.default_rng(0).random(image.shape) < 0.1
    hidden[:50, :50] = hidden[60:72] = True
    threshold = 0.99 if method == "zncc" else 100
    for limit in None, threshold:
        found = vl.find_template(
            np.ma.masked_array(image, hidden), template, method, threshold=limit, **options
        )
        assert found == [((70, 60, 40, 40), float(method == "zncc"))]


def test_position_between_pixels_and_size_are_found_despite_gaps():
    photograph = data.camera()[60:260, 150:350].astype(float)
    template, hidden = photograph[60:100, 70:110], np.zeros((200, 200), bool)
    hidden[:, 96:104] = True
    moved = hiding(ndimage.shift(photograph, (0.3, -0.4)), hidden, -9999)
    (match,) = vl.find_template(moved, template, subpixel=True)
    assert match.box[:2] == pytest.approx((69.6, 60.3), abs=0.1)
    larger = hiding(transform.rescale(photograph, 1.5)[:200, :200], hidden.T, -9999)
    (match,) = vl.find_template(larger, template, scales=(0.5, 2))
    assert match.box == pytest.approx((105, 90, 60, 60), abs=1)


def test_the_plain_part_of_a_template_alone_is_no_match():
    template = np.zeros((10, 20))
    template[3:7, 15:18] = 9
    image = np.ma.masked_array(np.zeros((30, 60)))
    image[:, 30:] = np.ma.masked
    assert vl.find_template(image, template, "ssd", threshold=1) == []


@pytest.mark.parametrize(("method", "threshold"), [("zncc", 0.99), ("ssd", 1)])
def test_an_icon_of_one_colour_is_found_despite_gaps(method, threshold):
    alpha = np.pad(np.eye(12) + np.eye(12)[::-1], 2).astype(np.uint8) * 255
    icon = np.dstack([np.full((16, 16, 3), (200, 0, 0), np.uint8), alpha])
    image = np.ma.masked_array(np.full((40, 50, 3), 240, np.uint8))
    image[10:26, 20:36][alpha > 0] = 200, 0, 0
    image[:, 22:25] = np.ma.masked
    (match,) = vl.find_template(image, icon, method, threshold=threshold)
    assert match.box == (20, 10, 16, 16)
    if method == "zncc":
        assert vl.match_template(image, icon)[10, 20] == pytest.approx(1)


@pytest.mark.parametrize("method", METHODS)
def test_a_masked_template_is_one_with_a_mask(method):
    image, hidden = data.coins()[:80, :90], np.eye(20, dtype=bool)
    template = image[30:50, 30:50].astype(float)
    np.testing.assert_allclose(
        vl.match_template(image, hiding(template, hidden, np.nan), method),
        vl.match_template(image, template, method, mask=~hidden),
        rtol=1e-4,
        atol=1e-4,
    )


def test_compare_uses_the_pixels_that_both_have():
    a, b = np.ma.masked_equal([[1, 2, -9, 4]], -9), np.ma.masked_equal([[-9, 4, 7, 7]], -9)
    assert vl.compare(a, b, "ssd") == vl.compare(b, a, "ssd") == 13
    with pytest.raises(ValueError, match="share some pixels"):
        vl.compare(a, np.ma.masked_array(b.data, ~a.mask), "ssd")


def test_nothing_is_found_in_no_data():
    nothing, template = np.ma.masked_all((30, 30)), data.coins()[30:50, 30:50]
    assert vl.match_template(nothing, template).mask.all()
    assert vl.find_template(nothing, template) == []
    assert vl.find_template(nothing, template, scales=(0.5, 1)) == []
    with pytest.raises(ValueError, match="template is masked wherever"):
        vl.find_template(data.coins(), nothing)
