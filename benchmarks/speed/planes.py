"""`track_plane` beside OpenCV's ECC, the fastest peer that keeps a plane within a pixel."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import vislib as vl
from benchmarks.plane_scenes import render
from benchmarks.planes import ecc, errors, ours
from benchmarks.timing import Case

SIZES = {(240, 180): 2, (480, 360): 3, (1280, 960): 4}  # With the levels that ECC needs.


def cases() -> Iterator[Case]:
    photos = [vl.image.to_grey(vl.data.photo(name)) for name in ("coffee", "camera", "grass")]
    for size, levels in SIZES.items():
        frames, corners = render("gentle", *photos, np.random.default_rng(0), size)
        yield Case(
            "track_plane",
            f"{len(frames)} frames of {size[0]}×{size[1]}",
            "findTransformECC",
            partial(ours, frames, corners[0]),
            partial(ecc, frames, corners[0], levels),
            lambda *both, truth=corners: all(errors(each, truth).max() < 1 for each in both),
        )
