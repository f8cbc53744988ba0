"""`find_template` with `angles`."""

import copy
import pickle

import cv2
import numpy as np
import pytest
from matplotlib import pyplot
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

import vislib as vl
from benchmarks.opencv_matching import poses_over_angles
from benchmarks.turned_accuracy import errors, moved
from vislib import parallel

ANY = (-180, 180)
PHOTO = vl.data.photo("astronaut")[::2, ::2]
GREY = PHOTO[..., 1]
FACE = vl.Box(90, 34, 48, 40)
CLUTTER, PLAIN = vl.data.photo("camera")[100:300, 150:410], np.full((200, 260), 220)
POSES = [(55.3, 60.7, 33.3), (190.5, 62.5, -128.1), (130.2, 145.4, 171.6)]


def scene(part, poses, ground=PLAIN, alpha=None, noise=1.0):
    """Copies of `part` at poses (x, y, angle[, scale]), drawn by OpenCV."""
    image, centre = ground.astype(float), (np.array(part.shape[1::-1]) - 1) / 2
    alpha = np.ones(part.shape[:2]) if alpha is None else alpha
    for x, y, angle, *scale in poses:
        pose = centre, (x, y), angle, *(scale or [1]), image.shape
        cover = moved(alpha, *pose, cv2.BORDER_CONSTANT).clip(0, 1)
        image += (cover.T * (moved(part, *pose) - image).T).T
    return image + np.random.default_rng(0).normal(0, noise, image.shape)


def drawn(width, height, *shapes):
    """Shapes (Pillow's method, points, its other arguments) on pale grey, with smooth edges."""
    picture = Image.new("L", (4 * width, 4 * height), 220)
    for method, points, *options in shapes:
        draw = getattr(ImageDraw.Draw(picture), method)
        draw([4 * value for value in points], *options)
    return np.array(picture.resize((width, height), Image.Resampling.BOX), float)


def noise(shape, sigma=0.0):
    values = ndimage.gaussian_filter(np.random.default_rng(1).normal(size=shape), sigma)
    return values / values.std()


def table(matches):
    return np.reshape([(*m.box.centre, m.angle, m.score) for m in matches], (-1, 4))


def assert_poses(matches, poses, pixels=0.3, degrees=0.5):
    apart = errors(table(matches), np.array(poses)[:, :3])
    assert len(matches) == len(apart) == len(poses), matches
    assert (apart <= (pixels, degrees)).all(), apart


@pytest.mark.parametrize("picture", [GREY, PHOTO], ids=["grey", "colour"])
@pytest.mark.parametrize("method", ["zncc", "ssd", "sad"])
def test_pose_of_a_turned_photograph(method, picture):
    for angle in (-179.7, -61.2, 0.8, 45, 133.4):
        image = moved(picture, FACE.centre, (120.3, 131.6), angle, 1, picture.shape)
        found = vl.find_template(image, picture[FACE.slices], method, angles=ANY)
        assert_poses(found, [(120.3, 131.6, angle)], 0.1, 0.2)


@pytest.mark.parametrize("method", ["zncc", "ssd", "sad"])
@pytest.mark.parametrize("quarters", range(4))
def test_exact_copy_is_exact(method, quarters):
    image, part = np.rot90(PHOTO, -quarters), PHOTO[34:75, 90:138]
    perfect = float(method == "zncc")
    for threshold in (None, perfect):
        (match,) = vl.find_template(image, part, method, threshold=threshold, angles=(0, 360))
        assert (match.score, match.angle) == (perfect, 90 * quarters)
        np.testing.assert_array_equal(image[match.box.slices], np.rot90(part, -quarters))


def test_angle_runs_from_x_towards_y_and_corners_follow_the_template():
    image = np.rot90(GREY, -1)  # The top left goes to the top right.
    (match,) = vl.find_template(image, GREY[FACE.slices], angles=ANY)
    right = image.shape[1] - 34.5
    expected = [(right, 89.5), (right, 137.5), (right - 40, 137.5), (right - 40, 89.5)]
    assert (match.angle, match.size) == (90, (48, 40))
    np.testing.assert_allclose(match.corners, expected)


