import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vislib import find_mode
from vislib.density import estimate_density, find_modes

CLIMBABLE = ["epanechnikov", "gaussian"]
CENTRES = np.array([[0, 0], [8, 1], [3, 9]])


def clouds(seed=0):
    rng = np.random.default_rng(seed)
    return np.repeat(CENTRES, [120, 80, 40], axis=0) + rng.normal(0, 0.6, (240, 2))


def is_peak(points, position, **options):
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    around = position + 1e-3 * np.c_[np.cos(angles), np.sin(angles)]
    heights = estimate_density(points, [position, *around], **options)
    return heights.argmax() == 0


def test_a_climb_by_hand():
    mode = find_mode([1, 4, 5, 6, 7, 8], 2, bandwidth=3.5)
    assert np.allclose(mode.path, [2, 10 / 3, 4, 4.6, 6])
    assert (mode.position, mode.found, mode.reason) == (pytest.approx(6), True, None)
    assert mode.density == pytest.approx(0.75 * (5 - 10 / 3.5**2) / (6 * 3.5))


def test_each_step_is_the_weighted_mean():
    points, w, h = clouds(), np.linspace(0, 1, 240), np.array([1, 2])
    path = find_mode(points, (2, 2), bandwidth=h, kernel="gaussian", weights=w).path
    pull = w * np.exp(-(((path[:-1, None] - points) / h) ** 2).sum(axis=2) / 2)
    assert len(path) > 3
    assert np.allclose(path[1:], pull @ points / pull.sum(axis=1, keepdims=True))


@given(st.integers(0, 999), st.sampled_from(CLIMBABLE), st.sampled_from([1, 2, 5]))
def test_on_a_pixel_grid_it_only_rises_and_ends_on_a_true_peak(seed, kernel, h):
    points = np.random.default_rng(seed).integers(0, 4 * h, (12, 2))
    options = {"bandwidth": h, "kernel": kernel}
    mode = find_mode(points, points[0], **options)
    assert mode.found
    assert (np.diff(estimate_density(points, mode.path, **options)) > -1e-12).all()
    assert is_peak(points, mode.position, **options)


@pytest.mark.parametrize("kernel", CLIMBABLE)
@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e12), (-1, 5)])
def test_units_do_not_matter(kernel, scale, offset):
    plain = find_mode(clouds(), (1, 1), bandwidth=2, kernel=kernel)
    points, start = clouds() * scale + offset, np.full(2, scale + offset)
    moved = find_mode(points, start, bandwidth=2 * abs(scale), kernel=kernel)
    assert moved.found
    assert np.allclose((moved.position - offset) / scale, plain.position, atol=1e-3)


def test_a_valley_a_saddle_and_a_sample_on_the_rim_are_not_peaks():
    valley = find_mode([-3, 3], 0, bandwidth=1, kernel="gaussian")
    saddle = find_mode([[-2, -2], [2, 2]], (1, -1), bandwidth=1, kernel="gaussian")
    assert abs(valley.position) == pytest.approx(3, abs=1e-4)
    assert np.allclose(abs(saddle.position), 2, atol=1e-4)
    assert find_mode([0, 1], 0, bandwidth=1).position == 0.5


def test_a_flat_summit_is_still_found():
    mode = find_mode([-1, 1], 0.5, bandwidth=1, kernel="gaussian")
    assert mode.found and abs(mode.position) < 0.02


def test_an_empty_window_is_reported():
    mode = find_mode(clouds(), (50, 50), bandwidth=1)
    assert (mode.found, mode.density, mode.path.tolist()) == (False, 0, [[50, 50]])
    assert "empty" in mode.reason


def test_a_gaussian_window_is_never_empty():
    mode = find_mode(clouds(), (-5000, -5000), bandwidth=1, kernel="gaussian")
    assert mode.found and np.allclose(mode.position, 0, atol=0.2)


@pytest.mark.parametrize("steps", [0, 1, 2])
@pytest.mark.parametrize("start", [0, 0.5])
def test_running_out_of_steps_is_reported(steps, start):
    mode = find_mode([-2, 2], start, bandwidth=1, kernel="gaussian", max_steps=steps)
    assert (mode.found, len(mode.path)) == (False, steps + 1)
    assert "max_steps" in mode.reason


@pytest.mark.parametrize("kernel", CLIMBABLE)
def test_clusters_come_highest_first(kernel):
    modes = find_modes(clouds(), bandwidth=2, kernel=kernel)
    assert np.allclose(modes.positions, CENTRES, atol=0.25)
    assert modes.labels.tolist() == [0] * 120 + [1] * 80 + [2] * 40
    heights = estimate_density(clouds(), modes.positions, bandwidth=2, kernel=kernel)
    assert np.allclose(modes.densities, heights)


def test_many_starts_agree_with_one_at_a_time():
    points, starts = clouds(), np.random.default_rng(1).uniform(-3, 12, (10, 12, 2))
    modes = find_modes(points, starts, bandwidth=1, merge=0)
    assert (modes.labels < 0).any() and len(modes.positions) > 3
    for start, label in zip(starts.reshape(-1, 2), modes.labels.ravel(), strict=True):
        one = find_mode(points, start, bandwidth=1)
        assert one.found == (label >= 0)
        assert not one.found or np.allclose(one.position, modes.positions[label], atol=2e-3)


def test_a_start_in_a_valley_makes_no_cluster_of_its_own():
    modes = find_modes([-3, 3], [-2, 0, 2], bandwidth=1, kernel="gaussian")
    assert np.allclose(np.sort(modes.positions), [-3, 3], atol=1e-4)


@pytest.mark.parametrize("starts", [[], [[99, 99]]])
def test_no_peak_gives_empty_arrays(starts):
    modes = find_modes(clouds(), starts, bandwidth=1)
    assert (modes.positions.shape, modes.labels.tolist()) == ((0, 2), [-1] * len(starts))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"start": [[0, 0], [1, 1]]}, "use find_modes"),
        ({"start": 1}, "start has shape"),
        ({"kernel": "uniform"}, "no slope"),
        ({"tolerance": 0}, "tolerance is 0"),
        ({"max_steps": 2.5}, "max_steps is 2.5"),
    ],
)
def test_bad_input_is_named(change, words):
    with pytest.raises(ValueError, match=words):
        find_mode(**{"points": clouds(), "start": (0, 0), "bandwidth": 1, **change})
