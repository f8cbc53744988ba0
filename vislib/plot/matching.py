"""Figures for template matching: matches, score maps, pixel against pixel, and diagrams."""

from collections.abc import Iterable, Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Arc, Polygon, Rectangle
from numpy.typing import ArrayLike

from vislib.arguments import one_of
from vislib.image.checks import as_image, require_same_shape
from vislib.matching import METHODS, Match
from vislib.matching.match import TurnedMatch
from vislib.plot import diagrams, pictures
from vislib.plot.figures import current, panels
from vislib.plot.style import BLUE, GREEN, GREY, ORANGE, RED, SKY, halo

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
    for match in found:
        _, score = match
        label = f"{score:.2f}" if abs(score) < 100 else f"{score:,.0f}"
        outline(match, ax=ax, colour=colour, label=label if scores else "")
    return ax


def outline(match: Match, *, ax: Axes | None = None, colour: str = SKY, label: str = "") -> Axes:
    """Outline one match. A turned one has a dot, and its label, at the template's top left."""
    if not isinstance(match, TurnedMatch):
        return pictures.box(match[0], ax=ax, colour=colour, label=label)
    ax, corners = current(ax), match.corners
    ax.add_artist(Polygon(corners, fill=False, color=colour, linewidth=1.8, path_effects=halo(1.8)))
    pictures.points(corners[0], ax=ax, colour=colour)
    pictures.tag(label, corners[0], ax=ax, colour=colour)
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
    scores, minimised = np.asanyarray(scores), one_of(method, "method", METHODS) in _MINIMISED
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


def sliding_window() -> Axes:
    """A diagram of one window in an image, and of the one entry that it gives in the score map."""
    ax = diagrams.sheet((-0.5, 25.5), (-0.4, 9.4), ax=panels(height=2.7))
    ax.set_aspect("equal")
    diagrams.block("", (6, 4), (12, 8), ax=ax, colour=GREY)
    ax.add_patch(Rectangle((0, 2), 9, 6, fill=False, edgecolor=BLUE, linestyle="--"))
    diagrams.block("", (5, 4.5), (4, 3), ax=ax, colour=ORANGE)
    diagrams.label("window\n$w \\times h$", (5, 4), ax=ax)
    diagrams.block("", (20.5, 5), (9, 6), ax=ax)
    for left in (0, 16):
        ax.add_patch(Rectangle((left + 3, 5), 1, 1, color=ORANGE))
        diagrams.link((left, 5.5), (left + 3, 5.5), ax=ax)
        diagrams.link((left + 3.5, 8), (left + 3.5, 6), ax=ax)
        diagrams.label("$u$", (left + 1.5, 6), ax=ax)
        diagrams.label("$v$", (left + 3, 7), ax=ax)
    diagrams.link((7, 3.7), (19.5, 3.7), (19.5, 5), ax=ax)
    diagrams.label("score", (14, 4.2), ax=ax)
    diagrams.label("image, $W \\times H$", (6, 8.7), ax=ax)
    diagrams.label("score map", (20.5, 8.7), ax=ax)
    diagrams.label("$(W - w + 1) \\times (H - h + 1)$", (20.5, 1.2), ax=ax)
    return ax


def unit_vectors() -> Axes:
    """A diagram of ZNCC as a cosine, and of the normalised pictures' distance as a chord."""
    ax = diagrams.sheet((-0.15, 2.05), (-0.2, 1.25), ax=panels(height=2.7))
    ax.set_aspect("equal")
    degrees = 50
    unit = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    ax.add_patch(Arc((0, 0), 2, 2, theta1=-8, theta2=90, color=GREY, linestyle=":"))
    ax.add_patch(Arc((0, 0), 0.4, 0.4, theta2=degrees))
    ax.plot([unit[0], unit[0]], [unit[1], 0], "--", color=GREY, linewidth=1)
    ax.plot([0, unit[0]], [0, 0], color=BLUE, linewidth=5, solid_capstyle="butt")
    ax.plot([unit[0], 1], [unit[1], 0], color=ORANGE, linewidth=3)
    for end in ((1.7, 0), 1.45 * unit):
        diagrams.link((0, 0), end, ax=ax)
    pictures.points(np.array([(1, 0), unit]), ax=ax, colour="black")
    diagrams.label("$T'$", (1.78, 0), ax=ax)
    diagrams.label("$I'$", 1.53 * unit, ax=ax)
    diagrams.label(r"$\theta$", (0.26, 0.12), ax=ax)
    diagrams.label(r"$r = \cos\theta$", (unit[0] / 2, -0.11), ax=ax)
    diagrams.label("length 1", (0.02, 1.08), ax=ax, align="left")
    diagrams.label("orange distance² $= 2\\,(1 - r)$", (1, 0.45), ax=ax, align="left")
    return ax


def four_corners() -> None:
    """Start a diagram of (2.3): a window's sum from four entries of the integral image."""
    terms = {
        "$S(u + w,\\, v + h)$": (5, 4, GREEN),
        "$-\\ S(u,\\, v + h)$": (2, 4, RED),
        "$-\\ S(u + w,\\, v)$": (5, 2, RED),
        "$+\\ S(u,\\, v)$": (2, 2, GREEN),
    }
    for ax, (term, (x, y, colour)) in zip(panels(4, height=2.1), terms.items(), strict=True):
        diagrams.sheet((-0.1, 6.1), (-5.1, 0.1), ax=ax).set(aspect="equal", title=term)
        ax.add_patch(Rectangle((0, -5), 6, 5, fill=False, edgecolor=GREY))
        diagrams.block("", (x / 2, -y / 2), (x, y), ax=ax, colour=colour)
        ax.add_patch(Rectangle((2, -4), 3, 2, fill=False, linestyle="--"))
        diagrams.label("window", (3.5, -3), ax=ax)
        pictures.points((x, -y), ax=ax, colour=colour, markersize=7)
