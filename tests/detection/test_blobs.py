import numpy as np
import pytest

from vislib.detection import find_blobs


def test_boxes_come_largest_first_and_corners_connect():
    mask = np.zeros((50, 60), np.uint8)
    mask[:4, :5] = mask[30:40, 20:30] = mask[40:50, 30:60] = mask[10, 50] = 255
    blobs = find_blobs(mask)
    assert blobs[:, :4].tolist() == [[20, 30, 40, 20], [0, 0, 5, 4]]
    assert 1 > blobs[0, 4] > blobs[1, 4] > 0
    assert len(find_blobs(mask, min_area=1)) == 3


def test_nothing_gives_no_rows():
    for mask in np.zeros((5, 5)), np.ma.array(np.ones((5, 5), bool), mask=True), np.eye(3):
        assert find_blobs(mask).shape == (0, 5)


@pytest.mark.parametrize(
    ("mask", "words"),
    [
        (np.zeros((2, 5, 5)), "one mask"),
        (np.arange(9).reshape(3, 3), "many values"),
        ([[np.nan]], "holds nan"),
    ],
)
def test_bad_input(mask, words):
    with pytest.raises(ValueError, match=words):
        find_blobs(mask)
