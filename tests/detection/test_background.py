"""Background subtraction, on rendered scenes with exact masks."""

import tracemalloc
from functools import cache
from itertools import count, islice

import numpy as np
import pytest
from scipy import ndimage

import vislib as vl
from benchmarks import background_scenes
from benchmarks.background import f_measure
from vislib.detection import METHODS, GaussianMixture, RunningMedian, SelectiveGaussian
from vislib.detection._fast.masks import Regions, vote

scene = cache(background_scenes.scene)
pytestmark = pytest.mark.filterwarnings("error")


def masks(frames, *method, **options):
    return np.array(list(vl.subtract_background(frames, *method, **options)))


def noisy(view, length, noise=2):
    return view + np.random.default_rng(0).normal(0, noise, (length, *np.shape(view)))


@pytest.mark.parametrize("backdrop", background_scenes.DESIGN)
@pytest.mark.parametrize("trouble", sorted(set(background_scenes.TROUBLES) - {"waves"}))
def test_the_default_copes(trouble, backdrop):
    frames, truth = scene(trouble, backdrop)
    assert f_measure(masks(frames), truth) > 0.75


@pytest.mark.parametrize(
    ("part", "trouble"), [("ghosts", "ghost"), ("shadows", "shadow"), ("light", "switch")]
)
def test_each_part_earns_its_place(part, trouble):
    frames, truth = scene(trouble)
    without = masks(frames, SelectiveGaussian(**{part: False}))
    assert f_measure(masks(frames), truth) > f_measure(without, truth) + 0.05


def test_a_large_plain_grey_object_is_no_shadow():
    frames = noisy(np.full((90, 120), 200), 12)
    frames[8:, 20:70, 30:90] -= 50
    assert masks(frames)[-1, 20:70, 30:90].all()


def test_what_stops_stays_until_patience_ends_and_then_leaves_no_ghost():
    frames = noisy(vl.data.texture((60, 80)), 90)
    frames[10:70, 20:40, 20:40] = 400
    areas = masks(frames, SelectiveGaussian(patience=40)).sum(axis=(1, 2))
    assert (areas[10:50] == 400).all()
    assert not areas[52:70].any()
    assert not areas[80:].any()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "convert",
    [
        lambda f: (f.astype(np.uint16) * 16).astype(">u2"),
        lambda f: f / np.float32(255),
        lambda f: f * 1e-60,
        lambda f: f * 1e200,
        lambda f: np.asfortranarray(np.concatenate([f, f[..., :1]], axis=3)),
    ],
)
def test_scale_and_layout_do_not_matter(method, convert):
    frames = scene("none")[0][:50]
    found, usual = masks(convert(frames), method), masks(frames, method)
    assert np.count_nonzero(found != usual) < 0.02 * usual.sum()


@pytest.mark.parametrize("offset", [-120, 30_000, 1e12])
def test_a_pedestal_hides_nothing(offset):
    frames, truth = scene("none", "brick")
    assert f_measure(masks(frames + float(offset)), truth) > 0.8


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(1, 1), (2, 9), (9, 2, 3), (48, 64)])
def test_a_still_view_has_no_foreground(method, shape):
    for view in np.zeros(shape), np.full(shape, 0.3), np.random.default_rng(0).random(shape):
        assert not masks([view] * 8, method).any()
    assert not list(vl.subtract_background([], method))


@pytest.mark.parametrize("method", METHODS)
def test_masked_values_are_never_used(method):
    frames, truth = scene("none")
    hidden = np.zeros(frames.shape, bool)
    hidden[:, :, :15] = hidden[:8, :, 100:] = hidden[60:70, 40:80] = hidden[[0, 90]] = True
    one, other = (
        np.ma.array(list(vl.subtract_background(np.ma.array(filled, mask=hidden), method)))
        for filled in (np.where(hidden, np.nan, frames), np.where(hidden, 1e9, frames))
    )
    assert np.array_equal(one.mask, hidden[..., 0])
    assert np.array_equal(one.data, other.data)
    assert f_measure(one.data, truth & ~one.mask) > f_measure(masks(frames, method), truth) - 0.05


def test_it_is_lazy_and_its_memory_is_flat():
    frames, read = noisy(vl.data.texture((60, 80)), 10), count()
    found = vl.subtract_background(frames[i % 10] for i in read)
    assert next(found).dtype == bool
    assert next(read) == 1
    list(islice(found, 10))
    tracemalloc.start()
    for _ in islice(found, 300):
        pass
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 300 * 60 * 80 / 3


def test_a_model_starts_from_the_empty_scene_that_it_was_shown():
    empty = vl.data.texture((60, 80))
    model, frame = SelectiveGaussian(), empty.copy()
    model.update(empty)
    frame[20:40, 20:40] = 400
    assert masks([frame] * 20, model)[[0, -1]].sum() == 800
    np.testing.assert_allclose(model.background, empty, rtol=1e-4)


