"""Reading boxes from text files: ground truth, spreadsheets and vislib's own tracks."""

import csv
import math
import re
from itertools import chain
from pathlib import Path
from reprlib import repr as brief
from typing import NamedTuple

import numpy as np

from vislib.io.safe_files import FilePath, local_path
from vislib.io.track_files import COLUMNS

_LARGEST_FILE = 256 * 2**20  # Bytes: some four million rows of a track.
_MARKS = ";\t|,"  # What may part the cells, other than spaces.
_ABSENT = [math.nan] * 4
_NUMBER = re.compile(r"[+-]?(\d[\d.,]*|[.,]\d+)(e[+-]?\d+)?")
_WRAPPED = re.compile(r"[\[(]+([^][()]*)[\])]+,?")
_COMMA_AND_TAB = re.compile(r",\s*\t")
_MISSING = {"nan", "-nan", "na", "n/a", "#n/a", "null", "none"}
# A number with a slip of the keys or a unit, or what people write for an empty cell. No dates.
_DAMAGED_NUMBER = re.compile(r"\W*[oil]?\d[\w.,'% ]*|[-?*_.]+|[+-]?inf|#\S+")
_LIKE_THOUSANDS = re.compile(r"[+-]?[1-9][.,]\d{3}")
# Spreadsheets' errors, such as #N/A and #DIV/0!, are cells and not comments.
_COMMENT = re.compile(r"```|#(?!N/A|[A-Z/0]+[!?])")
# What people call each column, once case, units and punctuation are gone.
_NAMES = {
    "frame": "frame|frames|frameid|frameno|framenumber|frameindex",
    "x": "x|left|xmin|minx|x0|x1|bx|topleftx",
    "y": "y|top|ymin|miny|y0|y1|by|toplefty",
    "width": "w|width",
    "height": "h|height",
    "right": "right|xmax|maxx|x2",
    "bottom": "bottom|ymax|maxy|y2",
    "cx": "cx|xc|xcent(re|er)|cent(re|er)x",
    "cy": "cy|yc|ycent(re|er)|cent(re|er)y",
}


class BoxFileError(OSError, ValueError):
    """A file whose boxes cannot be read without guessing."""


class _Line(NamedTuple):
    path: Path
    number: int
    text: str
    cells: list[str]

    def error(self, problem: str) -> BoxFileError:
        return BoxFileError(f"{self.path}, line {self.number}: {brief(self.text)} {problem}")


def read_boxes(path: FilePath) -> np.ndarray:
    """Read one box a row, as an ``(N, 4)`` float array of x, y, width and height.

    Commas, tabs, semicolons or spaces may part the numbers. Titles, blank lines and ``#`` comments
    are skipped. A header may put the columns in any order, add others, or name corners
    (``xmin, ymin, xmax, ymax``) or centres (``cx, cy, w, h``). Eight numbers are a polygon's
    corners, and give its bounding box. A row of NaN, VOT's lone 0, or a box with no area, means
    that the target is absent, and gives a row of NaN. Coordinates are kept as they are written:
    `vislib.evaluation.read_sequences` knows which benchmarks count from 1.

    Raises
    ------
    OSError
        Naming the line, if the file could mean more than one thing.

    Examples
    --------
    >>> file = getfixture("tmp_path") / "boxes.csv"
    >>> _ = file.write_text("x;y;w;h\\n10;20;5,5;8\\nNaN;NaN;NaN;NaN\\n")
    >>> read_boxes(file)
    array([[10. , 20. ,  5.5,  8. ],
           [ nan,  nan,  nan,  nan]])
    """
    lines = _read_lines(local_path(path))
    first = next((i for i, line in enumerate(lines) if _is_data(line)), None)
    if first is None:
        raise BoxFileError(f"{path} holds no boxes; write x, y, width, height on each line")
    rows = [line for line in lines[first:] if not _COMMENT.match(line.text)]
    _check_preamble(lines[:first], rows[0])
    columns = _find_columns(lines[:first], rows)
    while not any(rows[-1].cells):
        rows.pop()
    if "frame" in columns:
        rows = [line for line in rows if any(line.cells)]
        _check_frame_numbers(rows, columns.pop("frame"))
    cells = [_box_cells(line, columns) for line in rows]
    _check_decimal_marks(rows, cells)
    _check_polygons(rows, cells)
    return _boxes(rows, cells, columns)


def _read_lines(path: Path) -> list[_Line]:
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
                lines.append(_Line(path, number, line.strip(), _split(line)))
            except csv.Error as error:
                raise _Line(path, number, line, []).error("is not a row of numbers") from error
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


def _is_data(line: _Line) -> bool:
    """Whether most of a line is numbers. A damaged row must count, or it would pass for a title."""
    words = " ".join(line.cells).split()
    numbers = sum(bool(_NUMBER.fullmatch(word)) or word in _MISSING for word in words)
    bare = numbers == len(words) > 0
    filled = sum(map(bool, line.cells))
    return not _COMMENT.match(line.text) and (bare or (numbers >= 3 and 2 * numbers >= filled > 3))


