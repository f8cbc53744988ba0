"""Point tracking, the box tracker made from it, and what a flow tells about the camera."""

from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise

import cv2
import numpy as np

import vislib as vl
from benchmarks.opencv_trackers import PEERS
from benchmarks.timing import Case

SHIFT = np.array([6.4, -3.7])
WARP = np.array([[1.01, -0.02, 3], [0.02, 1.01, -2], [1e-5, 0, 1]])
FORMS = {
    "uint8": lambda picture: picture,
    "uint16": lambda picture: picture.astype(np.uint16) * 257,
    "float32": lambda picture: picture.astype(np.float32) / 255,
}


def cases() -> Iterator[Case]:
    yield from point_cases()
    yield from video_cases()
    for rows, columns in [(61, 83), (480, 640), (1440, 2133)]:
        yield from field_cases(rows, columns)


def opencv_points(first, second, points):
    if first.dtype != np.uint8:  # OpenCV takes nothing else.
        gain = 1 / 257 if first.dtype == np.uint16 else 255
        first, second = (cv2.convertScaleAbs(picture, alpha=gain) for picture in (first, second))
    if first.ndim == 3:  # It is quicker on grey.
        first, second = (cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in (first, second))
    ends, status, _ = cv2.calcOpticalFlowPyrLK(first, second, points, None)
    return ends, status[:, 0] == 1


def same_points(ours, theirs):
    both = ours.found & theirs[1]
    return both.mean() > 0.7 and np.median(np.abs(ours.points - theirs[0])[both]) < 0.3


def point_cases() -> Iterator[Case]:
    def grey(picture):
        return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)

    real = list(islice(vl.data.clip("box"), 70, 72))
    pairs = {
        "box clip": (real, 500),
        "toy-car clip": (list(islice(vl.data.clip("toy-car"), 2)), 500),
    }
    for (width, height), count in [((161, 123), 50), ((641, 479), 500), ((1920, 1080), 5000)]:
        wall = np.tile(vl.data.photo("astronaut"), (3, 4, 1))[:height, :width]
        moved = cv2.warpAffine(wall, np.column_stack([np.eye(2), SHIFT]), (width, height))
        pairs[f"{width}×{height}"] = [wall, moved], count
    for name, (pair, count) in pairs.items():
        points = cv2.goodFeaturesToTrack(grey(pair[0]), count, 0.001, 7)[:, 0]
        inputs = {"grey uint8": [*map(grey, pair)]}
        if name == "641×479":
            inputs |= {f"grey {form}": [FORMS[form](grey(p)) for p in pair] for form in FORMS}
            inputs |= {f"colour {form}": [*map(FORMS[form], pair)] for form in ("uint8", "float32")}
        for form, pictures in inputs.items():
            yield Case(
                "track_points",
                f"{name}, {len(points)} points, {form}",
                "calcOpticalFlowPyrLK",
                partial(vl.track_points, *pictures, points),
                partial(opencv_points, *pictures, points),
                same_points,
            )


def opencv_trails(frames, count=300):
    """The same job: top the points up, away from the others, whenever a tenth are lost."""
    points, moves = np.empty((0, 2), np.float32), []
    for first, second in pairwise(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames):
        if len(points) <= 0.9 * count:
            free = np.full(first.shape, 255, np.uint8)
            for x, y in points.astype(int).tolist():
                cv2.circle(free, (x, y), 7, 0, -1)
            new = cv2.goodFeaturesToTrack(first, count - len(points), 0.01, 7, mask=free)
            points = np.vstack([points, new[:, 0]])
        ends, found = opencv_points(first, second, points)
        moves.append(np.median((ends - points)[found], axis=0))
        points = ends[found]
    return moves


def same_trails(ours, theirs):
    moves = [np.median(-np.subtract(*ours.between(k, k + 1)), axis=0) for k in range(len(theirs))]
    return np.abs(np.subtract(moves, theirs)).mean() < 0.5


