"""The default tracker's parts, and the kinds of failure that each is there to cure."""

import numpy as np
import pytest
from scipy import fft, ndimage

import vislib as vl
from vislib.image.peaks import subpixel_peak
from vislib.tracking import ColourModel
from vislib.tracking.fused.alignment import Alignment
from vislib.tracking.fused.masked_filter import MaskedFilter
from vislib.tracking.fused.outline import Outline, barrier_distance
from vislib.tracking.fused.palette import Palette
from vislib.tracking.fused.redetection import next_tile
from vislib.tracking.fused.view import Pose, view
from vislib.tracking.fused.window import Window
from vislib.tracking.mosse import gaussian_label

PHOTO = np.ascontiguousarray(vl.data.photo("astronaut"))
SKY = vl.data.photo("rocket")[60:300, :320]
PARTS = "mask", "palette", "motion", "alignment", "outline", "redetection"


@pytest.mark.parametrize("channels", [slice(None), slice(1)], ids=["colour", "grey"])
@pytest.mark.parametrize("pose", [Pose(200, 120, 30, 20, 0.7), Pose(3, 508, 15, 24, -2)], ids=str)
def test_a_view_is_bilinear_sampling_of_a_turned_rectangle(pose, channels):
    image = np.ascontiguousarray(PHOTO[..., channels])
    pixels = view(image, pose, vl.Box(0, 0, 32, 24), (24, 32))
    down, across = np.mgrid[:24, :32]
    z = (across - 15.5) * pose.width / 32 + 1j * (down - 11.5) * pose.height / 24
    z = z * np.exp(1j * pose.angle) + pose.x + 1j * pose.y
    for c in range(image.shape[2]):
        plane = image[..., c].astype(float)
        expected = ndimage.map_coordinates(plane, [z.imag, z.real], order=1, mode="nearest")
        np.testing.assert_allclose(pixels[..., c], expected, atol=3)


def test_admm_reaches_the_least_squares_filter_within_the_mask():
    f, mask = np.random.default_rng(0).normal(size=(1, 12, 12)), np.zeros((12, 12), bool)
    mask[4:9, 5:8] = True
    F = fft.rfft2(f)
    masked = MaskedFilter(F, mask, sigma=1, regularisation=5.0)
    for _ in range(300):
        masked.learn(F, 0.0)
    shifts = [(6 - y, 6 - x) for y in range(12) for x in range(12)]
    A = np.array([np.roll(f[0], shift, (0, 1))[mask] for shift in shifts])
    w = np.linalg.solve(A.T @ A + 5 * np.eye(15), A.T @ gaussian_label((12, 12), 1).ravel())
    (found,) = masked.weights
    assert not found[~mask].any()
    unit = found[mask] / np.linalg.norm(found)
    np.testing.assert_allclose(unit, w / np.linalg.norm(w), atol=1e-3)


@pytest.mark.parametrize("shape", [(60, 64), (75, 81)], ids=str)
@pytest.mark.parametrize("size", [(60, 60), (40, 70), (75, 33)], ids=str)
def test_a_scan_finds_the_target_far_from_its_middle(shape, size):
    tracker = vl.tracking.FusedTracker(PHOTO, (200, 90, *size))
    cues, middle = tracker.cues, tracker.pose.at((300, 170))
    wide = Window(cues.window.target_cells, shape)
    response = cues.filter.scan(cues.centred_features(wide.view(PHOTO, middle)))
    found = wide.moved(middle, subpixel_peak(response)[0])
    assert found[:2] == pytest.approx(tracker.pose[:2], abs=1.5)


def test_tiles_come_to_cover_the_whole_frame_at_a_bounded_cost():
    pose, covered = Pose(40, 400, 24, 30), np.zeros((512, 512), bool)
    window = Window.fitting(pose)
    for turn in range(100, 116):
        middle, tile = next_tile(window, pose, np.zeros(2), np.full(2, 511.0), turn)
        assert np.prod(tile.shape) < 6 * np.prod(window.shape)
        covered[tile.covered(middle).box.slices] = True
    assert covered.all()


