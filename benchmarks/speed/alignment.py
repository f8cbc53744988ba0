"""`align` beside OpenCV's ECC on a pyramid, and `warp` beside `warpPerspective`."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

import vislib as vl
from benchmarks.alignment import ecc
from benchmarks.timing import Case

SIZES = {(160, 120): 3, (320, 240): 4, (1280, 720): 6}  # With the levels that ECC gets.
H = np.array([[0.99, 0.02, 4], [-0.02, 1.01, 3], [1e-5, 0, 1]])


def cases() -> Iterator[Case]:
    for (width, height), levels in SIZES.items():
        colour = cv2.resize(vl.data.photo("coffee"), (width, height), interpolation=cv2.INTER_AREA)
        grey, size = colour[..., 1].copy(), f"{width}×{height}"
        moved = cv2.warpPerspective(grey, H, (width, height), borderMode=cv2.BORDER_REFLECT)
        yield Case(
            "align",
            size,
            "findTransformECC",
            partial(vl.align, grey, moved),
            partial(ecc, grey, moved, levels),
            lambda ours, _: np.allclose(ours.matrix, H, atol=0.2),
        )
        kinds = {"16-bit": grey.astype(np.uint16), "float": grey.astype(np.float32)}
        for name, picture in {"grey": grey, "colour": colour, **kinds}.items():
            yield Case(
                "warp",
                f"{size} {name}",
                "warpPerspective",
                partial(vl.warp, picture, H),
                partial(cv2.warpPerspective, picture, H, (width, height)),
                lambda ours, theirs: np.median(np.abs(ours - 1.0 * theirs)) <= 1,
            )
