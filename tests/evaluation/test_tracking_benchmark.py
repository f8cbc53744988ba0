import numpy as np
import pytest

import vislib as vl
from benchmarks import tracking_accuracy
from benchmarks.opencv_trackers import Packaged
from benchmarks.tracking_runs import three_runs


@pytest.fixture
def folders(tmp_path, monkeypatch):
    """Two folders of blank clips, whose 10 px targets are at these x. One clip is held out."""
    monkeypatch.setattr(tracking_accuracy, "VALIDATION", {"secret"})
    clips = {"one/leap": [0, 20, 20, 20], "two/rest": [0] * 4, "two/secret": [0, 0, 20, 20]}
    for name, places in clips.items():
        (tmp_path / name).mkdir(parents=True)
        vl.write_video(tmp_path / name / "clip.mp4", np.zeros((4, 32, 32), np.uint8))
        (tmp_path / name / "truth.csv").write_text("".join(f"{x},0,10,10\n" for x in places))
    return [str(tmp_path / "one"), str(tmp_path / "two"), "--methods", "still"]


def test_each_run_starts_on_a_visible_frame():
    truth = np.ones((9, 4))
    truth[[0, 3, 4, 8]] = np.nan
    assert [list(range(9)[part]) for part in three_runs(truth).values()] == [
        [1, 2, 3, 4, 5, 6, 7, 8],
        [7, 6, 5, 4, 3, 2, 1, 0],
        [5, 6, 7, 8],
    ]


@pytest.mark.parametrize("more", [[], pytest.param(["--jobs", "2"], marks=pytest.mark.slow)])
def test_scores_worked_by_hand(folders, tmp_path, capsys, more):
    table, cache = tmp_path / "scores.csv", tmp_path / "cache"
    tracking_accuracy.main([*folders, "--csv", str(table), "--cache", str(cache), *more])
    assert table.read_text().splitlines()[1:4] == [
        "leap,still,forwards,0.2381,0.75,0.0",
        "leap,still,backwards,0.7143,0.25,0.0",
        "leap,still,middle,0.9524,0.0,0.0",
    ]
    printed = capsys.readouterr().out
    assert printed.splitlines()[-1].split()[:6] == ["still", "0.794", "±", "0.159", "16.7%", "0.0%"]
    assert "secret" not in printed + table.read_text()
    assert sorted(file.name for file in cache.iterdir()) == ["leap.npy", "rest.npy"]


def test_validation_gives_means_only(folders, capsys):
    tracking_accuracy.main([*folders, "--validation"])
    printed = capsys.readouterr().out
    assert printed.splitlines()[-1].split()[:2] == ["still", "0.635"]
    assert "secret" not in printed


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--validation", "--csv", "scores.csv"], "means only"),
        (["--validation", "--sequences", "secret"], "means only"),
        (["--sequences", "secret"], "no design sequence secret"),
        (["particle:count"], "NAME:option=value"),
    ],
)
def test_refusals(folders, capsys, more, message):
    with pytest.raises(SystemExit):
        tracking_accuracy.main([*folders, *more])
    assert message in capsys.readouterr().err


def test_options_reach_the_tracker():
    build = tracking_accuracy.with_options("particle:count=20,resampling='stratified'")
    assert build.keywords == {"count": 20, "resampling": "stratified"}


def test_a_peer_that_gives_up_keeps_its_box_and_has_called_the_target_lost():
    class GivesUp:
        def init(self, frame, box):
            pass

        def update(self, frame):
            return False, (0, 0, 0, 0)

    frame, box = np.zeros((9, 9, 3), np.uint8), vl.Box(1, 2, 3, 4)
    estimate = Packaged(GivesUp, frame, box).update(frame)
    assert (estimate.box, estimate.lost) == (box, True)
