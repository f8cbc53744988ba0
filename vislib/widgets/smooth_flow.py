"""Views of smooth flow: motion spreading from edges, and penalties at a motion boundary."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes

from vislib import plot
from vislib.flow import endpoint_error
from vislib.plot import smooth_flow as figures
from vislib.widgets.controls import Choice, Control, Slider, Toggle
from vislib.widgets.view import View

type Solver = Callable[..., np.ndarray]


def filling_in(solve: Solver, picture: np.ndarray, motion: tuple[float, float]) -> View:
    """``solve(alpha, iterations)`` finds the flow of a `picture` that moves as a whole."""
    longest, middle = float(np.hypot(*motion)) or 1.0, len(picture) // 2

    def backdrop(axes: list[Axes]) -> None:
        plot.image(picture, ax=axes[0], title="first frame and flow", levels=(0, 255))
        for component, colour, name in zip(motion, plot.PALETTE, ("$v_x$", "$v_y$"), strict=False):
            axes[2].axhline(component, color=colour, linestyle="--", linewidth=1, label=name)
        lowest = min(0.0, *motion) - 0.1 * longest
        axes[2].set(xlim=(0, picture.shape[1] - 1), ylim=(lowest, 1.25 * longest))
        axes[2].set(xlabel="x (px)", ylabel="px", title="middle row (dashed: truth)")
        axes[2].legend(frameon=False, ncols=2, loc="upper center", borderpad=0)

    def draw(axes: list[Axes], alpha: float, iterations: int) -> str:
        v = solve(alpha, iterations)
        plot.flow.arrows(v, ax=axes[0], step=6, magnify=5.5 / longest)
        plot.flow.colours(v, ax=axes[1], title="flow", longest=longest, key=False)
        axes[2].plot(v[middle])
        v_x, v_y = v[middle, picture.shape[1] // 2]
        error = endpoint_error(v, motion).mean()
        return f"({v_x:z.2f}, {v_y:z.2f}) at the centre; mean end-point error {error:.2f} px"

    controls: dict[str, Control] = {
        "iterations": Slider("iterations", 1, 5000, 1, step=1, log=True),
        "alpha": Slider("smoothness α", 10, 100_000, 100, log=True),
    }
    caption = f"The true motion is {motion}. Arrows are magnified, and white is still."
    return View(draw, controls, backdrop=backdrop, columns=3, height=3.0, caption=caption)


def boundary(solve: Solver, truth: np.ndarray, penalties: Sequence[str]) -> View:
    """``solve(alpha, on_data, on_links, specks)`` finds a flow, given two penalties' names."""
    middle = len(truth) // 2

    def backdrop(axes: list[Axes]) -> None:
        figures.rightward(truth, ax=axes[0])
        axes[1].plot(truth[middle, :, 0], "--", color="black", linewidth=1)
        axes[1].set(xlim=(0, truth.shape[1] - 1), ylim=(-1, 1), xlabel="x (px)")
        axes[1].set(ylabel="$v_x$ (px)", title="middle row (dashed: truth)")

    def draw(axes: list[Axes], alpha: float, on_data: str, on_links: str, specks: bool) -> str:
        v = solve(alpha, on_data, on_links, specks)
        figures.rightward(v, ax=axes[0], title="flow", key=False)
        axes[1].plot(v[middle, :, 0])
        return f"mean end-point error {endpoint_error(v, truth).mean():.3f} px"

    controls: dict[str, Control] = {
        "on_links": Choice("penalty on links", penalties),
        "on_data": Choice("penalty on data", penalties),
        "alpha": Slider("smoothness α", 10, 10_000, 1000, log=True),
        "specks": Toggle("specks in frame 2"),
    }
    caption = "The disc moves right, and its background left."
    return View(draw, controls, backdrop=backdrop, columns=2, height=3.1, caption=caption)
