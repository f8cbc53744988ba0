"""What the Lucas-Kanade tracker does beyond the contract of every tracker."""

import numpy as np
import pytest

import vislib as vl
from vislib.tracking import LucasKanadeTracker
from vislib.tracking.median_flow import median_motion


def run(scene, **options):
    return vl.track(scene.frames, scene.boxes[0], "lucas-kanade", **options)


@pytest.mark.parametrize(
    "dials",
    [{"scale": 1.6}, {"scale": 0.6}, {"speed": 25.0}, {"light": 0.3}, {"noise": 12}],
    ids=str,
)
def test_follows_size_speed_light_and_noise(dials):
    scene = vl.data.moving_target(frames=40, **dials)
    track = run(scene)
    assert vl.overlap(track.boxes, scene.boxes).min() > 0.8
    assert not track.lost.any()


@pytest.mark.parametrize("side", [12, 60, 300])
def test_small_and_large_targets_are_placed_to_a_fraction_of_a_pixel(side):
    picture = vl.data.texture((400, 400), sigma=max(side / 30, 1.5))
    frames = [vl.data.shifted_pair(picture, (1.3 * t, -0.7 * t))[1] for t in range(5)]
    track = vl.track(frames, (50, 50, side, side), "lucas-kanade")
    np.testing.assert_allclose(track.boxes[-1], (55.2, 47.2, side, side), atol=0.2 + side / 300)


def test_a_plain_square_is_followed_by_its_outline():
    frames = np.zeros((10, 100, 120), np.uint8)
    for t, frame in enumerate(frames):
        frame[30 + t : 60 + t, 20 + 3 * t : 50 + 3 * t] = 200
    track = vl.track(frames, (20, 30, 30, 30), "lucas-kanade")
    assert vl.overlap(track.boxes[-1], (47, 39, 30, 30)) > 0.85


def test_recorded_points_move_with_the_target():
    scene = vl.data.moving_target(frames=2, speed=6.0)
    steps = run(scene, record=True).estimates[1].steps
    moves = (steps.after - steps.before)[steps.trusted]
    assert 15 <= len(moves) <= 25
    assert np.abs(moves - (scene.boxes[1] - scene.boxes[0])[:2]).max() < 0.5


def test_the_median_ignores_a_fifth_of_the_points():
    rng = np.random.default_rng(0)
    before = rng.uniform(-20, 20, (30, 2))
    after = 0.9 * before + (2, -3)
    after[:6] = rng.uniform(-50, 50, (6, 2))
    shift, growth = median_motion(before, after)
    assert (*shift, growth) == pytest.approx((2, -3, 0.9))


def test_the_learning_rate():
    scene = vl.data.moving_target(frames=2, light=0.5)
    means = []
    for rate in (0, 0.5, 1):
        tracker = LucasKanadeTracker(scene.frames[0], scene.boxes[0], learning_rate=rate)
        before = tracker.model.mean()
        tracker.update(scene.frames[1])
        means.append(tracker.model.mean() / before)
    assert means == pytest.approx([1, 0.75, 0.5], abs=0.02)
    with pytest.raises(ValueError, match="learning_rate"):
        LucasKanadeTracker(scene.frames[0], scene.boxes[0], learning_rate=2)
