"""From a decoded frame to the array that a player would show."""

from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from vislib.io.orientation import orientation_of_matrix, upright


class Layout(NamedTuple):
    """The size and pixel format in which every frame of a stream is delivered: the first one's."""

    width: int
    height: int
    format: str
    levels: tuple[float, float] | None

    @classmethod
    def of(cls, frame: Any, stream: Any = None) -> Layout:
        """The layout for this frame, with its pixels made square by changing the width."""
        stored = frame.format
        parts = [part for part in stored.components if not part.is_alpha]
        bits = stored.bits_per_pixel if stored.is_bayer else max(part.bits for part in parts)
        grey = len(parts) == 1 and not stored.has_palette
        # Raw sensor data often fills a small part of its 16 bits. Colour video has a set white.
        raw = grey or stored.is_bayer or (stored.is_rgb and bits >= 16)
        aspect = (stream and stream.sample_aspect_ratio) or 1
        return cls(
            width=max(round(frame.width * aspect), 1),
            height=frame.height,
            format=[["rgb24", "rgb48le"], ["gray", "gray16le"]][grey][bits > 8],
            levels=(0.0, 255.0) if bits <= 8 else None if raw else (0.0, 65535.0),
        )

    def pixels(self, frame: Any, converter: VideoReformatter) -> np.ndarray:
        """The frame as an upright array of this layout."""
        resized = (frame.width, frame.height) != (self.width, self.height)
        converted = converter.reformat(
            frame,
            self.width,
            self.height,
            self.format,
            interpolation="BICUBIC" if resized else None,
        )
        pixels, turn = converted.to_ndarray(), None
        if matrix := frame.side_data.get("DISPLAYMATRIX"):
            turn = orientation_of_matrix(np.frombuffer(bytes(matrix), np.int32).reshape(3, 3))
        # With nothing to convert, the array would be the decoder's own reference picture.
        return upright(pixels.copy() if converted is frame else pixels, turn)


def decode_pnm(path: Path) -> np.ndarray:
    """A PBM, PGM or PPM picture at its full depth."""
    (frame,) = av.CodecContext.create("ppm", "r").decode(av.Packet(path.read_bytes()))
    return Layout.of(frame).pixels(frame, VideoReformatter())
