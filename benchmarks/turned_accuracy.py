"""How well turned templates are found: ``python -m benchmarks.turned_accuracy [PICTURE...]``.

Templates are cut from photographs, by default the bundled ones, and sought at known poses beside a
loop over 72 angles in OpenCV. Every picture gets another gain and offset, and noise.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

import vislib as vl
from benchmarks.matching_accuracy import textured_box
from benchmarks.opencv_matching import poses_over_angles
from benchmarks.timing import same_threads

PHOTOS = ("astronaut", "camera", "chelsea", "coffee", "gravel", "rocket", "brick", "coins")
SIDES, LARGEST_PHOTO, NOISE = (16, 128), (480, 640), 3
THRESHOLD, COPIES, SCALES = 0.8, 5, (0.7, 1.4)
# A match is right if it is this near, in pixels and in degrees.
NEAR, NEARLY = 3, 7.5


class Trial(NamedTuple):
    image: np.ndarray
    template: np.ndarray
    truth: np.ndarray  # a row of x, y and angle for each copy
    threshold: float | None = None
    scales: tuple[float, float] | None = None


def moved(picture, point, target, angle, scale, shape, border=cv2.BORDER_REFLECT) -> np.ndarray:
    """The picture turned and scaled about `point`, which lands on `target`."""
    picture = picture.astype(np.float32)
    if scale < 1:
        picture = cv2.GaussianBlur(picture, None, 0.5 * (scale**-2 - 1) ** 0.5)
    matrix = cv2.getRotationMatrix2D(tuple(point), -angle, scale)
    matrix[:, 2] += np.subtract(target, point)
    kind = cv2.INTER_LANCZOS4
    return cv2.warpAffine(picture, matrix, shape[1::-1], flags=kind, borderMode=border)


def photographed(scene: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (0.8 * scene + 20 + rng.normal(0, NOISE, scene.shape)).round().clip(0, 255).astype("u1")


def cut(photo: np.ndarray, rng: np.random.Generator) -> vl.Box:
    side = int(np.exp(rng.uniform(*np.log(SIDES))))
    box = textured_box(photo, side, rng)
    return box._replace(height=max(int(side * rng.uniform(0.4, 1)), SIDES[0]))


def turned_photograph(photo: np.ndarray, rng: np.random.Generator, scales=None) -> Trial:
    """The whole photograph turns. What lay beyond its border is plain grey."""
    box, angle = cut(photo, rng), rng.uniform(-180, 180)
    scale = np.exp(rng.uniform(*np.log(scales or (1, 1))))
    margin = scale * np.hypot(box.width, box.height) / 2
    target = rng.uniform(margin, np.subtract(photo.shape[1::-1], margin))
    scene = moved(photo - 128.0, box.centre, target, angle, scale, photo.shape, cv2.BORDER_CONSTANT)
    truth = np.array([(*target, angle)])
    return Trial(photographed(scene + 128, rng), photo[box.slices], truth, scales=scales)


def scattered_copies(photo: np.ndarray, ground: np.ndarray, rng: np.random.Generator) -> Trial:
    """Copies of one cutting lie on another photograph, without touching."""
    box, scene, truth = cut(photo, rng), ground.astype(np.float32), []
    cover, margin = np.zeros(photo.shape), np.hypot(box.width, box.height) / 2
    cover[box.slices] = 1
    for target in rng.uniform(margin, np.subtract(ground.shape[1::-1], margin), (100, 2)):
        if len(truth) < COPIES and all(np.hypot(*(target - t[:2])) > 2 * margin for t in truth):
            truth.append((*target, rng.uniform(-180, 180)))
            pose = box.centre, target, truth[-1][2], 1, ground.shape, cv2.BORDER_CONSTANT
            scene += moved(cover, *pose).clip(0, 1) * (moved(photo, *pose) - scene)
    return Trial(photographed(scene, rng), photo[box.slices], np.array(truth), THRESHOLD)


def trials(photos: list[np.ndarray], count: int, seed: int) -> Iterator[tuple[str, Trial]]:
    for k in range(count):
        rng = np.random.default_rng([seed, k])
        photo, ground = photos[k % len(photos)], photos[(k + len(photos) // 2) % len(photos)]
        if k // len(photos) % 3 < 2 or min(photo.ndim, ground.ndim) == 2:
            photo, ground = (p if p.ndim == 2 else p[..., 1].copy() for p in (photo, ground))
        yield "best match", turned_photograph(photo, rng)
        yield "every copy", scattered_copies(photo, ground, rng)
        if k % 3 == 0:
            yield "best, with scales", turned_photograph(photo, rng, SCALES)


def ours(trial: Trial) -> np.ndarray:
    options = {"threshold": trial.threshold, "scales": trial.scales}
    found = vl.find_template(trial.image, trial.template, angles=(-180, 180), **options)
    return np.reshape([(*m.box.centre, m.angle, m.score) for m in found], (-1, 4))


def opencv(trial: Trial) -> np.ndarray:
    scales = np.geomspace(*trial.scales, 8) if trial.scales else (1,)
    return poses_over_angles(trial.image, trial.template, trial.threshold, scales=scales)


def errors(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The distance and the angle to its match, for each copy that has one."""
    apart = found[None, :, :3] - truth[:, None]
    both = np.dstack(
        [np.hypot(apart[..., 0], apart[..., 1]), abs((apart[..., 2] + 180) % 360 - 180)]
    )
    right = (both <= (NEAR, NEARLY)).all(axis=2)
    return np.reshape(
        [row[ok][0] for row, ok in zip(both, right, strict=True) if ok.any()], (-1, 2)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", nargs="*", type=Path)
    parser.add_argument("--trials", type=int, default=48)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    photos = [*map(vl.read_image, arguments.pictures)] or [*map(vl.data.photo, PHOTOS)]
    photos = [photo[: LARGEST_PHOTO[0], : LARGEST_PHOTO[1]] for photo in photos]

    records = defaultdict(list)
    with same_threads(1):
        for job, trial in trials(photos, arguments.trials, arguments.seed):
            for name, search in {"vislib": ours, "OpenCV": opencv}.items():
                if name == "vislib":
                    search(trial)  # It may have to compile.
                started = time.thread_time()
                found = search(trial)
                seconds = time.thread_time() - started
                right = errors(found, trial.truth)
                records[job, name].append((right, len(trial.truth), len(found), seconds))

    print("| Job | | Found | Other matches | Angle: median, 95% | Place: median, 95% | Time |")
    print("|---" * 7 + "|")
    for (job, name), record in records.items():
        right, copies, matches, seconds = zip(*record, strict=True)
        right = np.concatenate(right)
        (place, angle), (far, wide) = np.percentile(right, [50, 95], axis=0)
        print(
            f"| {job} | {name} | {len(right)} of {sum(copies)} | {sum(matches) - len(right)} "
            f"| {angle:.2f}°, {wide:.2f}° | {place:.2f}, {far:.2f} px "
            f"| {1e3 * np.exp(np.log(seconds).mean()):.0f} ms |"
        )


if __name__ == "__main__":
    main()
