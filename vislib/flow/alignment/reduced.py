"""Aligning large frames on small copies, since shake need not be known to 0.01 px to be hidden."""

from dataclasses import replace

import numpy as np

from vislib.flow.alignment.camera_paths import Aligner
from vislib.flow.alignment.levels import remove_hot_pixels
from vislib.flow.alignment.search import Alignment
from vislib.image._fast.halving import halve
from vislib.image.checks import as_image
from vislib.image.grey import normalised_grey
from vislib.transforms.matrices import zoom

# Frames are halved until they have no more pixels than this. That leaves `align` one level finer
# than the one on which it weighs the evidence.
_MOST_PIXELS = 400**2


class OnReduced:
    """An aligner that takes and gives full-size matrices. It reduces each frame of a run once."""

    def __init__(self, aligner: Aligner) -> None:
        self._aligner, self._last, self._small = aligner, np.empty(0), np.empty(0)

    def __call__(self, first: np.ndarray, second: np.ndarray, guess: np.ndarray) -> Alignment:
        if first.shape != second.shape or np.ma.is_masked(first) or np.ma.is_masked(second):
            return self._aligner(first, second, guess)
        halvings = 0
        while np.prod(first.shape[:2]) > _MOST_PIXELS * 4**halvings:
            halvings += 1
        if not halvings:
            return self._aligner(first, second, guess)
        before = self._small if first is self._last else _reduced(first, halvings)
        self._last, self._small = second, _reduced(second, halvings)
        up, down = zoom(2**halvings), zoom(0.5**halvings)
        found = self._aligner(before, self._small, down @ guess @ up)
        return found if found.matrix is None else replace(found, matrix=up @ found.matrix @ down)


def _reduced(frame: np.ndarray, halvings: int) -> np.ndarray:
    (grey,), _ = normalised_grey(as_image(frame, "a frame"))
    remove_hot_pixels(grey, grey)  # Once blurred, they could not be told from the scene.
    for _ in range(halvings):
        grey = halve(grey, [0, 1])
    return grey
