import itertools
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from distributed import Client, LocalCluster

import vislib as vl
from vislib import plot
from vislib.evaluation import Sequence, StillTracker, failure_laboratory


def sliding(name, count, speed, absent=()):
    """A 10 px box that moves `speed` px a frame, on blank frames."""
    truth = np.array([(speed * t, 0, 10, 10) for t in range(count)], float)
    truth[list(absent)] = np.nan
    return Sequence(name, np.zeros((count, 10, 200), np.uint8), truth)


class Guess:
    """Answers the start box, moved right by ``rng`` times five pixels."""

    def __init__(self, frame, box, *, rng=0):
        self.box = (box.x + 5 * rng, *box[1:])

    def update(self, frame):
        return self.box


class Silent(Guess):
    def update(self, frame):
        return None


def test_every_sequence_counts_the_same():
    result = vl.evaluate([sliding("short", 4, 5), sliding("long", 40, 0)], "still")
    short, long = (20 + 7) / 84, 20 / 21  # Overlaps of 1, 1/3, 0 and 0; and of 1 throughout.
    assert result["still"].by_sequence == pytest.approx({"short": short, "long": long})
    assert result["still"].auc == pytest.approx((short + long) / 2)
    assert (result["still"].failures, result["still"].spread) == (None, None)


def test_precision_is_read_at_20_pixels():
    assert vl.evaluate(sliding("a", 10, 5), "still")["still"].precision == 0.5


def test_absent_frames_are_not_scored_and_trackers_start_on_the_first_box():
    (run,) = vl.evaluate(sliding("a", 5, 5, absent=[0, 3]), "still", baseline=False).runs
    np.testing.assert_allclose(run.overlaps, [np.nan, 1, 1 / 3, np.nan, 0])
    assert run.starts == (1,)


def test_restarts_worked_by_hand():
    # At half a pixel a frame, the still box loses the last of its overlap after 20 frames.
    result = vl.evaluate(sliding("a", 60, 0.5, absent=[25]), "still", restart=True)
    one_pass, restarted = result.runs
    assert (restarted.starts, restarted.failures) == ((0, 26, 51), (20, 46))
    assert np.isnan(restarted.boxes[21:26]).all()
    assert result["still"].failures == 2
    assert result["still"].accuracy == pytest.approx(
        np.mean([(10 - t / 2) / (10 + t / 2) for t in range(10, 20)])
    )
    assert result["still"].auc == vl.evaluation.success_auc(one_pass.overlaps)


def test_no_restart_on_a_target_outside_the_frame():
    result = vl.evaluate(sliding("a", 12, 50), "still", restart=True)
    assert result.runs[1].starts == (0,)
    assert result["still"].accuracy is None


def test_spread_over_seeds_and_a_tracker_of_ones_own():
    result = vl.evaluate(sliding("a", 2, 0), Guess, seeds=3, restart=True)
    aucs = [40 / 42, 27 / 42, 20 / 42]
    assert result["Guess"].auc == pytest.approx(np.mean(aucs))
    assert result["Guess"].spread == pytest.approx(np.std(aucs, ddof=1))
    assert result["Guess"].failures == pytest.approx(1 / 3)
    assert result["still"].spread is None
    assert result.ranking() == ["still", "Guess"]


def test_only_the_trackers_own_time_counts():
    clock = partial(next, itertools.count(step=0.25))
    assert vl.evaluate(sliding("a", 5, 0), "still", clock=clock)["still"].speed == 4


def test_runs_are_those_of_track_even_beside_a_tracker_that_draws_on_its_frames():
    class Scribbler(StillTracker):
        def update(self, frame):
            frame[:] = 0
            return super().update(frame)

    scene = vl.data.moving_target(frames=12, occlusion=2)
    alone = vl.track(scene.frames, scene.boxes[0], "mean-shift")
    run = vl.evaluate({"orbit": scene}, [Scribbler, "mean-shift"]).runs[1]
    np.testing.assert_array_equal(run.boxes, alone.boxes)
    np.testing.assert_array_equal(run.lost, alone.lost)
    np.testing.assert_array_equal(np.isnan(run.overlaps), scene.visible < 0.5)
    assert run.sequence == "orbit"
    assert scene.frames.any(axis=(1, 2, 3)).all()


def assert_same_as_alone(executor):
    scenes = [vl.data.moving_target(frames=count) for count in (4, 8, 6)]
    job = partial(vl.evaluate, scenes, ["mean-shift", "particle"], seeds=2)
    for here, there in zip(job().runs, job(executor=executor).runs, strict=True):
        assert (here.sequence, here.method, here.seed) == (there.sequence, there.method, there.seed)
        np.testing.assert_array_equal(here.boxes, there.boxes)
    outside = Sequence("outside", np.zeros((2, 9, 9)), [(50, 50, 4, 4)] * 2)
    with pytest.raises(ValueError, match="mean-shift on frame 0 of outside"):
        vl.evaluate(outside, "mean-shift", executor=executor)


