"""A video file as numbered, timed frames."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

import av
from av.video.reformatter import VideoReformatter

from vislib.io import limits
from vislib.io.ffmpeg.container import format_name, frame_rate, open_stream
from vislib.io.ffmpeg.decoding import Picture, decode, probe
from vislib.io.ffmpeg.packets import is_shown, video_packets
from vislib.io.frame_source import Fault, Frame

_SEEKS_EXACTLY = ("mov", "matroska")


class _Index(NamedTuple):
    """Every frame's stamp, in order, and each key frame's with the place to seek to for it.

    `length` is None if damage may have split or merged packets.
    """

    length: int | None
    stamps: list[int]
    keys: list[tuple[int, int]]
    whole: bool = False


class VideoFile:
    """The main video stream of an MP4, MOV, MKV, WebM, AVI or similar file."""

    def __init__(self, path: Path) -> None:
        self._path, self.files = path, [path]
        with open_stream(path) as stream:
            self.rate, self._tick = frame_rate(stream), stream.time_base
            self._seekable = format_name(stream) in _SEEKS_EXACTLY
            known = probe(stream)
        if known is None:
            raise OSError(
                f"{path} has frames that are damaged, or over the limit of {limits.VIDEO_PIXELS:,} "
                "pixels; copy it again, or export it at a smaller size"
            )
        limits.require_pixels(path, known.layout.width, known.layout.height, limits.VIDEO_PIXELS)
        self._known, self.levels = known, known.layout.levels
        steps = [later - earlier for earlier, later in pairwise(known.stamps)]
        # Where a file states no rate, as a browser's does not, FFmpeg may offer its clock's.
        if steps and min(steps) > 1 and (self.rate or math.inf) * self._tick > 0.99:
            self.rate = float(1 / (median(steps) * self._tick))

    @cached_property
    def count(self) -> int:
        if self._known.one_a_packet and self._index.length is not None:
            return self._index.length
        count = 0
        with open_stream(self._path) as stream, suppress(EOFError, av.FFmpegError):
            for _ in decode(stream, self._known):
                count += 1
        return count

    def read(self, numbers: range) -> Iterator[Frame]:
        converter, origin = VideoReformatter(), next(iter(self._known.stamps), None)
        step = 1 / (self.rate or 1)
        time, fault = -step, None
        for number, picture in self._numbered(numbers.start):
            before = time
            if origin is None or picture.stamp is None:
                time += step
            else:
                time = float((picture.stamp - origin) * self._tick)
            # Later pictures are built from a damaged one, up to the next key frame.
            if picture.damaged or time < before or (number == 0 and self._known.opening_lost):
                fault = fault or Fault(number, time)
            elif picture.frame.key_frame:
                fault = None
            if number in numbers:
                pixels = self._known.layout.pixels(picture.frame, converter)
                yield Frame(number, time, pixels, fault)
            if number + 1 >= numbers.stop:
                return

    def _numbered(self, start: int) -> Iterator[tuple[int, Picture]]:
        """The pictures with their numbers, from one that is no later than `start`."""
        if (key := self._key_before(start)) is not None:
            with open_stream(self._path) as stream:
                stream.container.seek(key, stream=stream)
                # The packet that ends last, such as a subtitle, may lie before the key frame.
                pictures = decode(stream, self._known, check_end=not self._index.whole)
                stamps = self._index.stamps
                first = next(pictures, None)
                # A damaged key frame, or one that needs some frames to recover, comes too late.
                if first and first.stamp is not None and first.stamp <= stamps[start]:
                    number = bisect_left(stamps, first.stamp)
                    yield number, first
                    yield from enumerate(pictures, number + 1)
                    return
        with open_stream(self._path) as stream:
            yield from enumerate(decode(stream, self._known))

    def _key_before(self, number: int) -> int | None:
        """Where to seek to for this frame, or None if it must be read from the beginning."""
        if not (number and self._seekable and self._known.one_a_packet and self._known.has_pts):
            return None
        _, stamps, keys, _ = self._index
        if number >= len(stamps):
            return None
        earlier = bisect_right(keys, stamps[number], key=lambda key: key[0])
        return keys[earlier - 1][1] if earlier > 1 else None

    @cached_property
    def _index(self) -> _Index:
        length, stamps, keys, whole = 0, set(), [], False
        with open_stream(self._path) as stream, suppress(EOFError, av.FFmpegError):
            for place, (packet, damaged) in enumerate(video_packets(stream)):
                if damaged and not self._seekable:
                    return _Index(None, [], [])
                if is_shown(packet) and place not in self._known.undecodable:
                    length += 1
                    stamps.add(packet.pts)
                if packet.is_keyframe and packet.pts is not None:
                    dts = packet.pts if packet.dts is None else packet.dts
                    keys.append((packet.pts, min(packet.pts, dts)))
            whole = True
        # Stamps that are missing, repeated or out of order do not say which frame is which.
        if len(stamps - {None}) < length or keys != sorted(keys):
            return _Index(length, [], [])
        return _Index(length, sorted(stamps), keys, whole)
