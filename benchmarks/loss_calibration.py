"""Fit the trackers' shared test of loss, and check that its probabilities mean what they say.

    python -m benchmarks.loss_calibration FOLDER... [--validation]

Every tracker makes three runs on each sequence, and every run counts equally. Without --validation
this also prints the weights that fit best, for vislib/tracking/verification.py.
"""

import argparse
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import optimize, special

from benchmarks.tracking_accuracy import chosen_sequences
from benchmarks.tracking_runs import Replay, decoded, three_runs
from vislib.cli.workers import workers
from vislib.evaluation import Sequence, overlaps, silent_frames
from vislib.tracking import METHODS
from vislib.tracking.running import tracker_factory
from vislib.tracking.verification import Evidence

EDGES = 0, 0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 1


def judged_frames(sequence: Sequence, cache: Path | None) -> np.ndarray:
    """A row for each frame of each run: its weight, whether it is off, its doubt, its evidence."""
    frames, tables = decoded(sequence, cache), []
    for method in METHODS:
        for part in three_runs(sequence.truth).values():
            played, truth, boxes, rows = iter(Replay(frames[part])), sequence.truth[part], [], []
            tracker = tracker_factory(method)(next(played), truth[0])
            for frame in played:
                estimate = tracker.update(frame)
                boxes.append(estimate.box)
                rows.append([estimate.doubt, *tracker.loss_test.evidence])
            off = silent_frames(overlaps(boxes, truth[1:]), np.zeros(len(rows), bool))
            tables.append(np.c_[np.full(len(rows), 1 / len(rows)), off, rows])
    return np.concatenate(tables)


def logistic_regression(evidence: np.ndarray, off: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The bias and the weights of greatest likelihood."""
    A, shares = np.c_[np.ones(len(off)), evidence], weights / weights.sum()

    def loss_and_gradient(w: np.ndarray) -> tuple[float, np.ndarray]:
        z = A @ w
        return shares @ (np.logaddexp(0, z) - off * z), A.T @ (shares * (special.expit(z) - off))

    return optimize.minimize(loss_and_gradient, np.zeros(A.shape[1]), jac=True, tol=1e-7).x


def reliability(doubt: np.ndarray, off: np.ndarray, weights: np.ndarray) -> str:
    """For each range of doubt: its share of the frames, its mean, and how many were really off."""
    lines = ["doubt        frames    said  really off"]
    for low, high in pairwise(EDGES):
        if (rows := (doubt > low) & (doubt <= high)).any():
            said, really = (np.average(x[rows], weights=weights[rows]) for x in (doubt, off))
            share = weights[rows].sum() / weights.sum()
            lines.append(f"{low:.2f} to {high:.2f} {share:6.1%} {said:7.1%} {really:11.1%}")
    return "\n".join(lines)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--validation", action="store_true", help="check on the held-out sequences")
    parser.add_argument("--jobs", type=int, default=1, help="worker processes")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep decoded frames")
    parser.set_defaults(sequences=None)
    options = parser.parse_args(arguments)
    try:
        sequences = chosen_sequences(options)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    with workers(options.jobs) as pool:
        tables = list(pool.map(partial(judged_frames, cache=options.cache), sequences))
    weights, off, doubt, *evidence = np.concatenate(tables).T
    print(reliability(doubt, off, weights))
    if not options.validation:
        bias, *fitted = logistic_regression(np.transpose(evidence), off, weights).round(1).tolist()
        print(f"\nbest fit: bias {bias}, {Evidence(*fitted)}")


if __name__ == "__main__":
    main()
