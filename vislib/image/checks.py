"""What counts as an image or a volume, and the one layout that the kernels expect."""

from collections.abc import Iterable
from functools import reduce
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import has_masked_values, real_array, require_finite


def as_image(value: ArrayLike, name: str = "image", *, missing: float | None = None) -> np.ndarray:
    """Check a picture and return it as a contiguous ``(H, W, C)`` array with 1 to 4 channels.

    The values are unchanged, and so is the dtype wherever Numba can work with it. The result may
    be the caller's own memory, so never write to it. Masked values become `missing`; without it
    they are an error.

    >>> as_image(np.eye(3, dtype=">u2")).shape
    (3, 3, 1)
    """
    image = _as_pixels(value, name, missing)
    if image.ndim not in (2, 3) or (image.ndim == 3 and image.shape[2] > 4):
        raise ValueError(
            f"{name} has shape {image.shape}; give (rows, columns), "
            "or (rows, columns, channels) with at most 4 channels"
        )
    return image if image.ndim == 3 else image[..., None]


def as_frame(value: ArrayLike, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    """Check a frame against the first one's shape and dtype, as `as_image` gave them."""
    frame = as_image(value, "frame", missing=0)
    if frame.shape != shape or frame.dtype != dtype:
        raise ValueError(
            f"frame has shape {frame.shape} and dtype {frame.dtype}, but the first had "
            f"{shape} and {dtype}; give frames of one size and type"
        )
    return frame


def as_volume(value: ArrayLike, name: str = "volume") -> np.ndarray:
    """Check a volume and return it as a contiguous ``(D, H, W)`` array, as `as_image` does."""
    volume = _as_pixels(value, name)
    if volume.ndim != 3:
        raise ValueError(f"{name} has shape {volume.shape}; give a volume indexed [z, y, x]")
    return volume


def missing_pixels(image: ArrayLike) -> np.ndarray | None:
    """Where any channel of a checked picture is masked, as ``(H, W)``, or None if nowhere."""
    if not has_masked_values(image):
        return None
    hidden = np.ma.getmaskarray(np.ma.asarray(image))
    return reduce(np.logical_or, np.moveaxis(np.atleast_3d(hidden), 2, 0)).copy()


def keeping_mask(result: np.ndarray, image: ArrayLike) -> np.ndarray:
    """`result`, which has an entry for each pixel of `image`, masked wherever that pixel is."""
    missing = missing_pixels(image)
    if missing is None:
        return result
    hidden = missing if result.ndim == 2 else np.dstack([missing] * result.shape[2])
    return np.ma.masked_array(result, hidden)


def require_frames(frames: object) -> None:
    """Refuse what is not a run of pictures, and would only fail later with a stranger message."""
    if isinstance(frames, str | PathLike):
        raise ValueError(f"frames is the path {str(frames)!r}; open it with vislib.read_video")
    if not isinstance(frames, Iterable):
        raise ValueError(f"frames is a {type(frames).__name__}; give a video or a list of arrays")
    if isinstance(frames, np.ndarray) and frames.ndim == 3 and frames.shape[2] <= 4:
        raise ValueError(f"frames has shape {frames.shape}, which is one picture; give several")


def require_same_shape(**arrays: np.ndarray) -> None:
    """Raise an error that names every shape unless they all agree."""
    if len({array.shape for array in arrays.values()}) > 1:
        shapes = " and ".join(f"{name} has shape {array.shape}" for name, array in arrays.items())
        raise ValueError(f"{shapes}; crop or convert them to the same shape")


def _as_pixels(value: ArrayLike, name: str, missing: float | None = None) -> np.ndarray:
    if isinstance(value, str | PathLike):
        raise ValueError(f"{name} is the path {str(value)!r}; load it with vislib.read_image first")
    pixels = real_array(value, name, missing=missing)
    if pixels.size == 0:
        raise ValueError(f"{name} has shape {pixels.shape}, which is empty; check how it was cut")
    require_finite(pixels, name)
    dtype = pixels.dtype.newbyteorder("=")
    if dtype.kind == "f":
        dtype = np.dtype(np.float32 if dtype.itemsize <= 4 else np.float64)
    # Numba would compile a second copy of each kernel for read-only arrays.
    if pixels.dtype == dtype and pixels.flags.carray:
        return pixels
    return np.array(pixels, dtype, order="C")
