import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from vislib.image.peaks import local_maxima, quadratic_vertex, suppress_on_grid


@given(st.integers(1, 9), st.integers(1, 9), st.sampled_from([1, -1]), st.integers(0, 99))
def test_local_maxima_agree_with_scipy(rows, columns, sign, seed):
    scores = np.random.default_rng(seed).integers(-4, 5, (rows, columns)).astype(float)
    peaks = (sign * scores == ndimage.maximum_filter(sign * scores, 3)) & (sign * scores >= 1)
    np.testing.assert_array_equal(local_maxima(scores, 1, sign=sign), np.flatnonzero(peaks))


@given(st.integers(0, 6), st.integers(0, 6), st.integers(0, 99))
def test_suppression_does_not_wrap_round_the_grid(down, across, seed):
    places, kept = np.random.default_rng(seed).permutation(35), []
    for y, x in zip(*np.divmod(places, 7), strict=True):
        if all(abs(y - i) > down or abs(x - j) > across for i, j in kept):
            kept.append((y, x))
    footprint = np.ones((2 * down + 1, 2 * across + 1), bool)
    assert suppress_on_grid(places, (5, 7), footprint).tolist() == [7 * y + x for y, x in kept]


def test_the_vertex_of_a_diagonal_ridge():
    y, x = np.mgrid[-1:2, -1:2] - np.array([-0.2, 0.4])[:, None, None]
    assert quadratic_vertex(-9 * (x - y) ** 2 - (x + y) ** 2) == pytest.approx([0.4, -0.2])
