"""Checks, conversions and the loops round the trackers, beside the plain way to do each."""

import csv
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

import vislib as vl
from benchmarks.speed.evaluation import plain_overlaps
from benchmarks.speed.files import SIZES, close, picture
from benchmarks.speed.particles import numpy_cells
from benchmarks.timing import Case


def plain_check(pixels: np.ndarray) -> np.ndarray:
    assert np.isfinite(pixels).all()
    return np.ascontiguousarray(pixels)


def plain_range(pixels: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(pixels, [1e-4, 1 - 1e-4], method="nearest")
    return (0, 1) if high - low > 0.25 else (low, high)


def pixel_cases() -> Iterator[Case]:
    for size in SIZES:
        pixels = picture(size) / np.float32(255)
        grey = picture(size)[..., 1].copy()
        for ours, peer, theirs, given in [
            (vl.image.as_image, "NumPy", plain_check, pixels),
            (vl.image.as_volume, "NumPy", plain_check, pixels),
            (vl.image.value_range, "NumPy", plain_range, pixels),
            (vl.image.to_rgb8, "cvtColor", partial(cv2.cvtColor, code=cv2.COLOR_GRAY2RGB), grey),
        ]:
            jobs = partial(ours, given), partial(theirs, given)
            yield Case(f"image.{ours.__name__}", f"{size}", peer, *jobs, close(1e-6))
    for count in (1, 100, 10_000):
        a, b = np.random.default_rng(0).uniform(20, 200, (2, count, 4))
        jobs = partial(vl.overlap, a, b), partial(plain_overlaps, a, b)
        yield Case("overlap", f"{count} boxes", "NumPy", *jobs, np.allclose)


def plain_layout(frame: np.ndarray, boxes: np.ndarray, q: np.ndarray) -> np.ndarray:
    states = np.column_stack([vl.geometry.centres(boxes), np.zeros(len(boxes))])
    bins = numpy_cells(frame[..., ::-1], states, boxes[0, 2:])
    votes = sum((bins == bins[..., k : k + 1]).view(np.uint8) for k in range(9))
    return np.sqrt(q[np.arange(16)[:, None], bins] / (9 * votes)).sum(axis=(1, 2)) / 16


def plain_follow(frames: np.ndarray, box: np.ndarray) -> vl.Box:
    tracker = vl.tracking.CamShiftTracker(frames[0], box)
    return [tracker.update(frame) for frame in frames[1:]][-1].box


def plain_laboratory(speeds: list[int]) -> list[float]:
    scenes = [vl.data.moving_target(speed=speed) for speed in speeds]
    tracks = [vl.track(scene.frames, scene.boxes[0], "camshift") for scene in scenes]
    return [vl.overlap(t.boxes, s.boxes)[45:].mean() for t, s in zip(tracks, scenes, strict=True)]


def our_table(track: vl.tracking.Track) -> str:
    writer = vl.io.TrackWriter(text := StringIO())
    for time, estimate in zip(track.times, track.estimates, strict=True):
        writer.write(time, estimate)
    return text.getvalue()


def plain_table(track: vl.tracking.Track) -> str:
    writer = csv.writer(text := StringIO())
    writer.writerow(["header"])
    for index, (time, e) in enumerate(zip(track.times, track.estimates, strict=True)):
        writer.writerow([index, time, *e.box, e.confidence, int(e.lost)])
    return text.getvalue()


def same_table(*texts: str) -> bool:
    return np.allclose(*(np.loadtxt(t.splitlines()[1:], delimiter=",") for t in texts), atol=1e-6)


def tracking_cases() -> Iterator[Case]:
    scene = vl.data.moving_target()
    frames, box = scene.frames, scene.boxes[0]
    layout = vl.tracking.ColourLayout(frames[0], vl.Box(*box))
    for count in (50, 5000):
        boxes = box + np.random.default_rng(0).normal(0, (9, 9, 0, 0), (count, 4))
        ours = partial(layout.similarity, frames[1], boxes)
        theirs = partial(plain_layout, frames[1], boxes, layout.targets)
        yield Case("ColourLayout.similarity", f"{count} boxes", "NumPy", ours, theirs, close(1e-5))
    yield Case(
        "follow",
        "60 frames",
        "a loop over update",
        lambda: [*vl.tracking.follow(frames, box, "camshift")][-1][2].box,
        partial(plain_follow, frames, box),
        np.allclose,
    )
    laboratory = partial(vl.evaluation.failure_laboratory, scenes=1, progress=False)
    yield Case(
        "failure_laboratory",
        "3 settings",
        "a loop over track",
        lambda: laboratory("camshift", {"speed": [3, 9, 20]}).overlaps["speed"]["camshift"],
        partial(plain_laboratory, [3, 9, 20]),
        np.allclose,
    )
    track = vl.track(frames, box)
    jobs = partial(our_table, track), partial(plain_table, track)
    yield Case("TrackWriter", "60 rows", "csv.writer", *jobs, same_table)


def plain_sequences(folder: Path) -> list[tuple[list[Path], np.ndarray]]:
    return [
        (sorted(each.glob("*.jpg")), np.loadtxt(each / "groundtruth.txt", delimiter=","))
        for each in sorted(folder.iterdir())
    ]


def sequence_case(folder: Path) -> Case:
    scene = vl.data.moving_target(frames=200)
    for name in "abc":
        (folder / name).mkdir()
        np.savetxt(folder / name / "groundtruth.txt", scene.boxes, "%g", ",")
        for index, frame in enumerate(scene.frames):
            cv2.imwrite(str(folder / name / f"{index:03}.jpg"), frame)
    return Case(
        "read_sequences",
        "3 of 200 frames",
        "glob, loadtxt",
        partial(vl.evaluation.read_sequences, folder),
        partial(plain_sequences, folder),
        lambda ours, theirs: np.allclose([s.truth for s in ours], [truth for _, truth in theirs]),
    )


def launch(*command: str) -> bool:
    """Start a server in an empty folder, and stop it once it says that it is running."""
    options = ["--no-browser", "--allow-root", "--port=0"]
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen(
            [sys.executable, "-m", *command, *options],
            cwd=folder,
            stderr=subprocess.PIPE,
            text=True,
        ) as server,
    ):
        running = any("is running at" in line for line in server.stderr)
        server.terminate()
    return running


def cases() -> Iterator[Case]:
    yield from pixel_cases()
    yield from tracking_cases()
    with TemporaryDirectory() as folder:
        yield sequence_case(Path(folder))
    jobs = partial(launch, "vislib", "lab"), partial(launch, "jupyterlab")
    yield Case("`vislib lab`", "start and stop", "jupyter lab", *jobs, lambda a, b: a and b)
