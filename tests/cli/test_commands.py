import numpy as np
import pytest
import tifffile
from movie_files import write_movie
from PIL import Image

import vislib as vl

SCENE = vl.data.moving_target(frames=24)
BOX = ",".join(map(str, SCENE.boxes[0]))


@pytest.fixture(autouse=True)
def clip(tmp_path):
    write_movie(tmp_path / "in.mp4", SCENE.frames)


def test_track_prints_what_the_library_returns(run, tmp_path):
    status, out, err = run("track", "in.mp4", "--box", BOX)
    assert (status, err) == (0, "")
    assert out.splitlines()[0] == "frame,time,x,y,width,height,confidence,lost"
    (tmp_path / "a.csv").write_text(out)
    expected = vl.track(vl.read_video("in.mp4"), SCENE.boxes[0])
    np.testing.assert_allclose(vl.read_boxes("a.csv"), expected.boxes, atol=1e-5)
    assert vl.overlap(expected.boxes, SCENE.boxes).min() > 0.7


def test_track_saves_everything_for_a_range(run):
    outputs = "--csv", "a.csv", "--video", "a.mp4", "--picture", "a.png"
    box = ",".join(map(str, SCENE.boxes[4]))
    chosen = "--start", 4, "--end", 12, "--step", 2
    assert run("track", "in.mp4", "--box", box, *outputs, *chosen) == (0, "", "")
    table = np.loadtxt("a.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(table[:, :2], [[4, 0], [6, 0.08], [8, 0.16], [10, 0.24]])
    times, frames = zip(*vl.read_video("a.mp4").timed(), strict=True)
    np.testing.assert_allclose(times, table[:, 1])
    marked = np.abs(frames[0].astype(float) - SCENE.frames[4]).max(axis=2) > 60
    assert marked[vl.Box(*SCENE.boxes[4]).scaled(1.3).slices].sum() > 0.9 * marked.sum() > 100
    assert vl.read_image("a.png").std() > 20


def test_track_on_dim_sixteen_bit_frames(run, tmp_path):
    (tmp_path / "frames").mkdir()
    for i, frame in enumerate(SCENE.frames):
        tifffile.imwrite(f"frames/{i}.tif", 900 + 3 * frame[..., 0].astype(np.uint16))
    assert run("track", "frames", "--box", BOX, "--csv", "frames/a.csv", "--video", "a.mp4")[0] == 0
    assert vl.overlap(vl.read_boxes("frames/a.csv"), SCENE.boxes).min() > 0.7
    assert vl.read_video("a.mp4")[5].std() > 15


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["track", "gone.mp4", "--box", BOX], "does not exist"),
        (["track", "in.mp4"], "--box"),
        (["track", "in.mp4", "--box", "1,2,3"], "X,Y,W,H"),
        (["track", "in.mp4", "--box", "900,9,9,9", "--csv", "old.csv"], "320 wide"),
        (["track", "in.mp4", "--box", BOX, "--method", "x", "--csv", "old.csv"], "mean-shift"),
        (["track", "in.mp4", "--box", BOX, "--video", "./in.mp4"], "part of the input"),
        (["track", "in.mp4", "--box", BOX, "--csv", "in.mp4"], "part of the input"),
        (["track", "in.mp4", "--box", BOX, "--csv", "a.mp4", "--video", "a.mp4"], "same name"),
        (["track", "in.mp4", "--box", BOX, "--csv", "no/a.csv"], "folder does not exist"),
        (["track", "in.mp4", "--box", BOX, "--csv", "old.csv", "--video", "a.gif"], ".mp4"),
        (["match", "in.mp4", "in.mp4"], "not a picture"),
        (["evaluate", "."], "groundtruth"),
        (["dance"], "dance"),
    ],
)
def test_errors_are_one_line_and_change_nothing(run, tmp_path, words, message):
    (tmp_path / "old.csv").write_text("precious")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    status, out, err = run(*words)
    assert status != 0
    assert (out, len(err.splitlines())) == ("", 1)
    assert message in err
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_match(run):
    Image.fromarray(SCENE.frames[0]).save("page.png")
    Image.fromarray(SCENE.frames[0, 180:220, 30:80]).convert("RGBA").save("$part$.png")
    status, out, _ = run("match", "page.png", "$part$.png", "--picture", "found.jpg")
    assert (status, out) == (0, "x,y,width,height,score\n30,180,50,40,1\n")
    assert vl.read_image("found.jpg").std() > 20
    assert run("match", "page.png", "$part$.png", "--picture", "page.png")[0] == 1


