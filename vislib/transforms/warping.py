"""Moving a whole picture by a 3×3 matrix H, by inverse mapping::

    warped(x) = image(H⁻¹ x)

Each new pixel asks where it came from, and is read there by bilinear interpolation. Sending the old
pixels forwards would leave holes. Section 15.2 reads a picture in the same way.

Wolberg, "Digital Image Warping", 1990.
"""

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import has_masked_values, real_array, require_finite, whole_number
from vislib.compiled import compiled, inlined
from vislib.image.checks import as_image
from vislib.image.sampling import bilinear
from vislib.parallel import in_strips
from vislib.transforms._fast.runs import PACKED, pull_runs


def warp(
    image: ArrayLike, matrix: ArrayLike, *, shape: tuple[int, ...] | None = None, fill: float = 0
) -> np.ndarray:
    """Move a picture so that what was at x is at ``matrix`` x.

    ``warp(first, align(first, second).matrix)`` looks like `second`. To bring `second` on to
    `first`, pass the inverse matrix.

    Parameters
    ----------
    image : (H, W) or (H, W, C) array
        The result has its dtype and channels. A masked array gives a masked array, which also
        masks whatever came from outside the picture.
    matrix : (3, 3) or (2, 3) array
        It acts on ``(x, y, 1)``.
    shape : (rows, columns), optional
        The result's size, if not that of `image`.
    fill : float
        The value of pixels that came from outside the picture.

    Examples
    --------
    >>> warp([[10.0, 20, 40]], [[1, 0, 1], [0, 1, 0]])
    array([[ 0., 10., 20.]])
    >>> warp([[10.0, 20, 40]], [[1, 0, -0.5], [0, 1, 0]], shape=(1, 2))
    array([[15., 30.]])
    """
    pixels = as_image(image, missing=0)
    given, backwards = np.asarray(image), inverse(as_matrix(matrix))
    dtype = given.dtype
    size = pixels.shape[:2] if shape is None else _as_size(shape)
    _require_storable(fill, dtype)

    pixels, masked = pixels.reshape(given.shape), np.ma.isMA(image) or has_masked_values(image)
    if pixels.dtype in PACKED and not masked:
        return pull(pixels, backwards, size, fill).astype(dtype, copy=False)
    # Single precision holds every value of up to 16 bits.
    values = pixels.astype(np.result_type(dtype, np.float32), copy=masked)
    if not masked:
        return _stored(pull(values, backwards, size, fill), dtype)
    values[np.ma.getmaskarray(np.ma.asarray(image))] = np.nan
    moved = pull(values, backwards, size)
    unknown = np.isnan(moved)
    moved[unknown] = fill
    return np.ma.masked_array(_stored(moved, dtype), unknown)


def as_matrix(value: ArrayLike, name: str = "matrix") -> np.ndarray:
    """Check a map of the plane, which may lack its last row, and return it as 3×3 floats."""
    matrix = real_array(value, name).astype(float)
    if matrix.shape not in [(3, 3), (2, 3)]:
        raise ValueError(f"{name} has shape {matrix.shape}; give a 3×3 or a 2×3 matrix")
    require_finite(matrix, name)
    if len(matrix) == 2:
        matrix = np.vstack([matrix, (0, 0, 1)])
    if np.linalg.det(matrix) == 0:
        raise ValueError(f"{name} flattens the picture to a line; give one that has an inverse")
    return matrix


def inverse(H: np.ndarray) -> np.ndarray:
    """H⁻¹, with the sign that gives ω > 0 on the side of the horizon where the origin is."""
    return np.linalg.inv(-H if H[2, 2] < 0 else H)


def pull(
    image: np.ndarray, H: np.ndarray, shape: tuple[int, ...], fill: float = np.nan
) -> np.ndarray:
    """``image(H x)`` at each pixel x of this shape, or `fill` if that is outside.

    The image holds floats, which may be NaN, or else uint8 or uint16.
    """
    moved = np.empty((*shape, *image.shape[2:]), image.dtype)
    source = np.ascontiguousarray(image).reshape(*image.shape[:2], -1)
    target, whole = moved.reshape(*shape, -1), image.dtype in PACKED

    def work(top: int, end: int) -> None:
        # Most of each row can be done without the tests of bounds, and many pixels at once.
        rim = pull_runs(source, H, float(fill), top, end, target)
        _pull_pixels(source, H, float(fill), rim, whole, target)

    in_strips(work, len(moved), size=moved.size)
    return moved


@inlined
def locate(
    rows: int, columns: int, H: np.ndarray, x: float, y: float
) -> tuple[bool, int, int, int, float, float]:
    """Whether ``H (x, y)`` is on a plane's pixels, and what `bilinear` needs to read it."""
    omega = H[2, 0] * x + H[2, 1] * y + H[2, 2]
    u = (H[0, 0] * x + H[0, 1] * y + H[0, 2]) / omega if omega > 0 else -1.0
    v = (H[1, 0] * x + H[1, 1] * y + H[1, 2]) / omega if omega > 0 else -1.0
    inside = (u >= -0.5) & (u <= columns - 0.5) & (v >= -0.5) & (v <= rows - 0.5)
    u = min(max(u, 0.0), columns - 1.0) if inside else 0.0
    v = min(max(v, 0.0), rows - 1.0) if inside else 0.0
    j, i = int(u), int(v)
    # A neighbour with no share is not read, since it may be missing.
    return inside, i * columns + j, int(u > j), columns * int(v > i), u - j, v - i


@compiled
def _pull_pixels(
    image: np.ndarray,
    H: np.ndarray,
    fill: float,
    stretches: np.ndarray,
    whole: bool,
    moved: np.ndarray,
) -> None:
    """The formula, one pixel at a time, along rows of (y, start, stop). It rounds if `whole`."""
    (rows, columns, C), pixels = image.shape, image.ravel()
    for n in range(len(stretches)):
        y = stretches[n, 0]
        for x in range(stretches[n, 1], stretches[n, 2]):
            inside, at, right, down, a, b = locate(rows, columns, H, x, y)
            for c in range(C):
                k, dx, dy = C * at + c, C * right, C * down
                above = np.float64(pixels[k]), np.float64(pixels[k + dx])
                below = np.float64(pixels[k + dy]), np.float64(pixels[k + dy + dx])
                value = bilinear(above + below, 0, 1, 2, a, b) if inside else fill
                moved[y, x, c] = np.rint(value) if whole else value


def _as_size(shape: tuple[int, ...]) -> tuple[int, ...]:
    sides = *np.ravel(shape).tolist(), None, None
    return tuple(whole_number(side, "shape", at_least=1) for side in sides[:2])


def _stored(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    return (values if dtype.kind == "f" else np.rint(values, out=values)).astype(dtype, copy=False)


def _require_storable(fill: float, dtype: np.dtype) -> None:
    if isinstance(fill, int) and fill == 0:  # The usual case is spared the cost of the test.
        return
    value = real_array(fill, "fill")
    with np.errstate(invalid="ignore"):
        if value.ndim or (dtype.kind != "f" and value.astype(dtype) != value):
            raise ValueError(f"fill is {fill!r}; give one number that {dtype.name} can hold")
