"""Mending the faults of a sensor."""

import numpy as np

from vislib.compiled import compiled


@compiled
def without_hot_pixels(grey: np.ndarray, apart: float) -> np.ndarray:
    """A copy in which a pixel joins its 8 neighbours if it is `apart` times their range away."""
    mended, half = grey.copy(), np.float32(0.5)
    for y in range(1, len(grey) - 1):
        a, b, c, out = grey[y - 1], grey[y], grey[y + 1], mended[y]
        for x in range(len(b) - 2):
            high = max(a[x], a[x + 1], a[x + 2], b[x], b[x + 2], c[x], c[x + 1], c[x + 2])
            low = min(a[x], a[x + 1], a[x + 2], b[x], b[x + 2], c[x], c[x + 1], c[x + 2])
            is_hot = max(b[x + 1] - high, low - b[x + 1]) > apart * (high - low)
            out[x + 1] = half * (low + high) if is_hot else b[x + 1]
    return mended
