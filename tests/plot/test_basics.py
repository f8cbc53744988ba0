import re
from base64 import b64decode

import numpy as np
from matplotlib import pyplot
from matplotlib.colors import to_rgb

import vislib as vl
from vislib import plot
from vislib.plot.figures import render
from vislib.tracking import Estimate, Track

SCENE = vl.data.moving_target(frames=6)
TRACK = Track.of((t, Estimate(vl.Box(*box), 0.5, t == 5)) for t, box in enumerate(SCENE.boxes))


def test_a_box_outlines_its_pixels_and_leaves_the_limits():
    ax = plot.box((-2, 1, 4, 2), ax=plot.image(np.zeros((4, 6)), origin=(1, 0)))
    assert ax.patches[0].get_bbox().bounds == (-2.5, 0.5, 4, 2)
    assert (ax.get_xlim(), ax.get_ylim()) == ((0.5, 6.5), (3.5, -0.5))


def test_filmstrip_dashes_lost_boxes_and_keeps_names_as_text():
    axes = plot.filmstrip(SCENE.frames, {r"_$\nope$": TRACK}, at=[0, 5])
    assert [ax.patches[0].get_linestyle() for ax in axes] == ["-", "--"]
    assert [text.get_text() for text in pyplot.gcf().legends[0].texts] == [r"_$\nope$"]
    assert render(pyplot.gcf()).shape[1] == 900


def test_trajectory_and_timeline_show_the_centres():
    np.testing.assert_array_equal(plot.trajectory(TRACK).lines[0].get_xydata(), TRACK.centres)
    position, confidence = plot.timeline(TRACK)
    np.testing.assert_array_equal(position.lines[1].get_ydata(), TRACK.centres[:, 1])
    assert len(confidence.collections) == 1


def test_annotate_draws_only_the_sides_of_a_box_that_are_in_the_picture():
    frame = np.full((30, 40, 3), 99, np.uint8)
    boxes = [(-5, 20, 15, 50), (np.nan,) * 4, (-90, -90, 20, 20), (1e12, 0, 5, 5)]
    drawn = plot.annotate(frame, [("", box, False, "red") for box in boxes])
    expected = np.zeros((30, 40), bool)
    expected[20:22, :11] = expected[20:, 9:11] = True
    np.testing.assert_array_equal((drawn == (255, 0, 0)).all(axis=2), expected)
    assert (drawn[22:, :9] == 99).all() and (drawn[:19] == 99).all()


def test_annotate_writes_names_in_the_corner_even_of_a_tiny_picture():
    marks = [(name, (np.nan,) * 4, False, "red") for name in ("first", "second", "third")]
    for shape in [(60, 90), (16, 12), (2, 2)]:
        drawn = plot.annotate(np.zeros(shape, np.uint8), marks)
        assert drawn.shape == (*shape, 3) and not drawn[..., 1:].any()
        assert drawn.any() == (shape != (2, 2))


def test_annotate_draws_on_a_copy():
    frame = np.zeros((40, 60), np.uint8)
    drawn = plot.annotate(frame, [("", (10, 5, 20, 10), False, plot.SKY)], width=120)
    np.testing.assert_allclose(drawn[20, 20] / 255, to_rgb(plot.SKY))
    assert not frame.any()
    assert not drawn[20, 40].any()


def test_a_clip_holds_every_frame(monkeypatch, tmp_path):
    shown = []
    monkeypatch.setattr("vislib.plot.clips.display", lambda bundle, raw: shown.append(bundle))
    plot.play(SCENE.frames, TRACK, width=160)
    encoded = re.search(r'video/mp4;base64,([^"]+)', shown[0]["text/html"])[1]
    (tmp_path / "a.mp4").write_bytes(b64decode(encoded))
    assert np.shape(list(vl.read_video(tmp_path / "a.mp4"))) == (6, 120, 160, 3)
