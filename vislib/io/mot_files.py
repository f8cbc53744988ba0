"""MOTChallenge's text files: detections, tracks and ground truth.

A row is ``frame, id, left, top, width, height, score, …``. The files count frames and pixels from
1, and vislib counts both from 0, so reading subtracts 1 and writing adds it.

Dendorfer et al., "MOTChallenge: a benchmark for single-camera multiple target tracking", 2021.
"""

import re
from pathlib import Path

import numpy as np

from vislib.arguments import one_of, whole_number
from vislib.io.rows import BoxFileError, Line, cell_value, check_decimal_marks, read_rows
from vislib.io.safe_files import FilePath, local_path, replacing
from vislib.io.track_files import short
from vislib.tracks import Tracks, Truth, check_tracks, repeated_row, rows_by_frame

_LAYOUT = "frame, id, left, top, width, height"
_HEADER = ("frame|^f", "id|track|target|object", "left|x", "top|y", "w", "^h|height|bb.?h")
_LARGEST_WHOLE = 2**53  # Beyond this, floats cannot tell neighbours apart.
_MOST_FRAMES = 10**7  # Four days of video. A larger number is a time stamp.
_PEDESTRIAN = 1
# A person on a vehicle, a static person, a distractor, a reflection; in MOT20, also a pram or such.
_LOOKALIKES = (2, 7, 8, 12)
_DISTRACTORS = {"MOT15": (), "MOT16": _LOOKALIKES, "MOT17": _LOOKALIKES, "MOT20": (*_LOOKALIKES, 6)}


def read_mot_detections(path: FilePath, *, frames: int | None = None) -> list[np.ndarray]:
    """Read a ``det.txt`` for `vislib.link`: for each frame, N×5 boxes with scores, or N×4 without.

    The list ends with the last detection, unless `frames` gives the length of the video.
    """
    table, rows = _read_table(path, columns=7)
    if frames is None:
        frames = int(table[:, 0].max(initial=-1)) + 1
    late = table[:, 0] >= whole_number(frames, "frames", at_least=0)
    _refuse(late, rows, f"is beyond frames={frames}; give the video's whole length")
    return [table[chosen, 2:] for chosen in rows_by_frame(table[:, 0], np.arange(frames))]


def read_mot_tracks(path: FilePath) -> Tracks:
    """Read a tracker's result. An empty file has no tracks."""
    table, rows = _read_table(path, columns=6)
    return Tracks(*_identified(table, rows))


def read_mot_truth(path: FilePath, *, benchmark: str | None = None) -> Truth:
    """Read a ``gt.txt``, with the benchmark's rules for what is scored.

    Parameters
    ----------
    path : str or Path
    benchmark : {"MOT15", "MOT16", "MOT17", "MOT20"}, optional
        MOT15 scores each row whose seventh number is not 0. The later ones score only pedestrians,
        class 1 in the eighth column, and forgive a track on a distractor. By default a file without
        classes is MOT15's, one in a folder named ``MOT20-…`` is MOT20's, and any other is MOT17's.
    """
    table, rows = _read_table(path, columns=8)
    scored = table[:, 6] != 0 if table.shape[1] > 6 else np.ones(len(table), bool)
    classes = table[:, 7] if table.shape[1] > 7 else np.full(len(table), -1)
    is_class = (classes >= 1) & (classes % 1 == 0)
    if benchmark is None:
        # MOT15 has ten columns, and its eighth is a place on the ground, or -1.
        has_classes = is_class.all() or (is_class.any() and len(rows[0].cells) < 10)
        in_mot20 = any(part.startswith("MOT20-") for part in Path(path).resolve().parts[-3:])
        benchmark = "MOT15" if not has_classes else "MOT20" if in_mot20 else "MOT17"
        _refuse(
            has_classes & scored & (classes != _PEDESTRIAN),
            rows,
            "is marked to be scored but is not of class 1; "
            "choose the benchmark: MOT15 scores every class, and MOT17 only class 1",
        )
    if one_of(benchmark, "benchmark", _DISTRACTORS) != "MOT15":
        _refuse(~is_class, rows, "has no class in its eighth column; choose the benchmark MOT15")
        scored &= classes == _PEDESTRIAN
    return Truth(*_identified(table, rows), scored, np.isin(classes, _DISTRACTORS[benchmark]))


