"""Video as a lazy sequence of arrays."""

import sys
import warnings
from collections.abc import Iterator
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from vislib.arguments import number, whole_number
from vislib.io import images
from vislib.io.animations import Animation
from vislib.io.folders import Folder
from vislib.io.frame_source import Fault, Frame, FrameSource, single_picture, within
from vislib.io.safe_files import FilePath, local_path


class Video:
    """Frames that are decoded as they are needed. `read_video` makes one.

    Iterate over it any number of times. ``len(video)``, ``video[10]`` and ``video[10:50:2]`` work
    too. Frames are ``(H, W, 3)`` or ``(H, W)`` arrays, uint16 where the file has more than 8 bits.

    Attributes
    ----------
    path : Path
    numbers : range
        The numbers, in the file, of the chosen frames. It may run past the file's end.
    faults : list of str
        Each place, among the frames read so far, at which the file is damaged.
    """

    def __init__(self, path: Path, source: FrameSource, numbers: range, rate: float | None) -> None:
        self.path, self.numbers = path, numbers
        self._source, self._given_rate = source, rate
        self.faults: list[str] = []

    @property
    def rate(self) -> float | None:
        """Chosen frames a second, or None where there is no clock. `timed` gives exact times."""
        rate = self._given_rate or self._source.rate
        return rate and rate / self.numbers.step

    @property
    def levels(self) -> tuple[float, float] | None:
        """The values of black and white, if the file fixes them, as colour video does."""
        return self._source.levels

    @property
    def files(self) -> list[Path]:
        """Every file that the frames come from."""
        return list(self._source.files)

    def timed(self) -> Iterator[tuple[float, np.ndarray]]:
        """Each frame with its own time: seconds, or its number where there is no clock.

        Damage inside a video file is read past, with a warning that gives its place. A file that
        cannot be read to its end yields its good frames, then raises an `OSError` that says where.
        """
        last, reported = None, None
        try:
            for frame in self._source.read(self.numbers):
                if frame.fault and frame.fault != reported:
                    self._report(reported := frame.fault)
                yield self._time(frame), frame.pixels
                last = frame
        except MemoryError, Warning:
            raise
        except Exception as error:
            cause = getattr(error, "strerror", None) or error
            place = f"after {self._place(last)}" if last else f"before frame {self.numbers.start}"
            raise OSError(f"{self.path} breaks {place}: {cause}") from error

    def __iter__(self) -> Iterator[np.ndarray]:
        return (frame for _, frame in self.timed())

    def __len__(self) -> int:
        return len(self._existing())

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            if (index.step or 1) < 0:
                raise ValueError("a Video runs forwards only; reverse list(video) instead")
            return Video(self.path, self._source, self._existing()[index], self._given_rate)
        if not isinstance(index, Integral) or not -len(self) <= index < len(self):
            raise IndexError(f"{self.path} has no frame {index!r}; it has {len(self)} frames")
        for frame in self[index : index + 1 or None]:
            return frame
        raise OSError(f"frame {index} of {self.path} cannot be decoded; export the video again")

    def __repr__(self) -> str:
        clock = f", {self.rate:.4g} a second" if self.rate else ""
        return f"Video({self.path.name!r}, {len(self)} frames{clock})"

    def _time(self, frame: Frame | Fault) -> float:
        return frame.number / self._given_rate if self._given_rate else frame.time

    def _place(self, frame: Frame | Fault) -> str:
        return f"frame {frame.number}" + (f" ({self._time(frame):.2f} s)" if self.rate else "")

    def _report(self, fault: Fault) -> None:
        message = (
            f"{self.path} is damaged or joined near {self._place(fault)}; "
            "frames from there to the next key frame may be wrong or missing"
        )
        if message not in self.faults:
            self.faults.append(message)
        warnings.warn(message, stacklevel=3)

    def _existing(self) -> range:
        return within(self.numbers, self._source.count)


def read_video(
    path: FilePath,
    *,
    start: int = 0,
    end: int | None = None,
    step: int = 1,
    rate: float | None = None,
    series: int | None = None,
) -> Video:
    """Open a video file, a folder of frames, a TIFF stack or an animated GIF, WebP, PNG or AVIF.

    Parameters
    ----------
    path : path
        On this computer. Nothing is ever fetched from a network.
    start, end, step : int
        Frame numbers, counted from 0, as in ``range(start, end, step)``.
    rate : float, optional
        Frames a second in the file. It gives a folder a clock, and replaces a file's own.
    series : int, optional
        Which recording to read, from 0, if a TIFF file holds several, such as stage positions.

    Examples
    --------
    >>> from vislib.data import course_folder
    >>> read_video(course_folder() / "data" / "box.mp4", start=10, end=50, step=2)
    Video('box.mp4', 20 frames, 7.5 a second)
    """
    start = whole_number(start, "start", at_least=0)
    stop = sys.maxsize if end is None else whole_number(end, "end", at_least=start + 1)
    numbers = range(start, stop, whole_number(step, "step", at_least=1))
    rate = None if rate is None else number(rate, "rate", above=0)
    path = local_path(path).absolute()
    source = _source_for(path, series)
    if start and start >= source.count:
        raise ValueError(f"start is {start}, but {path} has {source.count} frames; start earlier")
    return Video(path, source, numbers, rate)


def _source_for(path: Path, series: int | None) -> FrameSource:
    ending = path.suffix.lower()
    images.check_series(path, series)
    if path.is_dir():
        return Folder(path)
    if ending in images.TIFF_ENDINGS:
        from vislib.io.tiff import TiffPages

        return TiffPages(path, series)
    if ending in images.ANIMATION_ENDINGS:
        return Animation(path)
    if ending in images.PICTURE_ENDINGS:
        raise single_picture(path)
    images.require_readable(path)
    from vislib.io.ffmpeg.reader import VideoFile

    return VideoFile(path)
