"""Lucas-Kanade for separate windows in a volume, allowing for gain and offset as `patches` does."""

import math

import numpy as np

from vislib.compiled import compiled, inlined
from vislib.flow.lucas_kanade import LEAST_EIGENVALUE_RATIO, eigenvalues_3d, solve_3d
from vislib.image.sampling import bilinear

# The rows of a window's samples: the template's three slopes, the template, and the other window.
_T, _J = 3, 4
# The share of a window's weight that must have data. In a corner of the volume it has an eighth.
_LEAST_DATA = 0.1
u, f32 = np.uint64, np.float32


def cube_weights(window: int, sigma: float) -> np.ndarray:
    """Gaussian weights that sum to 1, with a rim of zeros that serves the slopes."""
    line = np.pad(np.exp(-0.5 * ((np.arange(window) - window // 2) / sigma) ** 2), 1)
    return (np.multiply.outer(np.outer(line, line), line) / line.sum() ** 3).astype(f32)


@compiled
def align_cubes(
    first: np.ndarray, second: np.ndarray, points: np.ndarray, motion: np.ndarray, settings: tuple
) -> np.ndarray:
    """Improve each `motion` in place. Returns correlations: NaN if a window fixes no motion."""
    weights, tolerance, iterations = settings
    side, rho = len(weights), np.empty(len(points))
    e, centred = np.zeros((5, weights.size), f32), np.zeros((6, weights.size), f32)
    C, T, v = np.empty((5, 5)), e[_T], motion
    for p in range(len(points)):
        x, y, z = points[p, 0], points[p, 1], points[p, 2]
        _sample(first, x, y, z, side, T)
        for axis in range(3):
            step, slope = side**axis, e[axis]
            for k in range(T.size - 2 * step):
                slope[u(k + step)] = f32(0.5) * (T[u(k + 2 * step)] - T[k])
        for _ in range(iterations):
            rho[p] = np.nan
            _sample(second, x + v[p, 0], y + v[p, 1], z + v[p, 2], side, e[_J])
            if not _covariance(e, weights.ravel(), centred, C) or not C[_T, _T] * C[_J, _J] > 0:
                break
            for a in range(3):  # Take from the slopes what a change of gain could explain.
                for b in (0, 1, 2, _J):
                    C[a, b] -= C[a, _T] * C[b, _T] / C[_T, _T]
            M = C[0, 0], C[0, 1], C[0, 2], C[1, 1], C[1, 2], C[2, 2]
            largest, _, smallest = eigenvalues_3d(M[0], M[1], M[2], M[3], M[4], M[5])
            if not smallest > LEAST_EIGENVALUE_RATIO * largest:
                break
            gain = math.sqrt(C[_T, _T] / C[_J, _J])
            rho[p] = gain * C[_T, _J] / C[_T, _T]
            xt, yt, zt = gain * C[0, _J], gain * C[1, _J], gain * C[2, _J]
            dx, dy, dz = solve_3d(M[0], M[1], M[2], M[3], M[4], M[5], xt, yt, zt, 0.0)  # (9.3)
            v[p, 0], v[p, 1], v[p, 2] = v[p, 0] + dx, v[p, 1] + dy, v[p, 2] + dz
            if dx * dx + dy * dy + dz * dz < tolerance * tolerance:
                break
    return rho


@compiled
def _sample(volume: np.ndarray, x: float, y: float, z: float, side: int, out: np.ndarray) -> None:
    """The cube round ``(x, y, z)`` by linear interpolation, and NaN outside the volume."""
    (depth, height, width), voxels = volume.shape, volume.ravel()
    left, top, front = (
        math.floor(x) - side // 2,
        math.floor(y) - side // 2,
        math.floor(z) - side // 2,
    )
    a, b, c = f32(x % 1), f32(y % 1), f32(z % 1)
    out.fill(np.nan)
    for k in range(max(-front, 0), min(depth - 1 - front, side)):
        for i in range(max(-top, 0), min(height - 1 - top, side)):
            row, start = ((front + k) * height + top + i) * width + left, (k * side + i) * side
            for j in range(max(-left, 0), min(width - 1 - left, side)):
                near = bilinear(voxels, u(row + j), u(1), u(width), a, b)
                far = bilinear(voxels, u(row + j + height * width), u(1), u(width), a, b)
                out[u(start + j)] = near + c * (far - near)


@inlined
def _covariance(e: np.ndarray, weights: np.ndarray, centred: np.ndarray, C: np.ndarray) -> bool:
    """Fill `C` for the rows of `e`, leaving out NaN. Returns whether enough samples are left."""
    w, total = centred[5], f32(0)
    for k in range(w.size):
        known = not math.isnan(e[0, k] + e[1, k] + e[2, k] + e[_T, k] + e[_J, k])
        w[k] = weights[k] if known else f32(0)
        total += w[k]
    for a in range(5):
        mean = f32(0)
        for k in range(w.size):
            centred[a, k] = e[a, k] if w[k] > 0 else f32(0)
            mean += w[k] * centred[a, k]
        mean /= total
        for k in range(w.size):
            centred[a, k] -= mean
        for b in range(a + 1):
            product = f32(0)
            for k in range(w.size):
                product += w[k] * centred[a, k] * centred[b, k]
            C[a, b] = C[b, a] = product
    return bool(total > _LEAST_DATA)
