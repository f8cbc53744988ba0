import numpy as np
import pytest
import skimage.data._fetchers

import vislib as vl
from benchmarks.tracking_accuracy import VALIDATION


@pytest.mark.parametrize("name", vl.data.CLIPS)
def test_clips_hold_their_start_boxes(name):
    video, box = vl.data.clip(name), vl.data.start_box(name)
    assert len(video) > 30
    assert box.clipped(video[0].shape) == box


def test_every_file_is_credited():
    folder = vl.data.course_folder() / "data"
    credits = (folder / "README.md").read_text(encoding="utf-8")
    files = [file for file in folder.rglob("*.*") if file.name != "README.md"]
    assert [file.name for file in files if file.name not in credits] == []
    assert sum(file.stat().st_size for file in files) < 10e6


def test_photos_need_no_download(monkeypatch):
    monkeypatch.setattr(skimage.data._fetchers, "_image_fetcher", None)
    assert {vl.data.photo(name).dtype for name in vl.data.PHOTOS} == {np.dtype(np.uint8)}


@pytest.mark.parametrize("shift", [(2, -1), (1, 0, -2)])
def test_shifted_pairs_follow_the_convention(shift):
    first, second = vl.data.shifted_pair(vl.data.texture((16,) * len(shift)), shift)
    point = np.full(len(shift), 8)
    assert second[tuple((point + shift)[::-1])] == pytest.approx(first[tuple(point)])


def test_the_score_table_is_read_by_name_and_holds_no_validation_sequence():
    table = vl.data.tracking_scores()
    lines = (vl.data.course_folder() / "data" / "tracking-scores.csv").read_text().splitlines()
    for line in lines[1::50]:
        sequence, tracker, run, *scores = line.split(",")
        at = table.sequences.index(sequence), table.runs.index(run)
        found = [column[tracker][at] for column in (table.auc, table.silent, table.false_alarms)]
        assert found == [float(score) for score in scores]
    assert set(table.trackers) > set(vl.tracking.METHODS)
    assert not VALIDATION & set(table.sequences)
