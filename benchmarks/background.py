"""Foreground F-measure beside OpenCV's: ``python -m benchmarks.background [FOLDER...]``.

Each folder has video.mp4 and truth.tif, in which 255 moves, 0 and 50 (shadow) do not, and the rest
is not scored. Frames count from the 50th on. OpenCV's masks lose their shadows and get a 5 × 5
median. With no folder, the scenes are rendered, and each row is the mean over several backdrops.
"""

import argparse
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import tifffile

import vislib as vl
from benchmarks import background_scenes as scenes

FIRST_SCORED, MOVES, SHADOW = 50, 255, 50
PEERS = {"KNN": cv2.createBackgroundSubtractorKNN, "MOG2": cv2.createBackgroundSubtractorMOG2}
PARTS = "light", "shadows", "ghosts"


def opencv_masks(frames: Iterable[np.ndarray], name: str) -> Iterator[np.ndarray]:
    subtractor = PEERS[name]()
    for frame in frames:
        yield cv2.medianBlur((subtractor.apply(frame) == MOVES).view(np.uint8), 5).view(bool)


def without(frames: Iterable[np.ndarray], part: str) -> Iterator[np.ndarray]:
    return vl.subtract_background(frames, vl.detection.SelectiveGaussian(**{part: False}))


def f_measure(masks: Iterable[np.ndarray], truth: np.ndarray) -> float:
    """Twice the pixels that are rightly found, over all that are found and all that move."""
    right = total = 0
    for index, (mask, labels) in enumerate(zip(masks, truth, strict=True)):
        if index >= FIRST_SCORED:
            moves = labels if labels.dtype == bool else labels == MOVES
            right += 2 * np.count_nonzero(mask & moves)
            total += np.count_nonzero(mask & (moves | (labels <= SHADOW))) + np.count_nonzero(moves)
    return right / total


def sequences(folders: list[Path], held_out: bool) -> Iterator[tuple[str, list]]:
    for folder in folders:
        frames = list(vl.read_video(folder / "video.mp4"))
        yield folder.name, [(frames, tifffile.imread(folder / "truth.tif"))]
    if not folders:
        backdrops = enumerate(scenes.HELD_OUT, 100) if held_out else enumerate(scenes.DESIGN)
        chosen = list(backdrops)
        for trouble in scenes.TROUBLES:
            yield trouble, [scenes.scene(trouble, backdrop, seed) for seed, backdrop in chosen]


def main() -> None:
    methods: dict[str, Callable] = (
        {name: partial(vl.subtract_background, method=name) for name in vl.detection.METHODS}
        | {name: partial(opencv_masks, name=name) for name in PEERS}
        | {f"no-{part}": partial(without, part=part) for part in PARTS}
    )
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--methods", nargs="+", choices=methods, default=["selective", *PEERS])
    parser.add_argument("--held-out", action="store_true", help="other backdrops and seeds")
    arguments = parser.parse_args()

    print(
        f"| Sequence | {' | '.join(arguments.methods)} |\n{'|---' * (1 + len(arguments.methods))}|"
    )
    rows = []
    for name, clips in sequences(arguments.folders, arguments.held_out):
        scores = [[f_measure(methods[m](f), t) for m in arguments.methods] for f, t in clips]
        rows.append(np.mean(scores, axis=0))
        print(f"| {name} | {' | '.join(f'{x:.3f}' for x in rows[-1])} |", flush=True)
    print(f"| mean | {' | '.join(f'{x:.3f}' for x in np.mean(rows, axis=0))} |")


if __name__ == "__main__":
    main()
