"""Where a lost plane might be. These are only starts: each must still be fitted, and be believed.

Template search slides thumbnails of the plane, at many turns and tilts, over the frame at many
sizes. It needs no corners or blobs, so it finds a plain or a blurred plane. SIFT features are
slower, and find one that is steeply tilted or half hidden, or has only fine detail. Section 15.8.
"""

import heapq
import itertools
import math
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vislib.image.peaks import local_maxima
from vislib.matching.features.descriptors import Features, extract_features
from vislib.matching.features.matches import match_features
from vislib.tracking.plane.first_view import FirstView
from vislib.tracking.plane.reference import Reference
from vislib.tracking.plane.views import Scene, evenly_lit
from vislib.transforms.matrices import turn, zoom
from vislib.transforms.quadrilaterals import rectangle

_SIDE = 20  # Of a thumbnail. At this size, a pose halfway between two of these still matches.
_TURNS = np.radians(np.arange(0, 360, 15))
_SQUEEZE, _TILT_AXES = 1.35, np.radians([0, 45, 90, 135])
_ZOOMS = 1.2 ** np.arange(-6, 7)
_LEAST_SCORE = 0.25
# The most places to score in one go, along each side. A larger frame takes several attempts.
_REGION = 200
_STRIP = 8  # So many rows of windows stay in the cache.
_NEAR_STARTS, _FAR_STARTS = 3, 10
_SIFT_PIXELS = 250_000  # A frame with over twice as many is reduced first.


class Finder:
    """Proposes poses for the plane that `reference` saw in the scene `first`."""

    def __init__(self, reference: Reference, first: Scene) -> None:
        self._reference, self._first = reference, first

    def shifted(self, scene: Scene, G: np.ndarray, count: int = _NEAR_STARTS) -> list[np.ndarray]:
        """The best places round `G` for a plane that has kept its shape."""
        size = self._reference.size(G)
        found = _search(scene, self._thumbnails([G]), size, G[:2, 2], count)
        return [pose for _, pose in found]

    def anywhere(self, scene: Scene, G: np.ndarray, attempt: int) -> list[np.ndarray]:
        """The best of all poses: at the size of `G`, and at those due on this `attempt`."""
        first, last = (self._reference.size(each) for each in (self._reference.G, G))
        extent, found = scene.extent, []
        for size in [last, *first * _ZOOMS[attempt % 2 :: 2]]:
            reach = (_REGION - 2 * _SIDE) * size / _SIDE
            middles = [(np.arange(n) + 0.5) / n for n in np.ceil(extent / reach)]
            regions = list(itertools.product(*middles))
            middle = extent * regions[attempt // 2 % len(regions)]
            found += _search(scene, self._every_pose, size, middle, _NEAR_STARTS)
        return [pose for _, pose in heapq.nlargest(_FAR_STARTS, found, key=lambda each: each[0])]

    def by_features(self, scene: Scene) -> list[np.ndarray]:
        """The pose that matched SIFT features give, if they give one."""
        level, factor = scene.level(math.sqrt(scene.extent.prod() / _SIFT_PIXELS))
        H = match_features(self._features, np.ma.masked_invalid(level)).homography
        if H is None:
            return []
        G = zoom(1 / factor) @ H @ self._finest.to_pixels
        return [G / G[2, 2]]

    @property
    def _finest(self) -> FirstView:
        return self._reference.view(self._reference.sides(self._reference.G, math.inf)[-1])

    @cached_property
    def _features(self) -> Features:
        return extract_features(np.ma.masked_invalid(self._finest.V))

    @cached_property
    def _every_pose(self) -> tuple[np.ndarray, list[np.ndarray]]:
        squeeze = np.diag([1, 1 / _SQUEEZE, 1])
        tilts = [np.eye(3), *(turn(axis) @ squeeze @ turn(-axis) for axis in _TILT_AXES)]
        return self._thumbnails([turn(angle) @ tilt for angle in _TURNS for tilt in tilts])

    def _thumbnails(self, poses: list[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray]]:
        """A row of length 1 for each pose, and the plane's pose within that thumbnail."""
        reference, rows, inner, middle = self._reference, [], [], (_SIDE - 1) / 2
        step = reference.size(reference.G) / _SIDE
        y, x = np.indices((_SIDE, _SIDE))
        for G in poses:
            centred = zoom(1, *-G[:2, 2]) @ G
            inner.append(zoom(_SIDE / reference.size(G), middle, middle) @ centred)
            back = np.linalg.inv(inner[-1])
            V = self._first.read(reference.G @ back, x.shape, step)
            u, v, omega = np.tensordot(back, [x, y, np.ones_like(x)], 1)
            right, bottom = reference.outline[2]
            V[(abs(u) > right * omega) | (abs(v) > bottom * omega)] = np.nan
            rows.append(np.nan_to_num(evenly_lit(V)).ravel())
        T = np.array(rows)
        return T / (np.linalg.norm(T, axis=1, keepdims=True) + 1e-9), inner


def _search(
    scene: Scene,
    thumbnails: tuple[np.ndarray, list[np.ndarray]],
    size: float,
    middle: np.ndarray,
    count: int,
) -> list[tuple[float, np.ndarray]]:
    """The best scores and poses round `middle`, for a plane whose mean side is `size` pixels."""
    (T, poses), step = thumbnails, size / _SIDE
    # A quarter of the plane may be beyond the frame's edge.
    ends = np.array([(-size / 4,) * 2, scene.extent + size / 4])
    start, end = (middle + rectangle(_REGION, _REGION)[::2] * step).clip(*ends)
    columns, rows = np.maximum((end - start) / step, _SIDE).astype(int)
    to_frame = zoom(step, *start)
    N = np.nan_to_num(evenly_lit(scene.read(to_frame, (rows, columns), step)))
    scores, which = _best_correlations(sliding_window_view(N, (_SIDE, _SIDE)), T)
    places = local_maxima(scores, _LEAST_SCORE)
    places = places[np.argsort(-scores.flat[places])[:count]]
    return [
        (scores[y, x], to_frame @ zoom(1, x, y) @ poses[which[y, x]])
        for y, x in zip(*np.divmod(places, scores.shape[1]), strict=True)
    ]


def _best_correlations(windows: np.ndarray, T: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each window's highest normalised correlation with a row of T, and which row gave it."""
    scores, which = np.empty(windows.shape[:2], np.float32), np.empty(windows.shape[:2], int)
    for top in range(0, len(windows), _STRIP):
        strip = windows[top : top + _STRIP].reshape(-1, T.shape[1])
        products = strip @ T.T
        best, lengths = products.argmax(axis=1), np.sqrt(np.vecdot(strip, strip)) + 1e-3
        scores[top : top + _STRIP].flat = products[np.arange(len(best)), best] / lengths
        which[top : top + _STRIP].flat = best
    return scores, which
