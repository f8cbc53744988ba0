import numpy as np
import pytest
from scipy import stats

import vislib as vl
from vislib.evaluation import (
    Sequence,
    false_alarms,
    paired_difference,
    silent_frames,
    standard_error,
)
from vislib.tracking import Estimate


def sliding(name, shifts):
    """A 10 px box at these distances from its start. NaN is an absent target."""
    return Sequence(name, np.zeros((len(shifts), 10, 99)), [(x, 0, 10, 10) for x in shifts])


class LostOnOddFrames:
    def __init__(self, frame, box):
        self.box, self.lost = box, False

    def update(self, frame):
        self.lost = not self.lost
        return Estimate(self.box, 1.0, self.lost)


def test_the_two_thresholds_themselves_are_neither_kind_of_error():
    overlaps = [0, 0.09, 0.1, 0.5, 0.51, np.nan]
    quiet, loud = [False] * 6, [True] * 6
    assert silent_frames(overlaps, quiet).tolist() == [1, 1, 0, 0, 0, 1]
    assert false_alarms(overlaps, loud).tolist() == [0, 0, 0, 0, 1, 0]
    assert not silent_frames(overlaps, loud).any()
    assert not false_alarms(overlaps, quiet).any()


def test_an_absent_target_counts_but_the_frames_before_the_start_do_not():
    shifts = [np.nan, np.nan, 0, 0, np.nan, np.nan, 50, 50, 5, 5]
    result = vl.evaluate(sliding("a", shifts), {"odd": LostOnOddFrames})
    assert (result["odd"].silent, result["odd"].false_alarms) == (2 / 8, 1 / 8)
    assert (result["still"].silent, result["still"].false_alarms) == (4 / 8, 0)
    assert "25.0%" in repr(result)
    assert "12.5%" in result._repr_html_()


def test_the_wait_for_a_restart_is_not_silence():
    restarted = vl.evaluate(sliding("a", [0] + [50] * 7), "still", restart=True).runs[1]
    assert restarted.silent == 1 / 4  # It runs on frames 0, 1, 6 and 7, and is wrong on 1.


def test_a_long_sequence_has_one_vote_on_silence():
    sequences = [sliding("short", [0, 50]), sliding("long", [0] * 30)]
    assert vl.evaluate(sequences, "still")["still"].silent == 1 / 4


def test_errors_agree_with_scipy():
    a, b = np.random.default_rng(0).random((2, 9))
    assert standard_error(a) == pytest.approx(stats.sem(a))
    lead = paired_difference(dict(enumerate(a)), dict(reversed(list(enumerate(b)))))
    assert lead.mean / lead.standard_error == pytest.approx(stats.ttest_rel(a, b).statistic)


def test_wins_and_losses_leave_out_draws():
    lead = paired_difference(dict(enumerate([1, 1, 1, 1])), dict(enumerate([0, 0, 1, 2])))
    assert (lead.wins, lead.losses) == (2, 1)


def test_more_runs_on_the_same_sequences_do_not_shrink_the_error():
    sequences = [sliding("kept", [0, 0]), sliding("gone", [0, 50])]  # AUCs of 20/21 and 10/21.
    once = vl.evaluate(sequences, "still")
    thrice = vl.evaluation.Evaluation.of(once.runs * 3)
    assert thrice["still"].standard_error == pytest.approx(5 / 21)
    assert "0.238" in repr(thrice)


def test_the_difference_is_the_first_less_the_second():
    class Right:
        def __init__(self, frame, box):
            pass

        def update(self, frame):
            return 50, 0, 10, 10

    sequences = [sliding("a", [0, 50]), sliding("b", [0, 80])]
    assert str(vl.evaluate(sequences, Right).difference("Right", "still")) == "+0.238 ± 0.238"
    assert str(vl.evaluate(sequences[0], Right).difference("still", "Right")) == "-0.476"


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (silent_frames, ([0, 1], [True]), "one of each a frame"),
        (false_alarms, ([True, False], [0.3, 0.9]), "True and False"),
        (standard_error, ([],), "one number a sequence"),
        (standard_error, ([1, np.nan],), "1 finite"),
        (standard_error, (np.ones((3, 2)),), "one number a sequence"),
        (paired_difference, ({"a": 1}, {"a": 1, "b": 1}), "has b"),
        (paired_difference, ([1], [1]), "by its name"),
    ],
)
def test_bad_input(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
