import numpy as np
import pytest

from benchmarks.spot_scenes import Field, score
from vislib.detection import find_spots

pytestmark = pytest.mark.filterwarnings("error")


def bead(x, y, sigma):
    rows, columns = np.indices((64, 72))
    return 100 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / (2 * sigma**2))


@pytest.mark.parametrize("sigma", [1, 1.5, 3])
@pytest.mark.parametrize("centre", [(30, 31), (30.25, 31.7), (30.5, 31.5)])
def test_a_clean_spot_on_a_slope(sigma, centre):
    picture = bead(*centre, sigma) + 0.2 * np.arange(72)
    spots = find_spots(picture, sigma)
    np.testing.assert_allclose(spots.points, [centre], atol=0.02)
    np.testing.assert_allclose(spots.amplitudes, [100], rtol=0.05)
    assert find_spots(picture).sigma == pytest.approx(sigma, rel=0.15)


@pytest.mark.parametrize(
    "field",
    [
        Field(),
        Field(spacing=5),
        Field(spacing=5, height=100),
        Field(sigma=4, disc=True),
        Field(uneven=True, height=15),
        Field(grain=0.8, height=15),
        Field(hot=40),
    ],
)
def test_fields_with_no_settings(field):
    picture, truth = field.render(1)
    found, false, error = score(find_spots(picture).points, truth, field.sigma)
    assert found > 0.97
    assert false <= 1
    assert error < 0.2


@pytest.mark.parametrize("sigma", [None, 1, 3])
def test_noise_edges_and_blanks_have_no_spots(sigma):
    noise = [Field(height=0, **how).render()[0] for how in ({}, {"grain": 2}, {"hot": 30})]
    edge = np.tri(60)[30:31].repeat(60, axis=0)
    for picture in *noise, edge, np.zeros((40, 40)), np.ma.masked_all((40, 40)), np.eye(3):
        assert find_spots(picture, sigma).points.shape == (0, 2)


def test_scale_polarity_and_colour():
    picture = Field(side=128).render()[0]
    usual = find_spots(picture)
    for other in picture * 1e-40, 1e12 - picture, np.dstack([picture] * 3).astype(">u2"):
        found = find_spots(other).points
        assert score(found, usual.points, 0.01)[:2] == (1, 0)
    assert (find_spots(-1.0 * picture).amplitudes < 0).all()
    assert len(find_spots(picture, 1.5, polarity="dark")) == 0


def test_masked_values_are_never_used():
    picture, truth = Field().render()
    picture = picture.astype(float)
    picture[:, 150:] = np.nan
    found = find_spots(np.ma.masked_invalid(picture)).points
    assert score(found, truth, 0.6)[1] == 0
    assert score(found, truth[truth[:, 0] < 145], 0.6)[0] == 1


@pytest.mark.parametrize("option", [{"sigma": 0}, {"polarity": "light"}, {"threshold": -1}])
def test_bad_options(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        find_spots(np.eye(20), **option)
