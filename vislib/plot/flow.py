"""Motion fields as colours and as arrows."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import hsv_to_rgb
from numpy.typing import ArrayLike

from vislib.arguments import number, real_array, whole_number
from vislib.flow.dense import Flow
from vislib.plot.figures import current
from vislib.plot.pictures import image
from vislib.plot.style import YELLOW

_UNKNOWN_GREY = 0.35


def to_colours(flow: Flow | ArrayLike, *, longest: float | None = None) -> np.ndarray:
    """A field as ``(H, W, 3)`` uint8: hue is direction, and white means no motion.

    Vectors of length `longest` or more get the full colour; by default that is the 99th percentile.
    Unknown (NaN) vectors are dark grey.

    >>> to_colours([[[0, 0], [2, 0]]], longest=2).tolist()
    [[[255, 255, 255], [255, 0, 0]]]
    """
    vectors = _vectors(flow)
    known = np.isfinite(vectors).all(axis=-1)
    vx, vy = np.where(known, np.moveaxis(vectors, -1, 0), 0)
    hue = np.arctan2(vy, vx) / (2 * np.pi) % 1
    saturation = np.minimum(np.hypot(vx, vy) / _full_length(vectors, longest), 1)
    rgb = hsv_to_rgb(np.dstack([hue, saturation, np.where(known, 1, _UNKNOWN_GREY)]))
    return (255 * rgb + 0.5).astype(np.uint8)


def colours(
    flow: Flow | ArrayLike,
    *,
    ax: Axes | None = None,
    title: str = "",
    longest: float | None = None,
    valid: ArrayLike | None = None,
    key: bool = True,
) -> Axes:
    """Draw a `Flow` or an ``(H, W, 2)`` field with `to_colours`, and a small wheel as its key.

    Pixels where `valid` is false are dark grey.
    """
    vectors = _vectors(flow, valid)
    longest = _full_length(vectors, longest)
    ax = image(to_colours(vectors, longest=longest), ax=ax, title=title)
    if key:
        inset = wheel(longest, ax=ax.inset_axes((0.79, 0.77, 0.2, 0.21)))
        inset.set_axis_off()
        inset.set_anchor("NE")
        label = inset.text(0, 1.15 * longest, f"{longest:.3g} px", size=8, ha="center", va="top")
        label.set(bbox={"fc": "white", "ec": "none", "pad": 1, "alpha": 0.8}, in_layout=False)
    return ax


def wheel(longest: float = 1.0, *, ax: Axes | None = None, title: str = "") -> Axes:
    """Draw the colour of every vector up to the length `longest`."""
    ax, longest = current(ax), number(longest, "longest", above=0)
    disc = np.dstack(np.meshgrid(*2 * [np.linspace(-1, 1, 129)]))
    alpha = 255 * (np.linalg.norm(disc, axis=-1) <= 1).astype(np.uint8)
    pixels = np.dstack([to_colours(disc, longest=1), alpha])
    ax.imshow(pixels, extent=(-longest, longest, longest, -longest))
    angles = np.linspace(0, 2 * np.pi, 65)
    ax.plot(longest * np.cos(angles), longest * np.sin(angles), "k", linewidth=0.6, clip_on=False)
    ax.set(xlabel="$v_x$ (px)", ylabel="$v_y$ (px)", title=title)
    return ax


def arrows(
    flow: Flow | ArrayLike,
    *,
    ax: Axes | None = None,
    picture: ArrayLike | None = None,
    title: str = "",
    step: int | None = None,
    magnify: float = 1.0,
    colour: str = YELLOW,
    valid: ArrayLike | None = None,
) -> Axes:
    """Draw every `step`-th vector as an arrow, `magnify` times its true length.

    The arrows lie over `picture`, or over what the panel holds already. There are none where
    `valid` is false.
    """
    vectors = _vectors(flow, valid)
    height, width = vectors.shape[:2]
    step = whole_number(max(height, width) // 24 + 1 if step is None else step, "step", at_least=1)
    ax = current(ax) if picture is None else image(picture, ax=ax)
    if not ax.images:
        ax.set(xlim=(-0.5, width - 0.5), ylim=(height - 0.5, -0.5), aspect="equal")
        ax.set(xlabel="x (px)", ylabel="y (px)")
    y, x = np.mgrid[min(step, height) // 2 : height : step, min(step, width) // 2 : width : step]
    vx, vy = np.moveaxis(number(magnify, "magnify", above=0) * vectors[y, x], -1, 0)
    style: dict[str, Any] = {
        "color": colour,
        "edgecolor": "black",
        "linewidth": 0.35,
        "width": 0.006,
    }
    ax.quiver(x, y, vx, vy, angles="xy", scale_units="xy", scale=1, **style)
    if title:
        ax.set_title(title, size=11)
    return ax


def _vectors(flow: Flow | ArrayLike, valid: ArrayLike | None = None) -> np.ndarray:
    """The field as float32, with NaN where it is not `valid`."""
    vectors = real_array(flow.vectors if isinstance(flow, Flow) else flow, "flow", missing=np.nan)
    if vectors.ndim != 3 or vectors.shape[2] != 2 or vectors.size == 0:
        raise ValueError(
            f"flow has shape {vectors.shape}; give (rows, columns, 2), "
            "or for a volume one slice, such as vectors[z, :, :, :2]"
        )
    keep = np.ones(vectors.shape[:2], bool) if valid is None else np.asarray(valid, bool)
    if keep.shape != vectors.shape[:2]:
        raise ValueError(f"valid has shape {keep.shape}; give {vectors.shape[:2]}, as for flow")
    return np.where(keep[..., None], vectors, np.nan).astype(np.float32)


def _full_length(vectors: np.ndarray, longest: float | None) -> float:
    if longest is not None:
        return number(longest, "longest", above=0)
    lengths = np.linalg.norm(vectors, axis=-1)
    lengths = np.append(lengths[np.isfinite(lengths)], 0)
    return float(np.quantile(lengths, 0.99, method="higher") or lengths.max() or 1)
