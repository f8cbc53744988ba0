"""Kernel-weighted colour histograms, the Bhattacharyya coefficient, and back projection::

    q_u = C Σ k(sᵢ) δ[b(xᵢ) − u]       (4.6)
    ρ = Σ √(p_u q_u)                   (4.8)

Sections 4.5 to 4.7 and 7.1. Swain and Ballard, "Color indexing", 1991; Comaniciu, Ramesh and Meer,
"Kernel-based object tracking", 2003.
"""

import math
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import real_array, require_finite, whole_number
from vislib.density._fast.votes import add_votes, box_weights, grid_line, kernel_weights, look_up
from vislib.density.kernels import kernel_kind
from vislib.geometry import Box, as_box
from vislib.image import to_uint8, value_range
from vislib.image.checks import as_image, keeping_mask, missing_pixels, require_same_shape

# Weights are made a band of rows at a time, so that they stay in the processor's cache.
_PIXELS_IN_A_BAND = 50_000


def colour_histogram(
    image: ArrayLike,
    box: ArrayLike | None = None,
    *,
    bins: int = 16,
    kernel: str | None = None,
    soft: bool = False,
    levels: tuple[float, float] | None = None,
) -> np.ndarray:
    """The share of each colour in a box: ``q_u = C Σ k(‖(xᵢ − y) / h‖²) δ[b(xᵢ) − u]``.

    Parameters
    ----------
    image : (H, W) or (H, W, C) array
        Grey or colour, of any dtype. Alpha is ignored.
    box : four numbers, optional
        The whole picture by default. It may lie between pixels, or partly outside the picture.
    bins : int
        How many bins each channel has, from 2 to 256.
    kernel : {None, "epanechnikov", "gaussian", "uniform"}
        With None, a pixel counts by how much of it the box covers. A kernel is fitted to the
        ellipse inside the box: h is half the width and half the height, or a sixth for a Gaussian.
    soft : bool
        Whether to share each vote between the two nearest bins of each channel, so that a small
        change of colour makes a small change in the histogram.
    levels : (float, float), optional
        The values of black and white; by default `vislib.image.value_range`. Pixels are first
        rounded to 256 steps between them. Give the same levels to pictures that you will compare,
        unless they are uint8.

    Returns
    -------
    (bins, bins, bins) array indexed [red, green, blue], or (bins,) for grey. It sums to 1.

    Examples
    --------
    >>> colour_histogram(np.array([[0, 10, 20, 200]], np.uint8), bins=2)
    array([0.75, 0.25])
    >>> colour_histogram(np.array([[0, 10, 20, 200]], np.uint8), bins=2, kernel="epanechnikov")
    array([0.8409..., 0.1590...])
    """
    image = keeping_mask(as_image(image, missing=0), image)
    bins = whole_number(bins, "bins", at_least=2, at_most=256)
    rows, columns = image.shape[:2]
    box = Box(0.0, 0.0, columns, rows) if box is None else as_box(box, touching=image.shape)
    x, y, width, height = map(float, box)
    xs, ys = grid_line(x, width, 1, columns), grid_line(y, height, 1, rows)
    crop = to_uint8(image[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1], levels or value_range(image))
    missing, crop = missing_pixels(crop), np.ma.getdata(crop)
    histogram = np.zeros(bins ** crop.shape[2])
    weigh = box_weights if kernel is None else partial(kernel_weights, kernel_kind(kernel))
    band = _PIXELS_IN_A_BAND // len(xs) + 1
    for some in (ys[i : i + band] for i in range(0, len(ys), band)):
        weights = weigh(xs, some, (x, y, width, height))  # k(sᵢ)
        if missing is not None:
            weights[missing[some - ys[0]]] = 0
        add_votes(histogram, crop, xs - xs[0], some - ys[0], weights, bins, bool(soft))
    total = histogram.sum()  # 1 / C
    if total == 0:
        raise ValueError(
            f"box is {box}, whose kernel covers no pixel with data; move it further inside"
        )
    return histogram.reshape((bins,) * crop.shape[2]) / total


def bhattacharyya(p: ArrayLike, q: ArrayLike) -> float:
    """The Bhattacharyya coefficient ``ρ = Σ √(p_u q_u)`` of two histograms of one shape.

    It is a similarity: 1 for equal histograms and 0 for two with no bin in common. Counts are
    scaled to sum to 1 first. The matching distance is ``√(1 − ρ)``.

    >>> round(bhattacharyya([1, 0], [0.5, 0.5]), 4)
    0.7071
    """
    p, q = _as_shares(p, "p"), _as_shares(q, "q")
    require_same_shape(p=p, q=q)
    # Rounding can lift ρ above 1, and √(1 − ρ) would then be NaN.
    return min(float(np.sqrt(p * q).sum()), 1.0)  # (4.8)


def _as_shares(counts: ArrayLike, name: str) -> np.ndarray:
    counts = real_array(counts, name).astype(float)
    if not (counts.min(initial=0) >= 0 and 0 < (total := counts.sum()) < math.inf):
        raise ValueError(f"{name} is no histogram; give finite counts of 0 or more, not all zero")
    return counts / total


def back_project(
    image: ArrayLike,
    table: ArrayLike,
    *,
    soft: bool = False,
    levels: tuple[float, float] | None = None,
) -> np.ndarray:
    """Replace each pixel by the entry of its bin, ``table[b(x)]``, giving an ``(H, W)`` map.

    `table` is shaped like a `colour_histogram` of this picture, and `soft` and `levels` are as
    they are there.

    >>> back_project(np.array([[0, 10, 20, 200]], np.uint8), [0.75, 0.25])
    array([[0.75, 0.75, 0.75, 0.25]])
    """
    frame, table = to_uint8(image, levels), real_array(table, "table")
    rows, columns, channels = frame.shape
    if table.ndim != channels or len(set(table.shape)) != 1 or not 2 <= len(table) <= 256:
        wanted = "(bins,) for a grey" if channels == 1 else "(bins, bins, bins) for a colour"
        raise ValueError(f"table has shape {table.shape}; give {wanted} picture, 2 to 256 bins")
    require_finite(table, "table")
    flat = np.array(table, np.float64, order="C").ravel()
    xs, ys = np.arange(columns), np.arange(rows)
    return keeping_mask(look_up(np.ma.getdata(frame), xs, ys, flat, len(table), bool(soft)), image)
