"""Video with exact truth, rendered from photographs, with a dial for each kind of trouble."""

import numpy as np

from vislib.arguments import Seed, number, one_of, whole_number
from vislib.compiled import compiled
from vislib.data.props import (
    BACKDROPS,
    SHAPE,
    TARGETS,
    backdrop_picture,
    brick_panel,
    printed_card,
    target_sprite,
)
from vislib.data.sprites import Pose, Sprite, bounds, paste
from vislib.geometry import Box
from vislib.result import Result

_ORBIT_RADIUS = 68.0
_COVERED_SIZE = (44.0, 52.0)  # The box for which a cover has its own size and speed.
_PANEL_SPEED = 16.0
_BEND_PERIOD = 12  # Frames.
_CROSSING_ANGLES = (np.pi / 3, 2 * np.pi / 3)
_SLOWEST_TWIN = 2.0
_NEAR_MISS = 0.4  # Of the shorter side. After a direct hit, looks could not tell the two apart.


class Scene(Result):
    """A rendered clip.

    Attributes
    ----------
    frames : (N, H, W, 3) uint8 array
    boxes : (N, 4) float array
        The target's true box, whether or not it can be seen.
    visible : (N,) float array
        The share of the target that can be seen.
    """

    frames: np.ndarray
    boxes: np.ndarray
    visible: np.ndarray


