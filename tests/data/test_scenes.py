import numpy as np
import pytest

from vislib.data import moving_target
from vislib.evaluation import DIALS
from vislib.geometry import Box, centres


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
