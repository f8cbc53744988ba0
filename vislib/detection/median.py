"""The running median: each pixel of the background B takes one small step towards each frame I.

::

    foreground where |I − B| > k σ
    B ← B + δ sign(I − B)

B comes to rest where half of the frames are brighter and half darker, which is their median. Unlike
the mean, it is pulled no harder by a passing object than by the noise σ, and no frames are stored.

McFarlane and Schofield, "Segmentation and tracking of piglets in images", 1995.
"""

import numpy as np

from vislib.arguments import number
from vislib.detection.model import BackgroundModel


class RunningMedian(BackgroundModel):
    """The plain method: each pixel alone, so shadows and ghosts are foreground.

    Parameters
    ----------
    rate : float
        The step δ, as a share of the noise σ.
    threshold : float
        k. In colour, ``|I − B|`` is the root mean square over the channels.

    Attributes
    ----------
    background : (H, W) or (H, W, 3) array
    noise : float
        The latest σ, in the frames' units.

    Examples
    --------
    >>> model = RunningMedian()
    >>> [model.update([[10, 50, x]]) for x in (90, 90, 20)][-1]
    array([[False, False,  True]])
    """

    def __init__(self, *, rate: float = 0.25, threshold: float = 6) -> None:
        super().__init__()
        self.rate = number(rate, "rate", at_least=0)
        self.threshold = number(threshold, "threshold", above=0)
        self.noise = 0.0

    def _allocate(self, shape: tuple[int, ...]) -> None:
        self._median = np.zeros(shape, np.float32)

    def _begin(self, frame: np.ndarray, where: np.ndarray) -> None:
        np.copyto(self._median, frame, where=where)

    def _expected(self) -> np.ndarray:
        return self._median

    def _step(self, frame: np.ndarray, known: np.ndarray) -> np.ndarray:
        sigma = self._noise_variance(*self._sample(frame, known)) ** 0.5
        self.noise = sigma * self._unit
        difference = frame - self._median
        self._median += difference.clip(-self.rate * sigma, self.rate * sigma)  # Never overshoot.
        return np.square(difference).mean(axis=0) > (self.threshold * sigma) ** 2
