"""Each student's own data for the graded assignments, and the rules that their tests share."""

import ast
import hashlib
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
from IPython.core.getipython import get_ipython

from vislib import data

_OFF_LIMITS = {"vislib", "skimage", "scipy"}


def student_id(typed: str = "") -> str:
    """The id that seeds a student's data.

    While nbgrader grades, it is the id under which the work was collected, whatever was typed.
    Otherwise it is `typed`, or the JupyterHub user name. Case and outer spaces do not matter.

    >>> student_id(" AB123 ")
    'ab123'
    """
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        typed = Path.cwd().parent.name  # nbgrader runs in autograded/<student>/<assignment>.
    name = str(typed).strip() or os.environ.get("JUPYTERHUB_USER", "")
    if not name:
        raise ValueError("typed_id is empty; put your student id between its quotes")
    return name.casefold()


def own_rng(student: str, purpose: str) -> np.random.Generator:
    """Random numbers that depend only on the student and on what they are for."""
    return np.random.default_rng(list(hashlib.sha256(f"{student}/{purpose}".encode()).digest()))


def run(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a student's function on copies of the arguments, and insist that it uses NumPy only.

    >>> run(lambda: data.start_box())
    Traceback (most recent call last):
    AssertionError: your function calls vislib; write it with NumPy only
    """
    called, copies, before = set(), deepcopy(arguments), sys.getprofile()

    def watch(frame: FrameType, _event: str, _argument: object) -> None:
        if frame.f_code is not run.__code__:
            called.add(str(frame.f_globals.get("__name__")).partition(".")[0])

    # nbgrader gives no marks to a cell that prints a warning, even if the answer is right.
    with warnings.catch_warnings(action="ignore"):
        sys.setprofile(watch)
        try:
            result = function(*copies)
        finally:
            sys.setprofile(before)
    if used := sorted(called & _OFF_LIMITS):
        raise AssertionError(f"your function calls {' and '.join(used)}; write it with NumPy only")
    return result


def expect(got: Any, wanted: Any, tolerance: float = 1e-6) -> None:
    """Insist on the wanted shape, and on the wanted values to within an absolute tolerance."""
    got, wanted = np.asarray(got, float), np.asarray(wanted, float)
    if got.shape != wanted.shape:
        raise AssertionError(f"the result has shape {got.shape}, and should have {wanted.shape}")
    np.testing.assert_allclose(got, wanted, rtol=0, atol=tolerance)


def typed_answers(*names: str) -> list[float]:
    """The named numbers in the notebook's latest ``answers = {...}``.

    They must be typed, not computed, so that a copied notebook keeps its author's numbers.
    """
    shell, statements = get_ipython(), []
    for source in shell.user_ns["In"] if shell else []:
        with suppress(SyntaxError):
            statements += ast.parse(source).body
    values = [
        statement.value
        for statement in statements
        if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == "answers"
    ]
    try:
        answers = ast.literal_eval(values[-1])
        return [float(answers[name]) for name in names]
    except IndexError, KeyError, TypeError, ValueError:
        message = f"type a plain number into answers for each of {', '.join(names)}; run that cell"
        raise AssertionError(message) from None


def speckled_picture(student: str) -> tuple[np.ndarray, np.ndarray]:
    """A uint8 picture of gravel in other light, with dead pixels, and a clean template from it."""
    rng = own_rng(student, "picture")
    top, left, y, x = rng.integers(0, 350, 2).tolist() + rng.integers(5, 70, 2).tolist()
    clean = data.photo("gravel")[top : top + 96, left : left + 128]
    seen = rng.uniform(0.8, 1.1) * clean + rng.uniform(-5, 15) + rng.normal(0, 3, clean.shape)
    seen[rng.random(clean.shape) < 0.04] = 255
    return seen.clip(0, 255).astype(np.uint8), clean[y : y + 16, x : x + 20]


def own_clip(student: str, *, speed: float, frames: int) -> data.Scene:
    """A rendered clip with exact truth, whose target moves at about this speed."""
    rng = own_rng(student, "clip")
    return data.moving_target(frames=frames, speed=speed * rng.uniform(0.8, 1.2), rng=rng)


def binned_frames(student: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Two frames of bin numbers from 0 to 7 with a moving oval, and its centre in the first."""
    rng = own_rng(student, "bins")
    start, angle = rng.uniform((30, 25), (50, 35)).round(1), rng.uniform(0.2, np.pi - 0.2)
    y, x = np.indices((60, 80))
    frames = []
    for centre in (start, start + rng.uniform(3, 6, 2) * rng.choice([-1, 1], 2)):
        turned = (x - centre[0] + 1j * (y - centre[1])) * np.exp(-1j * angle)
        oval = np.hypot(turned.real / 14, turned.imag / 7) < 1
        frames.append(np.where(oval, rng.integers(4, 8, x.shape), rng.integers(0, 4, x.shape)))
    return frames[0], frames[1], start


def scans(student: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Two volumes a small shift apart, and a voxel's size in millimetres as ``(x, y, z)``."""
    rng = own_rng(student, "scans")
    first, second = data.shifted_pair(
        data.texture((16, 20, 24), rng=rng), rng.uniform(-0.6, 0.6, 3)
    )
    return first, second, rng.uniform((0.5, 1, 2), (0.9, 1.5, 4)).round(2)


def shifted_pairs(student: str) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """``(first, second, true shift)`` for one texture and ever larger shifts."""
    rng = own_rng(student, "pairs")
    picture = sum(data.texture((160, 160), sigma=sigma, rng=rng) for sigma in (1.5, 4, 8))
    angle = rng.uniform(0, 2 * np.pi)
    shifts = np.outer([0.5, 1, 2, 3, 4, 6, 8, 10, 12], [np.cos(angle), np.sin(angle)])
    return [(*data.shifted_pair(np.asarray(picture), shift), shift) for shift in shifts]


def particle_cloud(student: str) -> tuple[np.ndarray, np.ndarray, float]:
    """The log weights and positions of 200 particles on a line, and one measurement."""
    rng = own_rng(student, "cloud")
    return rng.normal(-900, 1, 200), rng.normal(50, 6, 200), round(rng.uniform(42, 58), 1)


def tracker_log(student: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A tracker's boxes, the true boxes (NaN while the target is away), and its lost flags."""
    rng = own_rng(student, "log")
    truth = np.c_[100 + rng.normal(0, 3, (120, 2)).cumsum(axis=0), np.tile((40, 30), (120, 1))]
    boxes = truth + rng.normal(0, rng.uniform(1.5, 5), truth.shape)
    leaves, frames = rng.integers(30, 70), np.arange(120)
    truth[leaves : leaves + 20] = np.nan
    lost = (frames >= leaves + rng.integers(2, 9)) & (frames < leaves + rng.integers(23, 35))
    return boxes, truth, lost


def road_trip(student: str) -> tuple[np.ndarray, np.ndarray]:
    """A car's true positions along a road on 80 frames, and measurements of them with σ = 2."""
    rng = own_rng(student, "road")
    speeds = np.where(np.arange(80) < rng.integers(30, 50), rng.uniform(1, 2), rng.uniform(-2, -1))
    truth = speeds.cumsum()
    return truth, truth + rng.normal(0, 2, 80)
