"""A picture at another size."""

import numpy as np
from PIL import Image


def resize(picture: np.ndarray, width: int, height: int, *, soft: bool = False) -> np.ndarray:
    """An ``(H, W, C)`` picture at a new size, smoothed enough not to alias.

    The result is float64 if the picture is, and otherwise float32.
    """
    kind = Image.Resampling.BILINEAR if soft else Image.Resampling.BICUBIC
    result = np.empty((height, width, picture.shape[2]), np.result_type(picture, np.float32))
    for c, plane in enumerate(np.moveaxis(picture, 2, 0)):
        # Pillow works in float32, so a float64 picture is first brought to the range 0 to 1.
        wide = picture.dtype == np.float64
        low, span = (plane.min(), np.ptp(plane) or 1.0) if wide else (0, 1)
        narrow = Image.fromarray(((plane - low) / span if wide else plane).astype(np.float32))
        result[..., c] = np.asarray(narrow.resize((width, height), kind))
        if wide:
            result[..., c] = low + span * result[..., c]
    return result
