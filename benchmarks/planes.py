"""`track_plane` beside OpenCV: ``python -m benchmarks.planes [PICTURE...]``.

Each photograph is put on a card that moves in one of nine ways, for 60 frames of 480×360. The error
is the mean over the corners. A frame is *wrong* if the plane is reported, but is over 3 px out or
absent. *Recovery* is the frames from the card's return until it is within 3 px, or 30 if never.
With no pictures named, it uses bundled ones: those that the tracker was designed on, or others.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

import vislib as vl
from benchmarks.plane_scenes import ABSENT, KINDS, Clip, clips
from benchmarks.timing import same_threads

DESIGN = ["astronaut", "brick", "camera", "page", "rocket", "gravel", "chelsea"]
HELD_OUT = ["coffee", "coins", "grass", "hubble_deep_field", "immunohistochemistry", "moon"]
HELD_OUT += ["perspective-a", "retina", "text"]
NOWHERE = np.full((4, 2), np.nan)


def ours(frames: list[np.ndarray], corners: np.ndarray, **options: bool) -> np.ndarray:
    """Like each peer, it returns the corners on every frame, or NaN where it gives none."""
    result = vl.track_plane(frames, corners, **options)
    return np.where(result.lost[:, None, None], np.nan, result.corners)


def ecc(frames: list[np.ndarray], corners: np.ndarray, levels: int = 3) -> np.ndarray:
    """The rectified first view, aligned on a pyramid of the part round its last place.

    A correlation below 0.7 counts as a loss.
    """
    width, height = (round(np.hypot(*(corners[n] - corners[0]))) for n in (1, 3))
    outline = np.float32([(0, 0), (width, 0), (width, height), (0, height)])
    H = cv2.getPerspectiveTransform(outline, np.float32(corners))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    first = _pyramid(cv2.warpPerspective(frames[0], H, (width, height), flags=flags), levels)
    stop, found = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 1e-3), [corners]
    doubling = np.float32([[1, 1, 2], [1, 1, 2], [0.5, 0.5, 1]])
    for frame in frames[1:]:
        x, y, w, h = cv2.boundingRect(np.float32(_moved(outline, H)))
        left, top = max(x - w // 5, 0), max(y - h // 5, 0)
        crop = np.array([[1, 0, left], [0, 1, top], [0, 0, 1]])
        G = np.linalg.inv(crop) @ H
        G = np.float32(G / G[2, 2] / doubling**levels)
        try:
            later = _pyramid(frame[top : y + h + h // 5, left : x + w + w // 5], levels)
            for T, I in zip(first[::-1], later[::-1], strict=True):
                c, G = cv2.findTransformECC(
                    T, I, G * doubling, cv2.MOTION_HOMOGRAPHY, stop, None, 3
                )
        except cv2.error:
            c = 0
        H = crop @ G if c > 0.7 else H
        found.append(_moved(outline, H) if c > 0.7 else NOWHERE)
    return np.array(found)


def features(frames: list[np.ndarray], corners: np.ndarray, kind: str) -> np.ndarray:
    """Each frame matched to the first, by the ratio test and RANSAC. It takes 15 inliers."""
    detector = cv2.SIFT_create() if kind == "SIFT" else cv2.ORB_create(1000)
    matcher = cv2.BFMatcher(cv2.NORM_L2 if kind == "SIFT" else cv2.NORM_HAMMING)
    points, descriptors = detector.detectAndCompute(frames[0], _inside(frames[0], corners))
    found = [corners]
    for frame in frames[1:]:
        later, described = detector.detectAndCompute(frame, None)
        pairs = matcher.knnMatch(descriptors, described, 2) if points and len(later) > 1 else []
        kept = [a for a, b in pairs if a.distance < 0.8 * b.distance]
        p, q = [points[m.queryIdx].pt for m in kept], [later[m.trainIdx].pt for m in kept]
        found.append(_fitted(np.float32(p), np.float32(q), corners)[0])
    return np.array(found)


def klt(frames: list[np.ndarray], corners: np.ndarray) -> np.ndarray:
    """Corners of the first frame, followed from frame to frame, and RANSAC. It can drift."""
    p = q = cv2.goodFeaturesToTrack(frames[0], 100, 0.01, 5, mask=_inside(frames[0], corners))
    found = [corners]
    for before, frame in pairwise(frames):
        place = NOWHERE
        if q is not None and len(q):
            q = cv2.calcOpticalFlowPyrLK(before, frame, q, None)[0]
            place, inliers = _fitted(p, q, corners)
            p, q = p[inliers], q[inliers]
        found.append(place)
    return np.array(found)


def _fitted(p: np.ndarray, q: np.ndarray, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    H, inliers = cv2.findHomography(p, q, cv2.RANSAC, 3) if len(p) >= 15 else (None, None)
    if H is None or inliers.sum() < 15:
        return NOWHERE, np.zeros(len(p), bool)
    return _moved(corners, H), inliers.ravel() > 0


def _inside(frame: np.ndarray, corners: np.ndarray) -> np.ndarray:
    return cv2.fillConvexPoly(np.zeros_like(frame), np.int32(corners.round()), 255)


def _moved(points: np.ndarray, H: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(np.float64([points]), H)[0]


def _pyramid(picture: np.ndarray, levels: int) -> list[np.ndarray]:
    return [picture, *(_pyramid(cv2.pyrDown(picture), levels - 1) if levels > 1 else [])]


METHODS: dict[str, Callable] = {
    "vislib": ours,
    "ECC": ecc,
    "KLT": klt,
    "ORB": partial(features, kind="ORB"),
    "SIFT": partial(features, kind="SIFT"),
}
ABLATIONS = {f"no-{o}": partial(ours, **{o: False}) for o in ("match_blur", "search", "features")}


def errors(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The mean over the corners on each frame, or NaN if either has no plane."""
    return np.linalg.norm(found - truth, axis=2).mean(axis=1)


