"""From two frames as the user gave them to a smooth field and its validity."""

import numpy as np
from numpy.typing import ArrayLike

from vislib.flow._fast.grids import Grid
from vislib.flow.gaps import drop_missing_pixels, grey_with_holes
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
    planes = [I], [J]
    colours = [(without_alpha(pixels), depth) for pixels, depth in filled]
    if (
        isinstance(settings, Variational)
        and settings.colour
        and all(p.shape[2] == 3 for p, _ in colours)
    ):
        six, _ = grey_with_holes(
            *((p[..., c, None], depth) for p, depth in colours for c in range(3))
        )
        planes = six[:3], six[3:]
    one, other = map(as_picture, planes, missing, strict=True)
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