def test_a_match_is_still_a_frozen_pair():
    (match,) = vl.find_template(scene(GREY[FACE.slices], POSES[:1]), GREY[FACE.slices], angles=ANY)
    box, score = match
    assert isinstance(match, vl.Match)
    assert (box, score) == (match.box, match.score)
    np.testing.assert_allclose(match.corners.min(axis=0) + 0.5, box[:2])
    np.testing.assert_allclose(np.ptp(match.corners, axis=0), box[2:])
    assert "angle=33." in repr(match)
    assert pickle.loads(pickle.dumps(match)) == copy.deepcopy(match) == match
    assert match._replace(score=0).angle == match.angle
    assert match._replace(angle=0) != match
    assert type(match)(**match._asdict()) == match._make(match._asdict().values()) == match
    for name in ("angle", "label"):
        with pytest.raises(AttributeError):
            setattr(match, name, 0)
    upright = vl.Match(vl.Box(1, 2, 3, 4), 1)
    assert (upright.angle, upright.corners[2].tolist()) == (0, [3.5, 5.5])


@pytest.mark.parametrize(
    ("angles", "expected"),
    [
        ((170, 250), [171.6, 231.9]),
        ((-200, -100), [-188.4, -128.1]),
        ((350, 400), [393.3]),
        ((0, 360), [33.3, 171.6, 231.9]),
        ((-720, 720), [-128.1, 33.3, 171.6]),
        ((33.3, 33.3), [33.3]),
        ((-20, 10), []),
        ((0, 32), [32]),
    ],
)
def test_angles_lie_in_the_range(angles, expected):
    part = GREY[FACE.slices]
    found = vl.find_template(scene(part, POSES), part, threshold=0.9, angles=angles)
    np.testing.assert_allclose(sorted(match.angle for match in found), expected, atol=0.2)


@pytest.mark.parametrize("method", ["zncc", "ssd", "sad"])
def test_scales_too(method):
    part, scales = GREY[FACE.slices], [0.62, 1.07, 1.55]
    poses = [(*pose, scale) for pose, scale in zip(POSES, scales, strict=True)]
    threshold = {"zncc": 0.9, "ssd": 300 * part.size, "sad": 12 * part.size}[method]
    image = scene(part, poses, CLUTTER)
    found = vl.find_template(image, part, method, threshold=threshold, angles=ANY, scales=(0.5, 2))
    assert_poses(found, poses)
    np.testing.assert_allclose(sorted(match.size[0] / 48 for match in found), scales, rtol=0.015)


