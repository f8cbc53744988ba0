import cv2
import numpy as np
import pytest
from colour_scenes import oval

import vislib as vl
from vislib.density import moments


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32, np.float64])
@pytest.mark.parametrize("box", [(0, 0, 90, 70), (20, 11, 33, 40)])
def test_moments_agree_with_opencv_on_the_same_map(dtype, box):
    weights = (vl.data.texture((70, 90)).clip(0, 255) ** 2 / 255).astype(dtype)
    m = cv2.moments(weights[vl.Box(*box).slices])
    means = np.array([m[name] for name in ("m10", "m01", "mu20", "mu11", "mu02")]) / m["m00"]
    expected = [m["m00"], *(means + np.array([*box[:2], 0, 0, 0]))]
    np.testing.assert_allclose(moments(weights, box), expected, rtol=1e-6)


@pytest.mark.parametrize("angle", [0, 30, 45, 89, 90, -30, -75])
def test_a_filled_ellipse_gives_back_its_own_numbers(angle):
    weights = oval((100.3, 70.6), (60, 20), angle, colour=255, ground=0)
    found = moments(weights).ellipse
    np.testing.assert_allclose(found[:4], (100.3, 70.6, 60, 20), atol=0.15)
    assert abs((found.angle - angle + 90) % 180 - 90) < 0.1
    assert -90 < found.angle <= 90


def test_axes_agree_with_opencvs_camshift():
    weights = oval((100, 70), (60, 20), 30, colour=255, ground=0)[..., 0]
    (_, sides, angle), _ = cv2.CamShift(weights, (60, 40, 80, 60), (cv2.TERM_CRITERIA_COUNT, 9, 0))
    found = moments(weights).ellipse
    np.testing.assert_allclose((found.minor, found.major), sides, atol=0.01)
    assert found.angle == pytest.approx(angle - 90, abs=0.01)  # OpenCV gives the minor axis's.


def test_a_box_between_pixels_counts_each_by_its_share():
    assert moments([[1, 1, 1]], (0.5, 0, 1.5, 1))[:2] == pytest.approx((1.5, 2 / 3))


def test_no_weight_gives_no_mass_and_the_middle_of_the_box():
    assert moments(np.zeros((9, 9)), (2, 2, 3, 5)) == (0, 3, 4, 0, 0, 0)


@pytest.mark.parametrize("weights", [[[1, -1]], np.ones((4, 4, 3)), [[np.nan]]])
def test_bad_weights_are_named(weights):
    with pytest.raises(ValueError, match="weights"):
        moments(weights)
