"""Is the camera still fixed? If so, the background's edges are still in place in the frame.

In each of 16 cells, the gradients of the frame I and the background B are correlated::

    r = Σ ∇I·∇B / √(Σ ∇I·∇I  Σ ∇B·∇B)

Light does not change r, and an object lowers it only where it is. But a blank, noisy view has no r
either. So where most cells have lost it, `align` is asked whether the whole picture has moved.
"""

import numpy as np

from vislib.detection._fast.edges import edge_correlations
from vislib.detection.model import BackgroundModel, middle
from vislib.flow.alignment.search import align
from vislib.transforms.warping import warp

_IN_PLACE = 0.75  # The least r of a cell whose edges have not moved.
_ENOUGH_CELLS = 0.25  # This share in place shows a fixed camera, whatever covers the rest.
_RELATED = 0.45  # Unrelated views reach this r in one cell at most, and a crowded one in more.
_MOVED_CELLS = 7  # A motion that explains fewer is an object's, on a blank ground.
_SMALLEST_SIDE = 16
_LEAST_MOTION = 1.0  # In pixels. Less is tremor, which the model allows for.
_MENDED = 0.1  # Undoing a true motion raises the mean r by more than this.
_ALIGNED_SIDE = 160  # Larger pictures are sampled down to about this, to be aligned quickly.
_LONGEST_PAUSE = 16  # Each time that `align` finds no motion, it rests for twice as many frames.
# In another view, most pixels differ from the background by this many times more than they do from
# their neighbours. Noise makes the two about equal.
_OTHER_VIEW = 3.0


class CameraWatch:
    """Compares a model's latest frame with its background."""

    def __init__(self) -> None:
        self._pause = self._last_pause = 0

    def view_is_lost(self, model: BackgroundModel) -> bool:
        """Whether the camera has moved, or shows something else altogether."""
        frames, backgrounds, known = model.comparison()
        frame, background = frames[len(frames) // 2], backgrounds[len(frames) // 2]
        self._pause -= 1
        if model.count == 1 or min(frame.shape) < _SMALLEST_SIDE:
            return False
        r = edge_correlations(frame, background, known)
        if np.count_nonzero(r > _IN_PLACE) >= _ENOUGH_CELLS * len(r):
            return False
        if np.count_nonzero(r > _RELATED) <= 1 and _is_other_view(frame, background, known):
            return True
        if self._pause > 0:
            return False
        moved = _motion(frame, background, known) > _LEAST_MOTION
        self._last_pause = 0 if moved else min(2 * self._last_pause or 2, _LONGEST_PAUSE)
        self._pause = self._last_pause
        return moved


def _is_other_view(frame: np.ndarray, background: np.ndarray, known: np.ndarray) -> bool:
    stride = 1 + min(frame.shape) // 32
    here, beside = np.s_[::stride, :-2:stride], np.s_[::stride, 2::stride]
    usable = known[here] & known[beside]
    if not usable.any():
        return False
    seen, expected = (each[here][usable] for each in (frame, background))
    step = middle(abs(seen - frame[beside][usable]))
    # A change of light is no other view.
    seen, expected = seen - middle(seen), expected - middle(expected)
    gain = middle(abs(seen)) / (middle(abs(expected)) or np.inf)
    return bool(middle(abs(seen - gain * expected)) > _OTHER_VIEW * step > 0)


def _motion(frame: np.ndarray, background: np.ndarray, known: np.ndarray) -> float:
    """How far the view's corners have moved on average, or 0 if no motion puts its edges back."""
    stride = max(max(frame.shape) // _ALIGNED_SIDE, 1)
    few = np.s_[::stride, ::stride]
    if min(frame[few].shape) < _SMALLEST_SIDE or not known[few].any():
        return 0.0
    first, second = (np.ma.masked_array(each[few], ~known[few]) for each in (background, frame))
    aligned = align(first, second, "similarity", initial=np.eye(3))
    matrix = (aligned if aligned.found else align(first, second, "similarity")).matrix
    if matrix is None:
        return 0.0
    still, seen, usable = (each[few].copy() for each in (background, frame, known))
    before, after = (edge_correlations(seen, b, usable) for b in (still, warp(still, matrix)))
    if np.count_nonzero(after > _RELATED) < _MOVED_CELLS or (after - before).mean() < _MENDED:
        return 0.0
    height, width = first.shape
    corners = np.array([[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]])
    return stride * float(np.hypot(*(matrix @ corners - corners)[:2]).mean())
