"""Scores for many targets: MOTA, IDF1 and HOTA.

Each pairs true rows with a tracker's rows, one to one. A pair is a true positive (TP), a true row
left over is a miss (FN), and a tracker's row left over is a false positive (FP)::

    MOTA = 1 − (FN + FP + switches) / true rows       pairs made frame by frame
    IDF1 = 2 TP / (2 TP + FN + FP)                    whole tracks paired, once
    HOTA = √(DetA · AssA)                             the mean over 19 thresholds of overlap
    DetA = TP / (TP + FN + FP)
    AssA = the mean, over the pairs, of the share of their two tracks that is paired together

Ties and corner cases are settled as in TrackEval, the benchmarks' own program.

Bernardin and Stiefelhagen, "Evaluating multiple object tracking performance: the CLEAR MOT
metrics", 2008; Ristani et al., "Performance measures and a data set for multi-target, multi-camera
tracking", 2016; Luiten et al., "HOTA: a higher order metric for evaluating multi-object tracking",
2021.
"""

from collections.abc import Iterable
from dataclasses import field, fields
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from vislib.arguments import number
from vislib.geometry import overlap
from vislib.result import Result
from vislib.tracks import Tracks, Truth, check_tracks, rows_by_frame

HOTA_THRESHOLDS = np.arange(0.05, 0.99, 0.05)
_ROUNDING = np.finfo(float).eps
_THRESHOLD = 0.5 - _ROUNDING  # The overlap that MOTA and IDF1 ask of a pair.
_LOYALTY = 1000  # More than any sum of overlaps, so that MOTA keeps the last frame's pairs.


class TrackScores(Result):
    """How well tracks follow the truth. The scores are properties, and 1 is perfect.

    Attributes
    ----------
    true_rows, rows : int
        How many rows of the truth and of the tracks were scored.
    misses, false_positives, switches : int
        MOTA's three kinds of error.
    identified : int
        IDF1's true positives.
    pairs, association : (19,) arrays
        At each of HOTA's thresholds, the true positives and the sum of their shares in AssA.
    """

    true_rows: int
    rows: int
    misses: int
    false_positives: int
    switches: int
    identified: int = field(repr=False)
    pairs: np.ndarray = field(repr=False)
    association: np.ndarray = field(repr=False)

    @classmethod
    def combined(cls, scores: Iterable[TrackScores]) -> TrackScores:
        """Several sequences as if they were one, as leader boards have it."""
        if not (parts := list(scores)):
            raise ValueError("scores is empty; give the scores of at least one sequence")
        totals: list = [sum(getattr(part, f.name) for part in parts) for f in fields(cls)]
        return cls(*totals)

    @property
    def mota(self) -> float:
        """Multiple object tracking accuracy. It is negative if errors outnumber true rows."""
        return 1 - (self.misses + self.false_positives + self.switches) / self.true_rows

    @property
    def idf1(self) -> float:
        """The share of all rows that have the right identity."""
        return 2 * self.identified / (self.true_rows + self.rows)

    @property
    def hota(self) -> float:
        """Higher order tracking accuracy, which weighs finding and following equally."""
        return float(np.sqrt(self._det_a * self._ass_a).mean())

    @property
    def detection_accuracy(self) -> float:
        """DetA: were the targets found?"""
        return float(self._det_a.mean())

    @property
    def association_accuracy(self) -> float:
        """AssA: did those that were found keep their identities?"""
        return float(self._ass_a.mean())

    @property
    def _det_a(self) -> np.ndarray:
        return self.pairs / (self.true_rows + self.rows - self.pairs)

    @property
    def _ass_a(self) -> np.ndarray:
        return self.association / np.maximum(self.pairs, 1)

    def _summaries(self) -> dict[str, str]:
        names = "hota", "detection_accuracy", "association_accuracy", "mota", "idf1"
        return {name: f"{getattr(self, name):.3f}" for name in names} | super()._summaries()


class _Frame(NamedTuple):
    """The true targets and the tracks in one frame, each numbered from 0, and every overlap."""

    targets: np.ndarray
    tracks: np.ndarray
    similarity: np.ndarray


def score_tracks(tracks: Tracks, truth: Tracks, *, radius: float | None = None) -> TrackScores:
    """MOTA, IDF1 and HOTA of one sequence.

    Parameters
    ----------
    tracks, truth : Tracks
        With a truth from `vislib.io.read_mot_truth`, the benchmark's rules on distractors apply.
    radius : float, optional
        Compare points, or centres, and not boxes. This distance counts as an overlap of a half,
        and twice this as none.

    Examples
    --------
    One target is found in all four frames, but its identity changes half way:

    >>> boxes = [(0, 0, 10, 10)] * 4
    >>> truth = Tracks(range(4), [1, 1, 1, 1], boxes)
    >>> scores = score_tracks(Tracks(range(4), [1, 1, 2, 2], boxes), truth)
    >>> scores.mota, scores.idf1, round(scores.hota, 3)
    (0.75, 0.5, 0.707)
    """
    check_tracks(tracks, "tracks")
    check_tracks(truth, "truth")
    frames = _compare(tracks, truth, radius)
    if not any(len(frame.targets) for frame in frames):
        raise ValueError("truth has no rows to score; give at least one true box or point")
    target_lengths = np.bincount(np.concatenate([f.targets for f in frames]), minlength=truth.count)
    track_lengths = np.bincount(np.concatenate([f.tracks for f in frames]), minlength=tracks.count)
    true_rows, rows = int(target_lengths.sum()), int(track_lengths.sum())
    lengths = np.add.outer(target_lengths, track_lengths)

    found, switches = _clear_mot(frames, len(target_lengths))
    identified = _identity_pairs(frames, lengths.shape)
    pairs, association = _hota_pairs(frames, lengths)
    return TrackScores(
        true_rows, rows, true_rows - found, rows - found, switches, identified, pairs, association
    )


