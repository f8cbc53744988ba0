"""Histograms of oriented gradients (HOG): which way the edges point in each small cell.

Each pixel votes for its gradient's direction with its gradient's length. Each cell's histogram is
then divided by the contrast around it, and capped.

Section 12.5. Dalal and Triggs, "Histograms of oriented gradients for human detection", 2005.
"""

import numpy as np
from numpy.typing import ArrayLike

from vislib.image._fast.area_resampling import resample_area
from vislib.image._fast.hog_votes import CELL, CHANNELS, GREY, normalise_blocks, vote


def hog(patches: np.ndarray) -> np.ndarray:
    """Features ``(N, 19, H // 4, W // 4)`` of float32 patches ``(N, H, W, C)`` from 0 to 255."""
    count, height, width, _ = patches.shape
    rows, columns = height // CELL, width // CELL
    features = np.empty((count, CHANNELS, rows, columns), np.float32)
    # A rim of spare cells takes the votes that fall outside.
    votes = np.zeros((count, rows + 3, columns + 3, GREY + 1), np.float32)
    vote(patches, votes)
    normalise_blocks(votes, features)
    features[:, -1] -= features[:, -1].mean(axis=(1, 2), keepdims=True)
    return features


def cut_boxes(frame: np.ndarray, boxes: ArrayLike, shape: tuple[int, int]) -> np.ndarray:
    """Patches for `hog`: N boxes of a uint8 frame, each resampled to `shape` cells."""
    rows = np.asarray(boxes, float).tolist()
    patches = np.empty((len(rows), shape[0] * CELL, shape[1] * CELL, frame.shape[2]), np.float32)
    for box, patch in zip(rows, patches, strict=True):
        resample_area(frame, tuple(box), patch)
    return patches
