"""Each dial of a crowd and of a swarm does what it says."""

import numpy as np
import pytest

import vislib as vl
from vislib.data.props import backdrop_picture


@pytest.mark.parametrize("crossings", [0, 1, 5])
def test_exactly_so_many_pairs_cross(crossings):
    scene = vl.data.crowd(frames=40, crossings=crossings, rng=crossings)
    truth, pairs = scene.truth, set()
    for t in range(40):
        boxes, ids = truth.boxes[truth.frames == t], truth.ids[truth.frames == t]
        i, j = np.nonzero(np.triu(vl.overlap(boxes[:, None], boxes), 1))
        pairs |= set(zip(ids[i], ids[j], strict=True))
    assert (truth.count, len(pairs)) == (8, crossings)
    assert (scene.visible.min() < 0.8) == (crossings > 0)


def test_the_pictures_show_the_truth():
    scene = vl.data.crowd(count=1, frames=5, crossings=0, jitter=0)
    changed = np.abs(scene.frames - backdrop_picture("gravel")).max(axis=3) > 1
    for t, box, centre in zip(
        scene.truth.frames, scene.truth.boxes, scene.truth.points, strict=True
    ):
        assert np.argwhere(scene.masks[t]).mean(axis=0)[::-1] == pytest.approx(centre, abs=0.2)
        assert changed[t].sum() == pytest.approx(np.pi / 4 * box[2] * box[3], rel=0.15)
        assert changed[t][scene.masks[t]].all()
        assert scene.detections[t][0, :4] == pytest.approx(box)


def test_misses_and_clutter_change_only_the_detections():
    clean, missed, cluttered = (
        vl.data.crowd(frames=60, crossings=0, **dials)
        for dials in ({}, {"misses": 0.3}, {"clutter": 4})
    )
    counts = [sum(map(len, scene.detections)) for scene in (clean, missed, cluttered)]
    assert counts[0] == len(clean.truth.ids)
    assert counts[1] / counts[0] == pytest.approx(0.7, abs=0.07)
    assert (counts[2] - counts[0]) / 60 == pytest.approx(4, abs=0.7)
    assert np.array_equal(clean.frames, cluttered.frames)


def test_a_swarm_diffuses_and_knows_whose_each_detection_is():
    swarm = vl.data.swarm(diffusion=2, misses=0.2, clutter=5, jitter=0)
    paths = swarm.truth.points.reshape(50, 100, 2)
    assert np.diff(paths, axis=0).std() == pytest.approx(2, rel=0.03)
    for points, detections, who in zip(paths, swarm.detections, swarm.identities, strict=True):
        assert np.array_equal(detections[who > 0], points[who[who > 0] - 1])
    assert np.mean([len(each) for each in swarm.detections]) == pytest.approx(85, abs=2)


@pytest.mark.parametrize("dials", [{"crossings": 8}, {"misses": 2}, {"count": 0}, {"speed": -1}])
def test_bad_dials_are_named(dials):
    with pytest.raises(ValueError, match=next(iter(dials))):
        vl.data.crowd(**dials)