def test_the_median_ignores_what_is_there_less_than_half_the_time():
    view = vl.data.texture((30, 40))
    frames, model = noisy(view, 200), RunningMedian()
    frames[1::4, :10] += 500
    masks(frames, model)
    assert abs(model.background - view).mean() < 1


def test_the_mixture_learns_each_state_and_its_share():
    frames, model = noisy(vl.data.texture((30, 40)), 300), GaussianMixture(prior=0)
    frames[:, 5, 5] = 100 + 100 * (np.arange(300) % 3 == 2) + noisy(0, 300)
    assert not masks(frames, model)[-30:, 5, 5].any()
    np.testing.assert_allclose(model.means[:2, 5, 5], [100, 200], atol=1)
    np.testing.assert_allclose(model.weights[:2, 5, 5], [2 / 3, 1 / 3], atol=0.05)
    np.testing.assert_allclose(model.weights.sum(axis=0), 1, rtol=1e-5)
    assert 2 < model.deviations[0, 5, 5] < 4


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("speed", [0.3, 3])
def test_a_moving_camera_is_refused(method, speed):
    photo = vl.data.photo("camera")[100:300]
    frames = (vl.warp(photo, [[1, 0, -speed * t], [0, 1, 0]])[:, :240] for t in range(80))
    with pytest.warns(UserWarning, match="starts again"), pytest.raises(ValueError, match="moving"):
        masks(frames, method)


@pytest.mark.parametrize("before", ["knock", "cut"])
def test_it_warns_and_starts_again_when_the_view_changes_once(before):
    frames, truth = scene("none")
    other = {"knock": np.roll(frames[0], 5, axis=1), "cut": frames[0, ::-1, ::-1]}
    frames = frames.copy()
    frames[:4] = other[before]
    with pytest.warns(UserWarning, match="at frame 4"):
        found = masks(frames)
    assert not found[:6].any()
    assert f_measure(found, truth) > 0.85


def test_black_frames_at_the_start_do_no_harm():
    frames, truth = scene("none")
    assert f_measure(masks([0 * frames[0]] * 4 + list(frames[4:])), truth) > 0.85


def test_one_level_on_a_blank_view_is_rounding():
    frames = np.full((6, 48, 64), 200, np.uint8)
    frames[3:, 8:24, 8:24] += 1
    frames[3:, 30:40, 40:50] += 4
    assert masks(frames)[-1].sum() == 100


def test_a_lamp_on_part_of_the_view_is_no_object():
    frames = noisy(vl.data.texture((120, 160)), 30)
    frames[20:] *= 1 + 0.6 * np.exp(-(np.hypot(*np.indices((120, 160)) - 50) ** 2) / 600)
    assert masks(frames)[20:].mean() < 0.005


def test_a_camouflaged_object_leaves_no_trail():
    frames = noisy(np.full((60, 120), 100.0), 90)
    frames[:, 22:38, 20:36] += vl.data.texture((16, 16), sigma=0.5) * 2 - 256
    frames[:, :, 100:] += 100
    frames[20:50, 10:50, 10:50] = 100
    assert not masks(frames)[65:].any()


@pytest.mark.parametrize("photons", [0.05, 0.5, 3])
def test_counts_of_a_few_photons(photons):
    light = np.full((30, 60, 80), float(photons))
    light[10:, 20:32, 30:42] += 20
    assert masks(np.random.default_rng(0).poisson(light))[-1].sum() == pytest.approx(144, abs=15)


def test_the_only_thing_in_view_is_not_taken_for_a_moving_camera():
    frames = noisy(np.full((120, 160), 20), 60)
    for t, frame in enumerate(frames):
        frame[45:75, 10 + 2 * t : 40 + 2 * t] = vl.data.texture((30, 30))
    assert masks(frames)[-1].sum() == pytest.approx(900, rel=0.1)


@pytest.mark.parametrize(
    ("frames", "method", "words"),
    [
        ("clip.mp4", "median", "read_video"),
        (np.zeros((9, 9, 3)), "median", "one picture"),
        ([np.eye(9), np.eye(8)], "mixture", "one size"),
        ([np.eye(9), np.full((9, 9), np.nan)], "selective", "holds nan"),
        ([], "knn", "method is 'knn'"),
    ],
)
def test_bad_input(frames, method, words):
    with pytest.raises(ValueError, match=words):
        masks(frames, method)


@pytest.mark.parametrize("shape", [(1, 1), (3, 8), (40, 1), (31, 47)])
def test_the_mask_kernels_agree_with_scipy(shape):
    mask = np.random.default_rng(1).random(shape) < 0.55
    assert np.array_equal(vote(mask, 13, 13), ndimage.median_filter(mask, 5, mode="nearest"))
    labels, regions, first = ndimage.label(mask)[0], Regions(mask), np.zeros_like(mask)
    assert np.array_equal(regions.areas, np.bincount(labels.ravel())[1:])
    regions.paint(first, np.arange(regions.count) == 0)
    assert np.array_equal(first, labels == 1)
