"""`find_template` with `angles`, beside loops over 72 angles in OpenCV."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

import vislib as vl
from benchmarks.opencv_matching import poses_over_angles
from benchmarks.timing import Case
from benchmarks.turned_accuracy import errors, moved, photographed

# The loop that turns the image is the quickest whose scores are right.
PEERS = {"image": "72 turns of the image", "unmasked": "72 turns of the template, unmasked"}
INPUTS = [
    ("camera", (260, 260), "grey", (33, 17)),
    ("astronaut", (640, 480), "grey", (16, 16)),
    ("astronaut", (640, 480), "grey", (32, 32)),
    ("chelsea", (640, 480), "grey", (64, 48)),
    ("gravel", (512, 512), "grey", (64, 64)),
    ("coins", (640, 480), "grey", (200, 160)),
    ("coffee", (640, 480), "colour", (100, 40)),
    ("coffee", (1920, 1080), "grey", (128, 128)),
]
ANGLE = 37.3


def right(truth, ours, theirs) -> bool:
    found = np.array([(*match.box.centre, match.angle) for match in ours])
    return len(errors(found, np.array([truth]))) == 1


def cases() -> Iterator[Case]:
    for name, size, kind, (width, height) in INPUTS:
        photo = cv2.resize(vl.data.photo(name), size, interpolation=cv2.INTER_CUBIC)
        photo = photo[..., 1].copy() if kind == "grey" and photo.ndim == 3 else photo
        box = vl.Box((size[0] - width) // 2, (size[1] - height) // 3, width, height)
        scene = moved(photo, box.centre, box.centre, ANGLE, 1, photo.shape, cv2.BORDER_REPLICATE)
        image, template = photographed(scene, np.random.default_rng(0)), photo[box.slices].copy()
        for turning, peer in PEERS.items():
            for job, threshold in {"best": None, "threshold": 0.9}.items():
                yield Case(
                    "find_template, angles",
                    f"{job}, {name} {size[0]}×{size[1]} {kind}, {width}×{height} px",
                    peer,
                    partial(
                        vl.find_template, image, template, threshold=threshold, angles=(-180, 180)
                    ),
                    partial(poses_over_angles, image, template, threshold, turning=turning),
                    partial(right, (*box.centre, ANGLE)),
                )
