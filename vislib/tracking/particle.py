"""The colour particle tracker: many guesses at the box, each weighed by its likelihood::

    p(z | s) ∝ exp(β ρ)      (11.8)

The step of each particle is (11.11), and the score (11.10) takes the place of ρ. To treat a score
as a log-likelihood is a modelling choice: it is no measured probability of the frame.

Sections 11.7 to 11.9. Pérez, Hue, Vermaak and Gangnet, "Color-based probabilistic tracking", 2002.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import Seed, number, whole_number
from vislib.geometry import Box
from vislib.result import Result
from vislib.tracking.colour_layout import ColourLayout
from vislib.tracking.colour_model import ColourModel
from vislib.tracking.footage import Footage
from vislib.tracking.loss import LossMonitor
from vislib.tracking.motion import MotionModel
from vislib.tracking.particle_filter import Cloud, ParticleFilter
from vislib.tracking.protocol import Estimate
from vislib.tracking.verification import LossTest

# Real motion is mostly gentle and sometimes abrupt, so this share of steps is this much longer.
_JUMP_SHARE, _JUMP_LENGTH = 0.3, 3.0
_SIZE_NOISE = 0.02
# While the target is lost, the search widens by this many target sizes a frame.
_SEARCH_SPEED = 0.5
_SMALLEST_SIDE = 4.0
_CORE_SHARES = np.geomspace(1, 0.6, 18)


class ParticleSteps(Result):
    """What the tracker did on one frame.

    Attributes
    ----------
    cloud : Cloud
        The states ``(x, y, log scale)`` after weighing.
    boxes : (N, 4) float array
    scores : (N,) float array
        How well each particle's box matched, at most 1.
    """

    cloud: Cloud
    boxes: np.ndarray
    scores: np.ndarray


class ParticleTracker:
    """Tracks a box's centre and size with a `ParticleFilter`.

    A particle's score is two parts `ColourLayout.similarity`, for the right colours in the right
    places, and one part `ColourModel.contrast`, for their ending where the box ends. When even the
    best score falls well below the usual one, the target is lost: the box waits, nothing is
    learned, and half of the particles search ever further from where it was last seen. No weight
    corrects for that proposal, so during a search the cloud is not a posterior.

    Parameters
    ----------
    frame : array
    box : four numbers
    count : int
        N, the number of particles.
    noise : float
        Standard deviation of a particle's usual step, as a share of the target's size.
    sharpness : float
        β in the likelihood ``exp(β · score)``.
    learning_rate : float
        η, the share of the colour models that each frame replaces.
    resampling : {"systematic", "stratified", "multinomial"}
    rng : Generator or int
    record : bool
        Keep each frame's `ParticleSteps`.

    Examples
    --------
    >>> import vislib as vl
    >>> scene = vl.data.moving_target(frames=40, occlusion=12)
    >>> track = vl.track(scene.frames, scene.boxes[0], ParticleTracker)
    >>> bool(track.lost[20]), bool(vl.overlap(track.boxes, scene.boxes)[-1] > 0.6)
    (True, True)
    """

    def __init__(
        self,
        frame: ArrayLike,
        box: ArrayLike,
        *,
        count: int = 500,
        noise: float = 0.1,
        sharpness: float = 60.0,
        learning_rate: float = 0.03,
        resampling: str = "systematic",
        rng: Seed = 0,
        record: bool = False,
    ) -> None:
        self._count = whole_number(count, "count", at_least=1, at_most=1e7)
        self._noise = number(noise, "noise", at_least=0, at_most=100)
        self._sharpness = number(sharpness, "sharpness", above=0, at_most=1e6)
        self._rate = number(learning_rate, "learning_rate", at_least=0, at_most=1)
        self._footage, self._record = Footage(frame, box), record
        first, self._box = self._footage.first, self._footage.box
        self.layout, self.colours = ColourLayout(first, self._box), ColourModel(first, self._box)
        # A target seldom fills its box, so contrast alone would shrink the box onto its core.
        # Find that core on the first frame, and from then on measure contrast there.
        contrasts = self.colours.contrast(first, np.array([*map(self._box.scaled, _CORE_SHARES)]))
        share = _CORE_SHARES[contrasts.round(6).argmax()]
        self._to_core = np.kron([[1, 0], [(1 - share) / 2, share]], np.eye(2))

        self._size = np.array(self._box[2:])
        self._state = np.array([*self._box.centre, 0.0])
        self._motion, self._frames_lost = MotionModel(self._box), 0
        # The centre stays in the frame, and the box between a few pixels and the frame's size.
        extent = np.array(first.shape[1::-1])
        smallest, largest = np.log([_SMALLEST_SIDE / self._size.min(), (extent / self._size).max()])
        self._low = np.minimum([0, 0, smallest], self._state)
        self._high = np.maximum([*(extent - 1), largest], self._state)

        self.filter = ParticleFilter(
            np.tile(self._state, (self._count, 1)),
            self._move,
            self._log_likelihood,
            resampling=resampling,
            threshold=1,
            rng=rng,
        )
        usual = float(self.score(first, np.array([self._box]))[0])
        self.loss_test = LossTest(first, self._box, self._footage.gaps)
        self._monitor = LossMonitor(usual, lose=0.6, regain=0.75)

    def update(self, frame: ArrayLike) -> Estimate:
        """Find the target in the next frame."""
        frame = self._footage.convert(frame, self._box)
        cloud = self.filter.step(frame)
        best = float(self._scores.max())
        if lost := self._monitor.update(best):
            self._frames_lost += 1
        else:
            self._state, self._frames_lost = cloud.mean, 0
            self._box = Box(*self._boxes_of(self._state[None])[0].tolist())
            self._motion.update(self._box)
            self.layout.update(frame, self._box, self._rate)
            self.colours.update(frame, self._box, self._rate)
        steps = ParticleSteps(cloud, self._boxes, self._scores) if self._record else None
        return self.loss_test.estimate(frame, self._box, best, lost, steps)

    def score(self, frame: np.ndarray, boxes: np.ndarray) -> np.ndarray:
        """How well boxes ``(N, 4)`` on a uint8 frame match the target, from −1/3 to 1."""
        contrast = self.colours.contrast(frame, boxes @ self._to_core)
        return (2 * self.layout.similarity(frame, boxes) + contrast) / 3

    def _log_likelihood(self, particles: np.ndarray, frame: np.ndarray) -> np.ndarray:
        self._boxes = self._boxes_of(particles)
        self._scores = self.score(frame, self._boxes)
        return self._sharpness * self._scores  # (11.8)

    def _move(self, particles: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        size = math.sqrt(self._box.width * self._box.height)
        kicks, luck = rng.standard_normal((3, len(particles))), rng.random(len(particles))
        steps = kicks[:2] * (self._noise * size * np.where(luck < _JUMP_SHARE, _JUMP_LENGTH, 1))
        x_y, log_scale = particles.T[:2], particles.T[2]
        x_y += steps + np.array(self._motion.step())[:, None]
        log_scale += _SIZE_NOISE * kicks[2]
        if self._frames_lost:
            # Half stay on the best candidate so far. The rest start afresh, some near, some far.
            reach = min(_SEARCH_SPEED * size * self._frames_lost, self._high[:2].max() / 2)
            x_y[:, 1::2] = self._state[:2, None] + (reach * luck * kicks[:2])[:, 1::2]
            log_scale[:] = self._state[2]
        return np.minimum(np.maximum(particles, self._low), self._high)

    def _boxes_of(self, states: np.ndarray) -> np.ndarray:
        sizes = self._size[:, None] * np.exp(states[:, 2])
        return np.concatenate([states.T[:2] - (sizes - 1) / 2, sizes]).T.copy()
