"""What the views of chapter 15 show, and the control with four corners."""

import re
from itertools import product

import numpy as np
import pytest

import vislib as vl
from vislib.widgets import alignment

CENTRE = (120, 110)
REST = CENTRE + 49.5 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


@pytest.fixture(scope="module")
def photo():
    return vl.image.pyramid(vl.image.to_grey(vl.data.photo("astronaut")), 2)[1]


def misses(view, corners, model):
    view.controls["handles"].value = tuple(map(tuple, corners)), 0
    view.controls["model"].value = model
    return np.array(re.findall(r"\d+\.\d", view.screen.text), float)


def test_only_a_homography_follows_one_corner(photo):
    view = alignment.four_corners(photo, CENTRE)
    for moved, model in product(range(4), ("affine", "homography")):
        corners = REST.copy()
        corners[moved] += np.sign(corners[moved] - CENTRE) * 12
        errors = misses(view, corners, model)
        assert errors.max() < 0.2 if model == "homography" else np.delete(errors, moved).max() > 2


def test_a_drag_keeps_the_corner_that_it_started_on_and_says_when_it_is_held_back():
    control, limits = alignment.DragCorners(REST, REST), np.array([(0, 0), (255, 255)])
    assert control.move(REST[2] - 5, REST[2] + (3, 4), limits) == ""
    assert control.value[0][2] == tuple(REST[2] + (3, 4))
    assert "12 px at most" in control.move(REST[2], REST[0], limits)
    assert np.array_equal(control.value[0], REST - [[0], [0], [12], [0]])


def test_the_keys_reach_every_corner():
    control, limits = alignment.DragCorners(REST, REST), np.array([(0, 0), (255, 255)])
    for _, resize in product(range(4), (False, True)):
        control.nudge(np.array([2.0, 0]), resize, limits)
    assert np.array_equal(control.value[0], np.add(REST, (2, 0)))


def test_the_basin_has_x_across_and_y_down():
    waves = np.sin(np.arange(300) / 2)[:, None] + np.sin(np.arange(300) / 15)
    good = alignment.arrivals(waves, (150, 150), "translation", 0)
    middle = len(good) // 2
    assert good[middle].sum() > 3 * good[:, middle].sum() > 0
