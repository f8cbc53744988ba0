"""Taking trackers through one sequence, in one pass or with restarts."""

from collections.abc import Callable
from dataclasses import field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vislib.evaluation.alarms import false_alarms, silent_frames
from vislib.evaluation.scores import centre_errors, overlaps, present
from vislib.evaluation.sequences import Sequence
from vislib.geometry import Box, as_box, overlap
from vislib.result import Result
from vislib.tracking import Estimate, Tracker
from vislib.tracking.footage import for_frames, is_built_in
from vislib.tracking.protocol import TrackerFactory

# The rules that the VOT challenge used until 2019 (Kristan et al., 2016), in frames.
RESTART_DELAY = 5
BURN_IN = 10


class StillTracker:
    """The baseline: a box that never moves. A tracker that scores less does harm.

    >>> StillTracker(None, (1, 2, 3, 4)).update(None).box
    Box(x=1, y=2, width=3, height=4)
    """

    def __init__(self, frame: ArrayLike, box: ArrayLike) -> None:
        self._estimate = Estimate(as_box(box), 1.0, False)

    def update(self, frame: ArrayLike) -> Estimate:
        """The start box again."""
        return self._estimate


class Run(Result):
    """One tracker's journey through one sequence of N frames.

    Attributes
    ----------
    method, sequence : str
    seed : int
    restart : bool
        Whether the tracker was started again after each failure.
    boxes : (N, 4) float array
        NaN while no tracker was running.
    lost : (N,) bool array
        Where the tracker itself said that it had lost the target.
    overlaps, errors : (N,) float array
        NaN where there is no truth, or no tracker was running.
    starts, failures : tuple of int
        The frames on which it was given the true box, and those on which it was stopped.
    seconds : (N,) float array
        The tracker's own time on each frame.
    """

    method: str
    sequence: str
    seed: int
    restart: bool
    boxes: np.ndarray
    lost: np.ndarray
    overlaps: np.ndarray
    errors: np.ndarray
    starts: tuple[int, ...]
    failures: tuple[int, ...]
    seconds: np.ndarray = field(repr=False)

    @property
    def settled_overlaps(self) -> np.ndarray:
        """The overlaps without failures, or the `BURN_IN` frames that a start makes easy."""
        counted = ~np.isnan(self.overlaps)
        counted[list(self.failures)] = False
        for start in self.starts:
            counted[start : start + BURN_IN] = False
        return self.overlaps[counted]

    @property
    def silent(self) -> float:
        """The share of frames on which it was off the target, or there was none, and kept quiet."""
        return float(silent_frames(self.overlaps, self.lost)[self._running].mean())

    @property
    def false_alarms(self) -> float:
        """The share of frames on which it was on the target, and said that it was lost."""
        return float(false_alarms(self.overlaps, self.lost)[self._running].mean())

    @property
    def _running(self) -> np.ndarray:
        """The frames from each start to the failure that ended it, or to the last."""
        running = np.zeros(len(self.lost), bool)
        for start, end in zip(self.starts, (*self.failures, len(running)), strict=False):
            running[start : end + 1] = True
        return running


class Entry(NamedTuple):
    """A run that is yet to be made."""

    method: str
    build: TrackerFactory
    seed: int
    restart: bool


def run_sequence(sequence: Sequence, entries: list[Entry], clock: Callable[[], float]) -> list[Run]:
    """Make every run side by side, so that each frame is decoded once and none is kept."""
    runners = [_Runner(entry, sequence, clock) for entry in entries]
    known = present(sequence.truth)
    for t, (frame, truth) in enumerate(sequence.labelled_frames()):
        for runner in runners:
            try:
                runner.step(t, frame, Box(*truth.tolist()) if known[t] else None)
            except Exception as error:
                where = f"{runner.entry.method} on frame {t} of {sequence.name}"
                if type(error) is ValueError:
                    raise ValueError(f"{where}: {error}") from error
                error.add_note(f"This was {where}.")
                raise
    return [runner.finish(sequence) for runner in runners]


class _Runner:
    def __init__(self, entry: Entry, sequence: Sequence, clock: Callable[[], float]) -> None:
        self.entry, self._clock, count = entry, clock, len(sequence.truth)
        self._build = for_frames(entry.build, sequence.frames)
        # Somebody else's tracker may draw on its frame, or keep it.
        self._copy = not is_built_in(entry.build)
        self._tracker: Tracker | None = None
        self._boxes, self._seconds = np.full((count, 4), np.nan), np.zeros(count)
        self._lost, self._running = np.zeros(count, bool), np.zeros(count, bool)
        self._starts: list[int] = []
        self._failures: list[int] = []

    def step(self, t: int, frame: np.ndarray, truth: Box | None) -> None:
        frame = frame.copy() if self._copy else frame
        began = self._clock()
        if self._tracker is not None:
            answer = self._tracker.update(frame)
        elif truth is not None and self._may_start(t, truth, frame.shape):
            self._tracker, answer = self._build(frame, truth), Estimate(truth, 1.0, False)
            self._starts.append(t)
        else:
            return
        self._seconds[t], self._running[t] = self._clock() - began, True
        box = getattr(answer, "box", answer)
        if np.shape(box) != (4,):  # type: ignore[arg-type]
            raise ValueError(f"update returned {answer!r}; return an Estimate, or four numbers")
        self._boxes[t], self._lost[t] = box, getattr(answer, "lost", False)
        if self.entry.restart and truth is not None and not overlap(self._boxes[t], truth) > 0:
            self._tracker = None
            self._failures.append(t)

    def _may_start(self, t: int, truth: Box, shape: tuple[int, ...]) -> bool:
        if not self._failures:
            return True
        return t >= self._failures[-1] + RESTART_DELAY and min(truth.clipped(shape)[2:]) >= 1

    def finish(self, sequence: Sequence) -> Run:
        truth = np.where(self._running[:, None], sequence.truth, np.nan)
        return Run(
            method=self.entry.method,
            sequence=sequence.name,
            seed=self.entry.seed,
            restart=self.entry.restart,
            boxes=self._boxes,
            lost=self._lost,
            overlaps=overlaps(self._boxes, truth),
            errors=centre_errors(self._boxes, truth),
            starts=tuple(self._starts),
            failures=tuple(self._failures),
            seconds=self._seconds,
        )
