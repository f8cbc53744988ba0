from dataclasses import FrozenInstanceError

import numpy as np
import pytest
from scipy import ndimage, optimize

import vislib as vl
from vislib import parallel
from vislib.data import shifted_pair, texture
from vislib.flow import HornSchunck, Variational, endpoint_error
from vislib.flow._fast.cubic import warp_planes
from vislib.flow._fast.geodesic import spread_nearest
from vislib.flow._fast.motion_tensor import motion_tensor
from vislib.flow._fast.relaxation import relax
from vislib.flow._fast.weighted_median import weighted_median
from vislib.flow.variational.levels import slopes

methods = pytest.mark.parametrize("method", ["horn-schunck", "variational"])
SHIFT = (6.5, -3)


def moved(shape=(96, 120), shift=SHIFT):
    return shifted_pair(texture(shape), shift)


def error(flow, truth=SHIFT):
    return endpoint_error(flow, np.broadcast_to(truth, flow.vectors.shape))


def sliding_square(shift, side, shape=(160, 224)):
    """A reddish square slides over a still background. Also returns the square's place."""
    first = texture((*shape, 3), sigma=1.5)
    second, truth = first.copy(), np.zeros((*shape, 2))
    square = np.s_[50 : 50 + side, 40 : 40 + side]
    first[square] = texture((side, side, 3), rng=1) + np.array([90, -40, -40])
    second[50 + shift[1] :, 40 + shift[0] :][:side, :side] = first[square]
    truth[square] = shift
    return first, second, truth, square


def constraint(first, second):
    unit = np.mean([np.hypot(*np.gradient(frame)) for frame in (first, second)])
    I_y, I_x = np.gradient((first + second) / 2 / unit)
    return I_x, I_y, (second - first) / unit


def test_one_level_and_one_warp_is_the_textbook_iteration():
    pair = moved(shift=(0.5, -0.3))
    I_x, I_y, I_t = constraint(*pair)
    u = v = np.zeros_like(I_t)
    cross = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]) / 4
    for _ in range(7):
        u, v = (ndimage.convolve(f, cross, mode="nearest") for f in (u, v))
        step = (I_x * u + I_y * v + I_t) / (4 * 3 + I_x**2 + I_y**2)
        u, v = u - I_x * step, v - I_y * step
    flow = vl.optical_flow(*pair, "horn-schunck", levels=1, warps=1, iterations=7, smoothness=3)
    np.testing.assert_allclose(flow.vectors, np.dstack([u, v]), atol=1e-4)


def test_the_iteration_ends_at_the_minimum_of_the_energy():
    pair = texture((7, 9)), texture((7, 9), rng=1)
    I_x, I_y, I_t = constraint(*pair)

    def terms(values):
        u, v = field = values.reshape(2, 7, 9)
        smooth = (2**0.5 * np.diff(field, axis=axis) for axis in (1, 2))
        return np.concatenate([I_x * u + I_y * v + I_t, *smooth], axis=None)

    best = optimize.least_squares(terms, np.zeros(126)).x.reshape(2, 7, 9)
    settings = HornSchunck(smoothness=2, iterations=2000, warps=1, levels=1)
    np.testing.assert_allclose(vl.optical_flow(*pair, settings).vectors, np.dstack(best), atol=1e-3)


@methods
def test_several_pixels_are_followed_and_recorded(method):
    flow = vl.optical_flow(*moved(), method, record=True)
    assert error(flow).mean() < 0.03
    assert flow.valid[8:, :-12].all()
    assert not flow.valid[:, -6:].any()
    assert flow.vectors.dtype == np.float32
    assert error(flow).mean() < np.hypot(*(flow.stages[0] - SHIFT).T).mean()
    np.testing.assert_array_equal(flow.stages[-1], flow.vectors)
    assert vl.optical_flow(*moved(), method).stages == ()


@methods
def test_scale_dtype_and_layout_do_not_matter(method):
    pair = [frame.clip(0, 255).astype(np.uint8) for frame in moved((64, 80, 3))]
    expected = vl.optical_flow(*pair, method).vectors
    for change in (
        lambda a: a * 1e-30,
        lambda a: a * 1e200,
        lambda a: a + 1e9,
        lambda a: np.asfortranarray(a.astype(">u2")),
        lambda a: np.dstack([a, a[..., 0]]),
    ):
        changed = [change(frame) for frame in pair]
        flow = vl.optical_flow(*changed, method)
        np.testing.assert_allclose(flow.vectors, expected, atol=0.02)
        np.testing.assert_array_equal(changed[0], change(pair[0]))


@methods
@pytest.mark.parametrize("shape", [(1, 1), (1, 70), (70, 1), (2, 2), (3, 90), (90, 5), (16, 17)])
def test_tiny_and_thin_pictures(method, shape):
    flow = vl.optical_flow(*(f[: shape[0], : shape[1]] for f in moved(shift=(0.5, 0))), method)
    assert flow.vectors.shape == (*shape, 2)
    assert np.isfinite(flow.vectors).all()
    assert (error(flow, (0.5, 0))[flow.valid] < 0.6).all()
    assert flow.valid.any() == (min(shape) > 2)


