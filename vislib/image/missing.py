"""Pictures with gaps. A NumPy masked array has no data where it is masked."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import has_masked_values, real_array
from vislib.image._fast.halving import halve
from vislib.image.checks import as_image, as_volume


def fill_missing(value: ArrayLike, name: str = "image") -> tuple[np.ndarray, np.ndarray | None]:
    """`as_image`, with each masked pixel replaced by the nearest one that has data.

    The hidden values are never used, and the fill puts no step at the mask's outline. A pixel is
    missing if any of its channels is.

    Returns
    -------
    image : (H, W, C) array
        All zeros if there are no data.
    depth : (H, W) float array or None
        Each pixel's distance from the data, so 0 where it has its own. None if nothing is missing.

    Examples
    --------
    >>> image, depth = fill_missing(np.ma.masked_invalid([[1, 2, np.nan, np.nan]]))
    >>> image[..., 0], depth
    (array([[1., 2., 2., 2.]]), array([[0., 0., 1., 2.]]))
    """
    if not isinstance(value, np.ma.MaskedArray) or not value.mask.any():
        return as_image(value, name), None
    return _fill_nearest(as_image(value.filled(0), name), value)


def fill_missing_voxels(value: ArrayLike, name: str) -> tuple[np.ndarray, np.ndarray | None]:
    """`fill_missing` for a volume, which comes back as ``(D, H, W, 1)``."""
    if not has_masked_values(value):
        return as_volume(value, name)[..., None], None
    volume = as_volume(real_array(value, name, missing=0), name)
    return _fill_nearest(volume[..., None], np.ma.asarray(value))


def halve_with_holes(values: np.ndarray, axes: Iterable[int]) -> np.ndarray:
    """`halve` by normalised convolution: the mean of the values that are not NaN.

    The result is NaN where they have under half of the weight, so a hole keeps its size.
    """
    known = ~np.isnan(values)
    share = halve(known.astype(np.float32), axes)
    share[share < 0.5] = np.nan
    return halve(np.where(known, values, 0), axes) / share


def _fill_nearest(image: np.ndarray, given: np.ma.MaskedArray) -> tuple[np.ndarray, np.ndarray]:
    from scipy import ndimage  # slow to load, and seldom needed

    missing = np.asarray(np.ma.getmaskarray(given).reshape(image.shape).any(axis=-1))
    if missing.all():
        return np.zeros_like(image), np.full(missing.shape, np.inf)
    depth, nearest = ndimage.distance_transform_edt(missing, return_indices=True)
    return image[tuple(nearest)], depth
