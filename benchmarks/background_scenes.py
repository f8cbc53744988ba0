"""Rendered views from a fixed camera, with exact masks and one kind of trouble each."""

import numpy as np
import skimage.data
from scipy import ndimage

TROUBLES = (
    "none", "ghost", "stop", "shadow", "noise", "dusk", "switch", "lamp", "waves",
    "backlit", "small",
)  # fmt: skip
DESIGN, HELD_OUT = ("coffee", "brick"), ("chelsea", "rocket", "gravel", "astronaut")
HEIGHT, WIDTH, LENGTH = 120, 160, 130


def scene(trouble: str, backdrop: str = "coffee", seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """uint8 frames in which three ovals cross one of scikit-image's pictures, and their masks."""
    rng = np.random.default_rng(seed)
    view = np.atleast_3d(getattr(skimage.data, backdrop)())[: 2 * HEIGHT : 2, : 2 * WIDTH : 2]
    view = 20 + 0.7 * view if trouble != "backlit" else np.full((HEIGHT, WIDTH, 1), 200.0)
    y, x = np.indices((HEIGHT, WIDTH))
    channels = view.shape[2]
    radii = rng.uniform((7, 11), (12, 17), (3, 2)) / (4 if trouble == "small" else 1)
    speeds, colours = rng.uniform(1.2, 2.2, 3), rng.uniform(0, 255, (3, 2, channels))
    starts = rng.uniform(30, 90, 3) if trouble == "ghost" else rng.uniform(-40, -20, 3)
    if trouble == "backlit":  # Plain and grey, just like shadows.
        colours[:] = rng.uniform(120, 170, (3, 1, 1))
    sway = ndimage.gaussian_filter(rng.normal(0, 30, (LENGTH, 40, WIDTH)), (1.5, 3, 3))

    frames, truth = [], np.zeros((LENGTH, HEIGHT, WIDTH), bool)
    for t in range(LENGTH):
        frame = view.copy()
        if trouble == "waves":
            frame[:40] += 25 * sway[t, ..., None]
        travel = min(t, 55) if trouble == "stop" else t
        for i, (a, b) in enumerate(radii):
            u, v = x - ((starts[i] + speeds[i] * travel + 40) % 220 - 40), y - (22 + 38 * i)
            if trouble == "shadow":
                shade = np.hypot((u - 1.6 * a) / (1.5 * a), (v - 0.5 * b) / (0.5 * b)) < 1
                frame *= 1 - 0.35 * ndimage.gaussian_filter(shade * 1.0, 2)[..., None]
            body = np.hypot(u / a, v / b) < 1
            frame[body] = colours[i, (v[body] // 6) % 2]
            truth[t] |= body
        frame *= {
            "dusk": 1 - 0.6 * t / LENGTH,
            "switch": 0.55 if t > 70 else 1,
            "lamp": 1 + 0.4 * (t > 70) * np.exp(-((x - 50) ** 2 + (y - 50) ** 2) / 3000)[..., None],
        }.get(trouble, 1)
        frame += rng.normal(0, 12 if trouble == "noise" else 2, frame.shape)
        frames.append(frame.round().clip(0, 255).astype(np.uint8).squeeze())
    return np.array(frames), truth
