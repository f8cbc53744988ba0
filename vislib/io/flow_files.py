"""Middlebury ``.flo`` files: a tag, the width and height, then ``v_x, v_y`` for each pixel."""

import struct
from typing import Any

import numpy as np

from vislib.arguments import real_array
from vislib.io.limits import require_pixels
from vislib.io.safe_files import FilePath, local_path, replacing

_HEADER = struct.Struct("<4sii")
_TAG = b"PIEH"
# The format marks an unknown vector by a component larger than the first of these.
_LARGEST_KNOWN, _UNKNOWN = 1e9, 1e10


def read_flow(path: FilePath) -> np.ndarray:
    """A ``.flo`` file as ``(H, W, 2)`` float32, with NaN for both parts of an unknown vector.

    The header is checked against the file's size before any memory is taken.
    """
    path = local_path(path)
    with path.open("rb") as file:
        header = file.read(_HEADER.size)
        if len(header) < _HEADER.size or not header.startswith(_TAG):
            raise OSError(f"{path} does not start as a Middlebury .flo file does; check its format")
        _, width, height = _HEADER.unpack(header)
        size = path.stat().st_size
        if min(width, height) < 1 or size != _HEADER.size + 8 * width * height:
            raise OSError(
                f"{path} has {size:,} bytes, which does not fit the {width} × {height} vectors "
                "that its header claims; it is damaged, so copy or export it again"
            )
        require_pixels(path, width, height)
        vectors = np.fromfile(file, "<f4").reshape(height, width, 2).astype(np.float32, copy=False)
    vectors[_unknown(vectors)] = np.nan
    return vectors


def write_flow(path: FilePath, vectors: Any) -> None:
    """Save an ``(H, W, 2)`` field, or a flow result.

    NaN, masked values and a result's vectors that are not valid are written as unknown. To keep
    all of a result's, pass ``result.vectors``.

    A file that is already there is replaced only once the new one is complete.

    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     write_flow(f"{folder}/pan.flo", [[[1.5, -2], [np.nan, 0]]])
    ...     read_flow(f"{folder}/pan.flo").tolist()
    [[[1.5, -2.0], [nan, nan]]]
    """
    field = real_array(getattr(vectors, "vectors", vectors), "vectors", missing=np.nan)
    if field.ndim != 3 or field.shape[2] != 2 or field.size == 0:
        raise ValueError(
            f"vectors has shape {field.shape}; a .flo file holds (rows, columns, 2), "
            "so save a volume's flow with numpy.save"
        )
    with np.errstate(over="ignore"):
        values = np.array(field, "<f4", order="C")
    unknown = _unknown(values) | ~getattr(vectors, "valid", np.True_)
    values[unknown] = _UNKNOWN
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(_HEADER.pack(_TAG, field.shape[1], field.shape[0]))
        file.write(values.data)


def _unknown(vectors: np.ndarray) -> np.ndarray:
    known = np.abs(vectors) <= _LARGEST_KNOWN
    return ~(known[..., 0] & known[..., 1])
