import numpy as np
import pytest
from PIL import Image

import vislib as vl
from vislib.evaluation import Sequence, read_sequences


def make(folder, truths, count=3, pictures="img"):
    """A sequence in which the grey level of each picture is its number."""
    (folder / pictures).mkdir(parents=True)
    for number in range(1, count + 1):
        Image.new("L", (32, 32), number % 256).save(folder / pictures / f"{number:04}.jpg")
    for name, text in truths.items():
        (folder / name).write_text(text)
    return folder


def test_otb_counts_from_one(tmp_path):
    make(tmp_path / "Dog", {"groundtruth_rect.txt": "5\t7\t20\t20\r\n" * 3})
    for folder in (tmp_path, tmp_path / "Dog"):
        (sequence,) = read_sequences(folder)
        assert sequence.name == "Dog"
        np.testing.assert_array_equal(sequence.truth, [(4, 6, 20, 20)] * 3)


@pytest.mark.parametrize("pictures", [".", "color", "imgs"])
def test_vot_polygons_and_absent_rows(tmp_path, pictures):
    text = "2,9,8,9,8,3,2,3\nnan,nan,nan,nan\n1,2,3,4\n"
    make(
        tmp_path / "sequences" / "ball",
        {"groundtruth.txt": text, "occlusion.tag": "0"},
        3,
        pictures,
    )
    (tmp_path / "sequences" / "list.txt").write_text("ball")
    (sequence,) = read_sequences(tmp_path)
    np.testing.assert_array_equal(sequence.truth, [(2, 3, 6, 6), [np.nan] * 4, (1, 2, 3, 4)])
    assert len(list(sequence.labelled_frames())) == 3


@pytest.mark.parametrize(("name", "count", "first"), [("David", 302, 300), ("Diving", 5, 1)])
def test_otb_sequences_with_more_pictures_than_boxes(tmp_path, name, count, first):
    make(tmp_path / name, {"groundtruth_rect.txt": "5,7,20,20\n" * 3}, count)
    levels = [frame.mean() for frame in read_sequences(tmp_path)[0].frames]
    np.testing.assert_allclose(levels, (first + np.arange(3)) % 256, atol=0.5)


def test_sequences_and_their_targets_come_in_counting_order(tmp_path):
    numbers, text = [10, 2, 31, 1, 4], "5,7,20,20\n" * 3
    for n in numbers:
        make(tmp_path / f"clip{n}", {f"groundtruth_rect.{k}.txt": text for k in numbers})
    names = [sequence.name for sequence in read_sequences(tmp_path)]
    assert names == [f"clip{n}.{k}" for n in sorted(numbers) for k in sorted(numbers)]


def test_several_truth_files_and_litter(tmp_path):
    one, two = "groundtruth_rect.1.txt", "groundtruth_rect.2.txt"
    make(tmp_path / "Jogging", {one: "1,1,5,5\n" * 3, two: "9,1,5,5\n" * 3})
    make(tmp_path / "Human4", {one: "", two: "3,1,5,5\n" * 3})
    make(tmp_path / "__MACOSX" / "Jogging", {})
    found = {sequence.name: sequence.truth[0, 0] for sequence in read_sequences(tmp_path)}
    assert found == {"Human4": 2, "Jogging.1": 0, "Jogging.2": 8}


def test_a_video_file_can_stand_for_the_pictures(tmp_path):
    vl.write_video(tmp_path / "clip.mp4", np.zeros((3, 32, 32), np.uint8))
    (tmp_path / "groundtruth.txt").write_text("1,2,3,4\n" * 3)
    assert len(list(read_sequences(tmp_path)[0].labelled_frames())) == 3


@pytest.mark.parametrize("rows", [2, 4])
def test_frames_and_truth_must_be_equally_many(tmp_path, rows):
    make(tmp_path / "Dog", {"groundtruth.txt": "1,2,3,4\n" * rows})
    with pytest.raises(ValueError, match=f"Dog has 3 frames but {rows}"):
        read_sequences(tmp_path)

    class Uncounted:
        def __iter__(self):
            return iter(np.zeros((3, 9, 9)))

    with pytest.raises(ValueError, match=f"Dog has 3 frames but {rows}"):
        vl.evaluate(Sequence("Dog", Uncounted(), [(1, 2, 3, 4)] * rows), "still")


