"""The template, correlation and fused trackers on the cases that defeat simpler ones."""

import numpy as np
import pytest

import vislib as vl
from vislib.exercises import check

ALL = pytest.mark.parametrize("method", ["template", "correlation", "fused"])
FILTERS = pytest.mark.parametrize("method", ["correlation", "fused"])
GROUND = vl.data.photo("rocket")[60:300, :320]
TARGET = vl.data.photo("astronaut")[300:428:4, 100:228:4]
WALL = vl.data.photo("brick")[:240, :45, None]


def stage(x, y=100):
    """The 32 × 32 target on a photograph. It may hang over a border."""
    canvas = np.pad(GROUND, [(100, 100), (100, 100), (0, 0)])
    canvas[100 + y : 132 + y, 100 + x : 132 + x] = TARGET
    return canvas[100:-100, 100:-100]


def plain(colours, ground):
    frames = np.full((len(colours), 120, 160, 3), ground, np.uint8)
    boxes = np.array([(30 + 2 * t, 30 + t, 24, 24) for t in range(len(colours))])
    for frame, box, colour in zip(frames, boxes, colours, strict=True):
        frame[vl.Box(*box).slices] = colour
    return frames, boxes


PLAIN = {
    "red on grey": ([(255, 0, 0)] * 30, 128),
    "white on black": ([255] * 30, 0),
    "black on white": ([0] * 30, 255),
    "red on an equally bright grey": ([(255, 0, 0)] * 30, 76),
    "red drifts through hue zero": (np.linspace((255, 8, 0), (255, 0, 8), 30), 128),
    "a colour crosses bin edges": (np.linspace((120, 200, 30), (160, 180, 50), 30), 60),
}


@ALL
@pytest.mark.parametrize("case", PLAIN)
def test_plain_targets_are_followed(method, case):
    frames, boxes = plain(*PLAIN[case])
    track = vl.track(frames, boxes[0], method)
    assert vl.overlap(track.boxes, boxes).min() > 0.8
    assert not track.lost.any()


@ALL
def test_positions_lie_between_pixels_and_dimming_does_not_matter(method):
    scene = vl.data.moving_target(frames=30, speed=2.3, light=0.4)
    track = vl.track(scene.frames, scene.boxes[0], method)
    assert np.hypot(*(track.centres - vl.geometry.centres(scene.boxes)).T).mean() < 0.8


@FILTERS
@pytest.mark.parametrize("scale", [0.5, 2.0])
def test_the_box_follows_the_size(method, scale):
    scene = vl.data.moving_target(scale=scale)
    track = vl.track(scene.frames, scene.boxes[0], method)
    np.testing.assert_allclose(track.boxes[:, 2:], scene.boxes[:, 2:], rtol=0.08)


def test_the_guarded_update_drifts_less_than_replacement():
    frames, box = list(vl.data.clip("box")[:110]), vl.data.start_box("box")
    guarded, replaced = (
        vl.track(frames + frames[::-1], box, "template", **options).centres[-1] - box.centre
        for options in ({}, {"learning_rate": 1, "anchor": 0})
    )
    assert np.hypot(*guarded) < 2 < np.hypot(*replaced)


@pytest.mark.parametrize("speed", [0, 3, 8])
@pytest.mark.parametrize("channels", [slice(None), 1], ids=["colour", "grey"])
@pytest.mark.parametrize("seed", range(2))
def test_a_target_hidden_for_twelve_frames_is_found_again(speed, channels, seed):
    scene = vl.data.moving_target(frames=50, speed=speed, occlusion=12, rng=seed)
    track = vl.track(scene.frames[..., channels], scene.boxes[0])
    assert track.lost[scene.visible == 0].mean() > 0.8
    assert vl.overlap(track.boxes[-5:], scene.boxes[-5:]).min() > 0.7
    assert not track.lost[-5:].any()


@pytest.mark.parametrize("back", [(270, 100), (10, 20), (150, 190)], ids=str)
def test_a_target_that_leaves_is_found_wherever_it_comes_back(back):
    frames = [stage(x) for x in range(250, 370, 4)] + [stage(*back)] * 50
    track = vl.track(frames, (250, 100, 32, 32))
    assert track.lost[22:30].all()
    assert vl.overlap(track.boxes[-1], (*back, 32, 32)) > 0.7
    assert not track.lost[-1]


@pytest.mark.parametrize("speed", [2, 1, 0.5])
def test_a_target_that_slides_behind_a_wall_is_found_at_its_full_size(speed):
    places = np.arange(15, 135, speed).astype(int)
    frames = np.array([stage(x) for x in places])
    frames[:, :, 60:105] = WALL
    track = vl.track(frames, (15, 100, 32, 32))
    assert vl.overlap(track.boxes[-1], (places[-1], 100, 32, 32)) > 0.7


def test_a_twin_further_off_does_not_take_the_box():
    frames = [stage(100 + t).copy() for t in range(20)]
    for frame in frames:
        frame[135:167, 110:142] = TARGET
    assert vl.overlap(vl.track(frames, (100, 100, 32, 32)).boxes[-1], (119, 100, 32, 32)) > 0.8


def test_the_box_holds_the_whole_of_a_car_that_turns_away():
    track = vl.track(vl.data.clip("car"), vl.data.start_box("car"))
    assert vl.overlap(track.boxes[-1], (368, 116, 40, 37)) > 0.6
    assert not track.lost.any()


def test_recorded_steps_are_what_decided():
    scene = vl.data.moving_target(frames=2)
    estimate = vl.track(scene.frames, scene.boxes[0], mixture=0.4, record=True).estimates[1]
    detection = estimate.steps.detection
    middle = tuple(n // 2 for n in detection.response.shape)
    edges, colour = detection.cues
    assert detection.response[middle] == pytest.approx(0.6 * edges[middle] + 0.4 * colour[middle])
    assert estimate.confidence == detection.response.max()


@pytest.mark.parametrize(
    ("method", "option"),
    [
        ("template", "anchor"),
        ("template", "learning_rate"),
        ("correlation", "learning_rate"),
        ("correlation", "regularisation"),
        ("fused", "mixture"),
    ],
)
@pytest.mark.parametrize("value", [-1, np.nan, "fast"])
def test_a_bad_option_is_named(method, option, value):
    with pytest.raises(ValueError, match=option):
        vl.track([stage(50)], (50, 100, 32, 32), method, **{option: value})


def test_the_exercises_recognise_independent_answers():
    def by_matrices(samples, wanted, lam):
        A = np.array([np.roll(f, -u) for f in samples for u in range(len(f))])
        return np.linalg.solve(A.T @ A + lam * np.eye(A.shape[1]), A.T @ wanted.ravel())

    def whole_cells(response, cell):
        (row, column), (rows, columns) = np.argwhere(response == 1)[0], response.shape
        return cell * (column - columns // 2), cell * (row - rows // 2)

    assert check("12.3", by_matrices)
    assert "λ is missing" in check("12.3", lambda f, d, lam: by_matrices(f, d, 0)).message
    assert "whole cell" in check("12.4", whole_cells).message
