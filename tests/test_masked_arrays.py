"""What a masked array hides reaches no result. Matching and flow have tests of their own too."""

import numpy as np
import pytest
from skimage import data

import vislib as vl
from vislib.tracking import METHODS

PHOTOGRAPH = data.astronaut()[:96, 160:288] / 255
HIDDEN = np.zeros(PHOTOGRAPH.shape[:2], bool)
HIDDEN[20:60, 30:70] = True


def hiding(pixels, hidden, filler):
    hidden = np.broadcast_to(hidden.T, pixels.T.shape).T
    return np.ma.masked_array(np.where(hidden, filler, pixels).astype(pixels.dtype), hidden)


@pytest.mark.parametrize(
    "call",
    [
        vl.image.to_grey,
        vl.image.to_uint8,
        lambda image: vl.density.back_project(image, np.arange(8).reshape(2, 2, 2)),
    ],
)
def test_a_map_of_pixels_keeps_the_mask(call):
    result = call(hiding(PHOTOGRAPH, HIDDEN, np.nan))
    assert (np.atleast_3d(result.mask) == HIDDEN[..., None]).all()
    np.testing.assert_array_equal(result.data[~HIDDEN], call(PHOTOGRAPH)[~HIDDEN])


def test_black_and_white_come_from_the_data():
    deep = 3000 + 500 * PHOTOGRAPH
    masked = hiding(deep, HIDDEN, -9999)
    assert vl.image.value_range(masked) == vl.image.value_range(deep[~HIDDEN][None])
    assert vl.image.range_of_frames([np.ma.masked_all(deep.shape), masked])[0] > 2900
    assert not vl.image.to_rgb8(masked)[HIDDEN].any()


def test_masked_pixels_have_no_vote_and_no_weight():
    masked = hiding(PHOTOGRAPH, HIDDEN, np.nan)
    np.testing.assert_allclose(
        vl.density.colour_histogram(masked), vl.density.colour_histogram(PHOTOGRAPH[~HIDDEN][None])
    )
    assert vl.density.moments(masked[..., 0]) == vl.density.moments(PHOTOGRAPH[..., 0] * ~HIDDEN)
    assert (vl.density.hue_bins(masked)[HIDDEN] == vl.density.NO_HUE).all()


def test_the_outline_of_a_gap_has_no_corners():
    y, x = np.mgrid[:96, :128]
    picture = (x + y > 90) + 2.0 * ((x > 100) & (y > 70))
    corners = vl.image.find_corners(hiding(picture, HIDDEN, -9999))
    assert corners.tolist() == [[101, 71]]


def test_a_masked_box_is_absent_and_a_masked_measurement_is_none():
    truth = np.ma.masked_equal([[1, 1, 4, 4], [9, 9, 9, 9]], 9)
    np.testing.assert_equal(
        vl.overlap(truth.data, truth), vl.overlap(truth.data, [[1, 1, 4, 4], [np.nan] * 4])
    )
    motion = vl.tracking.constant_velocity(1, dimensions=1)
    cart = vl.tracking.KalmanFilter([0, 2], [1, 1], motion, [1])
    assert cart.step(np.ma.masked_equal([7], 7)).mean.tolist() == [2, 2]


@pytest.mark.parametrize(
    "call",
    [
        lambda values: vl.find_mode(values, (0, 0), bandwidth=1),
        lambda values: vl.find_mode(list(values), (0, 0), bandwidth=1),
        vl.image.gradients,
        vl.image.pyramid,
    ],
)
def test_a_call_that_needs_every_value_says_so(call):
    values = np.arange(8.0).reshape(4, 2)
    call(np.ma.masked_array(values))
    with pytest.raises(ValueError, match="has masked values"):
        call(np.ma.masked_equal(values, 3))


@pytest.mark.parametrize("method", METHODS)
def test_a_tracker_sees_past_dead_pixels_and_is_lost_in_a_gap(method):
    scene = vl.data.moving_target(frames=12)
    dead = np.random.default_rng(0).random(scene.frames[0].shape[:2]) < 0.3
    masks = [dead] * 10 + [np.ones_like(dead), dead | (np.arange(len(dead)) > 3)[:, None]]
    one, other = (
        vl.track(
            [hiding(frame / 255, m, filler) for frame, m in zip(scene.frames, masks, strict=True)],
            scene.boxes[0],
            method,
        )
        for filler in (np.nan, -9999)
    )
    np.testing.assert_array_equal(one.boxes, other.boxes)
    assert vl.overlap(one.boxes, scene.boxes)[:10].min() > 0.7
    assert one.lost.tolist() == [False] * 10 + [True] * 2


def test_a_track_cannot_start_in_a_gap():
    with pytest.raises(ValueError, match="most of which is masked"):
        vl.track([hiding(PHOTOGRAPH, HIDDEN, 0)], (35, 25, 30, 30))
