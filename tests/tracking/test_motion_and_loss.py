"""The motion model and the test of loss that all trackers share."""

import numpy as np
import pytest
from scipy import special

import vislib as vl
from vislib.tracking import LossTest, MotionModel
from vislib.tracking.verification import BIAS, WEIGHTS

SCENE = vl.data.moving_target(frames=2)
FRAME, BOX = SCENE.frames[0], vl.Box(*SCENE.boxes[0])


def after(xs):
    motion = MotionModel(vl.Box(0, 0, 21, 21))
    for x in xs:
        motion.predict()
        motion.update(vl.Box(x, 0, 21, 21))
    return motion


def test_a_steady_motion_is_continued_and_jitter_is_not():
    assert after(range(8, 160, 8)).step() == pytest.approx((8, 0), abs=0.2)
    assert after(np.random.default_rng(0).normal(0, 0.5, 20)).step() == (0, 0)


def test_the_spread_grows_with_the_innovations():
    calm, shaken = (after(np.random.default_rng(0).normal(0, s, 30)) for s in (0.1, 8))
    calm.predict(), shaken.predict()
    assert shaken.spread > 3 * calm.spread


def test_an_unseen_target_coasts_to_a_stop_and_gives_no_step():
    motion = after(range(8, 160, 8))
    motion.predict()
    assert motion.step() == (0, 0)
    path = [motion.predict()[0] for _ in range(200)]
    assert 162 + 40 < path[-1] < 162 + 100


def test_a_poor_match_moves_the_belief_less():
    ends = []
    for match in 1.0, 0.7:
        motion = after([0] * 20)
        motion.predict()
        motion.update(vl.Box(10, 0, 21, 21), match)
        ends.append(motion.predict()[0] - 10)
    assert 0 < ends[1] < ends[0] / 4


def test_doubt_is_the_logistic_function_of_the_evidence():
    test = LossTest(FRAME, BOX)
    assert test.evidence[1:] == pytest.approx((1, 1, 0, 1, 0))
    estimate = test.estimate(FRAME, BOX._replace(x=BOX.x + 20), 1.7)
    assert estimate.doubt == pytest.approx(special.expit(BIAS + np.dot(WEIGHTS, test.evidence)))
    assert estimate.confidence == 1


def test_a_confident_tracker_on_the_background_is_called_lost_until_it_returns():
    test, astray = LossTest(FRAME, BOX), BOX._replace(x=BOX.x - 70)
    lost = [test.estimate(FRAME, box, 1.0).lost for box in [astray] * 300 + [BOX] * 10]
    assert all(lost[6:300])
    assert not any(lost[-3:])


@pytest.mark.parametrize(
    ("frame", "box", "name"),
    [
        (-1.0 * FRAME, BOX, "frame"),
        (FRAME[..., 0], BOX, "frame"),
        (FRAME, [np.nan] * 4, "box"),
    ],
)
def test_bad_input_is_named(frame, box, name):
    with pytest.raises(ValueError, match=name):
        LossTest(frame, box)
    with pytest.raises(ValueError, match=name):
        LossTest(FRAME, BOX).estimate(frame, box, 1.0)


def test_fading_light_is_no_evidence_of_loss():
    test = LossTest(FRAME, BOX)
    frames = (np.uint8(FRAME * gain) for gain in np.linspace(1, 0.2, 60))
    assert max(test.estimate(frame, BOX, 1.0).doubt for frame in frames) < 0.1
