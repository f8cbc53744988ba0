"""`track_plane` on rendered clips whose homographies are known."""

import tracemalloc

import numpy as np
import pytest
from scipy import ndimage

import vislib as vl
from vislib.matching import apply_homography
from vislib.tracking import PlaneTracker
from vislib.tracking._fast.local_sums import local_sums
from vislib.tracking.plane.views import corners_at, size_at
from vislib.transforms.quadrilaterals import homography_between, mean_side, rectangle

SHAPE = (180, 240)
POSTER = vl.image.to_grey(vl.data.photo("astronaut"))[:384:2, ::2]
WALL = vl.image.to_grey(vl.data.photo("coffee"))[:360:2, :480:2]
EDGE = rectangle(256, 192) + np.array([127.5, 95.5])
Y, X = np.indices(POSTER.shape)


def place(x=120.0, y=90.0, zoom=1.0, turn=0.0, tilt=0.0):
    u, v = rectangle(96, 72).T
    z = (u * np.cos(tilt) + 1j * v) / (1 + u * np.sin(tilt) / 300) * zoom * np.exp(1j * turn)
    return np.column_stack([z.real + x, z.imag + y])


def draw(corners, poster=POSTER, wall=WALL):
    return vl.paste(np.float32(poster), wall, corners)


def noisy(frames):
    rng = np.random.default_rng(0)
    return [rng.normal(frame, 2) for frame in frames]


def errors(result, truth):
    """NaN where the plane was called lost."""
    return np.where(result.lost, np.nan, np.linalg.norm(result.corners - truth, axis=2).mean(1))


def tracked(truth, poster=POSTER, **options):
    return vl.track_plane(noisy(draw(each, poster) for each in truth), truth[0], **options)


GENTLE = [place(120 + 2 * n, 90 - n, turn=0.02 * n) for n in range(6)]
FRAMES = noisy(map(draw, GENTLE))


@pytest.mark.parametrize(
    "pose",
    [
        lambda s: place(zoom=2.2**s),
        lambda s: place(zoom=0.35**s),
        lambda s: place(tilt=1.2 * s),
        lambda s: place(turn=3 * s),
        lambda s: place(120 + 112 * s),
    ],
    ids=["nearer", "further", "tilted", "turned", "partly outside"],
)
def test_it_goes_there_and_back_without_drift(pose):
    truth = [pose(s) for s in np.sin(np.linspace(0, np.pi, 31)) ** 2]
    result = tracked(truth)
    assert errors(result, truth).max() < 1
    assert errors(result, truth)[-1] < 0.25
    for H, corners in zip(result.matrices, result.corners, strict=True):
        assert np.allclose(apply_homography(H, truth[0]), corners)


def test_a_shadow_and_an_occluder_do_not_move_it():
    frames = [frame.copy() for frame in FRAMES]
    for n, frame in enumerate(frames[1:]):
        frame *= np.linspace(0.1, 0.9, SHAPE[1])
        frame[:, 60 : 90 + 6 * n] = POSTER[:180, : 30 + 6 * n]
    assert errors(vl.track_plane(frames, GENTLE[0]), GENTLE).max() < 0.7


@pytest.mark.parametrize("blurred", [0, 1])
def test_matching_the_blur_of_either_frame_explains_more(blurred):
    frames = FRAMES[:2]
    frames[blurred] = ndimage.uniform_filter1d(frames[blurred], 11)
    matched, plain = (vl.track_plane(frames, GENTLE[0], match_blur=on) for on in (True, False))
    assert errors(matched, GENTLE[:2])[1] < 0.5
    assert matched.agreement[1] > plain.agreement[1] + 0.2


@pytest.mark.parametrize("options", [{"features": False}, {"search": False}])
def test_it_says_when_the_plane_is_gone_and_finds_it_elsewhere(options):
    back = place(175, 115, zoom=0.85, turn=2.2, tilt=0.3)
    frames = noisy([draw(place(60, 60)), WALL, draw(back), draw(back)])
    result = vl.track_plane(frames, place(60, 60), **options)
    assert result.lost[:2].tolist() == [False, True]
    assert np.allclose(result.corners[1], result.corners[0])
    assert errors(result, back)[-1] < 0.5
    assert vl.track_plane(frames, place(60, 60), search=False, features=False).lost[1:].all()


