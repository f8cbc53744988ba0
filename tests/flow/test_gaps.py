"""A mask means no data: what it hides is never read, and its outline is not texture."""

from dataclasses import fields

import numpy as np
import pytest
from scipy import ndimage

import vislib as vl
from vislib.data import shifted_pair, texture
from vislib.flow import angular_error, endpoint_error, follow_points, solve_window

Y, X = np.indices((128, 128))
MASKS = {
    "outside a disc": np.hypot(X - 64, Y - 64) > 55,
    "a disc": np.hypot(X - 60, Y - 70) < 22,
    "scattered": np.random.default_rng(0).random(X.shape) < 0.3,
    "dead columns": X % 16 == 5,
    "bars": X % 48 < 5,
}
MOVES = {"robust": (5.2, -3.1), "iterative": (5.2, -3.1), "single": (0.3, -0.2)}
GRID = np.mgrid[3:128:5, 3:128:5].reshape(2, -1).T
masks, methods = pytest.mark.parametrize("name", MASKS), pytest.mark.parametrize("method", MOVES)


def hide(values, mask, filler=np.nan):
    mask = np.broadcast_to(mask, np.shape(values))
    return np.ma.masked_array(np.where(mask, filler, values), mask)


def hide_both(pair, gaps, filler=np.nan):
    return [hide(values, mask, filler) for values, mask in zip(pair, gaps, strict=True)]


def has_both_ends(first_mask, second_mask, move):
    return ~first_mask & ~ndimage.shift(second_mask, -np.rint(move[::-1]), order=0, cval=1)


def assert_blind(call):
    """`call(filler)` gives one result, to the bit, whatever the filler."""
    first, *others = (call(filler) for filler in (0, -9999, np.nan, np.inf))
    for other in others:
        for field in fields(first):
            np.testing.assert_array_equal(getattr(first, field.name), getattr(other, field.name))
    return first


@masks
@methods
def test_a_field_is_right_up_to_the_mask_and_not_valid_beyond(name, method):
    move, gaps = MOVES[method], (MASKS[name], MASKS[name].T)
    pair = shifted_pair(texture(), move)
    flow = assert_blind(lambda x: vl.optical_flow(*hide_both(pair, gaps, x), method))
    usable = has_both_ends(*gaps, move)
    assert np.isfinite(flow.vectors).all() and flow.valid[usable].mean() > 0.85
    assert np.quantile(endpoint_error(flow, move)[flow.valid], 0.99) < 0.3
    ends = np.rint(np.dstack([X, Y]) + flow.vectors)[flow.valid].clip(0, 127).astype(int)
    assert not gaps[0][flow.valid].any() and not gaps[1][ends[:, 1], ends[:, 0]].any()


@masks
def test_points_are_found_up_to_the_mask_and_lost_beyond(name):
    move, gaps = MOVES["robust"], (MASKS[name], MASKS[name].T)
    pair = shifted_pair(texture(), move)
    moved = assert_blind(lambda x: vl.track_points(*hide_both(pair, gaps, x), GRID))
    usable = has_both_ends(*gaps, move)[GRID[:, 1], GRID[:, 0]]
    assert moved.found[usable].mean() > 0.95 and moved.found[~usable].mean() < 0.03
    assert endpoint_error(moved.vectors, move)[moved.found].max() < 0.7
    assert np.isin(moved.reasons[~usable], ["no data", "left the picture"]).mean() > 0.9


@masks
@pytest.mark.parametrize("profile", [lambda s: s, lambda s: np.sin(s / 2)], ids=["ramp", "stripes"])
def test_an_outline_is_not_texture(name, profile):
    pair = [hide(profile(0.8 * X + 0.6 * Y - at), MASKS[name]) for at in (0, 0.5)]
    assert not vl.track_points(*pair, GRID).found.any()
    for method in MOVES:
        assert vl.optical_flow(*pair, method).valid.mean() < 0.002


@pytest.mark.parametrize("hidden", [(True, True), (True, False), (False, True)])
def test_nothing_is_found_without_any_data(hidden):
    pair = hide_both([texture()] * 2, hidden)
    for method in MOVES:
        flow = vl.optical_flow(*pair, method)
        assert not flow.valid.any() and np.isfinite(flow.vectors).all()
    assert (vl.track_points(*pair, GRID).reasons == "no data").all()
    assert len(follow_points(pair).between(0, 1)[0]) == 0
    assert not vl.volume_flow(*hide_both([texture((16, 16, 16))] * 2, hidden)).valid.any()


def test_a_few_pixels_of_data_match_nothing():
    islands = (X % 32 > 3) | (Y % 32 > 3)
    pair = [hide(texture(rng=seed), islands) for seed in (0, 1)]
    assert not vl.track_points(*pair, np.argwhere(~islands)).found.any()
    for method in MOVES:
        assert not vl.optical_flow(*pair, method).valid.any()


