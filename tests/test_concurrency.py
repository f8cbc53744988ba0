"""The main calls give the same answers from several threads, and in worker processes."""

from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pytest

import vislib as vl
from vislib import parallel

pytestmark = pytest.mark.slow


def sized_matches(image, template):
    matches = vl.find_template(image, template, threshold=0.8, scales=(0.7, 1.4))
    assert matches
    return [(*match.box, match.score) for match in matches]


def calls():
    scene = vl.data.moving_target(frames=4)
    first, second = (frame.repeat(2, 0).repeat(2, 1) for frame in scene.frames[:2])
    volumes = vl.data.shifted_pair(vl.data.texture((40, 40, 40)), (1, 0, -1))
    return [
        (partial(vl.match_template, first, second[300:340, 200:240]), None),
        (partial(sized_matches, first, second[300:340, 200:240]), None),
        (partial(vl.image.structure_tensor, first[..., 0]), None),
        (partial(vl.optical_flow, first, second), "vectors"),
        (partial(vl.volume_flow, *volumes), "vectors"),
        (partial(vl.track_points, first, second, vl.image.find_corners(first)), "points"),
        (partial(vl.find_mode, scene.boxes[:, :2], scene.boxes[0, :2], bandwidth=9), "position"),
        (partial(vl.track, scene.frames, scene.boxes[0]), "boxes"),
    ]


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, partial(ProcessPoolExecutor, mp_context=get_context("spawn"))]
)
def test_workers_agree_with_one_thread(pool):
    jobs = calls()
    with parallel.threads(1):
        expected = [job() for job, _ in jobs]
    with pool(2) as executor:
        running = [[executor.submit(job) for _ in range(3)] for job, _ in jobs]
        for (_, name), right, futures in zip(jobs, expected, running, strict=True):
            for future in futures:
                pair = [getattr(r, name) if name else r for r in (future.result(), right)]
                np.testing.assert_array_equal(*pair)
