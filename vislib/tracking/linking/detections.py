"""One frame's detections: checked, rid of duplicates, and turned into measurements.

A point is measured as it is. A box is measured as its centre and the logarithms of its sides, so
that a filter can never make a side negative.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import real_array
from vislib.compiled import compiled

BOX = 4  # The numbers in a box.
# Two boxes are one detection if each edge of one is within this share of a side of the other's.
_SAME_BOX = 0.1
_LARGEST = 1e30  # Products of a few variances must not overflow.


class Detections(NamedTuple):
    """Measurements ``(N, axes)``, their scores if any, and the rows that they were given in."""

    z: np.ndarray
    scores: np.ndarray | None
    sources: np.ndarray


def as_detections(value: ArrayLike | None, name: str, dimensions: int | None) -> Detections | None:
    """Check one frame. A masked row, or one of NaN, is no detection. None if it has none."""
    table = real_array([] if value is None else value, name, missing=np.nan)
    if table.shape[:1] == (0,):
        return None
    axes = _axes(table.shape, name, dimensions)
    table = np.array(table, float, order="C")
    bad, sources, z = _measure(table, axes)
    if bad >= 0:
        raise ValueError(
            f"{name} has {table[bad].tolist()} in row {bad}; give finite numbers"
            f"{', with a positive width and height' * (axes == BOX)}, or leave the row out"
        )
    scores = table[sources, axes] if table.shape[1] > axes else None
    return Detections(z, scores, sources) if len(z) else None


def as_coordinates(z: np.ndarray) -> np.ndarray:
    """From measurements back to boxes or points."""
    return _boxes(z) if z.shape[1] == BOX else z


@compiled
def _boxes(z: np.ndarray) -> np.ndarray:
    boxes = np.empty(z.shape)
    for i in range(len(z)):
        for k in range(2):
            boxes[i, k + 2] = np.exp(z[i, k + 2])
            boxes[i, k] = z[i, k] - (boxes[i, k + 2] - 1) / 2
    return boxes


def units(z: np.ndarray) -> np.ndarray:
    """The unit of each measured number: a box's own size for its centre, and otherwise 1."""
    unit = np.ones_like(z)
    if z.shape[-1] == BOX:
        unit[..., 0] = unit[..., 1] = np.exp((z[..., 2] + z[..., 3]) / 2)
    return unit


def _axes(shape: tuple[int, ...], name: str, dimensions: int | None) -> int:
    """How many of the columns are coordinates. One more is a score."""
    columns = shape[1] if len(shape) == 2 else 0
    if dimensions is not None:
        if columns not in (dimensions, dimensions + 1):
            raise ValueError(
                f"{name} has shape {shape}; with dimensions={dimensions}, give a row of "
                f"{dimensions} numbers for each point, or {dimensions + 1} with a score"
            )
        return dimensions
    if columns == 3:
        raise ValueError(
            f"{name} has 3 columns; give dimensions=2 if they are x, y and a score, "
            "or dimensions=3 if they are x, y and z"
        )
    if columns not in (2, BOX, BOX + 1):
        raise ValueError(
            f"{name} has shape {shape}; for each frame give N×4 boxes (x, y, width, height), "
            "N×5 with a score, or N×2 points, even if N is 1"
        )
    return min(columns, BOX)


@compiled
def _measure(table: np.ndarray, axes: int) -> tuple[int, np.ndarray, np.ndarray]:
    """The first bad row or -1; the rows to use, from left to right; and their measurements."""
    used = np.ones(len(table), np.bool_)
    for i in range(len(table)):
        absent, sound = True, axes != BOX or min(table[i, 2], table[i, 3]) > 1 / _LARGEST
        for k in range(table.shape[1]):
            absent &= k >= axes or np.isnan(table[i, k])
            sound &= abs(table[i, k]) < (_LARGEST if k < axes else np.inf)
        if not (absent or sound):
            return i, np.empty(0, np.int64), table
        used[i] = not absent

    order = np.argsort(table[:, 0])
    for a, i in enumerate(order):
        slack = _SAME_BOX * table[i, 2] if axes == BOX else 0.0
        for j in order[a + 1 :]:
            if not used[i] or table[j, 0] > table[i, 0] + slack:
                break
            if used[j] and _same(table[i], table[j], axes):
                tied = table.shape[1] == axes or table[j, axes] == table[i, axes]
                better = j < i if tied else table[j, axes] > table[i, axes]
                used[i if better else j] = False

    sources, z, count = np.empty(len(table), np.int64), np.empty((len(table), axes)), 0
    for i in order:
        if used[i]:
            for k in range(axes):
                z[count, k] = table[i, k]
                if axes == BOX:
                    side = table[i, 2 + k % 2]
                    z[count, k] = table[i, k] + (side - 1) / 2 if k < 2 else np.log(side)
            sources[count] = i
            count += 1
    return -1, sources[:count], z[:count]


@compiled
def _same(a: np.ndarray, b: np.ndarray, axes: int) -> bool:
    if axes != BOX:
        return a[0] == b[0] and a[1] == b[1] and a[axes - 1] == b[axes - 1]
    for k in range(2):
        near, far = a[k] - b[k], a[k] + a[k + 2] - b[k] - b[k + 2]
        if max(abs(near), abs(far)) > _SAME_BOX * min(a[k + 2], b[k + 2]):
            return False
    return True
