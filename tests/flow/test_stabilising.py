import weakref

import numpy as np
import pytest
from scipy import ndimage

import vislib as vl
from vislib.matching import apply_homography

PHOTO = vl.image.to_grey(vl.data.photo("astronaut"))
MIDDLE = np.array([79.5, 59.5])


def filmed(path, scene=PHOTO):
    """Views whose top left corners follow `path`."""
    y, x = np.indices((120, 160))
    return [ndimage.map_coordinates(scene, [y + top, x + left], order=1) for left, top in path]


def looked_at(steady, path):
    """The point of the scene that is in the middle of each steadied frame."""
    return path + [apply_homography(np.linalg.inv(H), [MIDDLE])[0] for H in steady.matrices]


def pan(count, shake=0):
    line = (60, 40) + np.arange(count)[:, None] * (3.0, 1.0)
    return line + np.random.default_rng(0).uniform(-shake, shake, line.shape)


def test_shake_goes_and_a_pan_stays_with_no_empty_border():
    path = pan(40, shake=3)
    steady = vl.stabilise(filmed(path, PHOTO + 10))
    assert min(frame.min() for frame in steady) >= 10
    seen = looked_at(steady, path)
    assert np.diff(seen, 2, axis=0).std() < np.diff(path, 2, axis=0).std() / 30
    assert np.abs(seen - MIDDLE - pan(40)).max() < 2


def test_a_steady_pan_is_left_alone_to_its_ends():
    matrices = vl.stabilise(filmed(pan(20)), zoom=1).matrices
    assert np.abs(matrices - np.eye(3)).max() < 0.1


def test_a_jolt_beyond_the_margin_leaves_no_empty_border():
    path = pan(9)
    path[4] += 25
    steady = vl.stabilise(filmed(path, PHOTO + 10))
    assert min(frame.min() for frame in steady) >= 10 and steady.found.all()


def test_a_cut_is_reported_and_each_shot_is_steadied_alone():
    shots = filmed(pan(8, 2)), filmed(pan(8, 2)[::-1], vl.data.photo("gravel") / 1)
    both = vl.stabilise([*shots[0], *shots[1]])
    with pytest.warns(UserWarning, match="frame 8 is the first that could not be aligned"):
        assert np.flatnonzero(~both.found).tolist() == [8]
    alone = np.concatenate([vl.stabilise(shot).matrices for shot in shots])
    np.testing.assert_allclose(both.matrices, alone)


def test_locking_does_not_drift_and_keeps_the_dtype():
    rng = np.random.default_rng(0)
    path = 150 + rng.normal(0, 1.5, (60, 2)).cumsum(axis=0)
    frames = [rng.poisson(500 + 4 * f).astype(np.uint16) for f in filmed(path)]
    steady = vl.stabilise(frames, lock=True)
    assert np.abs(looked_at(steady, path) - MIDDLE - path[0]).max() < 0.1
    assert {(frame.dtype.name, frame.shape) for frame in steady} == {("uint16", (120, 160))}


def test_locking_goes_on_when_the_first_view_has_gone():
    path = (10, 200) + np.arange(40)[:, None] * (8.3, 0.4)
    steady = vl.stabilise(filmed(path), lock=True)
    assert steady.found.all()
    assert np.abs(looked_at(steady, path) - MIDDLE - path[0]).max() < 0.5


@pytest.mark.parametrize("blank", [0, 3])
def test_locking_passes_over_a_blank_frame(blank):
    path, others = pan(7), np.arange(7) != blank
    frames = filmed(path)
    frames[blank] = 0 * frames[0]
    steady = vl.stabilise(frames, lock=True)
    with pytest.warns(UserWarning, match="no detail"):
        assert (~steady.found).sum() == 1
    assert np.ptp(looked_at(steady, path)[others], axis=0).max() < 0.1


