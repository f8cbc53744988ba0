import numpy as np
import pytest

import vislib as vl
from vislib.density import colour_histogram
from vislib.tracking import ColourLayout, ParticleTracker


def overlaps(scene, **options):
    track = vl.track(scene.frames, scene.boxes[0], "particle", **options)
    return vl.overlap(track.boxes, scene.boxes), track


@pytest.mark.parametrize("channels", [slice(None), slice(1)], ids=["colour", "grey"])
def test_layout_similarity_is_the_mean_of_the_cells_coefficients(channels):
    frame = vl.data.photo("astronaut")[:120, 150:300, channels].copy()
    layout = ColourLayout(frame, vl.Box(40, 30, 32, 28))
    cells = [(40 + 8 * j, 30 + 7 * i, 8, 7) for i in range(4) for j in range(4)]
    targets = [colour_histogram(frame, cell, bins=8, soft=True).ravel() for cell in cells]
    np.testing.assert_allclose(layout.targets, targets, atol=1e-6)

    boxes = np.random.default_rng(0).uniform((-20, -20, 2, 2), (150, 120, 70, 70), (30, 4))
    for (x, y, w, h), found in zip(boxes, layout.similarity(frame, boxes), strict=True):
        along = (np.arange(12) + 0.5) / 12
        xs, ys = np.clip(x + w * along, 0, 149), np.clip(y + h * along, 0, 119)
        patch = frame[np.ix_(ys.astype(int), xs.astype(int))]
        parts = [(3 * j, 3 * i, 3, 3) for i in range(4) for j in range(4)]
        candidates = [colour_histogram(patch, part, bins=8).ravel() for part in parts]
        assert found == pytest.approx(
            np.sqrt(np.multiply(candidates, targets)).sum() / 16, abs=1e-5
        )


@pytest.mark.parametrize("speed", [0, 3, 8])
@pytest.mark.parametrize("seed", range(3))
def test_finds_the_target_again_after_12_hidden_frames(speed, seed):
    scene = vl.data.moving_target(frames=50, occlusion=12, speed=speed, noise=3, rng=seed)
    found, track = overlaps(scene, rng=seed)
    assert track.lost[scene.visible == 0].all()
    assert not track.lost[-10:].any()
    assert found[-10:].min() > 0.7


def test_the_box_shrinks_with_a_car_that_drives_away():
    track = vl.track(vl.data.clip("car"), vl.data.start_box("car"), "particle")
    assert track.boxes[-1, 2] < 70


def test_finds_a_small_target_on_the_other_side_of_a_large_frame():
    frames = np.full((40, 360, 480, 3), (40, 70, 120), np.uint8)
    patch = vl.data.photo("astronaut")[330:410:4, 130:210:4]
    frames[:5, 60:80, 60:80] = frames[17:, 200:220, 260:280] = patch
    track = vl.track(frames, (60, 60, 20, 20), "particle")
    assert track.lost[5:17].all()
    assert vl.overlap(track.boxes[-1], (260, 200, 20, 20)) > 0.7


@pytest.mark.parametrize(
    "dials",
    [{"frames": 200}, {"scale": 1.8}, {"scale": 0.5}, {"light": 0.5}, {"distractors": 3}],
    ids=str,
)
def test_keeps_the_place_and_size_of_a_target_that_does_not_fill_its_box(dials):
    found, track = overlaps(vl.data.moving_target(**dials))
    assert found.min() > 0.75
    assert not track.lost.any()


@pytest.mark.parametrize(
    ("colours", "ground"),
    [
        ([(255, 0, 0)], 128),
        ([(255, 255, 255)], 0),
        (np.linspace((255, 8, 0), (255, 0, 8), 30), 128),
        ([(127, 200, 63), (128, 200, 64)], 30),
    ],
    ids=["red on grey", "white on black", "hue wraps", "bin edge"],
)
def test_flat_colours(colours, ground):
    frames = np.full((30, 100, 160, 3), ground, np.uint8)
    truth = [(20 + 3 * t, 40, 24, 24) for t in range(30)]
    for t, box in enumerate(truth):
        frames[t][vl.Box(*box).slices] = colours[t * len(colours) // 30]
    track = vl.track(frames, truth[0], "particle")
    assert vl.overlap(track.boxes, truth).min() > 0.7
    assert not track.lost.any()


def test_the_recorded_steps_are_what_gave_the_box():
    _, track = overlaps(vl.data.moving_target(frames=4), count=50, sharpness=20, record=True)
    estimate = track.estimates[-1]
    cloud, scores = estimate.steps.cloud, estimate.steps.scores
    np.testing.assert_allclose(cloud.weights, np.exp(20 * scores) / np.exp(20 * scores).sum())
    np.testing.assert_allclose(estimate.box.centre, cloud.mean[:2])
    np.testing.assert_allclose(vl.geometry.centres(estimate.steps.boxes), cloud.particles[:, :2])
    assert estimate.confidence == scores.max()


def test_the_seed_matters_and_one_particle_is_allowed():
    scene = vl.data.moving_target(frames=12, occlusion=4)
    assert not np.array_equal(overlaps(scene, rng=1)[0], overlaps(scene, rng=2)[0])
    assert np.isfinite(overlaps(scene, count=1)[0]).all()


@pytest.mark.parametrize("name", ["count", "noise", "sharpness", "learning_rate", "resampling"])
def test_bad_options_are_named(name):
    with pytest.raises(ValueError, match=name):
        ParticleTracker(np.zeros((20, 20)), (5, 5, 8, 8), **{name: -1})


def test_a_box_scores_the_same_alone_and_among_thousands():
    scene = vl.data.moving_target(frames=2)
    layout = ColourLayout(scene.frames[0], vl.Box(*scene.boxes[0]))
    boxes = scene.boxes[0] + np.random.default_rng(0).normal(0, 6, (2300, 4))
    alone = [layout.similarity(scene.frames[1], box)[0] for box in boxes[::23]]
    np.testing.assert_allclose(layout.similarity(scene.frames[1], boxes)[::23], alone, atol=1e-6)
