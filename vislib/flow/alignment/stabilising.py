"""Steadying a clip: align its frames, choose a path for the camera, and warp each on to it.

Section 15.9.
"""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import number, one_of
from vislib.flow.alignment.camera_paths import Step, locked, smoothed
from vislib.flow.alignment.reduced import OnReduced
from vislib.flow.alignment.search import Alignment, align
from vislib.image.checks import require_frames
from vislib.image.levels import range_of_frames
from vislib.transforms.models import GENERATORS
from vislib.transforms.warping import warp


class Stabilised:
    """Steadied frames, made one at a time. Iterate over it, or give it to `write_video`.

    Attributes
    ----------
    rate, files
        Those of the `Video` that it comes from, or None and no files.
    """

    def __init__(
        self, frames: Iterable[ArrayLike], path: Callable[[Iterator[np.ndarray]], Iterator[Step]]
    ) -> None:
        self._frames, self._path, self._started = frames, path, False
        self._record: tuple[np.ndarray, np.ndarray] | None = None
        self.rate, self.files = getattr(frames, "rate", None), getattr(frames, "files", [])

    @property
    def levels(self) -> tuple[float, float] | None:
        """The values of black and white in the original frames."""
        return range_of_frames(self._frames)

    @property
    def matrices(self) -> np.ndarray:
        """``(N, 3, 3)``: each takes a point of an original frame to the steadied one."""
        return self._recorded()[0]

    @property
    def found(self) -> np.ndarray:
        """``(N,)``: false where a frame could not be aligned, as at a cut."""
        return self._recorded()[1]

    def timed(self) -> Iterator[tuple[float, np.ndarray]]:
        """Each steadied frame with its time: a `Video`'s own, or else its number."""
        return ((time, warp(step.frame, step.matrix)) for time, step in self._steps())

    def __iter__(self) -> Iterator[np.ndarray]:
        return (frame for _, frame in self.timed())

    def _recorded(self) -> tuple[np.ndarray, np.ndarray]:
        if self._record is None:
            deque(self._steps(), maxlen=0)
        assert self._record is not None
        return self._record

    def _steps(self) -> Iterator[tuple[float, Step]]:
        if self._started and isinstance(self._frames, Iterator):
            raise ValueError("frames could be read only once; give a list or a Video")
        self._started, times = True, deque[float]()
        matrices, found = [], list[bool]()
        for index, step in enumerate(self._path(self._read(times))):
            if step.reason and all(found):
                message = f"frame {index} is the first that could not be aligned: {step.reason}"
                warnings.warn(message, stacklevel=3)
            matrices.append(step.matrix)
            found.append(step.reason is None)
            yield times.popleft(), step
        self._record = np.reshape(matrices, (-1, 3, 3)), np.array(found, bool)

    def _read(self, times: deque[float]) -> Iterator[np.ndarray]:
        source: Any = self._frames
        for time, frame in source.timed() if hasattr(source, "timed") else zip(count(), source):
            times.append(time)
            yield np.array(frame, subok=True)  # A camera may use its buffer again.


def stabilise(
    frames: Iterable[ArrayLike],
    *,
    lock: bool = False,
    model: str | None = None,
    smoothing: float = 10,
    zoom: float = 1.1,
    mask: ArrayLike | None = None,
) -> Stabilised:
    """Take the shake out of a clip and keep its pans; or, with `lock`, hold it on its first frame.

    The frames keep their size and dtype, and memory does not grow with their number. The first one
    that cannot be aligned gives a warning, and `Stabilised.found` marks them all.

    Parameters
    ----------
    frames : iterable of arrays
    lock : bool
        For a drifting microscope, or a tripod in the wind. What drifts in from outside is 0.
    model : str, optional
        As in `align`. By default "translation" when locked, and "similarity" otherwise.
    smoothing : float
        Motion is averaged over about this many frames each way. Not used when locked.
    zoom : float
        The enlargement that hides the edges. Shake beyond that margin stays in. With 1, all of it
        goes and the edges are black. Not used when locked.
    mask : (H, W) array, optional
        True on the part of the view that should be still.

    Examples
    --------
    >>> from vislib.data import photo
    >>> drifting = [photo("camera")[t : t + 300, 2 * t : 2 * t + 300] for t in range(4)]
    >>> stabilise(drifting, lock=True).matrices[-1, :2, 2].round(1)
    array([6., 3.])
    """
    require_frames(frames)
    model = one_of(model or ("translation" if lock else "similarity"), "model", GENERATORS)
    sigma = number(smoothing, "smoothing", at_least=1, at_most=100)
    zoom = number(zoom, "zoom", at_least=1, at_most=2)

    def aligner(first: np.ndarray, second: np.ndarray, guess: np.ndarray) -> Alignment:
        if any(np.ma.is_masked(each) and not np.ma.count(each) for each in (first, second)):
            return Alignment(None, 0.0, reason="all of a frame is masked")
        # The guess also chooses among the repeats of a pattern. After a jolt it is of no use.
        near = align(first, second, model, mask=mask, initial=guess)
        return near if near.found else align(first, second, model, mask=mask)

    if lock:
        return Stabilised(frames, partial(locked, aligner=aligner))

    def path(frames: Iterator[np.ndarray]) -> Iterator[Step]:
        # What a mask leaves may be too small to reduce.
        return smoothed(frames, OnReduced(aligner) if mask is None else aligner, sigma, zoom)

    return Stabilised(frames, path)
