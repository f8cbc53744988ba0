"""Figures for the Lucas-Kanade equations: slopes, apertures and lines in the plane of motions."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from numpy.typing import ArrayLike

from vislib.flow.lucas_kanade import Solution, solve_window
from vislib.geometry import Box
from vislib.image import gradients
from vislib.plot.figures import current, panels
from vislib.plot.pictures import box, image, points
from vislib.plot.style import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY

_MOST_LINES = 150


def arrow(start: ArrayLike, end: ArrayLike, *, ax: Axes | None = None, colour: str = RED) -> Axes:
    """Draw one arrow between two points."""
    ax = current(ax)
    style = {"arrowstyle": "-|>", "color": colour, "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", tuple(np.ravel(end)), tuple(np.ravel(start)), arrowprops=style)
    return ax


def ramp(before: np.ndarray, after: np.ndarray, x: int, *, ax: Axes | None = None) -> Axes:
    """Two rows of pixels, and the triangle that turns the change at `x` into a motion."""
    ax = current(ax)
    change = after[x] - before[x]
    motion = -change / np.gradient(before)[x]
    ax.plot(before, "o-", color=BLUE, label="first frame")
    ax.plot(after, "o-", color=ORANGE, label="second frame")
    arrow((x, before[x]), (x, after[x]), ax=ax, colour=GREEN)
    arrow((x, before[x]), (x + motion, before[x]), ax=ax, colour=RED)
    ax.text(x + 0.05, after[x] - 1, f"change {change:g}", color=GREEN, va="top")
    ax.text(x + motion + 0.12, before[x], f"motion {motion:g} px", color=RED, va="center")
    ax.set(xlabel="x (px)", ylabel="brightness", xticks=range(len(before)))
    ax.legend(frameon=False)
    return ax


def motion_plane(ax: Axes, limit: float) -> Axes:
    """Make a panel the plane of motions, with ``v_y`` downwards as in a picture."""
    ax.set(xlim=(-limit, limit), ylim=(limit, -limit), aspect="equal")
    ax.set(xlabel="$v_x$ (px)", ylabel="$v_y$ (px)")
    ax.axhline(0, color="0.8", linewidth=0.8, zorder=0)
    ax.axvline(0, color="0.8", linewidth=0.8, zorder=0)
    return ax


def constraint_lines(slopes: ArrayLike, change: ArrayLike, *, ax: Axes) -> Axes:
    """Draw each pixel's line ``∇I · v = −I_t``. Steep pixels count most, and are the darkest."""
    A, b = np.reshape(slopes, (-1, 2)).astype(float), np.ravel(change)
    strength = (A**2).sum(axis=1)
    chosen = np.flatnonzero(strength > 0)
    chosen = chosen[np.argsort(strength[chosen])[-_MOST_LINES:]]
    A, b, strength = A[chosen], b[chosen], strength[chosen]
    nearest = -A * (b / strength)[:, None]
    along = 3 * ax.get_xlim()[1] * A[:, ::-1] * (-1, 1) / np.sqrt(strength)[:, None]
    darkest = 1.0 if len(A) < 10 else 0.45
    colours = to_rgba_array([BLUE]).repeat(len(A), axis=0)
    colours[:, 3] = darkest * np.sqrt(strength / strength.max(initial=0))
    ends = list(np.stack([nearest - along, nearest + along], axis=1))
    width = 1.6 if len(A) < 10 else 0.7
    ax.add_collection(LineCollection(ends, colors=colours, linewidths=width), autolim=False)
    return ax


def answer(solution: Solution, truth: ArrayLike, *, ax: Axes) -> Axes:
    """Mark the true motion, the estimate, and the ellipse on which the misfit is doubled."""
    values, vectors = np.linalg.eigh(solution.matrix)
    if values[0] > 0:
        angle = np.linspace(0, 2 * np.pi, 200)
        circle = np.column_stack([np.cos(angle), np.sin(angle)])
        outline = solution.vector + circle * np.sqrt(solution.misfit / values) @ vectors.T
        ax.plot(*outline.T, color=RED, linewidth=1.6, scalex=False, scaley=False)
    points(truth, ax=ax, colour=GREEN, marker="*", markersize=14)
    return points(solution.vector, ax=ax, colour=ORANGE, markersize=6)


