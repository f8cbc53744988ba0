"""Repeating patterns: a vector is trusted only if an end of the pattern shows it to be right."""

import numpy as np
import pytest
import skimage.data
from scipy import ndimage

import vislib as vl
from vislib.data import shifted_pair, texture
from vislib.flow.repeats import drop_ambiguous_pixels

Y, X = np.indices((200, 260))
RAILS = np.random.default_rng(0).normal(size=200)
PATTERNS = {
    "chessboard": lambda p, q: np.tanh(3 * np.sin(p)) * np.tanh(3 * np.sin(q)),
    "dots": lambda p, q: 2 * np.exp(np.cos(p) + np.cos(q) - 2) - 1,
    "fence": lambda p, q: 0.6 * np.sin(p) + 0.4 * np.interp(q, np.linspace(-80, 160, 200), RAILS),
}
patterns = pytest.mark.parametrize("name", PATTERNS)
BOARD = (abs(X - 130) < 70) & (abs(Y - 100) < 50)


def scene(name, period, move, *, angle=0.0, ends=False):
    """The pattern moves. With `ends` it is a board in front of a still background."""
    pair, c, s = [], np.cos(angle), np.sin(angle)
    for x, y in (X, Y), (X - move[0], Y - move[1]):
        phases = 2 * np.pi / period * np.array([c * x + s * y, c * y - s * x])
        picture = 128 + 80 * PATTERNS[name](*phases)
        if ends:
            board = (abs(x - 130) < 80) & (abs(y - 100) < 60)
            picture = np.where(board, picture, 0.3 * texture(X.shape))
        pair.append(picture)
    return np.random.default_rng(0).normal(pair, 2)


def is_wrong(vectors, move):
    return np.linalg.norm(vectors - move, axis=-1) > 2


@patterns
@pytest.mark.parametrize(("period", "angle"), [(10, 0), (15.5, 0.4), (32, 0)])
def test_an_endless_pattern_is_ambiguous(name, period, angle):
    pair = scene(name, period, (0.7 * period, 1), angle=angle)
    moved = vl.track_points(*pair, vl.image.find_corners(pair[0], count=100))
    assert moved.found.mean() < 0.03 and (moved.reasons == "ambiguous").mean() > 0.5
    assert vl.optical_flow(*pair).valid.mean() < 0.02


@patterns
def test_the_ends_of_a_board_vouch_for_the_right_repeat(name):
    pair = scene(name, 20, (2, -1), ends=True)
    moved = vl.track_points(*pair, vl.image.find_corners(pair[0], count=100, mask=BOARD))
    assert moved.found.mean() > 0.8 and not is_wrong(moved.vectors[moved.found], (2, -1)).any()


def test_the_ends_of_a_board_vouch_for_a_field():
    assert vl.optical_flow(*scene("chessboard", 20, (2, -1), ends=True)).valid[BOARD].mean() > 0.95


def test_a_jagged_chessboard_is_ambiguous_although_no_two_squares_are_the_same():
    pair = [
        (0.9 * x + 0.31 * Y) // 11.3 % 2 == (0.9 * Y - 0.31 * x) // 11.3 % 2 for x in (X, X - 17)
    ]
    assert vl.track_points(*pair, vl.image.find_corners(pair[0])).found.mean() < 0.03
    assert vl.optical_flow(*pair).valid.mean() < 0.03


def test_real_bricks_are_alike_but_not_ambiguous():
    pair = shifted_pair(skimage.data.brick(), (3.3, -2))
    assert vl.track_points(*pair, vl.image.find_corners(pair[0])).found.mean() > 0.9
    assert vl.optical_flow(*pair).valid.mean() > 0.6


@patterns
def test_the_ends_of_a_board_expose_the_wrong_repeat(name):
    pair = scene(name, 12, (15, 0), ends=True)
    points = vl.image.find_corners(pair[0], count=100, mask=BOARD)
    moved, flow = vl.track_points(*pair, points, levels=2), vl.optical_flow(*pair, levels=2)
    wrong = is_wrong(moved.vectors, (15, 0))
    assert wrong.mean() > 0.8 and moved.found[wrong].mean() < 0.1
    wrong = is_wrong(flow.vectors, (15, 0)) & BOARD
    assert wrong.sum() > 0.5 * BOARD.sum() and flow.valid[wrong].mean() < 0.05