def test_a_sequence_that_breaks_is_an_error(tmp_path):
    make(tmp_path / "Dog", {"groundtruth.txt": "1,2,3,4\n" * 3})
    (tmp_path / "Dog" / "img" / "0003.jpg").write_bytes(b"not a picture")
    with pytest.raises(OSError, match="Dog broke after 2 frames"):
        vl.evaluate(tmp_path, "still")


def test_a_sequence_without_truth_is_not_skipped(tmp_path):
    with pytest.raises(OSError, match="holds no groundtruth"):
        read_sequences(tmp_path)
    make(tmp_path / "Dog", {"groundtruth.txt": "1,2,3,4\n" * 3})
    make(tmp_path / "Cat", {})
    with pytest.raises(OSError, match="Cat has frames but no groundtruth"):
        read_sequences(tmp_path)


def test_bad_sequences():
    frames = np.zeros((1, 9, 9))
    with pytest.raises(ValueError, match="has no box"):
        Sequence("a", frames, [[np.nan] * 4])
    with pytest.raises(ValueError, match="give a Video or a list"):
        Sequence("a", iter(frames), [(1, 2, 3, 4)])


@pytest.mark.parametrize("name", ["GroundTruth.txt", "GROUNDTRUTH_RECT.TXT", "truth.csv"])
def test_loose_pictures_are_read_or_named_but_never_left_out(tmp_path, name):
    make(tmp_path / "Dog", {"groundtruth.txt": "1,2,3,4\n" * 3})
    make(tmp_path / "Cat", {name: "1,2,3,4\n" * 3}, pictures=".")
    assert [sequence.name for sequence in read_sequences(tmp_path)] == ["Cat", "Dog"]
    (tmp_path / "Cat" / name).rename(tmp_path / "Cat" / "boxes.txt")
    with pytest.raises(OSError, match="Cat has frames but no groundtruth"):
        read_sequences(tmp_path)


def test_a_video_with_its_truth_file(tmp_path):
    video = tmp_path / "Dog" / "video.mp4"
    video.parent.mkdir()
    vl.write_video(video, np.zeros((3, 32, 32), np.uint8))
    with pytest.raises(OSError, match="Dog has frames but no groundtruth"):
        read_sequences(tmp_path)
    with pytest.raises(OSError, match="--truth"):
        read_sequences(video)
    (tmp_path / "mine.txt").write_text("5,6,7,8\n" * 3)
    assert read_sequences(video, truth=tmp_path / "mine.txt")[0].truth[0].tolist() == [5, 6, 7, 8]
    (video.parent / "truth.csv").write_text("x,y,width,height\n" + "1,2,3,4\n" * 3)
    for path in (tmp_path, video.parent, video):
        assert read_sequences(path)[0].truth.tolist() == [[1, 2, 3, 4]] * 3


@pytest.mark.parametrize("first_row", [1, 6])
def test_tiger1_starts_at_its_sixth_picture(tmp_path, first_row):
    rows = "".join(f"{number},7,20,20\n" for number in range(first_row, 9))
    (sequence,) = read_sequences(make(tmp_path / "Tiger1", {"groundtruth_rect.txt": rows}, 8))
    pairs = [(round(frame.mean()), box[0] + 1) for frame, box in sequence.labelled_frames()]
    assert pairs == [(6, 6), (7, 7), (8, 8)]


def test_an_error_keeps_the_scores_of_finished_sequences(tmp_path):
    for name in ("Cat", "Dog"):
        make(tmp_path / name, {"groundtruth.txt": "1,2,3,4\n" * 3})
    (tmp_path / "Dog" / "img" / "0003.jpg").write_bytes(b"not a picture")
    with pytest.raises(OSError, match="Dog broke") as caught:
        vl.evaluate(tmp_path, "still")
    assert caught.value.__notes__[0].splitlines()[-1].split() == ["Cat", "0.952"]
