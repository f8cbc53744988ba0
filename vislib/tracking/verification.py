"""The test of loss that every tracker shares: is the target really in this box?

A tracker that has learnt the background scores it highly, so its own confidence cannot tell. This
test looks at the box afresh, and weighs its `Evidence` e by logistic regression::

    P(off target) = 1 / (1 + exp(−b − w · e))      (12.20)

Section 12.11. ``benchmarks/loss_calibration.py`` fits b and w to the frames of all seven trackers,
and checks that the probability means what it says.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from vislib.compiled import compiled
from vislib.geometry import Box
from vislib.tracking.boxes import finite_box
from vislib.tracking.gaps import Gaps
from vislib.tracking.protocol import Estimate


class Evidence(NamedTuple):
    """What speaks for a box. All but the last are means over the last few frames.

    Attributes
    ----------
    contrast : float
        The mean target posterior (6.8) in the box, less that in a ring round it.
    colours : float
        The Bhattacharyya coefficient (6.2) of the box's colours and the first box's.
    likeness : float
        The correlation coefficient of its brightness with the first box's.
    texture : float
        The logarithm of its brightness's standard deviation, less the first box's.
    inside : float
        The part of it that is in the frame, as a share of the first box's, at most 1.
    holding : float
        1 if the tracker's own `LossMonitor` has stopped it, and otherwise 0.
    """

    contrast: float
    colours: float
    likeness: float
    texture: float
    inside: float
    holding: float


BIAS, WEIGHTS = 10.9, Evidence(-12.0, -4.2, -1.5, -1.3, -7.8, 1.0)
# A box is read at so many places a side, and its ring at so many more beyond each side.
_SIDE, _RING = 16, 4
# Each of red, green and blue falls into one of so many bins.
_BINS = 8
# The newest frame's weight in the evidence, in the target's brightness, and in its colours.
_EVIDENCE_RATE, _LIGHT_RATE, _COLOUR_RATE = 0.3, 0.1, 0.01


class LossTest:
    """Judges the boxes of any tracker. It never steers one. Frames are as `Footage` gives them.

    With the footage's `gaps`, a box that lies mostly on masked pixels is lost.

    Examples
    --------
    >>> import vislib as vl
    >>> scene = vl.data.moving_target(frames=2)
    >>> frame, box = scene.frames[0], Box(*scene.boxes[0])
    >>> test, astray = LossTest(frame, box), box._replace(x=box.x - 60)
    >>> [test.estimate(frame, found, 0.9).lost for found in [box] + 9 * [astray]][::9]
    [False, True]
    """

    def __init__(self, frame: np.ndarray, box: Box, gaps: Gaps | None = None) -> None:
        self._gaps = gaps
        start = _checked(frame, box)
        grey, q, o, spread, brightness, inside = _glance(frame, start, 1.0)
        self._first = grey, q, spread, brightness, max(inside, 1 / _SIDE**2)
        self._recent = q.copy(), o, np.array([brightness])
        self._evidence = np.zeros(len(WEIGHTS))
        _weigh(frame, start, self._first, self._recent, False, 1.0, self._evidence)

    @property
    def evidence(self) -> Evidence:
        """That of the last box."""
        return Evidence(*self._evidence.tolist())

    def estimate(
        self,
        frame: np.ndarray,
        box: Box,
        score: float,
        holding: bool = False,
        steps: Any = None,
        *,
        kind: type[Estimate] = Estimate,
        **more: Any,
    ) -> Any:
        """A tracker's answer for this frame: lost if it is `holding`, or probably off the target.

        `kind` is a subclass of `Estimate` to return, and `more` its further fields.
        """
        known = self._first, self._recent
        doubt = _weigh(frame, _checked(frame, box), *known, holding, _EVIDENCE_RATE, self._evidence)
        if self._gaps and self._gaps.hide(box):
            score, doubt = 0.0, 1.0
        confidence, lost = min(max(score, 0.0), 1.0), holding or doubt > 0.5
        return kind(box, confidence, lost, steps, doubt=doubt, **more)


def _checked(frame: np.ndarray, box: Box) -> tuple[float, ...]:
    """The box as floats. The kernels use it and the pixels as indices, so both must be sound."""
    if getattr(frame, "dtype", None) != np.uint8 or frame.ndim != 3 or not frame.size:
        raise ValueError(f"frame has shape {np.shape(frame)}; give one from vislib.image.to_uint8")
    return finite_box(box)


@compiled
def _weigh(
    frame: np.ndarray,
    box: tuple,
    first: tuple,
    recent: tuple,
    holding: bool,
    rate: float,
    evidence: np.ndarray,
) -> float:
    """Blend this box into `evidence`, learn from it unless lost, and return (12.20)."""
    first_grey, first_q, first_spread, first_brightness, first_inside = first
    q, o, light = recent
    # Light that changes slowly is no evidence of loss, so it is undone.
    grey, p, ring, spread, brightness, inside = _glance(frame, box, first_brightness / light[0])
    contrast = colours = 0.0
    eta = 0.0 if holding or _doubt(evidence) > 0.5 else _COLOUR_RATE
    for u in range(p.size):
        contrast += (p[u] - ring[u]) * q[u] / (q[u] + o[u] + 1e-4)
        colours += math.sqrt(p[u] * first_q[u])
        q[u] += eta * (p[u] - q[u])
        o[u] += eta * (ring[u] - o[u])
    if not holding:
        light[0] += _LIGHT_RATE * (brightness - light[0])

    likeness, texture = (grey * first_grey).sum(), math.log(spread / first_spread)
    new = contrast, colours, likeness, texture, min(inside / first_inside, 1.0)
    for k in range(len(new)):
        evidence[k] += rate * (new[k] - evidence[k])
    evidence[-1] = holding
    return _doubt(evidence)


@compiled
def _doubt(evidence: np.ndarray) -> float:
    log_odds = BIAS
    for k in range(len(WEIGHTS)):
        log_odds += WEIGHTS[k] * evidence[k]
    return 1 / (1 + math.exp(-log_odds))


@compiled
def _glance(frame: np.ndarray, box: tuple, gain: float) -> tuple:
    """A box's pattern of brightness, of length 1; the histograms of it and its ring; the pattern's
    spread and mean, each with a floor of one grey level; and the share that is in the frame."""
    (x, y, width, height), (rows, columns, C) = box, frame.shape
    grey, inside = np.empty((_SIDE, _SIDE)), 0
    p, ring, scale = np.zeros(_BINS**3), np.zeros(_BINS**3), gain * _BINS / 256
    for i in range(-_RING, _SIDE + _RING):
        down = y + (i + 0.5) * height / _SIDE
        row = int(min(max(down, 0), rows - 1))
        for j in range(-_RING, _SIDE + _RING):
            across = x + (j + 0.5) * width / _SIDE
            column, u, total = int(min(max(across, 0), columns - 1)), 0, 0
            for c in 0, C // 2, C - 1:
                value = int(frame[row, column, c])
                u, total = u * _BINS + min(int(value * scale), _BINS - 1), total + value
            if 0 <= i < _SIDE and 0 <= j < _SIDE:
                grey[i, j] = total / 3
                p[u] += 1 / _SIDE**2
                inside += 0 <= across < columns and 0 <= down < rows
            else:
                ring[u] += 1 / ((_SIDE + 2 * _RING) ** 2 - _SIDE**2)
    mean = grey.mean()
    pattern = grey - mean
    length = math.sqrt((pattern * pattern).sum() + 1e-6)
    return pattern / length, p, ring, gain * length / _SIDE + 1, mean + 1, inside / _SIDE**2