@methods
def test_flat_pictures_have_no_motion_to_trust(method):
    flow = vl.optical_flow(np.zeros((60, 70)), np.ones((60, 70)), method)
    assert abs(flow.vectors).max() < 1
    assert not flow.valid.any()


@methods
def test_a_flat_area_is_filled_in_but_not_valid(method):
    picture = texture((120, 120))
    picture[35:85, 35:85] = 128
    flow = vl.optical_flow(*shifted_pair(picture, (3, 2)), method)
    assert error(flow, (3, 2))[55:65, 55:65].max() < 0.3
    assert not flow.valid[55:65, 55:65].any()


@methods
def test_unrelated_pictures_stripes_and_repeats_are_not_valid(method):
    y, x = np.indices((160, 200))
    stripes = [np.sin((x - d) / 2 + y / 5) for d in (0, 2)]
    grid = [np.sin((x - d) * np.pi / 6) + np.sin(y * np.pi / 6) for d in (0, 9)]
    photos = [vl.data.photo(name)[:200, :240] for name in ("coffee", "astronaut")]
    for pair in stripes, grid, photos, (texture(), texture(rng=1)):
        assert vl.optical_flow(*pair, method).valid.mean() < 0.001


@pytest.mark.parametrize("side", [20, 24, 32])
def test_small_unrelated_pictures_do_not_pass_for_noisy_matches(side):
    photos = [vl.data.photo(name)[..., 1] for name in ("coffee", "astronaut")]
    for y, x in np.random.default_rng(0).integers(0, 350, (60, 2)):
        pair = (photo[y : y + side, x : x + side] for photo in photos)
        assert vl.optical_flow(*pair, "variational").valid.mean() < 0.1


@methods
@pytest.mark.parametrize("scattered", [False, True])
def test_masked_pixels_have_no_say_and_are_not_valid(method, scattered):
    pair, mask = moved((96, 120, 3)), np.zeros((96, 120, 3), bool)
    mask[np.random.default_rng(0).random((96, 120)) < 0.1 if scattered else np.s_[30:60, 40:80]] = 1
    one, other = (
        vl.optical_flow(*(np.ma.array(np.where(mask, hidden, f), mask=mask) for f in pair), method)
        for hidden in (np.nan, 1e6)
    )
    np.testing.assert_array_equal(one.vectors, other.vectors)
    assert error(one)[10:-2, 2:-10].max() < 0.3
    assert not one.valid[mask[..., 0]].any()
    assert one.valid.mean() > 0.6


@methods
def test_a_wholly_masked_frame_gives_nothing_valid(method):
    first, second = moved()
    flow = vl.optical_flow(first, np.ma.array(second, mask=True), method)
    assert np.isfinite(flow.vectors).all()
    assert not flow.valid.any()


def test_the_search_leaves_a_rightly_matched_pattern_alone():
    y, x = np.indices((200, 260))

    def board(x, y):
        squares = np.tanh(3 * np.sin(np.pi * x / 10)) * np.tanh(3 * np.sin(np.pi * y / 10))
        on_board = (abs(x - 130) < 80) & (abs(y - 100) < 60)
        return np.where(on_board, 128 + 80 * squares, 0.3 * texture(x.shape))

    flow = vl.optical_flow(board(x, y), board(x - 2, y + 1), "variational")
    assert error(flow, (2, -1))[50:150, 60:200].max() < 0.5


def test_heavy_noise_is_smoothed_and_still_valid():
    pair = np.random.default_rng(0).normal(moved((160, 200)), 30)
    flow = vl.optical_flow(*pair, "variational")
    assert error(flow).mean() < 0.3
    assert flow.valid.mean() > 0.6


def test_a_change_of_light():
    first, second = moved()
    assert error(vl.optical_flow(first, 0.4 * second + 30, "variational")).mean() < 0.03
    flow = vl.optical_flow(first, 0.9 * second, "horn-schunck")
    assert 0.3 < error(flow).mean() < 1.5
    assert not flow.valid[error(flow) > 1].any()


def test_a_robust_penalty_keeps_an_outline_sharp():
    *pair, truth, _ = sliding_square((3, 2), 60)
    bare = {"match": False, "occlusion": False, "weighted_median": False}
    quadratic, charbonnier, lorentzian = (
        error(vl.optical_flow(*pair, Variational(penalty=name, **bare)), truth).mean()
        for name in ("quadratic", "charbonnier", "lorentzian")
    )
    assert max(charbonnier, lorentzian) < 0.8 * quadratic
    assert error(vl.optical_flow(*pair, "variational"), truth).mean() < 0.5 * charbonnier


