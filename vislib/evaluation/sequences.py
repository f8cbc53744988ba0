"""Video with ground truth, and the folders in which benchmarks keep it."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import field
from os import PathLike
from pathlib import Path
from reprlib import repr as brief
from typing import Any

import numpy as np
from natsort import natsorted
from numpy.typing import ArrayLike

from vislib import io
from vislib.data.scenes import Scene
from vislib.evaluation.scores import as_path, present
from vislib.io.boxes import read_boxes
from vislib.io.safe_files import local_path
from vislib.result import Result

_OTB_TRUTH = "groundtruth_rect"
_FRAME_FOLDERS = ("img", "imgs", "color", "images", "frames")
_VIDEO_ENDINGS = (".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm")
# OTB ships these with more pictures than boxes: the number of the first picture that has a box.
_OTB_EXCERPTS = {"David": 300, "Diving": 1, "Football1": 1, "Freeman3": 1, "Freeman4": 1}


class Sequence(Result):
    """Frames, and the target's true box on each.

    Attributes
    ----------
    name : str
    frames : iterable of arrays
        A `Video`, a list or an array: something that can be iterated more than once.
    truth : (N, 4) float array
        NaN where the target is absent. Trackers start from the first row that is not.

    Examples
    --------
    >>> Sequence("two frames", np.zeros((2, 9, 9)), [(1, 1, 4, 4), (2, 1, 4, 4)]).truth.shape
    (2, 4)
    """

    name: str
    frames: Iterable[ArrayLike] = field(repr=False)
    truth: np.ndarray

    def __post_init__(self) -> None:
        object.__setattr__(self, "truth", as_path(self.truth, f"the truth of {self.name}"))
        if not present(self.truth).any():
            raise ValueError(f"the truth of {self.name} has no box; give at least one to start on")
        if isinstance(self.frames, Iterator | str) or not isinstance(self.frames, Iterable):
            raise ValueError(
                f"the frames of {self.name} are {brief(self.frames)}; give a Video or a list"
            )
        if isinstance(self.frames, Sized):
            self._require_one_box_a_frame(len(self.frames))

    def labelled_frames(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each frame with its true box. It is an error if either runs out before the other."""
        count = 0
        try:
            for count, frame in enumerate(self.frames, 1):
                if count <= len(self.truth):
                    yield np.asarray(frame), self.truth[count - 1]
        except OSError as error:
            raise OSError(f"sequence {self.name} broke after {count} frames: {error}") from error
        self._require_one_box_a_frame(count)

    def _require_one_box_a_frame(self, count: int) -> None:
        if count != len(self.truth):
            raise ValueError(
                f"sequence {self.name} has {count} frames but {len(self.truth)} true boxes; "
                "give one box a frame, with NaN where the target is absent"
            )


def read_sequences(folder: str | PathLike[str]) -> list[Sequence]:
    """Open a benchmark's folder, or one sequence's, as OTB and VOT lay them out.

    A sequence is a folder with ``groundtruth_rect.txt`` (OTB) or ``groundtruth.txt`` (VOT). Its
    pictures lie beside that file or in ``img``, ``imgs``, ``color``, ``images`` or ``frames``; one
    video file will do instead. OTB counts pixels from 1, so its boxes are shifted. Where OTB has a
    file for each of two targets, they become two sequences: ``Jogging.1`` and ``Jogging.2``.
    """
    root = local_path(folder)
    if not root.is_dir():
        raise OSError(f"{root} is not a folder; give the folder that holds the sequences")
    sequences = list(_sequences_under(root, root.resolve().name, depth=0))
    if not sequences:
        raise OSError(
            f"{root} holds no groundtruth_rect.txt or groundtruth.txt; add the true boxes"
        )
    return sequences


def as_sequences(value: Any) -> list[Sequence]:
    """A folder, a `Sequence`, a `Scene`, or a list or mapping of those, as named sequences."""
    if isinstance(value, str | PathLike | Sequence | Scene) or not isinstance(value, Iterable):
        value = [value]
    sequences = []
    for index, item in enumerate(value.values() if isinstance(value, Mapping) else value):
        found = _as_sequences(item, f"scene {index}")
        if isinstance(value, Mapping):
            key = str(list(value)[index])
            names = [key] if len(found) == 1 else [f"{key}/{each.name}" for each in found]
            found = [Sequence(n, s.frames, s.truth) for n, s in zip(names, found, strict=True)]
        sequences += found
    names = [sequence.name for sequence in sequences]
    if not names or len(set(names)) < len(names):
        raise ValueError(f"sequences are {brief(names)}; give one or more, with different names")
    return sequences


def _as_sequences(item: object, name: str) -> list[Sequence]:
    if isinstance(item, str | PathLike):
        return read_sequences(item)
    if isinstance(item, Scene):
        # As in the benchmarks, nobody is asked to find a target that is mostly hidden.
        seen = item.visible[:, None] >= 0.5
        return [Sequence(name, item.frames, np.where(seen, item.boxes, np.nan))]
    if isinstance(item, Sequence):
        return [item]
    raise ValueError(
        f"sequences holds a {type(item).__name__}; give a folder, a Scene, "
        "or Sequence(name, frames, truth)"
    )


def _sequences_under(folder: Path, name: str, depth: int) -> Iterator[Sequence]:
    entries = [p for p in folder.iterdir() if not p.name.startswith((".", "__"))]
    truths = [p for p in entries if p.name.startswith(_OTB_TRUTH) and p.suffix == ".txt"]
    truths = truths or [p for p in entries if p.name in ("groundtruth.txt", "groundtruth.csv")]
    if len(truths) > 1:
        truths = [path for path in truths if path.read_bytes().strip()]  # Human4 has an empty one.
    for path in natsorted(truths, str):
        target = "".join(path.suffixes[:-1]) if len(truths) > 1 else ""
        yield _read_sequence(name + target, path, entries)
    if truths:
        return
    if depth and any(p.name in _FRAME_FOLDERS for p in entries):
        raise OSError(
            f"{folder} has frames but no groundtruth.txt; add it, or move the folder away"
        )
    for inner in natsorted(filter(Path.is_dir, entries if depth < 3 else []), str):
        inner_name = f"{name}/{inner.name}" if depth and inner.name != folder.name else inner.name
        yield from _sequences_under(inner, inner_name, depth + 1)


def _read_sequence(name: str, truth_file: Path, entries: list[Path]) -> Sequence:
    truth = read_boxes(truth_file)
    sources = [p for p in entries if p.name in _FRAME_FOLDERS and p.is_dir()]
    sources = sorted(sources or (p for p in entries if p.name.lower().endswith(_VIDEO_ENDINGS)))
    if len(sources) > 1:
        raise OSError(f"both {sources[0]} and {sources[1]} could be the frames; keep one there")
    source = sources[0] if sources else truth_file.parent
    if not truth_file.name.startswith(_OTB_TRUTH):
        return Sequence(name, io.read_video(source), truth)
    truth[:, :2] -= 1
    first = _OTB_EXCERPTS.get(truth_file.resolve().parent.name)
    if first is None:
        return Sequence(name, io.read_video(source), truth)
    start = sum(int(picture.stem) < first for picture in source.glob("[0-9]" * 4 + ".jpg"))
    return Sequence(name, io.read_video(source, start=start, end=start + len(truth)), truth)
