import numpy as np
import pytest

from vislib.transforms.models import MODELS, fit_transform, project, sample_size, transfer_errors
from vislib.transforms.robust import consensus_transform, trials_needed

MATRICES = {
    "translation": [[1, 0, 4.5], [0, 1, -2], [0, 0, 1]],
    "similarity": [[-0.6, -1.9, 3], [1.9, -0.6, -6], [0, 0, 1]],
    "affine": [[1.3, 0.2, -2], [-0.4, 0.7, 5], [0, 0, 1]],
    "homography": [[1.3, 0.2, -2], [-0.4, 0.7, 5], [3e-3, -2e-3, 1]],
}


def moved(model, points):
    return np.stack(project(np.array(MATRICES[model]), points[..., 0], points[..., 1]), axis=-1)


@pytest.mark.parametrize("model", MODELS)
def test_a_stack_of_minimal_samples_gives_the_exact_matrix(model):
    p = np.random.default_rng(0).uniform(0, 100, (5, sample_size(model), 2))
    H = fit_transform(p, moved(model, p), model)
    np.testing.assert_allclose(H / H[:, 2:, 2:], [MATRICES[model]] * 5, atol=1e-5)


def test_noise_on_a_thin_strip_gives_ordinary_least_squares_and_no_false_zoom():
    rng = np.random.default_rng(0)
    p = rng.uniform(0, (200, 2), (400, 2))
    q, w = p + rng.normal(2, 0.4, p.shape), rng.random(400)
    G, root = np.column_stack([p, np.ones(400)]), np.sqrt(w)[:, None]
    expected = np.linalg.lstsq(root * G, root * q)[0].T
    np.testing.assert_allclose(fit_transform(p, q, "affine", w)[:2], expected, atol=1e-7)


def test_coincident_points_still_fix_a_translation():
    q = np.random.default_rng(0).normal(7, 0.2, (40, 2))
    H = fit_transform(np.full((40, 2), 5.0), q, "translation")
    np.testing.assert_allclose(H[:2, 2], q.mean(axis=0) - 5)


@pytest.mark.parametrize("distance", [None, 1.0])
@pytest.mark.parametrize("model", MODELS)
def test_both_votes_find_the_majority(model, distance):
    rng = np.random.default_rng(0)
    p, wrong = rng.uniform(0, 100, (100, 2)), rng.random(100) < 0.4
    q = moved(model, p) + wrong[:, None] * rng.uniform(5, 50, (100, 2))
    H = consensus_transform(p, q, model, rng, distance=distance)
    np.testing.assert_array_equal(transfer_errors(H, p, q) > 0.01, wrong)


def test_the_number_of_trials():
    assert trials_needed(0.5**4) == 108