X, Y = np.indices((48, 48)) - 23.5
DISC, NOTCH = ("ellipse", (4, 4, 60, 60), 40), ("rectangle", (30, 4, 34, 8), 220)
TEETH = np.hypot(X, Y) < 19 + 2 * np.sin(13 * np.arctan2(Y, X))
AWKWARD = {
    "white noise": (128 + 40 * noise((48, 48)), CLUTTER),
    "no coarse detail": (128 + 30 * ndimage.laplace(noise((40, 40), 0.9)), CLUTTER),
    "faint detail on an edge": (60 + 120 * (X > 0) + 12 * noise((48, 48), 0.8), CLUTTER),
    "faint, on strong contrast": (128 + 8 * noise((26, 40), 2), CLUTTER),
    "weave": (128 + 40 * np.sin(1.3 * X + 1) + 30 * np.sin(0.9 * Y + 0.2 * X + 2), CLUTTER),
    "thin lines": (drawn(60, 50, ("line", (5, 5, 55, 9, 14, 40, 45, 45), 30, 4)), PLAIN),
    "long and narrow": (128 + 40 * noise((7, 80), 1), CLUTTER),
    "small": (128 + 40 * noise((12, 12), 0.7), CLUTTER),
    "disc with a notch": (drawn(64, 64, DISC, NOTCH), PLAIN),
    "the same, off centre": (drawn(80, 64, DISC, NOTCH), PLAIN),
    "coin": (
        np.where(np.hypot(X, Y) < 21, 90 + 4 * ndimage.laplace(noise((48, 48), 1)), 220),
        PLAIN,
    ),
    "gear with a keyway": (220.0 - 180 * (TEETH & ((abs(X) > 1) | (abs(Y - 6) > 2))), PLAIN),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_coarse_to_fine_misses_nothing_that_an_exhaustive_search_finds(name):
    part, ground = AWKWARD[name]
    image = scene(part, POSES, ground)
    exhaustive = poses_over_angles(np.float32(image), np.float32(part), None)[0, 3]
    (best,) = vl.find_template(image, part, angles=ANY)
    assert best.score >= exhaustive - 0.002
    assert len(errors(table([best]), np.array(POSES))) == 1
    found = vl.find_template(image, part, threshold=0.97 if "edge" in name else 0.8, angles=ANY)
    assert_poses(found, POSES, degrees=1 if name == "small" else 0.5)


def test_shading_that_swamps_the_coarse_levels():
    part = 128 + 16 * noise((48, 48), 0.7)
    image = scene(part, POSES, CLUTTER) + 22 * np.sin(np.arange(260) / 9)
    assert_poses(vl.find_template(image, part, threshold=0.6, angles=ANY), POSES)
    assert len(errors(table(vl.find_template(image, part, angles=ANY)), np.array(POSES))) == 1


@pytest.mark.parametrize("method", ["zncc", "ssd"])
def test_parts_at_the_border(method):
    part = GREY[FACE.slices]
    poses = [(22, 22, 45), (238, 100, -150), (120, 183, 20), (24, 179.5, 0)]
    image = scene(part, [*poses, (130, 2, 10)], CLUTTER)  # Half of the last is outside.
    threshold = 0.9 if method == "zncc" else 200 * part.size
    assert_poses(vl.find_template(image, part, method, threshold=threshold, angles=ANY), poses)


def test_template_as_large_as_the_image():
    image = ndimage.rotate(GREY, -30, reshape=False)
    assert_poses(vl.find_template(image, GREY, angles=ANY), [(127.5, 127.5, 30)])


def test_long_parts_side_by_side():
    bar = 128 + 40 * noise((12, 110), 2)
    poses = [(130 + 9.5 * k, 100 - 9.5 * k, 45) for k in (-2, -1, 0, 1, 2)]
    found = vl.find_template(scene(bar, poses), bar, threshold=0.8, angles=ANY)
    assert_poses(found, poses)
    assert vl.overlap(found[0].box, [match.box for match in found[1:]]).max() > 0.5


def test_overlap_is_that_of_the_turned_rectangles():
    part = 128 + 40 * noise((30, 60), 1.5)
    poses = [(110, 100, 30), (110 + 20 * 3**0.5, 120, 30)]  # They share a third: IoU is 0.2.
    image = scene(part, poses)
    for limit, count in {0.17: 1, 0.23: 2}.items():
        found = vl.find_template(image, part, threshold=0.55, angles=ANY, max_overlap=limit)
        assert len(found) == count


def test_hooked_rings_are_two_parts():
    lug = "rectangle", (8, 29, 24, 41), 30  # Without it, the score says little about the angle.
    ring = drawn(70, 70, ("arc", (5, 5, 65, 65), 40, 320, 30, 24), lug)
    poses = [(115, 100, 10), (142, 104, -160)]
    image = np.minimum(*(scene(ring, [pose]) for pose in poses))
    assert_poses(vl.find_template(image, ring, threshold=0.65, angles=ANY), poses, 0.5, 1.5)


def test_a_symmetric_part_is_reported_once():
    cross = drawn(
        40, 40, ("rectangle", (4, 16, 35.9, 23.9), 30), ("rectangle", (16, 4, 23.9, 35.9), 30)
    )
    found = vl.find_template(scene(cross, POSES), cross, threshold=0.9, angles=ANY)
    quarter = [match._replace(angle=match.angle % 90) for match in found]
    assert_poses(quarter, [(x, y, angle % 90) for x, y, angle in POSES])
    (upright,) = vl.find_template(np.pad(cross, 20, "edge"), cross, threshold=0.9, angles=ANY)
    assert upright.angle == 0
    disc = drawn(64, 64, DISC)
    assert len(vl.find_template(scene(disc, POSES), disc, threshold=0.9, angles=ANY)) == 3


def test_many_parts_that_each_fit_at_many_angles():
    gear = AWKWARD["gear with a keyway"][0]
    rng = np.random.default_rng(2)
    poses = [(30 + 55 * i, 30 + 55 * j, rng.uniform(*ANY)) for i, j in np.ndindex(8, 6)]
    image = scene(gear, poses, np.full((340, 450), 220))
    assert_poses(vl.find_template(image, gear, threshold=0.9, angles=ANY), poses)


@pytest.mark.parametrize("method", ["zncc", "ssd", "sad"])
@pytest.mark.parametrize("name", ["mail", "star"])
def test_transparent_icons(name, method):
    icon = vl.data.icon(name, 40)
    ground = np.dstack([150 + 100 * np.linspace(0, 1, 260) + np.zeros((200, 1))] * 3)
    image = scene(icon[..., :3], POSES, ground, icon[..., 3] / 255)
    area = 3 * icon[..., 3].sum() / 255
    threshold = {"zncc": 0.9, "ssd": 400 * area, "sad": 10 * area}[method]
    found = vl.find_template(image, icon, method, threshold=threshold, angles=ANY)
    period = 72 if name == "star" else 360
    found = [match._replace(angle=match.angle % period) for match in found]
    assert_poses(found, [(x, y, angle % period) for x, y, angle in POSES], 1.5, 0.7)


def test_what_a_mask_hides_is_never_used():
    part, shown = GREY[FACE.slices].astype(float), np.tri(40, 48, 10, dtype=bool)
    image = scene(part, POSES, CLUTTER, shown)
    found = vl.find_template(image, part, threshold=0.85, angles=ANY, mask=shown)
    assert_poses(found, POSES)
    hidden = np.ma.masked_array(np.where(shown, part, np.nan), ~shown)
    for template, mask in (np.where(shown, part, 1e4), shown), (hidden, None):
        again = vl.find_template(image, template, threshold=0.85, angles=ANY, mask=mask)
        np.testing.assert_allclose(table(again), table(found), atol=1e-3)


@pytest.mark.parametrize("scales", [None, (0.8, 1.3)])
@pytest.mark.parametrize("method", ["zncc", "ssd", "sad"])
def test_gaps_in_the_image(method, scales):
    part = GREY[FACE.slices]
    gaps = np.random.default_rng(3).random(CLUTTER.shape) < 0.05
    gaps[52:64], gaps[120:, 105:145] = True, True  # The last copy is nearly all hidden.
    image = np.ma.masked_array(np.where(gaps, np.nan, scene(part, POSES, CLUTTER)), gaps)
    threshold = {"zncc": 0.93, "ssd": 200 * part.size, "sad": 8 * part.size}[method]
    found = vl.find_template(image, part, method, threshold=threshold, angles=ANY, scales=scales)
    assert_poses(found, POSES[:2])
    assert vl.find_template(np.ma.masked_all((99, 99)), part, method, angles=ANY) == []


def test_an_unrelated_picture_has_no_match():
    assert vl.find_template(CLUTTER, GREY[FACE.slices], threshold=0.85, angles=ANY) == []
    (best,) = vl.find_template(CLUTTER, GREY[FACE.slices], angles=ANY)
    # OpenCV's own score there is 0.01 higher, since its bilinear turn blurs the window.
    x, y, angle, _ = poses_over_angles(CLUTTER, GREY[FACE.slices], None)[0]
    window = moved(CLUTTER, (x, y), (23.5, 19.5), -angle, 1, (40, 48))
    assert vl.compare(window, GREY[FACE.slices]) <= best.score < 0.85


@pytest.mark.parametrize(
    "change",
    [
        lambda a: a.astype(">i4"),
        lambda a: np.asfortranarray(a.astype(np.uint16) * 257),
        lambda a: a.astype(np.float16),
        lambda a: a * 1e-30,
        lambda a: a * 1e40,
        lambda a: a + 1e12,
    ],
)
@pytest.mark.parametrize("method", ["zncc", "ssd"])
def test_any_dtype_and_range(change, method):
    part = GREY[FACE.slices]
    image = change(scene(part, POSES[:1], CLUTTER).clip(0, 255).astype(np.uint8))
    image.flags.writeable = False
    assert_poses(vl.find_template(image, change(part), method, angles=ANY), POSES[:1])


def test_a_faint_part_beside_a_bright_star():
    part = GREY[FACE.slices]
    image = scene(part, POSES[:1], CLUTTER) / 20
    image[150:, 200:] = 60000
    assert_poses(vl.find_template(image, part, threshold=0.9, angles=ANY), POSES[:1])


@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (2, 2), (3, 3), (9, 1)])
def test_tiny_and_flat_templates(shape):
    image = np.zeros((20, 30))
    image[5:15, 10:20] = 9
    (match,) = vl.find_template(image, np.full(shape, 9), "ssd", angles=ANY, scales=(1, 2))
    assert match.score < 10  # One pixel off the square would cost 81.


