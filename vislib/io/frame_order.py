"""The order in which a person would count numbered files."""

import re
from itertools import pairwise
from pathlib import Path

from natsort import natsorted, ns

_NUMBER = r"\d+(?:\.\d+)*"
_DECIMAL = re.compile(r"(?<!\d)(?<!\d\.)\d+\.\d+(?!\.?\d)")
# Times that were rounded for a file's name step evenly to within this share of a step.
_ROUNDING = 0.1
_MOST_STEPS_APART = 4


def in_counting_order(files: list[Path]) -> list[Path]:
    """Sort so that 2 comes before 10, 0.25 before 0.5, and -1 before 0.

    A point can also part two counters, as in ``v1.2, v1.10``. If the two readings give different
    orders, the names must show which is meant.
    """
    style = ns.IGNORECASE | (ns.SIGNED if _has_minus_signs(files) else ns.DEFAULT)
    as_counters = natsorted(files, lambda file: file.stem, alg=style)
    decimals = {number for file in files for number in _DECIMAL.findall(file.stem)}
    if not decimals:
        return as_counters
    as_decimals = natsorted(files, lambda file: file.stem, alg=style | ns.FLOAT | ns.NOEXP)
    fractions = {number.partition(".")[2] for number in decimals}
    if as_counters == as_decimals or len(set(map(len, fractions))) == 1:
        return as_decimals
    # Without padding, no fraction ends in 0, as in 1.10, and no counter begins with 0, as in 1.05.
    if any(re.match(r"0\d", fraction) for fraction in fractions):
        return as_decimals
    if any(re.search(r"\d0$", fraction) for fraction in fractions):
        return as_counters
    if _steps_evenly(set(map(float, decimals))):
        return as_decimals
    one, other = next((a, b) for a, b in zip(as_counters, as_decimals, strict=True) if a != b)
    raise OSError(
        f"in {one.parent}, either of {one.name} and {other.name} could come first; "
        "rename the frames so that all have as many digits after the point"
    )


def _has_minus_signs(files: list[Path]) -> bool:
    """A dash before a number is a sign if other names have a number there without one."""
    shapes = {re.sub(_NUMBER, "#", file.stem) for file in files}
    return len({re.sub("(?<!#)-#", "#", shape) for shape in shapes}) < len(shapes)


def _steps_evenly(values: set[float]) -> bool:
    steps = [later - earlier for earlier, later in pairwise(sorted(values))]
    ratios = [step / min(steps) for step in steps]
    return len(steps) > 1 and all(
        abs(ratio - round(ratio)) < _ROUNDING and round(ratio) <= _MOST_STEPS_APART
        for ratio in ratios
    )
