"""Letting colour move each side of a box, for targets that turn or change shape."""

import math

import numpy as np

from vislib.geometry import Box
from vislib.tracking.colour_model import ColourModel

# What moving the left, top, right or bottom side outwards does to x, y, width and height.
_OUTWARDS = np.array([[-1, 0, 1, 0], [0, -1, 0, 1], [0, 0, 1, 0], [0, 0, 0, 1]], float)
# Each side is tried this share of the box further out, and as much further in.
_PROBES = 0.1 * np.vstack([_OUTWARDS, -_OUTWARDS])
# A side ignores a pull below the first figure, and moves by the second times the rest.
SLACK, GAIN = 0.025, 0.3
# Each frame undoes this share of the change in proportions, so only a lasting pull keeps one.
SPRING = 0.02


class SideFit:
    """Moves each side towards a higher colour contrast between the box and the ring round it.

    A user's box seldom has the best contrast: a face's box leaves out the neck. So whatever pull
    there was on the first frame is taken as intended, and only a stronger one moves a side.
    """

    def __init__(self, colours: ColourModel, frame: np.ndarray, box: Box) -> None:
        self._colours, self._proportions = colours, box.width / box.height
        pulls = self.pulls(frame, box)
        self._ignored = np.minimum(pulls, 0) - SLACK, np.maximum(pulls, 0) + SLACK

    def pulls(self, frame: np.ndarray, box: Box) -> np.ndarray:
        """Left, top, right and bottom: the contrast with that side out, less that with it in."""
        contrast = self._colours.contrast(frame, box + _PROBES * (*box[2:], *box[2:]))
        return contrast[:4] - contrast[4:]

    def fitted(self, frame: np.ndarray, box: Box) -> Box:
        """The box after one small step of each side."""
        pulls = self.pulls(frame, box)
        steps = GAIN * (pulls - np.clip(pulls, *self._ignored))
        box = Box(*(box + steps @ _OUTWARDS * (*box[2:], *box[2:])).tolist())
        widen = math.sqrt(self._proportions * box.height / box.width) ** SPRING
        return Box.around(box.centre, box.width * widen, box.height / widen)
