"""`paste`, and the homography between two sets of corners."""

import numpy as np
import pytest

import vislib as vl
from vislib.matching import apply_homography
from vislib.transforms.quadrilaterals import homography_between, mean_side

SQUARE = np.array([(0, 0), (8, 0), (8, 8), (0, 8)]) + 1.5
SLANTED = np.array([(10.3, 5), (70, 12.6), (61, 50), (4, 41.2)])


def test_four_corners_land_exactly():
    assert np.allclose(apply_homography(homography_between(SQUARE, SLANTED), SQUARE), SLANTED)


@pytest.mark.parametrize("dtype", [np.uint8, ">u2", np.float32])
def test_a_picture_that_fits_is_copied_and_the_rest_is_kept(dtype):
    picture, frame = np.arange(192).reshape(8, 8, 3).astype(dtype), np.full((12, 13, 3), 7, dtype)
    pasted = vl.paste(picture, frame, SQUARE)
    assert (frame == 7).all()
    frame[2:10, 2:10] = picture
    assert pasted.dtype == frame.dtype
    assert np.allclose(pasted, frame, atol=1e-4)


@pytest.mark.parametrize("corners", [SLANTED, SLANTED[::-1]])
@pytest.mark.parametrize("side", [2, 300])
def test_it_covers_the_area_of_the_quadrilateral(corners, side):
    pasted = vl.paste(np.ones((side, side)), np.zeros((60, 80)), corners)
    assert pasted.sum() == pytest.approx(mean_side(corners) ** 2, rel=0.002)


def test_fine_detail_is_averaged_and_not_aliased():
    stripes = np.tile([0.0, 1], (300, 150))
    assert np.allclose(vl.paste(stripes, np.zeros((60, 80)), SLANTED)[20:35, 20:50], 0.5, atol=0.02)


def test_alpha_and_masks_let_the_frame_through():
    frame = np.full((12, 12), 100, np.uint8)
    faint = np.full((8, 8, 4), (200, 200, 200, 51), np.uint8)
    assert vl.paste(faint, frame, SQUARE)[5, 5] == 120
    holed = np.ma.masked_array(np.full((8, 8), 200, np.uint8), np.eye(8))
    pasted = vl.paste(holed, np.ma.masked_array(frame, np.eye(12)[::-1]), SQUARE)
    assert pasted[4, 4:6].tolist() == [100, 200]
    assert np.array_equal(pasted.mask, np.eye(12)[::-1])


def test_corners_beyond_the_frame_change_nothing():
    assert not vl.paste(np.ones((4, 4)), np.zeros((9, 9)), SLANTED + 100).any()


def test_a_picture_on_another_scale_is_refused():
    with pytest.raises(ValueError, match="convert the picture"):
        vl.paste(np.ones((4, 4)), np.zeros((12, 12), np.uint8), SQUARE)


def test_a_path_for_the_frame_is_told_to_be_read():
    with pytest.raises(ValueError, match="frame is the path"):
        vl.paste(np.ones((4, 4)), "wall.png", SQUARE)
