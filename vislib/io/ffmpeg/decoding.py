"""From packets to pictures, so that frame n is the same picture however it is reached.

Frame n is the n-th packet to be shown. Counting and seeking then need no decoding, as long as each
packet gives one picture. `probe` finds out whether that is so, and `decode` keeps it so.
"""

import heapq
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import av

from vislib.io.ffmpeg.container import format_name, is_bare
from vislib.io.ffmpeg.packets import is_shown, lists_a_key_frame_before, video_packets
from vislib.io.ffmpeg.pixels import Layout

_PACKETS_PROBED = 12  # More than the usual run of B-frames.


class Probe(NamedTuple):
    """What the first few pictures tell of a stream.

    Attributes
    ----------
    layout : Layout
    undecodable : set of int
        The places of opening packets that give no picture, because they refer to ones before a cut.
    one_a_packet : bool
        Whether each later packet gives a picture. Interlaced H.264 can take two for one.
    has_pts : bool
        Whether the stamps tell when to show each picture. AVI's tell only when to decode it.
    stamps : list of int
        The first pictures' stamps. A bare stream has none.
    opening_lost : bool
        Whether the file lists a key frame before the first one that could be found.
    """

    layout: Layout
    undecodable: set[int]
    one_a_packet: bool
    has_pts: bool
    stamps: list[int]
    opening_lost: bool


class Picture(NamedTuple):
    """A decoded frame, its time stamp, and whether damage was noticed at it."""

    frame: Any
    stamp: int | None
    damaged: bool


def probe(stream: Any) -> Probe | None:
    """Decode the opening of a stream. Return None if it has no picture at all."""
    stamps: dict[int, int | None] = {}
    shown: list[tuple[int, int | None]] = []
    layout = None

    def note(packet: Any) -> None:
        nonlocal layout
        for frame in _send(stream, packet) or []:
            layout = layout or Layout.of(frame, stream)
            shown.append((frame.pts, frame.dts))

    with suppress(EOFError, av.FFmpegError):
        for place, (packet, _) in enumerate(video_packets(stream)):
            if is_shown(packet):
                stamps[place] = packet.pts
            packet.pts = place  # The decoder hands it on, which tells whose picture is whose.
            note(packet)
            if shown and len(stamps) >= _PACKETS_PROBED:
                break
    note(None)
    if layout is None:
        return None

    places = [place for place, _ in shown if place in stamps]
    times = [time for place in places if (time := stamps[place]) is not None]
    unstamped = format_name(stream) == "avi" and stream.codec_context.has_b_frames
    has_pts = bool(times) and not unstamped and all(a <= b for a, b in pairwise(times))
    silent = stamps.keys() - set(places)
    if has_pts:
        leading = {p for p in silent if (time := stamps[p]) is not None and time < times[0]}
    else:
        leading = {p for p in silent if p < min(sorted(places)[1:], default=0)}
        times = [dts for _, dts in shown if dts is not None]
    lost = lists_a_key_frame_before(stream, stamps.get(0))
    return Probe(
        layout, leading, leading == silent, has_pts, [] if is_bare(stream) else times, lost
    )


def decode(stream: Any, known: Probe, *, check_end: bool = True) -> Iterator[Picture]:
    """The pictures in the order of showing. One that is lost gives its predecessor again."""
    awaited: list[int] = []  # A heap of the stamps that have gone in and not yet come out.
    last = None

    def lost_before(stamp: float) -> Iterator[Picture]:
        while awaited and awaited[0] <= stamp:
            lost = heapq.heappop(awaited)
            if last and last.stamp is not None and last.stamp < lost < stamp:
                yield Picture(last.frame, lost, True)

    def noted(packets: Iterator[tuple[Any, bool]]) -> Iterator[tuple[Any, bool]]:
        for packet, damaged in packets:
            if known.one_a_packet and known.has_pts and packet.pts is not None and is_shown(packet):
                heapq.heappush(awaited, packet.pts)
            yield packet, damaged

    for frame, damaged in _frames(stream, noted(video_packets(stream, check_end=check_end))):
        stamp = frame.pts if known.has_pts else frame.dts
        if stamp is not None:
            yield from lost_before(stamp)
        yield (last := Picture(frame, stamp, damaged))
    yield from lost_before(float("inf"))


def _frames(stream: Any, packets: Iterator[tuple[Any, bool]]) -> Iterator[tuple[Any, bool]]:
    """What the decoder gives, and whether it or the container complained on the way there."""
    faults: deque[int | None] = deque()  # Pictures come out some packets later than they go in.

    def output(packet: Any) -> Iterator[tuple[Any, bool]]:
        frames = _send(stream, packet)
        if frames is None:
            faults.appendleft(None)
        for frame in frames or []:
            damaged = frame.is_corrupt
            while faults and (None in (faults[0], frame.pts) or faults[0] <= frame.pts):
                damaged = True
                faults.popleft()
            yield frame, damaged

    try:
        for packet, faulty in packets:
            if faulty:
                faults.append(packet.dts)
            yield from output(packet)
    except EOFError, av.FFmpegError:
        # A frame with no dts was still waiting for its turn, perhaps behind ones that never came.
        yield from (pair for pair in output(None) if pair[0].dts is not None)
        raise
    yield from output(None)


def _send(stream: Any, packet: Any) -> list[Any] | None:
    """The frames that are ready after this packet, or None if the decoder refuses some data."""
    try:
        return stream.codec_context.decode(packet)
    except av.FFmpegError:
        return None
