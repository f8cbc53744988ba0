"""The short shifts under which a small patch looks like itself, on one pyramid level."""

import numpy as np
from scipy import ndimage

from vislib.compiled import compiled

# The patch's side, and the longest shift along an axis. Longer repeats show on a coarser level.
_PATCH, _REACH = 8, 7
# The map of costs has a rim round the shifts, of which only those with y ≥ 0 are needed.
_COLUMNS, _ROWS = 2 * _REACH + 2 + _PATCH, _REACH + 3
# Costs, where 1 is that of unrelated patches. A repeat is under the first even if it is half a
# pixel out. Half-way to it the cost is over the second, as it is not along an edge.
_ALIKE, _UNLIKE = 0.3, 0.6
# The side of a patch that may be a cube, and the share of it that must have data at a shift.
_CUBE, _LEAST_OVERLAP = 6, 0.3
u, f32 = np.uint64, np.float32


@compiled
def short_repeats(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Rows of ``(index of the point, dx, dy)``: the local minima of the SSD near each point."""
    height, width = image.shape
    area, cost = np.zeros((_ROWS + _PATCH) * _COLUMNS, f32), np.zeros(_ROWS * _COLUMNS, f32)
    out, count, origin = np.zeros((len(points) * 32, 3)), 0, _COLUMNS + _REACH + 1
    if width < _COLUMNS or height < _ROWS + _PATCH:
        return out[:0]
    for p in range(len(points)):
        left = min(max(int(points[p, 0]) - _COLUMNS // 2, 0), width - _COLUMNS)
        top = min(max(int(points[p, 1]) - _PATCH // 2 - 1, 0), height - _ROWS - _PATCH)
        for i in range(_ROWS + _PATCH):
            for j in range(_COLUMNS):
                area[u(i * _COLUMNS + j)] = image[u(top + i), u(left + j)]
        cost.fill(0)
        total = squares = 0.0
        for i in range(_PATCH):
            for j in range(_PATCH):
                at = i * _COLUMNS + j
                value = area[origin + at]
                total, squares = total + float(value), squares + float(value) ** 2
                for k in range(cost.size):
                    cost[k] += (area[u(at + k)] - value) * (area[u(at + k)] - value)
        unrelated = 2 * (squares - total * total / _PATCH**2)
        for dy in range(_REACH + 1):
            for dx in range(-_REACH if dy else 2, _REACH + 1):
                k = origin + dy * _COLUMNS + dx
                if not cost[k] < _ALIKE * unrelated or count == len(out):
                    continue
                half = origin + dy // 2 * _COLUMNS + dx // 2
                other_half = origin + k - half
                if (
                    cost[k] < min(cost[k - 1], cost[k - _COLUMNS])
                    and cost[k] <= min(cost[k + 1], cost[k + _COLUMNS])
                    and max(cost[half], cost[other_half]) > _UNLIKE * unrelated
                ):
                    out[count, 0], out[count, 1], out[count, 2] = p, dx, dy
                    count += 1
    return out[:count]


def short_repeats_in_data(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    """`short_repeats` for a volume too, leaving out NaN and all beyond the border. It is slower."""
    n, reach, rows = image.ndim, _REACH + 1, [np.empty((0, image.ndim + 1))]
    side = _CUBE if n == 3 else _PATCH
    corners = (points[:, ::-1].astype(int) - side // 2).clip(
        0, np.maximum(image.shape, side) - side
    )
    for p, corner in enumerate(corners):
        area = np.full((side + 2 * reach,) * n, np.nan, f32)
        part = image[tuple(slice(max(c - reach, 0), c + side + reach) for c in corner)]
        start = np.maximum(reach - corner, 0)
        area[tuple(map(slice, start, start + part.shape, strict=True))] = part
        cost = _costs(area.reshape((-1, *area.shape[-2:])), side).reshape((2 * reach + 1,) * n)
        inner = (slice(1, -1),) * n
        at = np.argwhere(cost[inner] < _ALIKE) + 1
        halves = (at + reach) // 2, at + reach - (at + reach) // 2
        at = at[np.maximum(*(cost[tuple(half.T)] for half in halves)) > _UNLIKE]
        if len(at):
            at = at[(cost == ndimage.minimum_filter(cost, 3))[tuple(at.T)]]
            rows.append(np.column_stack([np.full(len(at), p), at[:, ::-1] - reach]))
    return np.vstack(rows)


@compiled
def _costs(area: np.ndarray, side: int) -> np.ndarray:
    """The cost of every shift of the patch in the middle of `area`; infinite if unknown."""
    depth, height, width = area.shape
    thick, values = min(side, depth), area.ravel()
    shape = depth - thick + 1, height - side + 1, width - side + 1
    size = ((shape[0] - 1) * height + shape[1] - 1) * width + shape[2]
    sums, counts = np.zeros(size, f32), np.zeros(size, f32)
    total = squares = n = 0.0
    for k in range(thick * side * side):
        at = (k // side**2 * height + k // side % side) * width + k % side
        value = values[at + size // 2]
        if np.isnan(value):
            continue
        total, squares, n = total + float(value), squares + float(value) ** 2, n + 1
        for j in range(size):
            step = values[u(at + j)] - value
            sums[j] += f32(0) if np.isnan(step) else step * step
            counts[j] += f32(0) if np.isnan(step) else f32(1)
    unrelated, cost = 2 * (squares - total * total / max(n, 1)) / max(n, 1), np.full(shape, np.inf)
    for k, i, j in np.ndindex(shape):
        at = (k * height + i) * width + j
        if counts[at] > _LEAST_OVERLAP * n and unrelated > 0:
            cost[k, i, j] = sums[at] / counts[at] / unrelated
    return cost


@compiled
def central_points(points: np.ndarray, side: int, shape: tuple[int, ...]) -> np.ndarray:
    """Of the points in each square or cube of an image, the one nearest to its middle."""
    n, squares = points.shape[1], 1
    for size in shape:
        squares *= size // side + 1
    best = np.zeros((squares, n + 1))  # a point, and its nearness
    for p in range(len(points)):
        square, nearness = 0, float(n * side)
        for c in range(n - 1, -1, -1):
            x = max(points[p, c], 0.0)
            square = square * (shape[n - 1 - c] // side + 1) + int(x / side)
            start = int(x / side) * side
            # A volume is often smaller than a cube, and its corner would be a poor choice.
            extent = side if n == 2 else min(side, shape[n - 1 - c] - start)
            nearness -= abs(x - start - extent / 2)
        if nearness > best[square, n]:
            for c in range(n):
                best[square, c] = max(points[p, c], 0.0)
            best[square, n] = nearness
    count = 0
    for k in range(squares):
        if best[k, n] > 0:
            for c in range(n):
                best[count, c] = best[k, c]
            count += 1
    return best[:count, :n]
