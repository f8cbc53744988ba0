"""Running a learner's function on fresh inputs, and naming the likely mistake."""

import re
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal

import numpy as np

from vislib.arguments import Seed

_TRIALS = 8
# Each turns the right answer into what a common slip would give.
_COMMON_SLIPS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "The sign is wrong.": np.negative,
    "x and y are swapped: arrays are [row, column], but points are (x, y).": (
        lambda right: right[..., ::-1] if right.shape[-1:] in [(2,), (3,)] else right
    ),
    "Rows and columns are swapped.": np.transpose,
    "A square root is missing.": np.square,
    "There is one square root too many.": np.sqrt,
}


@dataclass(frozen=True)
class Exercise:
    """How to check one function.

    Attributes
    ----------
    inputs : callable
        ``inputs(rng)`` makes one tuple of arguments.
    answer : callable
        The right function. It returns a number, an array, or a tuple of them.
    mistakes : mapping
        From a diagnosis to a function that makes that mistake.
    tolerance : float
        Relative and absolute.
    """

    inputs: Callable[[np.random.Generator], tuple]
    answer: Callable[..., Any]
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    tolerance: float = 1e-6

    def judge(self, function: Callable[..., Any], rng: Seed = 0) -> Verdict:
        """Run `function` on fresh inputs and say how it did."""
        rng = np.random.default_rng(rng)
        cases = [self.inputs(rng) for _ in range(_TRIALS)]
        given = deepcopy(cases)
        try:
            got = _run(function, given)
        except NotImplementedError:
            return _NOT_ATTEMPTED
        except Exception as error:
            return Verdict("wrong", f"Your function raised {type(error).__name__}: {error}")
        if all(value is None or value is Ellipsis for value in got):
            return _NOT_ATTEMPTED
        expected = _run(self.answer, deepcopy(cases))
        if not self._agree(got, expected):
            return Verdict("wrong", self._diagnose(got, expected, cases))
        for before, after in zip(cases, given, strict=True):
            for a, b in zip(before, after, strict=True):
                if isinstance(a, np.ndarray) and not np.array_equal(a, b, equal_nan=True):
                    return Verdict("wrong", "The answer is right, but you changed the input array.")
        return Verdict("correct", f"It passed {_TRIALS} fresh cases.")

    def _agree(self, got: Any, expected: Any) -> bool:
        try:
            if isinstance(expected, list | tuple):
                return all(self._agree(*pair) for pair in zip(got, expected, strict=True))
            a, b = np.asarray(got, complex), np.asarray(expected, complex)
        except TypeError, ValueError:
            return False
        return a.shape == b.shape and np.allclose(a, b, self.tolerance, self.tolerance, True)

    def _diagnose(self, got: list, expected: list, cases: list[tuple]) -> str:
        for diagnosis, mistake in self.mistakes.items():
            if self._agree(got, _run(mistake, deepcopy(cases))):
                return diagnosis
        for diagnosis, slip in _COMMON_SLIPS.items():
            try:
                if self._agree(got, _run(slip, [(np.asarray(e, float),) for e in expected])):
                    return diagnosis
            except ValueError:
                break  # The answer has parts of different shapes, so these slips do not apply.
        wrong, right = next(p for p in zip(got, expected, strict=True) if not self._agree(*p))
        return f"On one case it returned {_describe(wrong)}, and should return {_describe(right)}."


@dataclass(frozen=True)
class Verdict:
    """The outcome of a check. It is true only if the answer was correct."""

    status: Literal["correct", "wrong", "not attempted"]
    message: str

    def __bool__(self) -> bool:
        return self.status == "correct"

    def __repr__(self) -> str:
        opening = {"correct": "✓ Correct. ", "wrong": "✗ Not yet. ", "not attempted": ""}
        return opening[self.status] + self.message


_NOT_ATTEMPTED = Verdict("not attempted", "not attempted yet")


def exercises_of(chapter: int) -> Mapping[str, Exercise]:
    """A chapter's coding exercises by number."""
    module = f"vislib.exercises.chapter{chapter:02}"
    return import_module(module).EXERCISES if find_spec(module) else {}


def check(number: str, function: Callable[..., Any], *, rng: Seed = 0) -> Verdict:
    """Try your solution to an exercise, such as ``"4.2"``, on inputs that you have not seen.

    >>> check("0.2", lambda image, box: ...)
    not attempted yet
    """
    chapter = re.fullmatch(r"(\d+)\.\d+", str(number))
    known = exercises_of(int(chapter[1])) if chapter else {}
    if str(number) not in known:
        choices = ", ".join(known) or 'a number such as "4.2"'
        raise ValueError(f"number is {number!r}, which has no check; use {choices}")
    if not callable(function):
        raise ValueError("function is not callable; pass its name, without brackets after it")
    return known[str(number)].judge(function, rng)


def _run(function: Callable[..., Any], cases: list[tuple]) -> list:
    with np.errstate(all="ignore"):
        return [function(*case) for case in cases]


def _describe(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_describe, value))})"
    if isinstance(value, np.ndarray) and value.size > 6:
        return f"an array of shape {value.shape} that starts {_describe(value.ravel()[:4])}"
    if isinstance(value, np.ndarray | np.number | float):
        return " ".join(np.array2string(np.asarray(value), precision=5, separator=", ").split())
    return repr(value)
