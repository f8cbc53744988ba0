"""Each command from start to exit, beside a script that does the same with OpenCV."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

import vislib as vl
from benchmarks.timing import Case

_TRACK = """
video = cv2.VideoCapture("clip.mp4")
tracker = cv2.TrackerCSRT_create()
tracker.init(video.read()[1], (310, 50, 270, 170))
while (step := video.read())[0]:
    print(0, 0, *tracker.update(step[1])[1], sep=",")
"""
_MATCH = """
scores = cv2.matchTemplate(cv2.imread("first.png"), cv2.imread("part.png"), cv2.TM_CCOEFF_NORMED)
print(*cv2.minMaxLoc(scores)[3], sep=",")
"""
_FLOW = """
first, second = (cv2.imread(name, 0) for name in ("first.png", "second.png"))
dis = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
cv2.writeOpticalFlow("theirs.flo", dis.calc(first, second, None))
"""
_EVALUATE = """
import glob, numpy as np
truth = np.loadtxt("scene/groundtruth.txt", delimiter=",")
first, *rest = map(cv2.imread, sorted(glob.glob("scene/*.jpg")))
tracker = cv2.TrackerCSRT_create()
tracker.init(first, truth[0].round().astype(int).tolist())
boxes = np.array([truth[0], *(tracker.update(frame)[1] for frame in rest)])
low = np.maximum(boxes[:, :2], truth[:, :2])
high = np.minimum(boxes[:, :2] + boxes[:, 2:], truth[:, :2] + truth[:, 2:])
shared = (high - low).clip(0).prod(1)
overlap = shared / (boxes[:, 2:].prod(1) + truth[:, 2:].prod(1) - shared)
print((overlap > np.linspace(0, 1, 21)[:, None]).mean())
"""


def python(folder: Path, *words: str) -> str:
    """Run Python with the benchmark's present number of threads."""
    threads = str(cv2.getNumThreads())
    limits = dict.fromkeys(["NUMBA_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], threads)
    environment = os.environ | limits | {"PYTHONDONTWRITEBYTECODE": ""}  # As on a user's machine.
    return subprocess.check_output([sys.executable, *words], cwd=folder, env=environment, text=True)


def last_row(text: str) -> np.ndarray:
    return np.array(text.splitlines()[-1].split(","), float)


def prepare(folder: Path) -> None:
    clip = vl.data.clip()[:100]
    vl.write_video(folder / "clip.mp4", clip)
    for name, pixels in [
        ("first", clip[0]),
        ("second", clip[1]),
        ("part", clip[0][80:144, 400:464]),
    ]:
        cv2.imwrite(str(folder / f"{name}.png"), pixels)
    scene = vl.data.moving_target(frames=200)
    (folder / "scene").mkdir()
    np.savetxt(folder / "scene" / "groundtruth.txt", scene.boxes, delimiter=",")
    for index, frame in enumerate(scene.frames):
        cv2.imwrite(str(folder / "scene" / f"{index:03}.jpg"), frame)


def cases() -> Iterator[Case]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        prepare(folder)

        def same_flow(*_printed: str) -> bool:
            ours, theirs = (vl.io.read_flow(folder / f"{who}.flo") for who in ("ours", "theirs"))
            return np.median(np.abs(ours - theirs)[70:200, 330:560]) < 0.3

        jobs = [
            (
                "track clip.mp4 --box 310,50,270,170",
                "100 frames, 640 × 480",
                _TRACK,
                lambda a, b: vl.overlap(last_row(a)[2:6], last_row(b)[2:6]) > 0.5,
            ),
            (
                "match first.png part.png",
                "64 px in 640 × 480",
                _MATCH,
                lambda a, b: (last_row(a)[:2] == last_row(b)).all(),
            ),
            (
                "flow first.png second.png --flo ours.flo --all-vectors",
                "640 × 480",
                _FLOW,
                same_flow,
            ),
            (
                "evaluate scene --method fused",
                "200 frames",
                _EVALUATE,
                lambda a, b: float(a.splitlines()[1].split()[1]) > float(b) - 0.1,
            ),
        ]
        for command, size, script, agree in jobs:
            yield Case(
                f"`vislib {command.split()[0]}`",
                size,
                "a script with OpenCV",
                partial(python, folder, "-m", "vislib", *command.split()),
                partial(python, folder, "-c", f"import cv2\n{script}"),
                agree,
            )
