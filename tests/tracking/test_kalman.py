"""The Kalman filter and smoother, against filterpy, least squares and their own statistics."""

import dataclasses
import tracemalloc

import numpy as np
import pytest
from filterpy import common
from filterpy import kalman as peer
from scipy import stats

from vislib.tracking import (
    KalmanFilter,
    chi_square_gate,
    constant_acceleration,
    constant_velocity,
    kalman,
)

MODELS = {1: constant_velocity, 2: constant_acceleration}


def plane(**options):
    return KalmanFilter(np.zeros(4), np.ones(4), constant_velocity(0.5), [4, 4], **options)


def random_covariance(size, rng):
    root = rng.normal(size=(size, size))
    return root @ root.T + 0.1 * np.eye(size)


@pytest.mark.parametrize(("D", "M"), [(1, 1), (2, 1), (4, 2), (5, 3), (2, 3)])
def test_every_quantity_is_filterpys_with_gaps_and_uneven_steps(D, M):
    rng = np.random.default_rng(D + M)
    drift, H, start = 0.1 * rng.normal(size=(D, D)), rng.normal(size=(M, D)), rng.normal(size=D)
    P, Q, R = (random_covariance(size, rng) for size in (D, D, M))

    def motion(dt):
        return np.eye(D) + dt * drift, dt * Q

    ours = KalmanFilter(start, P, motion, R, observation=H, record=True)
    theirs = peer.KalmanFilter(D, M)
    theirs.x, theirs.P, theirs.H, theirs.R = start.copy(), P.copy(), H, R
    rows, evidence = [], 0.0
    for t, dt in enumerate(rng.choice([0.5, 1, 2.5], 40)):
        z = None if t % 7 in (3, 4) else rng.normal(size=M)
        own = random_covariance(M, rng) if t % 5 == 0 else None
        belief, (F, step_Q) = ours.step(z, dt=dt, covariance=own), motion(dt)
        theirs.predict(F=F, Q=step_Q)
        theirs.update(z, R=own)
        np.testing.assert_allclose(belief.mean, theirs.x, atol=1e-9)
        np.testing.assert_allclose(belief.covariance, theirs.P, atol=1e-9)
        rows.append((theirs.x.copy(), theirs.P.copy(), F, step_Q))
        if z is None:
            assert ours.innovation is None
            continue
        np.testing.assert_allclose(ours.innovation.residual, theirs.y, atol=1e-9)
        np.testing.assert_allclose(ours.innovation.covariance, theirs.S, atol=1e-9)
        assert ours.innovation.squared_distance == pytest.approx(theirs.mahalanobis**2)
        assert ours.innovation.log_likelihood == pytest.approx(theirs.log_likelihood)
        evidence += theirs.log_likelihood
    assert ours.log_evidence == pytest.approx(evidence)
    means, covariances, _, _ = theirs.rts_smoother(*map(np.array, zip(*rows, strict=True)))
    np.testing.assert_allclose(ours.smooth().mean, means, atol=1e-8)
    np.testing.assert_allclose(ours.smooth().covariance, covariances, atol=1e-8)


@pytest.mark.parametrize("order", MODELS)
@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_the_models_are_filterpys(order, dimensions):
    F, Q = MODELS[order](1.5, dimensions=dimensions)(0.4)
    np.testing.assert_allclose(F, common.kinematic_kf(dimensions, order, 0.4, order_by_dim=False).F)
    white = common.Q_continuous_white_noise(order + 1, 0.4, 1.5**2)
    np.testing.assert_allclose(Q, np.kron(white, np.eye(dimensions)))


