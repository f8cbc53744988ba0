"""Figures about benchmarks themselves: their protocols, and how far their scores can be trusted."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from vislib.evaluation import standard_error
from vislib.plot.figures import current, panels
from vislib.plot.style import BLUE, GREEN, GREY, ORANGE, PAGE_WIDTH, RED

# Each run's row, its first frame, the frame on which it fails (if it does), and its last.
_SKETCHES: dict[str, list[tuple[float, int, int | None, int]]] = {
    "one pass": [(0, 0, 30, 100)],
    "restarts": [(1.3, 0, 30, 30), (1.3, 42, None, 100)],
    "anchors": [(2.6, 0, 30, 100), (3.1, 100, 38, 0), (3.6, 50, None, 100)],
}


def protocols() -> Axes:
    """Start a diagram of three ways to run a tracker through a clip with one hard moment."""
    ax = panels(height=3.1)
    ax.figure.set_figwidth(PAGE_WIDTH)
    ax.axvspan(30, 38, color="0.9", linewidth=0)
    ax.text(34, -0.55, "trouble", ha="center", size=10)
    for row, start, failure, end in (run for runs in _SKETCHES.values() for run in runs):
        ax.plot([start, failure or end], [row, row], color=BLUE, linewidth=3)
        ax.plot(start, row, "o", color=GREEN, markersize=10)
        if failure:
            ax.plot([failure, end], [row, row], ":", color=GREY, linewidth=2)
            ax.plot(failure, row, "X", color=RED, markersize=10)
        if failure != end:
            ax.plot(end, row, ">" if end > start else "<", color=GREY if failure else BLUE)
    key: dict[str, dict[str, Any]] = {
        "given the true box": {"marker": "o", "color": GREEN, "linestyle": ""},
        "on the target": {"color": BLUE, "linewidth": 3},
        "failure": {"marker": "X", "color": RED, "linestyle": ""},
        "astray, and still scored": {"color": GREY, "linestyle": ":", "linewidth": 2},
    }
    for label, style in key.items():
        ax.plot([], [], label=label, **style)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, frameon=False, fontsize=9)
    ax.set_yticks([np.mean([run[0] for run in runs]) for runs in _SKETCHES.values()], _SKETCHES)
    ax.set_xticks([0, 50, 100], ["first", "middle", "last"])
    ax.set(xlabel="frame", ylim=(4, -0.9))
    ax.tick_params(axis="y", length=0, labelsize=11)
    ax.spines["left"].set_visible(False)
    return ax


def means(scores: Mapping[str, ArrayLike], *, ax: Axes | None = None, xlabel: str = "") -> Axes:
    """A row for each tracker: a dot for each sequence, and the mean ± two standard errors."""
    ax = current(ax)
    for row, values in enumerate(map(np.asarray, scores.values())):
        ax.plot(values, row + np.linspace(-0.25, 0.25, len(values)), ".", color=GREY, alpha=0.35)
        error = 2 * (standard_error(values) or 0)
        ax.errorbar(values.mean(), row, xerr=error, fmt="o", color=BLUE, capsize=4, linewidth=2)
    ax.set_yticks(range(len(scores)), list(scores), parse_math=False)
    ax.set(xlabel=xlabel, ylim=(len(scores) - 0.5, -0.5))
    return ax


def reports(
    silent: Mapping[str, ArrayLike],
    false_alarms: Mapping[str, ArrayLike],
    *,
    ax: Axes | None = None,
) -> Axes:
    """Each tracker's mean shares of silent frames and of false alarms, as bars in per cent."""
    ax, rows = current(ax), np.arange(len(silent))
    for shares, label, colour, shift in [
        (silent, "silent", BLUE, -0.2),
        (false_alarms, "false alarms", ORANGE, 0.2),
    ]:
        percents = [100 * np.asarray(shares[name]).mean() for name in silent]
        bars = ax.barh(rows + shift, percents, height=0.4, color=colour, label=label)
        ax.bar_label(bars, fmt="%.1f", padding=2, size=8)
    ax.set_yticks(rows, list(silent), parse_math=False)
    ax.margins(x=0.1)
    ax.set(xlabel="frames (%)", ylim=(len(silent) - 0.5, -0.5))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, fontsize=9)
    return ax
