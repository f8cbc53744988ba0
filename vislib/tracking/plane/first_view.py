"""The plane as the first frame shows it, at one size, and the two things that it can tell.

It moves a pose to where a later view N fits the first, T: by `align`'s Gauss-Newton, whose small
homography ΔG is composed with the pose, G ← G ΔG, as in (15.6). And it judges a pose. As in
`align`, a tile agrees if its slopes have a correlation c (15.11) above 0.6. Then::

    agreement = Σ c² E / Σ E,    E = Σ ‖∇T‖² in a tile

where the upper sum is over the tiles that agree, and the lower over all that are in the picture.
Those that agree must also hold the corners in place. With Gauss-Newton's Jacobian J, and P for how
a corner moves with the parameters, that corner has the variance::

    trace P (Jᵀ W J)⁻¹ Pᵀ,    W = c² / (1 − c²), which is a tile's ratio of signal to noise

A little is first taken from Jᵀ W J, for what noise alone would seem to tell along an edge.
Compare (15.12). Section 15.8.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vislib.flow.alignment.evidence import AGREEING, moves, tile_sums
from vislib.flow.alignment.gauss_newton import Template, descend, jacobian
from vislib.flow.alignment.levels import choose_pixels
from vislib.tracking.plane.blur import SHARP, Blur, BlurFinder, blurred
from vislib.tracking.plane.views import Scene, evenly_lit, is_possible, size_at
from vislib.transforms.matrices import zoom
from vislib.transforms.models import GENERATORS

LOOSEST = 10.0  # A textured plane in full view has a looseness of about 3.
_TILE = 8
# Flat pixels would set the median residual, and make outliers of a plain target's few edges. So a
# pixel needs this share of the slope of the steepest twentieth.
_STEEP = 0.25
_LEAST_NOISE = 0.05  # Added to 1 − c², since interpolation errs even where c is 1.
_STRAY = 0.015  # The variance of a slope's direction: that of about 7°.
_B = GENERATORS["homography"]


class Fit(NamedTuple):
    """A pose, and the evidence for it from the view with this `side`.

    `looseness` is the corners' mean standard deviation, in proportion to the plane's size.
    `agrees` has a value for each tile.
    """

    G: np.ndarray
    side: int
    blur: Blur
    agreement: float
    looseness: float
    agrees: np.ndarray


class FirstView:
    """The rectangle `outline`, seen in `scene` at the pose `G`, with `side` pixels to its unit."""

    def __init__(
        self, scene: Scene, G: np.ndarray, outline: np.ndarray, side: int, pixels: int
    ) -> None:
        columns, rows = (round(side * each) for each in 2 * outline[2])
        self.side, self._shape, self._outline, self._pixels = side, (rows, columns), outline, pixels
        self.to_pixels = zoom(side, (columns - 1) / 2, (rows - 1) / 2)
        self._to_plane, self._P = np.linalg.inv(self.to_pixels), moves(outline, _B)
        self.V = self._read(scene, G)
        self._sharp = self._prepared(SHARP)
        self._blurred = SHARP, self._sharp

    def descend(
        self,
        scene: Scene,
        G: np.ndarray,
        blur: Blur,
        slip: float,
        hint: Fit | None = None,
        models: tuple[str, ...] = ("homography",),
    ) -> np.ndarray:
        """A better pose. With a `hint`, only the tiles that agreed there have a say."""
        N, H, (_, template) = self._later(scene, G, blur), self.to_pixels, self._first(blur)
        if hint is not None:
            kept = hint.agrees[self._tiles(template, hint.side)]
            template = Template(*(row[kept] for row in template))
        for model in models if len(template.T) else ():
            H, _ = descend(template, N, H, GENERATORS[model], 1 / self.side, slip)
        moved = G @ self._to_plane @ H
        return moved / moved[2, 2] if is_possible(moved, self._outline) else G

    def judge(self, scene: Scene, G: np.ndarray, blur: Blur) -> Fit:
        """The agreement and the looseness of the formulas above."""
        T, template = self._first(blur)
        sums = tile_sums(T, self._later(scene, G, blur), _TILE)
        count, xx, _, yy, TN, NN = sums.transpose(2, 0, 1)
        E = xx + yy
        c = TN / np.sqrt(E * NN + 1e-20)  # (15.11)
        agrees = (c > AGREEING) & (count > _TILE**2 / 4)
        if not agrees.any() or not len(template.T):
            return Fit(G, self.side, blur, 0.0, math.inf, agrees)
        cc = c**2 * agrees
        W = (cc / (1 - cc + _LEAST_NOISE))[self._tiles(template, self.side)]
        looseness = self._looseness(template, W)
        return Fit(G, self.side, blur, float(np.vdot(cc, E) / E.sum()), looseness, agrees)

    def find_blur(self, scene: Scene, G: np.ndarray) -> Blur:
        """The blur that makes the two views most alike."""
        return self._blurs.between(self._later(scene, G, Blur()))

    def _looseness(self, template: Template, W: np.ndarray) -> float:
        x, y, T, Tx, Ty = template
        J, across = (jacobian(each, _B)[:-2] for each in (template, Template(x, y, T, -Ty, Tx)))
        # Noise turns each slope a little, so even stripes would seem to fix a move along them.
        information = (J * W) @ J.T - _STRAY * (across * W) @ across.T
        strengths, directions = np.linalg.eigh(information / (Tx @ Tx + Ty @ Ty))
        if not strengths[0] > 0:
            return math.inf
        return float(np.sqrt(((self._P @ directions) ** 2 / strengths).sum(axis=(1, 2))).mean())

    @cached_property
    def _blurs(self) -> BlurFinder:
        return BlurFinder(self._sharp[0], self.side)

    def _read(self, scene: Scene, G: np.ndarray) -> np.ndarray:
        step = size_at(G, self._outline) / self.side
        return scene.read(G @ self._to_plane, self._shape, step)

    def _later(self, scene: Scene, G: np.ndarray, blur: Blur) -> np.ndarray:
        return evenly_lit(blurred(self._read(scene, G), blur.later, self.side))

    def _first(self, blur: Blur) -> tuple[np.ndarray, Template]:
        """T, and its steep pixels. The last blurred ones are kept."""
        if blur.first == SHARP:
            return self._sharp
        if blur.first != self._blurred[0]:
            self._blurred = blur.first, self._prepared(blur.first)
        return self._blurred[1]

    def _prepared(self, shifts: tuple[complex, ...]) -> tuple[np.ndarray, Template]:
        T = evenly_lit(blurred(self.V, shifts, self.side))
        template = choose_pixels(T, self.to_pixels, self._pixels)
        slopes = np.hypot(template.Tx, template.Ty)
        kept = slopes > _STEEP * np.sort(slopes)[-1 - len(slopes) // 20 :][:1]
        return T, Template(*(row[kept] for row in template))

    def _tiles(self, template: Template, side: int) -> tuple[np.ndarray, ...]:
        """The row and the column of each pixel's tile, in the view with this `side`."""
        right, bottom = self._outline[2]
        places = template.y + bottom, template.x + right
        return tuple((place * (side / _TILE)).astype(int) for place in places)
