"""The contract that every method of `vislib.track` meets."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest

import vislib as vl
from vislib.tracking import METHODS
from vislib.tracking.running import tracker_factory

pytestmark = pytest.mark.parametrize("method", METHODS)


@cache
def scene(**dials):
    return vl.data.moving_target(**{"frames": 16, "speed": 2.0, **dials})


@cache
def usual_track(method):
    return vl.track(scene().frames, scene().boxes[0], method)


def textured(size, colour, seed):
    """Blotches of one colour, lighter and darker."""
    blotches = np.random.default_rng(seed).uniform(0.45, 1, (size[0] // 4, size[1] // 4))
    smooth = vl.image.sample_box(blotches, (0, 0, *blotches.shape[::-1]), size)
    return (smooth * colour).astype(np.uint8)


def stage(x, y=44, *, shown=True):
    """A 32 × 32 orange target, which may hang over any border, on a 160 × 120 blue ground."""
    canvas = np.pad(textured((120, 160), (50, 90, 150), 1), [(200, 200), (200, 200), (0, 0)])
    if shown:
        canvas[200 + y : 232 + y, 200 + x : 232 + x] = textured((32, 32), (255, 170, 40), 2)
    return canvas[200:320, 200:360].copy()


def assert_well_formed(track, frames, box):
    count = len(frames)
    assert track.boxes.shape == (count, 4)
    assert track.confidence.shape == track.lost.shape == track.times.shape == (count,)
    np.testing.assert_array_equal(track.boxes[0], box)
    assert np.isfinite(track.boxes).all()
    assert (track.boxes[:, 2:] > 0).all()
    assert ((track.confidence >= 0) & (track.confidence <= 1)).all()


def assert_same(first, second):
    np.testing.assert_array_equal(first.boxes, second.boxes)
    np.testing.assert_array_equal(first.confidence, second.confidence)
    np.testing.assert_array_equal(first.lost, second.lost)


def assert_follows(track, truth):
    assert vl.overlap(track.boxes, truth).min() > 0.5
    assert not track.lost.any()


def test_follows_a_target_in_colour(method):
    assert_well_formed(usual_track(method), scene().frames, scene().boxes[0])
    assert_follows(usual_track(method), scene().boxes)


GREY = {
    "uint8": lambda grey: grey.astype(np.uint8),
    "one channel": lambda grey: grey.astype(np.uint8)[..., None],
    "three equal channels": lambda grey: np.dstack([grey.astype(np.uint8)] * 3),
    "12 bits in uint16": lambda grey: (16 * grey).astype(np.uint16),
    "faint on a high offset": lambda grey: (60000 + grey).astype(np.uint16),
    "signed": lambda grey: (8 * grey - 1000).astype(np.int16),
    "tiny floats": lambda grey: 1e-6 * grey,
}


@pytest.mark.parametrize("form", GREY)
def test_follows_a_target_in_grey(method, form):
    truth = [(30 + 2 * t, 30 + t, 32, 32) for t in range(16)]
    frames = [GREY[form](vl.image.to_grey(stage(x, y))) for x, y, _, _ in truth]
    assert_follows(vl.track(frames, truth[0], method), truth)


def read_only(frame):
    frame = frame.copy()
    frame.flags.writeable = False
    return frame


SAME_PICTURE = {
    "uint16": lambda frame: frame.astype(np.uint16) * 257,
    "big-endian": lambda frame: (frame.astype(np.uint16) * 257).astype(">u2"),
    "int64": lambda frame: frame.astype(np.int64),
    "float 0 to 1": lambda frame: frame / 255,
    "float 0 to 255": lambda frame: frame.astype(np.float32),
    "column-major": np.asfortranarray,
    "negative strides": lambda frame: frame[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1],
    "with alpha": lambda frame: np.dstack([frame, np.full(frame.shape[:2], 255, np.uint8)]),
    "read-only": read_only,
}


@pytest.mark.parametrize("form", SAME_PICTURE)
def test_the_form_of_the_array_changes_nothing(method, form):
    frames = map(SAME_PICTURE[form], scene().frames)
    assert_same(vl.track(frames, scene().boxes[0], method), usual_track(method))


@pytest.mark.parametrize("channels", [slice(None), 0], ids=["colour", "grey"])
def test_inputs_are_unchanged_and_one_buffer_may_be_reused(method, channels):
    frames, box = scene().frames[..., channels].copy(), scene().boxes[0].copy()
    expected = vl.track(frames, box, method)
    np.testing.assert_array_equal(frames, scene().frames[..., channels])
    np.testing.assert_array_equal(box, scene().boxes[0])

    def camera():
        buffer = np.empty_like(frames[0])
        for frame in frames:
            buffer[:] = frame
            yield buffer

    assert_same(vl.track(camera(), box, method), expected)


@pytest.mark.parametrize("instead", ["background", "black", "white"])
def test_a_target_that_vanishes_is_lost_and_the_model_is_not_spoilt(method, instead):
    empty = {"background": stage(0, shown=False), "black": 0, "white": 255}[instead]
    frames = np.array([stage(64)] * 46)
    frames[6:36] = empty
    box = (64, 44, 32, 32)
    track = vl.track(frames, box, method)
    assert_well_formed(track, frames, box)
    assert not track.lost[:6].any()
    assert track.lost[8:36].all()
    assert track.confidence[8:36].max() < track.confidence[1:6].min()
    assert not track.lost[-3:].any()
    assert vl.overlap(track.boxes[-1], box) > 0.6


@pytest.mark.parametrize("step", [(4, 0), (-4, 0), (0, 4), (-3, -3)], ids=str)
def test_a_target_that_leaves_is_lost(method, step):
    frames = [stage(64 + step[0] * t, 44 + step[1] * t) for t in range(36)]
    track = vl.track(frames, (64, 44, 32, 32), method)
    assert_well_formed(track, frames, (64, 44, 32, 32))
    assert not track.lost[:8].any()
    assert track.lost[-6:].all()
    assert vl.overlap(track.boxes[-1], (-64, -64, 288, 248)) > 0


@pytest.mark.parametrize(("start", "step"), [((-8, 44), (2, 0)), ((134, 94), (-2, -1))], ids=str)
def test_a_box_that_starts_partly_outside_is_followed(method, start, step):
    truth = [(start[0] + step[0] * t, start[1] + step[1] * t, 32, 32) for t in range(20)]
    frames = [stage(x, y) for x, y, _, _ in truth]
    track = vl.track(frames, truth[0], method)
    assert_well_formed(track, frames, truth[0])
    assert vl.overlap(track.boxes[-1], truth[-1]) > 0.5
    assert not track.lost[-1]


@pytest.mark.parametrize(
    "box",
    [
        (160, 10, 20, 20),
        (-20, 10, 20, 20),
        (10, 500, 20, 20),
        (10, 10, 0, 20),
        (10, 10, 20, -5),
        (np.nan, 10, 20, 20),
        (10, 10, 20),
    ],
    ids=str,
)
def test_a_box_that_is_outside_or_empty_is_an_error(method, box):
    with pytest.raises(ValueError, match="box"):
        tracker_factory(method)(stage(64), box)


@pytest.mark.parametrize(
    "box",
    [
        (70, 50, 1, 1),
        (159, 119, 1, 1),
        (70.5, 50.5, 2, 3),
        (0, 60, 160, 1),
        (80, 0, 2, 120),
        (0, 0, 160, 120),
        (-31, -31, 32, 32),
        (-1000, -1000, 2500, 2500),
    ],
    ids=str,
)
def test_extreme_boxes_give_well_formed_tracks(method, box):
    frames = [stage(64 + 2 * t) for t in range(5)]
    assert_well_formed(vl.track(frames, box, method), frames, box)


@pytest.mark.parametrize("shape", [(1, 1), (2, 3, 3), (1, 40, 3), (40, 1)], ids=str)
def test_tiny_frames_give_well_formed_tracks(method, shape):
    frames = list(np.random.default_rng(0).integers(0, 256, (4, *shape), np.uint8))
    box = (0, 0, min(shape[1], 8), min(shape[0], 8))
    assert_well_formed(vl.track(frames, box, method), frames, box)


@pytest.mark.parametrize("value", [np.uint8(0), np.uint8(128), np.float32(0.5)], ids=repr)
def test_flat_frames_give_no_reason_to_move(method, value):
    frames, box = np.full((12, 120, 160, 3), value), (64, 44, 32, 32)
    track = vl.track(frames, box, method)
    assert_well_formed(track, frames, box)
    assert ((vl.overlap(track.boxes, box) > 0.5) | track.lost).all()


@pytest.mark.parametrize("noise", [0.0, 3.0])
def test_a_still_scene_does_not_drift(method, noise):
    still = scene(frames=80, speed=0.0, noise=noise)
    track = vl.track(still.frames, still.boxes[0], method)
    assert_follows(track, still.boxes)
    early, late = track.boxes[15:30].mean(axis=0), track.boxes[-15:].mean(axis=0)
    assert vl.overlap(early, late) > 0.9
    assert np.hypot(*(track.centres[-15:].mean(axis=0) - track.centres[0])) < 4


ROUGH = {
    "tight": lambda box: box.scaled(0.8),
    "loose": lambda box: box.scaled(1.2),
    "to the right": lambda box: box._replace(x=box.x + box.width / 5),
    "too high": lambda box: box._replace(y=box.y - box.height / 5),
}


@pytest.mark.parametrize("fault", ROUGH)
def test_a_rough_box_is_followed_and_gets_little_worse(method, fault):
    clip = scene(frames=80, speed=3.0)
    track = vl.track(clip.frames, ROUGH[fault](vl.Box(*clip.boxes[0])), method)
    overlaps = vl.overlap(track.boxes, clip.boxes)
    assert overlaps.min() > 0.75 * overlaps[0]
    assert not track.lost.any()


@cache
def carton():
    return list(vl.data.clip("box"))


@pytest.mark.parametrize("box", [(350, 60, 200, 150), (337, 67, 216, 136)], ids=str)
def test_a_tight_box_does_not_shrink_onto_a_spot_of_the_carton(method, box):
    track = vl.track(carton(), box, method)
    assert track.boxes[:, 2:].prod(axis=1).min() > 0.4 * box[2] * box[3]


@pytest.mark.parametrize("ground", ["coffee", "astronaut", "chelsea"])
def test_a_target_that_leaves_a_ground_of_its_own_colours_is_lost(method, ground):
    canvas = np.pad(vl.data.photo(ground)[60:240, 100:340], [(0, 0), (0, 200), (0, 0)])
    frames = np.array([canvas] * 70)
    for t, frame in enumerate(frames):
        frame[70:102, 150 + 3 * t : 182 + 3 * t] = textured((32, 32), (255, 170, 40), 2)
    track = vl.track(frames[:, :, :240], (150, 70, 32, 32), method)
    assert track.lost[-25:].all()


def test_doubt_is_low_on_the_target(method):
    assert max(estimate.doubt for estimate in usual_track(method).estimates[1:]) < 0.1


def test_a_frame_of_another_size_is_an_error(method):
    tracker = tracker_factory(method)(stage(64), (64, 44, 32, 32))
    with pytest.raises(ValueError, match="shape"):
        tracker.update(stage(64)[:100])


def test_recording_changes_nothing_and_results_can_be_pickled(method):
    recorded = vl.track(scene().frames, scene().boxes[0], method, record=True)
    copy = pickle.loads(pickle.dumps(recorded))
    assert_same(copy, usual_track(method))
    assert copy.estimates[1].steps is not None
    assert usual_track(method).estimates[1].steps is None


def test_every_run_is_the_same_even_in_threads_side_by_side(method):
    def run(seed):
        return vl.track(scene(rng=seed).frames, scene(rng=seed).boxes[0], method)

    alone = [run(seed) for seed in range(2)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(run, [0, 1, 0, 1]))
    for first, second in zip(together, alone * 2, strict=True):
        assert_same(first, second)


@pytest.mark.parametrize(("hidden", "seed"), [(3, 2), (6, 0), (6, 2), (6, 3)])
def test_a_passing_occluder_is_reported_and_not_followed(method, hidden, seed):
    scene = vl.data.moving_target(occlusion=hidden, rng=seed)
    result = vl.track(scene.frames, scene.boxes[0], method)
    assert result.lost[scene.visible == 0].all()
    assert result.lost[-1] or vl.overlap(result.boxes[-1], scene.boxes[-1]) > 0.5
