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

_MISSING = "the rest of it is missing or damaged"
# Formats that are made for broadcast: they may lose packets, and be joined end to end.
_BROADCAST = ("mpegts", "mpeg")
_LONGEST_STEP_BACK = 0.1  # Seconds. FFmpeg takes a longer one for a new clock too.
# These codecs never write more than a few zero bytes in a row, except as padding at the end or
# before a start code. Half a disk sector of them is a hole, which would decode with no complaint.
_DENSE_CODECS = ("h264", "hevc", "vp8", "vp9", "av1")
_HOLE = re.compile(b"\0" * 256 + b"[^\0\1]")
# In bytes: Matroska's headers between two blocks, AVI's before a chunk, and the index that may end
# a fragmented MP4, for each packet.
_MOST_BLOCK_OVERHEAD, _CHUNK_HEADER, _MOST_FRAGMENT_INDEX = 256, 8, 32


def video_packets(stream: Any, *, check_end: bool = True) -> Iterator[tuple[Any, bool]]:
    """Each packet from the next key frame on, and whether data is damaged or missing there.

    Raises `EOFError` after the last one if the file ends before it should.
    """
    packets = _demux(stream, check_end)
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


def _demux(stream: Any, check_end: bool) -> Iterator[tuple[Any, bool]]:
    kind, progress = format_name(stream), _Progress()
    skipped = False
    try:
        for packet in filter(lambda packet: packet.size, stream.container.demux()):
            skipped |= progress.advance(packet) > _MOST_BLOCK_OVERHEAD and kind == "matroska"
            if packet.stream.index == stream.index:
                if packet.is_corrupt and kind not in _BROADCAST:
                    raise EOFError(_MISSING)
                yield packet, skipped or packet.is_corrupt
                skipped = False
    except IndexError as error:  # PyAV's answer to damage that looks like one more stream.
        raise EOFError(_MISSING) from error
    if check_end and _is_cut_short(stream, progress):
        raise EOFError(_MISSING)


class _Progress:
    """How far the packets of all streams have reached, in seconds and in bytes."""

    def __init__(self) -> None:
        self.seconds = self.longest_step = 0.0
        self._start = self._end = 0

    def advance(self, packet: Any) -> int:
        """Take the next packet, and return how many bytes were passed over to reach it."""
        if packet.pts is not None:
            end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
            self.longest_step = max(self.longest_step, end - self.seconds) if self.seconds else 0.0
            self.seconds = max(self.seconds, end)
        if packet.pos is None:
            return 0
        gap = self._end and packet.pos - self._end
        if packet.pos != self._start:  # Packets of sound can share a block.
            self._start = self._end = packet.pos
        self._end += packet.size + sum(side.data_size for side in packet.iter_sidedata())
        return gap


def _is_cut_short(stream: Any, progress: _Progress) -> bool:
    container, reached = stream.container, progress.seconds + 2 * progress.longest_step
    match format_name(stream):
        case "mov" | "cine":
            if any(entry.pos + entry.size > container.size for entry in stream.index_entries):
                return True
            # A fragmented MP4 states no length. FFmpeg stops at a fragment that it cannot read.
            if format_name(stream) != "mov" or stream.frames >= len(stream.index_entries):
                return False
            ends = [e.pos + e.size for each in container.streams for e in each.index_entries]
            return container.size - max(ends) > _MOST_FRAGMENT_INDEX * (len(ends) + 8)
        case "avi":
            return reached < stream.frames * stream.time_base
        case "matroska" | "flv":
            return reached < (container.duration or 0) / av.time_base
    return False


def _on_one_clock(packets: Iterator[tuple[Any, bool]]) -> Iterator[tuple[Any, bool]]:
    """Where the clock goes back, as it does in two joined files, go on with the old one."""
    offset = position = 0
    next_dts = next_pts = -math.inf
    for packet, damaged in packets:
        if (packet.pos or position) < position:
            continue  # The last packet before a stream was renumbered comes only at the very end.
        position = packet.pos or position
        if None not in (packet.pts, packet.dts):
            if (next_dts - packet.dts - offset) * packet.time_base > _LONGEST_STEP_BACK:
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