def test_a_plain_image_has_a_best_match_that_scores_nothing():
    (match,) = vl.find_template(PLAIN, GREY[FACE.slices], angles=ANY)
    assert match.score == 0


def test_threads_change_nothing():
    part = 128 + 40 * noise((14, 14), 1)
    image = scene(part, POSES, vl.data.photo("camera"))
    results = []
    for count in (1, 3):
        with parallel.threads(count):
            results.append(table(vl.find_template(image, part, threshold=0.7, angles=ANY)))
    np.testing.assert_allclose(*results, atol=1e-3)


@pytest.mark.parametrize("angles", [30, (170, -170), (0, np.nan), (0, np.inf), (1, 2, 3), "any"])
def test_bad_angles(angles):
    with pytest.raises(ValueError, match="angles is"):
        vl.find_template(GREY, GREY[:9, :9], angles=angles)


def test_other_refusals():
    with pytest.raises(ValueError, match="choose 'zncc', 'ssd' or 'sad'"):
        vl.find_template(GREY, GREY[:9, :9], "ccorr", angles=ANY)
    with pytest.raises(ValueError, match="does not fit"):
        vl.find_template(GREY[:9, :9], GREY, angles=ANY)


def test_a_template_that_fits_only_when_turned():
    (match,) = vl.find_template(np.rot90(GREY[:120, 80:130]), GREY[10:110, 90:120], angles=ANY)
    assert (match.angle, match.score) == (-90, 1)


