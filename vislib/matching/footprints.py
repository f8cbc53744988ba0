"""Non-maximum suppression of turned matches, by the overlap of the parts themselves.

Upright boxes round two long parts that lie side by side, at 45°, overlap almost wholly. So do the
templates of two rings that are hooked together. Intersection over union is therefore taken between
footprints: the pixels of the template that belong to the part, put in place by each pose.

Sections 2.3 and 2.7.
"""

import math

import numpy as np

from vislib.compiled import compiled
from vislib.image.peaks import non_maximum_suppression
from vislib.matching.poses import ANGLE, LOG_SCALE, X, Y
from vislib.matching.scale_search import lies_inside
from vislib.matching.template import Template

# A pixel is ground if it is this near the border's colour, as a share of the greatest distance.
_GROUND = 0.2
# The ground is plain if it holds this much of the border, and the part this much of the contrast.
_PLAIN, _CONTRAST = 0.8, 0.9
# Areas are measured by counting about this many points, which is good to a few percent.
_POINTS = 400


def footprint(template: Template) -> np.ndarray:
    """The pixels of the part: those under the mask, less any plain ground that surrounds it."""
    shown, planes = template.weights > 0, template.planes
    border = shown.copy()
    border[1:-1, 1:-1] = False
    if border.sum() < sum(shown.shape):  # The mask has cut the part out already.
        return template.opacity * shown >= 0.5 * (template.opacity * shown).max()
    colours = np.sort(planes[:, border], axis=1)
    contrast = ((planes - colours[:, colours.shape[1] // 2, None, None]) ** 2).sum(axis=0) * shown
    part = contrast > _GROUND**2 * contrast.max()
    plain = (
        part[border].mean() < 1 - _PLAIN and (contrast * part).sum() > _CONTRAST * contrast.sum()
    )
    return part if plain else shown


def distinct(poses: np.ndarray, part: np.ndarray, max_overlap: float) -> list[int]:
    """Which of these poses, best first, are no duplicate of a better one."""
    inside = np.flatnonzero(part)
    # Steps of the golden ratio cannot fall in with the rows, as a regular stride might.
    picks = np.arange(_POINTS) * (5**0.5 - 1) / 2 % 1 * len(inside)
    y, x = np.divmod(inside[picks.astype(int)] if len(inside) > _POINTS else inside, part.shape[1])
    x, y = x - (part.shape[1] - 1) / 2, y - (part.shape[0] - 1) / 2
    poses, areas = np.ascontiguousarray(poses), np.exp(2 * poses[:, LOG_SCALE])
    pixels = np.repeat([1, math.hypot(*part.shape) / 2], 2)

    def duplicates(k: int) -> np.ndarray:
        shared = _shared_areas(poses, k, x, y, part)
        overlaps = shared / (areas[k] + areas - shared)
        apart = poses - poses[k]
        apart[:, ANGLE] = (apart[:, ANGLE] + math.pi) % (2 * math.pi) - math.pi
        same = (np.abs(apart) * pixels < 1).all(axis=1)  # Two starts may end on one peak.
        return same | (overlaps > max_overlap) | lies_inside(shared, areas[k], areas, max_overlap)

    return list(non_maximum_suppression(range(len(poses)), duplicates, len(poses)))


@compiled
def _shared_areas(
    poses: np.ndarray, k: int, xs: np.ndarray, ys: np.ndarray, part: np.ndarray
) -> np.ndarray:
    """The area that each later footprint shares with the k-th, in footprints of scale 1."""
    shared, (h, w), own = np.zeros(len(poses)), part.shape, poses[k]
    shrink = math.exp(-own[LOG_SCALE])
    back_cos, back_sin = shrink * math.cos(own[ANGLE]), shrink * math.sin(own[ANGLE])
    for m in range(k + 1, len(poses)):
        # The other pose, as seen from this one's template.
        dx, dy = poses[m, X] - own[X], poses[m, Y] - own[Y]
        cx, cy = back_cos * dx + back_sin * dy, back_cos * dy - back_sin * dx
        scale, angle = shrink * math.exp(poses[m, LOG_SCALE]), poses[m, ANGLE] - own[ANGLE]
        if 4 * (cx * cx + cy * cy) > (1 + scale) ** 2 * (h * h + w * w):
            continue
        cos, sin, count = scale * math.cos(angle), scale * math.sin(angle), 0
        for n in range(len(xs)):
            x, y = cx + cos * xs[n] - sin * ys[n] + w / 2, cy + sin * xs[n] + cos * ys[n] + h / 2
            if 0 <= x < w and 0 <= y < h and part[int(y), int(x)]:
                count += 1
        shared[m] = min(count / len(xs) * scale**2, 1.0) / shrink**2
    return shared
