"""How much jitter `stabilise` leaves: ``python -m benchmarks.stabilising VIDEO...``.

Jitter is the mean change, from frame to frame, of the median motion of corners. OpenCV tracks them,
so that our own alignment is not the judge. It is in original pixels, over the first 70 frames.
The peer has the same smoothing and zoom. It never holds back, so its frames may show black edges.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage

import vislib as vl

ZOOM, SIGMA, FRAMES = 1.1, 10, 70


def corner_pairs(frames: list[np.ndarray], spacing: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each frame's corners, and where they are in the next."""
    greys, pairs = (f if f.ndim == 2 else cv2.cvtColor(f, cv2.COLOR_RGB2GRAY) for f in frames), []
    for first, second in pairwise(greys):
        corners = cv2.goodFeaturesToTrack(first, 200, 0.01, spacing)
        moved, found, _ = cv2.calcOpticalFlowPyrLK(first, second, corners, None)
        pairs.append((corners[found > 0], moved[found > 0]))
    return pairs


def opencv_matrices(frames: list[np.ndarray]) -> list[np.ndarray]:
    """As usual: corners, pyramidal LK, a similarity, and a smoothed sum of x, y and angle."""
    steps = [(0, 0, 0)]
    for p, q in corner_pairs(frames, spacing=30):
        A = cv2.estimateAffinePartial2D(p, q)[0]
        steps.append((0, 0, 0) if A is None else (*A[:, 2], np.arctan2(A[1, 0], A[0, 0])))
    path = np.cumsum(steps, axis=0)
    moves = ndimage.gaussian_filter1d(path, SIGMA, axis=0, mode="nearest") - path
    enlarge = cv2.getRotationMatrix2D((np.array(frames[0].shape[1::-1]) - 1) / 2, 0, ZOOM)
    return [
        enlarge @ [[np.cos(a), -np.sin(a), x], [np.sin(a), np.cos(a), y], [0, 0, 1]]
        for x, y, a in moves
    ]


def opencv_stabilise(frames: list[np.ndarray]) -> list[np.ndarray]:
    size, matrices = frames[0].shape[1::-1], opencv_matrices(frames)
    return [cv2.warpAffine(frame, A, size) for frame, A in zip(frames, matrices, strict=True)]


def jitter(frames: list[np.ndarray]) -> float:
    motions = [np.median(q - p, axis=0) for p, q in corner_pairs(frames, spacing=8)]
    return np.linalg.norm(np.diff(motions, axis=0), axis=1).mean()


def with_black_edges(matrices: list[np.ndarray], shape: tuple[int, ...]) -> int:
    return sum(not vl.warp(np.ones(shape[:2], np.uint8), H).all() for H in matrices)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+", type=Path)
    print("        Jitter in px     Frames with black edges\nbefore  vislib  OpenCV", end="")
    print("  vislib  OpenCV  not aligned")
    for path in parser.parse_args().videos:
        frames = list(vl.read_video(path, end=FRAMES))
        steady = vl.stabilise(frames, zoom=ZOOM, smoothing=SIGMA)
        line = f"{jitter(frames):6.2f}"
        for after in list(steady), opencv_stabilise(frames):
            line += f"{jitter(after) / ZOOM:8.2f}"
        for matrices in list(steady.matrices), opencv_matrices(frames):
            line += f"{with_black_edges(matrices, frames[0].shape):8}"
        print(f"{line}{np.sum(~steady.found):13}  {path}")


if __name__ == "__main__":
    main()