@pytest.mark.parametrize("lock", [False, True])
def test_it_is_lazy_and_keeps_few_frames(lock, monkeypatch):
    alive, warp = [], vl.warp

    def watched(frame, matrix):
        alive.append(weakref.ref(frame))
        assert sum(ref() is not None for ref in alive) <= 3
        return warp(frame, matrix)

    monkeypatch.setattr("vislib.flow.alignment.stabilising.warp", watched)
    source = iter(filmed(pan(30)))
    steady = vl.stabilise(source, lock=lock, smoothing=2)
    frames = iter(steady)
    next(frames)
    assert source.__length_hint__() >= 23
    assert len(list(frames)) == 29 and steady.matrices.shape == (30, 3, 3)
    with pytest.raises(ValueError, match="only once"):
        list(steady)


@pytest.mark.parametrize("lock", [False, True])
@pytest.mark.parametrize("count", [0, 1])
def test_no_frames_or_one(lock, count):
    steady = vl.stabilise(filmed(pan(count)), lock=lock)
    assert len(list(steady)) == len(steady.matrices) == count


@pytest.mark.parametrize("options", [{"model": "shake"}, {"smoothing": 0}, {"zoom": 0.5}])
def test_bad_options_fail_at_once(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        vl.stabilise([], **options)


def uneven_pan(steps):
    return (20, 200) + np.cumsum([0, *steps * 5])[:, None] * (6.0, 0.0)


@pytest.mark.parametrize("steps", [[1, 2], [1, 1, 1, 0]])
def test_dropped_or_repeated_frames_do_not_shake_a_subject_that_is_followed(steps):
    frames = filmed(uneven_pan(steps))
    for frame in frames:
        frame[35:83, 55:103] = vl.data.photo("gravel")[:48, :48]
    steady = vl.stabilise(frames)
    subject = looked_at(steady, np.zeros((len(frames), 2)))
    assert steady.found.all()
    assert np.abs(np.diff(subject[:-1], 2, axis=0)).max() < 1  # The last step has no neighbour.


def test_with_no_subject_an_uneven_pan_is_evened_out():
    path = uneven_pan([1, 2])
    seen = looked_at(vl.stabilise(filmed(path)), path)
    assert np.abs(np.diff(seen, 2, axis=0)).max() < 0.3


@pytest.mark.parametrize("fault", ["none", "hot pixels", "masked"])
def test_large_frames_are_steadied_to_a_small_part_of_a_pixel(fault):
    rng, scene = np.random.default_rng(0), ndimage.zoom(PHOTO, 2, order=1)
    path = rng.integers(0, 9, (7, 2))
    frames = [scene[y : y + 750, x : x + 900].astype(np.uint16) for x, y in path]
    bad = rng.random(frames[0].shape) < 0.003
    if fault == "hot pixels":
        frames = [np.where(bad, 65535, frame) for frame in frames]
    if fault == "masked":
        frames[::3] = [np.ma.masked_array(frame + 9000 * bad, bad) for frame in frames[::3]]
    seen = looked_at(vl.stabilise(frames, zoom=1), path)
    assert np.abs(np.diff(seen, 2, axis=0)).max() < 0.3


@pytest.mark.parametrize("lock", [False, True])
def test_what_masked_frames_hide_is_never_used_or_shown(lock):
    path, hidden = pan(8, shake=2), np.indices((120, 160))[1] < 70
    frames = [
        np.ma.masked_array(np.where(hidden, -PHOTO[:120, :160], f), hidden) for f in filmed(path)
    ]
    steady = vl.stabilise(frames, lock=lock, zoom=1)
    assert all(frame.mask[60, 30] and frame.min() >= 0 for frame in steady)
    assert np.abs(np.diff(looked_at(steady, path), 2, axis=0)).max() < 0.3


@pytest.mark.parametrize("lock", [False, True])
def test_a_frame_with_no_data_is_reported_and_passed_over(lock):
    frames = filmed(pan(6))
    frames[2] = np.ma.masked_array(frames[2], True)
    steady = vl.stabilise(frames, lock=lock)
    with pytest.warns(UserWarning, match="frame 2 .* masked"):
        assert list(steady)[2].mask.all()
    assert not steady.found[2] and steady.found[4:].all()