@pytest.mark.parametrize("order", MODELS)
def test_two_short_steps_equal_one_long_one(order):
    size, motion = 2 * order + 2, MODELS[order]([0.5, 3])
    short, long = (KalmanFilter(np.arange(size), np.ones(size), motion, [1, 1]) for _ in "ab")
    for dt in 0.3, 0, 1.7:
        short.predict(dt)
    np.testing.assert_allclose(short.belief.mean, long.predict(2).mean)
    np.testing.assert_allclose(short.belief.covariance, long.belief.covariance)
    assert motion(1)[1][-2:, -2:].tolist() == [[0.25, 0], [0, 9]]


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_with_no_process_noise_the_smoother_is_a_least_squares_parabola(unit):
    rng = np.random.default_rng(0)
    times = np.r_[0, np.cumsum(rng.uniform(0.01, 0.05, 30))]
    z = unit * (300 - 900 * times + 1900 * times**2 + rng.normal(0, 1, 31))
    motion, vague = constant_acceleration(0, dimensions=1), unit**2 * np.array([1e8, 1e10, 1e12])
    ball = KalmanFilter(np.zeros(3), vague, motion, unit**2, record=True)
    for measurement, dt in zip(z, np.diff(times, prepend=0), strict=True):
        ball.step(measurement, dt=dt)
    A = np.c_[times**0, times, times**2 / 2]
    smoothed = ball.smooth()
    np.testing.assert_allclose(smoothed.mean[0], np.linalg.lstsq(A, z)[0], rtol=1e-4)
    np.testing.assert_allclose(smoothed.covariance[0], unit**2 * np.linalg.inv(A.T @ A), rtol=1e-3)


def test_a_state_that_is_known_exactly_can_be_smoothed():
    motion = constant_velocity(0, dimensions=1)
    cart = KalmanFilter([0, 2], [1e6, 0], motion, 1, record=True)
    for z in 13, 13, 17, 17:
        cart.step(z)
    np.testing.assert_allclose(cart.smooth().mean, [(12, 2), (14, 2), (16, 2), (18, 2)], atol=1e-4)
    np.testing.assert_allclose(cart.smooth().std, [(0.5, 0)] * 4, atol=1e-4)
    from_rest = KalmanFilter([0, 0], [0, 1e6], motion, 1, record=True)  # singular, not diagonal
    for z in 3, 6, 9:
        from_rest.step(z)
    np.testing.assert_allclose(from_rest.smooth().mean, [(3, 3), (6, 3), (9, 3)], atol=1e-4)


def test_smoothing_gives_a_row_for_each_step_and_leaves_the_filter_alone():
    stepper = plane(record=True)
    assert stepper.smooth().mean.shape == (0, 4) and stepper.smooth().std.shape == (0, 4)
    beliefs = []
    for count, z in enumerate([(1, 2), None, (5, 5)], start=1):
        beliefs.append(stepper.step(z))
        kept = [b.mean.copy() for b in beliefs]
        assert stepper.smooth().covariance.shape == (count, 4, 4)
        np.testing.assert_array_equal(stepper.smooth().mean[-1], beliefs[-1].mean)
        np.testing.assert_array_equal([b.mean for b in beliefs], kept)


def test_on_its_own_model_the_gate_passes_its_share():
    rng, (F, Q) = np.random.default_rng(0), constant_velocity(0.5)(1)
    stepper, s, d2 = plane(), rng.normal(size=4), []
    for kick in rng.multivariate_normal(np.zeros(4), Q, 5000):
        s = F @ s + kick
        stepper.step(s[:2] + rng.normal(0, 2, 2))
        d2.append(stepper.innovation.squared_distance)
    assert np.mean(d2) == pytest.approx(2, abs=0.1)
    assert np.mean(np.array(d2) <= chi_square_gate(0.9)) == pytest.approx(0.9, abs=0.015)
    assert chi_square_gate(0.95, 4) == pytest.approx(stats.chi2.ppf(0.95, 4))


def test_a_gated_measurement_counts_as_missing():
    gated, missing = plane(gate=0.99, record=True), plane(record=True)
    for z in (1, 1), (90, 0), (2, 3):
        gated.step(z)
        assert gated.innovation.accepted == (z[0] < 90)
        missing.step(z if z[0] < 90 else None)
    np.testing.assert_array_equal(gated.smooth().mean, missing.smooth().mean)
    assert gated.log_evidence == missing.log_evidence


def test_candidates_are_ranked_by_the_distance_that_the_gate_uses():
    stepper, candidates = plane(), np.array([(3, 1), (-2, 7)], np.int16)
    stepper.predict()
    expected = stepper.expected_measurement()
    stepper.update(candidates[1])
    distances = expected.squared_distance(candidates)
    assert distances[1] == pytest.approx(stepper.innovation.squared_distance)
    assert expected.squared_distance([]).shape == (0,)
    np.testing.assert_array_equal(stepper.belief.mean, plane().step((-2, 7)).mean)


