"""OpenCV's trackers behind vislib's protocol, with their default settings.

One that gives up keeps its last box, and counts as having called the target lost. `PEERS` take BGR
frames, so that no conversion is timed.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from vislib.geometry import Box
from vislib.tracking import Estimate

_STOP = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 10, 1)


def _whole_pixels(box: Box, frame: np.ndarray) -> tuple[int, ...]:
    return tuple(round(value) for value in box.clipped(frame.shape))


class Packaged:
    """One of the trackers that OpenCV ships ready-made."""

    def __init__(self, create: Callable[[], Any], frame: np.ndarray, box: Box) -> None:
        self._tracker, self._box = create(), box
        self._tracker.init(frame, _whole_pixels(box, frame))

    def update(self, frame: np.ndarray) -> Estimate:
        found, box = self._tracker.update(frame)
        if found:
            self._box = Box(*box)
        return Estimate(self._box, float(found), not found)


class WholeFrameTemplate:
    """The first frame's patch, sought everywhere by the correlation coefficient."""

    def __init__(self, frame: np.ndarray, box: Box) -> None:
        self._template = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)[box.slices]

    def update(self, frame: np.ndarray) -> Box:
        grey = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
        x, y = cv2.minMaxLoc(cv2.matchTemplate(grey, self._template, cv2.TM_CCOEFF_NORMED))[3]
        return Box(x, y, self._template.shape[1], self._template.shape[0])


class HueWindow:
    """``meanShift`` or ``CamShift`` on a back-projected hue histogram, set as in the tutorial."""

    def __init__(self, search: Callable[..., Any], frame: np.ndarray, box: Box) -> None:
        self._search, self._window = search, _whole_pixels(box, frame)
        patch = cv2.cvtColor(frame[box.slices], cv2.COLOR_BGR2HSV)
        coloured = cv2.inRange(patch, (0, 60, 32), (180, 255, 255))
        counts = cv2.calcHist([patch], [0], coloured, [180], [0, 180])
        self._histogram = cv2.normalize(counts, None, 0, 255, cv2.NORM_MINMAX)

    def update(self, frame: np.ndarray) -> Box:
        hsv = cv2.cvtColor(frame, cv2.COLOR_BGR2HSV)
        likelihood = cv2.calcBackProject([hsv], [0], self._histogram, [0, 180], 1)
        window = self._search(likelihood, self._window, _STOP)[1]
        if min(window[2:]) > 0:
            self._window = window
        return Box(*self._window)


PEERS: dict[str, Callable[..., Any]] = {
    "CSRT": partial(Packaged, cv2.TrackerCSRT_create),
    "matchTemplate": WholeFrameTemplate,
    "MedianFlow": partial(Packaged, cv2.legacy.TrackerMedianFlow_create),
    "MOSSE": partial(Packaged, cv2.legacy.TrackerMOSSE_create),
    "meanShift": partial(HueWindow, cv2.meanShift),
    "KCF": partial(Packaged, cv2.TrackerKCF_create),
    "CamShift": partial(HueWindow, cv2.CamShift),
}
