"""Beads on a blank ground all look alike, so the other beads must vouch for a match."""

import numpy as np
import pytest

import vislib as vl


def picture(places):
    y, x = (np.exp(-((np.arange(256) - at[:, None]) ** 2) / 8) for at in np.transpose(places)[::-1])
    return np.random.default_rng(int(np.sum(places))).poisson(100 + 800 * y.T @ x)


def track(before, after, **options):
    return vl.track_points(picture(before), picture(after), before, **options)


def strewn(count, seed):
    return np.random.default_rng(seed).uniform(25, 230, (count, 2))


@pytest.mark.parametrize("count", [5, 12, 40])
def test_unrelated_beads_are_seldom_matched(count):
    reasons = np.array([track(strewn(count, k), strewn(count, k + 100)).reasons for k in range(10)])
    assert (reasons == "").mean() < 0.07 and (reasons == "ambiguous").mean() > 0.15


@pytest.mark.parametrize("count", [1, 2, 5, 20])
@pytest.mark.parametrize(("drift", "jitter"), [((14, -9), 0), ((0, 0), 2)])
def test_beads_that_drift_or_diffuse_are_found(count, drift, jitter):
    before = strewn(count, 0)
    after = before + np.random.default_rng(1).normal(drift, jitter, before.shape)
    moved = track(before, after)
    assert (moved.found & (np.hypot(*(moved.points - after).T) < 1)).mean() > 0.8


def test_one_bead_may_move_among_still_ones():
    still = [(60, 70), (190, 60), (200, 180), (70, 200)]
    moved = track([(128, 128), *still], [(140, 133), *still])
    assert moved.found.all() and moved.vectors[0] == pytest.approx((12, 5), abs=0.3)


def test_a_bead_that_vanishes_does_not_take_its_neighbour():
    others = [(148, 128), (60, 70), (200, 180)]
    moved = track([(128, 128), *others], others)
    assert moved.found.tolist() == [False, True, True, True]


def test_a_guess_says_which_bead_is_meant():
    before, after = [(100, 128), (100, 180)], [(112, 128), (88, 176)]
    assert (track(before, after).reasons == "ambiguous").all()
    assert track(before, after, guess=np.add(after, 1)).found.all()
