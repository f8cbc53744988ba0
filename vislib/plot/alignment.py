"""A template and its warp, the moves that make up a warp, and the two loops that find one."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import ConnectionPatch
from numpy.typing import ArrayLike

from vislib.matching import apply_homography
from vislib.plot import diagrams
from vislib.plot.features import outline
from vislib.plot.figures import panels
from vislib.plot.pictures import heatmap, image, points
from vislib.plot.style import BLUE, GREEN, GREY, ORANGE, RED, SKY, YELLOW, halo

# The template's corners in its own coordinates, clockwise from the top left.
SQUARE = np.array([(-1.0, -1), (1, -1), (1, 1), (-1, 1)])
_UNIT = (-1, 1, 1, -1)


def warp_of(T: np.ndarray, picture: np.ndarray, truth: np.ndarray, start: np.ndarray) -> list[Axes]:
    """A template, and the picture with the template's true place and a guess at it."""
    left, right = panels(2, height=3.3)
    left.imshow(T, cmap="gray", vmin=0, vmax=255, extent=_UNIT)
    left.set(title="template $T$", xlabel="$x$", ylabel="$y$", xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    image(picture, ax=right, title="picture $I$", levels=(0, 255))
    outline(start, SQUARE, ax=right, colour=ORANGE)
    outline(truth, SQUARE, ax=right, colour=SKY)
    here = np.array([0.55, 0.6])
    (there,) = apply_homography(truth, here)
    for ax, place, name in (left, here, r"$\mathbf{x}$"), (right, there, r"$H\mathbf{x}$"):
        points(place, ax=ax, colour=YELLOW)
        tag = ax.annotate(name, tuple(place), (-6, 8), textcoords="offset points", color=YELLOW)
        tag.set(size=12, path_effects=halo(1))
    arrow = ConnectionPatch(tuple(here), tuple(there), left.transData, right.transData)
    arrow.set(arrowstyle="->", connectionstyle="arc3,rad=0.1", color=YELLOW, linewidth=1.6)
    arrow.set(path_effects=halo(1.6), in_layout=False, mutation_scale=16)
    right.figure.add_artist(arrow)
    return [left, right]


def moves_and_changes(generators: Mapping[str, ArrayLike], columns: np.ndarray) -> list[Axes]:
    """Above, how each generator moves the square. Below, its column of the Jacobian."""
    count, side = len(generators), round(len(columns) ** 0.5)
    axes = panels(count, rows=2, height=2.05)
    places = np.mgrid[-1:1:7j, -1:1:7j].reshape(2, -1).T
    for k, (name, B) in enumerate(generators.items()):
        small_step = np.eye(3) + 1e-4 * np.asarray(B)
        moves = (apply_homography(small_step, places) - places) / 1e-4
        axes[k].quiver(*places.T, *moves.T, angles="xy", scale_units="xy", scale=5, color=BLUE)
        axes[k].set(title=name, xlim=(-1.3, 1.3), ylim=(1.3, -1.3), aspect="equal")
        change, limit = columns[:, k].reshape(side, side), np.quantile(abs(columns[:, k]), 0.99)
        axes[count + k].imshow(change, cmap="RdBu_r", vmin=-limit, vmax=limit, extent=_UNIT)
    for ax in axes:
        ax.set(xticks=[-1, 0, 1], yticks=[-1, 0, 1])
    for ax in axes[count:]:
        ax.set_xlabel("$x$")
    for ax in axes[::count]:
        ax.set_ylabel("$y$")
    return axes


def two_loops() -> list[Axes]:
    """A diagram of what each algorithm repeats."""
    axes = panels(rows=2, height=1.45)
    axes[0].figure.set_figwidth(8)
    read = "read $I$ at $H\\mathbf{x}$,\nsubtract $T$", BLUE
    forward = [read, ("$J$ and $J^\\top J$\nfrom $\\nabla I$", RED)]
    inverse = [("$J$ and $J^\\top J$\nfrom $\\nabla T$", RED), read]
    loops = [
        ("forward additive (15.4)", forward, "add the step\nto $H$", 0),
        ("inverse compositional (15.6)", inverse, "undo the step\nin $H$", 1),
    ]
    for ax, (title, steps, update, again) in zip(axes, loops, strict=True):
        diagrams.sheet((-0.45, 3.45), (-0.9, 0.55), ax=ax).set_title(title)
        ending = [("solve for $\\mathbf{p}$", BLUE), (update, BLUE)]
        blocks = diagrams.chain([*steps, *ending], ax=ax)
        diagrams.link(blocks[-1].bottom, (3, -0.8), (again, -0.8), blocks[again].bottom, ax=ax)
    return axes


def fits(picture: np.ndarray, found: Mapping[str, np.ndarray], *, ax: Axes) -> Axes:
    """The part of a picture round the template's outline under each named matrix."""
    image(picture, ax=ax, levels=(0, 255))
    for (name, H), colour in zip(found.items(), (ORANGE, SKY, GREEN), strict=False):
        outline(H, SQUARE, ax=ax, colour=colour).lines[-1].set_label(name)
    corners = np.vstack([apply_homography(H, SQUARE) for H in found.values()])
    (left, top), (right, bottom) = corners.min(axis=0) - 8, corners.max(axis=0) + 8
    ax.set(xlim=(left, right), ylim=(bottom, top))
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=9, frameon=False)
    return ax


def shift_scores(named: Mapping[str, np.ndarray], axes: Sequence[Axes]) -> None:
    """Scores for every shift, with no shift in the middle, as shares of the ringed highest."""
    for ax, (title, scores) in zip(axes, named.items(), strict=True):
        top, left = -(np.array(scores.shape) // 2)
        heatmap(scores / scores.max(), ax=ax, title=title, levels=(0, 1), origin=(left, top))
        row, column = np.unravel_index(scores.argmax(), scores.shape)
        ring: dict[str, Any] = {"markersize": 14, "markerfacecolor": "none", "markeredgewidth": 1.2}
        points((left + column, top + row), ax=ax, markeredgecolor=RED, **ring)
        ax.set(xlabel="shift in x (px)", ylabel="shift in y (px)")


def two_tests(scores: np.ndarray, right: np.ndarray, limit: float) -> Axes:
    """Alignments by their ``(correlation, share)``, with the least share that is accepted."""
    ax = panels(height=3.2)
    ax.plot(*scores[right].T, "o", color=BLUE, label="right", markersize=5)
    ax.plot(*scores[~right].T, "x", color=RED, label="wrong")
    ax.axhline(limit, color=GREY, linewidth=0.8, linestyle="--")
    ax.set(xlabel="correlation coefficient of brightness", ylabel="share of detail that agrees")
    ax.legend(frameon=False, loc="upper left")
    return ax


def camera_paths(paths: Mapping[str, np.ndarray], middle: ArrayLike) -> list[Axes]:
    """For each named ``(N, 3, 3)`` stack of maps, its turn and where it puts one point."""
    left, right = panels(2, height=2.9)
    for (name, maps), colour in zip(paths.items(), (GREY, ORANGE, BLUE), strict=False):
        style = {"color": colour, "marker": "." if colour == GREY else "", "label": name}
        left.plot(np.degrees(np.arctan2(maps[:, 1, 0], maps[:, 0, 0])), **style)
        right.plot([apply_homography(H, middle)[0, 1] for H in maps], **style)
    left.set(xlabel="frame", ylabel="turn (degrees)")
    right.set(xlabel="frame", ylabel="y of one point of the scene (px)")
    left.legend(frameon=False)
    return [left, right]
