"""Checks for chapter 16, smooth flow."""

from functools import partial
from typing import Literal

import numpy as np
from scipy import ndimage

from vislib.data import shifted_pair, texture
from vislib.exercises.checking import Exercise
from vislib.flow import optical_flow

# The holes of `_field_with_holes` settle to within 0.001 in this many.
_FILLING_SWEEPS = 1000


def _linear_problem(rng: np.random.Generator) -> tuple:
    g, v = rng.normal(0, 5, (5, 7, 2)), rng.normal(0, 1, (5, 7, 2))
    return g, rng.normal(0, 5, (5, 7)), v, rng.uniform(2, 4)


def _energy(
    g: np.ndarray, b: np.ndarray, v: np.ndarray, alpha: float, *, wrap: bool = False
) -> float:
    steps = [v - np.roll(v, 1, axis) if wrap else np.diff(v, axis=axis) for axis in (0, 1)]
    roughness = sum(np.sum(step**2) for step in steps)
    return np.sum((np.sum(g * v, axis=-1) + b) ** 2) + alpha * roughness


def _residuals(rng: np.random.Generator) -> tuple:
    return np.append(rng.normal(0, 4, 11), 0), rng.uniform(1.5, 3)


def _huber_weight(s: np.ndarray, epsilon: float) -> np.ndarray:
    return epsilon / np.maximum(np.abs(s), epsilon)


def _field_with_holes(rng: np.random.Generator) -> tuple:
    """One hole touches the border, and one is wide enough to need many sweeps."""
    valid = rng.random((12, 14)) < 0.7
    valid[:8, :8] = False
    return rng.normal((3, -2), 2, (12, 14, 2)), valid


def _fill_in(
    vectors: np.ndarray,
    valid: np.ndarray,
    *,
    sweeps: int = _FILLING_SWEEPS,
    border: Literal["edge", "constant"] = "edge",
) -> np.ndarray:
    v = vectors
    for _ in range(sweeps):
        p = np.pad(v, [(1, 1), (1, 1), (0, 0)], border)
        mean = (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:]) / 4
        v = np.where(valid[..., None], vectors, mean)
    return v


def _moving_patch(rng: np.random.Generator) -> tuple:
    """A texture that fades to grey, so that no way of treating the border is better."""
    taper = np.pad(np.hanning(72), 12)
    picture = 128 + np.outer(taper, taper) * (texture((96, 96), sigma=2.5, rng=rng) - 128)
    shift = rng.choice([-1, 1], 2) * (5, 2.5)
    return *shifted_pair(picture, shift), rng.choice([0.25, 0.75])


def _in_between(
    first: np.ndarray, second: np.ndarray, t: float, *, scale: tuple[int, int] = (1, 1)
) -> np.ndarray:
    v = optical_flow(first, second, "variational").vectors * scale

    def read(frame: np.ndarray, share: float) -> np.ndarray:
        where = np.indices(frame.shape) + share * np.moveaxis(v, -1, 0)[::-1]
        return ndimage.map_coordinates(frame, where, order=1, mode="nearest")

    return (1 - t) * read(first, -t) + t * read(second, 1 - t)


EXERCISES = {
    "16.2": Exercise(
        _linear_problem,
        _energy,
        {
            "Our smoothness term is multiplied by α, and not by α².": (
                lambda g, b, v, alpha: _energy(g, b, v, alpha**2)
            ),
            "Count each pair of neighbours once, and not once from each side.": (
                lambda g, b, v, alpha: _energy(g, b, v, 2 * alpha)
            ),
            "Opposite borders are not neighbours: np.roll wraps round.": partial(
                _energy, wrap=True
            ),
            "The residual is g · v + b, with a plus.": (
                lambda g, b, v, alpha: _energy(g, -b, v, alpha)
            ),
        },
        tolerance=1e-4,
    ),
    "16.4": Exercise(
        _residuals,
        _huber_weight,
        {
            "A negative residual has the same weight as a positive one.": (
                lambda s, epsilon: epsilon / np.maximum(s, epsilon)
            ),
            "The weight is ρ′(s) / 2s: you left out the 2.": (
                lambda s, epsilon: 2 * _huber_weight(s, epsilon)
            ),
            "At s = 0 you divide 0 by 0. The weight there is its limit.": (
                lambda s, epsilon: np.where(s == 0, np.nan, _huber_weight(s, epsilon))
            ),
            "That is the pull ρ′(s) / 2. Divide it by s.": (
                lambda s, epsilon: np.clip(s, -epsilon, epsilon)
            ),
        },
        tolerance=1e-4,
    ),
    "16.6": Exercise(
        _field_with_holes,
        _fill_in,
        {
            "One sweep is not enough: repeat it until nothing changes.": (
                partial(_fill_in, sweeps=1)
            ),
            "Zeros beyond the border drag the field down. A missing neighbour must not pull.": (
                partial(_fill_in, border="constant")
            ),
            "You kept the vectors that are not valid, and replaced the valid ones.": (
                lambda vectors, valid: _fill_in(vectors, ~valid)
            ),
        },
        within=0.02,
        trials=3,
    ),
    "16.7": Exercise(
        _moving_patch,
        _in_between,
        {
            "That is a cross-fade. Move both frames before you blend them.": (
                partial(_in_between, scale=(0, 0))
            ),
            "You move the frames the wrong way: what is now at x was at x - t v in the first.": (
                partial(_in_between, scale=(-1, -1))
            ),
            "Time runs the other way: t = 0 is the first frame.": (
                lambda first, second, t: _in_between(first, second, 1 - t)
            ),
        },
        within=6,
        trials=3,
    ),
}
