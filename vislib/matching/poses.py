"""A pose puts the template's point p, measured from its centre, at this point of the image::

    W(p) = c + s R(θ) p        (2.6)

A pose is stored as the row ``(cx, cy, θ, log s)``, with θ in radians. Section 2.7. Keys, "Cubic
convolution interpolation for digital image processing", 1981.
"""

import math
from typing import Any

import numpy as np

from vislib.compiled import compiled, inlined

X, Y, ANGLE, LOG_SCALE = range(4)
# Refinement brings an exact copy well within this many pixels of its place.
_NEAR_THE_GRID = 0.1


def turn(x: Any, y: Any, angle: Any) -> tuple[np.ndarray, np.ndarray]:
    """R(θ) (x, y), for arrays that broadcast. Quarter turns are exact."""
    cos, sin = np.cos(angle).round(14), np.sin(angle).round(14)
    return cos * x - sin * y, sin * x + cos * y


def place(poses: np.ndarray, x: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """(2.6) for poses ``(N, 4)`` and n points, as two arrays ``(N, n)``."""
    cx, cy, angle, log_scale = poses.T[..., None]
    across, down = turn(x, y, angle)
    return cx + np.exp(log_scale) * across, cy + np.exp(log_scale) * down


def centred(count: int, spacing: float = 1.0) -> np.ndarray:
    """The positions of evenly spaced samples, measured from their middle."""
    return (np.arange(count) - (count - 1) / 2) * spacing


def on_the_grid(poses: np.ndarray, size: tuple[int, ...], bounds: np.ndarray) -> np.ndarray:
    """For poses that all but lay pixel on pixel, those that do, so that an exact copy shows.

    `size` is the template's ``(h, w)``, and `bounds` has the lowest and highest θ and log s.
    """
    exact, (h, w) = np.zeros_like(poses), size
    exact[:, ANGLE] = np.rint(poses[:, ANGLE] / (math.pi / 2)) * (math.pi / 2)
    corner = np.column_stack(turn((w - 1) / 2, (h - 1) / 2, exact[:, ANGLE]))
    exact[:, :2] = np.rint(poses[:, :2] + corner) - corner
    radius = math.hypot(h, w) / 2
    near = (np.abs(exact - poses) * [1, 1, radius, radius] < _NEAR_THE_GRID).all(axis=1)
    allowed = np.abs(exact[:, ANGLE:].clip(*bounds.T) - exact[:, ANGLE:]) < 1e-12
    return exact[near & allowed.all(axis=1)]


def upright_windows(
    image: np.ndarray, poses: np.ndarray, size: tuple[int, ...], shape: tuple[int, ...]
) -> np.ndarray:
    """I(W(p)) for a template whose ``(h, w)`` is `size`, as ``(N, *shape, C)``.

    Whatever lies outside the picture is NaN.
    """
    windows = np.empty((len(poses), *shape, image.shape[2]))
    xs, ys = centred(shape[1], size[1] / shape[1]), centred(shape[0], size[0] / shape[0])
    scales = np.exp(poses[:, LOG_SCALE])
    axes = np.column_stack(turn(scales, 0, poses[:, ANGLE])).tolist()
    for window, (x, y), (cos, sin) in zip(windows, poses[:, :2].tolist(), axes, strict=True):
        _read_window(image, x, y, cos, sin, xs, ys, window)
    return windows


@inlined
def _cubic_weights(t: float) -> tuple[float, float, float, float]:
    """The shares of four pixels in a row, at `t` of the way from the second to the third."""
    u = 1 - t
    return (
        -0.5 * t * u * u,
        1 + t * t * (1.5 * t - 2.5),
        1 + u * u * (1.5 * u - 2.5),
        -0.5 * u * t * t,
    )


@compiled
def _read_window(
    image: np.ndarray,
    cx: float,
    cy: float,
    cos: float,
    sin: float,
    xs: np.ndarray,
    ys: np.ndarray,
    window: np.ndarray,
) -> None:
    """Bilinear reading would blur the window, and a turned copy would score less than it should."""
    (H, W, C), pixels = image.shape, image.ravel()
    for i in range(len(ys)):
        for j in range(len(xs)):
            x, y = cx + cos * xs[j] - sin * ys[i], cy + sin * xs[j] + cos * ys[i]
            if not (-0.5 <= x <= W - 0.5 and -0.5 <= y <= H - 0.5):
                for c in range(C):
                    window[i, j, c] = np.nan
                continue
            u, v = math.floor(x), math.floor(y)
            across, down = _cubic_weights(x - u), _cubic_weights(y - v)
            columns, rows = _four(u, W, C), _four(v, H, W * C)
            for c in range(C):
                # Measuring from one of the pixels keeps a plain area exactly plain.
                origin, total = np.float64(pixels[rows[1] + columns[1] + np.uint64(c)]), 0.0
                for m in range(4):
                    line = 0.0
                    for n in range(4):
                        line += across[n] * (pixels[rows[m] + columns[n] + np.uint64(c)] - origin)
                    total += down[m] * line
                window[i, j, c] = origin + total


@inlined
def _four(second: int, count: int, stride: int) -> tuple:
    """Where four pixels in a row are stored. Beyond the border the edge pixel repeats."""
    return (
        np.uint64(max(second - 1, 0) * stride),
        np.uint64(max(second, 0) * stride),
        np.uint64(min(second + 1, count - 1) * stride),
        np.uint64(min(second + 2, count - 1) * stride),
    )
