"""Each compiled step of dense flow against its formula."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import ndimage

from vislib.data import shifted_pair, texture
from vislib.flow._fast.filters import median, window_mean
from vislib.flow._fast.grids import plan, upsample_field
from vislib.flow._fast.warping import warp
from vislib.flow._fast.window_sums import cell_products
from vislib.flow.contrast import normalise_contrast
from vislib.flow.lucas_kanade import solve_windows
from vislib.flow.patch_match import propagate
from vislib.flow.recipes import Recipe
from vislib.image import gradients

SHAPES = [(1, 9, 14), (6, 7, 9), (1, 1, 1), (2, 1, 3), (1, 5, 2)]
shapes = pytest.mark.parametrize("shape", SHAPES, ids=str)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def box_mean(values, radius):
    size = [2 * r + 1 for r in radius] + [1]
    total, count = (ndimage.uniform_filter(a, size, mode="constant") for a in (values, values**0))
    return total / count


def field_for(shape, cell):
    """A random field on cells, and the same with one vector a pixel."""
    field = noise(*-(-np.array(shape) // cell), 2 if shape[0] == 1 else 3, seed=1)
    return field, field[np.ix_(*(np.arange(n) // c for n, c in zip(shape, cell, strict=True)))]


@shapes
@pytest.mark.parametrize("radius", [(1, 1, 1), (2, 0, 3), (0, 2, 0), (9, 9, 20)])
def test_window_mean(shape, radius):
    values = noise(*shape, 3)
    np.testing.assert_allclose(window_mean(values, radius), box_mean(values, radius), atol=1e-5)


@shapes
def test_median(shape):
    values = expected = noise(*shape, 2)
    for axis in range(3):
        expected = ndimage.median_filter(expected, 5, mode="nearest", axes=[axis])
    np.testing.assert_array_equal(median(values), expected)


def test_normalised_contrast():
    image = noise(1, 60, 70, 1) ** 2
    d = image - box_mean(image, (2, 2, 2))
    s = box_mean(np.abs(d), (2, 2, 2))
    expected = d / (s + 0.2 * s.mean())
    np.testing.assert_allclose(normalise_contrast(image, (2, 2, 2)), expected, atol=0.01)


@shapes
@pytest.mark.parametrize("cell", [(1, 1, 1), (2, 2, 2), (1, 2, 1)])
def test_warp(shape, cell):
    image, (field, v) = noise(*shape, 1), field_for(shape, cell)
    at = np.indices(shape, float)
    at[3 - v.shape[3] :] += np.moveaxis(v[..., ::-1], -1, 0)
    expected = ndimage.map_coordinates(image[..., 0], at, order=1, mode="nearest")
    expected[((at < -0.5) | (at > np.reshape(shape, (3, 1, 1, 1)) - 0.5)).any(axis=0)] = np.nan
    np.testing.assert_allclose(warp(image, field, cell)[..., 0], expected, atol=1e-5)


@shapes
@pytest.mark.parametrize("cell", [(1, 1, 1), (2, 2, 2)])
@pytest.mark.parametrize("symmetric", [False, True])
def test_cell_products(shape, cell, symmetric):
    first, warped, (field, v) = noise(*shape, 1), noise(*shape, 1, seed=2), field_for(shape, cell)
    g = gradients(((first + warped) / 2 if symmetric else first)[..., 0])[..., : v.shape[3]]
    e = np.concatenate([g, warped - first - (g * v).sum(-1, keepdims=True)], -1)
    i, j = np.triu_indices(e.shape[3])
    expected = e[..., i] * e[..., j]
    for axis in range(3):
        expected = np.add.reduceat(expected, range(0, shape[axis], cell[axis]), axis) / cell[axis]
    products = cell_products(first, warped, field, cell, symmetric=symmetric)
    np.testing.assert_allclose(products, expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("n, depth", [(2, 1), (3, 2)])
def test_damped_solve(n, depth):
    e, prior = noise(depth, 4, 5, 9, n + 1), noise(depth, 4, 5, n)
    S = e.swapaxes(-1, -2) @ e
    right = 0.5 * prior - S[..., :n, n]
    expected = np.linalg.solve(S[..., :n, :n] + 0.5 * np.eye(n), right[..., None])[..., 0]
    sums = np.ascontiguousarray(S[..., *np.triu_indices(n + 1)])
    np.testing.assert_allclose(solve_windows(sums, prior, 0.5), expected, atol=1e-3)


@pytest.mark.parametrize("shift", [(5.5, -3), (2.5, -3, 2)])
def test_one_good_cell_is_propagated_everywhere(shift):
    n = len(shift)
    pair = shifted_pair(texture((32,) * n), shift)
    first, second = (a.astype(np.float32).reshape(-1, 32, 32, 1) for a in pair)
    field = np.zeros((16 if n == 3 else 1, 16, 16, n), np.float32)
    field[len(field) // 2, 8, 8] = shift
    propagate(first, second, field, (n - 1, 2, 2), (1, 1, 1))
    assert (field[slice(3, -3) if n == 3 else 0, 3:-3, 3:-3] == shift).all()


def test_carrying_keeps_a_linear_field_exactly():
    def positions(grid):
        index = np.moveaxis(np.indices(grid.shape), 0, -1)
        return (grid.cell * index + (np.array(grid.cell) - 1) / 2)[..., ::-1].astype(np.float32)

    grids = plan((40, 130, 140), (3.0, 1.0, 1.0), Recipe())
    for fine, coarse in pairwise(grids):
        carried = upsample_field(np.ascontiguousarray(positions(coarse)), coarse, fine)
        inner = np.s_[2:-2, 2:-2, 2:-2]
        np.testing.assert_allclose(carried[inner], positions(fine)[inner], atol=1e-3)


def test_thick_slices_wait_for_the_other_axes():
    grids = plan((32, 128, 128), (4.0, 1.0, 1.0), Recipe())
    assert [grid.scale for grid in grids[:4]] == [(1, 1, 1), (1, 2, 2), (1, 4, 4), (2, 8, 8)]


def test_the_top_level_of_a_picture_has_a_full_window():
    top = plan((1, 480, 640), (1.0, 1.0, 1.0), Recipe())[-1]
    assert (top.pixels, top.radius[1:], top.contrast_radius[1:]) == ((1, 8, 10), (3, 3), (2, 2))
