import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
import skimage.feature
from hypothesis import given
from hypothesis import strategies as st
from literal_scores import literal_map

import vislib as vl
from vislib import parallel
from vislib.matching import METHODS
from vislib.matching._fast import expanded_scores
from vislib.matching._fast.plans import Plan
from vislib.matching.template import prepare

every_method = pytest.mark.parametrize("method", METHODS)


def noise(shape, dtype=np.uint8, seed=0, high=256):
    return np.random.default_rng(seed).integers(0, high, shape).astype(dtype)


def assert_literal(image, template, method, mask=None):
    scores = vl.match_template(image, template, method, mask=mask)
    right = literal_map(image, template, method, mask)
    assert scores.shape == right.shape
    if method == "zncc":
        np.testing.assert_allclose(scores, right, rtol=0, atol=1e-4)
        assert abs(scores).max() <= 1
    elif method == "ccorr":
        np.testing.assert_allclose(scores, right, rtol=0, atol=3e-6 * abs(right).max())
    else:
        np.testing.assert_allclose(scores, right, rtol=5e-4, atol=0)


@every_method
@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize("size", [(1, 2), (5, 3), (8, 8), (27, 34), (60, 71)])
@pytest.mark.parametrize("masked", [False, True])
def test_maps_follow_the_definition(method, channels, size, masked):
    mask = noise(size, seed=2, high=4) + np.eye(*size) if masked else None
    if masked and size == (1, 2):
        mask = [[1, 2]]
    assert_literal(noise((60, 71, *channels)), noise((*size, *channels), seed=1), method, mask)


@every_method
@pytest.mark.parametrize("dtype", [bool, "i1", ">u2", "i2", "u4", "i8", "f2", "f4", ">f8"])
def test_any_dtype_and_layout_and_inputs_are_left_alone(method, dtype):
    image = noise((45, 80), dtype, high=2 if dtype is bool else 120).T[::-2]
    image.flags.writeable = False
    assert_literal(image, image[3:12, 5:11], method)


@pytest.mark.parametrize("method", ["zncc", "ssd", "ccorr"])
@pytest.mark.parametrize("plan", [Plan(1, (16, 71), 0), Plan(1, (25, 23), 1), Plan(1, (32, 24), 2)])
@pytest.mark.parametrize("mask", [None, np.tri(9, 12)])
def test_tiles_join_without_seams_on_several_threads(monkeypatch, method, plan, mask):
    monkeypatch.setattr(expanded_scores, "cheapest_plan", lambda *shapes: plan)
    monkeypatch.setattr(parallel, "_VALUES_WORTH_A_THREAD", 1)
    image = noise((60, 71, 3))
    with parallel.threads(3):
        assert_literal(image, image[20:29, 11:23], method, mask)


@every_method
def test_large_maps_do_not_depend_on_threads(method):
    image = noise((700, 900))

    def run(count):
        with parallel.threads(count):
            return vl.match_template(image, image[:30, :20], method)

    with ThreadPoolExecutor(2) as pool:
        one, four = pool.map(run, [1, 4])
    np.testing.assert_array_equal(one, four)
    assert one[650, 870] == pytest.approx(
        vl.compare(image[650:680, 870:890], image[:30, :20], method), rel=1e-5, abs=1e-5
    )


def test_agrees_with_opencv_and_scikit_image():
    image = vl.data.texture((90, 120, 3)).clip(0, 255).astype(np.uint8)
    template = image[20:50, 30:55].copy()
    flags = {"zncc": cv2.TM_CCOEFF_NORMED, "ssd": cv2.TM_SQDIFF, "ccorr": cv2.TM_CCORR}
    for method, flag in flags.items():
        theirs = cv2.matchTemplate(image, template, flag)
        ours = vl.match_template(image, template, method)
        np.testing.assert_allclose(ours, theirs, atol=1e-4 * theirs.max())
    grey, patch = image[..., 0].astype(float), template[..., 0].astype(float)
    theirs = skimage.feature.match_template(grey, patch)
    np.testing.assert_allclose(vl.match_template(grey, patch), theirs, atol=1e-9)


