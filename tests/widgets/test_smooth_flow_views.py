"""The views of chapter 16 pass their controls on to the solver, and score what it returns."""

import numpy as np

from vislib.widgets.smooth_flow import boundary, filling_in


def test_filling_in_reports_the_centre_and_the_mean_error():
    def solve(alpha, iterations):
        field = np.zeros((10, 20, 2))
        field[5, 10] = iterations, alpha / 100
        return np.add(field, (0.3, 0.4))

    view = filling_in(solve, np.zeros((10, 20)), (0.3, 0.4))
    view.controls["iterations"].value, view.controls["alpha"].value = 8, 600
    assert view.screen.text == "(8.30, 6.40) at the centre; mean end-point error 0.05 px"


def test_each_penalty_goes_to_its_own_term():
    truth, calls = np.zeros((8, 8, 2)), []

    def solve(*settings):
        calls.append(settings)
        return np.add(truth, (0.3, -0.4))

    view = boundary(solve, truth, ["quadratic", "Huber"])
    view.controls["on_links"].value = "Huber"
    assert calls[-1] == (1000, "quadratic", "Huber", False)
    assert view.screen.text == "mean end-point error 0.500 px"
