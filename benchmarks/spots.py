"""`find_spots` beside trackpy's `locate`: ``python -m benchmarks.spots``, with trackpy installed.

trackpy is given the diameter, of three, and the `minmass` that score best against the truth, as a
patient user would choose them. `find_spots` is given nothing. It is timed with the σ it measured.
"""

import argparse
import time
import warnings
from functools import partial

import numpy as np
import trackpy

from benchmarks.spot_scenes import Field, score
from benchmarks.timing import Case, race, same_threads
from vislib.detection import find_spots

FIELDS = {
    "bright": Field(height=40),
    "plain": Field(),
    "faint": Field(height=4),
    "small": Field(sigma=1),
    "large": Field(sigma=4, height=3),
    "crowded": Field(spacing=5),
    "discs": Field(sigma=4, disc=True),
    "uneven light": Field(uneven=True, height=15),
    "blurred noise": Field(grain=0.8, height=15),
    "hot pixels": Field(hot=100),
    "96 × 96": Field(side=96),
    "5,000 spots": Field(side=1024, spacing=9.4),
}


def locate(picture: np.ndarray, diameter: int, minmass: float, sigma: float) -> np.ndarray:
    found = trackpy.locate(picture, diameter, minmass, separation=3 * sigma, characterize=False)
    return found[["x", "y", "mass"]].to_numpy()


def best_settings(picture: np.ndarray, truth: np.ndarray, sigma: float) -> tuple[int, float]:
    trials = []
    for diameter in {2 * round(reach * sigma) + 1 for reach in (2, 2.7, 3.5)}:
        found = locate(picture, diameter, 0, sigma)
        for minmass in np.quantile(found[:, 2], np.linspace(0, 0.99, 100)):
            recall, false, error = score(found[found[:, 2] > minmass, :2], truth, sigma)
            trials.append((round(false / len(truth) - recall, 2), error, diameter, minmass))
    return min(trials)[2:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    warnings.simplefilter("ignore", UserWarning)
    print("| Field | σ | Found, false, RMS px | trackpy | Speed | Without σ |\n" + "|---" * 6 + "|")
    for name, field in FIELDS.items():
        picture, truth = field.render(seed)
        spots = find_spots(picture)
        peer = partial(locate, picture, *best_settings(picture, truth, field.sigma), field.sigma)
        cells = [f"{spots.sigma:.2f}"]
        for found in spots.points, peer()[:, :2]:
            cells.append("{:.1%}, {}, {:.3f}".format(*score(found, truth, field.sigma)))
        for sigma in spots.sigma, None:
            case = Case("", "", "", partial(find_spots, picture, sigma), peer, lambda *_: True)
            with same_threads(1):
                ours, theirs = race(case, seconds=0.1, clock=time.thread_time)
            cells.append(f"{theirs / ours:.1f}×")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
