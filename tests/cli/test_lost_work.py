"""However a command ends, what it computed is kept, and what was there before is not lost."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from movie_files import cut_short, overwrite, packet_places, write_movie

import vislib as vl

pytestmark = pytest.mark.slow

SCENE = vl.data.moving_target(frames=24)
TRACK = "track", "in.mp4", "--box", ",".join(map(str, SCENE.boxes[0]))
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")


@pytest.fixture(scope="module")
def long_clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("clip") / "in.mp4"
    vl.write_video(path, [*SCENE.frames, *SCENE.frames[::-1]] * 40)
    return path


@pytest.fixture
def start(tmp_path, long_clip):
    """Start a command in a process of its own, with the long clip as its input."""
    (tmp_path / "in.mp4").hardlink_to(long_clip)

    def start(*words, first="pass"):
        code = f"import sys, vislib.cli; {first}; sys.exit(vislib.cli.main())"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        home = os.environ | {"HOME": str(tmp_path)}
        return subprocess.Popen(
            [sys.executable, "-c", code, *words], cwd=tmp_path, env=home, **pipes
        )

    return start


def wait_for(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def test_a_cut_video_keeps_its_rows_and_the_old_file(run, tmp_path):
    cut_short(write_movie(tmp_path / "in.mp4", SCENE.frames), 0.8)
    (tmp_path / "a.csv").write_text("precious")
    status, _, err = run(*TRACK, "--csv", "a.csv", "--video", "a.mp4")
    rows = len(vl.read_boxes("a.partial.csv"))
    assert (status, (tmp_path / "a.csv").read_text()) == (1, "precious")
    assert 0 < rows == len(vl.read_video("a.mp4")) < 24
    assert f"up to frame {rows - 1} in" in err
    assert "a.partial.csv" in err


def test_damage_is_one_line_and_the_run_goes_on(run, tmp_path):
    path = write_movie(tmp_path / "in.mp4", SCENE.frames)
    overwrite(path, packet_places(path)[8][0] + 200, bytes(512))
    status, out, err = run(*TRACK)
    assert (status, len(out.splitlines()), len(err.splitlines())) == (0, 25, 1)
    assert err.startswith(f"vislib: {path} is damaged or joined near frame")


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_keeps_the_rows_a_playable_video_and_the_old_file(start, tmp_path, name):
    (tmp_path / "t.csv").write_text("precious")
    with start(*TRACK, "--csv=~/t.csv", "--video", "a.mp4") as job:
        wait_for(lambda: any(f.stat().st_size > 200 for f in tmp_path.glob(".vislib-*.csv")))
        job.send_signal(getattr(signal, name))
        err = job.stderr.read()
    rows = len(vl.read_boxes(tmp_path / "t.partial.csv"))
    assert f"interrupted; kept the results up to frame {rows - 1}" in err
    assert job.returncode == 128 + getattr(signal, name)
    assert len(vl.read_video(tmp_path / "a.mp4")) == rows < 1920
    assert (tmp_path / "t.csv").read_text() == "precious"
    assert not list(tmp_path.glob(".vislib*"))


@posix_only
def test_nohup_is_respected(start):
    ignore = "import signal; signal.signal(signal.SIGHUP, signal.SIG_IGN)"
    with start(*TRACK, "--end", "400", first=ignore) as job:
        job.stdout.readline()
        job.send_signal(signal.SIGHUP)
        assert len(job.stdout.readlines()) == 400
    assert job.returncode == 0


@posix_only
def test_a_closed_pipe_costs_no_other_output(start, tmp_path):
    with start(*TRACK, "--end", "200", "--video", "a.mp4") as job:
        job.stdout.close()
        assert job.stderr.read() == "vislib: standard output cannot be written: Broken pipe\n"
    assert (job.returncode, len(vl.read_video(tmp_path / "a.mp4"))) == (1, 200)


def no_file_over(size):
    return f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"


@posix_only
def test_a_video_that_does_not_fit_keeps_its_start_and_the_whole_csv(start, tmp_path):
    outputs = "--csv", "a.csv", "--video", "a.mp4"
    with start(*TRACK, *outputs, first=no_file_over(200_000)) as job:
        (message,) = job.stderr.readlines()
    assert message.startswith("vislib: a.mp4 cannot be written: File too large; its start is kept")
    assert (job.returncode, len(vl.read_boxes(tmp_path / "a.csv"))) == (1, 1920)
    assert len(list(vl.read_video(tmp_path / "a.mp4", end=25))) == 25


@posix_only
def test_a_csv_that_does_not_fit_keeps_its_whole_rows(start, tmp_path):
    (tmp_path / "a.csv").write_text("precious")
    with start(*TRACK, "--csv", "a.csv", first=no_file_over(3000)) as job:
        assert "a.csv cannot be written" in job.stderr.read()
    assert len(np.loadtxt(tmp_path / "a.partial.csv", delimiter=",", skiprows=1)) > 30
    assert (job.returncode, (tmp_path / "a.csv").read_text()) == (1, "precious")


def test_a_failed_picture_costs_no_other_output(run, tmp_path, monkeypatch):
    write_movie(tmp_path / "in.mp4", SCENE.frames)
    monkeypatch.setattr("matplotlib.pyplot.savefig", lambda *_, **__: 1 / 0)
    status, _, err = run(*TRACK, "--csv", "a.csv", "--video", "a.mp4", "--picture", "a.png")
    assert (status, err) == (1, "vislib: a.png cannot be written: division by zero\n")
    assert len(vl.read_boxes("a.csv")) == len(vl.read_video("a.mp4")) == 24
    assert {file.name for file in tmp_path.iterdir()} == {"in.mp4", "a.csv", "a.mp4"}


def test_a_csv_that_another_program_holds_is_saved_beside_it(run, tmp_path, monkeypatch):
    write_movie(tmp_path / "in.mp4", SCENE.frames)
    (tmp_path / "a.csv").write_text("precious")

    def replace_as_windows_does(source, target):
        if Path(target).name == "a.csv":
            raise PermissionError(13, "Access is denied")
        os.rename(source, target)  # noqa: PTH104

    monkeypatch.setattr(os, "replace", replace_as_windows_does)
    status, _, err = run(*TRACK, "--csv", "a.csv", "--video", "a.mp4")
    assert (status, (tmp_path / "a.csv").read_text()) == (1, "precious")
    assert "a.csv cannot be replaced" in err
    assert "a-2.csv" in err
    assert len(vl.read_boxes("a-2.csv")) == len(vl.read_video("a.mp4")) == 24


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_worker_outlives_evaluate(start, tmp_path, name):
    for sequence in (tmp_path / "set" / "one", tmp_path / "set" / "two"):
        sequence.mkdir(parents=True)
        (sequence / "video.mp4").hardlink_to(tmp_path / "in.mp4")
        np.savetxt(sequence / "truth.csv", [SCENE.boxes[0]] * 1920, delimiter=",")

    def processes():
        return [p for p in Path("/proc").glob("[0-9]*/cwd") if os.path.realpath(p) == str(tmp_path)]

    with start("evaluate", "set", "--jobs", "2", "--seeds", "500") as job:
        wait_for(lambda: len(processes()) >= 5)  # With the fork server and the resource tracker.
        job.send_signal(getattr(signal, name))
        job.communicate(timeout=60)  # A worker that lived on would hold the pipes open.
    assert job.returncode in (128 + getattr(signal, name), -signal.SIGKILL)
