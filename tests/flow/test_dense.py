import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
import skimage.data
from skimage.registration import optical_flow_ilk

import vislib as vl
from vislib import parallel
from vislib.data import shifted_pair, texture, warped_pair
from vislib.flow import RECIPES, Recipe, endpoint_error, solve_window

methods = pytest.mark.parametrize("method", RECIPES)
dimensions = pytest.mark.parametrize("n", [2, 3])
SHAPES = {2: (96, 120), 3: (36, 40, 44)}
FLOW = {2: vl.optical_flow, 3: vl.volume_flow}


def small_motion(n):
    return shifted_pair(texture(SHAPES[n]), (0.5, -0.3, 0.2)[:n])


@dimensions
def test_single_is_the_solver_in_every_window(n):
    first, second = small_motion(n)
    second[..., 25:] = texture(SHAPES[n], rng=1)[..., 25:]
    flow, slopes = FLOW[n](first, second, "single", window=7), vl.image.gradients(first)
    for where in np.random.default_rng(0).integers(1, 34, (30, n)):
        window = tuple(slice(max(i - 3, 0), i + 4) for i in where)
        solution = solve_window(slopes[window], (second - first)[window])
        assert flow.vectors[*where] == pytest.approx(solution.vector, rel=0.01, abs=0.01)
        assert flow.valid[*where] == solution.valid


@pytest.mark.parametrize(
    "method, options, reach",
    [
        ("single", {}, 0.5),
        ("iterative", {"levels": 1}, 2.5),
        ("iterative", {}, 12),
        ("robust", {}, 12),
    ],
)
def test_each_method_has_its_reach(method, options, reach):
    def error(shift):
        flow = vl.optical_flow(*shifted_pair(texture((160, 160)), (shift, 0)), method, **options)
        return np.median(endpoint_error(flow, (shift, 0)))

    assert error(reach) < 0.06
    assert reach > 10 or error(5 * reach) > 0.5


@pytest.mark.parametrize("name", ["camera", "astronaut", "gravel"])
def test_rotation_and_zoom_of_a_photograph(name):
    y, x = np.indices((256, 256)) - 128
    truth = np.dstack([0.02 * x - 0.04 * y + 6, 0.04 * x + 0.02 * y - 3])
    flow = vl.optical_flow(*warped_pair(vl.data.photo(name)[64:320, 128:384], truth))
    assert flow.valid.mean() > 0.6
    assert endpoint_error(flow, truth)[flow.valid].mean() < 0.1


def test_real_stereo_pair_beats_dis_and_flags_its_errors():
    *pair, disparity = skimage.data.stereo_motorcycle()
    truth = np.dstack([-disparity, np.zeros_like(disparity)])
    flow = vl.optical_flow(*pair)
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    theirs = dis.calc(*(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in pair), None)
    error = endpoint_error(flow, truth)
    assert np.nanmean(error) < np.nanmean(endpoint_error(theirs, truth))
    assert flow.valid[error > 3].mean() < 0.08 and flow.valid[error < 0.5].mean() > 0.65


def test_real_volume_beats_scikit_image():
    scan = vl.data.volume()[100:148, 40:88, 40:88]
    z, y, x = np.indices(scan.shape)
    truth = np.stack([2 * np.sin(z / 20), np.cos(x / 15) + 1, 1.5 * np.sin(y / 20)], -1)
    pair = warped_pair(scan, truth)
    theirs = np.moveaxis(optical_flow_ilk(*pair)[::-1], 0, -1)
    assert (
        endpoint_error(vl.volume_flow(*pair), truth).mean() < endpoint_error(theirs, truth).mean()
    )


@pytest.mark.parametrize("depth", [6, 12, 24])
def test_spacing_gives_lengths_in_its_own_unit(depth):
    pair = shifted_pair(texture((4 * depth + 8, 96, 96), sigma=3), (6, -4, 2))
    flow = vl.volume_flow(*(volume[8::4] for volume in pair), spacing=(0.5, 0.5, 2))
    assert flow.valid.mean() > 0.5
    assert np.median(endpoint_error(flow, (3, -2, 1))) < 0.15


@methods
@dimensions
@pytest.mark.parametrize("gain, offset", [(0.003, 0), (1e-60, 0), (1e200, 0), (1, 1e9), (-1, 0)])
def test_the_intensity_scale_changes_nothing(method, n, gain, offset):
    pair = small_motion(n)
    flow, scaled = FLOW[n](*pair, method), FLOW[n](*(gain * a + offset for a in pair), method)
    np.testing.assert_allclose(scaled.vectors, flow.vectors, atol=0.01)
    assert (scaled.valid == flow.valid).mean() > 0.999 and flow.valid.mean() > 0.9


@dimensions
@pytest.mark.parametrize("dtype", [">u2", "i4", "u8", "f4"])
def test_sixteen_bit_values_with_a_small_range(n, dtype):
    pair = [np.asfortranarray((60000 + 0.7 * a).astype(dtype)) for a in small_motion(n)]
    for frame in pair:
        frame.flags.writeable = False
    assert np.median(endpoint_error(FLOW[n](*pair), (0.5, -0.3, 0.2)[:n])) < 0.06


@methods
def test_a_hot_pixel_spoils_only_its_own_place(method):
    first, second = small_motion(2)
    first[5, 5] = second[5, 5] = 65535
    assert np.median(endpoint_error(vl.optical_flow(first, second, method), (0.5, -0.3))) < 0.06


def test_light_may_change_between_the_frames():
    first, second = shifted_pair(texture(), (1.5, 4))
    flow = vl.optical_flow(first, np.linspace(0.4, 0.9, 128) * second + 40)
    assert np.median(endpoint_error(flow, (1.5, 4))) < 0.05 and flow.valid.mean() > 0.85


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_colour_counts_by_its_brightness(channels):
    pair = small_motion(2)
    flow = vl.optical_flow(*(np.dstack([a] * channels) for a in pair))
    np.testing.assert_allclose(flow.vectors, vl.optical_flow(*pair).vectors, atol=1e-3)


