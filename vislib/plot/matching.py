"""Figures for template matching: matches on a picture, score maps, and pixel against pixel."""

from collections.abc import Iterable, Mapping

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from vislib.arguments import one_of
from vislib.image.checks import as_image, require_same_shape
from vislib.matching import METHODS, Match
from vislib.plot import pictures
from vislib.plot.figures import current, panels
from vislib.plot.style import BLUE, GREY, ORANGE, RED, SKY

NAMES = {"ssd": "SSD", "sad": "SAD", "ccorr": "cross-correlation", "zncc": "ZNCC"}
_MINIMISED = ("ssd", "sad")


def matches(
    image: ArrayLike | None,
    found: Iterable[Match],
    *,
    ax: Axes | None = None,
    title: str = "",
    colour: str = SKY,
    scores: bool = True,
) -> Axes:
    """Outline each match, with its score, on `image`, or on what is already drawn if it is None."""
    ax = current(ax) if image is None else pictures.image(image, ax=ax, title=title)
    for box, score in found:
        label = f"{score:.2f}" if abs(score) < 100 else f"{score:,.0f}"
        pictures.box(box, ax=ax, colour=colour, label=label if scores else "")
    return ax


def score_map(
    scores: ArrayLike,
    method: str = "zncc",
    *,
    ax: Axes | None = None,
    title: str | None = None,
    bar: bool = True,
) -> Axes:
    """Draw a score map so that bright is good, whatever the method, and ring its best position."""
    scores, minimised = np.asarray(scores), one_of(method, "method", METHODS) in _MINIMISED
    ax = pictures.heatmap(
        scores,
        ax=ax,
        title=NAMES[method] if title is None else title,
        cmap="viridis_r" if minimised else "viridis",
        label=("lower is better" if minimised else "higher is better") if bar else None,
    )
    v, u = np.unravel_index(scores.argmin() if minimised else scores.argmax(), scores.shape)
    ring = {"markersize": 13, "fillstyle": "none", "markeredgewidth": 2, "clip_on": False}
    pictures.points((u, v), ax=ax, colour=RED, markeredgecolor=RED, **ring)
    ax.set(xlabel="u (px)", ylabel="v (px)")
    return ax


def pixel_pairs(
    template: ArrayLike, window: ArrayLike, *, ax: Axes | None = None, title: str = ""
) -> Axes:
    """One dot for each pixel: its value in the template across, and in the window up.

    The dashed line is I = T, and the solid one is the least-squares line.
    """
    T, I = as_image(template, "template"), as_image(window, "window")
    require_same_shape(template=T, window=I)
    T, I, ax = T.ravel().astype(float), I.ravel().astype(float), current(ax)
    ends = np.array([min(T.min(), 0), T.max()])
    gain, offset = np.linalg.lstsq(np.column_stack([T, np.ones_like(T)]), I)[0]
    ax.plot(ends, ends, "--", color=GREY)
    ax.plot(ends, gain * ends + offset, color=ORANGE, linewidth=4)
    ax.plot(T, I, ".", color=BLUE, markersize=2.5)
    ax.set(xlabel="template value T", ylabel="window value I", title=title)
    return ax


def rows(values: Mapping[str, ArrayLike], *, levels: tuple[float, float] | None = None) -> None:
    """Start a figure of small arrays side by side, each titled and with its numbers written in."""
    arrays = [np.atleast_2d(value) for value in values.values()]
    widths = [array.shape[1] for array in arrays]
    height = 1.0 + 7 * max(len(array) for array in arrays) / max(sum(widths), 14)
    axes = np.ravel(panels(len(arrays), widths=widths, height=height))
    for ax, title, array in zip(axes, values, arrays, strict=True):
        pictures.pixel_values(array, ax=ax, title=title, levels=levels, cmap="cividis")
        if len(array) == 1:
            ax.set(yticks=[], ylabel="", xlabel="position")


def curves(
    x: ArrayLike, named: Mapping[str, ArrayLike], xlabel: str, ylabel: str, ax: Axes | None = None
) -> Axes:
    """A few labelled curves over the same x."""
    ax = ax or panels(height=3.0)
    for name, y in named.items():
        ax.plot(x, y, label=name)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    if len(named) > 1:
        ax.legend(fontsize=9)
    return ax
