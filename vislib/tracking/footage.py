"""Frames of any dtype, checked and turned into the 8 bits that the trackers work on."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from vislib.geometry import Box, as_box
from vislib.image import to_uint8, value_range
from vislib.image.checks import as_frame, as_image
from vislib.image.grey import without_alpha
from vislib.image.levels import rescaled, trimmed_range, union
from vislib.tracking.gaps import Gaps
from vislib.tracking.protocol import Estimate, TrackerFactory

# The part of a frame that is kept from clipping: the target's last box, grown by this factor.
_SURROUND = 2.0
_HOT_SHARE = 0.002
_MOST_SAMPLES_A_SIDE = 64


class Footage:
    """A tracker's checked view of its input, so that it sees one pixel format only.

    The first frame fixes the size, and the values that stand for black and white. That range widens
    for a later frame that would be clipped by it.

    Attributes
    ----------
    first : (H, W, 1 or 3) uint8 array
    box : Box
        The start box, as given. It may reach outside the frame.
    gaps : Gaps
        Where the latest frame was masked.
    """

    def __init__(self, first: ArrayLike, box: ArrayLike) -> None:
        pixels = as_image(first, "frame", missing=0)
        self.box = as_box(box, touching=pixels.shape)
        self._form, self._levels = (pixels.shape, pixels.dtype), value_range(first)
        self.gaps = Gaps()
        self.first = self.convert(first, self.box)
        if self.gaps.hide(self.box):
            raise ValueError(f"box is {self.box}, most of which is masked; start where it shows")

    def convert(self, frame: ArrayLike, near: Box | None = None) -> np.ndarray:
        """A later frame in the format of `first`. It may be the caller's memory: copy to keep.

        With `near`, the target's last box, a bright thing elsewhere costs the target no contrast.
        """
        frame = self.gaps.fill(as_frame(frame, *self._form), frame)
        if frame.dtype == np.uint8:
            return rescaled(frame, *self._levels)
        region = frame if near is None else frame[near.scaled(_SURROUND).slices]
        region = region if region.size else frame
        stride = 1 + min(region.shape[:2]) // _MOST_SAMPLES_A_SIDE
        samples = without_alpha(region[::stride, ::stride])
        needed = trimmed_range(samples, int(_HOT_SHARE * samples.size))
        return rescaled(frame, *union(self._levels, needed))


def is_built_in(build: TrackerFactory) -> bool:
    """Whether this builds one of vislib's own trackers, with or without options."""
    return getattr(getattr(build, "func", build), "__module__", "").startswith("vislib.")


def for_frames(build: TrackerFactory, frames: object) -> TrackerFactory:
    """`build`, made to use the fixed scale of `frames` if they are a deep video that has one."""
    levels = getattr(frames, "levels", None)
    if levels in (None, (0, 255)) or not is_built_in(build):
        return build
    return partial(_OnFixedScale, build, levels)


class _OnFixedScale:
    def __init__(
        self,
        build: TrackerFactory,
        levels: tuple[float, float],
        frame: ArrayLike,
        box: ArrayLike,
        **options: Any,
    ) -> None:
        self._levels = levels
        self._tracker = build(to_uint8(frame, levels), box, **options)

    def update(self, frame: ArrayLike) -> Estimate:
        return self._tracker.update(to_uint8(frame, self._levels))
