"""Aligning two pictures: find the 3×3 matrix H for which ``second(H x) ≈ a first(x) + b``.

Gauss-Newton finds only the nearest valley. So `align` starts it on the top of a pyramid, from the
shift that phase correlation suggests, and weighs the evidence for where it ends. If that is weak it
tries other starts. Only the winner is refined on the finest levels. Sections 15.6 and 15.7.

Lucas and Kanade, "An iterative image registration technique", 1981; Bergen, Anandan, Hanna and
Hingorani, "Hierarchical model-based motion estimation", 1992.
"""

import heapq

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import one_of
from vislib.flow.alignment.evidence import Evidence
from vislib.flow.alignment.pair import Pair
from vislib.result import Outcome
from vislib.transforms.models import GENERATORS
from vislib.transforms.warping import as_matrix

# With this share of the detail in agreement, another start would find nothing better.
_CONVINCING = 0.85
_SPIKES = 3
# A turned start rivals a passable answer if its spike has this share of the unturned one's height.
_RIVAL = 0.6
# Gauss-Newton recovers a turn of about half the gap between these.
_TURNS = np.radians([30, -30, 60, -60, 90, -90, 120, -120, 150, -150, 180])


class Alignment(Outcome):
    """How one picture lies on another.

    Attributes
    ----------
    matrix : (3, 3) array or None
        It takes ``(x, y, 1)`` in the first picture to the second. None if not `found`.
    agreement : float
        The share of the detail that the two have in common where they overlap, from 0 to 1.
    """

    matrix: np.ndarray | None
    agreement: float


def align(
    first: ArrayLike,
    second: ArrayLike,
    model: str = "homography",
    *,
    mask: ArrayLike | None = None,
    initial: ArrayLike | None = None,
) -> Alignment:
    """Find the one map that takes all of `first` to `second`, or say why there is none.

    A change of gain and offset is allowed for, and so is something that covers a part of either.

    Parameters
    ----------
    first, second : (H, W) or (H, W, C) arrays
        They may differ in size and dtype. What a masked array hides is no data.
    model : {"translation", "rigid", "similarity", "affine", "homography"}
        The simplest one that is true is the most accurate.
    mask : (H, W) array, optional
        True on the pixels of `first` to align.
    initial : (3, 3) or (2, 3) array, optional
        A rough answer, which is then the only start. It chooses among the repeats of a pattern.

    Examples
    --------
    >>> from vislib import data, warp
    >>> photo = data.photo("camera")
    >>> turned = warp(photo, [[0.96, -0.28, 90], [0.28, 0.96, -50]])
    >>> align(photo, turned, "rigid").matrix.round(1) + 0
    array([[  1. ,  -0.3,  90. ],
           [  0.3,   1. , -50. ],
           [  0. ,   0. ,   1. ]])
    >>> align(photo, data.photo("grass")).found
    False
    """
    pair = Pair(first, second, mask, one_of(model, "model", GENERATORS))
    start = None if initial is None else as_matrix(initial, "initial")
    if pair.is_blank:
        return Alignment(None, 0.0, reason="one of the pictures has no detail to align")

    H, evidence = _search(pair, model) if start is None else _best_of(pair, [start])
    if evidence.reason:
        return Alignment(None, evidence.share, reason=evidence.reason)
    if start is None and pair.repeats:
        reason = "the picture repeats, so several alignments fit; give a rough one as initial"
        return Alignment(None, evidence.share, reason=reason)
    return Alignment(pair.polish(H), evidence.share)


def _search(pair: Pair, model: str) -> tuple[np.ndarray, Evidence]:
    """Try the highest spike, no motion and the lesser spikes. Unless that convinces, try turns."""
    spikes = pair.shifted(np.eye(3), _SPIKES)
    shifts = [H for _, H in spikes]
    best = _best_of(pair, [*shifts[:1], np.eye(3), *shifts[1:]])
    if model == "translation" or _convinces(best[1]):
        return best
    # A round thing half fits at any angle, so even a passable answer must face its rivals.
    bar = _RIVAL * spikes[0][0] if spikes and not best[1].reason else -np.inf
    turns = [H for height, H in _turned_spikes(pair) if height > bar]
    return max(best, _best_of(pair, turns), key=_merit) if turns else best


def _best_of(pair: Pair, starts: list[np.ndarray]) -> tuple[np.ndarray, Evidence]:
    tried = []
    for start in starts:
        H = pair.approach(start)
        tried.append((H, pair.evidence(H)))
        if _convinces(tried[-1][1]):
            break
    return max(tried, key=_merit)


def _convinces(evidence: Evidence) -> bool:
    return evidence.reason is None and evidence.share >= _CONVINCING


def _merit(candidate: tuple[np.ndarray, Evidence]) -> tuple[bool, float]:
    return candidate[1].reason is None, candidate[1].share


def _turned_spikes(pair: Pair) -> list[tuple[float, np.ndarray]]:
    """The turns after which phase correlation finds the highest spikes."""
    spikes = [spike for angle in _TURNS for spike in pair.shifted(pair.turn(angle), 1)]
    return heapq.nlargest(_SPIKES, spikes, key=lambda spike: spike[0])
