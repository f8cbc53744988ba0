"""The rectified view of a plane: a frame read through the pose G, with its light evened out::

    V(u) = frame(G u),    D = V − g ∗ V,    N = D / √(g ∗ D² + ε mean D²)

G is the homography from the plane's own coordinates u, in which it is a rectangle of area 1, and g
is a Gaussian. With the right G every frame gives the same N, whatever the zoom, the tilt and the
light. The step from V to N is local contrast normalisation.
"""

import math

import numpy as np

from vislib.flow.alignment.levels import standard_pyramid
from vislib.image._fast.smoothing import smooth
from vislib.image.derivatives import gaussian_window
from vislib.image.grey import normalised_grey
from vislib.image.pyramids import level_count
from vislib.transforms.quadrilaterals import mean_side, turns
from vislib.transforms.warping import pull

_G = gaussian_window(2.5)[5:-5]  # Out to 2σ.
_G /= _G.sum()
_EPSILON = 0.2  # It keeps the noise of a flat part from being stretched into detail.
_FLAT = 1e-10  # Less energy than this is rounding error.
_SMALLEST_SIDE = 8  # In pixels: of a pyramid's top, and of a plane.
_SURROUND = 0.3  # How far beyond a plane its scene reaches, in mean sides.


class Scene:
    """The pyramid of a checked frame, or of its part `around` four corners. NaN is no data."""

    def __init__(
        self, pixels: np.ndarray, known: np.ndarray | None, around: np.ndarray | None = None
    ) -> None:
        self.origin = np.zeros(2, int)
        if around is not None:
            reach = _SURROUND * mean_side(around)
            ends = np.clip([around.min(0) - reach, around.max(0) + reach], 0, pixels.shape[1::-1])
            self.origin, (right, bottom) = ends.astype(int)
            part = np.s_[self.origin[1] : bottom, self.origin[0] : right]
            pixels, known = pixels[part], None if known is None else known[part]
        if pixels.size == 0 or (known is not None and not known.any()):
            self.levels = [np.full((1, 1), np.nan, np.float32)]
        else:
            (grey,), _ = normalised_grey(pixels)
            self.levels = standard_pyramid(grey, known, level_count(grey.shape, _SMALLEST_SIDE))

    def read(self, H: np.ndarray, shape: tuple[int, ...], step: float) -> np.ndarray:
        """``frame(H x)``, from the level that suits samples about `step` pixels apart."""
        level = min(max(round(math.log2(step)), 0), len(self.levels) - 1)
        return pull(self.levels[level], zoom(0.5**level, *-self.origin / 2**level) @ H, shape)


def evenly_lit(V: np.ndarray) -> np.ndarray:
    """N of the formula above. Its means are over the pixels that have data."""
    known = V == V
    if not known.any():
        return V
    share = None if known.all() else np.where(known, smooth(known.astype(V.dtype), _G), np.nan)

    def local_mean(values: np.ndarray) -> np.ndarray:
        if share is None:
            return smooth(values, _G)
        return smooth(np.where(known, values, 0), _G) / share

    D = V - local_mean(V)
    energy = local_mean(D * D)
    usual = energy.mean() if share is None else energy[known].mean()
    return D / np.sqrt(energy + (_EPSILON * usual + _FLAT))


def corners_at(G: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """Where a pose puts the plane's corners."""
    points = outline @ G[:, :2].T + G[:, 2]
    return points[:, :2] / points[:, 2:]


def is_possible(G: np.ndarray, outline: np.ndarray) -> bool:
    """Whether a camera could see the plane so: before it, from the front, and not as a speck."""
    if not (outline @ G[2, :2] + G[2, 2] > 0).all():
        return False
    corners = corners_at(G, outline)
    return bool((turns(corners) > 0).all()) and _SMALLEST_SIDE < mean_side(corners) < math.inf


def zoom(factor: float, x: float = 0, y: float = 0) -> np.ndarray:
    """The matrix of a zoom about the origin, followed by a shift."""
    return np.array([[factor, 0, x], [0, factor, y], [0, 0, 1]], float)