def test_threads():
    with ThreadPoolExecutor(2) as executor:
        assert_same_as_alone(executor)


def test_processes(tmp_path):
    vl.write_video(tmp_path / "clip.mp4", np.zeros((3, 32, 32), np.uint8))
    (tmp_path / "groundtruth.txt").write_text("1,2,3,4\n" * 3)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        assert_same_as_alone(executor)
        assert vl.evaluate(tmp_path, "still", executor=executor)["still"].precision == 1


def test_dask(tmp_path):
    # Even with no dashboard the scheduler serves HTTP, by default on a fixed port.
    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=1, host="127.0.0.1", local_directory=tmp_path, **quiet) as cluster,
        Client(cluster) as client,
    ):
        assert_same_as_alone(client.get_executor(pure=False))
        with pytest.raises(ValueError, match="get_executor"):
            vl.evaluate(sliding("a", 2, 0), "still", executor=client)


def test_progress_shows_on_request_only(capsys):
    vl.evaluate(sliding("a", 7, 0), "still")
    assert capsys.readouterr().err == ""
    vl.evaluate(sliding("a", 7, 0), "still", progress=True)
    assert "7/7" in capsys.readouterr().err


def test_names_stay_plain_text_in_tables_and_figures():
    name = r"<b>$\oops$"
    result = vl.evaluate(sliding(name, 4, 5), {name: Guess}, restart=True)
    assert "<b>" not in result._repr_html_()
    assert name in repr(result)
    assert result.table(by_sequence=True).splitlines()[1].split() == [name, "0.321", "0.321"]
    left, right = plot.evaluation.curves(result)
    np.testing.assert_array_equal(left.lines[0].get_ydata(), result[name].success_curve)
    np.testing.assert_array_equal(right.lines[-1].get_ydata(), result["still"].precision_curve)
    assert left.get_legend().get_texts()[0].get_text() == f"{name} 0.321"
    timeline = plot.evaluation.overlap_timeline(result.runs[1], ax=plot.panels(), title=name)
    assert list(timeline.lines[-1].get_xdata()) == [2]
    for ax in (left, timeline, plot.evaluation.by_sequence(result)):
        ax.figure.canvas.draw()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"methods": "kalman"}, "choose one of"),
        ({"methods": []}, "one or more"),
        ({"methods": [Guess, partial(Guess, rng=1)]}, "different names"),
        ({"seeds": 0}, "seeds is 0"),
        ({"sequences": []}, "one or more"),
        ({"sequences": [sliding("a", 2, 0)] * 2}, "different names"),
        ({"sequences": np.zeros((2, 9, 9))}, "give a folder"),
        ({"methods": Silent}, "update returned None"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        vl.evaluate(**{"sequences": sliding("a", 2, 0), "methods": "still", **arguments})


def test_each_tracker_has_a_tile_of_its_own():
    frames = np.zeros((2, 110, 220), np.uint8)
    tracks = {str(i): vl.track(frames, (20 + 30 * i, 50, 20, 20), StillTracker) for i in range(5)}
    _, mosaic = plot.evaluation.side_by_side(frames, tracks)
    assert mosaic.shape == (228, 896, 3)
    inked = mosaic[114 + 2 + 60, 2:222].any(axis=1)
    assert np.flatnonzero(inked)[[0, -1]] == pytest.approx([140, 160], abs=2)


def test_the_laboratory_worked_by_hand():
    found = failure_laboratory("still", {"speed": [0, 2]}, scenes=2)
    np.testing.assert_allclose(found.overlaps["speed"]["still"], [1, 0])
    assert found.breaks_at("still", "speed") == 2
    assert failure_laboratory("still", {"speed": [0]}, scenes=1).breaks_at("still", "speed") is None
    (ax,) = plot.evaluation.breaking_points(found)
    assert [text.get_text() for text in ax.texts] == ["1.00", "0.00"]
    for dials in ({"speed": 3}, {"speed": []}, {"wind": [1]}, ["speed"]):
        with pytest.raises(ValueError, match="dial"):
            failure_laboratory("still", dials)


def test_the_laboratory_changes_the_target_from_scene_to_scene():
    sizes = []

    def noting(frame, box):
        sizes.append(tuple(box[2:]))
        return StillTracker(frame, box)

    failure_laboratory(noting, {"speed": [0]}, scenes=4)
    assert sizes == [(44, 52), (46, 40), (50, 50), (12, 12)]


def test_a_textbook_version_is_not_the_repaired_tracker():
    trackers = vl.evaluation.with_textbook_versions(["mean-shift"])
    growing = vl.data.moving_target(frames=20, scale=1.5)
    plain, repaired = vl.evaluate(growing, trackers, baseline=False).runs
    np.testing.assert_allclose(plain.boxes[-1, 2:], (44, 52))
    assert repaired.boxes[-1, 2] > 48
