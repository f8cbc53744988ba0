"""Work on masks that is done several times a frame, where SciPy's would take most of the time."""

import numpy as np

from vislib.compiled import compiled, inlined


def vote(mask: np.ndarray, to_join: int, to_stay: int) -> np.ndarray:
    """A rank filter: how many of the 5 × 5 round a pixel must be true for it to join, or to stay.

    The border is repeated.
    """
    result = np.empty(mask.shape, bool)
    _vote(mask.view(np.uint8), np.uint8(to_join), np.uint8(to_stay), result.view(np.uint8))
    return result


@compiled
def _vote(mask: np.ndarray, to_join: int, to_stay: int, result: np.ndarray) -> None:
    height, width = mask.shape
    p, last = np.empty(width + 4, np.uint8), height - 1
    for y in range(height):
        a, b, d, e = max(y - 2, 0), max(y - 1, 0), min(y + 1, last), min(y + 2, last)
        for x in range(width):
            p[x + 2] = mask[a, x] + mask[b, x] + mask[y, x] + mask[d, x] + mask[e, x]
        p[0] = p[1] = p[2]
        p[width + 2] = p[width + 3] = p[width + 1]
        for x in range(width):
            votes = np.uint8(p[x] + p[x + 1] + p[x + 2] + p[x + 3] + p[x + 4])
            result[y, x] = votes >= (to_stay if mask[y, x] else to_join)


class Regions:
    """A mask's 4-connected components, kept as runs along rows, so that empty space costs little.

    Attributes
    ----------
    runs : (N, 4) int array
        Each run's row, first column, end column and region.
    count : int
    areas : (count,) array
    """

    def __init__(self, mask: np.ndarray) -> None:
        height, width = mask.shape
        ends = np.empty(height * (width + 1), np.intp)  # Only the part that is used costs memory.
        row = np.zeros(width // 8 + 1, np.uint64)
        ends = ends[: _find_ends(mask.view(np.uint8), row.view(np.uint8), row, ends)]
        self.runs = np.empty((len(ends) // 2, 4), np.intp)
        areas = np.zeros(len(self.runs), np.intp)
        self.count = _connect(ends, width + 1, self.runs, areas)
        self.areas = areas[: self.count]

    def overlap(self, mask: np.ndarray) -> np.ndarray:
        """How many of each region's pixels are true in `mask`."""
        totals = np.zeros(self.count, np.intp)
        _overlap(self.runs, mask, totals)
        return totals

    def paint(self, mask: np.ndarray, chosen: np.ndarray) -> None:
        """Make `mask` true on the `chosen` regions."""
        _paint(self.runs, chosen, mask)

    def outline(
        self,
        frame: np.ndarray,
        mean: np.ndarray,
        gains: np.ndarray,
        inside: np.ndarray,
        chosen: np.ndarray,
    ) -> np.ndarray:
        """Where each `chosen` region borders on what is not `inside`, as 3 rows: the step across
        it in the frame, the same in ``gains * mean``, and the outline's length.
        """
        totals = np.zeros((3, self.count))
        _outline(self.runs, chosen, frame, mean, gains, inside, totals)
        return totals


@compiled
def _find_ends(mask: np.ndarray, flips: np.ndarray, words: np.ndarray, ends: np.ndarray) -> int:
    """List where runs start and stop. `words` is the memory of `flips`, to pass eight at a time."""
    (height, width), count = mask.shape, 0
    for y in range(height):
        flips[0], flips[width] = mask[y, 0], mask[y, width - 1]
        for x in range(width - 1):
            flips[x + 1] = mask[y, x] ^ mask[y, x + 1]
        for word in range(len(words)):
            if words[word]:
                for x in range(8 * word, 8 * word + 8):
                    if flips[x]:
                        ends[count] = y * (width + 1) + x
                        count += 1
    return count


@inlined
def _root(parents: np.ndarray, i: int) -> int:
    while parents[i] != i:
        parents[i] = parents[parents[i]]
        i = parents[i]
    return i


@compiled
def _connect(ends: np.ndarray, pitch: int, runs: np.ndarray, areas: np.ndarray) -> int:
    """Union-find over the runs. A parent always comes before its child."""
    parents, first = np.empty(len(runs), np.intp), 0
    for i in range(len(runs)):
        start, stop, parents[i] = ends[2 * i], ends[2 * i + 1], i
        y = start // pitch
        runs[i, 0], runs[i, 1], runs[i, 2] = y, start - y * pitch, stop - y * pitch
        while ends[2 * first + 1] <= start - pitch:
            first += 1
        above = first
        while ends[2 * above] < stop - pitch:
            a, b = _root(parents, above), _root(parents, i)
            parents[max(a, b)] = min(a, b)
            above += 1
    count = 0
    for i in range(len(runs)):
        runs[i, 3] = count if parents[i] == i else runs[parents[i], 3]
        count += int(parents[i] == i)
        areas[runs[i, 3]] += runs[i, 2] - runs[i, 1]
    return count


@compiled
def _overlap(runs: np.ndarray, mask: np.ndarray, totals: np.ndarray) -> None:
    for i in range(len(runs)):
        part, total = mask[runs[i, 0], runs[i, 1] : runs[i, 2]], 0
        for x in range(len(part)):
            total += int(part[x])
        totals[runs[i, 3]] += total


@compiled
def _paint(runs: np.ndarray, chosen: np.ndarray, mask: np.ndarray) -> None:
    for i in range(len(runs)):
        if chosen[runs[i, 3]]:
            for x in range(runs[i, 1], runs[i, 2]):
                mask[runs[i, 0], x] = True


@compiled
def _outline(
    runs: np.ndarray,
    chosen: np.ndarray,
    frame: np.ndarray,
    mean: np.ndarray,
    gains: np.ndarray,
    inside: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Edges are blurred, so a step runs from one pixel further in to two pixels out."""
    channels, height, width = frame.shape
    for i in range(len(runs)):
        y, start, stop, region = runs[i, 0], runs[i, 1], runs[i, 2], runs[i, 3]
        for side in range(4 if chosen[region] else 0):
            dy, dx = (0, 2 * side - 1) if side < 2 else (2 * side - 5, 0)
            y_out = y + 2 * dy
            if not (0 <= y_out < height and 0 <= y - dy < height):
                continue
            # To the left and the right, only a run's end can lead out.
            first, end = stop - 1 if dx > 0 else start, start + 1 if dx < 0 else stop
            if min(first + 2 * dx, first - dx) < 0 or max(first + 2 * dx, first - dx) >= width:
                continue
            beside = inside[y + dy, first + dx : end + dx]
            for j in range(len(beside)):
                x = first + j
                x_out = x + 2 * dx
                if beside[j] or inside[y_out, x_out]:
                    continue
                y_in, x_in = (y - dy, x - dx) if inside[y - dy, x - dx] else (y, x)
                for c in range(channels):
                    totals[0, region] += abs(frame[c, y_in, x_in] - frame[c, y_out, x_out])
                    totals[1, region] += gains[c] * abs(mean[c, y_in, x_in] - mean[c, y_out, x_out])
                totals[2, region] += 1
