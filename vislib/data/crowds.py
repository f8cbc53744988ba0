"""Many targets with exact truth, and a simulated detector with a dial for each of its faults."""

import numpy as np
from scipy import ndimage

from vislib.arguments import Seed, number, one_of, whole_number
from vislib.data.bundled import photo
from vislib.data.props import BACKDROPS, SHAPE, backdrop_picture
from vislib.data.sprites import Pose, Sprite, paste
from vislib.geometry import Box, centres, overlap
from vislib.result import Result
from vislib.tracks import Tracks

_FIELD = np.array(SHAPE[::-1])
_WIDTHS, _TALLNESS = (14.0, 20.0), 1.6
_VEER = 0.03  # Radians: how far a walker's heading drifts in a frame.
_NEAR_MISS = 0.2  # Of a width. Two who cross pass about this far apart.
_ATTEMPTS, _FRESH_STARTS = 400, 6  # At a path that meets nobody by accident, and at the crowd.
_LEAST_VISIBLE = 0.3  # The detector cannot find a walker who shows less than this.
_CLUTTER_SCORES = (0.1, 0.6)
_CLOTH = 24  # The side of the piece of a photograph that a walker wears.


class Crowd(Result):
    """A rendered clip of many targets, seen by a fixed camera.

    Attributes
    ----------
    frames : (T, H, W, 3) uint8 array
    masks : (T, H, W) bool array
        The pixels that are mostly covered by a walker.
    truth : Tracks
        Each walker's whole box, seen or hidden, while its centre is in the picture.
    visible : (N,) float array
        For each row of `truth`, the share of its part in the picture that no other walker hides.
    detections : tuple of (n, 5) float arrays
        For each frame, what a detector might report: boxes and scores, in no order.
    """

    frames: np.ndarray
    masks: np.ndarray
    truth: Tracks
    visible: np.ndarray
    detections: tuple[np.ndarray, ...]


class Swarm(Result):
    """Moving points, with no pictures.

    Attributes
    ----------
    truth : Tracks
    detections : tuple of (n, 2) float arrays
        For each frame, the points that a detector might report, in no order.
    identities : tuple of (n,) int arrays
        Whose each of those is; 0 for clutter.
    """

    truth: Tracks
    detections: tuple[np.ndarray, ...]
    identities: tuple[np.ndarray, ...]


def crowd(
    *,
    count: int = 8,
    frames: int = 100,
    speed: float = 2.0,
    crossings: int = 2,
    misses: float = 0.0,
    clutter: float = 0.0,
    jitter: float = 0.03,
    noise: float = 0.0,
    backdrop: str = "gravel",
    rng: Seed = 0,
) -> Crowd:
    """Walkers come and go over a photograph, 320 × 240 pixels.

    Parameters
    ----------
    count, frames : int
    speed : float
        Pixels a frame, on average. A walker is 14 to 20 pixels wide.
    crossings : int
        How many pairs of walkers meet, one passing behind the other. No other boxes ever overlap.
    misses : float
        The chance that the detector overlooks a walker. It never finds one that is mostly hidden,
        and gives a lower score to one that is partly hidden.
    clutter : float
        The mean number of false detections in a frame. Their scores are low.
    jitter : float
        Standard deviation of the detector's error, as a share of the box's sides.
    noise : float
        Standard deviation of the sensor noise, in grey levels.
    backdrop : str
        One of `BACKDROPS`.
    rng : Generator or int
        The detector's dials and `noise` do not change the walkers that a seed gives.

    Examples
    --------
    >>> scene = crowd(count=3, frames=20, crossings=1)
    >>> scene.frames.shape, scene.truth.count, len(scene.detections)
    ((20, 240, 320, 3), 3, 20)
    """
    count = whole_number(count, "count", at_least=1)
    frames = whole_number(frames, "frames", at_least=1)
    crossings = whole_number(crossings, "crossings", at_least=0, at_most=count - 1)
    speed, noise = number(speed, "speed", at_least=0), number(noise, "noise", at_least=0)
    misses = number(misses, "misses", at_least=0, at_most=1)
    clutter = number(clutter, "clutter", at_least=0)
    jitter = number(jitter, "jitter", at_least=0, at_most=1)
    stage = backdrop_picture(one_of(backdrop, "backdrop", BACKDROPS))
    walking, sensing, detecting = np.random.default_rng(rng).spawn(3)

    for _ in range(_FRESH_STARTS):
        if (boxes := _walks(count, frames, speed, crossings, walking)) is not None:
            break
    else:
        raise ValueError(
            f"count is {count}, and so many walkers would meet by accident; "
            "give a lower count, or fewer crossings"
        )
    sprites = [_walker(box, walking) for box in boxes[0]]
    video, masks = np.empty((frames, *SHAPE, 3), np.uint8), np.empty((frames, *SHAPE), bool)
    visible = np.empty((frames, count))
    for t in range(frames):
        canvas = stage.copy()
        masks[t], visible[t] = _draw(canvas, sprites, boxes[t])
        if noise:
            canvas += noise * sensing.standard_normal((*SHAPE, 1), np.float32)
        video[t] = canvas.round().clip(0, 255)

    present = _in_view(boxes)
    detections = tuple(
        _detect(boxes[t, here], visible[t, here], misses, clutter, jitter, detecting)
        for t, here in enumerate(present)
    )
    times, walkers = np.nonzero(present)
    truth = Tracks(times, walkers + 1, boxes[present])
    return Crowd(video, masks, truth, visible[present], detections)