def _clear_mot(frames: list[_Frame], count: int) -> tuple[int, int]:
    """MOTA's true positives, and how often a target's track was not the one that it last had."""
    found = switches = 0
    last_ever, last_frame = np.full(count, -1), np.full(count, -1)
    for targets, tracks, similarity in frames:
        if similarity.size:
            continued = last_frame[targets, None] == tracks
            i, j = _best_pairs((similarity + _LOYALTY * continued) * (similarity >= _THRESHOLD))
            before = last_ever[targets[i]]
            found += len(i)
            switches += int(((before >= 0) & (before != tracks[j])).sum())
            last_frame[:] = -1
            last_frame[targets[i]] = last_ever[targets[i]] = tracks[j]
    return found, switches


def _identity_pairs(frames: list[_Frame], shape: tuple[int, ...]) -> int:
    """IDF1's true positives: each target gets one track for good, so as to share most frames."""
    shared = np.zeros(shape, int)
    for targets, tracks, similarity in frames:
        shared[np.ix_(targets, tracks)] += similarity >= _THRESHOLD
    return int(shared[_best_pairs(shared)].sum())


def _hota_pairs(frames: list[_Frame], lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """HOTA's true positives at each threshold, and the sum of their shares in AssA."""
    # First, how well each target and each track agree over the whole sequence.
    shared = np.zeros(lengths.shape)
    for targets, tracks, similarity in frames:
        rivals = similarity.sum(axis=0) + similarity.sum(axis=1, keepdims=True) - similarity
        shared[np.ix_(targets, tracks)] += similarity / np.maximum(rivals, _ROUNDING)
    alignment = shared / np.maximum(lengths - shared, _ROUNDING)

    # Then each frame's pairs, which favour those that agree.
    chosen = []
    for targets, tracks, similarity in frames:
        i, j = _best_pairs(alignment[np.ix_(targets, tracks)] * similarity)
        chosen.append((targets[i] * lengths.shape[1] + tracks[j], similarity[i, j]))
    couples, similarity = map(np.concatenate, zip(*chosen, strict=True))

    pairs, association = [], []
    for threshold in HOTA_THRESHOLDS:
        couple, together = np.unique_counts(couples[similarity >= threshold - _ROUNDING])
        pairs.append(together.sum())
        association.append((together * together / (lengths.flat[couple] - together)).sum())
    return np.array(pairs), np.array(association)


def _best_pairs(worth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The one-to-one pairs of rows and columns with the most worth, less those with none."""
    i, j = linear_sum_assignment(worth, maximize=True)
    return i[worth[i, j] > 0], j[worth[i, j] > 0]


def _compare(tracks: Tracks, truth: Tracks, radius: float | None) -> list[_Frame]:
    """Each frame's overlaps, without the rows that the benchmark leaves out."""
    if radius is not None:
        radius = number(radius, "radius", above=0)
        true, given = truth.points, tracks.points
        if len(given) and given.shape[1] != true.shape[1]:
            raise ValueError("one of tracks and truth is 2-D and one is 3-D; give the same kind")
        given = given.reshape(-1, true.shape[1])
    elif truth.has_boxes and (tracks.has_boxes or not len(tracks.ids)):
        true, given = truth.boxes, tracks.boxes
    else:
        raise ValueError("points have no overlap; give radius, the distance that still counts")

    target_of, track_of = (np.unique_inverse(each.ids).inverse_indices for each in (truth, tracks))
    times, frames = np.union1d(truth.frames, tracks.frames), []
    for a, b in zip(*(rows_by_frame(each.frames, times) for each in (truth, tracks)), strict=True):
        if radius is None:
            similarity = overlap(true[a, None], given[b])
        else:
            similarity = np.maximum(1 - cdist(true[a], given[b]) / (2 * radius), 0)
        if isinstance(truth, Truth):
            i, j = _best_pairs(similarity * (similarity >= _THRESHOLD))
            forgiven, scored = j[truth.distractors[a[i]]], truth.scored[a]
            a, b = a[scored], np.delete(b, forgiven)
            similarity = np.delete(similarity[scored], forgiven, axis=1)
        frames.append(_Frame(target_of[a], track_of[b], similarity))
    return frames
