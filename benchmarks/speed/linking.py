"""Linking beside ByteTrack, from the `trackers` package, and trackpy. See `benchmarks.linking`."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import vislib as vl
from benchmarks import linking
from benchmarks.timing import Case

CROWDS = {"8 walkers": {}, "30 walkers": {"count": 30, "crossings": 20, "frames": 300}}


def _as_good(truth: vl.Tracks, ours: list, theirs: list) -> bool:
    """Both are given frame by frame, unless ours is whole."""
    whole = ours if isinstance(ours, vl.Tracks) else linking.joined(ours)
    scores = [vl.evaluation.score_tracks(t, truth) for t in (whole, linking.from_peer(theirs))]
    return scores[0].hota >= scores[1].hota - 0.02


def _links_as_well(swarm: vl.data.Swarm, ours: vl.Tracks, theirs: list) -> bool:
    return (
        linking.link_f1(swarm, ours) >= linking.link_f1(swarm, linking.from_trackpy(theirs)) - 0.01
    )


def cases() -> Iterator[Case]:
    if find_spec("trackers"):
        for name, dials in CROWDS.items():
            crowd = vl.data.crowd(misses=0.1, clutter=1, **dials)
            theirs = partial(linking.bytetrack, linking.for_peer(crowd.detections))
            for group, call in {"link, boxes": vl.link, "Linker.update": linking.stepped}.items():
                ours = partial(call, crowd.detections)
                yield Case(group, name, "ByteTrack", ours, theirs, partial(_as_good, crowd.truth))
    if find_spec("trackpy"):
        for count in (50, 500, 5000):
            swarm = vl.data.swarm(count=count, frames=200)
            yield Case(
                "link, points",
                f"{count} spots, 200 frames",
                "trackpy",
                partial(vl.link, swarm.detections),
                partial(linking.trackpy_ids, swarm.detections, 5),
                partial(_links_as_well, swarm),
            )
