"""MOTA, IDF1 and HOTA: by hand, and beside TrackEval on the same files."""

import numpy as np
import pytest
import trackeval

import vislib as vl
from vislib.evaluation import TrackScores, score_tracks

FRAMES = 40
BOX = (0, 0, 10, 10)


def write_sequence(folder, name, benchmark, seed):
    """A tight crowd, and a tracker that misses, swaps, invents and goes blind."""
    rng = np.random.default_rng(seed)
    truth, tracks = [], []
    for target, kind in enumerate([1] * 7 + [2, 3, 6, 7, 8, 12], 1):
        path = rng.uniform(0, 90, 2) + rng.normal(0, 3, (FRAMES, 2)).cumsum(axis=0)
        size, identity = rng.integers(20, 40, 2), target
        for frame in range(rng.integers(1, 10), rng.integers(25, FRAMES)):
            box = np.array([*path[frame].round(), *size])
            flag = kind == 1 and rng.random() > 0.05
            end = [-1, -1, -1] if benchmark == "MOT15" else [kind, 1]
            if frame != 17:
                truth.append([frame, target, *box, flag, *end])
            identity += 20 * (rng.random() < 0.08)
            if frame != 12 and rng.random() > 0.15:
                tracks.append([frame, identity, *(box + rng.normal(0, 2.5, 4))])
    (folder / name / "gt").mkdir(parents=True)
    np.savetxt(folder / name / "gt/gt.txt", truth, "%d", ",")
    table = np.array(tracks)
    result = vl.Tracks(table[:, 0] - 1, table[:, 1], table[:, 2:] - (1, 1, 0, 0))
    vl.io.write_mot_tracks(folder / "ours/data" / f"{name}.txt", result)


@pytest.mark.parametrize("benchmark", ["MOT15", "MOT17", "MOT20"])
def test_scores_equal_trackevals(tmp_path, benchmark):
    names = [f"{benchmark}-{seed:02}" for seed in range(4)]
    (tmp_path / "ours/data").mkdir(parents=True)
    for seed, name in enumerate(names):
        write_sequence(tmp_path, name, benchmark, seed)
    files = trackeval.datasets.MotChallenge2DBox(
        {
            "GT_FOLDER": str(tmp_path),
            "TRACKERS_FOLDER": str(tmp_path),
            "TRACKERS_TO_EVAL": ["ours"],
            "BENCHMARK": benchmark,
            "SEQ_INFO": dict.fromkeys(names, FRAMES),
            "SKIP_SPLIT_FOL": True,
        }
    )
    ours, theirs = {}, {name: {} for name in [*names, "all"]}
    for name in names:
        tracks = vl.io.read_mot_tracks(tmp_path / "ours/data" / f"{name}.txt")
        ours[name] = score_tracks(tracks, vl.io.read_mot_truth(tmp_path / name / "gt/gt.txt"))
    ours["all"] = TrackScores.combined(ours.values())
    for metric in trackeval.metrics.HOTA(), trackeval.metrics.CLEAR(), trackeval.metrics.Identity():
        each = {
            name: metric.eval_sequence(
                files.get_preprocessed_seq_data(files.get_raw_seq_data("ours", name), "pedestrian")
            )
            for name in names
        }
        for name, found in {**each, "all": metric.combine_sequences(each)}.items():
            theirs[name] |= found
    same = {
        "hota": "HOTA",
        "detection_accuracy": "DetA",
        "association_accuracy": "AssA",
        "mota": "MOTA",
        "idf1": "IDF1",
        "misses": "CLR_FN",
        "false_positives": "CLR_FP",
        "switches": "IDSW",
    }
    for name, scores in ours.items():
        assert scores.switches > 0
        for our, their in same.items():
            assert getattr(scores, our) == pytest.approx(np.mean(theirs[name][their]), abs=1e-12)


def test_the_truth_scores_one_and_no_tracks_score_nothing():
    truth = vl.Tracks([0, 1, 5], [3, 3, 3], [BOX] * 3)
    perfect, empty = score_tracks(truth, truth), score_tracks(vl.Tracks([], [], []), truth)
    assert (perfect.hota, perfect.mota, perfect.idf1) == (1, 1, 1)
    assert (empty.hota, empty.mota, empty.idf1, empty.misses) == (0, 0, 0, 3)
    assert "hota=1.000" in repr(perfect)


def test_points_are_paired_within_the_radius():
    truth = vl.Tracks([0, 1], [1, 1], [(0, 0), (0, 0)])
    tracks = vl.Tracks([0, 1], [1, 1], [(3, 4), (3, 4.1)])
    scores = score_tracks(tracks, truth, radius=5)
    assert (scores.misses, scores.false_positives, scores.idf1) == (1, 1, 0.5)
    with pytest.raises(ValueError, match="give radius"):
        score_tracks(tracks, truth)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (([0, 0], [1, 1], [BOX] * 2), "identity 1 twice in frame 0"),
        (([0.5], [1], [BOX]), "frames holds 0.5"),
        (([0], [-1], [BOX]), "ids holds -1"),
        (([0], [1], [(0, 0, np.nan, 1)]), "holds nan"),
        (([0], [1], [(0, 0, -1, 1)]), "negative size"),
        (([0, 1], [1], [BOX]), "have shapes"),
        (([], [], []), "no rows to score"),
    ],
)
def test_a_bad_truth_is_refused(rows, message):
    with pytest.raises(ValueError, match=message):
        score_tracks(vl.Tracks([0], [1], [BOX]), vl.Tracks(*rows))