@given(st.integers(0, 999), st.floats(-25, 25), st.floats(-1e4, 1e4))
def test_zncc_ignores_gain_and_offset(seed, power, offset):
    image, template = noise((20, 24, 3), float, seed), noise((6, 5, 3), float, seed + 1)
    changed = 10**power * (image + offset * np.array([1, -2, 3]))
    for dtype in (np.float32, np.float64):
        scores = vl.match_template(changed.astype(dtype), template)
        np.testing.assert_allclose(scores, vl.match_template(image, template), atol=1e-4)


@given(st.integers(0, 999), st.integers(1, 9), st.integers(2, 9), st.sampled_from(METHODS))
def test_transposing_both_transposes_the_map(seed, h, w, method):
    image, template = noise((9, 13), float, seed), np.random.default_rng(seed).random((h, w))
    turned = vl.match_template(image.T, template.T, method)
    np.testing.assert_allclose(turned.T, vl.match_template(image, template, method), atol=1e-7)


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "f8"])
@pytest.mark.parametrize("side", [5, 30])
@pytest.mark.parametrize("masked", [False, True])
def test_flat_windows_score_zero(dtype, side, masked):
    page = np.full((4 * side + 4, 4 * side + 4), 200.3).astype(dtype)
    page[:, -side - 2 :] = 31.7
    pattern = page[side : 2 * side, side : 2 * side] = noise((side, side), dtype)
    mask = np.tri(side) if masked else None
    scores = vl.match_template(page, pattern, mask=mask)
    assert scores[side, side] == 1
    np.testing.assert_array_equal(scores == 0, literal_map(page, pattern, "zncc", mask) == 0)
    assert_literal(page, pattern, "zncc", mask)
    assert_literal(page, page[:side, :side], "ssd", mask)


@pytest.mark.parametrize("method", ["zncc", "ssd", "sad"])
@pytest.mark.parametrize("side", [8, 28])
@pytest.mark.parametrize("kind", ["sky", "offset", "cliff", "hot pixel", "no data", "int64"])
def test_faint_detail_survives_beside_large_values(method, side, kind):
    image = {
        "sky": vl.data.photo("camera")[60:150, 150:250].astype(np.float32),
        "offset": 60000 + noise((90, 100), np.uint16, high=20),
        "cliff": np.uint16(60000) * (np.arange(100) > 20) + noise((90, 100), np.uint16, high=3),
        "hot pixel": noise((90, 100), np.float32) / 255,
        "no data": noise((90, 100), np.float32),
        "int64": 10**12 + noise((90, 100), np.int64),
    }[kind]
    if kind in ("hot pixel", "no data"):
        image[3, 4] = 1e9 if kind == "hot pixel" else -3e38
    template = image[40 : 40 + side, 50 : 50 + side]
    assert_literal(image, template, method)
    assert vl.match_template(image, template, method)[40, 50] == (method == "zncc")


@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("mask", [None, np.tri(22, 27, 3)[::-1, ::-1]])
def test_specks_and_steps_on_plain_ground_are_scored_exactly(channels, dtype, mask):
    image = np.zeros((90, 130, *channels), dtype)
    image[:, 95:] = noise((90, 35, *channels))
    image[50:, :60] = 1
    specks = np.random.default_rng(3).integers(0, image[:, :90].shape, (9, image.ndim))
    image[tuple(specks.T)] += 1
    assert_literal(image, image[5:27, 100:127], "zncc", mask)


@pytest.mark.parametrize("step", [0.1, 1e-3, 1e-5, 1e-7, 1e-20])
@pytest.mark.parametrize("along", [0, 1])
def test_the_smallest_step_in_a_float_picture_is_not_taken_for_flat(step, along):
    image = np.zeros((60, 60, 3), np.float32)
    image[:, 45:] = noise((60, 15, 3)) / 255
    image[20:, :45, 2] = step
    image = image.swapaxes(0, along)
    assert_literal(image, noise((9, 9, 3)), "zncc")


@given(st.integers(0, 2**32 - 1), st.sampled_from([1, 3]))
def test_exact_scores_do_not_depend_on_the_order_of_the_windows(seed, channels):
    rng = np.random.default_rng(seed)
    image = (rng.random((9, 30, channels)) < 0.03) + (rng.random((9, 1, channels)) < 0.2) * 2
    template = noise((3, 6, channels))
    ys, xs = rng.integers(0, (7, 25), (60, 2)).T
    pixels, checked = prepare(image.astype(np.uint8), template, "zncc", None)
    scores = checked.scores_at(pixels, xs, ys)
    np.testing.assert_allclose(
        scores, literal_map(image, template, "zncc", None)[ys, xs], atol=1e-9
    )


