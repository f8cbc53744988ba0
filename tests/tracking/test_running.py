"""`track` on deep frames, and on frames or trackers that fail part-way."""

import numpy as np
import pytest
from movie_files import write_movie

import vislib as vl
from vislib.evaluation import Sequence, StillTracker

SCENE = vl.data.moving_target(frames=40)


def cell_recording():
    y, x = np.mgrid[:128, :128]
    path = 64 + np.cumsum(np.random.default_rng(0).normal(0, 0.7, (60, 2)), axis=0)
    cells = [3000 + 1000 * np.exp(-((x - cx) ** 2 + (y - cy) ** 2) / 32) for cx, cy in path]
    return np.array(cells), path


@pytest.mark.parametrize("method", ["fused", "correlation", "template"])
@pytest.mark.parametrize(("first", "last"), [(1, 0.5), (1, 1.5), (0.1, 1)])
def test_sixteen_bit_frames_that_drift(method, first, last):
    cells, path = cell_recording()
    gains = np.linspace(first, last, len(cells))[:, None, None]
    frames = np.random.default_rng(1).poisson(gains * cells).astype(np.uint16)
    result = vl.track(frames, (*(path[0] - 10), 21, 21), method)
    assert np.hypot(*(result.centres - path).T).max() < 2
    assert not result.lost.any()


def test_a_bright_thing_elsewhere_costs_the_target_no_contrast():
    cells, path = cell_recording()
    with_lamp = cells.astype(np.uint16)
    with_lamp[10:, :12, :12] = 60_000
    box = *(path[0] - 10), 21, 21
    plain, lit = (vl.track(f, box, "mean-shift") for f in (cells.astype(np.uint16), with_lamp))
    np.testing.assert_allclose(lit.boxes, plain.boxes, atol=0.01)


def test_ten_bit_video_is_tracked_on_its_own_scale(tmp_path):
    frames = (SCENE.frames * np.linspace(0.1, 1, 40)[:, None, None, None]).astype(np.uint8)
    path = write_movie(tmp_path / "a.mov", frames, codec="libx265", pixels="yuv420p10le")
    video, box = vl.read_video(path), SCENE.boxes[0]
    twin = vl.track([np.uint8(np.round(frame / 257)) for frame in video], box)
    assert vl.overlap(twin.boxes, SCENE.boxes).min() > 0.7
    np.testing.assert_array_equal(vl.track(video, box).boxes, twin.boxes)
    (run,) = vl.evaluate(Sequence("a", video, SCENE.boxes), "fused", baseline=False).runs
    np.testing.assert_array_equal(run.boxes, twin.boxes)
    assert vl.overlap(vl.track(list(video), box).boxes, SCENE.boxes).min() > 0.7


class Matcher:
    def __init__(self, frame, box):
        self.template = frame[box.slices]

    def update(self, frame):
        (best,) = vl.find_template(frame, self.template)
        return vl.tracking.Estimate(best.box, best.score, False)


@pytest.mark.parametrize("method", ["fused", Matcher])
@pytest.mark.parametrize("bad", [SCENE.frames[0] * np.nan, None, np.zeros((4, 4))])
def test_a_bad_frame_keeps_the_rows_before_it(method, bad):
    frames = [*SCENE.frames[:7] / 255, bad, SCENE.frames[8] / 255]
    with pytest.warns(UserWarning, match="frame 7 cannot be used"):
        result = vl.track(frames, SCENE.boxes[0], method)
    assert len(result) == 7
    assert "frame 7" in result.stopped


@pytest.mark.parametrize("error", [FileNotFoundError("weights.onnx"), ValueError("my own bug")])
def test_a_trackers_own_error_is_raised(error):
    class Failing(StillTracker):
        def update(self, frame):
            raise error

    with pytest.raises(type(error)) as caught:
        vl.track(SCENE.frames, SCENE.boxes[0], Failing)
    assert caught.value is error
