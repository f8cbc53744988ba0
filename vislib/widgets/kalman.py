"""The views of chapter 14."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from vislib import plot
from vislib.data import Throw
from vislib.plot.style import halo
from vislib.tracking import (
    Gaussian,
    KalmanFilter,
    chi_square_gate,
    constant_acceleration,
    constant_velocity,
)
from vislib.widgets import Choice, Slider, Toggle, View

_VAGUE = 1e6  # The variance of whatever is unknown at the start.
_ROUNDING = 1 / 12  # The variance of a position that is rounded to whole pixels.
_MODELS = {"velocity": constant_velocity, "acceleration": constant_acceleration}


def noise_levels(states: np.ndarray, measurements: np.ndarray, *, q: float, r: float) -> View:
    """A constant-velocity filter on a cart, whose true noises are `q` and `r`."""

    def backdrop(axes: list[Axes]) -> None:
        plot.kalman.cart(states, measurements, axes)
        axes[0].plot([], [], color=plot.BLUE, label="filtered")
        plot.kalman.legend_above(axes[0])

    def draw(axes: list[Axes], process: float, measurement: float) -> str:
        filtered, _ = _follow_cart(measurements.tolist(), process, measurement)
        for k, ax in enumerate(axes):
            plot.kalman.band(filtered.mean[:, k], filtered.std[:, k], ax=ax)
        errors = filtered.mean[:, 0] - states[:, 0]
        inside = np.mean(np.abs(errors) <= 2 * filtered.std[:, 0])
        return (
            f"The position is out by {np.sqrt(np.mean(errors**2)):.2f} (root mean square), and the "
            f"filter claims {filtered.std[-1, 0]:.2f}. The truth is in its band {inside:.0%} of "
            "the time."
        )

    return View(
        draw,
        {
            "process": Slider("process q", q / 100, q * 100, q, log=True),
            "measurement": Slider("measurement r", r / 100, r * 100, r, log=True),
        },
        backdrop=backdrop,
        columns=2,
        caption="The sliders change what the filter assumes, and the data stay the same. The bands "
        "reach two standard deviations each way.",
    )


def gate(throw: Throw, measurements: np.ndarray) -> View:
    """Filters on a thrown ball, with the gate of one frame drawn round its prediction."""

    def draw(axes: list[Axes], frame: int, model: str, noise: float, share: float) -> str:
        size = 4 if model == "velocity" else 6
        kalman = KalmanFilter(
            np.zeros(size), [_VAGUE] * size, _MODELS[model](noise), [_ROUNDING] * 2, gate=share
        )
        path, accepted, d2 = [], [], []
        for z in measurements[: frame + 1]:
            kalman.predict()
            expected = kalman.expected_measurement()
            path.append(kalman.update(z).mean[:2])
            assert kalman.innovation is not None
            accepted.append(kalman.innovation.accepted)
            d2.append(kalman.innovation.squared_distance)
        limit = chi_square_gate(share)
        plot.image(throw.frames[frame], ax=axes[0], title=f"frame {frame}")
        plot.kalman.flight(np.array(path), measurements[: frame + 1], accepted, ax=axes[0])
        plot.kalman.ellipse(
            expected.mean,
            expected.covariance,
            ax=axes[0],
            squared_distance=limit,
            colour=plot.YELLOW,
            path_effects=halo(1.8),
        )
        axes[1].axhline(limit, color=plot.RED, linewidth=1)
        axes[1].plot(np.clip(d2, 1e-2, 1e6), ".", color=plot.BLUE)
        error = np.linalg.norm(path[-1] - throw.centres[frame])
        return (
            f"The gate's radius is {np.sqrt(limit) * expected.std[0]:.1f} px, and this match is "
            f"{'accepted' if accepted[-1] else 'refused'}. The filter is {error:.1f} px from the "
            "ball."
        )

    def backdrop(axes: list[Axes]) -> None:
        for hidden in np.flatnonzero(throw.visible < 1):
            axes[1].axvspan(hidden - 0.5, hidden + 0.5, color="0.9", linewidth=0)
        axes[1].set(yscale="log", xlim=(-1, len(measurements)), ylim=(5e-3, 2e6))
        axes[1].set(xlabel="frame", ylabel="squared distance $d^2$")
        axes[1].minorticks_off()

    return View(
        draw,
        {
            "frame": Slider("frame", 3, len(measurements) - 1, 21),
            "model": Choice("constant", tuple(_MODELS)),
            "noise": Slider("process q", 0.01, 10, 1, log=True),
            "share": Choice("gate passes", (0.5, 0.9, 0.99, 0.999), 0.999),
        },
        backdrop=backdrop,
        columns=2,
        widths=(5, 3),
        height=3.6,
        caption="Left: this frame's gate is the yellow ring. Dots were accepted and crosses "
        "refused. Right: matches above the red line are refused. The wall covers the ball in the "
        "grey frames.",
    )


def gap(states: np.ndarray, measurements: np.ndarray, *, q: float, r: float, start: int) -> View:
    """The filter and the smoother on a cart, with measurements missing from step `start`."""

    def backdrop(axes: list[Axes]) -> None:
        plot.kalman.cart(states, measurements[:start], axes)
        reach = 2 * np.ptp(states[:, 0])  # Room for the band to open.
        axes[0].set_ylim(states[:, 0].min() - reach, states[:, 0].max() + reach)
        axes[0].plot([], [], color=plot.BLUE, label="filtered")
        axes[0].plot([], [], color=plot.GREEN, label="smoothed")
        plot.kalman.legend_above(axes[0])

    def draw(axes: list[Axes], length: int, smooth: bool) -> str:
        end = start + length
        seen = [None if start <= t < end else z for t, z in enumerate(measurements)]
        filtered, smoothed = _follow_cart(seen, q, r)
        axes[0].plot(range(end, len(seen)), measurements[end:], ".", color=plot.ORANGE)
        for k, ax in enumerate(axes):
            ax.axvspan(start - 0.5, end - 0.5, color="black", alpha=0.07, linewidth=0)
            plot.kalman.band(filtered.mean[:, k], filtered.std[:, k], ax=ax)
            if smooth:
                plot.kalman.band(smoothed.mean[:, k], smoothed.std[:, k], ax=ax, colour=plot.GREEN)
        text = f"The filter's position is ±{filtered.std[end - 1, 0]:.1f} at the end of the gap."
        if smooth:
            worst = start + smoothed.std[start:end, 0].argmax()
            text += f" The smoother's worst there is ±{smoothed.std[worst, 0]:.1f}, at t = {worst}."
        return text

    return View(
        draw,
        {
            "length": Slider("gap (steps)", 1, len(measurements) - start - 8, 3),
            "smooth": Toggle("smooth"),
        },
        backdrop=backdrop,
        columns=2,
        caption="There are no measurements in the grey stretch. The bands reach two standard "
        "deviations each way, and each ± is one standard deviation.",
    )


def _follow_cart(seen: Sequence[float | None], q: float, r: float) -> tuple[Gaussian, Gaussian]:
    """The filtered and the smoothed belief at every step."""
    motion = constant_velocity(q, dimensions=1)
    kalman = KalmanFilter([0, 0], [_VAGUE * r**2] * 2, motion, r**2, record=True)
    beliefs = [kalman.step(z) for z in seen]
    means, covariances = [b.mean for b in beliefs], [b.covariance for b in beliefs]
    return Gaussian(np.array(means), np.array(covariances)), kalman.smooth()
