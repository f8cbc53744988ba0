"""The angle of a part that is nearly round, such as a coin or a washer with a notch.

Blurred, it looks the same at every angle, so a coarse search finds its place and nothing more. But
in polar coordinates about its pivot, a turn is a shift along each ring. The sum of the rings'
circular correlations, (2.2), then scores every angle at once, on each finer level.

Section 2.7.
"""

import math

import numpy as np
from scipy import fft

from vislib.image.sampling import sample_at
from vislib.matching.levels import OUTLINE, Pattern, Picture
from vislib.matching.poses import ANGLE, LOG_SCALE, place, turn

# A part is round if turning changes it by less than this share of what a shift as large does.
_ROUND = 0.1
# How many of the best angles are tried.
_RIVALS = 3


def pivot(pattern: Pattern) -> tuple[float, float] | None:
    """The point about which a turn hardly changes the pattern, or None if there is none."""
    H = pattern.hessian
    shifting = H[0, 0] + H[1, 1]
    if shifting == 0:
        return None
    # The shift that best undoes a turn about the centre. A straight edge alone has many.
    dx, dy = shift = -np.linalg.solve(H[:2, :2] + 1e-3 * shifting * np.eye(2), H[:2, ANGLE])
    turning = H[ANGLE, ANGLE] + H[ANGLE, :2] @ shift
    typical = float((pattern.w * pattern.points**2).sum()) / pattern.area
    inside = math.hypot(dx, dy) < pattern.radius
    return (-dy, dx) if inside and turning < _ROUND * shifting / 2 * typical else None


class Rings:
    """A pattern in polar coordinates about its pivot: a row for each radius."""

    def __init__(self, pattern: Pattern, centre: tuple[float, float]) -> None:
        self.centre, self.outline = np.array(centre), pattern.kind == OUTLINE
        rows, columns = pattern.weights.shape
        reach = max(rows, columns, 2) / 2
        radii = np.arange(0.5, reach, dtype=np.float32)[:, None]
        count = fft.next_fast_len(math.ceil(2 * math.pi * reach), real=True)
        self.angles = np.arange(count) * (2 * math.pi / count)
        x, y = turn(radii * pattern.spacing, 0, self.angles)
        self.x, self.y = x + centre[0], y + centre[1]

        u, v = self.x / pattern.spacing, self.y / pattern.spacing
        layers = np.dstack([*pattern.planes, pattern.weights])
        read = sample_at(layers, u + (columns - 1) / 2, v + (rows - 1) / 2)
        inside = (abs(u) < columns / 2) & (abs(v) < rows / 2)
        T, w = read[..., :-1], read[..., -1:] * inside[..., None]
        means = (w * T).sum(axis=1, keepdims=True) / np.maximum(w.sum(axis=1, keepdims=True), 1e-9)
        # An outer ring stands for more pixels than an inner one.
        self.spectra = fft.rfft(w * (T - means) * radii[..., None], axis=1).conj()

    def best_turns(self, picture: Picture, pose: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """The pose, turned about the pivot to the few angles within `bounds` that fit best."""
        x, y = np.reshape(place(pose[None], self.x.ravel(), self.y.ravel()), (2, *self.x.shape))
        (left, top), image = picture.origin, np.moveaxis(picture.planes, 0, 2)
        window = sample_at(image, (x - left) / picture.zoom, (y - top) / picture.zoom)
        spectra = fft.rfft(window, axis=1)
        products = fft.irfft((spectra * self.spectra).sum(axis=0), len(self.angles), axis=0)
        scores = (products**2 if self.outline else products).sum(axis=1)

        angles = pose[ANGLE] + self.angles
        if np.isfinite(bounds[0]):
            angles = bounds[0] + (angles - bounds[0]) % (2 * math.pi)
            scores[angles > bounds[1]] = -np.inf
        peaks = np.flatnonzero((scores > np.roll(scores, 1)) & (scores >= np.roll(scores, -1)))
        poses = np.tile(pose, (min(len(peaks), _RIVALS), 1))
        poses[:, ANGLE] = angles[peaks[np.argsort(-scores[peaks])[:_RIVALS]]]
        x, y = self.centre * math.exp(pose[LOG_SCALE])
        poses[:, :2] += turn(x, y, pose[ANGLE]) - np.column_stack(turn(x, y, poses[:, ANGLE]))
        return poses
