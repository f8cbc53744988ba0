import numpy as np
import pytest
from scipy import ndimage
from skimage import transform

import vislib as vl
from vislib.transforms.warping import inverse, pull

PICTURE = np.random.default_rng(0).integers(0, 100, (20, 30, 3))
H = np.array([[0.9, 0.1, 2.3], [-0.2, 1.1, 1.6], [0.002, -0.001, 1]])
SHIFT = [[1, 0, 2], [0, 1, -1]]


@pytest.mark.parametrize("factor", [1, -2])
def test_it_agrees_with_scikit_image(factor):
    ours = vl.warp(PICTURE / 1, factor * H, fill=np.nan, shape=(25, 33))
    theirs = transform.warp(PICTURE / 1, np.linalg.inv(H), output_shape=(25, 33), mode="edge")
    known = ~np.isnan(ours)
    assert 0.5 < known.mean() < 0.8
    np.testing.assert_allclose(ours[known], theirs[known], atol=1e-9)


@pytest.mark.parametrize("dtype", ["u1", "i1", ">u2", "i8", "f2", "f8", "?"])
def test_a_whole_shift_keeps_every_value_and_the_dtype(dtype):
    picture = PICTURE.astype(dtype)[::-1, :, 0]
    moved = vl.warp(picture, SHIFT, fill=1)
    assert moved.dtype == dtype
    np.testing.assert_array_equal(moved[:-1, 2:], picture[1:, :-2])
    assert (moved[-1] == 1).all() and (moved[:, :2] == 1).all()


def literal(picture, matrix, shape, fill):
    y, x = np.indices(shape)
    u, v, omega = np.tensordot(inverse(matrix), [x, y, np.ones(shape)], 1)
    at, size = np.array([v, u]) / omega, np.reshape(picture.shape[:2], (2, 1, 1))
    inside = (omega > 0) & ((at >= -0.5) & (at <= size - 0.5)).all(axis=0)
    planes = np.moveaxis(picture / 1, 2, 0)
    moved = np.dstack([ndimage.map_coordinates(p, at, order=1, mode="nearest") for p in planes])
    return np.where(inside[..., None], moved, fill)


@pytest.mark.parametrize(
    ("dtype", "channels", "error"),
    [
        ("u1", 1, 0.55),
        ("u1", 3, 0.55),
        ("u1", 4, 0.55),
        ("u2", 1, 0.52),
        ("u2", 3, 0.52),
        ("f8", 2, 1e-5),
    ],
)
def test_whole_runs_agree_with_the_formula_at_any_size_and_slant(dtype, channels, error):
    rng = np.random.default_rng(0)
    for rows, columns in [(1, 1), (2, 5), (7, 3), (40, 50), (12, 1300)] * 8:
        top = 256 if dtype == "u1" else 65536
        picture = rng.integers(0, top, (rows, columns, channels)).astype(dtype)
        spread = [[1, 1, 5], [1, 1, 5], [1 / columns, 1 / rows, 0]]
        matrix = np.eye(3) + rng.normal(0, spread) * rng.choice([0.003, 0.1, 1])
        shape = rows + 3, columns + 2
        moved = vl.warp(picture, matrix, shape=shape, fill=7)
        assert np.abs(moved - literal(picture, matrix, shape, 7)).max() < error


def test_a_whole_shift_does_not_spread_a_gap():
    picture = np.where(PICTURE < 10, np.nan, PICTURE).astype(np.float32)
    moved = pull(picture, np.array([[1.0, 0, 2], [0, 1, 3], [0, 0, 1]]), (17, 28))
    np.testing.assert_array_equal(moved, picture[3:, 2:])


def test_integers_are_rounded_and_large_ones_are_exact():
    assert vl.warp(np.uint8([[0, 10]]), [[1, 0, -0.27], [0, 1, 0]])[0, 0] == 3
    assert vl.warp(np.int32([[2**30 + 1]]), np.eye(3)).item() == 2**30 + 1


def test_a_masked_pixel_masks_what_it_would_have_touched():
    row = np.ma.masked_invalid([[1, 3, np.nan, 5, 7]])
    assert vl.warp(row, [[1, 0, 0.5], [0, 1, 0]]).tolist() == [[1, 2, None, None, 6]]
    assert vl.warp(row, [[1, 0, 1], [0, 1, 0]]).tolist() == [[None, 1, 3, None, 5]]


def test_nothing_appears_from_beyond_the_horizon():
    folded = [[1, 0, -20], [0, 1, -10], [-0.1, 0, 1]]
    picture = np.tile(np.arange(30.0) > 11, (20, 1))
    assert not vl.warp(picture, folded).any()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"matrix": np.eye(2)}, "3×3"),
        ({"matrix": None}, "matrix is None"),
        ({"matrix": np.ones((3, 3))}, "inverse"),
        ({"matrix": np.nan * H}, "nan"),
        ({"shape": 5}, "shape"),
        ({"shape": (0, 5)}, "shape"),
        ({"fill": np.nan}, "uint8"),
        ({"fill": 256}, "uint8"),
    ],
)
def test_bad_input(changes, words):
    with pytest.raises(ValueError, match=words):
        vl.warp(PICTURE.astype(np.uint8), **{"matrix": H} | changes)
