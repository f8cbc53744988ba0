"""Checks for chapter 15."""

from functools import partial

import numpy as np

from vislib.data import texture
from vislib.exercises.checking import Exercise
from vislib.flow import align
from vislib.transforms.warping import warp


def _pixels(rng: np.random.Generator) -> tuple:
    count = rng.integers(5, 12)
    return *rng.uniform(-1, 1, (2, count)), *rng.normal(0, 20, (2, count))


def _similarity_jacobian(
    x: np.ndarray, y: np.ndarray, Tx: np.ndarray, Ty: np.ndarray
) -> np.ndarray:
    return np.column_stack([Tx, Ty, x * Tx + y * Ty, x * Ty - y * Tx])


def _coarse_answer(rng: np.random.Generator) -> tuple:
    spreads = [[0.2, 0.2, 10], [0.2, 0.2, 10], [0.01, 0.01, 0]]
    return np.eye(3) + rng.normal(0, spreads), int(rng.integers(0, 5))


def _at_full_size(H: np.ndarray, level: int) -> np.ndarray:
    sides = np.array([2.0**level, 2.0**level, 1])
    return H * np.outer(sides, 1 / sides)


def _burst(rng: np.random.Generator) -> tuple:
    """Five noisy views of one scene, with a stray picture among them."""
    scene, frames = texture((120, 136), sigma=3, rng=rng), []
    for size in 0, 1, 1, 1, 1:
        turn, (x, y) = size * rng.uniform(-0.04, 0.04), size * rng.uniform(-4, 4, 2) - 16
        H = [[np.cos(turn), -np.sin(turn), x], [np.sin(turn), np.cos(turn), y]]
        frames.append(warp(scene, H, shape=(88, 104)) + rng.normal(0, 2, (88, 104)))
    frames.insert(rng.integers(1, 5), texture((88, 104), sigma=3, rng=rng))
    return frames, int(rng.integers(12, 16))


def _stack(frames: list[np.ndarray], margin: int, *, slip: str = "") -> np.ndarray:
    moved, model = [frames[0]], "translation" if slip == "shifts" else "similarity"
    for frame in frames[1:]:
        H = align(frames[0], frame, model).matrix
        if H is not None:
            moved.append(warp(frame, H if slip == "forwards" else np.linalg.inv(H)))
        elif slip == "stray":
            moved.append(frame)
    total = np.sum(moved, axis=0)[margin:-margin, margin:-margin]
    return total / len(frames if slip == "count" else moved)


EXERCISES = {
    "15.2": Exercise(
        _pixels,
        _similarity_jacobian,
        {
            "The turn goes the other way: (x, y) moves along (−y, x).": (
                lambda *pixels: _similarity_jacobian(*pixels) * (1, 1, 1, -1)
            ),
            "The zoom comes third, and the turn last.": (
                lambda *pixels: _similarity_jacobian(*pixels)[:, [0, 1, 3, 2]]
            ),
            "Each pixel gets a row, and each parameter a column.": (
                lambda *pixels: _similarity_jacobian(*pixels).T
            ),
        },
        tolerance=1e-3,
    ),
    "15.3": Exercise(
        _coarse_answer,
        _at_full_size,
        {
            "A multiple of H is the same map. Change the coordinates on both sides of it.": (
                lambda H, level: H * 2**level
            ),
            "The shift is right, but the last row multiplies positions, so it must shrink.": (
                lambda H, level: np.vstack([_at_full_size(H, level)[:2], H[2]])
            ),
            "That goes up the pyramid. Shrink the point first, and enlarge the result.": (
                lambda H, level: _at_full_size(H, -level)
            ),
            "That enlarges the result, but a full-size point must first be shrunk.": (
                lambda H, level: np.diag([2**level, 2**level, 1]) @ H
            ),
        },
        tolerance=1e-5,
    ),
    "15.7": Exercise(
        _burst,
        _stack,
        {
            diagnosis: partial(_stack, slip=slip)
            for slip, diagnosis in {
                "forwards": "The matrix takes the first frame to the other. Warp by its inverse.",
                "stray": "One frame shows something else. Leave out what cannot be aligned.",
                "count": "It is too dark. Divide by the number of frames that you used.",
                "shifts": "The camera turns too, so a translation is not enough.",
            }.items()
        },
        within=2.5,
        trials=2,
    ),
}