def write_mot_tracks(path: FilePath, tracks: Tracks) -> None:
    """Write tracks of boxes as MOTChallenge and TrackEval take them. A failure changes no file.

    Examples
    --------
    >>> file = getfixture("tmp_path") / "walk.txt"
    >>> write_mot_tracks(file, Tracks([0], [7], [(10, 20.5, 30, 40)]))
    >>> print(file.read_text())
    1,7,11,21.5,30,40,1,-1,-1,-1
    >>> read_mot_tracks(file).boxes.tolist()
    [[10.0, 20.5, 30.0, 40.0]]
    """
    check_tracks(tracks, "tracks")
    if len(tracks.ids) and not tracks.has_boxes:
        raise ValueError("tracks holds points, and MOTChallenge's files hold boxes; give boxes")
    boxes = np.add(tracks.boxes, (1.0, 1.0, 0.0, 0.0))
    with replacing(path) as draft, draft.open("w", encoding="ascii", newline="\n") as file:
        for row in np.lexsort((tracks.ids, tracks.frames)):
            box = ",".join(map(short, boxes[row].tolist()))
            file.write(f"{int(tracks.frames[row]) + 1},{int(tracks.ids[row])},{box},1,-1,-1,-1\n")


def _read_table(path: FilePath, *, columns: int) -> tuple[np.ndarray, list[Line]]:
    """Up to so many columns, with frames and pixels counted from 0, and the line of each row."""
    preamble, rows = read_rows(local_path(path, may_be_empty=True))
    rows = [line for line in rows if any(line.cells)]
    if not rows:
        if preamble and not _is_header(preamble[-1].cells):
            raise BoxFileError(f"{path} holds no rows of numbers; write {_LAYOUT} on each line")
        return np.empty((0, 6)), rows
    cells = [_without_empty_end(line.cells) for line in rows]
    width = len(cells[0])
    for line, row in zip(rows, cells, strict=True):
        if len(row) < 6:
            raise line.error(f"has {len(row)} columns; give {_LAYOUT}")
        if len(row) != width:
            raise line.error(f"has {len(row)} columns, and line {rows[0].number} has {width}")
    for line in preamble:
        if sum(map(bool, line.cells)) == width and not _is_header(line.cells):
            raise line.error(f"names other columns; give {_LAYOUT} in that order, or remove it")
    cells = [row[:columns] for row in cells]
    check_decimal_marks(rows, cells)
    table = np.array(
        [[cell_value(line, cell) for cell in row] for line, row in zip(rows, cells, strict=True)]
    )
    frames = table[:, 0]
    wrong = (frames < 1) | (frames > _MOST_FRAMES) | (frames % 1 != 0)
    _refuse(wrong, rows, "does not start with a frame number; count frames from 1")
    _refuse((table[:, 4:6] < 0).any(axis=1), rows, f"has a negative size; give {_LAYOUT}")
    table[:, [0, 2, 3]] -= 1
    return table, rows


def _without_empty_end(cells: list[str]) -> list[str]:
    return cells if not cells or cells[-1] else _without_empty_end(cells[:-1])


def _is_header(names: list[str]) -> bool:
    return len(names) >= len(_HEADER) and all(map(re.search, _HEADER, names, strict=False))


def _identified(table: np.ndarray, rows: list[Line]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Frames, identities and boxes."""
    frames, ids = table[:, 0], table[:, 1]
    wrong = (ids < 0) | (ids >= _LARGEST_WHOLE) | (ids % 1 != 0)
    _refuse(wrong, rows, "has no identity in its second column; link detections first")
    if (row := repeated_row(frames, ids)) is not None:
        raise rows[row].error("repeats an identity in its frame; give each target one row a frame")
    return frames.astype(int), ids.astype(int), table[:, 2:6]


def _refuse(wrong: np.ndarray, rows: list[Line], problem: str) -> None:
    if wrong.any():
        raise rows[wrong.argmax()].error(problem)
