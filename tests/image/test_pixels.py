import cv2
import numpy as np
import pytest
from scipy import ndimage

from vislib.data import photo
from vislib.image import sample_box, to_grey, to_uint8, value_range
from vislib.image.checks import as_image

PHOTO = photo("astronaut")[::8, ::10]


@pytest.mark.parametrize("dtype", ["?", "i1", ">u2", "<i8", "f2", ">f8", np.longdouble])
def test_any_dtype_and_layout_keeps_its_values(dtype):
    given = np.asfortranarray((PHOTO // 2).astype(dtype))[::-1]
    given.flags.writeable = False
    image = as_image(given)
    assert image.flags.carray
    assert image.dtype.isnative
    np.testing.assert_array_equal(image, given)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("a.png", "read_image"),
        (None, "real numbers"),
        (np.ones((2, 2), complex), "real numbers"),
        ([[1, 2], [3]], "regular"),
        (np.ones(5), r"shape \(5,\)"),
        (np.ones((3, 8, 8)), "at most 4 channels"),
        (np.ones((0, 5)), "empty"),
        ([[0, 0, 0], [0, 0, np.inf]], r"inf at index \[1, 2\]"),
    ],
)
def test_bad_pictures(value, message):
    with pytest.raises(ValueError, match=f"^frame .*{message}"):
        as_image(value, "frame")


def test_grey_agrees_with_opencv_and_ignores_alpha():
    expected = cv2.cvtColor(PHOTO.astype(np.float32), cv2.COLOR_RGB2GRAY)
    np.testing.assert_allclose(to_grey(np.dstack([PHOTO, PHOTO[..., 0]])), expected, atol=1e-3)


@pytest.mark.parametrize("scale", [np.uint16(257), 1 / 255, 1.0, np.int64(1)])
def test_usual_ranges_give_the_same_bytes(scale):
    np.testing.assert_array_equal(to_uint8(PHOTO * scale), PHOTO)


@pytest.mark.parametrize(("gain", "offset"), [(16, 0), (1, 60000), (1e-6, 0), (3, -400)])
def test_unusual_ranges_keep_their_contrast(gain, offset):
    converted = to_uint8(PHOTO * float(gain) + offset)
    assert np.ptp(converted) > 190
    assert np.corrcoef(converted.ravel(), PHOTO.ravel())[0, 1] > 0.9999


def test_a_hot_pixel_does_not_set_the_range():
    frame = photo("camera").astype(np.uint16) + 100
    frame[5, 5] = 65535
    assert value_range(frame)[1] < 400


@pytest.mark.parametrize("box", [(3.3, 4.6, 20, 10), (-8, 50, 30, 30), (0, 0, 52, 64)])
def test_sampling_agrees_with_scipy(box):
    x = box[0] - 0.5 + (np.arange(13) + 0.5) * box[2] / 13
    y = box[1] - 0.5 + (np.arange(7) + 0.5) * box[3] / 7
    grid = np.meshgrid(y, x, indexing="ij")
    expected = ndimage.map_coordinates(PHOTO[..., 1].astype(float), grid, order=1, mode="nearest")
    np.testing.assert_allclose(sample_box(PHOTO, box, (7, 13))[..., 1], expected, atol=1e-3)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_each_channel_is_sampled_on_its_own_and_a_plain_one_stays_exact(channels):
    picture = np.dstack([np.full(PHOTO.shape[:2], 77, np.uint8), PHOTO])[..., :channels]
    patch = sample_box(picture, (-3.3, 4.6, 41, 23), (17, 29))
    assert (patch[..., 0] == 77).all()
    for c in range(channels):
        alone = sample_box(picture[..., c], (-3.3, 4.6, 41, 23), (17, 29))
        np.testing.assert_allclose(patch[..., c], alone[..., 0], atol=1e-4)


def test_the_range_depends_on_every_row():
    dim = np.random.default_rng(0).uniform(0.4, 0.5, (200, 300))
    dim[0, 0] = 1
    assert value_range(dim) == pytest.approx((0.3875, 0.5125), abs=1e-3)
    dim[77, :20] = 1
    assert value_range(dim) == (0, 1)