def test_an_empty_mask_changes_nothing_and_one_channel_masks_a_pixel():
    pair = [np.dstack([p] * 3).astype(np.uint8) for p in shifted_pair(texture(), (2, 1))]
    masked = [np.ma.masked_array(p, False) for p in pair]
    np.testing.assert_array_equal(vl.optical_flow(*masked).vectors, vl.optical_flow(*pair).vectors)
    masked[0][64, 60, 1] = np.ma.masked
    assert vl.track_points(*masked, [(60, 64), (61, 64)]).reasons.tolist() == ["no data", ""]


@pytest.mark.parametrize("kind", ["ball", "scattered", "slice"])
def test_volumes(kind):
    z, y, x = np.indices((32, 48, 48))
    gaps = {
        "ball": np.hypot(np.hypot(x - 24, y - 24), z - 16) > 21,
        "scattered": np.random.default_rng(0).random(z.shape) < 0.2,
        "slice": z == 15,
    }[kind]
    pair = shifted_pair(texture(z.shape), move := (3, -2, 1))
    flow = assert_blind(lambda filler: vl.volume_flow(*(hide(p, gaps, filler) for p in pair)))
    usable = has_both_ends(gaps, gaps, move)
    assert flow.valid[usable].mean() > 0.85 and flow.valid[~usable].mean() < 0.01
    assert np.quantile(endpoint_error(flow, move)[flow.valid], 0.99) < 0.5


@masks
def test_trails_keep_to_the_data(name):
    views = [texture((128, 140))[:, k : k + 128] for k in (0, 3, 6)]
    trails = assert_blind(lambda x: follow_points([hide(v, MASKS[name], x) for v in views]))
    x, y = np.rint(trails.points).astype(int).T
    before, after = trails.between(0, 2)
    assert not MASKS[name][y, x].any() and len(before) > 20
    assert endpoint_error(after - before, (-6, 0)).max() < 0.7


def test_a_window_leaves_out_what_is_masked_in_any_array():
    rng, rows = np.random.default_rng(0), np.arange(20)
    A, b, w = rng.normal(size=(20, 2)), rng.normal(size=20), rng.random(20)
    gaps = np.column_stack([rows < 2, rows == 2]), rows == 3, rows == 4
    got = assert_blind(
        lambda x: solve_window(
            hide(A, gaps[0], x), hide(b, gaps[1], x), weights=hide(w, gaps[2], x)
        )
    )
    expected = solve_window(A[5:], b[5:], weights=w[5:])
    np.testing.assert_allclose([*got.vector, got.misfit], [*expected.vector, expected.misfit])
    assert not solve_window(hide(A, True), b).valid


@pytest.mark.parametrize("masked", ["motion", "points", "mask"])
def test_the_camera_is_fitted_to_the_data_although_most_vectors_are_masked(masked):
    points = GRID.astype(float)
    given = {"motion": (points - (25, 10)) / 50, "points": points, "mask": np.ones(len(points))}
    gaps = np.random.default_rng(0).random(len(points)) < 0.7
    given["motion"][gaps] = 3

    def run(call):
        mask = gaps if masked == "mask" else np.column_stack([gaps, 0 * gaps])
        return assert_blind(lambda x: call(**given | {masked: hide(given[masked], mask, x)}))

    assert run(vl.flow.camera_motion).zoom == pytest.approx(1.02)
    assert run(vl.flow.focus_of_expansion).position == pytest.approx((25, 10))
    assert run(vl.flow.time_to_contact).frames == pytest.approx(50)


@pytest.mark.parametrize("error", [endpoint_error, angular_error])
def test_an_error_is_unknown_where_either_vector_is_masked(error):
    flow = np.ma.masked_equal([[1, 0], [9, 0], [1, 0]], 9)
    truth = np.ma.masked_equal([[0, 0], [0, 0], [0, 9]], 9)
    np.testing.assert_array_equal(error(flow, truth), [error((1, 0), (0, 0)), np.nan, np.nan])


@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 9), (2, 2), (5, 40), (1, 8, 8), (2, 3, 30), (7, 1, 7)]
)
@pytest.mark.parametrize("share", [0.3, 0.9])
def test_the_smallest_inputs_may_have_gaps(shape, share):
    rng = np.random.default_rng(0)
    pair = hide_both(rng.random((2, *shape)), rng.random((2, *shape)) < share)
    flow = vl.optical_flow(*pair) if len(shape) == 2 else vl.volume_flow(*pair)
    assert np.isfinite(flow.vectors).all() and not flow.valid[pair[0].mask].any()
    if len(shape) == 2:
        assert np.isfinite(vl.track_points(*pair, [(0, 0), (1e9, -5)], levels=3).points).all()
