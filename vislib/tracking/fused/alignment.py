"""How much the target has grown and turned since the last frame, by Lucas-Kanade alignment.

With T the last view and I this one, Gauss-Newton minimises a robust sum over the target::

    Σ (I(x + d + s x + θ x⊥) − a T(x) − b)²      (12.16)

over the shift d, growth s, turn θ, gain a and offset b. Here x⊥ is x turned by a right angle.

Section 12.9. Baker and Matthews, "Lucas-Kanade 20 years on", 2004, for the inverse compositional
form, in which the Jacobian comes from T and is computed once.
"""

import math

import numpy as np

from vislib.geometry import Box
from vislib.tracking.fused.view import Pose, view

# Samples along the target's mean side, and Gauss-Newton steps.
_SIDE, _STEPS = 28, 3
# σ of the window, in widths and heights. It keeps the background in the corners from voting.
_WINDOW = 0.3
# The linearisation holds for a step of about this share of the target's size.
_LONGEST_STEP = 0.15
# An alignment that leaves this share of T's variance unexplained is trusted by half.
_HALF_TRUSTED = 0.05
# The turn back towards the first frame's angle, as a share of the angle: always, and when the
# alignment is not trusted. Each frame's error would otherwise add up for ever.
_SPRING, _DOUBTING_SPRING = 0.003, 0.08


class Alignment:
    """Keeps a small grey view of the target, and aligns the next frame's with it."""

    def __init__(self, frame: np.ndarray, pose: Pose) -> None:
        columns, rows = (min(max(round(_SIDE * n / pose.side), 8), 4 * _SIDE) for n in pose[2:4])
        self._target, self._shape = Box(1, 1, columns, rows), (rows + 2, columns + 2)
        v, u = np.mgrid[:rows, :columns].reshape(2, -1).astype(np.float32)
        self._u, self._v = (u - u.mean()) / columns, (v - v.mean()) / rows
        self._window = np.exp(-0.5 * (self._u**2 + self._v**2) / _WINDOW**2)
        self.remember(frame, pose)

    def remember(self, frame: np.ndarray, pose: Pose) -> None:
        """Take this view as T."""
        self._last, self._aspect = self._grey(frame, pose), pose.width / pose.height

    def change(self, frame: np.ndarray, pose: Pose) -> tuple[float, float]:
        """The growth factor and the turn for `pose`, each only as far as the fit is trusted."""
        J, T = self._jacobian()
        window, weights, aligned = self._window, self._window, pose
        for _ in range(_STEPS):
            I = self._grey(frame, aligned)[1:-1, 1:-1].ravel()
            error = I - I.mean() - T
            # T's noise is in the error too. Against T alone it would pass for a loss of gain, which
            # on a round blob passes for a change of size. The mean of both views has no such bias.
            J[4] = T + error / 2
            weighted = J * weights
            A = (weighted @ J.T).astype(float)
            # Damping keeps a plain target, which says nothing of its angle, from turning.
            p = np.linalg.solve(A + np.diag(1e-3 * np.diag(A) + 1), weighted @ error)
            du, dv, s, theta = np.clip(p[:4], -_LONGEST_STEP, _LONGEST_STEP).tolist()
            aligned = aligned.moved(-du, -dv).changed(math.exp(-s), -theta)
            squares = (error - p.astype(np.float32) @ J) ** 2
            residual = float(window @ squares)
            weights = window / (1 + squares * (window.sum() / (2 * residual + 1e-6)))  # Cauchy's.
        unexplained = residual / (float(window @ T**2) + 1e-6)
        trust = 1 / (1 + (unexplained / _HALF_TRUSTED) ** 2)  # (12.17)
        back = (_SPRING + _DOUBTING_SPRING * (1 - trust)) * pose.angle
        return (aligned.width / pose.width) ** trust, trust * (aligned.angle - pose.angle) - back

    def _jacobian(self) -> tuple[np.ndarray, np.ndarray]:
        """How T changes with d, s, θ, a and b, a row for each; and T less its mean."""
        last, u, v, k = self._last, self._u, self._v, self._aspect
        T_u = (last[1:-1, 2:] - last[1:-1, :-2]).ravel() * (self._target.width / 2)
        T_v = (last[2:, 1:-1] - last[:-2, 1:-1]).ravel() * (self._target.height / 2)
        T = last[1:-1, 1:-1].ravel()
        T = T - T.mean()
        growing, turning = T_u * u + T_v * v, T_v * u * k - T_u * v / k
        return np.array([T_u, T_v, growing, turning, T, np.ones_like(T)]), T

    def _grey(self, frame: np.ndarray, pose: Pose) -> np.ndarray:
        pixels = view(frame, pose, self._target, self._shape)
        return pixels @ np.full(pixels.shape[2], 1 / pixels.shape[2], np.float32)
