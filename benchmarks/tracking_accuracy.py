"""Success AUC and speed of the trackers on a folder of OTB or VOT sequences.

python -m benchmarks.tracking_accuracy FOLDER --methods fused "mean-shift:scale=False" --peers
"""

import argparse
import time
from ast import literal_eval
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from benchmarks.opencv_trackers import PEERS
from benchmarks.timing import same_threads
from vislib.evaluation import BASELINE, Evaluation, Sequence, evaluate, read_sequences
from vislib.image import to_rgb8
from vislib.tracking import METHODS
from vislib.tracking.running import tracker_factory


@dataclass
class Replay:
    """Stored frames, handed out as fresh arrays, as a decoder would."""

    frames: Any
    bgr: bool = False

    def __iter__(self) -> Iterator[np.ndarray]:
        for frame in self.frames:
            yield np.array(to_rgb8(frame)[..., ::-1] if self.bgr else frame, order="C")


def cached(sequence: Sequence, folder: Path) -> np.ndarray:
    """A sequence's frames as a memory-mapped array, decoded on first use."""
    path = folder / f"{quote(sequence.name, safe='')}.npy"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part.npy")
        np.save(unfinished, np.stack([frame for frame, _ in sequence.labelled_frames()]))
        unfinished.replace(path)
    return np.load(path, mmap_mode="r")


def prepared(sequence: Sequence, options: argparse.Namespace, *, bgr: bool) -> Sequence:
    """A sequence played as the options ask."""
    frames: Any = cached(sequence, options.cache) if options.cache else sequence.frames
    truth, start = sequence.truth, int(options.shift * len(sequence.truth))
    if options.reverse or start:
        frames, step = frames if options.cache else list(frames), -1 if options.reverse else 1
        frames, truth = frames[::step][start:], truth[::step][start:]
    return Sequence(sequence.name, Replay(frames, bgr), truth)


def with_options(method: str) -> Any:
    """``"particle:count=200,rng=1"`` as something that builds that tracker."""
    name, _, settings = method.partition(":")
    if name in PEERS or name == BASELINE:
        return PEERS.get(name, name)
    pairs = (setting.split("=") for setting in settings.split(",") if setting)
    return partial(tracker_factory(name), **{key: literal_eval(value) for key, value in pairs})


def measure(method: str, sequences: list[Sequence], options: argparse.Namespace) -> Evaluation:
    """Run one tracker by itself, after a few frames that load its compiled code."""
    tracker = {method: with_options(method)}
    run = partial(evaluate, methods=tracker, baseline=False, clock=time.process_time)
    parts = []
    for sequence in sequences:
        played = prepared(sequence, options, bgr=method in PEERS)
        if not parts:
            start = int(np.isfinite(played.truth[:, 0]).argmax())
            frames = list(islice(played.frames, start, start + 3))
            run(Sequence("warm-up", frames, played.truth[start : start + 3]), progress=False)
        parts += run(played, seeds=options.seeds, restart=options.restart, progress=False).runs
    return Evaluation.of(parts)


def frames_per_second(result: Evaluation, sequence: str | None = None) -> float:
    """Frames over the tracker's whole CPU time, building it included."""
    runs = [run for run in result.runs if not run.restart and sequence in (None, run.sequence)]
    return sum(len(run.seconds) for run in runs) / max(sum(run.seconds.sum() for run in runs), 1e-9)


def report(results: dict[str, Evaluation], names: list[str]) -> None:
    rows = {"": [f"{method} AUC  frames/s" for method in results]}
    for name in [*names, None]:
        rows[name or "mean"] = [
            f"{found[method].by_sequence[name] if name else found[method].auc:.3f} "
            f"{frames_per_second(found, name):9.0f}"
            for method, found in results.items()
        ]
    for score in ("precision", "spread", "failures", "accuracy"):
        values = [getattr(found[method], score) for method, found in results.items()]
        if any(value is not None for value in values):
            rows[score] = ["" if value is None else f"{value:.3f}{'':10}" for value in values]
    widths = [len(head) + 2 for head in rows[""]]
    for name, cells in rows.items():
        print(name.ljust(max(map(len, rows))), *map(str.rjust, cells, widths))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path)
    add("--methods", nargs="*", default=[*METHODS, BASELINE], help="NAME or NAME:option=value,…")
    add("--peers", nargs="*", choices=PEERS, help="add these OpenCV trackers, or all of them")
    add("--sequences", nargs="+", help="only the sequences with these names")
    add("--reverse", action="store_true", help="play each sequence backwards")
    add("--shift", type=float, nargs="?", default=0, const=0.3, help="skip this share of the start")
    add("--seeds", type=int, default=1, help="runs of each tracker that uses random numbers")
    add("--restart", action="store_true", help="also count failures, with restarts")
    add("--cache", type=Path, help="a folder in which to keep this benchmark's decoded frames")
    options = parser.parse_args()
    if not 0 <= options.shift < 1:
        parser.error("--shift is a share of the sequence: at least 0, and below 1")
    sequences = read_sequences(options.folder)
    if unknown := set(options.sequences or ()) - {sequence.name for sequence in sequences}:
        parser.error(f"{options.folder} has no sequence {', '.join(unknown)}")
    sequences = [s for s in sequences if not options.sequences or s.name in options.sequences]
    peers = [] if options.peers is None else options.peers or list(PEERS)
    with same_threads(1):
        results = {name: measure(name, sequences, options) for name in options.methods + peers}
    report(results, [sequence.name for sequence in sequences])


if __name__ == "__main__":
    main()
