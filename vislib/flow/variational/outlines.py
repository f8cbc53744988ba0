"""What to do at the outline of a moving thing, where pixels are covered and smoothness fails.

A pixel that is seen in both frames comes home by the backward field w::

    |v(p) + w(p + v(p))| < 1 pixel

Any other takes its motion from pixels that pass, and that look like the same surface. Near a
jump, each component becomes a weighted median, where c is the difference in colour::

    vᵢ ← argmin Σⱼ visibleⱼ |v − vⱼ| / (1 + cᵢⱼ²)²        (16.15)

Section 16.8. Revaud, Weinzaepfel, Harchaoui and Schmid, "EpicFlow", 2015, fill by geodesic
distance. The weighted median is the non-local term of Sun, Roth and Black, "Secrets of optical
flow estimation and their principles", 2010.
"""

import numpy as np

from vislib.flow._fast.filters import window_mean
from vislib.flow._fast.geodesic import spread_nearest
from vislib.flow._fast.weighted_median import weighted_median
from vislib.flow.variational.levels import Level, differences

# The length of a step over plain ground. Crossing a typical slope adds 1.
_PLAIN_STEP = 0.1
# An outline is where neighbouring vectors differ by this many pixels, and this many round it.
_JUMP, _MARGIN = 0.3, 2
# In mean slopes: a neighbour whose colour differs by this has a quarter of the say.
_OTHER_COLOUR = 1.5
# A covered pixel keeps a little say, for windows that hold no other kind.
_COVERED = 0.01


def consistent(level: Level, field: np.ndarray, opposite: np.ndarray) -> np.ndarray:
    """The forward-backward check. A pixel that is masked or leaves the picture fails."""
    back, seen = level.warp(opposite, field)
    return (((field + back) ** 2).sum(axis=0) < 1) & (seen > 0)


def fill_from_alike(field: np.ndarray, good: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Every other pixel takes the vector of the good one that it reaches over the fewest edges."""
    steps = np.sqrt([(d**2).mean(axis=0) for d in differences(colours)]) + _PLAIN_STEP
    return spread_nearest(field, good, steps)


def sharpen_outlines(field: np.ndarray, visible: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Near a jump in the field, take the median of the visible neighbours of a like colour."""
    jumps = abs(differences(field)).sum(axis=(0, 1)) > _JUMP
    near = window_mean(jumps.astype(np.float32)[None, ..., None], (0, _MARGIN, _MARGIN)) > 0
    guide = colours / (_OTHER_COLOUR * len(colours) ** 0.5)
    return weighted_median(field, guide, visible + np.float32(_COVERED), near)
