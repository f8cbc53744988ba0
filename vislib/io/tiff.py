"""TIFF pictures and stacks."""

import math
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from tifffile import PHOTOMETRIC, TiffFile

from vislib.arguments import whole_number
from vislib.io import limits
from vislib.io.frame_source import Frame, single_picture, within
from vislib.io.images import naming_damage
from vislib.io.orientation import upright
from vislib.io.tiff_colours import real_colours
from vislib.io.tiff_times import recorded_times


class Stack:
    """The pictures in an open TIFF file, decoded one at a time.

    Attributes
    ----------
    axes : dict
        The name and length of each axis that runs over pictures, such as ``{"T": 40}``.
    count : int
    cut_short : bool
        Whether the file points to a page that is not there.
    """

    def __init__(self, tiff: Any, path: Path, chosen: int | None) -> None:
        self._tiff, self._path, self._chosen = tiff, path, chosen or 0
        series = _one_recording(tiff, path, chosen)
        key = self._key = series[0].keyframe
        limits.require_pixels(path, key.imagewidth, key.imagelength)
        limits.require_bytes(path, key.nbytes)
        first = series[0]
        self._pages = [page for s in series for page in s]
        if len(series) > 1:  # tifffile groups pages by how they are stored.
            self._pages.sort(key=lambda page: page.index)
        # ImageJ describes only the first page of a very large stack. The rest follow its pixels.
        self._offset = first.dataoffset if first.is_truncated else None
        self.axes = {
            a: n for a, n in zip(first.axes, first.shape, strict=True) if a not in key.axes
        }
        self.axes = {a: n for a, n in self.axes.items() if n > 1}
        pages = first.size // key.size if first.is_truncated else len(self._pages)
        if math.prod(self.axes.values()) != pages or len(set(first.axes)) < first.ndim:
            leading = first.shape[: first.ndim - key.ndim] if len(series) == 1 else (pages,)
            self.axes = {f"axis {i}": n for i, n in enumerate(leading)}
        colour = list(self.axes.items())[-1:] == [("C", 3)] and key.samplesperpixel == 1
        self._channels = self.axes.pop("C") if colour else 1
        self.count = pages // self._channels
        self.cut_short = self._ends_early()

    @property
    def times(self) -> list[float] | None:
        """Each picture's time in seconds from the first, if the file recorded it."""
        return recorded_times(self._tiff, self._chosen, self.count)

    @property
    def nbytes(self) -> int:
        """The size of all the pictures, once decoded."""
        palette = 6 if self._key.photometric == PHOTOMETRIC.PALETTE else 1
        return self._key.nbytes * self.count * self._channels * palette

    def picture(self, index: int) -> np.ndarray:
        """One picture, upright and with its channels last."""
        planes = [self._plane(index * self._channels + c) for c in range(self._channels)]
        pixels = planes[0] if self._channels == 1 else np.dstack(planes)
        if self._key.axes.startswith("S"):
            pixels = np.moveaxis(pixels, 0, -1)
        pixels = real_colours(pixels, self._key, self._path)
        return upright(pixels, self._key.tags.valueof("Orientation"))

    def _plane(self, index: int) -> np.ndarray:
        key = self._key
        if self._offset is None:
            return self._pages[index].asarray()
        dtype, offset = self._tiff.byteorder + key.dtype.char, self._offset + index * key.nbytes
        return self._tiff.filehandle.read_array(dtype, key.size, offset).reshape(key.shape)

    def _ends_early(self) -> bool:
        # tifffile only logs a broken link between pages. A whole file's last link is 0.
        tiff, file = self._tiff, self._tiff.filehandle
        file.seek(tiff.pages.next_page_offset)
        link = file.read(tiff.tiff.offsetsize)
        promised = (tiff.imagej_metadata or {}).get("images", 0)
        missing = promised > self.count * self._channels
        return missing or link != struct.pack(tiff.tiff.offsetformat, 0)


class TiffPages:
    """A stack with one axis as the frames of a video: time, or slices taken as time."""

    levels = None

    def __init__(self, path: Path, series: int | None) -> None:
        self._path, self._series, self.files = path, series, [path]
        with open_stack(path, series) as stack:
            if len(stack.axes) > 1:
                raise OSError(f"{path} has the axes {stack.axes}; save one channel and one slice")
            if stack.count == 1 and not stack.cut_short:
                raise single_picture(path)
            self.count, self._times = stack.count, stack.times
        self.rate = (self.count - 1) / self._times[-1] if self._times else None

    def read(self, numbers: range) -> Iterator[Frame]:
        with open_stack(self._path, self._series) as stack:
            for number in within(numbers, stack.count):
                time = self._times[number] if self._times else float(number)
                yield Frame(number, time, stack.picture(number))
            if stack.cut_short and numbers.stop > stack.count:
                raise EOFError("pages are missing")


@contextmanager
def open_stack(path: Path, series: int | None) -> Iterator[Stack]:
    """Open a TIFF file. Only this file is read, even if it names companions."""
    series = None if series is None else whole_number(series, "series", at_least=0)
    with naming_damage(path), TiffFile(path, _multifile=False) as tiff:
        yield Stack(tiff, path, series)


def read_tiff(path: Path, series: int | None) -> np.ndarray:
    """Every picture in the file, with one leading axis for each axis of the stack."""
    with open_stack(path, series) as stack:
        limits.require_bytes(path, stack.nbytes)
        if stack.cut_short:
            raise EOFError(f"it ends after page {stack.count}")
        first = stack.picture(0)
        pictures = np.empty((stack.count, *first.shape), first.dtype)
        for index in range(stack.count):
            pictures[index] = stack.picture(index) if index else first
        return pictures.reshape(*stack.axes.values(), *first.shape)


def _one_recording(tiff: Any, path: Path, chosen: int | None) -> list[Any]:
    """The chosen series, or all of them if they are one run of pictures that was saved in parts."""
    series = [s for s in tiff.series if not s.keyframe.is_reduced] or tiff.series
    if chosen is not None and chosen < len(series):
        return [series[chosen]]
    shapes = {s.keyframe.shape for s in series}
    # A part of a run has one axis at most: time, or one that tifffile has no name for.
    axes = {"".join(a for a in s.axes if a not in s.keyframe.axes) for s in series}
    in_parts = len(shapes) == 1 and axes <= {"", "Q", "I", "T"}
    if tiff.is_ome:  # There a series is a recording, unless tifffile wrote one for each picture.
        in_parts &= axes == {""} and all(re.fullmatch(r"Image\d+", s.name) for s in series)
    if chosen is None and (len(series) == 1 or in_parts):
        return series
    listed = "; ".join(f"{i}: {s.name or 'unnamed'} {s.shape}" for i, s in enumerate(series[:6]))
    raise OSError(
        f"{path} holds {len(series)} series, such as stage positions ({listed}); choose one with "
        f"series=0 to {len(series) - 1} (--series in vislib track), or save one to a file"
    )
