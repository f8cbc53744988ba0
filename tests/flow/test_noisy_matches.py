"""Tracers and beads: right vectors are accepted although their residual is large."""

import numpy as np
import pytest
from scipy import ndimage

import vislib as vl
from vislib.data import texture
from vislib.flow._fast.patches import slope_products

GRID = np.mgrid[24:170:16, 24:170:16].reshape(2, -1).T
SHIFT = np.array([4.4, -2.7])


def spots(places, shape, sigmas):
    """Gaussian spots of height 1, at places given as (x, y[, z])."""
    profiles = [
        np.exp(-0.5 * ((np.arange(size) - at[:, None]) / sigma) ** 2)
        for size, at, sigma in zip(shape, places.T[::-1], sigmas, strict=True)
    ]
    return np.einsum("ni,nj->ij" if len(shape) == 2 else "ni,nj,nk->ijk", *profiles, optimize=True)


def tracers(seed, replaced):
    rng = np.random.default_rng(seed)
    before, others = rng.uniform(-10, 202, (2, 2500, 2))
    after = np.where(rng.random((2500, 1)) < replaced, others, before + SHIFT)
    return [rng.normal(120 * spots(places, (192, 192), (1, 1)), 4) for places in (before, after)]


def is_right(vectors, truth=SHIFT):
    return np.linalg.norm(vectors - truth, axis=-1) < 1


@pytest.mark.parametrize("seed", range(3))
def test_tracers_are_followed_although_many_are_replaced(seed):
    pair = tracers(seed, 0.4)
    moved, flow = vl.track_points(*pair, GRID), vl.optical_flow(*pair)
    assert moved.found.mean() > 0.85 and is_right(moved.vectors[moved.found]).mean() > 0.98
    assert flow.valid.mean() > 0.55 and is_right(flow.vectors[flow.valid]).mean() > 0.995


@pytest.mark.parametrize("seed", range(3))
def test_unrelated_tracers_are_not(seed):
    pair = tracers(seed, 1)
    assert not vl.track_points(*pair, GRID).found.any()
    assert vl.optical_flow(*pair).valid.mean() < 0.002


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("related", [True, False])
def test_sparse_beads_are_valid_if_they_are_the_same_beads(seed, related):
    rng, shape, move = np.random.default_rng(seed), (16, 112, 112), (-5, 3.5, 1)
    before, others = rng.uniform((12, 12, 3), (100, 100, 12), (2, 18, 3))
    first, second = (
        rng.poisson(100 + 1000 * spots(places, shape, (1, 2, 2)))
        for places in (before, before + move if related else others)
    )
    flow = vl.volume_flow(first, second)
    if related:
        assert flow.valid[first > 500].mean() > 0.6
        assert is_right(flow.vectors[flow.valid], move).mean() > 0.95
    else:
        assert flow.valid[first > 500].mean() < 0.02


@pytest.mark.parametrize("noise", [0.01, 0.5, 8])
def test_a_wide_window_does_not_mistake_a_noisy_edge_for_texture(noise):
    y, x = np.indices((192, 192))
    edges = [30 * np.tanh((0.8 * x + 0.6 * y - at) / 2) for at in (130, 132)]
    pair = np.random.default_rng(0).normal(edges, noise)
    assert not vl.track_points(*pair, GRID).found.any()
    assert vl.optical_flow(*pair).valid.mean() < 0.005


def test_a_covered_point_is_not_found_by_its_surroundings():
    first, cover = texture(sigma=1), texture((18, 18), sigma=1, rng=1)
    second = np.roll(first, 2, axis=1)
    second[55:73, 57:75] = cover
    assert not vl.track_points(first, second, (64, 64)).found.any()


def test_slope_products_are_the_sums_of_the_equation():
    pair = [texture(rng=seed).astype(np.float32) for seed in (0, 1)]
    point, move = np.array([[50.3, 61.6]]), np.array([[1.2, -2.5]])
    dy, dx = np.mgrid[-5:6, -5:6]
    slopes = []
    for picture, (x, y) in zip(pair, (point[0], (point + move)[0]), strict=True):
        window = ndimage.map_coordinates(picture, [y + dy, x + dx], order=1)
        slopes.append(2 * np.array(np.gradient(window))[::-1, 1:-1, 1:-1].reshape(2, -1))
    I, J = slopes
    J *= np.linalg.norm(I) / np.linalg.norm(J)
    expected = I @ J.T + J @ I.T, I @ I.T + J @ J.T
    np.testing.assert_allclose(slope_products(*pair, point, move, 9)[:, 0], expected, rtol=1e-3)


@pytest.mark.parametrize("noise", [0.5, 2, 6])
@pytest.mark.parametrize(
    "profile",
    [lambda s: s / 2, lambda s: 30 * np.sin(0.31 * s) + 20 * np.sin(0.73 * s)],
    ids=["ramp", "stripes"],
)
def test_noise_does_not_fix_the_motion_along_a_stripe(profile, noise):
    y, x = np.indices((192, 192))
    pair = [profile(0.8 * x + 0.6 * y - at) for at in (0, 1.5)]
    assert not vl.track_points(*np.random.default_rng(0).normal(pair, noise), GRID).found.any()


def test_tracers_are_followed_although_the_second_flash_is_dim():
    first, second = tracers(0, 0.4)
    pair = [
        (gain * p + 20).clip(0, 255).astype(np.uint8) for gain, p in [(0.6, first), (0.1, second)]
    ]
    assert vl.track_points(*pair, GRID).found.mean() > 0.85
