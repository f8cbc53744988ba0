"""Boxes and their overlap. The centre of pixel ``[i, j]`` is ``x = j, y = i``."""

import math
import sys
from reprlib import repr as brief
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import real_array


class Box(NamedTuple):
    """A rectangle that covers the pixels ``x … x + width - 1`` and ``y … y + height - 1``.

    >>> Box(10, 20, 5, 3).centre
    (12.0, 21.0)
    """

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, centre: ArrayLike, width: float, height: float) -> Box:
        """The box of this size whose centre is the point ``(x, y)``."""
        x, y = np.asarray(centre, float).tolist()
        width, height = float(width), float(height)
        return cls(x - (width - 1) / 2, y - (height - 1) / 2, width, height)

    @property
    def centre(self) -> tuple[float, float]:
        """The middle, as ``(x, y)``."""
        return self.x + (self.width - 1) / 2, self.y + (self.height - 1) / 2

    @property
    def slices(self) -> tuple[slice, slice]:
        """Rows and columns of the nearest whole pixels: ``image[box.slices]`` is the crop."""
        x, y, width, height = (math.floor(value + 0.5) for value in self)
        return slice(max(y, 0), max(y + height, 0)), slice(max(x, 0), max(x + width, 0))

    def scaled(self, factor: float) -> Box:
        """The box with the same centre and `factor` times the width and height."""
        return Box.around(self.centre, self.width * factor, self.height * factor)

    def clipped(self, shape: tuple[int, ...]) -> Box:
        """The part inside an image of this shape; a side is 0 if there is none."""
        left, right = (min(max(x, 0.0), shape[1]) for x in (self.x, self.x + self.width))
        top, bottom = (min(max(y, 0.0), shape[0]) for y in (self.y, self.y + self.height))
        return Box(float(left), float(top), float(right - left), float(bottom - top))

    def __repr__(self) -> str:
        return "Box(x={:g}, y={:g}, width={:g}, height={:g})".format(*(round(v, 2) for v in self))


def as_box(value: ArrayLike, name: str = "box", *, touching: tuple[int, ...] | None = None) -> Box:
    """Check four numbers and return them as a `Box` of floats.

    With `touching`, an image's shape, the box must cover at least a pixel of that image.
    """
    numbers = real_array(value, name)
    if numbers.shape != (4,) or not np.isfinite(numbers).all():
        raise ValueError(f"{name} is {brief(value)}; give four finite numbers: x, y, width, height")
    box = Box(*numbers.astype(float).tolist())
    if min(box.width, box.height) <= 0:
        raise ValueError(f"{name} is {box}, which is empty; give a positive width and height")
    if touching is not None and min(box.clipped(touching)[2:]) < 1:
        raise ValueError(
            f"{name} is {box}, which covers no whole pixel of the picture ({touching[1]} wide, "
            f"{touching[0]} high); give x, y, width and height in pixels"
        )
    return box


def centres(boxes: ArrayLike) -> np.ndarray:
    """The centres ``(…, 2)`` of boxes ``(…, 4)``."""
    boxes = _as_boxes(boxes, "boxes")
    return boxes[..., :2] + (boxes[..., 2:] - 1) / 2


def overlap(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """Intersection over union of boxes ``(…, 4)``, which broadcast. A NaN box gives NaN.

    >>> float(overlap((0, 0, 4, 4), (2, 0, 4, 4)))
    0.333...
    """
    a, b = _as_boxes(a, "a"), _as_boxes(b, "b")
    shared = _shared_length(a, b, 0) * _shared_length(a, b, 1)
    union = a[..., 2] * a[..., 3] + b[..., 2] * b[..., 3] - shared
    return np.minimum(shared / np.maximum(union, sys.float_info.min), 1)


def _shared_length(a: np.ndarray, b: np.ndarray, axis: int) -> np.ndarray:
    # Measuring from a's corner makes a box's overlap with itself exactly 1.
    offset = b[..., axis] - a[..., axis]
    end = np.minimum(a[..., axis + 2], offset + b[..., axis + 2])
    return np.maximum(end - np.maximum(offset, 0), 0)


def _as_boxes(value: ArrayLike, name: str) -> np.ndarray:
    boxes = real_array(value, name, missing=np.nan).astype(float, copy=False)
    if boxes.shape[-1:] != (4,):
        raise ValueError(f"{name} has shape {boxes.shape}; give rows of x, y, width, height")
    return boxes
