"""MOTChallenge's files, in and out."""

import numpy as np
import pytest

import vislib as vl
from vislib.io import read_mot_detections, read_mot_tracks, read_mot_truth, write_mot_tracks

ROWS = "3,2,11,21.5,30,40,0.5\n1,7,1,1,5,6,-2\n"


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "rows.txt").write_text(text, "utf-8", newline="")
        return tmp_path / "rows.txt"

    return write


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        ROWS.replace(",", " "),
        ROWS.replace(",", ";").replace(".", ","),
        "\ufeff" + ROWS.replace("\n", ",\r\n") + ",,,,,,\r\n",
        "frame,id,bb_left,bb_top,bb_width,bb_height,conf\n" + ROWS,
        "# one row for each person in each frame\n" + ROWS,
    ],
)
def test_frames_and_pixels_count_from_zero(file, text):
    tracks = read_mot_tracks(file(text))
    assert (tracks.frames.tolist(), tracks.ids.tolist()) == ([2, 0], [2, 7])
    assert tracks.boxes.tolist() == [[10, 20.5, 30, 40], [0, 0, 5, 6]]
    detections = read_mot_detections(file(text), frames=4)
    assert [each.shape for each in detections] == [(1, 5), (0, 5), (1, 5), (0, 5)]
    assert detections[0].tolist() == [[0, 0, 5, 6, -2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1,1,1,5,5\n", "line 1.*count frames from 1"),
        ("1,-1,1,1,5,5\n", "link detections first"),
        (ROWS + ROWS, "line 3.*repeats an identity"),
        (ROWS + "4,1,1,1,5,5\n", "line 3.*has 6 columns"),
        ("1,1,5,5\n", "has 4 columns"),
        ("1,1,1,nan,5,5\n", "'nan' for a number"),
        ("1,1,1,1,-5,5\n", "negative size"),
        ("id,frame,x,y,w,h,score\n" + ROWS, "names other columns"),
        ("frame,id,x1,y1,x2,y2,score\n" + ROWS, "names other columns"),
        ("id,t,x1,y1,x2,y2,score\n" + ROWS, "names other columns"),
        ("<html>Not found</html>\n", "no rows of numbers"),
    ],
)
def test_a_file_that_could_be_misread_is_refused(file, text, message):
    with pytest.raises(OSError, match=message):
        read_mot_tracks(file(text))


def test_detections_beyond_the_video_are_refused(file):
    with pytest.raises(OSError, match="beyond frames=2"):
        read_mot_detections(file(ROWS), frames=2)


def test_the_benchmark_decides_what_is_scored(file):
    classes = file("1,1,1,1,5,5,1,1,1\n1,2,1,1,5,5,0,7,1\n1,3,1,1,5,5,0,6,1\n")
    assert read_mot_truth(classes).scored.tolist() == [True, False, False]
    assert read_mot_truth(classes).distractors.tolist() == [False, True, False]
    assert read_mot_truth(classes, benchmark="MOT20").distractors.tolist() == [False, True, True]
    on_the_ground = read_mot_truth(file("1,1,1,1,5,5,1,7,2,0\n1,2,1,1,5,5,1,-4.2,1,0\n"))
    assert on_the_ground.scored.all() and not on_the_ground.distractors.any()
    cars = file("1,1,1,1,5,5,1,1,1\n1,2,1,1,5,5,1,3,1\n")
    assert read_mot_truth(cars, benchmark="MOT15").scored.all()
    with pytest.raises(OSError, match=r"line 2.*choose the benchmark"):
        read_mot_truth(cars)


def test_no_tracks_make_an_empty_file_that_reads_back(file):
    write_mot_tracks(path := file(ROWS), vl.Tracks([], [], []))
    assert read_mot_tracks(path).boxes.shape == (0, 4)
    assert read_mot_detections(path) == []


def test_small_integers_do_not_wrap_and_a_refusal_keeps_the_old_file(file):
    write_mot_tracks(path := file(""), vl.Tracks(*map(np.uint8, ([255], [1], [[255] * 4]))))
    with pytest.raises(ValueError, match="holds points"):
        write_mot_tracks(path, vl.Tracks([0], [1], [(1, 2)]))
    assert path.read_text() == "256,1,256,256,255,255,1,-1,-1,-1\n"
