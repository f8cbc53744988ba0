"""The rendered throw shows what its truth says."""

import numpy as np
import pytest

import vislib as vl


@pytest.mark.parametrize("gravity", [0, 1.6, 11])
def test_the_pixels_follow_the_truth_and_the_truth_falls_at_g(gravity):
    throw = vl.data.thrown_ball(gravity=gravity, occlusion=0, noise=0, rng=3)
    empty = np.median(throw.frames[::8], axis=0)
    for frame, centre in zip(throw.frames[2::8], throw.centres[2::8], strict=True):
        rows, columns = np.nonzero(np.abs(frame - empty).max(axis=2) > 25)
        np.testing.assert_allclose((columns.mean(), rows.mean()), centre, atol=0.3)
    to_si = throw.rate**2 / throw.pixels_per_metre
    np.testing.assert_allclose(to_si * np.diff(throw.centres[:, 1], 2), gravity, atol=1e-9)
    central = (throw.centres[2:] - throw.centres[:-2]) / 2
    np.testing.assert_allclose(throw.velocities[1:-1], central, atol=1e-9)
    np.testing.assert_allclose([vl.Box(*box).centre for box in throw.boxes], throw.centres)


@pytest.mark.parametrize("occlusion", [0, 1, 7, 14])
def test_the_wall_hides_the_ball_for_as_long_as_asked(occlusion):
    throw = vl.data.thrown_ball(occlusion=occlusion, noise=0)
    assert (throw.visible == 0).sum() == occlusion
    for frame, box, visible in zip(throw.frames, throw.boxes, throw.visible, strict=True):
        patch = frame[vl.Box(*box).slices].astype(int)
        assert (patch[..., 0] - patch[..., 2] > 100).any() == (visible > 0) or 0 < visible < 0.1


def test_only_a_twin_outscores_a_ball_in_full_view():
    def mistaken(**options):
        throw = vl.data.thrown_ball(**options)
        template = throw.frames[0][vl.Box(*throw.boxes[0]).slices]
        found = np.array([vl.find_template(f, template)[0].box.centre for f in throw.frames])
        return np.mean(np.linalg.norm(found - throw.centres, axis=1)[throw.visible == 1] > 1)

    assert mistaken() == 0 and mistaken(twin=True) > 0.3


@pytest.mark.parametrize("bad", [{"gravity": 30}, {"occlusion": 2.5}, {"noise": -1}])
def test_a_bad_option_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        vl.data.thrown_ball(**bad)
