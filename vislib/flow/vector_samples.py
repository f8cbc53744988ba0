"""One view of dense and sparse motion: as vectors at positions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import Seed, as_points, has_masked_values, real_array
from vislib.flow.dense import Flow
from vislib.flow.klt import PointMotion

Motion = Flow | PointMotion | ArrayLike

_MOST_FITTED = 2000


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
    """Check a motion in any of its forms. Vectors that are masked or not finite are unknown."""
    given = motion.vectors if isinstance(motion, Flow | PointMotion) else motion
    vectors = real_array(given, "motion", missing=np.nan)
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
        mask = real_array(mask, "mask", missing=0)
        if mask.shape != valid.shape:
            raise ValueError(f"mask has shape {mask.shape}; give {valid.shape}, a value a vector")
        valid &= mask != 0
    if points is None:
        y, x = np.ix_(*(np.arange(n, dtype=vectors.dtype) for n in valid.shape))
        return Samples(x, y, vectors, valid)
    hidden = np.ma.asarray(points).mask if has_masked_values(points) else None
    points = as_points(real_array(points, "points", missing=0))
    if len(points) != len(vectors):
        raise ValueError(f"points has {len(points)} rows; give {len(vectors)}, one for each vector")
    if hidden is not None:  # Such a point takes another's place, to widen no bounding box.
        unknown = np.reshape(hidden, (-1, 2)).any(axis=1)
        points, valid = (
            np.where(unknown[:, None], points[unknown.argmin()], points),
            valid & ~unknown,
        )
    return Samples(points[:, 0], points[:, 1], vectors, valid)
