"""The default background model: one Gaussian for each pixel, which learns only where nothing is.

::

    g = median(I / μ)
    changed where |I − g μ|² > k² u σ² + s² |g ∇μ|²
    μ ← μ + α (I − μ),   u ← u + α (|I − g μ|² / σ² − u)      outside the foreground

g is the light in each channel, σ the noise, u ≥ 1 the pixel's unrest, and s the camera's tremor.

Since the foreground is not learned, an object that stops stays in it. So would a ghost: the place
that an object of the first frame has left. Their outlines tell them apart. An object's is an edge
in the frame, and a ghost's is an edge in the background.

Wren, Azarbayejani, Darrell and Pentland, "Pfinder", 1997. The test of outlines follows Connell and
others, "Detection and tracking in the IBM PeopleVision system", 2004, and the use of blinking
St-Charles, Bilodeau and Bergevin, "SuBSENSE", 2015.
"""

import numpy as np

from vislib.arguments import number, whole_number
from vislib.detection._fast import pixels
from vislib.detection._fast.masks import Regions, vote
from vislib.detection.model import BackgroundModel, middle, pick
from vislib.detection.shadows import NO_SHADOWS, ShadowTest, has_no_caster, is_outlined

# Of the 25 pixels round one. A changed pixel needs only enough for an object of 3 × 3.
_ALL, _MAJORITY, _THIN = 25, 13, 9
_LARGEST_HOLE = 0.01  # As a share of the frame.
_TREMOR = 0.6  # s, in pixels. No mount is quite still, and edges show it first.
_DARK = 0.01  # Below this share of the brightest value, a ratio says little about the light.
_GHOST_REST = 5  # Frames at rest before a region can be a ghost.
_GHOST_INTERVAL = 3  # They are in no hurry, so not every frame is searched.
_GHOST_EDGE = 0.5  # A ghost's outline in the frame is less than this share of the background's.
_RETURNED = 0.5  # The share of a region that must be as it formerly was.
# The outline to judge by, over the root of the area. A whole square has 4.
_LEAST_OUTLINE = 3.0
# One frame counts as at most this many times a pixel's unrest, or faint objects would inflate it.
_MOST_UNREST = 2.0
_BLINK_GROWTH = 0.1


