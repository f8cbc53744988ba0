"""Shrinking a box to a fixed size by averaging over areas, as the trackers do on every frame."""

import math

import numpy as np

from vislib.compiled import compiled


@compiled
def resample_area(image: np.ndarray, box: tuple[float, ...], patch: np.ndarray) -> None:
    """Fill `patch` from a box of a checked image. Beyond the border the edge pixels repeat.

    A sample that covers several pixels is their mean, so that none is skipped.
    """
    (x, y, width, height), (h, w, C) = box, patch.shape
    rows, down = _footprints(y, height, h, image.shape[0])
    columns, across = _footprints(x, width, w, image.shape[1])
    lines, samples = image.reshape(len(image), -1), patch.reshape(h, -1)
    line = np.empty(lines.shape[1], np.float32)
    stretch = range(np.uint64(columns[0, 0] * C), np.uint64((columns[-1, -1] + 1) * C))
    # First down the columns, for the whole stretch at once; then along that one line.
    for i in range(h):
        for k in range(0, len(rows), 2):
            p, q, a, b = rows[k, i], rows[k + 1, i], down[k, i], down[k + 1, i]
            for n in stretch:
                part = _pair(np.float32(lines[p, n]), np.float32(lines[q, n]), a, b)
                line[n] = line[n] + part if k else part
        for k in range(0, len(columns), 2):
            if C == 3:  # Colour is a third quicker with its own loop.
                for j in range(w):
                    p, q, a, b = columns[k, j], columns[k + 1, j], across[k, j], across[k + 1, j]
                    for c in range(3):
                        part = _pair(line[3 * p + c], line[3 * q + c], a, b)
                        samples[i, 3 * j + c] = samples[i, 3 * j + c] + part if k else part
                continue
            for c in range(C):
                for j in range(w):
                    p, q = np.uint32(columns[k, j] * C + c), np.uint32(columns[k + 1, j] * C + c)
                    part = _pair(line[p], line[q], across[k, j], across[k + 1, j])
                    patch[i, j, c] = patch[i, j, c] + part if k else part


@compiled
def _pair(first: float, second: float, both: float, share: float) -> float:
    """Two pixels' part of a sample. In this form, a plain area keeps its value exactly."""
    return both * first + share * (second - first)


@compiled
def _footprints(
    start: float, length: float, count: int, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """For `count` samples along one axis: the pixels under each, in pairs, and their shares.

    The first share of a pair is that of both its pixels together.
    """
    reach = min(max(length / count, 1.0), float(size))
    taps = math.ceil(reach) // 2 * 2 + 2
    pixels, shares = np.empty((taps, count), np.uint32), np.empty((taps, count), np.float32)
    for i in range(count):
        low = min(max(start + (i + 0.5) * length / count - reach / 2, -reach), float(size))
        for k in range(taps):
            pixel = math.floor(low) + k
            pixels[k, i] = min(max(pixel, 0), size - 1)
            covered = min(pixel + 2.0 - k % 2, low + reach) - max(float(pixel), low)
            shares[k, i] = max(covered, 0.0) / reach
    return pixels, shares
