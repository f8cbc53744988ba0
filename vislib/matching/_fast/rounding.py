"""Finding out which windows rounding can spoil, and which of those need scoring only once."""

import numpy as np

from vislib.compiled import compiled


@compiled
def mean_square(values: np.ndarray) -> float:
    """The mean of the squares of a flat array, summed in double precision."""
    total = 0.0
    for i in range(len(values)):
        total += np.float64(values[i]) ** 2
    return total / len(values)


@compiled
def least_step(lines: np.ndarray, start: int, stop: int, channels: int) -> float:
    """The least difference above 0 between neighbours in ``lines[:, start:stop]``, or else 1."""
    least = np.inf
    for i in range(len(lines)):
        row, above = lines[i, start:stop], lines[max(i - 1, 0), start:stop]
        for a, b in ((row, above), (row[channels:], row)):
            # Most rows hold no new record, and looking for one is quicker than taking a minimum.
            record, found = lines.dtype.type(least), False
            for j in range(len(a)):
                found |= (a[j] != b[j]) & (abs(a[j] - b[j]) < record)
            for j in range(len(a) if found else 0):
                least = min(least, abs(a[j] - b[j])) if a[j] != b[j] else least
    return least if least < np.inf else 1.0


def repeated_windows(image: np.ndarray, x: int, y: int, shape: tuple, window: tuple) -> np.ndarray:
    """Which windows of a part of the map hold just the same pixels as their left neighbour."""
    h, w, channels = window
    crop = image[y : y + shape[0] + h - 1, x : x + shape[1] + w - 1]
    repeated = np.zeros(shape, bool)
    _mark_repeats((crop[:, 1:] == crop[:, :-1]).reshape(len(crop), -1), h, w, channels, repeated)
    return repeated


@compiled
def _mark_repeats(same: np.ndarray, h: int, w: int, channels: int, repeated: np.ndarray) -> None:
    even_rows = np.zeros(repeated.shape[1], np.int64)
    for i in range(len(same)):
        run = 0
        for j in range(same.shape[1] // channels):
            for k in range(j * channels, (j + 1) * channels):
                run = run + 1 if same[i, k] else 0
            u = j - w + 2
            if u > 0:
                even_rows[u] = even_rows[u] + 1 if run >= w * channels else 0
                if even_rows[u] >= h:
                    repeated[i - h + 1, u] = True