@every_method
def test_bytes_do_not_overflow_and_counts_are_whole(method):
    image = np.where(noise((70, 70)) > 9, 255, 0).astype(np.uint8)
    assert_literal(image, 255 - image[:40, :40], method)
    binary = noise((70, 70), bool, high=2)
    if method != "zncc":
        scores = vl.match_template(binary, binary[:40, :40], method)
        np.testing.assert_array_equal(scores, literal_map(binary, binary[:40, :40], method))


@every_method
def test_a_mask_is_a_weight_whatever_its_dtype_and_so_is_alpha(method):
    image, template, mask = noise((30, 30, 3)), noise((7, 9, 3), seed=1), noise((7, 9), seed=2)
    right = vl.match_template(image, template, method, mask=mask / 255)
    with_alpha = np.dstack([image, noise((30, 30))])
    for scores in (
        vl.match_template(image, template, method, mask=mask),
        vl.match_template(image, template, method, mask=np.dstack([mask] * 3)),
        vl.match_template(with_alpha, np.dstack([template, mask]), method),
    ):
        np.testing.assert_allclose(scores, right, rtol=1e-6, atol=1e-9)
    both = vl.match_template(image, np.dstack([template, mask]), method, mask=np.tri(7, 9))
    np.testing.assert_allclose(
        both, literal_map(image, template, method, mask * np.tri(7, 9)), 1e-5
    )


@every_method
def test_compare_is_one_entry_of_the_map(method):
    a, b, mask = noise((9, 8, 3)), noise((9, 8, 3), seed=1), noise((9, 8), seed=2)
    right = literal_map(a, b, method, mask)[0, 0]
    assert vl.compare(a, b, method, mask=mask) == pytest.approx(right, rel=1e-12)
    assert vl.compare(a, b, method) == pytest.approx(vl.compare(b, a, method), rel=1e-12)


def test_memory_is_little_more_than_the_map():
    image = noise((1500, 2000, 3))
    vl.match_template(image[:99, :99], image[:48, :48])
    tracemalloc.start()
    with parallel.threads(1):
        scores = vl.match_template(image, image[:48, :48])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.6 * scores.nbytes


NAN = np.where(np.arange(400).reshape(20, 20) == 67, np.nan, 1.0)


@pytest.mark.parametrize("call", [vl.match_template, vl.find_template])
@pytest.mark.parametrize(
    ("image", "template", "options", "message"),
    [
        (noise((20, 20)), np.full((5, 5), 0.1), {}, "flat.*'ssd' or 'sad'"),
        (noise((20, 20, 3)), np.full((5, 5, 3), (1, 2, 3)), {}, "flat"),
        (noise((20, 20)), np.eye(5), {"mask": np.eye(5)}, "flat under its mask"),
        (noise((20, 20)), np.eye(5), {"mask": np.zeros((5, 5))}, "mask runs from 0 to 0"),
        (noise((20, 20)), np.eye(5), {"mask": -np.eye(5)}, "mask runs from -1"),
        (noise((20, 20)), np.eye(5), {"mask": np.ones((5, 4))}, r"mask has shape \(5, 4\)"),
        (noise((20, 20)), np.zeros((5, 5, 2)), {}, "alpha channel of template"),
        (noise((20, 20)), np.eye(5, 21), {}, r"\(5, 21\).*\(20, 20\)"),
        (noise((20, 20)), np.eye(30), {}, r"\(30, 30\).*\(20, 20\)"),
        (noise((20, 20, 3)), np.eye(5), {}, "both in colour"),
        (NAN, np.eye(5), {}, r"image holds nan at index \[3, 7\]"),
        (noise((20, 20)), NAN, {}, "template holds nan"),
        (noise((20, 20)), np.eye(5), {"method": "ncc"}, "method is 'ncc'"),
    ],
)
def test_bad_input_is_named(call, image, template, options, message):
    with pytest.raises(ValueError, match=message):
        call(image, template, **options)


def test_compare_needs_equal_sizes():
    with pytest.raises(ValueError, match=r"\(4, 4\).*\(3, 3\)"):
        vl.compare(np.eye(4), np.eye(3))
