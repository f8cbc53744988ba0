"""The shared figures and clips, beside bare Matplotlib and OpenCV.

Each chapter's own figures are built from these, and are timed in its run by `benchmarks.waiting`.
"""

from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from matplotlib import pyplot
from matplotlib.patches import Rectangle

import vislib as vl
from benchmarks.speed.files import SIZES, close, opencv_write, picture
from benchmarks.timing import Case
from vislib.plot.figures import render
from vislib.plot.style import DPI

BOX = (30, 20, 60, 50)


def ours(draw: Callable) -> np.ndarray:
    """What `vl.plot.show` does in a notebook, short of the encoding."""
    draw()
    return render(pyplot.gcf())


def bare(draw: Callable, size: tuple[float, float], columns: int = 1) -> np.ndarray:
    """Jupyter's inline figures are cropped to fit, which draws them twice."""
    figure, axes = pyplot.subplots(1, columns, figsize=size, dpi=DPI, layout="constrained")
    draw(axes)
    figure.draw_without_rendering()
    figure.canvas.draw()
    pixels = np.asarray(figure.canvas.buffer_rgba())
    pyplot.close(figure)
    return pixels


def as_much_ink(a: np.ndarray, b: np.ndarray) -> bool:
    return 0.5 < (255 - a[..., :3]).sum() / (255 - b[..., :3]).sum() < 2


def figures() -> Iterator[Case]:
    scene = vl.data.moving_target()
    track, frame = vl.track(scene.frames, scene.boxes[0]), scene.frames[0]
    small = frame[:5, :6, 0]

    def bare_marks(ax, pixels, where):
        ax.imshow(pixels)
        ax.add_artist(Rectangle(BOX[:2], *BOX[2:], fill=False))
        ax.plot(*where.T, "o")

    def bare_values(ax):
        ax.imshow(small, cmap="gray")
        for (i, j), value in np.ndenumerate(small):
            ax.text(j, i, str(value))

    def bare_timeline(axes):
        axes[0].plot(track.times, track.centres)
        axes[1].plot(track.times, track.confidence)

    def bare_strip(axes):
        for ax, index in zip(axes, (0, 19, 39, 59), strict=True):
            bare_marks(ax, scene.frames[index], np.empty((0, 2)))

    one = 6.4, 3.8
    jobs = {
        "pixel_values": (partial(vl.plot.pixel_values, small), bare_values, one),
        "timeline": (partial(vl.plot.timeline, track), bare_timeline, (9, 2.8), 2),
        "filmstrip": (partial(vl.plot.filmstrip, scene.frames, track), bare_strip, (9, 2.8), 4),
        "trajectory": (
            lambda: vl.plot.trajectory(track, ax=vl.plot.image(frame)),
            partial(bare_marks, pixels=frame, where=track.centres),
            one,
        ),
    }
    for size in SIZES[1:]:
        pixels = picture(size)
        where = vl.image.find_corners(pixels, count=100)
        jobs[f"image, box and points {size}"] = (
            lambda p=pixels, w=where: vl.plot.points(w, ax=vl.plot.box(BOX, ax=vl.plot.image(p))),
            partial(bare_marks, pixels=pixels, where=where),
            one,
        )
        jobs[f"heatmap {size}"] = (
            partial(vl.plot.heatmap, pixels[..., 0]),
            lambda ax, p=pixels: ax.imshow(p[..., 0]),
            one,
        )
    for name, (draw, *plain) in jobs.items():
        calls = partial(ours, draw), partial(bare, *plain)
        yield Case("plot, figures", name, "Matplotlib", *calls, as_much_ink)


def opencv_annotate(frame: np.ndarray) -> np.ndarray:
    drawn = cv2.rectangle(frame.copy(), BOX, (86, 180, 233), 2)
    return cv2.putText(drawn, "fused", (6, 16), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (86, 180, 233))


def play(frames: list[np.ndarray]) -> str:
    with redirect_stdout(StringIO()) as shown:
        vl.plot.play(frames, np.tile(BOX, (len(frames), 1)))
    return shown.getvalue()


def opencv_play(frames: list[np.ndarray]) -> bytes:
    small = [
        opencv_annotate(cv2.resize(f, (480, 360), interpolation=cv2.INTER_AREA)) for f in frames
    ]
    with TemporaryDirectory() as folder:
        return b64encode(opencv_write(Path(folder) / "clip.mp4", small).read_bytes())


def cases() -> Iterator[Case]:
    pyplot.switch_backend("agg")
    yield from figures()
    for size in SIZES:
        frame = picture(size)
        ours = partial(vl.plot.annotate, frame, [("fused", BOX, False, vl.plot.SKY)])
        theirs = partial(opencv_annotate, frame)
        yield Case("plot.annotate", f"{size}", "rectangle, putText", ours, theirs, close(8))
    frames = list(vl.data.clip()[:40])
    yield Case(
        "plot.play",
        "40 frames",
        "VideoWriter (MPEG-4, which browsers do not play)",
        partial(play, frames),
        partial(opencv_play, frames),
        lambda shown, _: "data:video/mp4" in shown and "40 frames" in shown,
    )
