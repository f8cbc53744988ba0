"""Scoring a MOTChallenge folder, where each sequence has ``gt/gt.txt`` and ``det/det.txt``."""

from pathlib import Path

import numpy as np
from natsort import natsorted

from vislib.arguments import one_of
from vislib.evaluation.many_targets import TrackScores, score_tracks
from vislib.evaluation.tables import html_table, text_table
from vislib.io.mot_files import read_mot_detections, read_mot_tracks, read_mot_truth
from vislib.io.safe_files import FilePath, local_path
from vislib.result import Result
from vislib.tracking import link
from vislib.tracks import Tracks

_TRUTH, _DETECTIONS = "gt/gt.txt", "det/det.txt"
_SCORES = {
    "HOTA": "hota",
    "DetA": "detection_accuracy",
    "AssA": "association_accuracy",
    "MOTA": "mota",
    "IDF1": "idf1",
}
_ERRORS = {"misses": "misses", "false": "false_positives", "switches": "switches"}


class ManyEvaluation(Result):
    """The outcome of `evaluate_many`. It displays as a table, and ``evaluation[name]`` is a row.

    Attributes
    ----------
    scores : dict
        From each sequence's name to its `TrackScores`.
    """

    scores: dict[str, TrackScores]

    def __getitem__(self, sequence: str) -> TrackScores:
        return self.scores[one_of(sequence, "sequence", self.scores)]

    @property
    def combined(self) -> TrackScores:
        """All the sequences as one, as on a leader board, so that crowded ones count for more."""
        return TrackScores.combined(self.scores.values())

    def table(self) -> str:
        """The scores as plain text. In the mean, every sequence counts the same."""
        return text_table(self._rows())

    def _rows(self) -> list[list[str]]:
        def row(name: str, scores: TrackScores) -> list[str]:
            shares = (f"{getattr(scores, key):.3f}" for key in _SCORES.values())
            return [name, *shares, *(f"{getattr(scores, key):,}" for key in _ERRORS.values())]

        rows = [["sequence", *_SCORES, *_ERRORS], *(row(*item) for item in self.scores.items())]
        if len(self.scores) > 1:
            each = [[getattr(s, key) for key in _SCORES.values()] for s in self.scores.values()]
            rows.append(["mean", *(f"{m:.3f}" for m in np.mean(each, axis=0)), *"-" * len(_ERRORS)])
            rows.append(row("combined", self.combined))
        return rows

    def __repr__(self) -> str:
        return self.table()

    def _repr_html_(self) -> str:
        return html_table(self._rows())


def evaluate_many(
    path: FilePath, *, tracks: FilePath | None = None, benchmark: str | None = None
) -> ManyEvaluation:
    """HOTA, MOTA and IDF1 on each sequence of a MOTChallenge folder.

    Parameters
    ----------
    path : str or Path
        One sequence, a folder of them, or the folder above that.
    tracks : str or Path, optional
        A folder with a result ``SEQUENCE.txt`` for each sequence; for one sequence, that file will
        do. By default, `vislib.link` is run on each sequence's detections.
    benchmark : str, optional
        As in `vislib.io.read_mot_truth`.
    """
    sequences = find_mot_sequences(path)
    if not sequences:
        raise OSError(f"{path} holds no sequence with a {_TRUTH}; give a MOTChallenge folder")
    results = None if tracks is None else local_path(tracks, may_be_empty=True)
    if results and results.is_file() and len(sequences) > 1:
        raise OSError(f"{tracks} is one file, for {len(sequences)} sequences; give their folder")
    scores = {}
    for name, folder in sequences.items():
        truth = read_mot_truth(folder / _TRUTH, benchmark=benchmark)
        if not truth.scored.any():
            raise OSError(f"{folder / _TRUTH} has no rows to score; restore it, or move it away")
        scores[name] = score_tracks(_tracks_of(folder, results), truth)
    return ManyEvaluation(scores)


def find_mot_sequences(path: FilePath) -> dict[str, Path]:
    """Each sequence's name and folder. One that lacks its truth beside others is an error."""
    root = local_path(path).resolve()
    if (root / _TRUTH).is_file():
        return {root.name: root}
    truths = list(root.glob(f"[!._]*/{_TRUTH}")) or list(root.glob(f"[!._]*/[!._]*/{_TRUTH}"))
    folders = natsorted((truth.parent.parent for truth in truths), str)
    for parent in {folder.parent for folder in folders}:
        for sign in (*parent.glob(f"[!._]*/{_DETECTIONS}"), *parent.glob("[!._]*/gt/*")):
            if (folder := sign.parent.parent) not in folders:
                raise OSError(f"{folder} has no {_TRUTH}; add it, or move the folder away")
    sequences = {folder.name: folder for folder in folders}
    if len(sequences) < len(folders):
        raise OSError(f"{root} holds two sequences of one name; give one of its subfolders")
    return sequences


def _tracks_of(folder: Path, results: Path | None) -> Tracks:
    if results is not None:
        return read_mot_tracks(results if results.is_file() else results / f"{folder.name}.txt")
    if not (folder / _DETECTIONS).is_file():
        raise OSError(f"{folder} has no {_DETECTIONS}; give results with tracks=, or --tracks")
    try:
        return link(read_mot_detections(folder / _DETECTIONS))
    except ValueError as error:
        if isinstance(error, OSError):
            raise
        raise OSError(f"{folder / _DETECTIONS} cannot be linked: {error}") from error
