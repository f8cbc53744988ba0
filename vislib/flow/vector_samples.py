"""One view of dense and sparse motion, as vectors at positions, and a robust fit to them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import Seed, as_points, real_array
from vislib.flow.dense import Flow
from vislib.flow.klt import PointMotion

Motion = Flow | PointMotion | ArrayLike

# With half of the vectors wrong, 128 draws of four all hold a wrong one 1 time in 4000.
_TRIALS = 128
_MOST_JUDGES, _MOST_FITTED = 255, 2000


class Samples(NamedTuple):
    """Positions `x` and `y` that broadcast against `valid`, and `vectors` that are 0 elsewhere."""

    x: np.ndarray
    y: np.ndarray
    vectors: np.ndarray
    valid: np.ndarray

    def draw(self, rng: Seed) -> tuple[np.ndarray, np.ndarray]:
        """The positions and vectors, ``(n, 2)`` each, of up to 2000 valid samples, shuffled."""
        usable = np.flatnonzero(self.valid)
        count = min(len(usable), _MOST_FITTED)
        chosen = np.random.default_rng(rng).choice(usable, count, replace=False)
        where = np.unravel_index(chosen, self.valid.shape)
        points = [np.broadcast_to(c, self.valid.shape)[where] for c in (self.x, self.y)]
        return np.column_stack(points).astype(float), self.vectors[where].astype(float)


def as_samples(motion: Motion, points: ArrayLike | None, mask: ArrayLike | None) -> Samples:
    """Check a motion in any of its forms. Vectors that are not finite count as unknown."""
    given = motion.vectors if isinstance(motion, Flow | PointMotion) else motion
    vectors = real_array(given, "motion")
    if isinstance(motion, PointMotion) and points is None:
        points = motion.points - motion.vectors
    if vectors.shape[-1:] != (2,) or vectors.ndim != (3 if points is None else 2):
        raise ValueError(
            f"motion has shape {vectors.shape}; give a field of (rows, columns, 2), "
            "or (N, 2) vectors together with points"
        )
    vectors = vectors.astype(np.result_type(vectors.dtype, np.float32), copy=False)
    valid = np.isfinite(vectors[..., 0]) & np.isfinite(vectors[..., 1])
    if not valid.all():
        vectors = np.where(valid[..., None], vectors, 0)
    if isinstance(motion, Flow | PointMotion):
        valid &= motion.valid if isinstance(motion, Flow) else motion.found
    if mask is not None:
        mask = real_array(mask, "mask")
        if mask.shape != valid.shape:
            raise ValueError(f"mask has shape {mask.shape}; give {valid.shape}, a value a vector")
        valid &= mask != 0
    if points is None:
        y, x = (axis.astype(vectors.dtype) for axis in np.indices(valid.shape, sparse=True))
        return Samples(x, y, vectors, valid)
    points = as_points(points)
    if len(points) != len(vectors):
        raise ValueError(f"points has {len(points)} rows; give {len(vectors)}, one for each vector")
    return Samples(points[:, 0], points[:, 1], vectors, valid)


def least_median(
    A: np.ndarray, b: np.ndarray, errors: Callable[[np.ndarray, slice], np.ndarray], rng: Seed
) -> np.ndarray:
    """Of many exact solutions to a few samples' ``A p = b``, the one with the least median error.

    `A` is ``(n, equations, unknowns)`` and `b` is ``(n, equations)``, in random order.
    ``errors(candidates, rows)`` gives each candidate's error on those samples, one row a candidate.
    """
    count, equations, unknowns = A.shape
    chosen = np.random.default_rng(rng).integers(count, size=(_TRIALS, unknowns // equations))
    systems = A[chosen].reshape(_TRIALS, unknowns, unknowns)
    # A singular draw, such as one sample twice, gives a poor candidate instead of an exception.
    systems[np.linalg.det(systems) == 0] = np.eye(unknowns)
    candidates = np.linalg.solve(systems, b[chosen].reshape(_TRIALS, unknowns, 1))[..., 0]
    table = errors(candidates, slice(_MOST_JUDGES))
    middle = table.shape[1] // 2
    return candidates[np.argmin(np.partition(table, middle)[:, middle])]


def ordinary(errors: np.ndarray) -> np.ndarray:
    """Which errors are at most three times their median."""
    middle = len(errors) // 2
    return errors <= 3 * np.partition(errors, middle)[middle] + 1e-6
