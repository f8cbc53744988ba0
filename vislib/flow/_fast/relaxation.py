"""Successive over-relaxation (SOR) of the weighted Euler-Lagrange equations.

Each pixel's vector v, with its four neighbours vₙ and the stiffness wₙ of the link to each, obeys::

    (M + Σ wₙ Id) v = b + Σ wₙ vₙ

Pixels are coloured like a chessboard. Those of one colour depend only on the other, so they can be
solved in any order, and threads give the same result.
"""

from functools import partial

import numpy as np

from vislib.compiled import compiled
from vislib.parallel import in_strips

# Each vector goes this many times as far as its equation asks. It converges below 2.
_OVERSHOOT = np.float32(1.8)
# A pull of this share of trace(M) to where the vector was keeps the matrix invertible in float32.
_ROUNDING, _LEAST = np.float32(1e-5), np.float32(1e-9)


def relax(
    tensor: np.ndarray,
    trust: np.ndarray,
    stiffness: np.ndarray,
    start: np.ndarray,
    field: np.ndarray,
    sweeps: int,
) -> np.ndarray:
    """The ``(2, H, W)`` field after so many sweeps.

    `tensor` is the motion tensor at the field `start`, and `trust` each pixel's weight for it.
    `stiffness` is that of each pixel's links to the right and down.
    """
    _, height, width = field.shape
    padded, links = _with_rim(field), _with_rim(stiffness)
    links[0, :, -2] = links[1, -2] = 0  # Nothing pulls from outside.
    system = np.empty((5, height, width), np.float32)
    in_strips(partial(_invert, tensor, trust, links, start, system), height, size=field.size)
    for colour in (0, 1) * sweeps:
        in_strips(partial(_sweep, system, links, padded, colour), height, size=field.size)
    return padded[:, 1:-1, 1:-1].copy()


def _with_rim(planes: np.ndarray) -> np.ndarray:
    padded = np.zeros((2, planes.shape[-2] + 2, planes.shape[-1] + 2), np.float32)
    padded[:, 1:-1, 1:-1] = planes
    return padded


@compiled
def _invert(
    tensor: np.ndarray,
    trust: np.ndarray,
    links: np.ndarray,
    field: np.ndarray,
    system: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Fill `system` with the three entries of each pixel's inverse matrix, and the two of b."""
    width = trust.shape[1]
    pull = np.empty(width, np.float32)
    for i in range(start, stop):
        w, u, v = trust[i], field[0, i], field[1, i]
        xx, xy, yy = tensor[0, i], tensor[1, i], tensor[3, i]
        across, up, down, total = links[0, i + 1], links[1, i], links[1, i + 1], system[0, i]
        for j in range(width):
            pull[j] = _ROUNDING * w[j] * (xx[j] + yy[j]) + _LEAST
        for j in range(width):
            total[j] = across[j] + across[j + 1] + up[j + 1] + down[j + 1] + pull[j]
        for c in range(2):
            first, second, t = tensor[c, i], tensor[1 + 2 * c, i], tensor[2 + 2 * c, i]
            b, own = system[3 + c, i], field[c, i]
            for j in range(width):
                b[j] = w[j] * (first[j] * u[j] + second[j] * v[j] - t[j]) + pull[j] * own[j]
        p, q, r = system[0, i], system[1, i], system[2, i]
        for j in range(width):
            a, e, d = w[j] * xx[j] + p[j], w[j] * xy[j], w[j] * yy[j] + p[j]
            scale = np.float32(1) / (a * d - e * e)
            p[j], q[j], r[j] = d * scale, -e * scale, a * scale


@compiled
def _sweep(
    system: np.ndarray, links: np.ndarray, field: np.ndarray, colour: int, start: int, stop: int
) -> None:
    """Whole rows are worked out, so that the loops vectorise, and every other answer is kept."""
    width = system.shape[2]
    sums, share = np.empty((2, width), np.float32), np.zeros(width + 1, np.float32)
    share[::2] = _OVERSHOOT
    for i in range(start, stop):
        for c in range(2):
            for j in range(width):
                sums[c, j] = (
                    system[3 + c, i, j]
                    + links[0, i + 1, j] * field[c, i + 1, j]
                    + links[0, i + 1, j + 1] * field[c, i + 1, j + 2]
                    + links[1, i, j + 1] * field[c, i, j + 1]
                    + links[1, i + 1, j + 1] * field[c, i + 2, j + 1]
                )
        parity = (i + colour) & 1
        for c in range(2):
            for j in range(width):
                solved = system[c, i, j] * sums[0, j] + system[c + 1, i, j] * sums[1, j]
                field[c, i + 1, j + 1] += share[j + parity] * (solved - field[c, i + 1, j + 1])
