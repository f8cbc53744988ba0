"""Climbing the Bhattacharyya coefficient within one frame, by mean-shift steps."""

import math
from typing import NamedTuple

import numpy as np

from vislib.compiled import compiled
from vislib.density._fast.votes import bandwidth, box_grid, kernel_weights, look_up, vote
from vislib.density.kernels import g
from vislib.geometry import Box
from vislib.tracking.colour_model import ColourModel


class Candidate(NamedTuple):
    """A window's centre, its similarity ρ, its histogram p, and the step that it proposes."""

    x: float
    y: float
    rho: float
    histogram: np.ndarray
    dx: float
    dy: float


def climb(
    frame: np.ndarray,
    window: Box,
    q: np.ndarray,
    model: ColourModel,
    *,
    balanced: bool,
    tolerance: float,
    steps: int = 20,
) -> list[Candidate]:
    """The windows that mean shift visits, from `window` to a peak of ρ. ρ never falls on the way.

    `q` is the histogram to look for, and `model` says how a window's pixels vote. The climb ends
    with the first step that is shorter than `tolerance`.
    """
    fixed = frame, *window[2:], q, model.bins, model.kind, model.soft, model.grid, balanced
    path = [Candidate(*_examine(*window.centre, *fixed))]
    for _ in range(steps):
        x, y, rho, _, dx, dy = path[-1]
        there = Candidate(*_examine(x + dx, y + dy, *fixed))
        # The Taylor expansion holds for small steps only, so halve one that lowers ρ.
        while there.rho < rho and math.hypot(dx, dy) >= tolerance:
            dx, dy = dx / 2, dy / 2
            there = Candidate(*_examine(x + dx, y + dy, *fixed))
        if there.rho >= rho:
            path.append(there)
        if math.hypot(dx, dy) < tolerance:
            break
    return path


def repeatability(frame: np.ndarray, box: Box, model: ColourModel) -> float:
    """ρ between the even and the odd columns of a box: what another look at it might score.

    A histogram matches itself perfectly, noise and all, so that says nothing about the next frame.
    """
    xs, ys = box_grid(frame, model.grid, *box)
    even, odd = (
        vote(frame, half, ys, kernel_weights(model.kind, half, ys, *box), model.bins, model.soft)
        for half in (xs[::2].copy(), xs[1::2].copy())
    )
    return float(np.sqrt(even * odd).sum()) or 1.0


@compiled
def _examine(
    cx: float,
    cy: float,
    frame: np.ndarray,
    width: float,
    height: float,
    q: np.ndarray,
    bins: int,
    kind: int,
    soft: bool,
    grid: int,
    balanced: bool,
) -> tuple[float, float, float, np.ndarray, float, float]:
    x, y = cx - (width - 1) / 2, cy - (height - 1) / 2
    xs, ys = box_grid(frame, grid, x, y, width, height)
    p = vote(frame, xs, ys, kernel_weights(kind, xs, ys, x, y, width, height), bins, soft)

    ratio, rho = np.empty(q.size), 0.0
    for u in range(q.size):
        # Single precision is twice as quick here, and no pixel reads a bin in which p is 0.
        ratio[u] = np.sqrt(np.float32(q[u]) / np.float32(p[u] + 1e-20))  # √(q_u / p_u)
        rho += p[u] * ratio[u]  # ρ = Σ √(p_u q_u)
    w = look_up(frame, xs, ys, ratio, bins, soft)

    # A window that the border or the grid makes lopsided would pull even with equal weights.
    # Taking off ρ, which is the mean weight, leaves only the pull of the colours.
    mean_weight = rho if balanced else 0.0
    hx, hy = bandwidth(kind, width), bandwidth(kind, height)
    total = pull_x = pull_y = 0.0
    for i in range(ys.size):
        for j in range(xs.size):
            dx, dy = xs[j] - cx, ys[i] - cy
            slope = g(kind, (dx / hx) ** 2 + (dy / hy) ** 2)
            total += w[i, j] * slope
            pull_x += (w[i, j] - mean_weight) * slope * dx
            pull_y += (w[i, j] - mean_weight) * slope * dy
    if total == 0:  # No colour is shared, so nothing says which way to go.
        return cx, cy, 0.0, p, 0.0, 0.0
    return cx, cy, min(rho, 1.0), p, pull_x / total, pull_y / total  # m = Σ w g (xᵢ − y) / Σ w g
