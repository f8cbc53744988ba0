"""Three runs on a sequence: forwards, backwards, and forwards from the middle."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from benchmarks.opencv_trackers import PEERS
from benchmarks.timing import same_threads
from vislib.evaluation import Run, Sequence, evaluate
from vislib.evaluation.scores import present
from vislib.image import to_rgb8

_WARM_UP_FRAMES = 3


@dataclass
class Replay:
    """Stored frames, handed out as fresh arrays, as a decoder would."""

    frames: Any
    bgr: bool = False

    def __iter__(self) -> Iterator[np.ndarray]:
        for frame in self.frames:
            yield np.array(to_rgb8(frame)[..., ::-1] if self.bgr else frame, order="C")


def three_runs(truth: np.ndarray) -> dict[str, slice]:
    """The frames of each run. They start on the first, last and middle frames with a target."""
    visible = np.flatnonzero(present(truth)).tolist()
    return {
        "forwards": slice(visible[0], None),
        "backwards": slice(visible[-1], None, -1),
        "middle": slice(visible[len(visible) // 2], None),
    }


def decoded(sequence: Sequence, cache: Path | None) -> Any:
    """A sequence's frames in memory, or mapped from a file in `cache` that the first use writes."""
    frames = (frame for frame, _ in sequence.labelled_frames())
    if cache is None:
        return list(frames)
    path = cache / f"{quote(sequence.name, safe='')}.npy"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part.npy")
        np.save(unfinished, np.stack(list(frames)))
        unfinished.replace(path)
    stored = np.load(path, mmap_mode="r")
    if len(stored) != len(sequence.truth):
        raise ValueError(f"{path} has {len(stored)} frames, not {len(sequence.truth)}; delete it")
    return stored


def measure(
    sequence: Sequence,
    trackers: Mapping[str, Callable[..., Any]],
    *,
    cache: Path | None = None,
    seeds: int = 1,
) -> list[tuple[str, Run]]:
    """Every run of every tracker, each alone on one thread, with the name of its start."""
    frames, found = decoded(sequence, cache), []
    settings: dict[str, Any] = {"baseline": False, "progress": False, "clock": time.process_time}
    with same_threads(1):
        for method, build in trackers.items():
            bgr = method in PEERS
            plays = {
                start: Sequence(sequence.name, Replay(frames[part], bgr), sequence.truth[part])
                for start, part in three_runs(sequence.truth).items()
            }
            evaluate(_warm_up(plays["forwards"]), {method: build}, **settings)
            for start, played in plays.items():
                runs = evaluate(played, {method: build}, seeds=seeds, **settings).runs
                found += [(start, run) for run in runs]
    return found


def _warm_up(sequence: Sequence) -> Sequence:
    """A few frames on which to load a tracker's compiled code before it is timed."""
    frames = list(islice(sequence.frames, _WARM_UP_FRAMES))
    return Sequence(sequence.name, frames, sequence.truth[:_WARM_UP_FRAMES])