def test_unrelated_blank_and_wholly_masked_frames_are_lost():
    others = [vl.data.photo(name)[:360:2, :480:2] for name in ("camera", "brick", "grass")]
    frames = [FRAMES[0], *others, np.zeros(SHAPE), np.ma.masked_all(SHAPE), FRAMES[1]]
    result = vl.track_plane(frames, GENTLE[0], features=False)
    assert result.lost.tolist() == [False, *[True] * 5, False]


def test_a_twin_is_not_taken_for_the_hidden_plane():
    wall, here = draw(place(180, 130)), place(60, 50)
    frames = noisy([draw(here, wall=wall), wall, wall, draw(here + 2, wall=wall)])
    assert vl.track_plane(frames, here).lost.tolist() == [False, True, True, False]


def test_a_twin_that_a_pan_brings_in_is_not_taken_for_the_plane_that_left():
    def seen(x):
        return draw(place(x, 60), wall=draw(place(x - 120, 120)))

    frames = noisy(map(seen, [70, 100, 130, 160, 180, 330, 300, 300]))
    result = vl.track_plane(frames, place(70, 60), features=False)
    assert result.lost.tolist() == [*[False] * 5, *[True] * 3]


def test_a_distant_facade_is_not_taken_for_one_with_the_same_windows():
    windows = 90.0 * ((X % 40 < 20) & (Y % 36 < 18))
    ours, other = (windows + vl.data.texture(POSTER.shape, sigma=2, rng=n) - 28 for n in (0, 1))
    here, far = place(70, 60), place(180, 130, zoom=0.55)
    frames = noisy([draw(here, ours), WALL, draw(far, other), draw(far, ours)])
    result = vl.track_plane(frames, here, features=False)
    assert result.lost.tolist() == [False, True, True, False]
    assert errors(result, far)[-1] < 0.5


def test_hot_pixels_do_not_hold_it_still():
    hot = np.random.default_rng(0).random(SHAPE) < 0.005
    frames = [np.where(hot, 65535, frame + 100).astype(np.uint16) for frame in FRAMES]
    assert errors(vl.track_plane(frames, GENTLE[0]), GENTLE).max() < 0.5


def test_a_symmetric_plane_comes_back_with_the_least_turn():
    symmetric = POSTER + POSTER[::-1, ::-1]
    for turn in (-0.9, -0.6, 0.6, 0.9):
        truth = [place(60, 60), place(170, 110, turn=turn)]
        assert errors(tracked(truth, symmetric / 2), truth)[1] < 0.5


def test_a_blank_sheet_is_held_by_its_edge():
    assert errors(tracked(GENTLE, POSTER * 0 + 250), GENTLE).max() < 1


def test_corners_on_the_dots_of_a_plain_target():
    dots = rectangle(180, 130) + EDGE.mean(axis=0)
    discs = [np.hypot(X - x, Y - y) < 10 for x, y in dots] + [np.hypot(X - 128, Y - 96) < 35]
    frames = noisy(draw(each, 30 + 200 * np.any(discs, axis=0)) for each in GENTLE)
    truth = [apply_homography(homography_between(EDGE, each), dots) for each in GENTLE]
    assert errors(vl.track_plane(frames, truth[0]), truth).max() < 0.3


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: np.dstack([frame.clip(0, 255).astype(np.uint8)] * 4),
        lambda frame: np.asfortranarray((100 * frame - 900).astype(">i2")),
        lambda frame: 1e6 + 1e-3 * frame,
        lambda frame: np.ma.masked_invalid(np.where(abs(X[:180, :240] - 110) < 9, np.nan, frame)),
    ],
)
def test_any_dtype_and_masks(convert):
    frames = [convert(frame) for frame in FRAMES]
    assert errors(vl.track_plane(frames, GENTLE[0]), GENTLE).max() < 0.3
    np.testing.assert_array_equal(frames[0], convert(FRAMES[0]))


def test_corners_keep_the_order_that_they_were_given_in():
    truth = np.array(GENTLE)[:, [2, 1, 0, 3]]
    assert errors(vl.track_plane(FRAMES, truth[0]), truth).max() < 0.3