def swarm(
    *,
    count: int = 100,
    frames: int = 50,
    spacing: float = 20.0,
    diffusion: float = 1.0,
    speed: float = 0.0,
    misses: float = 0.0,
    clutter: float = 0.0,
    jitter: float = 0.1,
    rng: Seed = 0,
) -> Swarm:
    """Points that diffuse like beads under a microscope, or swim, or both.

    Parameters
    ----------
    count, frames : int
    spacing : float
        They start at random in a square with ``spacing²`` of area for each.
    diffusion : float
        Standard deviation of a Brownian step along each axis, in pixels.
    speed : float
        Pixels a frame, along a heading that drifts slowly.
    misses, clutter : float
        As in `crowd`.
    jitter : float
        Standard deviation of the detector's error, in pixels.
    rng : Generator or int

    Examples
    --------
    >>> swarm(count=30, frames=5).detections[0].shape
    (30, 2)
    """
    count = whole_number(count, "count", at_least=1)
    frames = whole_number(frames, "frames", at_least=1)
    side = number(spacing, "spacing", above=0) * np.sqrt(count)
    diffusion = number(diffusion, "diffusion", at_least=0)
    speed, jitter = number(speed, "speed", at_least=0), number(jitter, "jitter", at_least=0)
    misses = number(misses, "misses", at_least=0, at_most=1)
    clutter, rng = number(clutter, "clutter", at_least=0), np.random.default_rng(rng)

    steps = speed * _headings(frames, count, rng) + rng.normal(0, diffusion, (frames, count, 2))
    paths = rng.uniform(0, side, (count, 2)) + steps.cumsum(axis=0)
    detections, identities = [], []
    for points in paths:
        seen = np.flatnonzero(rng.random(count) >= misses)
        false = rng.uniform(0, side, (rng.poisson(clutter), 2))
        order = rng.permutation(len(seen) + len(false))
        detections.append(np.vstack([rng.normal(points[seen], jitter), false])[order])
        identities.append(np.append(seen + 1, np.zeros(len(false), int))[order])
    times, index = np.indices((frames, count)).reshape(2, -1)
    truth = Tracks(times, index + 1, paths.reshape(-1, 2))
    return Swarm(truth, tuple(detections), tuple(identities))


