"""Linking with hindsight: a whole video's detections in, and whole tracks out.

After the `Linker` has run, a confirmed target gets back the rows from before it was confirmed, its
gaps are filled by straight lines, and its boxes z are smoothed to the path x that minimises::

    Σ (x(t) − z(t))² + stiffness · Σ (x(t + 1) − 2 x(t) + x(t − 1))²

The stiffness comes from the noise that was learned. It is large if the detector jitters (r), and
small if targets really swerve (q) or wander (b). No box is moved farther than jitter could explain.

Whittaker, "On a new method of graduation", 1923.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solveh_banded

from vislib.tracking.linking.detections import BOX, as_coordinates, units
from vislib.tracking.linking.linker import Linker
from vislib.tracking.linking.noise import Noise
from vislib.tracks import Tracks

_FARTHEST = 3  # Standard deviations of the jitter.
_REAL_WANDER = 1 / 3  # The rest is taken for the slow part of the detector's error.
_STIFFEST = 100  # This averages over about ten frames. More would cut the corner of a rare turn.


def link(
    detections: Iterable[ArrayLike | None],
    *,
    confirm: int = 3,
    patience: int | None = None,
    reach: float | None = None,
    dimensions: int | None = None,
    smooth: bool = True,
) -> Tracks:
    """Give each detected box or point an identity that lasts from frame to frame.

    How the targets move, and how good the detector is, are learned on the way. For an answer as
    each frame arrives, use `vislib.tracking.Linker`.

    Parameters
    ----------
    detections : iterable of arrays
        For each frame, N×4 boxes (x, y, width, height), N×5 with a score, or N×2 points. A higher
        score is better, on any scale. A frame may be empty or None, and a row of NaN is no
        detection. Of equal points, or nearly equal boxes, only the best is used.
    confirm : int
        A target needs so many detections, of which one with a score below the mean counts half, or
        else one in every frame. Others are dropped as clutter.
    patience : int, optional
        The longest gap to bridge: by default 30 frames for boxes, and 5 for points.
    reach : float, optional
        The farthest that a detection may be from where its target was expected, in pixels. Give
        it for boxes that move by more than their own size in a frame, or they will not be linked.
    dimensions : {2, 3}, optional
        Says that the rows are points with so many coordinates, and then perhaps a score.
    smooth : bool
        Smooth each target's boxes. Points never are, because that would hide their diffusion.

    Returns
    -------
    Tracks
        `frames` from 0, `ids` from 1, and `boxes` or `points`: a row for each target in each frame
        from its first detection to its last, in order of frame and identity. `filled` marks the
        rows in gaps, and `sources` says which detection each other row came from.

    Raises
    ------
    ValueError
        Also if many points take random steps of over a quarter of their spacing, unless `reach` is
        given. About half of the links would then be wrong.

    Examples
    --------
    >>> tracks = link([[(x, 0), (90 - x, 40)] if x != 6 else [] for x in range(0, 10, 2)])
    >>> tracks.count, tracks.points[tracks.filled].tolist()
    (2, [[6.0, 0.0], [84.0, 40.0]])
    """
    linker = Linker(confirm=confirm, patience=patience, reach=reach, dimensions=dimensions)
    if isinstance(detections, str | bytes | dict) or not isinstance(detections, Iterable):
        raise ValueError(
            f"detections is a {type(detections).__name__}; give a list with an array for each "
            "frame, such as vislib.io.read_mot_detections returns"
        )
    steps = [linker.step(each) for each in detections]
    if linker.guessing:
        raise ValueError(
            "detections holds points that jump about too far for their spacing, so links would be "
            "guesses; film faster or detect fewer points, or give reach to link them all the same"
        )
    frames = np.repeat(np.arange(len(steps)), [len(step.z) for step in steps])
    if linker.noise is None:
        return Tracks(frames, frames, np.empty((0, dimensions or BOX)), sources=frames)
    found = (step for step in steps if len(step.z))
    serials, confirmed, z, sources = map(np.concatenate, zip(*found, strict=True))

    real = (np.bincount(serials, confirmed) > 0) | (np.bincount(serials) == len(steps))
    rows = np.flatnonzero(real[serials])
    rows = rows[np.argsort(serials[rows], kind="stable")]
    ids = np.cumsum(real)[serials[rows]]
    frames, ids, z, sources = _fill_gaps(frames[rows], ids, z[rows], sources[rows])
    if smooth and z.shape[1] == BOX:
        z = _smoothed(z, ids, linker.noise)
    order = np.argsort(frames, kind="stable")
    return Tracks(frames[order], ids[order], as_coordinates(z[order]), sources=sources[order])


def _fill_gaps(
    frames: np.ndarray, ids: np.ndarray, z: np.ndarray, sources: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Rows come track by track. Each is repeated until its track's next, and slides towards it."""
    span = np.ones(len(ids), int)
    span[:-1] = np.where(ids[1:] == ids[:-1], np.diff(frames), 1)
    before = np.repeat(np.arange(len(ids)), span)
    since = np.arange(len(before)) - (np.cumsum(span) - span)[before]
    filled, path = since > 0, z[before]
    path[filled] += (since / span[before])[filled, None] * (z[before[filled] + 1] - path[filled])
    return frames[before] + since, ids[before], path, np.where(filled, -1, sources[before])


def _smoothed(z: np.ndarray, ids: np.ndarray, noise: Noise) -> np.ndarray:
    """Solve ``(I + stiffness DᵀD) x = z``, where D takes second differences within each track."""
    if len(ids) < 3:
        return z
    within = (ids[2:] == ids[:-2]).astype(float)
    bands = np.array([np.convolve(within, row) for row in ([1, 4, 1], [-2, -2, 0], [1, 0, 0])])
    identity = np.array([[1], [0], [0]])
    r, b, q, _ = noise
    # A Kalman filter forgets in (r / q)^¼ frames or in (r / b)^½, and this in stiffness^¼.
    stiffness = np.minimum(r / q, (r / (_REAL_WANDER * b)) ** 2).clip(max=_STIFFEST)
    axes = zip(stiffness, z.T, strict=True)
    path = np.column_stack([solveh_banded(identity + s * bands, x, lower=True) for s, x in axes])
    farthest = _FARTHEST * np.sqrt(noise.jitter) * units(z)
    return path.clip(z - farthest, z + farthest)