def score(method: Callable, clip: Clip) -> tuple[float, ...]:
    """The shares within 1 px, lost and wrong; the frames to recover; and CPU ms a frame."""
    started = time.process_time()
    found, truth = method(clip.frames, clip.corners[0])[1:], clip.corners[1:]
    ms = 1e3 * (time.process_time() - started) / len(truth)
    error, reported, present = errors(found, truth), *np.isfinite([found, truth]).all((2, 3))
    recovery = np.nan if present.all() else np.argmax([*(error[ABSENT.stop - 1 :] < 3), True])
    wrong = reported & ~(error <= 3)
    return np.mean(error[present] < 1), np.mean(~reported[present]), wrong.mean(), recovery, ms


def main() -> None:
    methods = METHODS | ABLATIONS
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", nargs="*", type=Path, help="at least three")
    parser.add_argument("--held-out", action="store_true", help="the other bundled photographs")
    parser.add_argument("--methods", nargs="+", choices=methods, default=list(METHODS))
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    bundled = map(vl.data.photo, HELD_OUT if arguments.held_out else DESIGN)
    pictures = list(map(vl.read_image, arguments.pictures)) or bundled
    photos, everything = [vl.image.to_grey(picture) for picture in pictures], defaultdict(list)

    def show(kind: str, scores: dict[str, list]) -> None:
        for name, rows in scores.items():
            near, lost, wrong, recovery, ms = np.mean(rows, axis=0)
            line = f"{kind:8} {name:13} {near:11.1%} {lost:6.1%} {wrong:6.1%} {ms:8.1f}"
            print(line + ("" if np.isnan(recovery) else f" {recovery:9.1f}"), flush=True)

    print("kind     method        within 1 px   lost  wrong  mean ms  recovery")
    with same_threads(1):
        score(ours, next(clips(photos, "away", 0)))  # Compiling is not timed.
        for kind in arguments.kinds:
            scores = defaultdict(list)
            for clip in clips(photos, kind, arguments.seed):
                for name in arguments.methods:
                    scores[name].append(score(methods[name], clip))
                    everything[name].append(scores[name][-1])
            show(kind, scores)
    show("all", everything)


if __name__ == "__main__":
    main()
