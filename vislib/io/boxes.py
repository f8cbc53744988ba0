"""Reading boxes from text files: ground truth, spreadsheets and vislib's own tracks."""

import math
import re
from itertools import chain

import numpy as np

from vislib.io.rows import MISSING, BoxFileError, Line, cell_value, check_decimal_marks, read_rows
from vislib.io.safe_files import FilePath, local_path
from vislib.io.track_files import COLUMNS

_ABSENT = [math.nan] * 4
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
    preamble, rows = read_rows(local_path(path))
    if not rows:
        raise BoxFileError(f"{path} holds no boxes; write x, y, width, height on each line")
    columns = _find_columns(preamble, rows)
    while not any(rows[-1].cells):
        rows.pop()
    if "frame" in columns:
        rows = [line for line in rows if any(line.cells)]
        _check_frame_numbers(rows, columns.pop("frame"))
    cells = [_box_cells(line, columns) for line in rows]
    check_decimal_marks(rows, cells)
    _check_polygons(rows, cells)
    return _boxes(rows, cells, columns)


def _find_columns(preamble: list[Line], rows: list[Line]) -> dict[str, int]:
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


def _check_frame_numbers(rows: list[Line], column: int) -> None:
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


def _box_cells(line: Line, columns: dict[str, int]) -> list[str]:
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


def _check_polygons(rows: list[Line], cells: list[list[str]]) -> None:
    """A track that has lost its header has eight numbers a row too."""
    flagged = all(len(row) == 8 and row[7] in ("0", "1") for row in cells)
    if flagged and (cells[0][1], cells[0][6]) == ("0", "1"):
        raise rows[0].error(f"looks like a track; put back the header {','.join(COLUMNS)}")


def _boxes(rows: list[Line], cells: list[list[str]], columns: dict[str, int]) -> np.ndarray:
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


def _four_numbers(line: Line, cells: list[str]) -> list[float]:
    if MISSING.issuperset(cells) or cells == ["0"]:
        return _ABSENT
    values = [cell_value(line, cell, "give numbers only, or a whole row of NaN") for cell in cells]
    if len(values) == 8:
        xs, ys = values[::2], values[1::2]
        return [min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)]
    if len(values) != 4:
        raise line.error(
            f"has {len(values)} numbers; give 4 for a box or 8 for a polygon, "
            "or add a header that names x, y, width and height"
        )
    return values
