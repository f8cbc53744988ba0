"""A shadow dims the background B and leaves its colour and its pattern. So in the frame I::

    I ≈ a B,   where a = I·B / B·B is nearly the same as at the next pixel

Horprasert, Harwood and Davis, "A statistical approach for real-time robust background subtraction
and shadow detection", 1999. The test of evenness is what makes it work in grey.
"""

from typing import NamedTuple

import numpy as np

# A region has nothing to cast its shadow if less than this share of it is solid.
_LEAST_CASTER = 0.3
# It has an outline if the frame steps this many times as much there as the background does.
_OUTLINED = 1.5


class ShadowTest(NamedTuple):
    """The limits within which a changed pixel is only lit differently.

    Attributes
    ----------
    darkest, brightest
        The range of a. Above 1 it is a lamp, or a gap in the clouds.
    tint
        The most ``|I − a B|²``, as a share of the least squared distance that is a change.
    grain, penumbra
        From pixel to pixel, ``a B`` may be off by a `grain` of that same squared distance, and a
        may climb by a `penumbra` of its depth ``|1 − a|``. An object's edge climbs all at once.
    """

    darkest: float = 0.5
    brightest: float = 2.0
    tint: float = 0.3
    grain: float = 0.15
    penumbra: float = 0.35


NO_SHADOWS = ShadowTest(darkest=1.0, brightest=1.0)


def has_no_caster(solid: np.ndarray, area: np.ndarray) -> np.ndarray:
    """Which regions have too few `solid` pixels to cast the rest as a shadow."""
    return solid < _LEAST_CASTER * area


def is_outlined(seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Which regions have an edge round them in the frame that the background does not have."""
    return seen > _OUTLINED * expected
