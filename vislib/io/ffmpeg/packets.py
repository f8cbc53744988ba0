"""A stream's coded pictures, on one steady clock, with what the container shows of any damage.

FFmpeg reads past most damage and only writes it to a log, which the whole process shares. So each
check here compares what was read with something that the format promises.
"""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import av

from vislib.io.ffmpeg.container import format_name

# Formats that are made for broadcast: they may lose packets, and be joined end to end.
_BROADCAST = ("mpegts", "mpeg")
# FFmpeg's own limits, in seconds, for a step of the clock that is not a pause but a new clock.
_LONGEST_STEP_BACK, _LONGEST_STEP_FORWARD = 0.1, 10
# These codecs never write more than a few zero bytes in a row, except as padding at the end or
# before a start code. Half a disk sector of them is a hole, which would decode with no complaint.
_DENSE_CODECS = ("h264", "hevc", "vp8", "vp9", "av1")
_HOLE = re.compile(b"\0" * 256 + b"[^\0\1]")
# Matroska's headers between two blocks, and AVI's before a chunk, in bytes.
_MOST_BLOCK_OVERHEAD, _CHUNK_HEADER = 128, 8


def video_packets(stream: Any) -> Iterator[tuple[Any, bool]]:
    """Each packet from the next key frame on, and whether data is damaged or missing there.

    Raises `EOFError` after the last one if the file ends before it should.
    """
    packets = _demux(stream)
    if format_name(stream) in _BROADCAST:
        packets = _on_one_clock(packets)
    if format_name(stream) == "avi":
        packets = _checked_by_index(packets, stream)
    dense = stream.codec_context.codec.canonical_name in _DENSE_CODECS
    begun = faulty = False
    for packet, damaged in packets:
        faulty |= damaged or (dense and _HOLE.search(packet) is not None)
        # What comes before a key frame refers to pictures that are not in the file.
        if begun := begun or packet.is_keyframe:
            yield packet, faulty
            faulty = False


def is_shown(packet: Any) -> bool:
    """False for a picture that is there only for others to refer to."""
    hidden = packet.stream.codec_context.name == "vp8" and not memoryview(packet)[0] & 0x10
    return not (hidden or packet.is_discard)


def lists_a_key_frame_before(stream: Any, stamp: int | None) -> bool:
    """Whether Matroska's index starts earlier than `stamp`. This moves the place of reading."""
    if format_name(stream) != "matroska" or not stamp:
        return False
    with suppress(av.FFmpegError):
        stream.container.seek(0, stream=stream)  # Only then does FFmpeg load the index.
    return any(entry.timestamp < stamp for entry in islice(stream.index_entries, 1))


def _demux(stream: Any) -> Iterator[tuple[Any, bool]]:
    kind, progress = format_name(stream), _Progress()
    skipped = False
    for packet in stream.container.demux():
        if not packet.size:
            continue
        skipped |= progress.skips_to(packet) and kind == "matroska"
        if packet.stream.index == stream.index:
            if packet.is_corrupt and kind not in _BROADCAST:
                raise EOFError("the rest of it is missing")
            yield packet, skipped or packet.is_corrupt
            skipped = False
    if _is_cut_short(stream, progress):
        raise EOFError("the rest of it is missing")


class _Progress:
    """How far the packets of all streams have reached, in seconds and in bytes."""

    def __init__(self) -> None:
        self.seconds = self.longest_step = 0.0
        self._start = self._end = 0

    def skips_to(self, packet: Any) -> bool:
        """Take the next packet. Return whether both time and bytes were passed over to reach it."""
        if packet.pts is None or packet.pos is None:
            return False
        time = float(packet.pts * packet.time_base)
        late = time > self.seconds
        end = time + float((packet.duration or 0) * packet.time_base)
        self.longest_step = max(self.longest_step, end - self.seconds) if self._end else 0.0
        self.seconds = max(self.seconds, end)

        far = 0 < self._end < packet.pos - _MOST_BLOCK_OVERHEAD
        if packet.pos != self._start:  # Packets of sound can share a block.
            self._start = self._end = packet.pos
        self._end += packet.size + sum(side.data_size for side in packet.iter_sidedata())
        return late and far


def _is_cut_short(stream: Any, progress: _Progress) -> bool:
    container, reached = stream.container, progress.seconds + 2 * progress.longest_step
    match format_name(stream):
        case "mov" | "cine":
            return any(entry.pos + entry.size > container.size for entry in stream.index_entries)
        case "avi":
            return reached < stream.frames * stream.time_base
        case "matroska" | "flv":
            return reached < (container.duration or 0) / av.time_base
    return False


def _on_one_clock(packets: Iterator[tuple[Any, bool]]) -> Iterator[tuple[Any, bool]]:
    """Where the clock starts afresh, as it does in two joined files, go on with the old one."""
    offset, next_dts, next_pts, last_step = 0, None, 0, math.inf
    position = 0
    for packet, damaged in packets:
        if (packet.pos or position) < position:
            continue  # The last packet before a stream was renumbered comes only at the very end.
        position = packet.pos or position
        if None not in (packet.pts, packet.dts):
            if next_dts is not None:
                step = (packet.dts + offset - next_dts) * packet.time_base
                # In a time lapse, every step is long.
                if -_LONGEST_STEP_BACK <= step <= max(_LONGEST_STEP_FORWARD, 2 * last_step):
                    last_step = step
                else:
                    offset, damaged = max(next_dts - packet.dts, next_pts - packet.pts), True
            end = offset + (packet.duration or 0)
            next_dts, next_pts = packet.dts + end, max(next_pts, packet.pts + end)
        _shift(packet, offset)
        yield packet, damaged


def _checked_by_index(
    packets: Iterator[tuple[Any, bool]], stream: Any
) -> Iterator[tuple[Any, bool]]:
    """FFmpeg times AVI by counting chunks, so one that it misses makes all later ones early."""
    stamps = {entry.pos + _CHUNK_HEADER: entry.timestamp for entry in stream.index_entries}
    offset = 0
    for packet, damaged in packets:
        if (stamp := stamps.get(packet.pos)) is not None and stamp > packet.dts + offset:
            offset, damaged = stamp - packet.dts, True
        _shift(packet, offset)
        yield packet, damaged


def _shift(packet: Any, ticks: int) -> None:
    packet.pts, packet.dts = (t if t is None else t + ticks for t in (packet.pts, packet.dts))