def test_matching_finds_what_is_small_and_fast():
    *pair, truth, square = sliding_square((70, 30), 56)
    flow = vl.optical_flow(*pair, "variational")
    assert np.median(error(flow, truth)[square]) < 0.1
    assert (error(flow, truth)[flow.valid] > 1).mean() < 0.002
    for lost in "robust", Variational(match=False):
        assert np.median(error(vl.optical_flow(*pair, lost), truth)[square]) > 50


@methods
def test_threads_do_not_change_the_result(method):
    pair, found = moved((330, 400, 3)), []
    for count in 1, 3:
        with parallel.threads(count):
            found.append(vl.optical_flow(*pair, method, warps=1, iterations=3).vectors)
    np.testing.assert_array_equal(*found)


@methods
@pytest.mark.parametrize("smoothness", [1e-6, 1e6])
def test_extreme_smoothness_stays_finite(method, smoothness):
    first, second = moved((60, 70))
    first[:30] = 0
    assert np.isfinite(vl.optical_flow(first, second, method, smoothness=smoothness).vectors).all()


@pytest.mark.parametrize(
    "method, options, words",
    [
        ("horn-schunck", {"window": 7}, "has no window"),
        ("variational", {"window": 7}, "has no window"),
        ("robust", {"smoothness": 1}, "has no smoothness.*'horn-schunck', 'variational'"),
        (vl.flow.Recipe(), {"warps": 1}, "has no warps"),
        ("variational", {"smoothness": 0}, "smoothness is 0"),
        ("horn-schunck", {"iterations": 0}, "iterations is 0"),
        ("horn-schunck", {"warps": 1.5}, "warps is 1.5"),
        ("variational", {"levels": 0}, "levels is 0"),
        ("brox", {}, "choose one of.*'variational'"),
    ],
)
def test_bad_options_are_named(method, options, words):
    with pytest.raises(ValueError, match=words):
        vl.optical_flow(*moved(), method, **options)


@methods
def test_volumes_and_unequal_shapes_are_refused(method):
    with pytest.raises(ValueError, match="for pictures only"):
        vl.volume_flow(*np.zeros((2, 9, 9, 9)), method)
    with pytest.raises(ValueError, match="same shape"):
        vl.optical_flow(np.zeros((9, 9, 3)), np.zeros((9, 8, 3)), method)


def test_settings_are_checked_and_frozen():
    with pytest.raises(ValueError, match="penalty is 'huber'"):
        Variational(penalty="huber")
    with pytest.raises(FrozenInstanceError):
        Variational().match = False


def test_cubic_warping_is_exact_on_a_parabola():
    y, x = np.indices((12, 14), np.float32)
    field = np.random.default_rng(0).uniform(-1, 1, (2, 12, 14)).astype(np.float32)
    (warped,), in_view = warp_planes((x * x + x * y)[None], field)
    x, y = x + field[0], y + field[1]
    np.testing.assert_allclose(warped[2:-3, 2:-3], (x * x + x * y)[2:-3, 2:-3], rtol=1e-5)
    np.testing.assert_array_equal(in_view, (abs(x - 6.5) <= 6.6) & (abs(y - 5.5) <= 5.6))


def test_relaxation_minimises_the_weighted_energy():
    rng = np.random.default_rng(0)
    first, warped, start = rng.normal(size=(3, 2, 6, 7)).astype(np.float32)
    trust, stiffness = rng.uniform(0.2, 2, (2, 6, 7)).astype(np.float32)
    I_y, I_x = np.gradient((first + warped) / 2, axis=(1, 2))
    np.testing.assert_allclose(slopes((first + warped) / 2), [*I_x, *I_y], atol=1e-6)

    def terms(values):
        field = values.reshape(2, 6, 7)
        du, dv = field - start
        data = (I_x * du + I_y * dv + warped - first) / np.sqrt(I_x**2 + I_y**2 + 0.1)
        down = np.diff(field, axis=1) * stiffness[:-1] ** 0.5
        across = np.diff(field, axis=2) * stiffness[:, :-1] ** 0.5
        return np.concatenate([data * np.sqrt(trust / 2), down, across], axis=None)

    found = relax(motion_tensor(first, warped, 0.1), trust, stiffness, start, start, 200)
    np.testing.assert_allclose(
        found.ravel(), optimize.least_squares(terms, np.zeros(84)).x, atol=1e-3
    )


def test_outlines_follow_the_picture():
    columns = np.tile(np.arange(30), (20, 1))
    wrong, right = (np.float32([columns >= edge] * 2) for edge in (12, 15))
    everywhere = np.ones((20, 30), np.float32)
    np.testing.assert_array_equal(weighted_median(wrong, 9 * right, everywhere, columns > 0), right)
    steps = np.float32([1 + 99 * (columns == 14), everywhere])
    np.testing.assert_array_equal(spread_nearest(wrong, abs(columns - 10) > 7, steps), right)
