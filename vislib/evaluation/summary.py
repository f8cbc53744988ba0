"""From many runs to a table of scores."""

from collections.abc import Iterable
from dataclasses import field

import numpy as np

from vislib.arguments import one_of
from vislib.evaluation.runs import Run
from vislib.evaluation.scores import PRECISION_RADIUS, precision_curve, success_auc, success_curve
from vislib.evaluation.tables import html_table, text_table
from vislib.evaluation.uncertainty import Difference, paired_difference, standard_error
from vislib.result import Result


class Scores(Result):
    """One tracker's scores. Every sequence counts the same, however long it is.

    Attributes
    ----------
    auc : float
        The area under the success curve, in one pass.
    standard_error : float or None
        How much `auc` would vary with other sequences; None if there was one sequence.
    spread : float or None
        The standard deviation of `auc` from seed to seed; None if there was one seed.
    precision : float
        The share of frames with the centre within 20 pixels.
    silent, false_alarms : float
        The shares of frames off the target and not called lost, and on it and called lost. A frame
        whose truth is NaN has no target, so `silent` means nothing if some were left unlabelled.
    by_sequence : dict
        Each sequence's own `auc`.
    success_curve, precision_curve : (21,) and (51,) float arrays
    failures : float or None
        With ``restart=True``, how often the overlap fell to 0, summed over the sequences.
    accuracy : float or None
        With ``restart=True``, the mean overlap while on target. None if it never settled there.
    speed : float
        Frames a second on the median frame, which leaves out reading and compiling.
    """

    auc: float
    standard_error: float | None
    spread: float | None
    precision: float
    silent: float
    false_alarms: float
    by_sequence: dict[str, float] = field(repr=False)
    success_curve: np.ndarray
    precision_curve: np.ndarray
    failures: float | None
    accuracy: float | None
    speed: float

    @classmethod
    def of(cls, runs: Iterable[Run]) -> Scores:
        """Sum up one tracker's runs: the same seeds and starts on each of the sequences."""
        runs = list(runs)
        passes, restarted = [r for r in runs if not r.restart], [r for r in runs if r.restart]
        aucs = [success_auc(run.overlaps) for run in passes]
        by_seed = _means([run.seed for run in passes], aucs)
        by_sequence = _means([run.sequence for run in passes], aucs)
        precision = np.mean([precision_curve(run.errors) for run in passes], axis=0)
        settled = [kept.mean() for run in restarted if (kept := run.settled_overlaps).size]
        seconds = np.concatenate([run.seconds[run.starts[0] :] for run in passes])
        return cls(
            auc=float(np.mean(aucs)),
            standard_error=standard_error(list(by_sequence.values())),
            spread=float(np.std(list(by_seed.values()), ddof=1)) if len(by_seed) > 1 else None,
            precision=float(precision[PRECISION_RADIUS]),
            silent=float(np.mean([run.silent for run in passes])),
            false_alarms=float(np.mean([run.false_alarms for run in passes])),
            by_sequence=by_sequence,
            success_curve=np.mean([success_curve(run.overlaps) for run in passes], axis=0),
            precision_curve=precision,
            failures=sum(len(r.failures) for r in restarted) / len(by_seed) if restarted else None,
            accuracy=float(np.mean(settled)) if settled else None,
            speed=1 / max(float(np.median(seconds)), 1e-9),
        )


class Evaluation(Result):
    """The outcome of `evaluate`. It displays as a table, and ``evaluation["fused"]`` is one row.

    Attributes
    ----------
    scores : dict
        From each tracker's name to its `Scores`, in the order in which they were given.
    runs : tuple of Run
        Every box and overlap behind the scores.
    """

    scores: dict[str, Scores]
    runs: tuple[Run, ...]

    @classmethod
    def of(cls, runs: Iterable[Run]) -> Evaluation:
        """Score runs, which may come from several calls of `evaluate`."""
        runs = tuple(runs)
        names = dict.fromkeys(run.method for run in runs)
        return cls({name: Scores.of(r for r in runs if r.method == name) for name in names}, runs)

    def __getitem__(self, method: str) -> Scores:
        return self.scores[one_of(method, "method", self.scores)]

    def ranking(self) -> list[str]:
        """The trackers' names, from the highest AUC to the lowest."""
        return sorted(self.scores, key=lambda name: -self.scores[name].auc)

    def difference(self, first: str, second: str) -> Difference:
        """How far `first` leads `second` in AUC, paired by sequence, with its standard error."""
        return paired_difference(self[first].by_sequence, self[second].by_sequence)

    def table(self, *, by_sequence: bool = False) -> str:
        """The scores as plain text: a row for each tracker, or each sequence's AUC."""
        return text_table(self._sequence_rows() if by_sequence else self._rows())

    def _rows(self) -> list[list[str]]:
        forms = {
            "auc": ("success AUC", ".3f"),
            "standard_error": ("std. error", ".3f"),
            "spread": ("spread", ".3f"),
            "precision": ("within 20 px", ".3f"),
            "silent": ("silent", ".1%"),
            "false_alarms": ("false alarms", ".1%"),
            "failures": ("failures", ".1f"),
            "accuracy": ("accuracy", ".3f"),
            "speed": ("frames/s", ",.0f"),
        }
        columns = [["tracker", *self.ranking()]]
        for name, (title, form) in forms.items():
            values = [getattr(self.scores[method], name) for method in self.ranking()]
            if any(value is not None for value in values):
                columns.append([title, *("-" if v is None else format(v, form) for v in values)])
        return [list(row) for row in zip(*columns, strict=True)]

    def _sequence_rows(self) -> list[list[str]]:
        scores = self.scores.values()
        names = dict.fromkeys(run.sequence for run in self.runs)
        return [
            ["sequence", *self.scores],
            *([name, *(f"{each.by_sequence[name]:.3f}" for each in scores)] for name in names),
            ["mean", *(f"{each.auc:.3f}" for each in scores)],
        ]

    def __repr__(self) -> str:
        return self.table()

    def _repr_html_(self) -> str:
        return html_table(self._rows())


def _means(keys: list, values: list[float]) -> dict:
    """The mean of the values that share each key."""
    groups: dict = {}
    for key, value in zip(keys, values, strict=True):
        groups.setdefault(key, []).append(value)
    return {key: float(np.mean(group)) for key, group in groups.items()}
