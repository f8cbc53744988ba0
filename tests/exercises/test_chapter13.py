import numpy as np
import pytest

from vislib.exercises import check


def errors(boxes, truth, half=0.5, by="truth", power=0.5):
    found = []
    for (x, y, w, h), (tx, ty, tw, th) in zip(boxes, truth, strict=True):
        sx, sy = {"truth": (tw, th), "box": (w, h), "swapped": (th, tw)}[by]
        dx, dy = x - tx + half * (w - tw), y - ty + half * (h - th)
        found.append(((dx / sx) ** 2 + (dy / sy) ** 2) ** power)
    return found


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        ({}, "passed"),
        ({"half": 0}, "corners"),
        ({"by": "box"}, "true size"),
        ({"by": "swapped"}, "other way round"),
        ({"power": 1}, "root is missing"),
    ],
)
def test_normalised_errors(slip, words):
    assert words in check("13.3", lambda boxes, truth: errors(boxes, truth, **slip)).message


def test_alarm_scores():
    def forgets_nan(lost, overlaps):
        return lost[overlaps == 0].mean(), (overlaps[lost] == 0).mean()

    def right(lost, overlaps):
        return forgets_nan(lost[overlaps >= 0], overlaps[overlaps >= 0])

    assert check("13.5", right)
    assert "counted as false" in check("13.5", forgets_nan).message
    assert "as a miss" in check("13.5", lambda l, o: forgets_nan(l, np.nan_to_num(o))).message


def test_a_tracker_written_without_the_library_passes():
    def follow(frames, box, reach, limit):
        x, y, w, h = map(int, box)
        template, rows = frames[0][y : y + h, x : x + w].ravel(), [(x, y, w, h, False)]
        for frame in frames[1:]:
            score, u, v = max(
                (np.corrcoef(template, frame[v : v + h, u : u + w].ravel())[0, 1], u, v)
                for u in range(x - reach, x + reach + 1)
                for v in range(y - reach, y + reach + 1)
            )
            x, y = (x, y) if score < limit else (u, v)
            rows.append((x, y, w, h, score < limit))
        return [row[:4] for row in rows], [row[4] for row in rows]

    assert check("13.8", follow)
    assert not check(
        "13.8", lambda frames, box, reach, limit: follow(frames, box, reach - 1, limit)
    )
    assert not check("13.8", lambda frames, box, reach, limit: follow(frames, box, reach, -1))
