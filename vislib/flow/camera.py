"""The motion that most of a picture shares, and what is left when it is taken away."""

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import Seed, number, one_of
from vislib.flow.vector_samples import Motion, as_samples, least_median, ordinary
from vislib.result import Result

# Each model's parameters, as combinations of the first eight entries of H − 1, read by rows.
_ENTRIES = np.eye(8)
_MODELS = {
    "translation": _ENTRIES[[2, 5]],
    "similarity": np.array(
        [*_ENTRIES[[2, 5]], _ENTRIES[0] + _ENTRIES[4], _ENTRIES[3] - _ENTRIES[1]]
    ),
    "affine": _ENTRIES[:6],
    "homography": _ENTRIES,
}
MODELS = tuple(_MODELS)


class CameraMotion(Result):
    """A motion split into the camera's part and the rest. The arrays have the motion's own shape.

    Attributes
    ----------
    found : bool
    reason : str
        Why no camera motion was found, or ``""``. The camera's part is then 0, and nothing moves.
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
        parallax, because a thing stands out of the background while the camera travels.
    """

    found: bool
    reason: str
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
        Vectors that are invalid, lost or NaN are left out.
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
    basis = _MODELS[one_of(model, "model", MODELS)]
    tolerance = number(tolerance, "tolerance", above=0)
    matrix, share, reason = _fit(*voters.draw(rng), basis, tolerance, rng)
    x, y, vectors, valid = samples
    if matrix is None:
        still, nothing = np.zeros_like(vectors), np.zeros_like(valid)
        return CameraMotion(
            False, reason, None, np.zeros(2), 0.0, 1.0, share, still, vectors.copy(), nothing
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
    return CameraMotion(
        True, "", matrix, shift, float(roll), float(zoom), share, camera, remainder, moving
    )


def _fit(
    points: np.ndarray, vectors: np.ndarray, basis: np.ndarray, tolerance: float, rng: Seed
) -> tuple[np.ndarray | None, float, str]:
    """The matrix or None, the share of the vectors that agree, and the reason for a failure."""
    # Half of the vectors must be well over the number that any model can fit exactly.
    if len(points) < (needed := len(basis) + 4):
        return None, 0.0, f"only {len(points)} vectors can be used, and this model needs {needed}"
    centre = points.mean(axis=0)
    unit = float(np.abs(points - centre).max()) or 1.0
    b = vectors / unit
    A = (_equations((points - centre) / unit, b).reshape(-1, 8) @ basis.T).reshape(len(b), 2, -1)

    def errors(candidates: np.ndarray, rows: slice = slice(None)) -> np.ndarray:
        dx, dy = (candidates @ A[rows, k].T - b[rows, k] for k in (0, 1))
        return unit * np.sqrt(dx * dx + dy * dy)

    parameters = least_median(A, b, errors, rng)
    for _ in range(3):
        kept = ordinary(errors(parameters))
        rows = A[kept].reshape(-1, len(basis))
        parameters, _, rank, _ = np.linalg.lstsq(rows.T @ rows, rows.T @ b[kept].ravel(), 1e-6)
    share = float(np.mean(errors(parameters) <= tolerance))
    if share <= 0.5:
        return None, share, f"the best fit explains only {share:.0%} of the vectors"
    if rank < len(basis):
        return None, share, "the vectors that agree lie on a line; choose a simpler model"
    to_unit = np.array([[1, 0, -centre[0]], [0, 1, -centre[1]], [0, 0, unit]])
    H = np.eye(3) + np.append(parameters @ basis, 0).reshape(3, 3)
    H = np.linalg.solve(to_unit, H @ to_unit)
    return H / H[2, 2], share, ""


def _equations(points: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """With ``x′ = x + v_x``, a homography says ``v_x = a x + b y + c − (g x + h y) x′``."""
    A = np.zeros((len(points), 2, 8))
    A[:, 0, :2] = A[:, 1, 3:5] = points
    A[:, 0, 2] = A[:, 1, 5] = 1
    A[:, :, 6:] = -(points + vectors)[:, :, None] * points[:, None, :]
    return A


def _field(H: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The motion that `H` gives to each position."""
    (a, b, c), (d, e, f), (g, h, _) = (H - np.eye(3)).tolist()
    tilt = g * x + h * y
    field, divisor = np.empty((*tilt.shape, 2), tilt.dtype), 1 + tilt
    np.divide((a - tilt) * x + (b * y + c), divisor, out=field[..., 0])
    np.divide((e - tilt) * y + (d * x + f), divisor, out=field[..., 1])
    return field
