"""From a mask to boxes: each connected component, or blob, is one detection.

Rosenfeld and Pfaltz, "Sequential operations in digital picture processing", 1966.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from vislib.arguments import number, real_array, require_finite

_EIGHT_NEIGHBOURS = np.ones((3, 3), bool)
# A blob of this share of the frame scores a half: 77 pixels of 320 × 240.
_DOUBTFUL_SHARE = 0.001


def find_blobs(mask: ArrayLike, *, min_area: float = 9) -> np.ndarray:
    """The boxes of a mask's 8-connected components, as rows of ``x, y, width, height, score``.

    Specks are the commonest false detections, so the score rises with the area A, from 0 towards
    1. It is ``A / (A + A₀)``, where A₀ is a thousandth of the frame. The largest blob comes first.
    Objects that touch are one blob.

    Parameters
    ----------
    mask : (H, W) array
        True, or one value other than 0, on the objects. What a masked array hides is no object.
    min_area : float
        Blobs of fewer pixels are left out.

    Examples
    --------
    >>> mask = np.zeros((100, 100), bool)
    >>> mask[20:29, 40:50] = mask[70, 70] = True
    >>> find_blobs(mask)
    array([[40. , 20. , 10. ,  9. ,  0.9]])
    """
    on = _as_mask(mask)
    min_area = number(min_area, "min_area", at_least=0)
    if not on.any():
        return np.empty((0, 5))
    labels, _ = ndimage.label(on, _EIGHT_NEIGHBOURS)
    areas = np.bincount(labels[on])[1:]
    boxes = [
        (x.start, y.start, x.stop - x.start, y.stop - y.start)
        for y, x in ndimage.find_objects(labels)
    ]
    blobs = np.column_stack([boxes, areas / (areas + _DOUBTFUL_SHARE * on.size)])
    order = np.argsort(-areas, kind="stable")
    return blobs[order[areas[order] >= min_area]]


def _as_mask(mask: ArrayLike) -> np.ndarray:
    values = real_array(mask, "mask", missing=0)
    if values.ndim != 2:
        raise ValueError(f"mask has shape {values.shape}; give one mask, as (rows, columns)")
    require_finite(values, "mask")
    on = values.astype(bool, copy=False)
    if values.dtype != bool and on.any() and np.ptp(values[on]):
        raise ValueError(
            f"mask has many values, from {values.min()} to {values.max()}; "
            "give true and false, such as picture > threshold"
        )
    return on
