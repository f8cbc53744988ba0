"""Motion between pictures that have no data where they are masked.

A mask stays still while the scene moves, so whatever is painted into it passes for texture at rest.
A *hole*, which is a gap at least 3 pixels across, is therefore NaN, and every window treats it as
it treats the outside of the picture. But a slope needs a pixel's neighbours, and scattered missing
pixels would leave hardly any. So narrower gaps are bridged by biharmonic interpolation, which
leaves almost no dent::

    minimise Σ (∇²I)² over the missing values
"""

import numpy as np
from scipy import ndimage

from vislib.image._fast.halving import halve
from vislib.image.grey import normalised_grey

# Where a picture has no data, or None if it has data everywhere.
Missing = np.ndarray | None

# In pixels. Across a gap this wide, interpolation dents fine stripes enough to look like a corner.
_HOLE = 3
# Every bridged pixel lies beside data, so conjugate gradients settle within this many steps.
_STEPS = 100


def grey_with_holes(*filled: tuple[np.ndarray, Missing]) -> tuple[list[np.ndarray], list[Missing]]:
    """`normalised_grey` of what `fill_missing` gave, with NaN in the holes; and what is missing."""
    greys, _ = normalised_grey(*(pixels for pixels, _ in filled))
    masks = [None if depth is None else depth > 0 for _, depth in filled]
    for grey, missing in zip(greys, masks, strict=True):
        if missing is not None:
            holes = ndimage.grey_opening(missing, _HOLE)
            grey[holes] = np.nan
            _bridge(grey, missing & ~holes)
            grey[missing & ndimage.binary_dilation(holes)] = np.nan  # A bridge needs both its ends.
    return greys, masks


def has_holes(image: np.ndarray) -> bool:
    """Whether there is any NaN."""
    return bool(np.isnan(image.min()))


def hide_dents(half: np.ndarray, full: np.ndarray) -> None:
    """Write NaN wherever halving read from a hole. A small hole vanishes, but leaves a dent."""
    axes = np.flatnonzero(np.less(half.shape, full.shape))
    half[np.isnan(halve(full, axes))] = np.nan


def without_data(missing: Missing, points: np.ndarray) -> np.ndarray:
    """Whether the pixel nearest to each ``(x, y[, z])`` is missing."""
    if missing is None:
        return np.zeros(points.shape[:-1], bool)
    nearest = (
        np.rint(points[..., c].clip(0, size - 1)).astype(np.intp)
        for c, size in enumerate(missing.shape[::-1])
    )
    return missing[tuple(nearest)[::-1]]


def drop_missing_pixels(masks: list[Missing], vectors: np.ndarray, valid: np.ndarray) -> None:
    """Clear `valid` where a vector starts or ends without data."""
    if masks[0] is not None:
        valid &= ~masks[0]
    if masks[1] is not None:
        starts = np.argwhere(valid)[:, ::-1]
        valid[valid] = ~without_data(masks[1], starts + vectors[valid])


def _bridge(image: np.ndarray, gaps: np.ndarray) -> None:
    """Change the values in `gaps` so that the Laplacian is as small as it can be."""
    from scipy.sparse.linalg import LinearOperator, cg  # slow to load, and seldom needed

    if len(where := np.flatnonzero(gaps)) == 0:
        return
    laplacian, change = _laplacian(image), np.zeros_like(image)
    known = ~np.isnan(laplacian)

    def normal_matrix(values: np.ndarray) -> np.ndarray:
        change.put(where, values)
        return _laplacian(known * _laplacian(change), transposed=True).take(where)

    A = LinearOperator((len(where),) * 2, normal_matrix, dtype=np.float32)
    b = _laplacian(np.nan_to_num(laplacian), transposed=True).take(where)
    image[gaps] -= cg(A, b, maxiter=_STEPS)[0]


def _laplacian(values: np.ndarray, *, transposed: bool = False) -> np.ndarray:
    """∇², with no second difference across the border, where a mirror would bend a ramp."""
    out = np.zeros_like(values)
    for axis in range(values.ndim):
        given, sums = values.swapaxes(0, axis), out.swapaxes(0, axis)
        sums[1:-1] -= 2 * given[1:-1]
        for side in slice(2, None), slice(-2):
            if transposed:
                sums[side] += given[1:-1]
            else:
                sums[1:-1] += given[side]
    return out
