"""Colour histograms, drawn in the colours that their bins stand for."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from numpy.typing import ArrayLike

from vislib.arguments import real_array, whole_number
from vislib.image.checks import require_same_shape
from vislib.plot.figures import current


def bin_colours(shape: tuple[int, ...]) -> np.ndarray:
    """The RGB colour, from 0 to 1, at the centre of each bin of a flattened histogram.

    >>> bin_colours((2,))
    array([[0.25, 0.25, 0.25],
           [0.75, 0.75, 0.75]])
    """
    centres = (np.indices(shape).reshape(len(shape), -1).T + 0.5) / shape
    return centres if len(shape) == 3 else centres.repeat(3, axis=1)


def tallest_bins(*histograms: ArrayLike, most: int = 40) -> np.ndarray:
    """Flat indices of the `most` bins that are tallest in any histogram, from dark to light."""
    stack = np.array([_as_histogram(histogram) for histogram in histograms])
    heights = stack.max(axis=0).ravel()
    chosen = np.argsort(-heights, kind="stable")[: whole_number(most, "most", at_least=1)]
    chosen = chosen[heights[chosen] > 0]
    return chosen[np.argsort(bin_colours(stack.shape[1:])[chosen].sum(axis=1), kind="stable")]


def bars(
    histogram: ArrayLike,
    below: ArrayLike | None = None,
    *,
    ax: Axes | None = None,
    title: str = "",
    labels: tuple[str, str] = ("target", "candidate"),
    which: ArrayLike | None = None,
    top: float | None = None,
) -> Axes:
    """Draw a histogram's tallest bins as bars, and a second histogram hanging `below` it.

    `which` chooses the bins (see `tallest_bins`) and `top` the height of the panel. Fix both to
    keep a widget's axes still.
    """
    ax = current(ax)
    shown = [_as_histogram(h) for h in (histogram, below) if h is not None]
    require_same_shape(histogram=shown[0], below=shown[-1])
    chosen = tallest_bins(*shown) if which is None else np.asarray(which, int)
    colours = bin_colours(shown[0].shape)[chosen]
    top = top or 1.1 * max(h.ravel()[chosen].max(initial=1e-9) for h in shown)
    x = np.arange(len(chosen))[:, None] + np.array([-0.45, -0.45, 0.45, 0.45])
    for sign, h in zip((1, -1), shown, strict=False):
        y = sign * h.ravel()[chosen][:, None] * np.array([0, 1, 1, 0])
        outlines = list(np.dstack([x, y]))
        ax.add_collection(PolyCollection(outlines, fc=colours, ec="0.25", lw=0.4), autolim=False)
    if below is not None:
        ax.text(0.02, 0.98, labels[0], transform=ax.transAxes, va="top", size=9)
        ax.text(0.02, 0.02, labels[1], transform=ax.transAxes, va="bottom", size=9)
        ax.yaxis.set_major_formatter(lambda value, _: f"{abs(value):.3g}")
    ax.set(xlim=(-1, max(len(chosen), 1)), ylim=(0 if below is None else -top, top), xticks=[])
    ax.set(xlabel="tallest bins, dark to light", ylabel="share")
    ax.set_title(title, size=11)
    return ax


def _as_histogram(value: ArrayLike) -> np.ndarray:
    histogram = real_array(value, "histogram").astype(float)
    if histogram.ndim not in (1, 3):
        raise ValueError(
            f"histogram has shape {histogram.shape}; give (bins,) for grey or (bins, bins, bins)"
        )
    return histogram
