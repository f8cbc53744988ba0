"""Linking: the assignment, the learned noise, awkward motion and awkward input."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import vislib as vl
from vislib.evaluation import score_tracks
from vislib.tracking import Linker
from vislib.tracking.linking.assignment import assign

T = np.arange(100.0)[:, None, None]
RIGHT = np.array([1, 0])
LANES = np.array([(0, 0), (0, 200), (0, 400)])


def boxes_at(points, size=20.0):
    return np.concatenate([points, np.broadcast_to(size, points.shape)], axis=-1)


def scored(detections, scores):
    column = np.broadcast_to(scores, detections.shape[:2])[..., None]
    return np.concatenate([detections, column], axis=-1)


def assert_each_row_is_one_track(detections, **options):
    tracks = vl.link(detections, **options)
    assert len(tracks.ids) == detections.shape[0] * detections.shape[1]
    assert len(set(zip(tracks.ids, tracks.sources, strict=True))) == detections.shape[1]
    return tracks


@pytest.fixture(scope="module")
def crowd():
    return vl.data.crowd(count=10, crossings=5, misses=0.15, clutter=2, rng=7)


@pytest.mark.parametrize(("n", "m", "share"), [(5, 7, 0.5), (40, 30, 0.1), (500, 450, 0.02)])
def test_the_assignment_is_the_best_in_each_turn(n, m, share):
    rng = np.random.default_rng(n)
    for _ in range(10):
        table = rng.integers(1, 30, (n, m)) * (rng.random((n, m)) < share) / 4
        late = rng.random(n) < 0.2
        i, j = np.nonzero(table)
        partner, free = assign(i, j, table[i, j], late[i].astype(int), n, m)
        assert sorted(partner[partner >= 0]) == np.flatnonzero(~free).tolist()
        for rows in (~late, late):
            paired = np.flatnonzero(rows & (partner >= 0))
            best = table[rows][linear_sum_assignment(table[rows], maximize=True)].sum()
            assert table[paired, partner[paired]].sum() == best
            table[:, partner[paired]] = 0


def test_a_crowd_keeps_its_identities_through_misses_clutter_and_crossings(crowd):
    tracks = vl.link(crowd.detections)
    scores = score_tracks(tracks, crowd.truth)
    assert (tracks.count, scores.switches) == (10, 0)
    assert scores.idf1 > 0.98
    assert scores.hota > score_tracks(vl.link(crowd.detections, smooth=False), crowd.truth).hota
    assert np.array_equal(np.lexsort((tracks.ids, tracks.frames)), np.arange(len(tracks.ids)))


def test_stepping_reports_only_what_was_detected_and_agrees_with_link(crowd):
    linker, whole, pairs = Linker(), vl.link(crowd.detections), set()
    owner = dict(zip(zip(whole.frames, whole.sources, strict=True), whole.ids, strict=True))
    for t, detections in enumerate(crowd.detections):
        now = linker.update(detections)
        assert (now.frames == t).all() and not now.filled.any()
        assert (vl.overlap(now.boxes, detections[now.sources, :4]) > 0.3).all()
        if t > 2:
            pairs |= {(i, owner[t, row]) for i, row in zip(now.ids, now.sources, strict=True)}
    assert len(pairs) == 10


@pytest.mark.parametrize("size", [20.0, None])
@pytest.mark.parametrize(
    "motion",
    [
        15 * T * RIGHT,
        8 * abs(T % 40 - 20) * RIGHT,
        6 * np.maximum(T - 70, 0) * RIGHT,
        T * RIGHT + 8 * (T > 70),
        60 * np.concatenate([np.cos(T / 4), np.sin(T / 4)], axis=2),
        np.random.default_rng(0).normal(0, 3, (100, 3, 2)).cumsum(axis=0),
    ],
    ids=["fast", "bouncing", "starting", "bumped", "circling", "diffusing"],
)
def test_awkward_motion_is_followed_and_not_smoothed_away(motion, size):
    points = LANES + motion
    tracks = assert_each_row_is_one_track(boxes_at(points, size) if size else points)
    moved = np.abs(tracks.coordinates[:, :2] - points[tracks.frames, tracks.sources])
    assert moved.mean() < 1.5 and moved.max() <= (size or 0) / 4


def test_a_bounce_is_followed_whatever_the_score():
    scores = np.random.default_rng(0).uniform(0.5, 1, (100, 3))
    assert_each_row_is_one_track(scored(boxes_at(LANES + 3 * abs(T % 40 - 20) * RIGHT), scores))


def test_dense_diffusion_is_not_mistaken_for_steady_motion():
    swarm = vl.data.swarm(count=200, frames=40, diffusion=3)
    assert vl.link(swarm.detections).count < 210


def test_a_box_may_change_its_size_at_once():
    assert_each_row_is_one_track(boxes_at(LANES + T * RIGHT, np.where(T > 70, 26.0, 20.0)))


def test_reach_extends_and_limits_the_search():
    assert_each_row_is_one_track(boxes_at(LANES + 60 * T * RIGHT), reach=100)
    assert vl.link(LANES + 5 * T * RIGHT, reach=4).count == 0


def test_a_weak_detection_keeps_a_target_but_cannot_take_it_from_a_strong_one():
    frames = list(scored(boxes_at(LANES[:1] + T * RIGHT), np.where(T[:, 0] // 10 == 5, 0.1, 0.9)))
    frames[80] = np.array([(80, 0, 20, 20, 0.1), (83, 0, 20, 20, 0.9)])
    tracks = vl.link(frames)
    assert (tracks.count, tracks.filled.sum(), tracks.sources[80]) == (1, 0, 1)


def test_a_target_that_is_always_weak_is_still_found():
    assert_each_row_is_one_track(scored(boxes_at(LANES + T * RIGHT), [0.1, 0.9, 0.9]))


def test_clutter_alone_makes_no_tracks():
    assert vl.link(boxes_at(np.random.default_rng(0).uniform(0, 600, (200, 3, 2)))).count == 0


def test_unrelated_points_are_refused():
    with pytest.raises(ValueError, match="links would be guesses"):
        vl.link(np.random.default_rng(0).uniform(0, 600, (40, 50, 2)))


@pytest.mark.parametrize(("gap", "count"), [(30, 1), (31, 2)])
def test_gaps_are_filled_and_marked_until_patience_runs_out(gap, count):
    frames = [None if 20 <= t < 20 + gap else [(2 * t, 5, 20, 30)] for t in range(70)]
    tracks = vl.link(frames)
    assert tracks.count == count
    assert tracks.frames[tracks.filled].tolist() == (list(range(20, 50)) if count == 1 else [])
    assert tracks.boxes == pytest.approx(np.array([(2 * t, 5, 20, 30) for t in tracks.frames]))
    assert vl.link(frames, patience=gap).count == 1


@pytest.mark.parametrize(
    ("dials", "idf1"),
    [
        ({"diffusion": 0.5}, 0.95),
        ({"diffusion": 0, "speed": 6, "misses": 0.1}, 0.9),
        ({"spacing": 60, "misses": 0.1, "clutter": 10}, 0.9),
    ],
)
def test_points_need_no_settings_in_any_unit(dials, idf1):
    swarm = vl.data.swarm(count=150, frames=30, **dials)
    tracks = vl.link(swarm.detections)
    assert score_tracks(tracks, swarm.truth, radius=2).idf1 > idf1
    assert np.array_equal(vl.link(d * 2.0**-20 for d in swarm.detections).ids, tracks.ids)


def test_points_in_a_volume_are_told_apart_by_depth():
    points = np.array([(0, 0, 0), (0, 0, 50)]) + T * (1, 0, 0.5)
    assert assert_each_row_is_one_track(points, dimensions=3).points.shape == (200, 3)
    assert_each_row_is_one_track(scored(points, [1, 2]), dimensions=3)


@pytest.mark.parametrize(("jitter", "diffusion"), [(2, 0.5), (0.5, 2)])
def test_the_learned_noise_is_the_true_noise(jitter, diffusion):
    linker = Linker()
    for points in vl.data.swarm(
        frames=130, spacing=60, jitter=jitter, diffusion=diffusion
    ).detections:
        linker.update(points)
    assert np.sqrt(linker.noise.jitter) == pytest.approx(jitter, abs=0.35)
    assert np.sqrt(linker.noise.wander) == pytest.approx(diffusion, abs=0.35)


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d * (1, 1, 1, 1, 1e6) - (0, 0, 0, 0, 3e6),
        lambda d: d * (1, 1, 1, 1, 1e-9),
        lambda d: d * (1e-3, 1e-3, 1e-3, 1e-3, 1),
        lambda d: d * (64, 64, 64, 64, 1),
        lambda d: np.vstack([d, d]),
        lambda d: np.vstack([d, d + np.array([0.3, -0.3, 0.2, 0, -0.05])]),
        lambda d: np.vstack([d, np.full(5, np.nan)]),
        lambda d: np.ma.vstack([d, np.ma.array(np.ones(5), mask=True)]),
        lambda d: np.asfortranarray(d.astype(">f4")),
    ],
)
def test_scales_duplicates_and_absent_rows_change_nothing(crowd, change):
    given = [change(each) for each in crowd.detections]
    kept = [each.copy() for each in given]
    tracks, plain = vl.link(given), vl.link(crowd.detections)
    assert np.array_equal(tracks.ids, plain.ids) and np.array_equal(tracks.sources, plain.sources)
    assert all(np.array_equal(a, b, equal_nan=True) for a, b in zip(given, kept, strict=True))


@pytest.mark.parametrize(
    "frames", [[], [[], None], np.empty((3, 0, 5)), np.full((3, 1, 4), np.nan)]
)
def test_no_detections_give_no_tracks(frames):
    tracks = vl.link(frames)
    assert (tracks.count, tracks.boxes.shape, tracks.points.shape) == (0, (0, 4), (0, 2))
    assert "count=0" in repr(tracks)


@pytest.mark.parametrize("length", [1, 2, 3])
def test_a_very_short_video_has_tracks(length):
    assert_each_row_is_one_track(scored(boxes_at(LANES + T[:length]), [1, 2, 3]))
    assert_each_row_is_one_track(LANES + T[:length])


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ([(0, np.nan, 5, 5)], r"detections\[1\] has .* in row 0"),
        ([(0, 0, 5, 5, np.nan)], "give finite numbers"),
        ([(0, 0, np.inf, 5)], "give finite numbers"),
        ([(0, 0, 5, 0)], "positive width and height"),
        ([(0, 0, 5)], "give dimensions=2"),
        ([(0, 0, 5, 5, 1)], "earlier frames had 4"),
        ((0, 0, 5, 5), "even if N is 1"),
        ("boxes", "real numbers"),
    ],
)
def test_a_bad_frame_is_named_and_leaves_the_linker_as_it_was(frame, message):
    linker = Linker()
    linker.update([(0, 0, 5, 5)])
    with pytest.raises(ValueError, match=message):
        linker.update(frame)
    after = linker.update([(0, 0, 5, 5)])
    assert (after.frames.tolist(), after.ids.tolist()) == ([1], [1])