def test_a_turned_match_is_drawn_by_its_corners():
    (match,) = vl.find_template(scene(GREY[FACE.slices], POSES[:1]), GREY[FACE.slices], angles=ANY)
    ax = vl.plot.matching.matches(PLAIN, [match], ax=vl.plot.panels())
    np.testing.assert_allclose(ax.patches[0].get_xy()[:4], match.corners)
    pyplot.close()


def test_a_round_part_that_fits_badly_at_any_other_angle():
    inside = np.hypot(*np.indices((64, 64)) - 31.5) < 28
    coin = np.where(inside, 90 + 34 * ndimage.laplace(noise((64, 64), 1)), 220)
    assert vl.compare(coin, np.rot90(coin)) < 0.85
    assert_poses(vl.find_template(scene(coin, POSES), coin, threshold=0.97, angles=ANY), POSES)


def test_an_arc_that_can_slide_along_itself():
    photo = cv2.resize(vl.data.photo("coffee")[..., 1], (1920, 1080), interpolation=cv2.INTER_CUBIC)
    photo, box = photo[180:580, 760:1160], vl.Box(136, 137, 128, 128)
    for angle in range(-170, 180, 41):
        image = moved(photo, box.centre, box.centre, angle, 1, photo.shape)
        found = vl.find_template(image, photo[box.slices], angles=ANY)
        assert_poses(found, [(*box.centre, angle)])


def test_one_peak_is_one_match_at_any_overlap():
    coins = vl.data.photo("coins")
    found = vl.find_template(
        coins, coins[170:220, 75:130], threshold=0.99, angles=ANY, max_overlap=1
    )
    assert_poses(found, [(102, 194.5, 0)])


def test_an_exact_copy_that_trails_hundreds_of_lookalikes():
    font, page, word = (
        ImageFont.load_default(18),
        Image.new("L", (640, 480)),
        Image.new("L", (56, 24)),
    )
    line = "The quick brown fox will match the patch and catch a batch of mulch "
    for k in range(8):
        ImageDraw.Draw(page).text((10, 5 + 22 * k), line[k:], 255, font)
    ImageDraw.Draw(word).text((2, 0), "match", 255, font)
    page.paste(word, (20, 250))
    image, icon = 255 - np.array(page), np.dstack([np.zeros((24, 56), np.uint8), word])
    upright = vl.find_template(image, icon, threshold=0.9)
    found = vl.find_template(image, icon, threshold=0.9, angles=ANY)
    assert_poses(found, [(*match.box.centre, 0) for match in upright])


@pytest.mark.parametrize("method", ["zncc", "ssd", "sad"])
def test_huge_values_elsewhere(method):
    image = scene(GREY[FACE.slices], POSES[:1], CLUTTER)
    image[150:, 200:] = -1e9
    assert_poses(vl.find_template(image, GREY[FACE.slices], method, angles=ANY), POSES[:1])
