"""The rectified view of a plane: a frame read through the pose G, with its light evened out::

    V(u) = frame(G u),    D = V − g ∗ V,    N = D / √(g ∗ D² + ε mean D²)

G is the homography from the plane's own coordinates u, in which it is a rectangle of area 1, and g
is a Gaussian. With the right G every frame gives the same N, whatever the zoom, the tilt and the
light. The step from V to N is local contrast normalisation, much like (9.9). Section 15.8.
"""

import math
from functools import lru_cache

import numpy as np

from vislib.flow.alignment.levels import remove_hot_pixels, standard_pyramid
from vislib.image._fast.halving import halve
from vislib.image.derivatives import gaussian_window
from vislib.image.grey import normalised_grey
from vislib.image.pyramids import level_count
from vislib.tracking._fast.local_sums import local_sums
from vislib.transforms.matrices import zoom
from vislib.transforms.quadrilaterals import mean_side
from vislib.transforms.warping import pull

_G = gaussian_window(2.5)[5:-5].astype(np.float32)  # Out to 2σ.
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
            grey, known = np.full((1, 1), np.nan, np.float32), None
        else:
            (grey,), _ = normalised_grey(pixels)
            remove_hot_pixels(grey, grey)  # They would hold the plane still, and agree.
        self.extent = np.array(grey.shape[::-1])
        self._count = level_count(grey.shape, _SMALLEST_SIDE)
        self._levels = [grey] if known is None else standard_pyramid(grey, known, self._count)

    def level(self, step: float) -> tuple[np.ndarray, float]:
        """The level that suits samples about `step` pixels apart, and its zoom."""
        n = min(max(round(math.log2(step)), 0), self._count - 1)
        while len(self._levels) <= n:
            self._levels.append(halve(self._levels[-1], (0, 1)))
        return self._levels[n], 0.5**n

    def read(self, H: np.ndarray, shape: tuple[int, ...], step: float) -> np.ndarray:
        """``frame(H x)``, at each pixel x of this shape, which are about `step` pixels apart."""
        level, factor = self.level(step)
        return pull(level, zoom(factor, *-factor * self.origin) @ H, shape)


def evenly_lit(V: np.ndarray) -> np.ndarray:
    """N of the formula above. Its means are over the pixels that have data."""
    known = V == V
    count = np.count_nonzero(known)
    if count == V.size:
        weight = _whole_weight(V.shape)
    else:
        weight = np.where(known, local_sums(known.astype(np.float32), _G), np.inf)
    D = V - local_sums(V, _G) / weight
    energy = local_sums(D * D, _G) / weight
    return D / np.sqrt(energy + (_EPSILON * float(energy.sum()) / int(count or 1) + _FLAT))


@lru_cache(maxsize=16)
def _whole_weight(shape: tuple[int, ...]) -> np.ndarray:
    return local_sums(np.ones(shape, np.float32), _G)


def corners_at(G: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """Where a pose puts the plane's corners."""
    points = outline @ G[:, :2].T + G[:, 2]
    return points[:, :2] / points[:, 2:]


def size_at(G: np.ndarray, outline: np.ndarray) -> float:
    """The root of the plane's area at a pose, or 0 if it is mirrored or reaches the horizon."""
    (a, b, c), (d, e, f), (g, h, i) = G.tolist()
    omegas = [g * u + h * v + i for u, v in outline.tolist()]
    determinant = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
    if not (min(omegas) > 0 and determinant > 0):
        return 0.0
    # Each half of a rectangle grows by the determinant over the product of its three corners' ω.
    return math.sqrt(determinant * i / math.prod(omegas))


def is_possible(G: np.ndarray, outline: np.ndarray) -> bool:
    """Whether a camera could see the plane so: before it, from the front, and not as a speck."""
    return _SMALLEST_SIDE < size_at(G, outline) < math.inf
