"""The compiled side of `image.hog`."""

import numpy as np

from vislib.compiled import compiled, inlined

CELL = 4
DIRECTIONS = 12
CHANNELS = DIRECTIONS + DIRECTIONS // 2 + 1
# Gradients weaker than this, in grey levels a pixel, are noise and are not amplified.
_NOISE = 0.25
# No edge counts for more than this, however strong.
_CAP = 0.4
# A cell's votes are its directions, one more that is direction 0 again, and then its brightness.
GREY = DIRECTIONS + 1


@compiled
def vote(patches: np.ndarray, votes: np.ndarray) -> None:
    """Share each pixel's gradient between its two nearest directions and four nearest cells."""
    count, height, width, channels = patches.shape
    pixels = patches.reshape(count, height, width * channels)
    slopes, row = np.empty((2, width * channels), np.float32), np.empty((3, width), np.float32)
    line = np.empty(votes.shape[2:], np.float32)
    sums = line.reshape(-1)
    for n in range(count):
        for i in range(height):
            _differences(pixels[n], i, channels, slopes[0], slopes[1])
            _polar(pixels[n, i], slopes[0], slopes[1], row)
            sums[:] = 0
            for j in range(width):
                length, turn, grey = row[0, j], row[1, j], row[2, j]
                k = np.uint32(min(int(turn), DIRECTIONS - 1))
                later = length * (turn - np.float32(k))
                cell, share = _between_cells(j)
                for at, weight in ((cell, np.float32(1) - share), (np.uint32(cell + 1), share)):
                    line[at, k] += weight * (length - later)
                    line[at, np.uint32(k + 1)] += weight * later
                    line[at, GREY] += weight * grey
            cell, share = _between_cells(i)
            upper, lower = votes[n, cell].reshape(-1), votes[n, cell + 1].reshape(-1)
            for m in range(sums.size):
                upper[m] += sums[m] * (np.float32(1) - share)
                lower[m] += sums[m] * share


@inlined
def _between_cells(pixel: int) -> tuple[np.uint32, np.float32]:
    """The cell whose centre comes before this pixel, counting the rim, and the next one's share."""
    place = np.uint32(pixel + CELL // 2)
    return np.uint32(place // CELL), (np.float32(place % CELL) + np.float32(0.5)) / np.float32(CELL)


@inlined
def _differences(lines: np.ndarray, i: int, channels: int, gx: np.ndarray, gy: np.ndarray) -> None:
    """Central differences along row `i` of a patch whose rows are flat. Edge pixels repeat."""
    above, here, below = lines[max(i - 1, 0)], lines[i], lines[min(i + 1, len(lines) - 1)]
    for m in range(here.size):
        gy[m] = below[m] - above[m]
    ahead, inner = here[2 * channels :], gx[channels:]
    for m in range(ahead.size):
        inner[m] = ahead[m] - here[m]
    for c in range(channels):
        gx[c], gx[-1 - c] = here[c + channels] - here[c], here[-1 - c] - here[-1 - c - channels]


@inlined
def _polar(here: np.ndarray, gx: np.ndarray, gy: np.ndarray, row: np.ndarray) -> None:
    """Each pixel's gradient length, direction and brightness. The steepest channel is used."""
    length, turn, grey = row[0], row[1], row[2]
    if here.size == length.size:
        for j in range(length.size):
            length[j], turn[j] = _length_and_turn(gx[j], gy[j])
            grey[j] = here[j]
        return
    for j in range(length.size):
        x, y = gx[3 * j], gy[3 * j]
        for c in range(1, 3):
            u, v = gx[3 * j + c], gy[3 * j + c]
            x, y = (u, v) if u * u + v * v > x * x + y * y else (x, y)
        length[j], turn[j] = _length_and_turn(x, y)
        grey[j] = (here[3 * j] + here[3 * j + 1] + here[3 * j + 2]) / np.float32(3)


@inlined
def _length_and_turn(x: float, y: float) -> tuple:
    # The way round a diamond, from 0 to 4, is within about 4° of the angle and far quicker.
    t = x / (abs(x) + abs(y) + np.float32(1e-20))
    quarters = np.float32(1) - t if y >= 0 else np.float32(3) + t
    return np.sqrt(x * x + y * y), quarters * np.float32(DIRECTIONS / 4)


@compiled
def normalise_blocks(votes: np.ndarray, features: np.ndarray) -> None:
    """Divide each cell by the contrast of the 3 × 3 cells around it, and cap the result."""
    count, _, rows, columns = features.shape
    half, cap = DIRECTIONS // 2, np.float32(_CAP)
    energy = np.empty((rows, columns), np.float32)
    for n in range(count):
        for i in range(rows):
            for j in range(columns):
                cell = votes[n, i + 1, j + 1]
                cell[0] += cell[DIRECTIONS]
                total = np.float32(0)
                for k in range(half):
                    total += (cell[k] + cell[k + half]) ** 2
                energy[i, j] = total
        for i in range(rows):
            for j in range(columns):
                total = np.float32(0)
                for a in (max(i - 1, 0), i, min(i + 1, rows - 1)):
                    for b in (max(j - 1, 0), j, min(j + 1, columns - 1)):
                        total += energy[a, b]
                gain = np.float32(1 / np.sqrt(total / 9 + (2 * CELL**2 * _NOISE) ** 2))
                cell = votes[n, i + 1, j + 1]
                for k in range(DIRECTIONS):
                    features[n, k, i, j] = min(gain * cell[k], cap)
                for k in range(half):
                    features[n, DIRECTIONS + k, i, j] = min(gain * (cell[k] + cell[k + half]), cap)
                features[n, CHANNELS - 1, i, j] = cell[GREY] / (255 * CELL**2)
