"""``vislib evaluate`` on MOTChallenge folders."""

import numpy as np
import pytest

import vislib as vl


@pytest.fixture
def folder(tmp_path):
    """Two sequences. The detector never finds the second of the two walkers."""
    for name, length in {"a": 10, "b": 30}.items():
        sequence = tmp_path / "MOT/train" / name
        for part in ("gt", "det"):
            (sequence / part).mkdir(parents=True)
        walkers = [1] if name == "a" else [1, 2]
        rows = np.array(
            [(t, i, 9, 99 * i, 20, 40, 1) for i in walkers for t in range(1, length + 1)]
        )
        np.savetxt(sequence / "gt/gt.txt", rows, "%d", ",")
        np.savetxt(sequence / "det/det.txt", rows[:length] * (1, -1, 1, 1, 1, 1, 1), "%d", ",")
    return tmp_path / "MOT"


def test_detections_are_linked_and_scored(run, folder):
    status, out, _ = run("evaluate", folder)
    rows = {name: cells for name, *cells in map(str.split, out.splitlines())}
    assert status == 0
    assert rows["b"] == ["0.707", "0.500", "1.000", "0.500", "0.667", "30", "0", "0"]
    assert (rows["a"][3], rows["mean"][3], rows["combined"][3]) == ("1.000", "0.750", "0.571")
    assert "<td>0.571</td>" in vl.evaluation.evaluate_many(folder / "train")._repr_html_()


def test_own_results_are_scored_and_none_may_be_missing(run, folder, tmp_path):
    (tmp_path / "b.txt").write_bytes((folder / "train/b/gt/gt.txt").read_bytes())
    assert "b         1.000" in run("evaluate", folder / "train/b", "--tracks", "b.txt")[1]
    assert "a.txt' does not exist" in run("evaluate", folder, "--tracks", ".")[2]
    assert "is one file" in run("evaluate", folder, "--tracks", "b.txt")[2]
    (tmp_path / "a.txt").touch()
    found = vl.evaluation.evaluate_many(folder, tracks=tmp_path)
    assert (found["a"].hota, found["b"].hota) == (0, 1)


def test_nothing_is_passed_over_in_silence(run, folder):
    assert "for one target" in run("evaluate", folder, "--method", "fused")[2]
    assert "choose one of" in run("evaluate", folder, "--benchmark", "MOT99")[2]
    (folder / "train/a/gt/gt.txt").unlink()
    assert "has no gt/gt.txt" in run("evaluate", folder)[2]
    (folder / "train/b/det/det.txt").unlink()
    assert "has no det/det.txt" in run("evaluate", folder / "train/b")[2]
