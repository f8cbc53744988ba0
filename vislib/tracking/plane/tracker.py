"""Tracking a plane. Every frame is fitted to the *first* view, so errors cannot add up to drift.

The frames between only say where to start. The pose G repeats its last move::

    G ← Gₜ₋₁ Gₜ₋₂⁻¹ Gₜ₋₁

From there the tracker fits the frame nearby, and searches the whole frame if that fails. It reports
the plane only if enough detail agrees to hold the corners in place. The matrix from the first frame
to this one is then Gₜ G₀⁻¹, and never the chain (15.13). Section 15.8, whose H is the pose G.

Benhimane and Malis, "Homography-based 2D visual tracking and servoing", 2007; Lepetit and Fua,
"Monocular model-based 3D tracking of rigid objects", 2005.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from vislib.result import Result
from vislib.tracking.plane.blur import Blur
from vislib.tracking.plane.first_view import LOOSEST, Fit
from vislib.tracking.plane.recovery import Finder
from vislib.tracking.plane.reference import by_agreement
from vislib.tracking.plane.region import checked_corners, checked_frame, worth_tracking
from vislib.tracking.plane.views import Scene, corners_at, is_possible
from vislib.transforms.matrices import zoom
from vislib.transforms.quadrilaterals import homography_between

# The agreement that keeps a plane, and that which finds it again, when there is more room for luck.
_KEEP, _REGAIN = 0.25, 0.35
# With these shares of the last frame's agreement, there is no need to try other starts nearby,
# or to search the frame.
_AS_GOOD, _GOOD_ENOUGH = 0.95, 0.75
_CONVINCING = 0.7
# SIFT takes as long as dozens of searches, so it runs on one lost frame in this many.
_FEATURES_EVERY = 10
_DISTINCT = 0.08  # Poses are the same if their corners are within this share of the plane's size.
_APART = 0.5  # A fit this share of the plane's size away from it is on something else.
_LEAD = 0.1  # By how much agreement a pose must beat its rivals.


class PlaneEstimate(Result):
    """Where a plane is in one frame. While it is `lost`, this is where it was last seen.

    Attributes
    ----------
    corners : (4, 2) float array
    matrix : (3, 3) float array
        It takes the plane's ``(x, y, 1)`` in the first frame to this one.
    agreement : float
        The share of the plane's detail that the best fit to this frame explains, from 0 to 1.
    lost : bool
    """

    corners: np.ndarray
    matrix: np.ndarray
    agreement: float
    lost: bool


class PlaneTracker:
    """Follows the flat thing within `corners` on `frame`. `track_plane` runs it over a video.

    Parameters
    ----------
    frame : (H, W) or (H, W, C) array
        What a masked array hides is no data, here and in later frames.
    corners : (4, 2) array
        ``(x, y)``, in order round the edge.
    match_blur, search, features : bool
        For an ablation: the matching of blur, and recovery by template search and by SIFT.

    Examples
    --------
    >>> from vislib import data
    >>> photo = data.photo("camera")
    >>> tracker = PlaneTracker(photo, [(150, 80), (330, 80), (330, 240), (150, 240)])
    >>> tracker.update(np.roll(photo, 9, axis=1)).corners[0].round()
    array([159.,  80.])
    >>> tracker.update(data.photo("grass")).lost
    True
    """

    def __init__(
        self,
        frame: ArrayLike,
        corners: ArrayLike,
        *,
        match_blur: bool = True,
        search: bool = True,
        features: bool = True,
    ) -> None:
        pixels, known = checked_frame(frame)
        self._shape, self._corners = pixels.shape, checked_corners(corners, pixels.shape)
        self._first = Scene(pixels, known)
        self._reference = worth_tracking(self._first, self._corners, match_blur)
        self._finder = Finder(self._reference, self._first)
        self._last = self._reference.judge(self._first, self._reference.G)
        self._move, self._missed = np.eye(3), 0
        self._last_frame = pixels.copy(), known
        self._search, self._features = search, features

    def update(self, frame: ArrayLike) -> PlaneEstimate:
        """Find the plane in the next frame."""
        pixels, known = checked_frame(frame, self._shape)
        reference, last = self._reference, self._last
        predicted = self._move @ last.G
        predicted = predicted if is_possible(predicted, reference.outline) else last.G
        scene = Scene(pixels, known, reference.corners(predicted))
        fit = self._fit_nearby(scene, predicted / predicted[2, 2])
        found = self._is_proof(fit) if self._missed else _holds(fit, _KEEP)
        if not found or fit.agreement < _GOOD_ENOUGH * last.agreement:
            whole = Scene(pixels, known)
            far = self._fit_anywhere(whole, found)
            if far is not None and (not found or far.agreement > fit.agreement):
                scene, fit, found = whole, far, True

        self._move = np.eye(3)
        if found:
            self._last, self._last_frame = reference.polish(scene, fit), (pixels.copy(), known)
            if not self._missed:
                self._move = self._last.G @ np.linalg.inv(last.G)
        self._missed = 0 if found else self._missed + 1
        H = self._last.G @ np.linalg.inv(reference.G)
        return PlaneEstimate(corners_at(H, self._corners), H / H[2, 2], fit.agreement, not found)

    def _fit_nearby(self, scene: Scene, predicted: np.ndarray) -> Fit:
        """The best of a few starts, quickest first."""
        reference, last = self._reference, self._last
        enough = max(_AS_GOOD * last.agreement, _CONVINCING)
        best = reference.follow(scene, predicted, last)
        if best.agreement < enough:
            best = reference.improve(scene, best)
        for G, hint in [(predicted, None), (last.G, last)]:
            if best.agreement < enough:
                fit = reference.improve(scene, reference.approach(scene, G, hint))
                best = max(best, fit, key=by_agreement)
        return best

    def _fit_anywhere(self, scene: Scene, held: bool) -> Fit | None:
        """The first search that proves a pose. If the plane is still `held`, only the quickest."""
        for starts in self._searches(scene, held):
            if fits := self._fits(scene, starts):
                fit = self._reference.improve(scene, max(fits, key=by_agreement))
                if _holds(fit, _REGAIN) and self._is_proof(fit := self._right_way_up(scene, fit)):
                    return fit
        return None

    def _searches(self, scene: Scene, held: bool) -> Iterator[list[np.ndarray]]:
        if self._search:
            yield self._finder.shifted(scene, self._last.G)
        if self._search and not held:
            yield self._finder.anywhere(scene, self._last.G, self._missed)
        if self._features and not held and self._missed % _FEATURES_EVERY == 1:
            yield self._finder.by_features(scene)

    def _fits(self, scene: Scene, starts: list[np.ndarray]) -> list[Fit]:
        reference = self._reference
        return [reference.approach(scene, G) for G in starts if is_possible(G, reference.outline)]

    def _right_way_up(self, scene: Scene, fit: Fit) -> Fit:
        """A symmetric plane also fits with its corners passed round. Take the least turn."""
        reference, outline = self._reference, self._reference.outline
        turned = [fit.G @ homography_between(outline, np.roll(outline, n, 0)) for n in (1, 2, 3)]
        fits = self._fits(scene, [G / G[2, 2] for G in turned])
        fits = [fit, *(reference.improve(scene, each) for each in fits)]
        least = max(map(by_agreement, fits)) - _LEAD
        alike = (each for each in fits if each.agreement >= least)
        unturned = zoom(1, *fit.G[:2, 2] - self._last.G[:2, 2]) @ self._last.G
        return min(alike, key=lambda each: self._distance(each.G, unturned))

    def _is_proof(self, fit: Fit) -> bool:
        """Whether a pose that is new to the tracker fits better than a lookalike could."""
        if not _holds(fit, _REGAIN):
            return False
        # A lookalike is no danger while the plane has moved less than half of the way to it.
        reach = 2 * self._distance(fit.G, self._last.G)
        near = (G for away, G in self._rivals if away < reach)
        # A coarser view hides what tells lookalikes apart, so they are judged on the fit's own.
        view = self._reference.view(fit.side)
        rivals: Iterator[Fit] = (view.judge(self._first, G, Blur()) for G in near)
        if reach > _APART:  # After such a jump, a pan could have brought any lookalike here.
            rivals = chain(rivals, self._bystanders(fit.G))
        return all(fit.agreement > rival.agreement + _LEAD for rival in rivals)

    def _bystanders(self, G: np.ndarray) -> Iterator[Fit]:
        """Fits shaped like `G` that were beside the plane when it was last seen, so are not it."""
        reference, scene, last = self._reference, Scene(*self._last_frame), self._last.G
        for fit in self._fits(scene, self._finder.shifted(scene, G)):
            if math.dist(fit.G[:2, 2], last[:2, 2]) > _APART * reference.size(last):
                yield reference.improve(scene, fit)

    @cached_property
    def _rivals(self) -> list[tuple[float, np.ndarray]]:
        """Each other pose in the first frame at which the plane fits, after how far away it is."""
        G = self._reference.G
        starts = self._finder.shifted(self._first, G, 8)
        starts += [G @ zoom(1, *shift) for shift in self._reference.outline / 2]
        poses = [(self._distance(fit.G, G), fit.G) for fit in self._fits(self._first, starts)]
        return [(away, pose) for away, pose in poses if away > _DISTINCT]

    def _distance(self, G: np.ndarray, other: np.ndarray) -> float:
        """The corners' mean distance, in sides of the plane."""
        reference = self._reference
        gaps = reference.corners(G) - reference.corners(other)
        return float(np.hypot(*gaps.T).mean()) / reference.size(other)


def _holds(fit: Fit, agreement: float) -> bool:
    return fit.agreement >= agreement and fit.looseness <= LOOSEST
