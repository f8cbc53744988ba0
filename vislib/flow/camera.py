"""Camera motion: the global transform that most of a picture shares, and what is left without it.

One model, such as the affine ``v_x = a₁x + a₂y + a₃, v_y = a₄x + a₅y + a₆`` of (10.3), is fitted to
the vectors by least median of squares. Subtracting it is ego-motion compensation, and the remainder
is the residual flow.

Section 10.4. Rousseeuw, "Least median of squares regression", 1984.
"""

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import Seed, number, one_of
from vislib.flow.vector_samples import Motion, as_samples
from vislib.result import Outcome
from vislib.transforms.models import MODELS, narrowest_spread, project, sample_size, transfer_errors
from vislib.transforms.robust import consensus_transform, refine_transform

# Points whose spread across a line is under this share of their extent lie on it.
_THINNEST = 1e-3


class CameraMotion(Outcome):
    """A motion split into the camera's part and the rest. The arrays have the motion's own shape.

    Attributes
    ----------
    found, reason
        If no camera motion was found, its part is 0 and nothing moves.
    matrix : (3, 3) array or None
        Takes the background's ``(x, y, 1)`` from the first picture to the second.
    shift : (2,) array
        The camera's part at the middle of the field, or of the points' bounding box.
    roll, zoom : float
        The background's turn there, in degrees clockwise on the screen, and its growth factor.
    share : float
        Of the vectors that were fitted, the share within the tolerance.
    vectors, remainder : (…, 2) arrays
        The camera's part, and the motion minus that part.
    moving : (…) bool array
        Where a valid vector's remainder exceeds the tolerance: an object moves, or there is
        parallax, because a thing stands out of the background while the camera travels. It is
        also false where the flow is not valid, as on a small, fast object.
    """

    matrix: np.ndarray | None
    shift: np.ndarray
    roll: float
    zoom: float
    share: float
    vectors: np.ndarray
    remainder: np.ndarray
    moving: np.ndarray


def camera_motion(
    motion: Motion,
    model: str = "homography",
    *,
    points: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    tolerance: float = 1.0,
    rng: Seed = 0,
) -> CameraMotion:
    """Fit one global motion to the majority of the vectors, by least median of squares.

    The model is solved exactly on 128 random draws of as few vectors as it needs. The solution with
    the least median error is then fitted again, three times, to the vectors whose error is at most
    three times the median. More than half of the vectors must belong to the background.

    Parameters
    ----------
    motion : Flow, PointMotion, (H, W, 2) array, or (N, 2) array with `points`
        Vectors that are invalid, lost, masked or NaN are left out.
    model : {"homography", "affine", "similarity", "translation"}
        A homography is exact for a camera that only turns and zooms, and for a flat scene.
    points : (N, 2) array, optional
        Where the vectors start.
    mask : array, optional
        Fit only where it is not zero. The result still covers every vector.
    tolerance : float
        In pixels: how far a background vector may be from the model.

    Examples
    --------
    >>> field = np.zeros((40, 60, 2)) + (3, -1)
    >>> field[10:20, 10:30] += (0, 5)
    >>> camera = camera_motion(field)
    >>> camera.shift.round(3), int(camera.moving.sum())
    (array([ 3., -1.]), 200)
    """
    samples = as_samples(motion, points, None)
    voters = samples if mask is None else as_samples(motion, points, mask)
    model = one_of(model, "model", MODELS)
    tolerance = number(tolerance, "tolerance", above=0)
    matrix, share, reason = _fit(*voters.draw(rng), model, tolerance, rng)
    x, y, vectors, valid = samples
    if matrix is None:
        still, nothing = np.zeros_like(vectors), np.zeros_like(valid)
        return CameraMotion(
            None, np.zeros(2), 0.0, 1.0, share, still, vectors.copy(), nothing, reason=reason
        )
    camera = _field(matrix, x, y).astype(vectors.dtype, copy=False)
    remainder = vectors - camera
    moving = valid & (remainder[..., 0] ** 2 + remainder[..., 1] ** 2 > tolerance**2)
    # The field at the middle, and half a pixel to each side of it, gives the local turn and growth.
    across = (float(x.min()) + float(x.max())) / 2 + np.array([0, 0.5, -0.5, 0, 0])
    down = (float(y.min()) + float(y.max())) / 2 + np.array([0, 0, 0, 0.5, -0.5])
    shift, right, left, below, above = _field(matrix, across, down)
    (a, c), (b, d) = right - left, below - above
    roll, zoom = np.degrees(np.arctan2(c - b, 2 + a + d)), np.hypot(c - b, 2 + a + d) / 2
    return CameraMotion(matrix, shift, float(roll), float(zoom), share, camera, remainder, moving)


def _fit(
    points: np.ndarray, vectors: np.ndarray, model: str, tolerance: float, rng: Seed
) -> tuple[np.ndarray | None, float, str | None]:
    """The matrix or None, the share of the vectors that agree, and the reason for a failure."""
    # Half of the vectors must be well over the number that the model can fit exactly.
    if len(points) < (needed := 2 * sample_size(model) + 4):
        return None, 0.0, f"only {len(points)} vectors can be used, and this model needs {needed}"
    ends = points + vectors
    H = consensus_transform(points, ends, model, np.random.default_rng(rng))
    if H is None:
        return None, 0.0, "the vectors mirror the picture or lie on a line; try a simpler model"
    H = refine_transform(H, points, ends, model, [None] * 3)
    agree = transfer_errors(H, points, ends) <= tolerance
    if (share := float(agree.mean())) <= 0.5:
        return None, share, f"the best fit explains only {share:.0%} of the vectors"
    # A similarity needs two separate points, and the freer models need three that are not in line.
    extent = np.ptp(points[agree], axis=0).max()
    thin = sample_size(model) > 2 and narrowest_spread(points[agree]) <= _THINNEST * extent
    if thin or (sample_size(model) > 1 and extent == 0):
        return None, share, "the vectors that agree lie on a line; choose a simpler model"
    return H / H[2, 2], share, None


def _field(H: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The motion that `H` gives to each position."""
    moved_x, moved_y = project(H.astype(x.dtype), x, y)
    return np.stack([moved_x - x, moved_y - y], axis=-1)
