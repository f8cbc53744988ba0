"""HOTA and speed of `link` on MOTChallenge folders: ``python -m benchmarks.linking FOLDER``.

The peers are optional, and are not in the lock, because they need a second OpenCV or a build:
``uv pip install --no-deps trackers supervision pydeprecate trackpy pandas looseversion``.
"""

import argparse
import time
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import vislib as vl
from benchmarks.timing import Case, race


def stepped(detections: Sequence[np.ndarray]) -> list[vl.Tracks]:
    return list(map(vl.tracking.Linker().update, detections))


def joined(parts: list[vl.Tracks]) -> vl.Tracks:
    columns = zip(*((part.frames, part.ids, part.boxes) for part in parts), strict=True)
    return vl.Tracks(*map(np.concatenate, columns))


def for_peer(detections: Sequence[np.ndarray]) -> list:
    from supervision import Detections

    corners = (np.hstack([d[:, :2], d[:, :2] + d[:, 2:4]]) for d in detections)
    return [Detections(c, confidence=d[:, 4]) for c, d in zip(corners, detections, strict=True)]


def bytetrack(detections: list) -> list:
    from trackers import ByteTrackTracker

    return list(map(ByteTrackTracker().update, detections))


def from_peer(answers: list) -> vl.Tracks:
    parts = []
    for frame, answer in enumerate(answers):
        known = answer[answer.tracker_id >= 0]
        boxes = np.hstack([known.xyxy[:, :2], known.xyxy[:, 2:] - known.xyxy[:, :2]])
        parts.append(vl.Tracks(np.full(len(boxes), frame), known.tracker_id, boxes))
    return joined(parts)


def trackpy_ids(detections: Sequence[np.ndarray], search_range: float, memory: int = 0) -> list:
    import trackpy

    trackpy.quiet()
    return [ids for _, ids in trackpy.link_iter(detections, search_range, memory=memory)]


def from_trackpy(ids: list) -> vl.Tracks:
    frames = np.repeat(np.arange(len(ids)), [len(each) for each in ids])
    sources = np.concatenate([np.arange(len(each)) for each in ids])
    return vl.Tracks(frames, np.concatenate(ids), np.zeros((len(frames), 2)), sources=sources)


def link_f1(swarm: vl.data.Swarm, tracks: vl.Tracks) -> float:
    """The F-measure of the links, of which a right one joins two detections of the same point."""
    rows = np.lexsort((tracks.frames, tracks.ids))
    rows = rows[~tracks.filled[rows]]
    starts, everyone = np.cumsum([0, *map(len, swarm.identities)]), np.hstack(swarm.identities)
    who, linked = everyone[starts[tracks.frames[rows]] + tracks.sources[rows]], tracks.ids[rows]
    made = linked[1:] == linked[:-1]
    right = made & (who[1:] == who[:-1]) & (who[1:] > 0)
    real = everyone[everyone > 0]
    return 2 * right.sum() / (made.sum() + len(real) - len(np.unique(real)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sequences", nargs="*", help="default: all")
    arguments = parser.parse_args()
    names = arguments.sequences or sorted(p.parts[-3] for p in arguments.folder.glob("*/gt/gt.txt"))
    print(
        "Sequence: HOTA of link, Linker, ByteTrack; then the speed of the first two over the third"
    )
    table = []
    for name in names:
        detections = vl.io.read_mot_detections(arguments.folder / name / "det/det.txt")
        truth = vl.io.read_mot_truth(arguments.folder / name / "gt/gt.txt")
        answers, ratios = [vl.link(detections), joined(stepped(detections))], []
        if find_spec("trackers"):
            theirs = partial(bytetrack, for_peer(detections))
            answers.append(from_peer(theirs()))
            for call in (vl.link, stepped):
                case = Case("", name, "", partial(call, detections), theirs, lambda *_: True)
                our_time, their_time = race(case, seconds=1, clock=time.thread_time)
                ratios.append(their_time / our_time)
        table.append([*(vl.evaluation.score_tracks(a, truth).hota for a in answers), *ratios])
        print(f"{name:<16}", *(f"{value:.3f}" for value in table[-1]), flush=True)
    print(f"{'mean':<16}", *(f"{value:.3f}" for value in np.mean(table, axis=0)))


if __name__ == "__main__":
    main()