def _check_preamble(preamble: list[_Line], first_row: _Line) -> None:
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


def _find_columns(preamble: list[_Line], rows: list[_Line]) -> dict[str, int]:
    """The positions of the named columns. Without a header that names any, it is empty."""
    for line in reversed(preamble):
        names = [re.sub(r"\(.*|\[.*|^b?box|px$|[\W_]", "", cell) for cell in line.cells]
        if "x3" in names:
            return {}
        if "bx" in names:  # Beside BX and BY, Fiji's X and Y are the centroid.
            names = ["" if name in ("x", "y") else name for name in names]
        if "x0" in names:
            names = [{"x1": "x2", "y1": "y2"}.get(name, name) for name in names]
        known = [(k, i) for i, n in enumerate(names) for k in _NAMES if re.fullmatch(_NAMES[k], n)]
        columns = dict(known)
        for keys in ("x y width height", "x y right bottom", "cx cy width height"):
            if columns.keys() >= set(keys.split()):
                wanted = [key for key in ["frame", *keys.split()] if key in columns]
                if sum(key in wanted for key, _ in known) > len(wanted):
                    raise line.error("names a column twice; keep one box a row")
                for row in rows:
                    if any(row.cells[len(names) :]):
                        raise row.error(f"has more columns than the header on line {line.number}")
                return {key: columns[key] for key in wanted}
        if len(columns) >= 2 and len(names) == len(rows[0].cells):
            raise line.error("does not name a whole box; use the names x, y, width and height")
    return {}


def _check_frame_numbers(rows: list[_Line], column: int) -> None:
    """Row numbers stand for frames, so a missing or repeated frame would shift all that follow."""
    frames = []
    for line in rows:
        digits = re.search(r"\d+", "".join(line.cells[column : column + 1]))
        if not digits:
            raise line.error("has no frame number; remove the line, or start it with '# '")
        frames.append(float(digits[0]))
        if len(frames) > 1 and not 0 < frames[-1] - frames[-2] == frames[1] - frames[0]:
            raise line.error(
                f"follows frame {frames[-2]:.0f}; give one row a frame, in order, "
                "with NaN where the target is absent"
            )


def _box_cells(line: _Line, columns: dict[str, int]) -> list[str]:
    if not any(line.cells):
        raise line.error("is an empty row; remove it, or write NaN if the target is absent")
    if columns:
        if len(line.cells) <= max(columns.values()):
            raise line.error("has fewer columns than the header; complete or remove the line")
        cells = [line.cells[column] for column in columns.values()]
        return cells if any(cells) else ["nan"]
    if all(line.cells):
        return line.cells
    filled = [i for i, cell in enumerate(line.cells) if cell]
    return line.cells[filled[0] : filled[-1] + 1]


def _check_decimal_marks(rows: list[_Line], cells: list[list[str]]) -> None:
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


def _check_polygons(rows: list[_Line], cells: list[list[str]]) -> None:
    """A track that has lost its header has eight numbers a row too."""
    flagged = all(len(row) == 8 and row[7] in ("0", "1") for row in cells)
    if flagged and (cells[0][1], cells[0][6]) == ("0", "1"):
        raise rows[0].error(f"looks like a track; put back the header {','.join(COLUMNS)}")


def _boxes(rows: list[_Line], cells: list[list[str]], columns: dict[str, int]) -> np.ndarray:
    numbers = chain.from_iterable(map(_four_numbers, rows, cells, strict=True))
    boxes = np.fromiter(numbers, float).reshape(-1, 4)
    absent = (boxes == -1).all(axis=1)
    corners, sizes = boxes[:, :2], boxes[:, 2:]
    if "right" in columns:
        sizes -= corners
    if "cx" in columns:
        corners -= (sizes - 1) / 2
    boxes[absent | (sizes == 0).any(axis=1)] = np.nan
    if (negative := (sizes < 0).any(axis=1)).any():
        raise rows[negative.argmax()].error("has a negative size; give x, y, width and height")
    return boxes


def _four_numbers(line: _Line, cells: list[str]) -> list[float]:
    if _MISSING.issuperset(cells) or cells == ["0"]:
        return _ABSENT
    values = [_value(line, cell) for cell in cells]
    if len(values) == 8:
        xs, ys = values[::2], values[1::2]
        return [min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)]
    if len(values) != 4:
        raise line.error(
            f"has {len(values)} numbers; give 4 for a box or 8 for a polygon, "
            "or add a header that names x, y, width and height"
        )
    return values


def _value(line: _Line, cell: str) -> float:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise line.error(
            f"has {brief(cell)} for a number; give numbers only, or a whole row of NaN"
        )
    return value
