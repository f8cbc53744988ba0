"""The order in which a person would count numbered files."""

import re
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

_NUMBER = re.compile(r"(\d+(?:\.\d+)*)")
# Times that were rounded for a file's name step evenly to within this share of a step.
_ROUNDING = 0.1
_MOST_STEPS_APART = 4


def in_counting_order(files: list[Path]) -> list[Path]:
    """Sort so that 2 comes before 10, 0.25 before 0.5, and -1 before 0.

    A point can also part two counters, as in ``v1.2, v1.10``, and a dash need not be a sign. Where
    the two readings give different orders, the names must show which is meant.
    """
    parts = [_NUMBER.split(file.stem.casefold()) for file in files]
    keys: list[list] = [[] for _ in files]
    # Each field, a text and the number after it, is read in one way in all the names.
    for at in range(0, max(map(len, parts), default=0), 2):
        fields = [("".join(name[at : at + 1]), "".join(name[at + 1 : at + 2])) for name in parts]
        signed = _has_signs(fields, files)
        decimal = _has_decimals({number for _, number in fields if number}, files[0].parent)
        for key, (text, number) in zip(keys, fields, strict=True):
            value = [Decimal(number)] if decimal and number else _counters(number)
            if signed and text.endswith("-"):
                text, value = text[:-1], [-part for part in value]
            key += text, value
    return [file for _, file in sorted(zip(keys, files, strict=True))]


def _counters(number: str) -> list:
    return [int(part) for part in number.split(".") if part]


def _has_signs(fields: list[tuple[str, str]], files: list[Path]) -> bool:
    """A dash before a number is a sign if other names have a number there without one."""
    dashed = {text[:-1] for text, number in fields if number and text.endswith("-")}
    plain = [i for i, (text, number) in enumerate(fields) if number and text in dashed]
    if len(plain) == 1 and fields[plain[0]][0][-1:].isalpha():
        raise OSError(
            f"{files[plain[0]]} has no dash before its number, so the others' dashes may be minus "
            "signs; move it away, or put _ before each number and its sign"
        )
    return bool(plain)


def _has_decimals(numbers: set[str], folder: Path) -> bool:
    if not any("." in number for number in numbers) or any(n.count(".") > 1 for n in numbers):
        return False
    by_name = sorted(numbers)
    orders = zip(sorted(by_name, key=_counters), sorted(by_name, key=Decimal), strict=True)
    clash = next(((a, b) for a, b in orders if a != b), None)
    fractions = {number.partition(".")[2] for number in numbers}
    # Without padding, no counter begins with 0, as in 1.05, and no fraction ends in 0, as in 1.10.
    if any(re.match(r"0\d", fraction) for fraction in fractions):
        return True
    if clash and any(re.search(r"\d0$", fraction) for fraction in fractions):
        return False
    if clash and not _steps_evenly(sorted(set(map(float, numbers)))):
        raise OSError(
            f"in {folder}, either of the frames {clash[0]} and {clash[1]} could come first; "
            "rename them so that all have as many digits after the point"
        )
    return bool(clash) or len(set(map(Decimal, numbers))) == len(numbers)


def _steps_evenly(values: list[float]) -> bool:
    steps = [later - earlier for earlier, later in pairwise(values)]
    ratios = [step / min(steps) for step in steps]
    return len(steps) > 1 and all(
        abs(ratio - round(ratio)) < _ROUNDING and round(ratio) <= _MOST_STEPS_APART
        for ratio in ratios
    )
