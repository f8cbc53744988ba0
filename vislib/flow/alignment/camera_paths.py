"""How to move each frame of a clip so that the camera seems still, or seems to glide.

Locking aligns each frame with a key frame, so that errors cannot add up. Smoothing finds the map Rₖ
from a frame to each neighbour k, and moves it to where a steady camera would be::

    H = Σ wₖ Rₖ             (15.14)

The weights w fit a straight line to the path under a Gaussian window, and read it at k = 0. So a
steady pan is left alone, even at the ends of a shot.

A clip whose rate was changed has frames dropped or repeated, and a pan then goes in uneven steps.
To even them out would shake the subject that the camera follows. So where there is one, k counts
time instead of frames: a double step lasts 2, and a repeat 0.

Section 15.9. Matsushita, Ofek, Ge, Tang and Shum, "Full-frame video stabilization with motion
inpainting", 2006.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np

from vislib.flow.alignment.search import Alignment
from vislib.transforms.models import project

# Take a new key frame while the scene still resembles the old one this well.
_STALE = 0.85
_WINDOW = 2.5  # In σ, each way.
# Where less of the detail than this agrees, something large moves apart from the background.
_NO_SUBJECT = 0.85
# A step is taken for a whole number of usual ones if it is within this share of one. Shake seldom
# does that to a pan of more than the second share of the frame a step.
_EVEN, _SLOWEST_PAN = 0.25, 0.005

type Aligner = Callable[[np.ndarray, np.ndarray, np.ndarray], Alignment]
type _Link = tuple[np.ndarray | None, int]  # The map to the next frame, if any, and its duration.


class Step(NamedTuple):
    """A frame as it came, the matrix that steadies it, and why its motion is unknown, if it is."""

    frame: np.ndarray
    matrix: np.ndarray
    reason: str | None


def locked(frames: Iterator[np.ndarray], aligner: Aligner) -> Iterator[Step]:
    """Bring each frame on to the first. One that cannot be aligned is moved as the last one was."""
    for first in islice(frames, 1):
        key = last = Step(first, np.eye(3), None)
        yield key
    for frame in frames:
        found = aligner(key.frame, frame, np.linalg.inv(last.matrix) @ key.matrix)
        if last is not key and (not found.found or found.agreement < _STALE):
            nearer = aligner(last.frame, frame, np.eye(3))
            key, found = (last, nearer) if nearer.found else (key, found)
        matrix = last.matrix if found.matrix is None else key.matrix @ np.linalg.inv(found.matrix)
        yield (last := Step(frame, matrix, found.reason))


def smoothed(
    frames: Iterator[np.ndarray], aligner: Aligner, sigma: float, zoom: float
) -> Iterator[Step]:
    """Take the shake out of each shot. It looks, and so keeps, about 2.5 `sigma` frames ahead."""
    reach, motions = math.ceil(_WINDOW * sigma), _timed(_motions(frames, aligner))
    ahead, behind = deque(islice(motions, reach)), deque[_Link](maxlen=reach)
    while ahead:
        ahead.extend(islice(motions, 1))
        frame, motion, duration = ahead.popleft()
        back = None if motion.matrix is None else np.linalg.inv(motion.matrix)
        behind.appendleft((back, -duration))
        later = _chained((motion.matrix, duration) for _, motion, duration in ahead)
        H = _steady_view([(0, np.eye(3)), *_chained(behind), *later], sigma)
        yield Step(frame, H if zoom == 1 else _within_frame(H, frame.shape, zoom), motion.reason)


def _motions(
    frames: Iterator[np.ndarray], aligner: Aligner
) -> Iterator[tuple[np.ndarray, Alignment]]:
    """Each frame, and its motion from the one before. A shot starts where there is no matrix."""
    before, motion = None, Alignment(None, 1.0)
    for frame in frames:
        if before is not None:
            # Where subject and background both fit, the last motion keeps us with the same one.
            motion = aligner(before, frame, np.eye(3) if motion.matrix is None else motion.matrix)
        yield (before := frame), motion


def _timed(
    motions: Iterator[tuple[np.ndarray, Alignment]],
) -> Iterator[tuple[np.ndarray, Alignment, int]]:
    """The same, with how long each motion took."""
    before = unknown = Alignment(None, 1.0)
    for (frame, motion), (_, after) in pairwise(chain(motions, [(np.empty(0), unknown)])):
        yield frame, motion, _duration((before, motion, after), frame.shape)
        before = motion


def _duration(three: tuple[Alignment, ...], shape: tuple[int, ...]) -> int:
    """2 or 0 if the middle motion skips or repeats a frame of a pan after a subject, and else 1."""
    matrices = [motion.matrix for motion in three if motion.matrix is not None]
    if len(matrices) < 3 or min(motion.agreement for motion in three) > _NO_SUBJECT:
        return 1
    x, y = np.array([shape[1::-1]]).T / 2
    before, step, after = np.hstack(project(np.array(matrices), x, y)) - np.r_[x, y]
    usual = (before + after) / 2
    slack = _EVEN * (speed := math.hypot(*usual))
    if speed < _SLOWEST_PAN * max(shape[:2]) or math.dist(before, usual) > slack:
        return 1
    return next((n for n in (0, 2) if math.dist(step, n * usual) < slack), 1)


def _chained(links: Iterable[_Link]) -> Iterator[tuple[int, np.ndarray]]:
    """The time k and the map R to one neighbour after another, as far as the shot goes."""
    k, R = 0, np.eye(3)
    for matrix, duration in links:
        if matrix is None:
            break
        k, R = k + duration, matrix @ R  # (15.13)
        yield k, R


def _steady_view(neighbours: list[tuple[int, np.ndarray]], sigma: float) -> np.ndarray:
    """Σ wₖ Rₖ."""
    k, R = map(np.array, zip(*neighbours, strict=True))
    root = np.exp(-((k / sigma) ** 2) / 4)
    w = np.linalg.pinv(np.c_[root, root * k])[0] * root
    return np.tensordot(w, R / R[:, 2:, 2:], 1)  # (15.14)


def _within_frame(H: np.ndarray, shape: tuple[int, ...], zoom: float) -> np.ndarray:
    """`H` and then the zoom, with `H` held back so that no empty border shows."""
    size = np.array(shape[1::-1]) - 1
    enlarge = np.diag([zoom, zoom, 1])
    enlarge[:2, 2] = (1 - zoom) * size / 2
    # Where the corners of the result come from, with no move and with all of it.
    corners, back = size * np.array([(0, 0), (1, 0), (1, 1), (0, 1)]), np.linalg.inv(H)
    unmoved = np.transpose(project(np.linalg.inv(enlarge), *corners.T))
    moves = np.transpose(project(back, *unmoved.T)) - unmoved
    used = np.max(np.abs(moves) / np.where(moves > 0, size - unmoved, unmoved).clip(1e-9))
    # A soft limit, since the view would jerk as it hit a hard one.
    share = (1 + used**4) ** -0.25
    return enlarge @ np.linalg.inv(share * back / back[2, 2] + (1 - share) * np.eye(3))