def test_match_at_any_angle(run):
    page = vl.data.photo("astronaut")[::2, ::2]
    Image.fromarray(np.rot90(page, -1)).save("page.png")
    Image.fromarray(page[34:74, 90:138]).save("part.png")
    status, out, _ = run(
        "match", "page.png", "part.png", "--angles", "-180,180", "--picture", "a.png"
    )
    assert status == 0
    assert out.splitlines() == [
        "x,y,width,height,score,angle,x1,y1,x2,y2,x3,y3,x4,y4",
        "182,90,40,48,1,90,221.5,89.5,221.5,137.5,181.5,137.5,181.5,89.5",
    ]
    assert vl.read_image("a.png").std() > 20
    assert run("match", "page.png", "part.png", "--angles", "90")[0] == 2


@pytest.mark.parametrize("method", ["horn-schunck", "variational"])
def test_flow_by_another_method(run, method):
    pair = vl.data.shifted_pair(vl.data.texture(), (3, -2))
    for name, picture in zip(("a.tif", "b.tif"), pair, strict=True):
        tifffile.imwrite(name, picture)
    assert run("flow", "a.tif", "b.tif", "--method", method, "--flo=a.flo", "--all-vectors")[0] == 0
    np.testing.assert_array_equal(vl.io.read_flow("a.flo"), vl.optical_flow(*pair, method).vectors)


def test_flow(run):
    pair = vl.data.shifted_pair(vl.data.texture(), (3, -2))
    for name, picture in zip(("a.tif", "b.tif"), pair, strict=True):
        tifffile.imwrite(name, picture)
    status, out, _ = run("flow", "a.tif", "b.tif", "--flo", "a.flo", "--picture", "a.png")
    assert status == 0
    assert "x 3.00 px, y -2.00 px" in out
    np.testing.assert_allclose(vl.io.read_flow("a.flo")[60, 60], (3, -2), atol=0.05)
    assert vl.read_image("a.png").std() > 20
    assert run("flow", "a.tif", "b.tif", "--flo", "b.flo", "--all-vectors")[0] == 0
    known = np.isfinite(vl.io.read_flow("a.flo")[..., 0])
    np.testing.assert_array_equal(known, vl.optical_flow(*pair).valid)
    assert np.isfinite(vl.io.read_flow("b.flo")).all()


def test_a_picture_may_not_become_a_frame(run, tmp_path):
    (tmp_path / "frames").mkdir()
    for i, frame in enumerate(SCENE.frames):
        Image.fromarray(frame).save(f"frames/{i}.png")
    np.savetxt("frames/groundtruth.txt", SCENE.boxes, delimiter=",")
    for command in (["track", "frames", "--box", BOX], ["evaluate", "."]):
        status, _, err = run(*command, "--picture", "frames/track.png")
        assert status == 1
        assert "would be a frame of the next run" in err
    assert run("track", "frames", "--box", BOX, "--picture", "frames/track.pdf")[0] == 0
    (tmp_path / "results").mkdir()
    assert "next run" in run("evaluate", ".", "--picture", "results/curves.png")[2]


@pytest.mark.parametrize(("interval", "shown"), [(5, 5), (1e-5, 1 / 30), (86400, 1 / 30)])
def test_times_are_true_and_the_annotated_video_can_be_played(run, interval, shown):
    notes = {"axes": "TYX", "TimeIncrement": interval}
    tifffile.imwrite("a.ome.tif", SCENE.frames[:6, ..., 0], metadata=notes)
    assert run("track", "a.ome.tif", "--box", BOX, "--csv", "a.csv", "--video", "a.mp4")[0] == 0
    table = np.loadtxt("a.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(table[:, 1], interval * np.arange(6))
    np.testing.assert_allclose([t for t, _ in vl.read_video("a.mp4").timed()], shown * np.arange(6))


def test_evaluate_a_video_with_its_truth(run):
    np.savetxt("boxes.txt", SCENE.boxes, delimiter=",")
    status, out, _ = run("evaluate", "in.mp4", "--truth", "boxes.txt", "--method", "mean-shift")
    assert status == 0
    assert float(out.splitlines()[1].split()[1]) > 0.6


def test_evaluate(run, tmp_path):
    (tmp_path / "set" / "$one$" / "img").mkdir(parents=True)
    for i, frame in enumerate(SCENE.frames):
        Image.fromarray(frame).save(f"set/$one$/img/{i}.jpg")
    np.savetxt("set/$one$/groundtruth.txt", SCENE.boxes, delimiter=",")
    status, out, _ = run("evaluate", "set", "--method", "mean-shift", "--picture", "a.png")
    name, ours, still = out.splitlines()[1].split()
    assert (status, name) == (0, "$one$")
    assert float(ours) > 0.6 > float(still)
    assert vl.read_image("a.png").std() > 10


@pytest.mark.parametrize("command", ["lab", "track", "match", "flow", "evaluate"])
def test_help(run, command):
    status, out, _ = run(command, "--help")
    assert status == 0
    assert f"Usage: vislib {command}" in out
    if command == "track":
        assert all(method in "".join(out.split()) for method in vl.tracking.METHODS)
