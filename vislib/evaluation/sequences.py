"""Video with ground truth."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import field
from os import PathLike
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vislib.data.scenes import Scene
from vislib.evaluation.benchmark_folders import find_sequences
from vislib.evaluation.scores import as_path, present
from vislib.io.safe_files import FilePath
from vislib.result import Result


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
                    yield np.asanyarray(frame), self.truth[count - 1]
        except OSError as error:
            raise OSError(f"sequence {self.name} broke after {count} frames: {error}") from error
        if faults := getattr(self.frames, "faults", None):
            raise OSError(f"sequence {self.name} cannot be scored: {faults[0]}")
        self._require_one_box_a_frame(count)

    def _require_one_box_a_frame(self, count: int) -> None:
        if count != len(self.truth):
            raise ValueError(
                f"sequence {self.name} has {count} frames but {len(self.truth)} true boxes; "
                "give one box a frame, with NaN where the target is absent"
            )


def read_sequences(folder: FilePath, *, truth: FilePath | None = None) -> list[Sequence]:
    """Open a benchmark's folder, or one sequence's, as OTB and VOT lay them out; or one video.

    A sequence is a folder with ``groundtruth_rect.txt`` (OTB), ``groundtruth.txt`` (VOT) or
    ``truth.csv``, with or without capitals. Its pictures lie beside that file or in ``img``,
    ``imgs``, ``color``, ``images`` or ``frames``; one video file will do instead. `truth` names a
    file of boxes that has another name or place.

    OTB counts pixels from 1, so its boxes are shifted. Where OTB has a file for each of two
    targets, they become two sequences: ``Jogging.1`` and ``Jogging.2``.
    """
    return [Sequence(*found) for found in find_sequences(folder, truth)]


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
