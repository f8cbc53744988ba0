"""The cases on which colour trackers usually go wrong, under default settings."""

import numpy as np
import pytest
from colour_scenes import box_round, oval, walk

import vislib as vl
from vislib.tracking.running import tracker_factory

pytestmark = pytest.mark.parametrize("method", ["mean-shift", "camshift"])


def assert_stays_on(method, frames, truth, least=0.75):
    track = vl.track(frames, truth[0], method)
    assert not track.lost.any()
    assert vl.overlap(track.boxes, truth).min() > least


@pytest.mark.parametrize("noise", [0, 6])
@pytest.mark.parametrize(
    ("colour", "ground"),
    [
        ((255, 0, 0), (128, 128, 128)),
        ((255, 255, 255), (0, 0, 0)),
        ((0, 0, 0), (255, 255, 255)),
        ((90, 0, 0), (255, 0, 0)),
        ((150, 150, 150), (110, 110, 110)),
        (200, 60),
        (100, 130),
    ],
    ids=str,
)
def test_targets_and_grounds_need_no_hue(method, colour, ground, noise):
    assert_stays_on(method, *walk([colour] * 30, ground=ground, noise=noise))


@pytest.mark.parametrize("frames", [2, 30], ids=["at once", "gradually"])
@pytest.mark.parametrize(
    ("start", "end"),
    [
        ((255, 8, 0), (255, 0, 8)),
        ((255, 0, 8), (255, 8, 0)),
        ((207, 47, 47), (208, 48, 48)),
        ((210, 50, 50), (205, 45, 45)),
        (207, 208),
        (194, 189),
    ],
    ids=str,
)
def test_a_colour_may_cross_the_end_of_the_hue_circle_or_a_bin_edge(method, start, end, frames):
    assert_stays_on(method, *walk([*np.linspace(start, end, frames), *[end] * 10]))


@pytest.mark.parametrize(
    ("start", "end"), [((230, 40, 40), (170, 30, 30)), ((60, 60, 200), (60, 130, 200)), (250, 190)]
)
def test_a_flat_colour_may_drift_through_several_bins(method, start, end):
    assert_stays_on(method, *walk(np.linspace(start, end, 60), ground=np.full(np.size(start), 90)))


@pytest.mark.parametrize("dials", [{"noise": 30.0}, {"noise": 60.0}, {"light": 0.4}], ids=str)
def test_heavy_noise_or_fading_light_is_no_loss(method, dials):
    scene = vl.data.moving_target(frames=40, **dials)
    assert_stays_on(method, scene.frames, scene.boxes, least=0.55)


@pytest.mark.parametrize("factor", [0.5, 2])
def test_the_box_follows_a_change_of_size(method, factor):
    scene = vl.data.moving_target(frames=80, speed=1.0, scale=factor)
    assert_stays_on(method, scene.frames, scene.boxes, least=0.65)


@pytest.mark.parametrize("looseness", [0.9, 1.6])
def test_a_tight_or_loose_box_keeps_its_fit(method, looseness):
    frames, truth = walk([(230, 30, 30)] * 40, noise=3)
    boxes = np.array([vl.Box(*box).scaled(looseness) for box in truth])
    assert_stays_on(method, frames, boxes, least=0.7)


def test_nothing_is_learnt_while_the_target_is_gone(method):
    tracker = tracker_factory(method)(oval((100, 70)), box_round((100, 70)))
    before = tracker.model.likelihood.copy()
    estimates = [tracker.update(oval((100, 70), colour=(20, 200, 20))) for _ in range(20)]
    assert all(e.lost and e.box == box_round((100, 70)) for e in estimates)
    np.testing.assert_array_equal(tracker.model.likelihood, before)
    back = tracker.update(oval((145, 40)))
    assert not back.lost
    assert vl.overlap(back.box, box_round((145, 40))) > 0.75


def test_a_target_is_found_again_after_it_was_hidden(method):
    scene = vl.data.moving_target(frames=50, occlusion=12)
    track = vl.track(scene.frames, scene.boxes[0], method)
    assert track.lost[scene.visible == 0].all()
    assert vl.overlap(track.boxes[-5:], scene.boxes[-5:]).min() > 0.7


@pytest.mark.parametrize("option", [{"bins": 1}, {"bins": 2.5}, {"learning_rate": 2}], ids=str)
def test_bad_options_are_named(method, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        tracker_factory(method)(oval((100, 70)), box_round((100, 70)), **option)
