"""A slower way downhill, for the poses that the steps of (2.8) leave short.

Those steps take their slopes from the template, and suppose that the window looks like it. A window
that is a pixel or two out has background in its rim, which the template knows nothing of. If that
has more contrast than the template, the steps lead nowhere. So here the slopes are measured on the
image, by moving the window, and a step is taken only if it lowers the misfit.

Section 2.7.
"""

import numpy as np

from vislib.matching.levels import Pattern, Picture
from vislib.matching.pose_refinement import CLEARLY_BETTER, differences, refine
from vislib.matching.poses import ANGLE, LOG_SCALE

# A step reads ten windows or so, so only the first poses get any, and fewer of a large pattern.
_MOST_POSES, _MOST_SAMPLES = 32, 20_000
# A pose with a misfit below this has arrived.
_SETTLED = 0.02
# Noise fades between pixels, and so draws a pose aside by less than this many of them.
_ELSEWHERE = 0.9
# Slopes are measured this many pixels to either side.
_NUDGE = 0.25
# Each step, of a pixel at most, is tried at these lengths. It must leave this share of the misfit.
_LENGTHS, _PROGRESS, _MOST_STEPS = np.array([[0.4], [1], [2.5]]), 0.98, 5
# Added to the Hessian's diagonal, as a share of its trace, so that an edge or a disc stays put.
_DAMPING = 1e-3


def rescue(
    picture: Picture,
    pattern: Pattern,
    poses: np.ndarray,
    residuals: np.ndarray,
    bounds: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Refined poses and their Σ w (I − T)², followed by any better ones that `descend` finds."""
    poor = np.flatnonzero((residuals > _SETTLED * pattern.spread) & (residuals < np.inf))
    poor = poor[: min(_MOST_POSES, _MOST_SAMPLES // pattern.T.size)]
    if len(poor) == 0:
        return poses, residuals
    units = pattern.units * np.exp(poses[poor[0], LOG_SCALE] * np.array([1, 1, 0, 0]))
    lower, least = descend(picture, pattern, poses[poor], units, bounds)
    new = least < residuals[poor]
    if picture.zoom == 1:
        new &= np.linalg.norm((lower - poses[poor]) / units, axis=1) > _ELSEWHERE
    lower, least = lower[new], least[new]
    refined, others = refine(picture, pattern, lower, bounds)
    kept = least < CLEARLY_BETTER * others
    refined[kept], others[kept] = lower[kept], least[kept]
    return np.vstack([poses, refined]), np.append(residuals, others)


def descend(
    picture: Picture, pattern: Pattern, poses: np.ndarray, units: np.ndarray, bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Gauss-Newton steps with the image's own slopes. `units` of a pose move it by a pixel."""
    poses, going = poses.copy(), np.arange(len(poses))
    axes = np.diag(units)[[True, True, *(bounds[:, 0] < bounds[:, 1])]]  # Those that are free.
    errors, residuals = differences(picture, pattern, poses)
    for _ in range(_MOST_STEPS):
        here = poses[going, None]
        ahead, behind = (
            differences(picture, pattern, here + h * axes)[0] for h in (_NUDGE, -_NUDGE)
        )
        J = np.subtract(ahead, behind, dtype=float) / (2 * _NUDGE)
        H = J @ J.mT
        H += np.eye(len(axes)) * (_DAMPING * np.linalg.trace(H) + 1e-12)[:, None, None]
        steps = np.linalg.solve(H, J @ errors[going, :, None]).mT
        steps /= np.maximum(np.linalg.norm(steps, axis=2, keepdims=True), 1)

        tried = here - _LENGTHS * (steps @ axes)
        tried[..., ANGLE:] = tried[..., ANGLE:].clip(*bounds.T)
        found, sums = differences(picture, pattern, tried)
        rows = np.flatnonzero(sums.min(axis=1) < _PROGRESS * residuals[going])
        best, going = (rows, sums[rows].argmin(axis=1)), going[rows]
        poses[going], errors[going], residuals[going] = tried[best], found[best], sums[best]
        if len(going) == 0:
            break
    return poses, residuals
