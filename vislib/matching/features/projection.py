"""The homography as a map of the plane: applying it, and fitting it by least squares."""

import math
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import as_points, real_array, require_finite
from vislib.compiled import compiled, inlined


def apply_homography(homography: ArrayLike, points: ArrayLike) -> np.ndarray:
    """Where `homography` sends ``(N, 2)`` points: ``(u, v, w) = H (x, y, 1)``, then ``(u, v) / w``.

    >>> apply_homography([[1, 0, 0], [0, 1, 0], [0.01, 0, 1]], [(100, 50)])
    array([[50., 25.]])
    """
    H = real_array(homography, "homography").astype(float)
    if H.shape != (3, 3):
        raise ValueError(f"homography has shape {H.shape}; give a 3×3 matrix")
    require_finite(H, "homography")
    points = as_points(points)
    moved = np.empty_like(points)
    _project_all(np.ascontiguousarray(H), points, moved)
    return moved


class Projection:
    """A homography in the form that scikit-image's RANSAC wants. The points are not checked."""

    def __init__(self, H: np.ndarray) -> None:
        self.H = H

    @classmethod
    def from_estimate(cls, p: np.ndarray, q: np.ndarray, weights: np.ndarray | None = None) -> Self:
        """The unit vector h that minimises ``‖A h‖``, in coordinates of about size 1."""
        weights = np.ones(len(p)) if weights is None else weights
        A, T = np.zeros((2 * len(p), 9)), np.zeros((2, 3, 3))
        _equations(p, q, weights, A, T)
        h = np.linalg.eigh(A.T @ A).eigenvectors[:, 0]
        return cls(T[1] @ h.reshape(3, 3) @ T[0])

    def residuals(self, p: np.ndarray, q: np.ndarray) -> np.ndarray:
        """How far each point of `p` lands from its partner in `q`."""
        errors = np.empty(len(p))
        _transfer_errors(self.H, p, q, errors)
        return errors

    def closeness(self, p: np.ndarray, q: np.ndarray, reach: float) -> np.ndarray:
        """``1 − (residual / reach)²``, and 0 beyond `reach`."""
        return 1 - np.minimum(self.residuals(p, q) / reach, 1) ** 2

    def refined(self, p: np.ndarray, q: np.ndarray, reaches: np.ndarray) -> Self:
        """Fit again once for each reach, counting a match less the worse it fits so far."""
        model = self
        for reach in reaches:
            weights = model.closeness(p, q, reach) ** 2  # Tukey's biweight
            if np.count_nonzero(weights) > 4:
                model = self.from_estimate(p, q, weights)
        return model


@compiled
def turns_agree(p: np.ndarray, q: np.ndarray) -> bool:
    """Whether each triangle of four points turns the same way in both pictures, left or right."""
    for i in range(4):
        j, k = (i + 1) % 4, (i + 2) % 4
        if _turn(p, i, j, k) * _turn(q, i, j, k) <= 0:
            return False
    return True


@inlined
def _turn(p: np.ndarray, i: int, j: int, k: int) -> float:
    return (p[j, 0] - p[i, 0]) * (p[k, 1] - p[i, 1]) - (p[j, 1] - p[i, 1]) * (p[k, 0] - p[i, 0])


@compiled
def _equations(p: np.ndarray, q: np.ndarray, w: np.ndarray, A: np.ndarray, T: np.ndarray) -> None:
    """Fill two rows of `A` a match. ``T[0]`` normalises `p`, and ``T[1]`` undoes that for `q`."""
    px, py, ps = _centre_and_spread(p, w)
    qx, qy, qs = _centre_and_spread(q, w)
    T[0, 0, 0], T[0, 1, 1], T[0, 0, 2], T[0, 1, 2], T[0, 2, 2] = 1.0, 1.0, -px, -py, ps
    T[1, 0, 0], T[1, 1, 1], T[1, 0, 2], T[1, 1, 2], T[1, 2, 2] = qs, qs, qx, qy, 1.0
    for i in range(len(p)):
        u, v, root = (q[i, 0] - qx) / qs, (q[i, 1] - qy) / qs, math.sqrt(w[i])
        for k, x in enumerate(((p[i, 0] - px) / ps, (p[i, 1] - py) / ps, 1.0)):
            A[2 * i, k], A[2 * i, 6 + k] = root * x, -root * u * x  # h₁·x − u h₃·x = 0
            A[2 * i + 1, 3 + k], A[2 * i + 1, 6 + k] = root * x, -root * v * x  # h₂·x − v h₃·x = 0


@compiled
def _centre_and_spread(p: np.ndarray, w: np.ndarray) -> tuple[float, float, float]:
    x = y = total = spread = 0.0
    for i in range(len(p)):
        x, y, total = x + w[i] * p[i, 0], y + w[i] * p[i, 1], total + w[i]
    x, y = x / total, y / total
    for i in range(len(p)):
        spread += w[i] * ((p[i, 0] - x) ** 2 + (p[i, 1] - y) ** 2)
    return x, y, math.sqrt(spread / total) if spread > 0 else 1.0


@inlined
def _project(H: np.ndarray, x: float, y: float) -> tuple[float, float]:
    w = H[2, 0] * x + H[2, 1] * y + H[2, 2]
    return (H[0, 0] * x + H[0, 1] * y + H[0, 2]) / w, (H[1, 0] * x + H[1, 1] * y + H[1, 2]) / w


@compiled
def _project_all(H: np.ndarray, points: np.ndarray, moved: np.ndarray) -> None:
    for i in range(len(points)):
        moved[i, 0], moved[i, 1] = _project(H, points[i, 0], points[i, 1])


@compiled
def _transfer_errors(H: np.ndarray, p: np.ndarray, q: np.ndarray, errors: np.ndarray) -> None:
    for i in range(len(p)):
        x, y = _project(H, p[i, 0], p[i, 1])
        error = math.sqrt((x - q[i, 0]) ** 2 + (y - q[i, 1]) ** 2)
        errors[i] = error if error < 1e100 else 1e100  # A point on the horizon gives NaN.
