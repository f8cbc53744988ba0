import numpy as np
import pytest

import vislib as vl
from vislib.result import Result


def test_results_are_frozen_and_display_text_as_text():
    class Found(Result):
        name: str
        values: np.ndarray

    found = Found("<b>", np.zeros((20, 4)))
    assert repr(found) == "Found(name='<b>', values=<20×4 float64>)"
    assert "<b>" not in found._repr_html_()
    with pytest.raises(AttributeError):
        found.name = "other"


def outcomes(picture, field, start):
    points = vl.image.find_corners(picture)
    yield vl.match_features(picture, picture, method="patch")
    yield vl.matching.fit_homography(points, points)
    yield vl.find_mode([1, 2, 3], start, bandwidth=2)
    for call in (vl.flow.camera_motion, vl.flow.focus_of_expansion, vl.flow.time_to_contact):
        yield call(field)


def test_every_outcome_reports_failure_in_the_same_way():
    field = np.dstack(np.indices((40, 40))[::-1]) / 50 - 0.3
    for result in outcomes(vl.data.texture(), field, 2):
        assert (result.found, result.reason) == (True, None)
    for result in outcomes(np.zeros((40, 40)), field * np.nan, 99):
        assert not result.found
        assert f"found=False, reason={result.reason!r}" in repr(result)