def test_the_palette_has_a_channel_for_each_colour_and_follows_the_light():
    flag = np.zeros((8, 16, 3), np.uint8)
    flag[:, :8], flag[:, 8:] = (204, 44, 44), (44, 44, 204)
    palette = Palette(flag)
    (features,) = palette.features(flag[None])
    left, right = features[:, 0, 0], features[:, 0, -1]
    assert (left.max(), right.max()) == pytest.approx((1, 1), abs=0.01)
    assert left @ right < 0.01
    assert palette.features(flag[None] // 2).max() < 0.1
    for _ in range(40):
        palette.follow_light(flag // 2)
    np.testing.assert_allclose(palette.features(flag[None] // 2)[0], features, atol=0.1)


@pytest.mark.parametrize(("growth", "turn"), [(1.05, 0), (1, 0.08), (0.96, -0.05)])
def test_alignment_measures_growth_and_turn(growth, turn):
    pose = Pose(220, 120, 90, 110)
    # The same picture, seen from a pose that has changed, needs the opposite change.
    change = Alignment(PHOTO, pose.changed(growth, turn)).change(PHOTO, pose)
    assert change == pytest.approx((growth, turn), abs=0.01)


def test_the_barrier_of_an_island_is_its_step_and_that_of_a_peninsula_is_zero():
    pixels = np.full((20, 20, 3), 100, np.uint8)
    pixels[5:9, 5:9] = pixels[12:, 12:16] = (130, 100, 80)
    distance = barrier_distance(pixels)
    assert (distance[5:9, 5:9] == 50).all()
    assert distance.sum() == 16 * 50


def test_the_outline_moves_only_the_side_that_the_target_has_moved():
    first, second = np.zeros((2, 120, 120, 3), np.uint8)
    first[40:80, 40:80] = second[40:80, 40:90] = 200
    pose = Pose(59.5, 59.5, 40, 40)
    outline = Outline(first, pose, ColourModel(first, pose.box))
    for _ in range(20):
        outline.update(second, pose, peak=0.5)
    x, y, width, height = outline.fitted(pose).box
    assert (x, y, height) == pytest.approx((40, 40, 40), abs=1.5)
    assert x + width == pytest.approx(80 + 0.7 * 10, abs=2.5)  # The mask has 0.7 of the say.


@pytest.mark.parametrize("part", PARTS)
def test_each_part_can_be_switched_off_and_has_an_effect(part):
    scene = vl.data.moving_target(frames=20)
    frames = [*scene.frames, *np.roll(scene.frames[-4:], 120, axis=2)]  # It ends with a cut.
    whole, without = (vl.track(frames, scene.boxes[0], **{part: on}) for on in (True, False))
    assert vl.overlap(without.boxes[:20], scene.boxes).min() > 0.7
    assert not np.allclose(whole.boxes, without.boxes)


def discs(ground, path, radius, colour):
    y, x = np.indices(ground.shape[:2])
    covers = (np.clip(radius - np.hypot(x - cx, y - cy), 0, 1)[..., None] for cx, cy in path)
    rng = np.random.default_rng(0)
    return [np.uint8(rng.normal(ground + c * (colour - ground), 2).clip(0, 255)) for c in covers]


def test_a_coin_in_free_fall_is_followed():
    path = np.array([(120, 20 + 2.5 * t * t) for t in range(14)])
    frames = discs(40 + vl.data.photo("gravel")[:480, :240, None] / 2, path, 7.5, (240, 200, 40))
    track = vl.track(frames, vl.Box.around(path[0], 16, 16))
    assert np.hypot(*(track.centres - path).T).max() < 3


@pytest.mark.parametrize("side", [14, 20, 30, 40])
def test_a_small_fast_ball_passes_a_rule_of_its_own_colour(side):
    ground = np.full((300, 480, 3), 20.0)
    ground[np.arange(300) % 40 < 35, 185:194] = 220
    path = np.array([(30 + 23 * t, 200 - 30 * t + 2 * t * t) for t in range(17)])
    track = vl.track(discs(ground, path, 5, 220), vl.Box.around(path[0], side, side))
    assert (np.hypot(*(track.centres - path).T) > 6).sum() <= 1


@pytest.mark.parametrize("speed", [1, 0.25])
@pytest.mark.parametrize("target", ["astronaut", "coffee"])
def test_a_slow_cover_is_reported_and_the_whole_target_is_found_after_it(target, speed):
    clear, box = SKY.copy(), (140, 100, 48, 48)
    clear[100:148, 140:188] = vl.data.photo(target)[100:292:4, 100:292:4]
    edges = np.arange(130, 215, speed).astype(int)
    frames = np.array([clear] * (len(edges) + 20))
    for frame, edge in zip(frames, edges, strict=False):
        frame[:, edge - 120 : edge] = vl.data.photo("brick")[:240, :120, None]
    track = vl.track(frames, box)
    assert track.lost[:-20][edges >= 188].mean() > 0.9
    assert vl.overlap(track.boxes[-1], box) > 0.8
    assert not track.lost[-1]


def test_a_distant_twin_does_not_take_the_box_from_a_half_hidden_target():
    frames = np.array([SKY] * 30)
    for t, frame in enumerate(frames):
        for x, y in (60 + 2 * t, 100), (130, 160):
            frame[y : y + 32, x : x + 32] = PHOTO[300:428:4, 100:228:4]
    frames[:, :140, 104:118] = 128
    track = vl.track(frames, (60, 100, 32, 32))
    assert abs(track.boxes[:, 1] - 100).max() < 10


def test_a_target_that_turns_is_followed_round():
    turns = np.linspace(0, np.pi / 2, 40)
    whole = vl.Box(0, 0, 200, 200)
    frames = [view(PHOTO, Pose(220, 130, 200, 200, -a), whole, (200, 200)) for a in turns]
    last = vl.track(frames, (70, 60, 60, 80), record=True).estimates[-1]
    assert last.steps.detection.angle == pytest.approx(90, abs=10)
    assert vl.overlap(last.box, (60, 70, 80, 60)) > 0.8


@pytest.mark.parametrize("seed", range(3))
def test_noise_does_not_shrink_the_box_round_a_blob(seed):
    rng, (y, x) = np.random.default_rng(seed), np.mgrid[:96, :96]
    path = 48 + np.cumsum(rng.normal(0, 0.7, (100, 2)), axis=0)
    cells = [1000 * np.exp(-((x - cx) ** 2 + (y - cy) ** 2) / 32) for cx, cy in path]
    frames = [rng.poisson(3000 + cell).astype(np.uint16) for cell in cells]
    track = vl.track(frames, (*(path[0] - 10), 21, 21))
    assert track.boxes[-20:, 2:].mean() == pytest.approx(21, abs=2)
