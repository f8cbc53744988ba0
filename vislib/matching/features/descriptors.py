"""Features: points of a picture, each with a descriptor of its surroundings.

The patch descriptor of section 3.3 is ``d = (t − t̄) / ‖t − t̄‖`` (3.4), after Brown, Szeliski and
Winder, "Multi-image matching using multi-scale oriented patches", 2005. SIFT, of section 3.8, is
Lowe's, 2004, in the RootSIFT form of Arandjelović and Zisserman, 2012.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage
from skimage.feature import SIFT
from skimage.transform import downscale_local_mean

from vislib.arguments import as_points, number, one_of, whole_number
from vislib.image import find_corners
from vislib.image._fast.smoothing import smooth
from vislib.image.checks import as_image
from vislib.image.derivatives import gaussian_window
from vislib.image.grey import normalised_grey
from vislib.image.missing import fill_missing
from vislib.image.sampling import sample_at
from vislib.matching.features.contrast import fair_range, usual_contrast, without_hot_pixels
from vislib.result import Result

FEATURE_METHODS = ("sift", "patch")
# SIFT doubles a picture up to the first size, for its finest blobs. Beyond the second it would
# take minutes and gigabytes, so the picture is averaged down first.
_DOUBLED_UP_TO, _REDUCED_ABOVE = 500_000, 2_500_000
_SMALLEST_SIDE = 12
_PATCH_SIZE, _PATCH_STEP, _PATCH_COUNT = 8, 3.0, 1000
_PATCH_RADIUS = _PATCH_SIZE * _PATCH_STEP / 2
# Harris's response goes with the fourth power of contrast, so this is a tenth of the contrast.
_PATCH_QUALITY = 1e-4
# A patch shows an edge if its two eigenvalues are further apart than this, as in SIFT's own test.
_EDGE_RATIO = 10
# A missing pixel that touches data is filled well enough. Deeper ones make a hole.
_SHALLOW = 1.5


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


def extract_features(
    image: ArrayLike, method: str = "sift", *, mask: ArrayLike | None = None
) -> Features:
    """Find and describe a picture's features. Gain and offset change nothing.

    Hot pixels are left out, and neither a lamp nor a black border hides the fainter features.

    Parameters
    ----------
    image : (H, W) or (H, W, C) array
        A flat or tiny picture has no features. One above 2.5 megapixels is reduced for SIFT.
        A masked array has no data where it is masked, and no features there or on the outline.
    method : {"sift", "patch"}
        scikit-image's SIFT, which allows for any turn and zoom; or up to 1000 Harris corners with
        `describe_patches`, which is far quicker but fails beyond a turn of about 15°.
    mask : (H, W) array, optional
        Keep only features centred where it is not zero. Their descriptors may see beyond it.

    Examples
    --------
    >>> from vislib.data import texture
    >>> extract_features(texture((64, 64))).descriptors.shape[1]
    128
    """
    return named_features(image, "image", one_of(method, "method", FEATURE_METHODS), mask)


def named_features(
    given: ArrayLike | Features, name: str, method: str, mask: ArrayLike | None = None
) -> Features:
    """`extract_features` for an argument called `name`, which may be features already."""
    if isinstance(given, Features):
        if mask is None:
            return given
        return _subset(given, _at(_allowed(mask, given.shape, name), given.points))
    image, depth = fill_missing(given, name)
    (grey,), _ = normalised_grey(image)
    used = _allowed(mask, grey.shape, name)
    if depth is not None:
        used &= depth == 0
    if not used.any():
        return _no_features(grey.shape, method)
    clearance = None
    if depth is not None and depth.max() > _SHALLOW:
        clearance = ndimage.distance_transform_edt(depth <= _SHALLOW) - _SHALLOW

    contrast = usual_contrast(grey, used)
    grey = without_hot_pixels(grey, contrast)
    found = (_sift if method == "sift" else _patches)(grey, used, contrast)
    kept = _at(used, found.points)
    if clearance is not None:
        # A detector sees about half as far as its descriptor, and must not have seen a hole.
        kept &= _at(clearance, found.points) > found.radii / 2
    return _subset(found, kept)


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


def on_edges(features: Features, rows: np.ndarray) -> np.ndarray:
    """Which of these features describe an edge or a slope, and so would match anywhere along it.

    A faint corner beside a bright outline is found as a corner, but its patch shows the outline.
    """
    if features.method != "patch":
        return np.zeros(len(rows), bool)  # SIFT drops them as it detects.
    t = features.descriptors[rows].reshape(-1, _PATCH_SIZE, _PATCH_SIZE)
    # Roberts's two diagonal differences are at right angles, and belong to the same place.
    slopes = np.stack([t[:, 1:, 1:] - t[:, :-1, :-1], t[:, 1:, :-1] - t[:, :-1, 1:]], axis=1)
    weak, strong = np.linalg.eigvalsh(np.einsum("nayx,nbyx->nab", slopes, slopes)).T
    return strong > _EDGE_RATIO * weak


def _patches(grey: np.ndarray, used: np.ndarray, contrast: float) -> Features:
    # The strongest corner may have the whole range, and `quality` is a share of its response.
    whole = float(np.ptp(grey)) or 1
    quality = _PATCH_QUALITY * (fair_range(whole, contrast) / whole) ** 4
    points = find_corners(
        grey, count=_PATCH_COUNT, spacing=5, quality=quality, method="harris", mask=used
    )
    radii, angles = np.full(len(points), _PATCH_RADIUS), np.zeros(len(points))
    return Features(points, describe_patches(grey, points), radii, angles, grey.shape, "patch")


def _sift(grey: np.ndarray, used: np.ndarray, contrast: float) -> Features:
    shape, reduction = grey.shape, math.ceil(math.sqrt(grey.size / _REDUCED_ABOVE))
    if min(shape) < _SMALLEST_SIDE * reduction:
        return _no_features(shape, "sift")
    grey = _stretched(grey, used, contrast)
    if reduction > 1:
        rows, columns = (side - side % reduction for side in shape)
        grey = downscale_local_mean(grey[:rows, :columns], reduction)
    upsampling = 2 if grey.size <= _DOUBLED_UP_TO else 1
    sift = SIFT(upsampling=upsampling)
    try:
        with np.errstate(all="ignore"):
            sift.detect_and_extract(grey)
    except RuntimeError:  # Its way to say that it found no features.
        return _no_features(shape, "sift")
    # scikit-image counts from the centre of the first pixel of the picture that it searched.
    pixel = reduction / upsampling
    points = sift.positions[:, ::-1].astype(float) * reduction + (pixel - 1) / 2
    # RootSIFT: the dot product of two rows is now the Bhattacharyya coefficient of the histograms.
    counts = sift.descriptors.astype(np.float32)
    descriptors = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
    radii = sift.lambda_descr * reduction * sift.sigmas.astype(float)
    angles = (np.pi / 2 - sift.orientations.astype(float)) % (2 * np.pi)
    return Features(points, descriptors, radii, angles, shape, "sift", reduction)


def _stretched(grey: np.ndarray, used: np.ndarray, contrast: float) -> np.ndarray:
    """SIFT's threshold is absolute, so stretch the picture until its `fair_range` is 1."""
    values = grey[used]
    low, high = np.quantile(values, [1e-3, 1 - 1e-3]).tolist()
    least, most = float(values.min()), float(values.max())
    if high - low <= 1e-5 * (most - least):
        low, high = least, most
    # Nothing is cut off: a small object on a plain ground may lie wholly among the brightest.
    return (grey - low) / fair_range(high - low or 1, contrast)


def _allowed(mask: ArrayLike | None, shape: tuple[int, ...], name: str) -> np.ndarray:
    if mask is None:
        return np.ones(shape, bool)
    mask = mask.filled(0) if isinstance(mask, np.ma.MaskedArray) else mask
    allowed = np.asarray(as_image(mask, "mask").any(axis=2))
    if allowed.shape != shape:
        raise ValueError(f"mask has shape {allowed.shape} and {name} {shape}; give them one size")
    return allowed


def _at(picture: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The pixel that each point lies in."""
    y, x = np.clip(np.rint(points[:, ::-1]).astype(int), 0, np.subtract(picture.shape, 1)).T
    return picture[y, x]


def _subset(features: Features, kept: np.ndarray) -> Features:
    names = "points", "descriptors", "radii", "angles"
    return replace(features, **{name: getattr(features, name)[kept] for name in names})


def _no_features(shape: tuple[int, ...], method: str) -> Features:
    descriptors = np.empty((0, 128 if method == "sift" else _PATCH_SIZE**2), np.float32)
    return Features(np.empty((0, 2)), descriptors, np.empty(0), np.empty(0), shape, method)