def _headings(frames: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Unit vectors ``(frames, count, 2)`` that start anywhere and turn at random."""
    angle = rng.uniform(0, 2 * np.pi, count) + rng.normal(0, _VEER, (frames, count)).cumsum(axis=0)
    return np.stack([np.cos(angle), np.sin(angle)], axis=-1)


def _walks(
    count: int, frames: int, speed: float, crossings: int, rng: np.random.Generator
) -> np.ndarray | None:
    """Boxes ``(frames, count, 4)``, if they fit. Walkers 1 to `crossings` meet an earlier one."""
    boxes = np.empty((frames, count, 4))
    for new in range(count):
        for _ in range(_ATTEMPTS):
            size = rng.uniform(*_WIDTHS) * np.array([1, _TALLNESS])
            path = (speed * rng.uniform(0.7, 1.3) * _headings(frames, 1, rng)[:, 0]).cumsum(axis=0)
            when, where = rng.integers(frames), rng.uniform(0, _FIELD)
            partners = [rng.integers(new)] if 1 <= new <= crossings else []
            if partners:
                stay = np.flatnonzero(_in_view(boxes[:, partners[0]]))
                when = stay[int(rng.uniform(0.25, 0.75) * len(stay))]
                where = rng.normal(centres(boxes[when, partners[0]]), _NEAR_MISS * size[0])
            boxes[:, new, :2], boxes[:, new, 2:] = path - path[when] + where - (size - 1) / 2, size
            seen = _in_view(boxes[:, : new + 1])
            touch = (
                (overlap(boxes[:, :new], boxes[:, new, None]) > 0) & seen[:, :new] & seen[:, new:]
            )
            met = np.flatnonzero(touch.any(axis=0)).tolist()
            stays = np.count_nonzero(np.diff(seen[:, new], prepend=False, append=False)) == 2
            if met == partners and stays and seen[when, new]:
                break
        else:
            return None
    return boxes


def _in_view(boxes: np.ndarray) -> np.ndarray:
    middle = centres(boxes)
    return ((middle >= 0) & (middle <= _FIELD - 1)).all(axis=-1)


def _walker(box: np.ndarray, rng: np.random.Generator) -> Sprite:
    picture = photo("astronaut")
    top, left = rng.integers(0, np.subtract(picture.shape[:2], _CLOTH))
    cloth = ndimage.gaussian_filter(picture[top : top + _CLOTH, left : left + _CLOTH], (1, 1, 0))
    dye = rng.permutation([255, rng.uniform(0, 255), 0])
    return Sprite(((cloth + dye) / 2).astype(np.uint8), (box[2], box[3]))


def _draw(
    canvas: np.ndarray, sprites: list[Sprite], boxes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Draw later walkers over earlier ones. Return the mask, and the share of each that shows."""
    covers = [
        paste(canvas, sprite, Pose(Box(*box))) for sprite, box in zip(sprites, boxes, strict=True)
    ]
    clear, visible = np.ones(SHAPE, np.float32), np.zeros(len(boxes))
    for index, cover in reversed(list(enumerate(covers))):
        if area := cover.sum():
            visible[index] = (cover * clear).sum() / area
            clear *= 1 - cover
    return clear < 0.5, visible


def _detect(
    boxes: np.ndarray,
    visible: np.ndarray,
    misses: float,
    clutter: float,
    jitter: float,
    rng: np.random.Generator,
) -> np.ndarray:
    found = (rng.random(len(boxes)) >= misses) & (visible >= _LEAST_VISIBLE)
    false = rng.poisson(clutter)
    middles = np.vstack([centres(boxes[found]), rng.uniform(0, _FIELD, (false, 2))])
    sizes = np.vstack([boxes[found, 2:], rng.uniform(*_WIDTHS, (false, 1)) * (1, _TALLNESS)])
    middles, sizes = rng.normal(middles, jitter * sizes), rng.lognormal(np.log(sizes), jitter)
    scores = visible[found] * rng.uniform(0.8, 1, found.sum())
    scores = np.append(scores, rng.uniform(*_CLUTTER_SCORES, false))
    return rng.permutation(np.column_stack([middles - (sizes - 1) / 2, sizes, scores]))