class SelectiveGaussian(BackgroundModel):
    """The default of `subtract_background`, to be stepped and inspected.

    Parameters
    ----------
    rate : float
        α. It is ``1 / (2 t)`` at frame t until that is smaller.
    threshold : float
        k. In colour, ``|I − g μ|`` is the root mean square over the channels.
    patience : int
        What has been at rest for this many frames becomes background.
    light, shadows, ghosts : bool
        Whether to follow the light, to remove shadows, and to remove ghosts.

    Attributes
    ----------
    background : (H, W) or (H, W, 3) array
        μ.
    gains : (1 or 3,) array
        The latest g.
    changed : (H, W) bool array
        The pixels that were over the threshold, before any cleaning.
    """

    def __init__(
        self,
        *,
        rate: float = 0.02,
        threshold: float = 3,
        patience: int = 1500,
        light: bool = True,
        shadows: bool = True,
        ghosts: bool = True,
    ) -> None:
        super().__init__()
        self.rate = number(rate, "rate", at_least=0, at_most=1)
        self.threshold = number(threshold, "threshold", above=0)
        self.patience = whole_number(patience, "patience", at_least=1)
        self.light, self.shadows, self.ghosts = light, shadows, ghosts

    @property
    def deviation(self) -> np.ndarray:
        """``(H, W)``: each pixel's ``√u σ``, in the frames' units."""
        self._require_started()
        return np.sqrt(self._unrest * self._noise, dtype=float) * self._unit

    def _allocate(self, shape: tuple[int, ...]) -> None:
        self._mean, self._former, self._previous = np.zeros((3, *shape), np.float32)
        self._unrest, self._rest = np.ones(shape[1:], np.float32), np.zeros(shape[1:], np.float32)
        self.gains, self._noise = np.ones(shape[0], np.float32), 0.0
        self.changed, self._replaced = np.zeros((2, *shape[1:]), bool)

    def _begin(self, frame: np.ndarray, where: np.ndarray) -> None:
        np.copyto(self._mean, frame / self.gains[:, None, None], where=where)

    def _expected(self) -> np.ndarray:
        return self._mean

    def _step(self, frame: np.ndarray, known: np.ndarray) -> np.ndarray:
        self._measure_light_and_noise(frame, known)
        before = self.changed
        self.changed, solid = self._compare(frame, known)
        region = vote(self.changed, _MAJORITY, _THIN)
        mask = vote(solid, _MAJORITY, _THIN)
        # Leaves blink alone or in small groups. The pixels of an object come and go together.
        blinked = (self.changed ^ before) > vote(self.changed, _MAJORITY, _MAJORITY)
        unsure = region if known is self._everywhere else region | ~known
        if (gone := self._settled(frame, region, unsure)) is not None:
            self._replace(frame, gone)
            region, mask = region > gone, mask > gone
        if self.shadows:
            self._restore_plain_objects(frame, region, unsure, mask)
        mask = _without_holes(_closed(mask))
        held = _dilated(mask)
        self._learn(frame, held if known is self._everywhere else held | ~known, blinked)
        return mask

    def _measure_light_and_noise(self, frame: np.ndarray, known: np.ndarray) -> None:
        clear = known > self.changed
        seen, mean = self._sample(frame, clear if clear.any() else known)
        if self.light:
            ratios = 1 + (seen - mean) * mean / (mean * mean + _DARK**2)
            self.gains = np.maximum(middle(ratios), _DARK)
        self._noise = self._noise_variance(seen, self.gains[:, None] * mean)

    def _compare(self, frame: np.ndarray, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        changed, solid = np.empty((2, *frame.shape[1:]), bool)
        scale = np.float32(len(frame) * self.threshold**2 * self._noise)
        model = self._mean, self.gains, self._unrest
        limits = scale, _TREMOR, tuple(ShadowTest() if self.shadows else NO_SHADOWS)
        pixels.compare(frame, self._previous, *model, *limits, changed, solid, self._rest)
        self._previous = frame
        return (changed, solid) if known is self._everywhere else (changed & known, solid & known)

    def _settled(
        self, frame: np.ndarray, region: np.ndarray, unsure: np.ndarray
    ) -> np.ndarray | None:
        """What has outlasted our patience, and the ghosts. None if there is neither."""
        gone = None
        if self.count > self.patience and (old := region & (self._rest >= self.patience)).any():
            gone = old
        if self.ghosts and self.count % _GHOST_INTERVAL == 0:
            at_rest = region & (self._rest >= _GHOST_REST)
            resting = Regions(at_rest)
            if not resting.count:
                return gone
            ghosts = self._lack_outline(frame, resting, unsure)
            ghosts |= resting.overlap(self._as_formerly(frame, at_rest)) > _RETURNED * resting.areas
            if ghosts.any():
                gone = np.zeros_like(region) if gone is None else gone
                resting.paint(gone, ghosts)
        return gone

    def _lack_outline(self, frame: np.ndarray, regions: Regions, unsure: np.ndarray) -> np.ndarray:
        every = np.ones(regions.count, bool)
        seen, expected, length = regions.outline(frame, self._mean, self.gains, unsure, every)
        return (length > _LEAST_OUTLINE * np.sqrt(regions.areas)) & (seen < _GHOST_EDGE * expected)

    def _as_formerly(self, frame: np.ndarray, where: np.ndarray) -> np.ndarray:
        """Where the frame shows again what was replaced. Camouflage can pass for a ghost."""
        same = where & self._replaced
        places = np.flatnonzero(same)
        error = pick(frame, places) - self.gains[:, None] * pick(self._former, places)
        limit = self.threshold**2 * self._noise * self._unrest.take(places)
        same.put(places, np.square(error).mean(axis=0) < limit)
        return same

    def _replace(self, frame: np.ndarray, where: np.ndarray) -> None:
        """Take the frame as the background here, and remember what that was at first."""
        places = np.flatnonzero(where)
        first = places[~self._replaced.take(places)]
        self._former.reshape(len(frame), -1)[:, first] = pick(self._mean, first)
        self._mean.reshape(len(frame), -1)[:, places] = pick(frame, places) / self.gains[:, None]
        self._replaced |= where

    def _restore_plain_objects(
        self, frame: np.ndarray, region: np.ndarray, unsure: np.ndarray, mask: np.ndarray
    ) -> None:
        """A grey fish on white passes for a shadow, but has an outline and nothing to cast it."""
        regions = Regions(region)
        uncast = has_no_caster(regions.overlap(mask), regions.areas)
        if uncast.any():
            seen, expected, _ = regions.outline(frame, self._mean, self.gains, unsure, uncast)
            regions.paint(mask, is_outlined(seen, expected))

    def _learn(self, frame: np.ndarray, held: np.ndarray, blinked: np.ndarray) -> None:
        alpha = max(self.rate, 1 / (2 * self.count))
        numbers = np.array([self._noise, alpha, _MOST_UNREST, _BLINK_GROWTH], np.float32)
        pixels.learn(frame, self._mean, self.gains, self._unrest, held, blinked, *numbers)


def _dilated(mask: np.ndarray) -> np.ndarray:
    return vote(mask, 1, 1)


def _closed(mask: np.ndarray) -> np.ndarray:
    return vote(_dilated(mask), _ALL, _ALL)


def _without_holes(mask: np.ndarray) -> np.ndarray:
    gaps = Regions(~mask)
    gaps.paint(mask, gaps.areas < _LARGEST_HOLE * mask.size)
    return mask