def test_the_whole_frame_can_be_the_plane():
    corners = np.array([(0, 0), (239, 0), (239, 179), (0, 179)])
    result = vl.track_plane(vl.data.shifted_pair(WALL, (3, -2)), corners)
    assert errors(result, [corners, corners + np.array([3, -2])]).max() < 0.2


def test_stepping_gives_the_same_even_if_the_caller_reuses_its_array():
    frame = FRAMES[0].copy()
    tracker, result = PlaneTracker(frame, GENTLE[0]), vl.track_plane(FRAMES, GENTLE[0], rate=10)
    for later, corners in zip(FRAMES[1:], result.corners[1:], strict=True):
        frame[:] = later
        assert np.array_equal(tracker.update(frame).corners, corners)
    assert np.allclose(result.times, np.arange(len(result)) / 10)


def test_memory_does_not_grow_with_the_frames():
    tracker = PlaneTracker(FRAMES[0], GENTLE[0])
    tracker.update(FRAMES[1])
    tracemalloc.start()
    for n in range(60):
        tracker.update(FRAMES[n % 2])
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 2 * FRAMES[0].nbytes


def test_the_lid_of_the_box_is_held_and_tracks_back_to_its_start():
    frames = list(vl.data.clip("box"))[::4]
    there = vl.track_plane(frames, [(369, 18), (598, 70), (566, 184), (299, 102)])
    back = vl.track_plane(frames[::-1], there.corners[-1])
    assert np.abs(there.corners - there.corners[0]).max() > 100
    assert errors(back, there.corners[::-1]).max() < 2.5


@pytest.mark.parametrize("bad", [np.zeros((9, 9)), np.full(SHAPE, np.nan)])
def test_a_bad_frame_stops_it_and_keeps_the_rows_before(bad):
    with pytest.warns(UserWarning, match="frame 2 cannot be used"):
        result = vl.track_plane([*FRAMES[:2], bad, FRAMES[2]], GENTLE[0])
    assert len(result) == 2
    assert result.stopped.startswith("stopped after 2 frames")


@pytest.mark.parametrize(
    ("corners", "words"),
    [
        (place()[[0, 1, 3, 2]], "sides that cross"),
        ([(10, 10), (50, 50), (90, 90), (10, 90)], "three on one line"),
        ([(10, 10), (10, 10), (90, 90), (10, 90)], "three on one line"),
        ([(10, 10), (90, 10), (30, 30), (10, 90)], "convex"),
        (place(220), "outside a frame 240 wide"),
        (place(zoom=0.1), "at least 12"),
        ((10, 10, 50, 50), "four rows"),
        (place() * np.nan, "corners"),
    ],
)
def test_bad_corners_are_refused(corners, words):
    with pytest.raises(ValueError, match=words):
        vl.track_plane(FRAMES, corners)


@pytest.mark.parametrize(
    "first", [np.ones(SHAPE), np.sin(X[:180, :240] / 3), np.ma.masked_all(SHAPE)]
)
def test_a_plane_that_nothing_could_fix_is_refused(first):
    with pytest.raises(ValueError, match="too little detail"):
        PlaneTracker(first, place())


def test_no_frames_are_refused():
    with pytest.raises(ValueError, match="frames is empty"):
        vl.track_plane([], place())


def test_the_size_at_a_pose_is_that_of_its_quadrilateral():
    outline = rectangle(2, 0.5)
    G = 3 * homography_between(outline, place(tilt=1, turn=0.5))
    assert size_at(G, outline) == pytest.approx(mean_side(corners_at(G, outline)))
    assert size_at(G @ np.diag([-1, 1, 1]), outline) == 0


@pytest.mark.parametrize("shape", [(1, 1), (3, 20), (70, 90)])
def test_local_sums_are_a_correlation_in_which_gaps_count_as_zero(shape):
    values, window = POSTER[: shape[0], : shape[1]].copy(), np.float32([1, 2, 5, 2, 1])
    values[::4, ::3] = np.nan
    expected = ndimage.correlate(np.nan_to_num(values), np.outer(window, window), mode="constant")
    assert np.allclose(local_sums(values, window), expected, rtol=1e-5)
