"""The windows that rounding can spoil: finding them, and summing them in double precision."""

import numpy as np

from vislib.compiled import compiled, inlined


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


@compiled
def window_moments(
    image: np.ndarray, deviations: np.ndarray, w: np.ndarray, xs: np.ndarray, ys: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each window's Ī and Σ w (T − T̄) I by channel, and its Σ w (I − Ī)² over all channels."""
    channels, height, width = deviations.shape
    means, products = np.empty((channels, len(xs))), np.empty((channels, len(xs)))
    spreads = np.empty(len(xs))
    n, top, left = 0.0, 0, 0
    for i in range(height):
        for j in range(width):
            n += w[i, j]
            if w[i, j] > w[top, left]:
                top, left = i, j
    lines, runs = image.reshape(len(image), -1), np.zeros((len(image), 2), np.int64)
    plain = np.empty(height, np.bool_)
    for k in range(len(xs)):
        x, y = xs[k] * channels, ys[k]
        _find_plain_rows(lines, x, y, width * channels, channels, runs, plain)
        spread = level = 0.0
        for c in range(channels):
            # Measuring from one of the window's own pixels keeps a large offset out of the sums.
            origin = np.float64(lines[y + top, x + left * channels + c])
            total = squares = product = 0.0
            for i in range(height):
                # The faint windows that a map leaves to this loop are mostly rows that add nothing.
                if plain[i] and lines[y + i, x + c] == origin:
                    continue
                for j in range(width):
                    # A stride that the compiler knows lets it read many pixels at once.
                    at = np.uint64(x + c) + np.uint64(3 * j if channels == 3 else j)
                    I = lines[y + i, at] - origin
                    total += w[i, j] * I
                    squares += w[i, j] * I * I
                    product += w[i, j] * I * deviations[c, i, j]
            means[c, k], products[c, k] = origin + total / n, product
            spread += squares - total * total / n
            level += origin * origin
        # Ripples in the last digit of a plain area are not a pattern.
        spreads[k] = spread if spread > 1e-30 * n * level else 0.0
    return means, products, spreads


@inlined
def _find_plain_rows(
    lines: np.ndarray, x: int, y: int, length: int, step: int, runs: np.ndarray, plain: np.ndarray
) -> None:
    """Mark the rows of a window that have one colour, with `step` values to a pixel.

    `runs` keeps the latest run of equal pixels in each line, which the next window may share.
    """
    for i in range(len(plain)):
        start, end = runs[y + i, 0], runs[y + i, 1]
        if not start <= x <= end - step:
            start, end = x, x + step
        while end < x + length and lines[y + i, end] == lines[y + i, end - step]:
            end += 1
        runs[y + i, 0], runs[y + i, 1], plain[i] = start, end, end >= x + length
