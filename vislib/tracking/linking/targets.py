"""The targets that are being followed: their births, their evidence and their deaths.

A new target is *tentative*, because it may be clutter. It is *confirmed* after a few detections,
of which a weak one counts half. It dies when it has been missed for too long.
"""

from typing import NamedTuple

import numpy as np

from vislib.compiled import compiled
from vislib.tracking.linking.beliefs import start_all

_WEAK_EVIDENCE = 0.5
_TENTATIVE_PATIENCE = 1  # Frames. With more, clutter would join up.


class Targets(NamedTuple):
    """A row for each living target, from the oldest to the youngest."""

    mu: np.ndarray
    P: np.ndarray
    last: np.ndarray  # Its latest measurement.
    missed: np.ndarray  # The frames since then.
    evidence: np.ndarray
    serial: np.ndarray  # Counts every birth.
    id: np.ndarray  # Counts those that have been reported; 0 until then.

    @classmethod
    def born(cls, z: np.ndarray, strong: np.ndarray, first_P: np.ndarray, serial: int) -> Targets:
        """One from each measurement, numbered from `serial` on."""
        mu, P = start_all(z, first_P)
        missed, ids = np.zeros(len(z), np.int64), np.zeros(len(z), np.int64)
        evidence = np.where(strong, 1, _WEAK_EVIDENCE)
        return cls(mu, P, z, missed, evidence, np.arange(serial, serial + len(z)), ids)

    def joined(self, others: Targets) -> Targets:
        """These and then the others."""
        return Targets(*map(np.concatenate, zip(self, others, strict=True)))

    def surviving(self, confirm: int, patience: int) -> Targets:
        """Those that have not been missed for too long."""
        living = _living(self.missed, self.evidence, confirm, patience)
        if len(living) == len(self.missed):
            return self
        return Targets(*[column.take(living, axis=0) for column in self])

    def credit(self, partner: np.ndarray, z: np.ndarray, strong: np.ndarray) -> np.ndarray:
        """Give each target its partner among the detections. Return the partners that exist."""
        return _credit(self.last, self.missed, self.evidence, partner, z, strong)

    def seen(self, confirm: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of those that were just seen: the serials, whether confirmed, and the measurements."""
        rows = (self.missed == 0).nonzero()[0]
        return self.serial[rows], self.evidence[rows] >= confirm, self.last.take(rows, axis=0)


@compiled
def _living(missed: np.ndarray, evidence: np.ndarray, confirm: int, patience: int) -> np.ndarray:
    living, count = np.empty(len(missed), np.int64), 0
    for i in range(len(missed)):
        if missed[i] <= patience and (evidence[i] >= confirm or missed[i] <= _TENTATIVE_PATIENCE):
            living[count] = i
            count += 1
    return living[:count]


@compiled
def _credit(
    last: np.ndarray,
    missed: np.ndarray,
    evidence: np.ndarray,
    partner: np.ndarray,
    z: np.ndarray,
    strong: np.ndarray,
) -> np.ndarray:
    taken, count = np.empty(len(partner), np.int64), 0
    for i, j in enumerate(partner):
        missed[i] = missed[i] + 1 if j < 0 else 0
        if j >= 0:
            for k in range(z.shape[1]):
                last[i, k] = z[j, k]
            evidence[i] += 1 if strong[j] else _WEAK_EVIDENCE
            taken[count] = j
            count += 1
    return taken[:count]


@compiled
def report(
    missed: np.ndarray, evidence: np.ndarray, ids: np.ndarray, needed: int, reported: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """Number the seen targets that have the `needed` evidence for the first time, in place.

    Returns the rows of all that have it, their places among the seen, and the latest number.
    """
    rows, places = np.empty(len(ids), np.int64), np.empty(len(ids), np.int64)
    count = seen = 0
    for i in range(len(ids)):
        if missed[i] == 0 and evidence[i] >= needed:
            if ids[i] == 0:
                reported += 1
                ids[i] = reported
            rows[count], places[count] = i, seen
            count += 1
        seen += int(missed[i] == 0)
    return rows[:count], places[:count], reported
