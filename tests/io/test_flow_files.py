import struct

import cv2
import numpy as np
import pytest

from vislib.flow import Flow
from vislib.io import read_flow, write_flow

FIELD = np.random.default_rng(0).normal(0, 9, (5, 7, 2)).astype(np.float32)


@pytest.mark.parametrize(
    "given", [FIELD, np.asfortranarray(FIELD, ">f8"), Flow(FIELD, np.ones(FIELD.shape[:2], bool))]
)
def test_files_are_the_same_as_opencvs(tmp_path, given):
    write_flow(tmp_path / "ours.flo", given)
    cv2.writeOpticalFlow(str(tmp_path / "theirs.flo"), FIELD)
    assert (tmp_path / "ours.flo").read_bytes() == (tmp_path / "theirs.flo").read_bytes()
    np.testing.assert_array_equal(read_flow(tmp_path / "theirs.flo"), FIELD)


def test_unknown_vectors(tmp_path):
    field = np.array([[[np.nan, 1], [2, -np.inf], [1e300, 0], [3, 4]]])
    write_flow(tmp_path / "a.flo", field)
    assert (cv2.readOpticalFlow(str(tmp_path / "a.flo"))[0, :3] > 1e9).all()
    np.testing.assert_array_equal(read_flow(tmp_path / "a.flo"), [[[np.nan] * 2] * 3 + [[3, 4]]])
    assert field[0, 0, 1] == 1


@pytest.mark.parametrize(
    "content",
    [b"PIE", b"\x89PNG" + bytes(40)]
    + [
        b"PIEH" + struct.pack("<ii", width, height) + bytes(32)
        for width, height in [(2**31 - 1, 2**31 - 1), (-2, -2), (0, 4), (2, 3), (1, 3)]
    ],
)
def test_damaged_files_are_refused(tmp_path, content):
    (tmp_path / "bad.flo").write_bytes(content)
    with pytest.raises(OSError, match=r"bad\.flo"):
        read_flow(tmp_path / "bad.flo")


def test_a_refused_field_leaves_the_old_file(tmp_path):
    write_flow(tmp_path / "a.flo", FIELD)
    with pytest.raises(ValueError, match="shape"):
        write_flow(tmp_path / "a.flo", np.zeros((4, 4, 4, 3)))
    np.testing.assert_array_equal(read_flow(tmp_path / "a.flo"), FIELD)


def test_vectors_that_are_not_valid_are_written_as_unknown(tmp_path):
    valid = np.random.default_rng(0).random(FIELD.shape[:2]) < 0.5
    masked = np.ma.masked_array(FIELD, np.dstack([~valid] * 2))
    for given in (Flow(FIELD, valid), masked):
        write_flow(tmp_path / "a.flo", given)
        expected = np.where(valid[..., None], FIELD, np.nan)
        np.testing.assert_array_equal(read_flow(tmp_path / "a.flo"), expected)
