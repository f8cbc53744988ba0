import numpy as np
import pytest

from vislib.data import BACKDROPS, TARGETS, moving_target
from vislib.data.props import backdrop_picture
from vislib.evaluation import DIALS, STAGES
from vislib.geometry import Box, centres
from vislib.image import sample_box


def test_the_target_is_where_its_box_says():
    scene = moving_target(frames=2, speed=150, scale=1.5)
    changed = np.abs(np.diff(scene.frames.astype(int), axis=0)[0]).sum(axis=2) > 3
    for box in scene.boxes:
        region = Box(*box).scaled(1.2).slices
        y, x = np.nonzero(changed[region])
        middle = x.mean() + region[1].start, y.mean() + region[0].start
        np.testing.assert_allclose(middle, centres(box), atol=0.5)
        assert len(x) == pytest.approx(np.pi / 4 * box[2] * box[3], rel=0.08)


def test_each_dial_does_what_it_says():
    plain = moving_target(frames=9)
    steps = np.hypot(*np.diff(centres(moving_target(frames=9, speed=7).boxes), axis=0).T)
    np.testing.assert_allclose(steps, 7, rtol=0.01)
    np.testing.assert_allclose(
        moving_target(frames=9, scale=2).boxes[-1, 2:], 2 * plain.boxes[0, 2:]
    )
    dim = moving_target(frames=9, light=0.4).frames
    np.testing.assert_allclose(dim[-1], 0.4 * plain.frames[-1], atol=0.71)
    noise = moving_target(frames=9, noise=5).frames - plain.frames.astype(float)
    assert noise.std() == pytest.approx(5, rel=0.02)
    assert abs(np.corrcoef(noise[0].ravel(), noise[1].ravel())[0, 1]) < 0.02
    hidden = moving_target(frames=9, occlusion=3).visible == 0
    assert np.flatnonzero(hidden).tolist() == [3, 4, 5]


def test_stretch_keeps_the_area_and_the_panel_still_hides_the_target():
    scene = moving_target(frames=9, stretch=4, occlusion=7)
    np.testing.assert_allclose(scene.boxes[-1, 2:], scene.boxes[0, 2:] * (2, 0.5))
    assert not scene.visible[1:8].any()


def test_the_laboratorys_dials_start_from_the_default_scene():
    assert all(moving_target.__kwdefaults__[dial] == values[0] for dial, values in DIALS.items())


def test_one_scene_leaves_nothing_behind_for_the_next():
    before = moving_target(frames=2).frames
    assert (moving_target(frames=2, distractors=3).frames != before).any()
    np.testing.assert_array_equal(moving_target(frames=2).frames, before)


def painted(frame, backdrop="stars"):
    """Where a frame differs from the empty stage."""
    return np.abs(frame - backdrop_picture(backdrop)).max(axis=2) > 1


@pytest.mark.parametrize("dials", [{}, {"turn": 100, "bend": 0.3, "stretch": 2}], ids=str)
@pytest.mark.parametrize("target", TARGETS)
def test_every_true_box_is_tight(target, dials):
    scene = moving_target(frames=5, target=target, backdrop="gravel", **dials)
    for frame, (x, y, width, height) in zip(scene.frames, scene.boxes, strict=True):
        rows, columns = np.nonzero(painted(frame, "gravel"))
        found = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
        np.testing.assert_allclose(found, (x, y, x + width, y + height), atol=2)


def test_a_quarter_turn_goes_from_x_towards_y():
    scene = moving_target(frames=2, speed=0, turn=90, target="grey")
    np.testing.assert_allclose(scene.boxes[:, 2:], [(46, 40), (40, 46)])
    before, after = (
        sample_box(frame, Box.around(centres(scene.boxes[0]), 30, 30), (30, 30))
        for frame in scene.frames
    )
    assert np.abs(after - np.rot90(before, -1)).mean() < 4


def test_a_ring_is_hollow_and_bending_keeps_its_area():
    for bend in (0, 0.1):
        scene = moving_target(frames=1, target="ring", backdrop="stars", bend=bend)
        # Soft edges paint up to half a pixel beyond each of the radii, 25 and 17.5.
        assert painted(scene.frames[0]).sum() == pytest.approx(np.pi * (25.5**2 - 17**2), rel=0.04)


def test_a_slow_cover_takes_its_time_to_come_and_to_go():
    visible = moving_target(frames=41, cover=12, target="grey").visible
    assert (visible[:8] == 1).all() and (visible[33:] == 1).all()
    assert visible[20] == 0
    # The card's edge crosses 49 parts in 12 frames, and the target is 44 of them wide.
    np.testing.assert_allclose(np.diff(visible[9:18]), -49 / 12 / 44, atol=0.005)


def test_a_twin_is_a_copy_that_goes_straight_and_hides_half_of_the_target():
    dials = {"speed": 0, "target": "plain", "backdrop": "stars"}
    alone, crossed = moving_target(**dials), moving_target(twins=1, **dials)
    # Two discs whose centres are 0.4 of a diameter apart share 50.5% of their area.
    assert crossed.visible.argmin() == 30
    assert crossed.visible[30] == pytest.approx(0.495, abs=0.02)
    twin = [(crossed.frames[t] != alone.frames[t]).any(axis=2) for t in (15, 45)]
    first, last = (np.argwhere(where).mean(axis=0) for where in twin)
    assert np.linalg.norm(last - first) == pytest.approx(60, abs=0.5)
    assert np.median(crossed.frames[15][twin[0]], axis=0).tolist() == [235, 230, 215]


def test_the_default_scene_is_the_released_one():
    totals = moving_target().frames.sum(axis=(0, 1, 2))
    np.testing.assert_allclose(totals, [263689169, 297086811, 396175532], atol=100, rtol=0)


def test_the_laboratory_uses_every_target_and_backdrop():
    assert (set(STAGES), set(STAGES.values())) == (set(TARGETS), set(BACKDROPS))


@pytest.mark.parametrize(
    "bad", [{"target": "cube"}, {"backdrop": "sea"}, {"cover": 31}, {"twins": -1}, {"bend": 2}]
)
def test_bad_dials_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        moving_target(**bad)
