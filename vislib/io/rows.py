"""Rows of numbers in a text file, however a person or a spreadsheet has parted them."""

import csv
import math
import re
from itertools import chain
from pathlib import Path
from reprlib import repr as brief
from typing import NamedTuple

_LARGEST_FILE = 256 * 2**20  # Bytes: some four million rows of a track.
_MARKS = ";\t|,"  # What may part the cells, other than spaces.
_NUMBER = re.compile(r"[+-]?(\d[\d.,]*|[.,]\d+)(e[+-]?\d+)?")
_WRAPPED = re.compile(r"[\[(]+([^][()]*)[\])]+,?")
_COMMA_AND_TAB = re.compile(r",\s*\t")
MISSING = {"nan", "-nan", "na", "n/a", "#n/a", "null", "none"}
# A number with a slip of the keys or a unit, or what people write for an empty cell. No dates.
_DAMAGED_NUMBER = re.compile(r"\W*[oil]?\d[\w.,'% ]*|[-?*_.]+|[+-]?inf|#\S+")
_LIKE_THOUSANDS = re.compile(r"[+-]?[1-9][.,]\d{3}")
# Spreadsheets' errors, such as #N/A and #DIV/0!, are cells and not comments.
_COMMENT = re.compile(r"```|#(?!N/A|[A-Z/0]+[!?])")


class BoxFileError(OSError, ValueError):
    """A file whose boxes cannot be read without guessing."""


class Line(NamedTuple):
    path: Path
    number: int
    text: str
    cells: list[str]

    def error(self, problem: str) -> BoxFileError:
        return BoxFileError(f"{self.path}, line {self.number}: {brief(self.text)} {problem}")


def read_rows(path: Path) -> tuple[list[Line], list[Line]]:
    """The titles and headers at the top of a file, and its rows from the first with numbers on."""
    lines = _read_lines(path)
    first = next((i for i, line in enumerate(lines) if _is_data(line)), len(lines))
    rows = [line for line in lines[first:] if not _COMMENT.match(line.text)]
    if rows:
        _check_preamble(lines[:first], rows[0])
    return lines[:first], rows


def _read_lines(path: Path) -> list[Line]:
    if path.is_dir():
        raise BoxFileError(f"{path} is a folder; name the text file that holds the boxes")
    if path.stat().st_size > _LARGEST_FILE:
        raise BoxFileError(f"{path} is over {_LARGEST_FILE >> 20} MB; give a text file of boxes")
    # Only titles can hold letters beyond ASCII, so it does no harm to lose them.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise BoxFileError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'")
    lines = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() or line.count("\t") >= 3:
            try:
                lines.append(Line(path, number, line.strip(), _split(line)))
            except csv.Error as error:
                raise Line(path, number, line, []).error("is not a row of numbers") from error
    return lines


def _split(line: str) -> list[str]:
    line = line.lower().replace("−", "-").strip(" ")
    if wrapped := _WRAPPED.fullmatch(line):
        line = wrapped[1]
    line = line.removeprefix("# ").rstrip(";")
    if "\t" in line:
        line = _COMMA_AND_TAB.sub(",", line)
    filled = line.rstrip()
    for mark in _MARKS:
        if mark in filled:
            break
    else:
        return line.split()
    if mark == "\t" and len(words := line.split()) == 4 and all(map(_NUMBER.fullmatch, words)):
        return words
    if '"' in line:
        cells = next(csv.reader([line], delimiter=mark, skipinitialspace=True))
    else:
        cells = line.split(mark)
    return [*map(str.strip, cells)]


def _is_data(line: Line) -> bool:
    """Whether most of a line is numbers. A damaged row must count, or it would pass for a title."""
    words = " ".join(line.cells).split()
    numbers = sum(bool(_NUMBER.fullmatch(word)) or word in MISSING for word in words)
    bare = numbers == len(words) > 0
    filled = sum(map(bool, line.cells))
    return not _COMMENT.match(line.text) and (bare or (numbers >= 3 and 2 * numbers >= filled > 3))


def _check_preamble(preamble: list[Line], first_row: Line) -> None:
    """A damaged first row that passed for a title would move every box to the frame before."""
    if first_row.cells == ["0", "1", "2", "3"] and not preamble:
        raise first_row.error("could be pandas' column numbers; use the header x,y,width,height")
    width = sum(map(bool, first_row.cells))
    for line in reversed(preamble):
        cells = [cell for cell in line.cells if cell]
        if not cells or _COMMENT.match(line.text):
            continue
        damaged = sum(bool(_DAMAGED_NUMBER.fullmatch(cell)) for cell in cells)
        # Spaces also part the words of a title, so there one number proves nothing.
        parted = len(cells) == width and any(mark in line.text for mark in _MARKS)
        if (parted and damaged) or 2 * damaged >= len(cells) >= 3:
            raise line.error("is neither a box nor a title; correct it, or start it with '# '")
        return


def check_decimal_marks(rows: list[Line], cells: list[list[str]]) -> None:
    """A comma or a point inside a number is a decimal mark, unless it could part thousands."""
    if ";" not in rows[0].text and "," not in "".join(chain.from_iterable(cells)):
        return
    commas, points = (
        [
            (line, cell)
            for line, row in zip(rows, cells, strict=True)
            for cell in row
            if mark in cell
        ]
        for mark in ",."
    )
    # Those who write 1.234 for a thousand part their columns with semicolons.
    ambiguous = commas or (points if ";" in rows[0].text else [])
    if ambiguous and (
        (commas and points) or all(_LIKE_THOUSANDS.fullmatch(c) for _, c in ambiguous)
    ):
        line, cell = max(commas + points, key=lambda pair: bool(_LIKE_THOUSANDS.match(pair[1])))
        raise line.error(f"holds {cell!r}; use one decimal mark, and no mark between thousands")


def cell_value(line: Line, cell: str, remedy: str = "give numbers only") -> float:
    """The finite number in a cell."""
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise line.error(f"has {brief(cell)} for a number; {remedy}")
    return value
