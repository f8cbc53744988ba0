"""Whether to believe an alignment. A low misfit is not enough: half of a picture can give one.

The first picture is cut into tiles. A tile agrees if its slopes correlate with those of the aligned
second picture::

    c = Σ ∇T·∇I / √(Σ ‖∇T‖² Σ ‖∇I‖²)            (15.11)

Most of the detail must agree. And the tiles that do must hold the whole picture in place: each pins
the directions that its structure tensor M sees, so the parameters have the covariance::

    σ² (Σ Pᵀ (M / trace M) P)⁻¹                 (15.12)

where P is how a tile's centre moves with them, and σ is one tile's error. Section 15.7.
"""

import math
from typing import NamedTuple

import numpy as np

from vislib.compiled import compiled

# Tiles along the mean side. Each must be large enough that luck gives it no high correlation.
_TILES, _SMALLEST_TILE = 10, 8
AGREEING = 0.6
# Where the detail has twice the noise's energy or less, noise alone can bring c that low.
_EXCUSED = 3.0
# Less overlap than this share of the smaller picture can agree by luck.
_LEAST_OVERLAP = 0.2
_LEAST_SHARE = 0.65
# The mean error that the agreeing tiles allow, in σ. Tiles all over the picture give about 0.4.
_LOOSEST = 3.0


class Evidence(NamedTuple):
    """The share of the detail that agrees, and the reason, if any, to refuse the alignment."""

    share: float
    reason: str | None


def weigh_evidence(
    first: np.ndarray, aligned: np.ndarray, noise: float, room: float, generators: np.ndarray
) -> Evidence:
    """Compare two pictures that should coincide, and could do so on `room` pixels.

    `noise` is what noise adds to a pixel's ‖∇T‖².
    """
    side = max(round(math.sqrt(room) / _TILES), _SMALLEST_TILE)
    sums = tile_sums(first, aligned, side)
    compared = sums[..., 0] > side**2 / 4
    count, xx, xy, yy, TI, II = sums[compared].T
    if count.sum() < _LEAST_OVERLAP * room:
        return Evidence(0.0, "no alignment was found in which enough of the pictures overlap")

    TT = xx + yy
    agrees = AGREEING * np.sqrt(TT * II) < TI  # (15.11)
    # The root keeps a few bold edges from outvoting everything else.
    detail = np.sqrt(np.where(agrees, TT, np.maximum(TT - _EXCUSED * noise * count, 0)))
    share = detail[agrees].sum() / (detail.sum() or 1)
    if share < _LEAST_SHARE:
        return Evidence(share, f"at best, only {share:.0%} of the detail agrees under this model")

    centres = (np.argwhere(compared)[:, ::-1] + 0.5) * side / max(first.shape) - 0.5
    M = (np.array([[xx, xy], [xy, yy]])[..., agrees] / TT[agrees]).T
    # K parameters can make about K tiles agree, whatever they show.
    too_few = agrees.sum() < 2 * (len(generators) - 1)
    if too_few or _looseness(centres, agrees, M, generators) > _LOOSEST:
        advice = "; try a simpler one" if len(generators) > 2 else ""
        return Evidence(share, f"too little detail agrees to fix this model{advice}")
    return Evidence(share, None)


def moves(points: np.ndarray, generators: np.ndarray) -> np.ndarray:
    """P: how each point moves with each parameter, by (15.2), as ``(N, 2, K)``."""
    changes = generators @ np.c_[points, np.ones(len(points))].T
    return (changes[:, :2] - points.T * changes[:, 2:]).T


def _looseness(
    centres: np.ndarray, agrees: np.ndarray, M: np.ndarray, generators: np.ndarray
) -> float:
    """The standard deviation of a tile's place under the covariance, averaged over all tiles."""
    P = moves(centres, generators)
    information = (P[agrees].mT @ M @ P[agrees]).sum(axis=0)
    covariance = np.linalg.inv(information + 1e-9 * np.eye(len(generators)))  # (15.12)
    return np.sqrt(np.sum(P @ covariance * P, axis=(1, 2))).mean()


@compiled
def tile_sums(T: np.ndarray, I: np.ndarray, side: int) -> np.ndarray:
    """For each tile: the pixels compared, the three entries of M, Σ ∇T·∇I and Σ ‖∇I‖²."""
    rows, columns = T.shape
    sums = np.zeros((rows // side + 1, columns // side + 1, 6))
    for i, j in np.ndindex(sums.shape[:2]):
        count = xx = xy = yy = TI = II = 0.0
        for y in range(max(i * side, 1), min((i + 1) * side, rows - 1)):
            for x in range(max(j * side, 1), min((j + 1) * side, columns - 1)):
                Tx, Ty = (T[y, x + 1] - T[y, x - 1]) / 2, (T[y + 1, x] - T[y - 1, x]) / 2
                Ix, Iy = (I[y, x + 1] - I[y, x - 1]) / 2, (I[y + 1, x] - I[y - 1, x]) / 2
                both = Tx * Ix + Ty * Iy
                if both == both:
                    xx, xy, yy = xx + Tx * Tx, xy + Tx * Ty, yy + Ty * Ty
                    count, TI, II = count + 1, TI + both, II + Ix * Ix + Iy * Iy
        for k, total in enumerate((count, xx, xy, yy, TI, II)):
            sums[i, j, k] = total
    return sums
