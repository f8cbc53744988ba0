"""Smooth flow: its springs, one Jacobi step, its three loops, and its penalties."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from vislib.plot import diagrams
from vislib.plot.figures import panels
from vislib.plot.pictures import heatmap, points
from vislib.plot.style import BLUE, GREEN, GREY, ORANGE

type Curve = Callable[[np.ndarray], np.ndarray]


def springs(motions: np.ndarray, measured: Mapping[int, float]) -> Axes:
    """A row's motions as beads on rails, tied to each other and to what some pixels measured."""
    ax = panels(height=3.0)
    ax.set(xlim=(-0.6, len(motions) - 0.4), xlabel="pixel $x$", ylabel="motion $v$ (px)")
    ax.set_xticks(range(len(motions)))
    ax.grid(axis="x", color="0.85")
    beads, anchors = np.array([*enumerate(motions)]), np.array([*measured.items()])
    low, high = min(*motions, *anchors[:, 1]), max(*motions, *anchors[:, 1])
    ax.set_ylim(low - 0.1, high + 0.1)
    # Coils are drawn in inches, so that they keep their shape at any slope.
    inches = np.array([5.6 / np.ptp(ax.get_xlim()), 2.4 / np.ptp(ax.get_ylim())])
    links = [_coil(*ends, inches) for ends in pairwise(beads)]
    ties = [_coil(beads[x], np.array([x, v]), inches) for x, v in measured.items()]
    ax.plot(*np.vstack(links).T, color=BLUE, label="smoothness term")
    ax.plot(*np.vstack(ties).T, color=ORANGE, label="data term")
    points(anchors, ax=ax, marker="s", markersize=8, label="measured")
    points(beads, ax=ax, colour=BLUE, markersize=9)
    ax.legend(frameon=False, loc="upper left")
    return ax


def _coil(start: np.ndarray, end: np.ndarray, inches: np.ndarray) -> np.ndarray:
    """A zigzag between two points, and a NaN that lifts the pen after it."""
    dx, dy = (end - start) * inches
    across = 0.06 * np.array([-dy, dx]) / (np.hypot(dx, dy) or 1) / inches
    swings = np.array([0, 0, 0, 1, -1, 1, -1, 1, -1, 0, 0, 0, np.nan])
    return start + np.outer(np.arange(13) / 11, end - start) + np.outer(swings, across)


def jacobi_step() -> list[Axes]:
    """A diagram of one step: average the neighbours, then move towards the constraint line."""
    grid, plane = panels(2, height=2.9, widths=(2, 3))
    diagrams.sheet((-1.6, 1.6), (-1.5, 1.5), ax=grid).set(aspect="equal", title="1. average")
    diagrams.block(r"$\bar{\mathbf{v}}$", (0, 0), (0.66, 0.66), ax=grid)
    for side in np.array([(1, 0), (0, 1), (-1, 0), (0, -1)]):
        diagrams.block(r"$\mathbf{v}_j$", 1.1 * side, (0.66, 0.66), ax=grid, colour=GREY)
        diagrams.link(0.77 * side, 0.33 * side, ax=grid)

    diagrams.sheet((-0.6, 8), (-0.6, 4.4), ax=plane).set(aspect="equal", title="2. correct")
    diagrams.link((0, 0), (7.4, 0), ax=plane)
    diagrams.link((0, 0), (0, 4.1), ax=plane)
    mean, new, foot = np.array([(1.6, 0.8), (3.0, 2.2), (3.6, 2.8)])
    plane.plot([2.3, 6.1], [4.1, 0.3], color=ORANGE, linewidth=2)
    plane.plot(*np.transpose([new, foot]), ":", color=GREY)
    diagrams.link(mean, new - 0.07, ax=plane)
    points(mean, ax=plane, colour=BLUE, markersize=8)
    points(new, ax=plane, colour=GREEN, markersize=8)
    for text, at in [
        ("$v_x$", (7.7, 0)),
        ("$v_y$", (-0.35, 4.0)),
        (r"$\bar{\mathbf{v}}$", (1.25, 0.65)),
        (r"new $\mathbf{v}$", (2.35, 2.45)),
        (r"along $\nabla I$", (3.1, 1.3)),
        ("constraint line\n" r"$\nabla I \cdot \mathbf{v} + I_t = 0$", (6.0, 2.1)),
    ]:
        diagrams.label(text, at, ax=plane)
    return [grid, plane]


def loops() -> Axes:
    """A diagram of the loops of a variational method, one inside another."""
    ax = diagrams.sheet((-0.5, 3.5), (-2.3, 0.55), ax=panels(height=2.5))
    steps = [
        ("enlarge and\ndouble the field", GREY),
        ("warp and\nlinearise", ORANGE),
        ("set the\nweights", GREEN),
        ("sweep over\nthe pixels", BLUE),
    ]
    blocks = diagrams.chain(steps, ax=ax)
    for x, depth, exit_at, text in [
        (2, -1.0, 2.8, "reweight"),
        (1, -1.6, 3.0, "warp again"),
        (0, -2.2, 3.2, "next finer level"),
    ]:
        leave = (exit_at, blocks[-1].bottom[1])
        diagrams.link(leave, (exit_at, depth), (x, depth), blocks[x].bottom, ax=ax)
        diagrams.label(text, (x + 0.08, depth + 0.18), ax=ax, align="left")
    return ax


def penalties(named: Mapping[str, tuple[Curve, Curve]]) -> list[Axes]:
    """Each ``(penalty, weight)``, and the pull that is half of the penalty's slope, for ε = 1."""
    axes, s = panels(3, height=2.6), np.linspace(-6, 6, 241)
    for name, (penalty, weight) in named.items():
        for ax, values in zip(axes, (penalty(s), s * weight(s), weight(s)), strict=True):
            ax.plot(s, values, label=name)
    titles = r"penalty $\rho(s)$", r"pull $\rho'(s) / 2$", r"weight $\rho'(s) / 2s$"
    for ax, title, limits in zip(axes, titles, [(0, 12), (-2, 2), (0, 1.1)], strict=True):
        ax.set(xlabel=r"$s$, with $\varepsilon = 1$", title=title, ylim=limits)
    axes[1].legend(frameon=False, fontsize=9, loc="upper left", handlelength=1)
    return axes


def rightward(
    field: np.ndarray, *, ax: Axes | None = None, title: str = "", key: bool = True
) -> Axes:
    """A field's v_x, for motions of under a pixel."""
    label = "$v_x$ (px)" if key else None
    return heatmap(field[..., 0], ax=ax, title=title, levels=(-1, 1), cmap="RdBu_r", label=label)


def counts(sides: Sequence[int], named: Mapping[str, ArrayLike]) -> Axes:
    """How many sweeps each solver needs against the width of a gap, on logarithmic axes."""
    ax = panels(height=3.0)
    for name, sweeps in named.items():
        ax.loglog(sides, sweeps, "o-", label=name)
    ax.set(xlabel="side of the square (px)", ylabel="sweeps")
    ax.set_xticks(sides, map(str, sides))
    ax.set_yticks([10, 100, 1000], ["10", "100", "1000"])
    ax.minorticks_off()
    ax.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    return ax
