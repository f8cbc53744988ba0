"""Pictures, maps of numbers, and the marks that go on them."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from vislib.geometry import as_box
from vislib.image import to_rgb8, value_range
from vislib.image.checks import as_image
from vislib.plot.figures import current
from vislib.plot.style import ORANGE, SKY, halo


def image(
    picture: ArrayLike,
    *,
    ax: Axes | None = None,
    title: str = "",
    levels: tuple[float, float] | None = None,
    origin: tuple[float, float] = (0, 0),
) -> Axes:
    """Draw a grey or colour picture of any dtype, on axes in pixels.

    `levels` are the values drawn as black and white. `origin` is the ``(x, y)`` of the first pixel,
    so that a crop keeps its coordinates. Transparent parts show the page.
    """
    layers = as_image(picture, "picture", missing=0)
    pixels = to_rgb8(picture, levels)
    if layers.shape[2] in (2, 4):
        alpha = layers[..., -1]
        pixels = np.dstack([pixels, to_rgb8(alpha, (0, value_range(alpha)[1]))[..., 0]])
    return _draw_pixels(current(ax), pixels, title, origin)


def heatmap(
    values: ArrayLike,
    *,
    ax: Axes | None = None,
    title: str = "",
    levels: tuple[float, float] | None = None,
    cmap: str = "viridis",
    label: str | None = None,
    origin: tuple[float, float] = (0, 0),
) -> Axes:
    """Draw a 2-D array in colour. A `label` adds a colour bar with that label."""
    low, high = levels or (None, None)
    ax = _draw_pixels(
        current(ax),
        np.asanyarray(values, np.float32),
        title,
        origin,
        cmap=cmap,
        vmin=low,
        vmax=high,
    )
    if label is not None:
        bar = ax.figure.colorbar(ax.images[-1], cax=ax.inset_axes((1.03, 0, 0.04, 1)), label=label)
        bar.ax.tick_params(labelsize=8)
    return ax


def pixel_values(
    values: ArrayLike, *, ax: Axes | None = None, form: str = "g", **options: Any
) -> Axes:
    """Draw a small 2-D array with each number written in its cell. Options go to `heatmap`."""
    values = np.atleast_2d(values)
    ax = heatmap(values, ax=ax, **{"cmap": "gray", **options})
    x, y = options.get("origin", (0, 0))
    brightness = np.asarray(ax.images[-1].to_rgba(values))[..., :3].mean(axis=-1)
    for (i, j), value in np.ndenumerate(values):
        ink = "black" if brightness[i, j] > 0.45 else "white"
        ax.text(x + j, y + i, format(value, form), color=ink, ha="center", va="center", size=9)
    ax.set(xticks=x + np.arange(values.shape[1]), yticks=y + np.arange(values.shape[0]))
    return ax


def box(
    where: ArrayLike,
    *,
    ax: Axes | None = None,
    colour: str = SKY,
    label: str = "",
    dashed: bool = False,
) -> Axes:
    """Outline the pixels that a box covers. The label is plain text."""
    ax = current(ax)
    x, y, width, height = as_box(where)
    outline = Rectangle((x - 0.5, y - 0.5), width, height, fill=False, color=colour, linewidth=1.8)
    outline.set(linestyle="--" if dashed else "-", path_effects=halo(1.8))
    ax.add_artist(outline)
    tag(label, (x - 0.5, y - 0.5), ax=ax, colour=colour)
    return ax


def tag(label: str, corner: ArrayLike, *, ax: Axes, colour: str) -> None:
    """Write a label, if there is one, just above a corner of an outline."""
    if label:
        text = ax.annotate(
            label, tuple(np.ravel(corner)), (2, 4), textcoords="offset points", size=8.5
        )
        text.set(bbox={"fc": colour, "ec": "none", "pad": 1.5}, parse_math=False, in_layout=False)


def points(
    where: ArrayLike, *, ax: Axes | None = None, colour: str = ORANGE, **options: Any
) -> Axes:
    """Mark ``(x, y)`` points without changing the panel's limits. Options go to ``ax.plot``."""
    ax = current(ax)
    x, y = np.reshape(where, (-1, 2)).T
    style = {"marker": "o", "markersize": 5, "markeredgecolor": "black", "markeredgewidth": 0.6}
    ax.plot(x, y, color=colour, scalex=False, scaley=False, **{"linestyle": "", **style, **options})
    return ax


def _draw_pixels(
    ax: Axes, pixels: np.ndarray, title: str, origin: tuple[float, float], **options: Any
) -> Axes:
    height, width = pixels.shape[:2]
    left, top = origin[0] - 0.5, origin[1] - 0.5
    ax.imshow(pixels, extent=(left, left + width, top + height, top), **options)
    ax.set_xlim(left, left + width)
    ax.set_ylim(top + height, top)
    ax.set_xlabel("x (px)")
    ax.set_ylabel("y (px)")
    ax.set_title(title)
    return ax
