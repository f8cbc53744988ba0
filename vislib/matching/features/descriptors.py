"""Features: points of a picture, each with a descriptor of its surroundings.

The patch descriptor of section 3.3 is ``d = (t − t̄) / ‖t − t̄‖`` (3.4), after Brown, Szeliski and
Winder, "Multi-image matching using multi-scale oriented patches", 2005. SIFT, of section 3.8, is
Lowe's, 2004, in the RootSIFT form of Arandjelović and Zisserman, 2012.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from skimage.feature import SIFT
from skimage.transform import downscale_local_mean

from vislib.arguments import as_points, number, one_of, whole_number
from vislib.image import find_corners
from vislib.image._fast.smoothing import smooth
from vislib.image.checks import as_image
from vislib.image.derivatives import gaussian_window
from vislib.image.grey import normalised_grey
from vislib.image.sampling import sample_at
from vislib.result import Result

FEATURE_METHODS = ("sift", "patch")
# SIFT doubles a picture up to the first size, for its finest blobs. Beyond the second it would
# take minutes and gigabytes, so the picture is averaged down first.
_DOUBLED_UP_TO, _REDUCED_ABOVE = 500_000, 2_500_000
_SMALLEST_SIDE = 12
_PATCH_SIZE, _PATCH_STEP, _PATCH_COUNT = 8, 3.0, 1000


class Features(Result):
    """One picture's features. Extract them once and match them against any number of others.

    Attributes
    ----------
    points : (N, 2) float array
        ``(x, y)``.
    descriptors : (N, D) float32 array
        Rows of length 1.
    radii, angles : (N,) float arrays
        Half the side of each described square in pixels, and its turn in radians from x towards y.
    shape : (rows, columns)
        The picture's.
    method : str
    pixel_size : int
        How many of the picture's pixels made one when it was searched: above 1 only if it is large.
    """

    points: np.ndarray
    descriptors: np.ndarray
    radii: np.ndarray
    angles: np.ndarray
    shape: tuple[int, ...]
    method: str
    pixel_size: int = 1

    def __len__(self) -> int:
        return len(self.points)


def extract_features(image: ArrayLike, method: str = "sift") -> Features:
    """Find and describe a picture's features. Gain and offset change nothing.

    Parameters
    ----------
    image : (H, W) or (H, W, C) array
        A flat or tiny picture has no features. One above 2.5 megapixels is reduced for SIFT.
    method : {"sift", "patch"}
        scikit-image's SIFT, which allows for any turn and zoom; or up to 1000 Harris corners with
        `describe_patches`, which is far quicker but fails beyond a turn of about 15°.

    Examples
    --------
    >>> from vislib.data import texture
    >>> extract_features(texture((64, 64))).descriptors.shape[1]
    128
    """
    image = as_image(image)
    if one_of(method, "method", FEATURE_METHODS) == "sift":
        return _sift(*normalised_grey(image)[0])
    points = find_corners(image, count=_PATCH_COUNT, spacing=5, quality=1e-4, method="harris")
    radii = np.full(len(points), _PATCH_SIZE * _PATCH_STEP / 2)
    descriptors = describe_patches(image, points)
    return Features(points, descriptors, radii, np.zeros_like(radii), image.shape[:2], method)


def describe_patches(
    image: ArrayLike, points: ArrayLike, *, size: int = _PATCH_SIZE, step: float = _PATCH_STEP
) -> np.ndarray:
    """A grid of grey values round each point, less its mean and scaled to length 1.

    For two such vectors ``‖a − b‖² = 2 − 2 ZNCC``. The picture is first blurred with
    ``σ = step / 2``, so that no detail falls between the samples.

    Parameters
    ----------
    image : (H, W) or (H, W, C) array
        Beyond its border the edge pixels repeat.
    points : (N, 2) array
    size, step
        The grid has `size` × `size` samples, `step` pixels apart.

    Returns
    -------
    (N, size²) float32 array
        Row by row. A flat patch gives zeros.

    Examples
    --------
    >>> describe_patches(np.tile(np.arange(20), (20, 1)), [(10, 10)], size=2).round(3)
    array([[-0.5,  0.5, -0.5,  0.5]], dtype=float32)
    """
    points, size = as_points(points), whole_number(size, "size", at_least=2, at_most=256)
    step = number(step, "step", above=0, at_most=1000)
    (grey,), _ = normalised_grey(as_image(image))
    x, y = points.T[:, :, None, None]
    offsets = step * (np.arange(size) - (size - 1) / 2)
    blurred = smooth(grey, gaussian_window(step / 2))[..., None]
    d = sample_at(blurred, x + offsets, y + offsets[:, None]).reshape(len(points), size * size)
    rounding = 1e-6 * size * np.abs(d[:, :1])
    d -= d[:, :1].copy()  # A large offset would otherwise leave its rounding error in the mean.
    d -= d.mean(axis=1, keepdims=True)
    length = np.linalg.norm(d, axis=1, keepdims=True)
    return d / np.where(length > rounding, length, np.inf)  # (3.4)


def _sift(grey: np.ndarray) -> Features:
    shape, reduction = grey.shape, math.ceil(math.sqrt(grey.size / _REDUCED_ABOVE))
    empty = np.empty(0)
    nothing = Features(np.empty((0, 2)), np.empty((0, 128), "f4"), empty, empty, shape, "sift")
    if min(shape) < _SMALLEST_SIDE * reduction:
        return nothing
    if reduction > 1:
        rows, columns = (side - side % reduction for side in shape)
        grey = downscale_local_mean(grey[:rows, :columns], reduction)
    upsampling = 2 if grey.size <= _DOUBLED_UP_TO else 1
    sift = SIFT(upsampling=upsampling)
    try:
        with np.errstate(all="ignore"):
            sift.detect_and_extract(_full_contrast(grey))
    except RuntimeError:  # Its way to say that it found no features.
        return nothing
    # scikit-image counts from the centre of the first pixel of the picture that it searched.
    pixel = reduction / upsampling
    points = sift.positions[:, ::-1].astype(float) * reduction + (pixel - 1) / 2
    # RootSIFT: the dot product of two rows is now the Bhattacharyya coefficient of the histograms.
    counts = sift.descriptors.astype(np.float32)
    descriptors = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
    radii = sift.lambda_descr * reduction * sift.sigmas.astype(float)
    angles = (np.pi / 2 - sift.orientations.astype(float)) % (2 * np.pi)
    return Features(points, descriptors, radii, angles, shape, "sift", reduction)


def _full_contrast(grey: np.ndarray) -> np.ndarray:
    """SIFT's threshold is absolute, so stretch the picture to 0…1, leaving out a few hot pixels."""
    low, high = np.quantile(grey, [1e-3, 1 - 1e-3]).tolist()
    least, most = float(grey.min()), float(grey.max())
    if high - low <= 1e-5 * (most - least):
        low, high = least, most
    # Nothing is cut off: a small object on a plain ground may lie wholly among those few pixels.
    return (grey - low) / (high - low or 1)
