"""Fitting a frame to the plane's first view, coarse to fine.

`approach` goes from a rough pose down to the view that is judged. `improve` allows for blur and for
what hides a part of the plane. `polish` goes on to the finest view. Sections 15.6 and 15.8.
"""

import math
from operator import attrgetter

import numpy as np

from vislib.tracking.plane.blur import Blur
from vislib.tracking.plane.first_view import FirstView, Fit
from vislib.tracking.plane.views import Scene, corners_at, size_at
from vislib.transforms.quadrilaterals import homography_between, mean_side, rectangle, side_lengths

# Each view's mean side, and how many of its pixels Gauss-Newton may use.
_PIXELS = {20: 400, 40: 500, 80: 800, 128: 1500, 256: 3000}
_COARSEST, _ALWAYS, _JUDGED = 20, 40, 80
_MOST_ENLARGED = 1.25  # A view that is much larger than the plane's picture shows nothing more.
_LONGEST_ASPECT = 5.0  # A longer plane is squeezed, so that its coarsest view keeps 9 rows.
# In a view's pixels: the residual of a slip this long is no outlier.
_ROUGH_SLIP, _FINE_SLIP = 2.0, 1.0
# Outside these agreements, allowing for blur or for an occluder would change nothing.
_HOPELESS, _CRISP = 0.03, 0.85

by_agreement = attrgetter("agreement")


class Reference:
    """The first view of the plane within clockwise `corners`, at several sizes."""

    def __init__(self, first: Scene, corners: np.ndarray, match_blur: bool) -> None:
        top, right, bottom, left = side_lengths(corners)
        aspect = np.clip((top + bottom) / (left + right), 1 / _LONGEST_ASPECT, _LONGEST_ASPECT)
        self.outline = rectangle(math.sqrt(aspect), 1 / math.sqrt(aspect))
        self.G = homography_between(self.outline, corners)
        self.G /= self.G[2, 2]
        self._first, self._size, self._match_blur = first, mean_side(corners), match_blur
        self._views: dict[int, FirstView] = {}

    def view(self, side: int) -> FirstView:
        """The first view with this mean side. Each is made when it is first needed."""
        if side not in self._views:
            self._views[side] = FirstView(self._first, self.G, self.outline, side, _PIXELS[side])
        return self._views[side]

    def sides(self, G: np.ndarray, largest: float = _JUDGED) -> list[int]:
        """The views that both the first frame and one with this pose can fill, coarsest first."""
        filled = max(_MOST_ENLARGED * min(self._size, self.size(G)), _ALWAYS)
        return [side for side in _PIXELS if side <= min(filled, largest)]

    def corners(self, G: np.ndarray) -> np.ndarray:
        """Where a pose puts the outline."""
        return corners_at(G, self.outline)

    def size(self, G: np.ndarray) -> float:
        """The plane's mean side at a pose, in pixels."""
        return size_at(G, self.outline)

    def judge(self, scene: Scene, G: np.ndarray) -> Fit:
        """The evidence for a pose as it is."""
        return self.view(self.sides(G)[-1]).judge(scene, G, Blur())

    def follow(self, scene: Scene, G: np.ndarray, last: Fit) -> Fit:
        """From a pose that is nearly right, with the blur and the occluder of the `last` frame."""
        view = self.view(self.sides(G)[-1])
        return view.judge(scene, view.descend(scene, G, last.blur, _ROUGH_SLIP, last), last.blur)

    def approach(self, scene: Scene, G: np.ndarray, hint: Fit | None = None) -> Fit:
        """From a pose that may be out by a tenth of the plane. A `hint` skips the coarsest view."""
        for view in map(self.view, self.sides(G)[hint is not None :]):
            # A model with few parameters has a wider valley, and brings the next one into its own.
            models = ("translation", "affine") if view.side == _COARSEST else ("homography",)
            G = view.descend(scene, G, Blur(), _ROUGH_SLIP, hint, models)
        return view.judge(scene, G, Blur())

    def improve(self, scene: Scene, fit: Fit) -> Fit:
        """Blur the sharper view, then leave out the tiles that disagree, if either helps."""
        view = self.view(fit.side)

        def again(blur: Blur, hint: Fit | None) -> Fit:
            G = view.descend(scene, fit.G, blur, _ROUGH_SLIP, hint)
            return max(fit, view.judge(scene, G, blur), key=by_agreement)

        for _ in range(2 * self._match_blur):  # A better pose shows the blur better.
            if not _HOPELESS < fit.agreement < _CRISP:
                return fit
            if (blur := view.find_blur(scene, fit.G)) == fit.blur:
                break
            fit = again(blur, None)
        return again(fit.blur, fit) if _HOPELESS < fit.agreement < _CRISP else fit

    def polish(self, scene: Scene, fit: Fit) -> Fit:
        """Refine the pose on the finest view that both frames can fill."""
        # A blurred view has no finer detail to offer.
        view = self.view(self.sides(fit.G, math.inf if fit.blur == Blur() else _JUDGED)[-1])
        if view.side == fit.side and fit.agreement > _CRISP:
            return fit
        return fit._replace(G=view.descend(scene, fit.G, fit.blur, _FINE_SLIP, fit))
