"""The sums under `camera.py`."""

import numpy as np

from vislib.compiled import compiled

_CELLS = 4  # Along each side of the view.
_POINTS = 10  # Along each side of a cell.
_TINY = 1e-30


@compiled
def edge_correlations(frame: np.ndarray, background: np.ndarray, known: np.ndarray) -> np.ndarray:
    """r over a grid of points, for each cell in which the frame is not flat."""
    height, width = frame.shape
    sums, n = np.zeros((3, _CELLS * _CELLS)), _CELLS * _POINTS
    columns = np.arange(n) * (width - 2) // n
    for i in range(n):
        y = i * (height - 2) // n
        for j in range(n):
            x = columns[j]
            if known[y, x] and known[y, x + 2] and known[y + 2, x]:
                ix, iy = frame[y, x + 2] - frame[y, x], frame[y + 2, x] - frame[y, x]
                here = background[y, x]
                bx, by = background[y, x + 2] - here, background[y + 2, x] - here
                cell = i // _POINTS * _CELLS + j // _POINTS
                sums[0, cell] += ix * bx + iy * by
                sums[1, cell] += ix * ix + iy * iy
                sums[2, cell] += bx * bx + by * by
    r, count = np.empty(_CELLS * _CELLS), 0
    for cell in range(len(r)):
        if sums[1, cell] > 0:
            r[count] = sums[0, cell] / (np.sqrt(sums[1, cell] * sums[2, cell]) + _TINY)
            count += 1
    return r[:count]
