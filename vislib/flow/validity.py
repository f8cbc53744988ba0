"""Where a dense field can be trusted: the solver's own test, put to every window."""

import numpy as np

from vislib.compiled import compiled, inlined
from vislib.flow._fast.filters import PerAxis, fill, window_mean
from vislib.flow._fast.grids import Grid
from vislib.flow._fast.warping import warp
from vislib.flow.lucas_kanade import eigenvalues_2d, eigenvalues_3d, is_reliable

# A factor on the largest eigenvalue, a factor on the misfit, and a floor that is added to it.
Limits = tuple[float, float, float]

# A wide window is seldom matched by chance, so it is allowed this many times the doubt.
_WIDE_TOLERANCE = 1.5
# At half size noise is weaker, so the test for an edge can be this many times as strict.
HALF_SIZE_STRICTNESS = 3.0
# The share of a window that must have data. A handful of equations can always be satisfied.
_LEAST_DATA = 0.1


def reliable_cells(
    sums: np.ndarray, field: np.ndarray, grid: Grid, floor: float, *, widely: bool
) -> np.ndarray:
    """`is_reliable` for each cell's vector, in its window or in one about twice as wide.

    `floor` is added to each misfit, so that rounding errors in a flat area do not pass for texture.
    """
    if widely:
        return _judge(window_mean(sums, grid.radius), field, (1.0, _WIDE_TOLERANCE**-2, floor))
    return _judge(sums, field, (1.0, 1.0, floor))


def textured_cells(sums: np.ndarray, field: np.ndarray, grid: Grid, finer: Grid) -> np.ndarray:
    """For each cell of `finer`, whether the half-size level shows more than an edge there.

    At full size the steps of a jagged edge look like corners. Halving blurs them away.
    """
    flags = _judge(window_mean(sums, grid.radius), field, (HALF_SIZE_STRICTNESS, 0.0, 0.0))
    return on_finer_grid(flags, grid, finer)


def cells_with_data(
    first: np.ndarray, second: np.ndarray, field: np.ndarray, grid: Grid, *, widely: bool
) -> np.ndarray:
    """Whether enough of each cell's window lies outside the holes of both pictures."""
    known = ~np.isnan(first + warp(second, field, grid.cell))
    known = known[:: grid.cell[0], :: grid.cell[1], :: grid.cell[2]]
    share = window_mean(known.astype(np.float32), grid.radius)
    return (window_mean(share, grid.radius) if widely else share)[..., 0] > _LEAST_DATA


def doubt_under(limit: float, sums: np.ndarray, field: np.ndarray) -> np.ndarray:
    """`is_reliable` for each cell, with another limit on the doubt, in the level's pixels."""
    return _judge(sums, field, (1.0, limit**-2, 0.0))


def positive_definite(sums: np.ndarray) -> np.ndarray:
    """Whether each half-size cell's tensor is positive in every direction, and is no edge's."""
    still = np.zeros((*sums.shape[:3], 2 if sums.shape[3] == 6 else 3), np.float32)
    return _judge(sums, still, (HALF_SIZE_STRICTNESS, 0.0, 0.0))


def on_finer_grid(flags: np.ndarray, grid: Grid, finer: Grid) -> np.ndarray:
    """Each cell of `finer` takes the flag of the cell of `grid` that it lies in."""
    for axis in (2, 1, 0):
        cells_in_one = grid.scale[axis] * grid.cell[axis] // finer.cell[axis]
        flags = flags.take(np.arange(finer.shape[axis]) // cells_in_one, axis)
    return flags


def valid_pixels(reliable: np.ndarray, cell: PerAxis, vectors: np.ndarray) -> np.ndarray:
    """A pixel is valid if its cell is reliable and its vector ends inside the picture."""
    return fill(vectors.shape[:3], _valid, reliable, cell, vectors, dtype=bool)


def _judge(sums: np.ndarray, field: np.ndarray, limits: Limits) -> np.ndarray:
    kernel = _judge_picture if field.shape[3] == 2 else _judge_volume
    return fill(field.shape[:3], kernel, sums, field, limits, dtype=bool)


@inlined
def _passes(largest: float, smallest: float, misfit: float, limits: Limits) -> bool:
    return is_reliable(limits[0] * largest, smallest, limits[1] * (max(misfit, 0.0) + limits[2]))


@compiled
def _judge_picture(
    sums: np.ndarray, field: np.ndarray, limits: Limits, out: np.ndarray, start: int, stop: int
) -> None:
    for i in range(start, stop):
        for j in range(out.shape[2]):
            xx, xy, yy = sums[0, i, j, 0], sums[0, i, j, 1], sums[0, i, j, 3]
            xt, yt, tt = sums[0, i, j, 2], sums[0, i, j, 4], sums[0, i, j, 5]
            x, y = field[0, i, j, 0], field[0, i, j, 1]
            misfit = x * (xx * x + 2 * (xy * y + xt)) + y * (yy * y + 2 * yt) + tt  # ‖A v + b‖²
            largest, smallest = eigenvalues_2d(xx, xy, yy)
            out[0, i, j] = _passes(largest, smallest, misfit, limits)


@compiled
def _judge_volume(
    sums: np.ndarray, field: np.ndarray, limits: Limits, out: np.ndarray, start: int, stop: int
) -> None:
    for row in range(start, stop):
        k, i = row // out.shape[1], row % out.shape[1]
        s, v = sums[k, i], field[k, i]
        for j in range(len(v)):
            xx, xy, xz, yy, yz, zz = s[j, 0], s[j, 1], s[j, 2], s[j, 4], s[j, 5], s[j, 7]
            x, y, z = v[j, 0], v[j, 1], v[j, 2]
            misfit = x * (xx * x + 2 * (xy * y + xz * z + s[j, 3])) + s[j, 9]
            misfit += y * (yy * y + 2 * (yz * z + s[j, 6])) + z * (zz * z + 2 * s[j, 8])
            largest, _, smallest = eigenvalues_3d(xx, xy, xz, yy, yz, zz)
            out[k, i, j] = _passes(largest, smallest, misfit, limits)


@compiled
def _valid(
    reliable: np.ndarray, cell: PerAxis, v: np.ndarray, out: np.ndarray, start: int, stop: int
) -> None:
    depth, height, width = out.shape
    shift = np.uint64(cell[2] - 1)
    for row in range(start, stop):
        z, y = row // height, row % height
        k, i = z // cell[0], y // cell[1]
        for x in range(np.uint64(width)):
            out[z, y, x] = (
                reliable[k, i, x >> shift]
                and _inside(np.int64(x), v[z, y, x, 0], width)
                and _inside(y, v[z, y, x, 1], height)
                and (v.shape[3] == 2 or _inside(z, v[z, y, x, 2], depth))
            )


@compiled
def _inside(position: int, move: float, size: int) -> np.bool_:
    return abs(np.float32(position - (size - 1) / 2) + move) <= np.float32(size / 2)
