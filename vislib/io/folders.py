"""Frames that come from a folder of pictures."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from vislib.image import to_grey
from vislib.io import images
from vislib.io.frame_order import in_counting_order
from vislib.io.frame_source import Frame, within


class Folder:
    """One picture file a frame, in the order in which a person would count them."""

    rate = levels = None

    def __init__(self, path: Path) -> None:
        self.files = in_counting_order([f for f in path.iterdir() if is_frame(f)])
        self.count = len(self.files)
        if not self.files:
            raise OSError(f"{path} holds no pictures; name the folder that the frames are in")
        stem, copies = Counter(file.stem for file in self.files).most_common(1)[0]
        if copies > 1:
            raise OSError(f"{path} holds frame {stem!r} in {copies} formats; keep one of them")

    def read(self, numbers: range) -> Iterator[Frame]:
        for number in within(numbers, self.count):
            pixels = self._first.copy() if number == 0 else _frame(self.files[number])
            yield Frame(number, float(number), self._like_first(pixels, self.files[number]))

    @cached_property
    def _first(self) -> np.ndarray:
        return _frame(self.files[0])

    def _like_first(self, pixels: np.ndarray, file: Path) -> np.ndarray:
        first = self._first
        if pixels.shape[:2] != first.shape[:2] or pixels.dtype != first.dtype:
            raise OSError(
                f"{file} is {pixels.shape} {pixels.dtype}, but {self.files[0].name} is "
                f"{first.shape} {first.dtype}; keep only the frames in that folder"
            )
        # Encoders save a frame as grey when it happens to have no colour.
        if pixels.ndim < first.ndim:
            return np.dstack([pixels] * 3)
        if pixels.ndim > first.ndim:
            rounding = 0 if first.dtype.kind == "f" else 0.5
            return (to_grey(pixels) + rounding).astype(first.dtype)
        return pixels


def is_frame(file: Path) -> bool:
    """Whether a file of this name counts as a frame of the folder that it is in."""
    ending = file.suffix.lower()
    picture = ending in images.PICTURE_ENDINGS or ending in images.UNREADABLE_ENDINGS
    return picture and not file.name.startswith(".") and not file.is_dir()


def _frame(file: Path) -> np.ndarray:
    pixels = images.read_image(file)
    if pixels.ndim > 3 or (pixels.ndim == 3 and pixels.shape[2] > 4):
        raise OSError(f"{file} is a stack of shape {pixels.shape}; open that file as the video")
    return images.opaque(pixels)
