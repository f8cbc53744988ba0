"""The trackers' scores on real benchmark sequences. ``data/README.md`` credits the data sets."""

import csv

import numpy as np

from vislib.data.bundled import course_folder
from vislib.result import Result


class ScoreTable(Result):
    """The scores of T trackers on S sequences, with R runs on each.

    Attributes
    ----------
    trackers, sequences, runs : tuple of str
    auc, silent, false_alarms : dict
        From a tracker's name to an ``(S, R)`` float array: its success AUC, and its shares of
        silent frames and of false alarms.
    """

    trackers: tuple[str, ...]
    sequences: tuple[str, ...]
    runs: tuple[str, ...]
    auc: dict[str, np.ndarray]
    silent: dict[str, np.ndarray]
    false_alarms: dict[str, np.ndarray]

    def _summaries(self) -> dict[str, str]:
        size = f"<{len(self.sequences)}×{len(self.runs)} for each tracker>"
        return super()._summaries() | dict.fromkeys(("auc", "silent", "false_alarms"), size)


def tracking_scores() -> ScoreTable:
    """How vislib's trackers and OpenCV's CSRT did on the sequences that vislib's were designed on.

    >>> table = tracking_scores()
    >>> table.runs, table.auc["fused"].shape
    (('forwards', 'backwards', 'middle'), (37, 3))
    """
    with (course_folder() / "data" / "tracking-scores.csv").open(encoding="utf-8") as file:
        rows = {(row["tracker"], row["sequence"], row["run"]): row for row in csv.DictReader(file)}
    trackers, sequences, runs = (tuple(dict.fromkeys(names)) for names in zip(*rows, strict=True))

    def column(score: str) -> dict[str, np.ndarray]:
        return {
            tracker: np.array(
                [[float(rows[tracker, s, r][score]) for r in runs] for s in sequences]
            )
            for tracker in trackers
        }

    return ScoreTable(trackers, sequences, runs, *map(column, ("auc", "silent", "false_alarms")))