def test_a_guess_says_which_repeat_is_meant():
    pair = scene("dots", 16, (27, 1))
    points = np.mgrid[48:200:32, 48:160:32].reshape(2, -1).T
    moved = vl.track_points(*pair, points, guess=np.add(points, (25, 0)), levels=3)
    assert moved.found.all() and not is_wrong(moved.vectors, (27, 1)).any()


def test_marks_that_differ_from_repeat_to_repeat_settle_it():
    marks = texture((200, 270), sigma=2)
    pair = scene("dots", 16, (3, 0)) + np.array([marks[:, 3:263], marks[:, :260]])
    assert vl.track_points(*pair, vl.image.find_corners(pair[0], count=100)).found.mean() > 0.9


@patterns
@pytest.mark.parametrize(
    "mask", [np.hypot(X - 130, Y - 100) > 90, X % 48 < 5], ids=["disc", "bars"]
)
def test_a_mask_is_no_end_of_a_pattern(name, mask):
    pair = [np.ma.masked_array(picture, mask) for picture in scene(name, 12, (9, 1))]
    moved = vl.track_points(*pair, vl.image.find_corners(pair[0].data, count=100, mask=~mask))
    assert moved.found.mean() < 0.03 and (moved.reasons == "ambiguous").mean() > 0.3
    assert vl.optical_flow(*pair).valid.mean() < 0.02


def crystal(shape, period, move, *, angle=0.0, ends=False):
    """A lattice of dots moves. With `ends` it is a block in a still background."""
    pair, c, s = [], np.cos(angle), np.sin(angle)
    for at in (0, 0, 0), move:
        z, y, x = np.indices(shape) - np.reshape(np.divide(shape, 2) + at[::-1], (3, 1, 1, 1))
        phases = 2 * np.pi / period * np.array([c * x + s * z, y, c * z - s * x])
        volume = 128 + 40 * np.sin(phases).sum(axis=0)
        if ends:
            volume = np.where(np.abs([x, y, z]).max(axis=0) < 20, volume, 0.3 * texture(shape))
        pair.append(volume)
    return np.random.default_rng(0).normal(pair, 2)


@pytest.mark.parametrize(
    ("shape", "period", "angle"),
    [((48, 48, 48), 10, 0), ((48, 64, 64), 15, 0.4), ((16, 64, 64), 9, 0)],
)
def test_an_endless_crystal_is_ambiguous(shape, period, angle):
    pair = crystal(shape, period, (0.7 * period, 1, 0), angle=angle)
    assert vl.volume_flow(*pair).valid.mean() < 0.01
    assert vl.volume_flow(*pair, "iterative").valid.mean() > 0.3, "every window is content"


def test_the_faces_of_a_crystal_vouch_for_the_right_repeat_and_expose_the_wrong_one():
    shape, core = (72, 72, 72), np.s_[24:48, 24:48, 24:48]
    assert vl.volume_flow(*crystal(shape, 10, (2, -1, 1), ends=True)).valid[core].mean() > 0.8
    flow = vl.volume_flow(*crystal(shape, 10, (11, 0, 0), ends=True), levels=2)
    assert is_wrong(flow.vectors[core], (11, 0, 0)).all() and not flow.valid[core].any()


@pytest.mark.parametrize("seed", range(6))
def test_beads_strewn_in_a_volume_are_alike_but_no_pattern(seed):
    rng, beads = np.random.default_rng(seed), np.zeros((16, 112, 112))
    beads[tuple(rng.integers((3, 12, 12), (13, 100, 100), (25, 3)).T)] = 63000
    volume = rng.poisson(100 + ndimage.gaussian_filter(beads, (1, 2, 2))).astype(np.float32)
    valid = volume > 500
    drop_ambiguous_pixels(volume, volume, np.zeros((*volume.shape, 3), np.float32), valid)
    assert valid[volume > 500].all()