def answer_key(ax: Axes) -> None:
    """The legend for `constraint_lines` and `answer`, under the figure."""
    marks = {
        "one pixel's equation": Line2D([], [], color=BLUE, linewidth=0.8),
        "true motion": Line2D([], [], color=GREEN, marker="*", markersize=11, linestyle=""),
        "estimate": Line2D([], [], color=ORANGE, marker="o", linestyle=""),
        "twice the least misfit": Line2D([], [], color=RED),
    }
    ax.figure.legend(marks.values(), marks, loc="outside lower center", ncols=4, frameon=False)


def windows(
    first: np.ndarray, second: np.ndarray, boxes: Mapping[str, Box], truth: ArrayLike
) -> list[Axes]:
    """For each named window: its pixels above, and its equations and their solution below."""
    axes = panels(len(boxes), rows=2, height=2.7)
    slopes, change = gradients(first), second - first
    for (name, where), top, bottom in zip(boxes.items(), axes, axes[len(boxes) :], strict=False):
        context = where.scaled(3)
        corner = context.slices[1].start, context.slices[0].start
        image(first[context.slices], ax=top, title=name, levels=(0, 255), origin=corner)
        box(where, ax=top)
        equations = slopes[where.slices], change[where.slices]
        solution = solve_window(*equations)
        constraint_lines(*equations, ax=motion_plane(bottom, 2))
        answer(solution, truth, ax=bottom)
        bottom.set_title("λ₁ = {:,.0f},  λ₂ = {:,.0f}".format(*solution.eigenvalues), size=11)
    answer_key(axes[0])
    return axes


def aperture_problem() -> list[Axes]:
    """A straight edge seen through a hole, and three motions that all look the same there."""
    left, right = panels(2)
    normal, tangent = np.array([2, 1]) / 5**0.5, np.array([-1, 2]) / 5**0.5
    motions = {RED: normal, GREEN: normal + 1.2 * tangent, PURPLE: normal - 1.5 * tangent}
    hole = Circle((0, 0), 2.3, facecolor="white", edgecolor="black", linewidth=1.5)
    left.set(xlim=(-2.5, 2.5), ylim=(2.5, -2.5), aspect="equal", facecolor="0.85")
    left.set(xlabel="x (px)", ylabel="y (px)", title="seen through a hole")
    left.add_patch(hole)
    for offset, shade, name in [(1, SKY, "after"), (0, BLUE, "before")]:
        corners = [(offset, -4), (offset, 4), (-4, 4), (-4, -4)] @ np.array([normal, tangent])
        left.fill(*corners.T, color=shade, alpha=0.45)[0].set_clip_path(hole)
        spot = (offset - 0.2) * normal + 1.65 * tangent
        left.text(*spot, name, rotation=63, ha="center", va="center", size=9)
    constraint_lines(normal, -1, ax=motion_plane(right, 2.5))
    for colour, motion in motions.items():
        arrow((0, 0), motion, ax=left, colour=colour)
        arrow((0, 0), motion, ax=right, colour=colour)
    right.text(*normal + np.array([0.15, 0.1]), "normal flow", color=RED)
    right.text(-0.15, 2.3, "constraint line", color=BLUE, ha="right")
    right.set_title("the plane of motions", size=11)
    return [left, right]


def cube(volume: np.ndarray, centre: tuple[int, int, int], side: int) -> list[Axes]:
    """Three slices of a volume through the voxel ``(x, y, z)``, with a cubic window outlined."""
    x, y, z = centre
    cuts = [
        (volume[z], (x, y), "x", "y", f"z = {z}"),
        (volume[:, y], (x, z), "x", "z", f"y = {y}"),
        (volume[:, :, x], (y, z), "y", "z", f"x = {x}"),
    ]
    axes, levels = panels(3), (float(volume.min()), float(np.quantile(volume, 0.999)))
    for ax, (cut, middle, across, down, title) in zip(axes, cuts, strict=True):
        image(cut, ax=ax, title=title, levels=levels)
        box(Box.around(middle, side, side), ax=ax, colour=ORANGE)
        ax.set(xlabel=f"{across} (voxels)", ylabel=f"{down} (voxels)")
    return axes


def against_truth(ax: Axes, longest: float) -> Axes:
    """Make a panel for estimated against true shifts, with the line on which they are equal."""
    ax.plot([0, longest], [0, longest], "--", color=GREY, linewidth=1, label="exact")
    ax.set(xlabel="true shift (px)", ylabel="estimated shift (px)")
    return ax