def moving_target(
    *,
    frames: int = 60,
    speed: float = 3.0,
    occlusion: int = 0,
    light: float = 1.0,
    scale: float = 1.0,
    distractors: int = 0,
    noise: float = 0.0,
    stretch: float = 1.0,
    turn: float = 0.0,
    bend: float = 0.0,
    cover: int = 0,
    twins: int = 0,
    target: str = "oval",
    backdrop: str = "rocket",
    rng: Seed = 0,
) -> Scene:
    """A target circles over a photograph, 320 × 240 pixels.

    Parameters
    ----------
    frames : int
    speed : float
        Pixels a frame, along the circle.
    occlusion : int
        For how many frames, in the middle of the clip, a brick panel hides the whole target.
    light, scale : float
        The brightness, and the target's size, on the last frame as multiples of the first.
    distractors : int
        Lookalikes beside the path: the same colours, upside down.
    noise : float
        Standard deviation of the sensor noise, in grey levels.
    stretch : float
        Width over height on the last frame, as a multiple of the first. The area stays the same.
    turn : float
        Degrees that the target has turned by the last frame. Its box stays upright and tight.
    bend : float
        The height of a wave that runs through the target, as a share of its size.
    cover : int
        How many frames a card takes to creep over the target. It hides it on the middle frame, and
        creeps on at the same pace.
    twins : int
        Exact copies that cross the path in straight lines, and hide part of the target.
    target : str
        One of `TARGETS`: an orange "oval", a "grey" card, a "plain" disc, a "small" one, a hollow
        "ring", a "thin" slanting rod, or an oval "camouflaged" with a piece of the backdrop.
    backdrop : str
        One of `BACKDROPS`. "gravel" and "coins" are grey.
    rng : Generator or int
        Chooses the start, the direction, the distractors' places, the twins' paths and the noise.

    Examples
    --------
    >>> int((moving_target(frames=30, occlusion=5).visible == 0).sum())
    5
    """
    count = whole_number(frames, "frames", at_least=1)
    speed = number(speed, "speed", at_least=0)
    hidden = whole_number(occlusion, "occlusion", at_least=0, at_most=max(count - 2, 0))
    gains = np.geomspace(1, number(light, "light", above=0), count)
    sizes = np.geomspace(1, number(scale, "scale", above=0), count)
    lookalikes = whole_number(distractors, "distractors", at_least=0)
    noise = number(noise, "noise", at_least=0)
    widths = np.geomspace(1, number(stretch, "stretch", above=0) ** 0.5, count)
    turns = np.linspace(0, number(turn, "turn"), count)
    bend = number(bend, "bend", at_least=0, at_most=1)
    cover = whole_number(cover, "cover", at_least=0, at_most=count // 2)
    twins = whole_number(twins, "twins", at_least=0)
    backdrop = one_of(backdrop, "backdrop", BACKDROPS)
    sprite = target_sprite(one_of(target, "target", TARGETS), backdrop)
    rng = np.random.default_rng(rng)

    start, direction = rng.uniform(0, 2 * np.pi), rng.choice([-1, 1])
    angles = start + direction * speed / _ORBIT_RADIUS * np.arange(count)
    poses = []
    for t in range(count):
        box, k = _on_orbit(angles[t], _ORBIT_RADIUS, sprite).scaled(sizes[t]), widths[t]
        box = Box.around(box.centre, box.width * k, box.height / k) if k != 1 else box
        poses.append(
            Pose(
                box, turns[t], bend * (box.width * box.height) ** 0.5, 2 * np.pi * t / _BEND_PERIOD
            )
        )
    boxes = [bounds(sprite, pose) for pose in poses]

    stage = backdrop_picture(backdrop).copy()
    upside_down = sprite._replace(texture=sprite.texture[::-1, ::-1])
    for k in range(lookalikes):
        angle = start + direction * (1 + (2 * np.pi - 2) * (k + rng.random()) / lookalikes)
        paste(stage, upside_down, Pose(_on_orbit(angle, _ORBIT_RADIUS + 30 * (-1) ** k, sprite)))

    # Whatever passes in front of the target, with its pose on each frame.
    in_front = []
    for k in range(twins):
        t = int(count * (0.3 + 0.4 * (k + 0.5) / twins))
        heading = angles[t] + direction * np.pi / 2 + (-1) ** k * rng.uniform(*_CROSSING_ANGLES)
        in_front.append((sprite, _crossing(poses, t, heading, max(speed, _SLOWEST_TWIN))))
    if cover:
        in_front.append((printed_card(), _creeping(boxes, cover)))
    if hidden:
        in_front.append((brick_panel(), _hiding(boxes, hidden)))

    video, visible = np.empty((count, *SHAPE, 3), np.uint8), np.ones(count)
    canvas, grain = np.empty_like(stage), np.zeros_like(stage)
    for t, pose in enumerate(poses):
        canvas[:] = stage
        whole = shown = paste(canvas, sprite, pose)
        if t and in_front:  # The first frame is always clear, so that a tracker can start on it.
            for thing, path in in_front:
                shown = shown * (1 - paste(canvas, thing, path[t]))
            visible[t] = shown.sum() / max(whole.sum(), 1e-9)
        if noise:
            rng.standard_normal(dtype=np.float32, out=grain)
        _expose(canvas.ravel(), gains[t], noise, grain.ravel(), video[t].ravel())
    return Scene(video, np.array(boxes), visible)


@compiled
def _expose(
    light: np.ndarray, gain: float, noise: float, grain: np.ndarray, pixels: np.ndarray
) -> None:
    """The sensor: ``pixel = gain × light + noise × grain``, rounded and clipped to 8 bits."""
    for i in range(pixels.size):
        value = np.float32(gain) * light[i] + np.float32(noise) * grain[i] + np.float32(0.5)
        pixels[i] = np.int32(min(max(value, np.float32(0)), np.float32(255)))


def _on_orbit(angle: float, radius: float, sprite: Sprite) -> Box:
    middle = (np.array(SHAPE[::-1]) - 1) / 2
    return Box.around(middle + radius * np.array([np.cos(angle), np.sin(angle)]), *sprite.size)


def _crossing(poses: list[Pose], meeting: int, heading: float, speed: float) -> list[Pose]:
    """A twin goes in a straight line, and is nearest to the target on about frame `meeting`."""
    velocity = speed * np.array([np.cos(heading), np.sin(heading)])
    box, before = poses[meeting].box, poses[max(meeting - 1, 0)].box
    vx, vy = velocity - np.subtract(box.centre, before.centre)
    place = box.centre + _NEAR_MISS * min(box[2:]) * np.array([-vy, vx]) / np.hypot(vx, vy)
    return [pose.moved_to(place + (t - meeting) * velocity) for t, pose in enumerate(poses)]


def _hiding(boxes: list[Box], hidden: int) -> list[Pose]:
    """The panel slides in from the left, stays over the target, and leaves to the right."""
    first, t = (len(boxes) - hidden + 1) // 2, np.arange(len(boxes))
    frames_away = t - np.clip(t, first, first + hidden - 1)
    return _escorting(brick_panel(), boxes, _PANEL_SPEED * frames_away)


def _creeping(boxes: list[Box], duration: int) -> list[Pose]:
    """The card touches the target `duration` frames before the middle one, where it hides it."""
    touching = (printed_card().size[0] + _COVERED_SIZE[0]) / 2
    frames_away = np.arange(len(boxes)) - len(boxes) // 2
    return _escorting(printed_card(), boxes, touching * frames_away / duration)


def _escorting(cover: Sprite, boxes: list[Box], offsets: np.ndarray) -> list[Pose]:
    """A cover keeps `offsets` to the right of the target, and is scaled to suit its box."""
    poses = []
    for box, offset in zip(boxes, offsets, strict=True):
        zoom, (x, y) = np.divide(box[2:], _COVERED_SIZE), box.centre
        poses.append(Pose(Box.around((x + zoom[0] * offset, y), *(zoom * cover.size))))
    return poses
