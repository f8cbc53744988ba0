"""From two frames as the user gave them to a smooth field and its validity."""

import numpy as np
from numpy.typing import ArrayLike

from vislib.flow._fast.grids import Grid
from vislib.flow.gaps import Missing, drop_missing_pixels, grey_with_holes
from vislib.flow.variational.evidence import supported_pixels
from vislib.flow.variational.horn_schunck import horn_schunck
from vislib.flow.variational.levels import as_picture, as_vectors, resized
from vislib.flow.variational.robust import variational
from vislib.flow.variational.settings import HornSchunck, Variational
from vislib.image.checks import require_same_shape
from vislib.image.grey import without_alpha
from vislib.image.missing import fill_missing


def smooth_flow(
    first: ArrayLike, second: ArrayLike, settings: HornSchunck | Variational, record: bool
) -> tuple[np.ndarray, np.ndarray, tuple[np.ndarray, ...]]:
    """The vectors, their validity and, if `record`, the vectors after each level."""
    filled = fill_missing(first, "first"), fill_missing(second, "second")
    (I, J), missing = grey_with_holes(*filled)
    require_same_shape(first=I, second=J)
    in_colour = isinstance(settings, Variational) and settings.colour
    planes = _colour_planes(filled) if in_colour else None
    one, other = map(as_picture, planes or ([I], [J]), missing, strict=True)
    if isinstance(settings, Variational):
        fields = list(variational(one, other, [I, J], settings))
    else:
        fields = list(horn_schunck(one, other, settings))
    full = Grid((1, *I.shape))
    vectors = as_vectors(fields[-1][0])
    valid = supported_pixels(I, J, vectors)
    drop_missing_pixels(missing, vectors, valid)
    stages = (as_vectors(resized(field, grid, full)) for field, grid in fields if record)
    return vectors, valid, tuple(stages)


def _colour_planes(filled: tuple[tuple[np.ndarray, Missing], ...]) -> list[list[np.ndarray]] | None:
    """Each frame's red, green and blue, all on one scale, or None if either frame is grey."""
    if any(without_alpha(pixels).shape[2] == 1 for pixels, _ in filled):
        return None
    channels = ((pixels[..., c, None], depth) for pixels, depth in filled for c in range(3))
    planes, _ = grey_with_holes(*channels)
    return [planes[:3], planes[3:]]
