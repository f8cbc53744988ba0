"""How far a mean over m sequences can be trusted::

    SE = s / √m, where s is the standard deviation of the sequences' scores   (13.6)
    d_i = a_i − b_i, and the error of a lead is the SE of the d_i             (13.7)

Chapter 13.
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import real_array
from vislib.result import Result


class Difference(Result):
    """One tracker's lead over another on the same sequences.

    Attributes
    ----------
    mean : float
    standard_error : float or None
        None if there was one sequence.
    wins, losses : int
        On how many sequences the first tracker scored more, and less.
    """

    mean: float
    standard_error: float | None
    wins: int
    losses: int

    def __str__(self) -> str:
        error = "" if self.standard_error is None else f" ± {self.standard_error:.3f}"
        return f"{self.mean:+.3f}{error}"


def standard_error(scores: ArrayLike) -> float | None:
    """How much the mean of these scores would vary with other sequences of the same kind.

    Give one score a sequence: runs on the same footage are not independent, so average them first.
    One score says nothing of the error, and gives None.

    >>> standard_error([1, 1, 1, 5])
    1.0
    """
    values = real_array(scores, "scores").astype(float)
    if values.ndim != 1 or not values.size or not np.isfinite(values).all():
        raise ValueError(
            f"scores has shape {values.shape} and {np.isfinite(values).sum()} finite numbers; "
            "give one number a sequence"
        )
    return float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else None


def paired_difference(first: Mapping[str, float], second: Mapping[str, float]) -> Difference:
    """`first` less `second`, sequence by sequence. Each maps a sequence's name to its score.

    A hard sequence lowers both scores, and so drops out of the difference.

    >>> print(paired_difference({"easy": 0.9, "hard": 0.3}, {"easy": 0.8, "hard": 0.1}))
    +0.150 ± 0.050
    """
    if not isinstance(first, Mapping) or not isinstance(second, Mapping):
        raise ValueError("first or second is not a mapping; give each sequence's score by its name")
    if unpaired := first.keys() ^ second.keys():
        raise ValueError(
            f"only one of first and second has {', '.join(sorted(map(str, unpaired)))}; "
            "score both trackers on the same sequences"
        )
    leads = np.array([first[name] - second[name] for name in first])
    error = standard_error(leads)
    return Difference(float(leads.mean()), error, int((leads > 0).sum()), int((leads < 0).sum()))