def test_a_precise_sensor_after_a_vague_start_keeps_the_covariance_right():
    cart = KalmanFilter([0, 0], [1e12, 1e12], constant_velocity(0, dimensions=1), 1e-8)
    assert cart.update(5).std[0] == pytest.approx(1e-4)


def test_the_covariance_stays_symmetric_over_a_long_run():
    stepper = KalmanFilter(np.zeros(6), np.ones(6), constant_acceleration(1e-3), [[2, 1], [1, 3]])
    for _ in range(20_000):
        P = stepper.step((0, 0)).covariance
    np.testing.assert_allclose(P, P.T, rtol=1e-10)
    assert np.linalg.eigvalsh(P)[0] > 0


def test_memory_is_flat_unless_steps_are_recorded():
    def growth(stepper):
        stepper.step((0, 0))
        tracemalloc.start()
        for t in range(1000):
            stepper.step((t, t), dt=1 + t / 1000)
        size, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return size

    assert growth(plane()) < 20_000 < growth(plane(record=True))


def test_results_are_frozen_and_inputs_are_neither_changed_nor_kept():
    mu, P = np.ones(4), np.eye(4)
    stepper = KalmanFilter(mu, P, constant_velocity(1), np.eye(2, dtype=">f4"))
    kalman.update(mu, P, np.zeros(2), np.eye(2, 4), np.eye(2))
    kalman.predict(mu, P, 2 * P, P)
    assert (mu == 1).all() and (np.eye(4) == P).all()
    mu[:] = 9
    assert stepper.belief.mean.tolist() == [1] * 4
    with pytest.raises(dataclasses.FrozenInstanceError):
        stepper.belief.mean = mu


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mean": [0, 0, np.nan, 0]}, "mean holds nan"),
        ({"mean": []}, "mean has shape"),
        ({"mean": [0, 0], "covariance": [1, 1]}, "then the velocities"),
        ({"covariance": 1}, "give 4 variances"),
        ({"covariance": [1, 1, -1e-9, 1]}, "at least 0 in every direction"),
        ({"covariance": np.triu(np.ones((4, 4)))}, "not symmetric"),
        ({"motion": np.eye(4)}, "motion is not a function"),
        ({"measurement_covariance": [1, 0]}, "above 0 in every direction"),
        ({"measurement_covariance": [[1, 2], [2, 1]]}, "above 0 in every direction"),
        ({"measurement_covariance": np.ones(5)}, "give observation"),
        ({"observation": np.eye(4)}, r"give shape \(2, 4\)"),
        ({"gate": 9.21}, "gate is 9.21"),
    ],
)
def test_a_bad_model_is_named(change, message):
    good = {"mean": np.zeros(4), "covariance": np.ones(4), "measurement_covariance": [1, 1]}
    with pytest.raises(ValueError, match=message):
        KalmanFilter(**good | {"motion": constant_velocity(1)} | change)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: f.step((1, np.nan)), r"step\(None\)"),
        (lambda f: f.step((1, 2, 3)), "give 2 numbers"),
        (lambda f: f.step("12"), "real numbers"),
        (lambda f: f.update(None), "measurement is None"),
        (lambda f: f.step((1, 2), dt=-1), "dt is -1"),
        (lambda f: f.predict(np.ones(2)), "dt is"),
        (lambda f: f.step((1, 2), covariance=[1, -1]), "above 0"),
        (lambda f: f.belief.squared_distance((1, 2)), "one row of 4"),
        (lambda f: plane().smooth(), "record=True"),
        (lambda f: constant_velocity([1, 2, 3]), "noise is"),
        (lambda f: constant_acceleration(-1), "noise is"),
        (lambda f: KalmanFilter(0, 1, lambda dt: np.eye(1), 1).predict(), r"\(F, Q\)"),
        (lambda f: KalmanFilter(0, 1, lambda dt: (np.eye(2), 1), 1).predict(), "motion's F"),
    ],
)
def test_a_bad_call_is_named_and_changes_nothing(call, message):
    stepper = plane(record=True)
    before = stepper.step((1, 1))
    with pytest.raises(ValueError, match=message):
        call(stepper)
    assert stepper.belief is before and len(stepper.smooth().mean) == 1
