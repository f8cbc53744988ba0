"""Frames that come from an animated GIF, WebP, PNG or AVIF."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from statistics import median_low

import imagecodecs
import numpy as np
from PIL import Image, ImageSequence

from vislib.io import images, limits
from vislib.io.frame_source import Frame, single_picture

_FRAMES_FOR_RATE = 25
_PNG_DEPTH_AT = 24  # The byte of a PNG file that holds the bits of one channel.


class Animation:
    """Each frame has its own delay. The rate is the usual one, since ends are often held."""

    levels = None

    def __init__(self, path: Path) -> None:
        self._path, self.files = path, [path]
        with images.open_picture(path) as picture:
            if not getattr(picture, "is_animated", False):
                raise single_picture(path)
            self._deep = picture.format == "PNG" and _png_depth(path) > 8
            # A PNG may open with a still for viewers that cannot animate.
            self._stills = int(picture.info.get("default_image", False))
            delays = []
            try:
                for frame in islice(self._frames(picture), _FRAMES_FOR_RATE):
                    delays.append(_seconds_shown(frame))
            except OSError, EOFError, SyntaxError:
                if not delays:  # Later damage is reported when it is reached.
                    raise
        self.rate = 1 / median_low(delays)

    @cached_property
    def count(self) -> int:
        with images.open_picture(self._path) as picture:
            return getattr(picture, "n_frames", 1) - self._stills

    def read(self, numbers: range) -> Iterator[Frame]:
        time = 0.0
        with images.open_picture(self._path) as picture:
            for number, frame in enumerate(islice(self._frames(picture), numbers.stop)):
                if number in numbers:
                    yield Frame(number, time, self._pixels(frame, number))
                time += _seconds_shown(frame)

    def _frames(self, picture: Image.Image) -> Iterator[Image.Image]:
        for frame in islice(ImageSequence.Iterator(picture), self._stills, None):
            frame.load()
            yield frame

    def _pixels(self, frame: Image.Image, number: int) -> np.ndarray:
        if self._deep:
            return images.opaque(self._deep_frames[number - self.count]).copy()
        return np.array(frame.convert("RGBA").convert("RGB"))

    @cached_property
    def _deep_frames(self) -> np.ndarray:
        """Pillow would cut 16 bits to 8. libpng keeps them, but composes all frames at once."""
        with images.open_picture(self._path) as picture:
            frame_bytes = 2 * len(picture.getbands()) * picture.width * picture.height
        limits.require_bytes(self._path, self.count * frame_bytes)
        return imagecodecs.apng_decode(self._path.read_bytes())


def _png_depth(path: Path) -> int:
    with path.open("rb") as file:
        return file.read(_PNG_DEPTH_AT + 1)[_PNG_DEPTH_AT]


def _seconds_shown(frame: Image.Image) -> float:
    # Viewers show a frame that names no delay for a tenth of a second.
    return (frame.info.get("duration") or 100) / 1000
