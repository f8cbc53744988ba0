"""`subtract_background` beside OpenCV's two subtractors, on frames that are already decoded."""

from collections.abc import Callable, Iterator
from functools import partial

import cv2
import numpy as np

import vislib as vl
from benchmarks.background import PEERS, f_measure, opencv_masks
from benchmarks.background_scenes import scene
from benchmarks.timing import Case

SIZES = (160, 120), (320, 240), (768, 576), (1280, 720)
FRAMES = 70


def masks(subtract: Callable, frames: list[np.ndarray]) -> list[np.ndarray]:
    return list(subtract(frames))


def is_sound(truth: np.ndarray, ours: list[np.ndarray], _theirs: list[np.ndarray]) -> bool:
    return f_measure(ours, truth) > 0.6


def cases() -> Iterator[Case]:
    clip, moves = (each[:FRAMES] for each in scene("shadow"))
    for size in SIZES:
        colour = [cv2.resize(frame, size) for frame in clip]
        truth = np.array([cv2.resize(mask.view(np.uint8), size) > 0 for mask in moves])
        grey = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in colour]
        for kind, frames in {"colour": colour, "grey": grey}.items():
            for peer in PEERS:
                yield Case(
                    "subtract_background",
                    f"{size[0]}×{size[1]} {kind}, {FRAMES} frames, {peer}",
                    f"{peer} and a median",
                    partial(masks, vl.subtract_background, frames),
                    partial(masks, partial(opencv_masks, name=peer), frames),
                    partial(is_sound, truth),
                )
