"""Spots on one pyramid level: small things, bright or dark, inside a blank ring."""

import numpy as np

from vislib.compiled import compiled

# In the level's pixels: how far the square ring lies from its middle.
RING = 3


@compiled
def spot_contrasts(image: np.ndarray, points: np.ndarray, blank: float) -> np.ndarray:
    """For each point, the contrast of the spot that it lies on, or 0 if there is none.

    The ring may vary by the share `blank` of the contrast.
    """
    contrasts, ring = np.zeros(len(points)), np.empty(8 * RING, np.float32)
    height, width = image.shape
    for p in range(len(points)):
        j, i = int(points[p, 0] + 0.5), int(points[p, 1] + 0.5)
        if not (RING <= i < height - RING and RING <= j < width - RING):
            continue
        for k in range(2 * RING):
            ring[4 * k], ring[4 * k + 1] = (
                image[i - RING, j - RING + k],
                image[i - RING + k, j + RING],
            )
            ring[4 * k + 2] = image[i + RING, j + RING - k]
            ring[4 * k + 3] = image[i + RING - k, j - RING]
        ground = spread = contrast = np.float32(0)
        for k in range(8 * RING):
            ground += ring[k] / np.float32(8 * RING)
        for k in range(8 * RING):
            spread += abs(ring[k] - ground) / np.float32(8 * RING)
        for k in range(9):
            contrast = max(contrast, abs(image[i + k // 3 - 1, j + k % 3 - 1] - ground))
        if spread < blank * contrast:
            contrasts[p] = contrast
    return contrasts


@compiled
def extremes(image: np.ndarray) -> np.ndarray:
    """The ``(x, y)`` of each pixel above or below its four neighbours, refined by parabolas."""
    height, width = image.shape
    out, count = np.empty((image.size, 2)), 0
    for i in range(1, height - 1):
        for j in range(1, width - 1):
            left, right = image[i, j - 1] - image[i, j], image[i, j + 1] - image[i, j]
            up, down = image[i - 1, j] - image[i, j], image[i + 1, j] - image[i, j]
            if (left * up > 0) & (left * right >= 0) & (left * down >= 0):
                out[count, 0] = j + (left - right) / (2 * (left + right))
                out[count, 1] = i + (up - down) / (2 * (up + down))
                count += 1
    return out[:count]
