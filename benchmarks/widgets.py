"""Time from moving a control to new pixels, in JupyterLab in Chromium.

python -m benchmarks.widgets           # a View against interact with inline Matplotlib
python -m benchmarks.widgets --course  # also every control of every chapter
"""

import argparse
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import nbformat
from playwright.sync_api import Locator

from tools.browser import Lab, jupyter_lab

NOTEBOOKS = Path(__file__).parent.parent / "notebooks"
SAME_VIEW = [
    """
import ipywidgets, vislib as vl
from matplotlib import pyplot
from vislib.widgets import Slider, View
colour, grey = vl.data.photo("astronaut"), vl.data.photo("camera")
def draw(axes, gain):
    vl.plot.image(colour, ax=axes[0], title=f"gain {gain}")
    vl.plot.heatmap(grey * (gain / 50), ax=axes[1], levels=(0, 255))
View(draw, {"gain": Slider("gain", 1, 99, 50)}, columns=2, height=4.5)
""",
    """
@ipywidgets.interact(gain=(1, 99))
def inline(gain=50):
    draw(vl.plot.panels(2, height=4.5), gain)
    pyplot.show()
""",
]
# The clock runs from the last input event until the new picture has been decoded and painted.
_START_CLOCK = """view => {
  window.timing = new Promise(resolve => {
    const events = ['keydown', 'pointerup', 'input'], abort = new AbortController();
    let started = performance.now();
    const options = {capture: true, signal: abort.signal};
    for (const name of events) addEventListener(name, () => started = performance.now(), options);
    view.addEventListener('load', async event => {
      abort.abort();
      await event.target.decode().catch(() => {});
      requestAnimationFrame(() => resolve(performance.now() - started));
    }, options);
    setTimeout(() => { abort.abort(); resolve(null) }, 4000);
  });
}"""


def milliseconds(view: Locator, action: Callable[[], object]) -> float | None:
    """None if the action left the picture as it was."""
    view.evaluate(_START_CLOCK)
    action()
    elapsed = view.page.evaluate("window.timing")
    view.page.wait_for_timeout(150)
    return elapsed


def moves(view: Locator, count: int) -> Iterator[tuple[str, list[Callable]]]:
    """Each control's label, and a few actions that move it."""
    for slider in view.locator(".widget-slider").all():
        handle = slider.locator(".noUi-handle")
        low, now, high = (
            float(handle.get_attribute(f"aria-value{k}")) for k in ("min", "now", "max")
        )
        key = "ArrowRight" if high - now > now - low else "ArrowLeft"
        back = "ArrowLeft" if key == "ArrowRight" else "ArrowRight"
        keys = [key] * (count // 2) + [back] * (count // 2)
        yield slider.locator("label").inner_text(), [lambda h=handle, k=k: h.press(k) for k in keys]
    for row in view.locator(".widget-toggle-buttons").all():
        buttons = [*row.locator("button:not(.mod-active)").all()[:1]] * 2
        yield row.locator("label").inner_text(), [button.click for button in buttons]
    for menu in view.locator(".widget-dropdown").all():
        select = menu.locator("select")
        first = select.evaluate("e => e.selectedIndex")
        order = (first + 1) % select.locator("option").count(), first
        yield (
            menu.locator("label").inner_text(),
            [lambda s=select, i=i: s.select_option(index=i) for i in order],
        )
    for box in view.locator(".widget-checkbox").all():
        yield box.inner_text().strip(), [box.locator("input").click] * 2
    for zone in view.locator(".vl-zone").all():
        places = [(0.4, 0.45), (0.55, 0.5), (0.5, 0.35)]
        yield "drag", [lambda z=zone, p=p: _click(z, p) for p in places]


def _click(zone: Locator, place: tuple[float, float]) -> None:
    area = zone.bounding_box()
    zone.click(position={"x": place[0] * area["width"], "y": place[1] * area["height"]})


def against_interact(lab: Lab) -> None:
    lab.open("same_view.ipynb")
    lab.run_all()
    lab.page.locator(".widget-interact img").wait_for()
    views = [lab.page.locator(".vl-view"), lab.page.locator(".widget-interact")]
    steps = [next(moves(view, 40))[1] for view in views]
    times = [
        [milliseconds(*pair) for pair in zip(views, turn, strict=True)]
        for turn in zip(*steps, strict=True)
    ]
    ours, theirs = (median(column) for column in zip(*times, strict=True))
    print(f"View {ours:.0f} ms, interact {theirs:.0f} ms: {theirs / ours:.1f}× as fast")


def whole_course(lab: Lab, names: list[str]) -> None:
    medians = []
    for name in names:
        lab.open(name)
        lab.run_all()
        for number, view in enumerate(lab.page.locator(".vl-view").all(), 1):
            for label, actions in moves(view, 4):
                times = [t for action in actions if (t := milliseconds(view, action))]
                if not times:  # Small steps did not change the picture, so try a slider's ends.
                    handle = view.locator(".widget-slider", has_text=label).locator(".noUi-handle")
                    leaps = [partial(handle.press, key) for key in ["End", "Home"] * handle.count()]
                    times = [t for leap in leaps if (t := milliseconds(view, leap))]
                medians += [median(times)] if times else []
                found = (
                    f"{median(times):5.0f} ms, at worst {max(times):.0f}" if times else "no change"
                )
                print(f"{name[:2]} view {number} {label:<24} {found}", flush=True)
        lab.command("notebook:shutdown-kernel")
    slow = sum(time > 80 for time in medians)
    print(
        f"{len(medians)} controls: median {median(medians):.0f} ms, {slow} over 80 ms, "
        f"slowest {max(medians):.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--course", nargs="?", const="[01][0-9]", help="a pattern such as 04")
    pattern = parser.parse_args().course
    chapters = sorted(NOTEBOOKS.glob(f"{pattern}_*.ipynb")) if pattern else []
    with TemporaryDirectory() as folder:
        for chapter in chapters:
            shutil.copy(chapter, folder)
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, SAME_VIEW)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, Path(folder) / "same_view.ipynb")
        with jupyter_lab(Path(folder), height=1600) as lab:
            against_interact(lab)
            if chapters:
                whole_course(lab, [chapter.name for chapter in chapters])


if __name__ == "__main__":
    main()
