"""Chapter 14's checks accept right answers that are written another way."""

import numpy as np
from scipy.spatial.distance import cdist

import vislib as vl
from vislib.exercises import check


def test_distances_from_scipy():
    def distances(candidates, expected, S):
        return cdist(candidates, [expected], "mahalanobis", VI=np.linalg.inv(S))[:, 0] ** 2

    assert check("14.2", distances)


def test_falling_with_gravity_as_a_third_state():
    def falling(mu, P, dt, q, g):
        F = np.array([[1, dt, dt * dt / 2], [0, 1, dt]])
        Q = q * q * dt * np.array([[dt * dt / 3, dt / 2], [dt / 2, 1]])
        return [list(F @ [*mu, g]), F @ np.pad(P, (0, 1)) @ F.T + Q]

    assert check("14.4", falling)


def test_the_nearest_candidate_in_plain_pixels():
    def follow(frames, template, kalman):
        for frame in frames:
            guess = kalman.predict().mean[:2]
            centres = [box.centre for box, _ in vl.find_template(frame, template, threshold=0.8)]
            yield kalman.update(min(centres, key=lambda c: np.hypot(*(c - guess)))).mean[:2]

    assert check("14.6", lambda *given: list(follow(*given)))
