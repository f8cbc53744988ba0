"""Where to look for a target that has gone missing, at a bounded cost a frame."""

import numpy as np

from vislib.geometry import Box
from vislib.tracking.boxes import mean_side
from vislib.tracking.dsst import PositionFilter, quick_shape

# How far the target may have gone, in its own mean sides: at once, and with each further frame.
FIRST_REACH, REACH_A_FRAME = 1.0, 0.25
# One frame's search covers centres over at most this many windows each way.
_WINDOWS_A_TILE = 2


def next_tile(
    position: PositionFilter, last_seen: Box, frames: int, frame_shape: tuple[int, ...]
) -> tuple[Box, tuple[int, int], np.ndarray]:
    """The region to scan after `frames` frames of searching.

    The square that the target could have reached is cut into tiles, which take turns of two frames.

    Returns
    -------
    box : Box
        A box of the target's size, in the middle of the tile.
    shape : (rows, columns)
        The cells to scan: the tile, and room for the target round it.
    allowed : bool array of that shape
        The cells that belong to the tile.
    """
    reach = (FIRST_REACH + REACH_A_FRAME * frames) * mean_side(last_seen)
    corner = np.array(frame_shape[1::-1]) - 1.0
    low, high = (np.clip(np.add(last_seen.centre, side), 0, corner) for side in (-reach, reach))
    cell, window = position.cell_size(last_seen), np.array(position.shape[::-1])
    counts = np.maximum(np.ceil((high - low) / (_WINDOWS_A_TILE * window * cell)), 1)
    size = (high - low) / counts
    index = frames // 2
    turn = np.array([index % counts[0], index // counts[0] % counts[1]])
    box = Box.around(low + (turn + 0.5) * size, *last_seen[2:])
    shape = quick_shape(np.maximum(size / cell + window / 2, window))
    across, down = (
        np.abs(np.arange(n) - n // 2) <= half + 1
        for n, half in zip(shape[::-1], size / cell / 2, strict=True)
    )
    return box, shape, np.outer(down, across)