@methods
@dimensions
@pytest.mark.parametrize("angle", [0, 0.5, np.pi / 2])
@pytest.mark.parametrize(
    "period, noise", [(6, 0), (13, 0), (13, 2), (50, 0), (np.inf, 0), (np.inf, 2)]
)
def test_stripes_and_flat_areas_are_not_valid(method, n, angle, period, noise):
    *_, y, x = np.indices(SHAPES[n])
    along, rng = x * np.cos(angle) + y * np.sin(angle), np.random.default_rng(0)
    pair = [rng.normal(128 + 60 * np.sin(2 * np.pi * (along - d) / period), noise) for d in (0, 1)]
    flow = FLOW[n](*pair, method)
    assert np.isfinite(flow.vectors).all() and flow.valid.mean() < 0.005


@pytest.mark.parametrize("angle", [0.2, 0.5, 1.0])
def test_jagged_stripes_and_ramps_are_not_valid(angle):
    y, x = np.indices((200, 200))
    along = x * np.cos(angle) + y * np.sin(angle)
    assert vl.optical_flow(np.sin(along / 2) > 0, np.sin((along - 1) / 2) > 0).valid.mean() < 0.05
    assert not vl.optical_flow(along, along).valid.any()


@methods
def test_a_flat_patch_in_a_texture_is_not_valid(method):
    picture = texture()
    picture[30:100, 30:100] = 77.7
    valid = vl.optical_flow(picture, np.roll(picture, 1, 1), method).valid
    assert not valid[50:80, 50:80].any() and valid[5:20, 10:-10].mean() > 0.95


def test_a_picture_repeated_along_z_is_not_valid():
    assert not vl.volume_flow(*(np.stack([a] * 20) for a in small_motion(2))).valid.any()


@methods
@dimensions
@pytest.mark.parametrize("sigma", [0, 1.5, 3])
def test_unrelated_and_blank_frames_are_not_valid(method, n, sigma):
    first, other = (texture(SHAPES[n], sigma=sigma, rng=seed) for seed in (0, 1))
    for second in other, 0 * other:
        flow = FLOW[n](first, second, method)
        assert np.isfinite(flow.vectors).all() and flow.valid.mean() < 0.01


def test_occluded_and_departing_pixels_are_not_valid():
    first, second = shifted_pair(texture((160, 200)), (10, 0))
    second[50:110, 70:130] = texture((60, 60), rng=1)
    valid = vl.optical_flow(first, second).valid
    assert not valid[50:110, 60:120].any() and not valid[:, 191:].any()
    assert valid[5:30, 5:180].all()


@methods
@pytest.mark.parametrize(
    "shape",
    [
        (1, 1),
        (1, 40),
        (40, 1),
        (2, 2),
        (7, 33),
        (15, 16),
        (1, 1, 1),
        (1, 20, 20),
        (20, 2, 17),
        (17, 31, 1),
    ],
)
def test_tiny_and_thin_inputs(method, shape):
    first, second = np.random.default_rng(0).random((2, *shape))
    flow = FLOW[len(shape)](first, second, method)
    assert flow.vectors.shape == (*shape, len(shape)) and flow.valid.shape == shape
    assert np.isfinite(flow.vectors).all()
    assert np.abs(FLOW[len(shape)](first, first, method).vectors).max() < 1e-4


def test_stages_end_at_the_answer():
    flow = vl.optical_flow(*shifted_pair(texture(), (8, 0)), levels=3, record=True)
    errors = [np.median(endpoint_error(stage, (8, 0))) for stage in flow.stages]
    assert len(errors) == 3 and errors[-1] < errors[0]
    np.testing.assert_array_equal(flow.stages[-1], flow.vectors)


@dimensions
def test_threads_change_nothing(n, monkeypatch):
    pair = texture(SHAPES[n]), np.roll(texture(SHAPES[n]), 3, 0) + texture(SHAPES[n], rng=1)
    alone = FLOW[n](*pair)
    monkeypatch.setattr(parallel, "worker_count", lambda size: 3)
    with ThreadPoolExecutor(2) as pool:
        for flow in pool.map(lambda _: FLOW[n](*pair), range(2)):
            np.testing.assert_array_equal(flow.vectors, alone.vectors)
            np.testing.assert_array_equal(flow.valid, alone.valid)


def test_a_volume_needs_little_more_memory_than_its_result():
    scan = vl.data.volume()[:128]
    vl.volume_flow(scan[:32], scan[:32])
    tracemalloc.start()
    vl.volume_flow(scan, scan)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 32 * scan.size  # the result takes 13 bytes a voxel


@pytest.mark.parametrize(
    "options",
    [{"method": "best"}, {"window": 8}, {"window": 1}, {"levels": 0}, {"iterations": 1.5}],
    ids=str,
)
@dimensions
def test_bad_options(n, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        FLOW[n](*small_motion(n), **options)


def test_bad_input():
    with pytest.raises(ValueError, match=r"\(4, 4\).*\(5, 5\)"):
        vl.optical_flow(np.eye(4), np.eye(5))
    with pytest.raises(ValueError, match=r"second holds nan at index \[0, 1\]"):
        vl.optical_flow([[0, 0]], [[0, np.nan]])
    with pytest.raises(ValueError, match="damping"):
        Recipe(damping=-1)
    for spacing in (1, 1), (1, 0, 1), (1, np.nan, 1), 2:
        with pytest.raises(ValueError, match="spacing"):
            vl.volume_flow(*small_motion(3), spacing=spacing)