def median_flow(frames, box):
    tracker = PEERS["MedianFlow"](frames[0], box)
    return [tracker.update(frame).box for frame in frames[1:]]


def video_cases() -> Iterator[Case]:
    for name in ("plant", "box"):
        frames, box = list(islice(vl.data.clip(name), 25)), vl.data.start_box(name)
        ours, theirs = partial(vl.flow.follow_points, frames), partial(opencv_trails, frames)
        yield Case("follow_points", f"{name} clip", "OpenCV's loop", ours, theirs, same_trails)
        yield Case(
            'track, "lucas-kanade"',
            f"{name} clip",
            "MedianFlow",
            partial(vl.track, frames, box, "lucas-kanade"),
            partial(median_flow, frames, box),
            lambda ours, theirs: vl.overlap(ours.boxes[1:], theirs).min() > 0.6,
        )


def opencv_camera(field, pixels):
    step = max(1, field.size // 4000)
    starts, moves = pixels.reshape(-1, 2)[::step], field.reshape(-1, 2)[::step]
    H = cv2.findHomography(starts, starts + moves, cv2.LMEDS)[0]
    remainder = field - (cv2.perspectiveTransform(pixels, H) - pixels)
    return remainder, remainder[..., 0] ** 2 + remainder[..., 1] ** 2 > 1


def numpy_focus(field, pixels):
    """Plain least squares on every vector, which is not robust."""
    normals = field.reshape(-1, 2)[:, ::-1] * (1, -1)
    return np.linalg.lstsq(normals, (normals * pixels.reshape(-1, 2)).sum(axis=1))[0]


def numpy_contact(field, pixels):
    distance = np.linalg.norm(pixels - numpy_focus(field, pixels), axis=-1)
    return np.median(distance / np.linalg.norm(field, axis=-1))


def numpy_field(depth, f, T, w):
    y, x = np.indices(depth.shape) - (np.array(depth.shape)[:, None, None] - 1) / 2
    vx = (x * T[2] - f * T[0]) / depth + w[0] * x * y / f - w[1] * (f + x * x / f) + w[2] * y
    vy = (y * T[2] - f * T[1]) / depth + w[0] * (f + y * y / f) - w[1] * x * y / f - w[2] * x
    return np.dstack([vx, vy])


def field_cases(rows: int, columns: int) -> Iterator[Case]:
    name, rng = f"{columns}×{rows}", np.random.default_rng(0)
    pixels = np.dstack(np.indices((rows, columns), np.float32)[::-1])
    noise = rng.normal(0, 0.05, pixels.shape).astype(np.float32)
    field = cv2.perspectiveTransform(pixels, WARP) - pixels + noise
    field[: rows // 2, : columns // 2] += 5
    yield Case(
        "camera_motion",
        name,
        "findHomography, least median",
        partial(vl.flow.camera_motion, field),
        partial(opencv_camera, field, pixels),
        lambda ours, theirs: (ours.moving == theirs[1]).all(),
    )
    depth, travel, turn = rng.uniform(2, 5, (rows, columns)), (0.02, 0.01, 0.2), (0.01, 0.02, 0.03)
    yield Case(
        "motion_field",
        name,
        "NumPy",
        partial(vl.flow.motion_field, depth, focal=columns, travel=travel, turn=turn),
        partial(numpy_field, depth, columns, travel, turn),
        np.allclose,
    )
    flight = numpy_field(depth, columns, travel, (0, 0, 0)).astype(np.float32) + noise
    yield Case(
        "focus_of_expansion",
        name,
        "NumPy, not robust",
        partial(vl.flow.focus_of_expansion, flight),
        partial(numpy_focus, flight, pixels),
        lambda ours, theirs: np.allclose(ours.position, theirs, atol=0.5),
    )
    yield Case(
        "time_to_contact",
        name,
        "NumPy, not robust",
        partial(vl.flow.time_to_contact, flight),
        partial(numpy_contact, flight, pixels),
        lambda ours, theirs: np.isclose(ours.frames, theirs, rtol=0.02),
    )
