"""`stabilise` beside the usual OpenCV pipeline, on frames that are already decoded."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

import vislib as vl
from benchmarks.stabilising import jitter, opencv_stabilise
from benchmarks.timing import Case

SIZES = (320, 240), (640, 480), (1280, 720), (1920, 1080)
FRAMES = 30


def steadied(frames: list[np.ndarray]) -> list[np.ndarray]:
    return list(vl.stabilise(frames))


def cases() -> Iterator[Case]:
    clip = list(vl.data.clip("plant"))[:FRAMES]
    for size in SIZES:
        frames = [cv2.resize(frame, size, interpolation=cv2.INTER_CUBIC) for frame in clip]
        yield Case(
            "stabilise",
            f"{size[0]}×{size[1]} colour, {len(frames)} frames",
            "corners, LK and warpAffine",
            partial(steadied, frames),
            partial(opencv_stabilise, frames),
            lambda ours, theirs: jitter(ours) < 1.5 * jitter(theirs),
        )
