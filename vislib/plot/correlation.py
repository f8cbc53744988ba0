"""Figures of gradient features, and of what a correlation filter saw."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike

from vislib.geometry import Box
from vislib.image import sample_box
from vislib.image._fast.hog_votes import DIRECTIONS
from vislib.plot.figures import current, panels
from vislib.plot.pictures import box, heatmap, points
from vislib.plot.style import BLUE, GREY, ORANGE, RED, YELLOW
from vislib.plot.tracks import filmstrip
from vislib.tracking import Track
from vislib.tracking.dsst import Detection
from vislib.tracking.fused.redetection import SURE
from vislib.tracking.fused.tracker import LOSE

_FAINTEST_STROKE = 0.2


def edges(features: np.ndarray, *, ax: Axes | None = None, title: str = "") -> Axes:
    """Draw gradient features, or a filter's positive weights, as strokes along the edges."""
    ax, half = current(ax), DIRECTIONS // 2
    strength = features[: 3 * half].reshape(3, half, *features.shape[1:]).sum(axis=0)
    strength = np.minimum(strength / max(float(np.quantile(strength, 0.995)), 1e-12), 1)
    direction, y, x = np.nonzero(strength > _FAINTEST_STROKE)
    angle = np.pi * direction / half
    # An edge runs at right angles to its gradient.
    along, middle = 0.5 * np.c_[-np.sin(angle), np.cos(angle)], np.c_[x, y]
    ink = np.zeros((len(x), 4))
    ink[:, 3] = strength[direction, y, x] ** 2
    strokes = np.stack([middle - along, middle + along], axis=1)
    ax.add_collection(LineCollection(list(strokes), colors=ink, linewidths=1.2), autolim=False)
    rows, columns = features.shape[1:]
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5), aspect="equal")
    ax.set(xlabel="x (cells)", ylabel="y (cells)", title=title)
    return ax


def signed(values: np.ndarray, *, ax: Axes | None = None, title: str = "") -> Axes:
    """Draw an array with positive values red, negative ones blue, and zero white."""
    largest = float(np.abs(values).max()) or 1.0
    return heatmap(values, ax=ax, title=title, cmap="RdBu_r", levels=(-largest, largest))


def cues(frame: np.ndarray, detection: Detection, axes: Sequence[Axes]) -> None:
    """On four panels: a fused tracker's window, and its edge, colour and mixed maps.

    Positions are in cells of the window. A dot marks the highest cell of each map.
    """
    rows, columns = detection.response.shape
    picture = sample_box(frame, detection.window, (4 * rows, 4 * columns)).astype(np.uint8)
    axes[0].imshow(picture, extent=(-0.5, columns - 0.5, rows - 0.5, -0.5))
    cell = np.divide(detection.window[2:], (columns, rows))
    corner = np.subtract(detection.box[:2], detection.window[:2]) / cell
    box((*corner, *(detection.box[2:] / cell)), ax=axes[0]).set_title("the answer")
    titles = ("edges, r", "colour, c", "mixed, less travel")
    for ax, values, title in zip(
        axes[1:], (*detection.cues, detection.response), titles, strict=True
    ):
        heatmap(values, ax=ax, title=title, levels=(0, max(float(values.max()), 0.5)))
        points(np.unravel_index(values.argmax(), values.shape)[::-1], ax=ax, colour=RED)
    for ax in axes:
        ax.set(xlabel="x (cells)", ylabel="y (cells)" if ax is axes[0] else "")


def search(frames: Sequence[ArrayLike], track: Track, *, at: Sequence[int]) -> None:
    """A filmstrip of a recorded fused track, with the region of each wider search."""
    for ax, index in zip(filmstrip(frames, track, at=at), at, strict=True):
        if scanned := track.estimates[index].steps.scanned:
            box(Box(*scanned).clipped(np.shape(frames[index])), ax=ax, colour=YELLOW)


def scores(track: Track, *, ax: Axes | None = None) -> Axes:
    """A recorded fused track's score against its two limits, shaded where the target is lost."""
    ax, frames = ax or panels(height=2.8), np.arange(1, len(track))
    usual = np.array([estimate.steps.usual for estimate in track.estimates[1:]])
    ax.fill_between(frames, track.lost[1:], step="mid", color="0.88", linewidth=0, label="lost")
    ax.plot(frames, track.confidence[1:], color=BLUE, label="score")
    ax.plot(frames, usual, color=GREY, linestyle=":", label="usual")
    ax.plot(frames, SURE * usual, color=ORANGE, linestyle="--", label=f"{SURE} × usual")
    ax.plot(frames, LOSE * usual, color=RED, linestyle="--", label=f"{LOSE} × usual")
    ax.set(xlabel="frame", ylabel="score", ylim=(0, 1))
    ax.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    return ax
