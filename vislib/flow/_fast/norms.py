"""The lengths of many short vectors."""

import numpy as np


def lengths(vectors: np.ndarray) -> np.ndarray:
    """The norm along the last axis. On so short an axis, `numpy.linalg.norm` is slow."""
    squares = vectors * vectors
    total = squares[..., 0] + squares[..., 1]
    return np.sqrt(total + squares[..., 2] if vectors.shape[-1] == 3 else total)
