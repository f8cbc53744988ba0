"""The failure laboratory: turn up one kind of trouble at a time until each tracker breaks."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from functools import cache
from itertools import cycle, islice
from typing import Any

import numpy as np

from vislib.arguments import one_of, whole_number
from vislib.data.scenes import Scene, moving_target
from vislib.evaluation.comparing import Methods, as_trackers, evaluate, progress_bar
from vislib.evaluation.runs import Run
from vislib.result import Result
from vislib.tracking import METHODS
from vislib.tracking.protocol import TrackerFactory
from vislib.tracking.running import tracker_factory

# Keywords of `vislib.data.moving_target`, each with settings from its default to very hard.
DIALS: dict[str, tuple[float, ...]] = {
    "speed": (3, 25, 50, 90),
    "occlusion": (0, 6, 18, 26),
    "light": (1, 0.3, 0.1, 0.02),
    "scale": (1, 1.5, 2.5, 4.5),
    "distractors": (0, 2, 6, 12),
    "noise": (0, 50, 100, 200),
    "stretch": (1, 1.5, 4, 6),
    "turn": (0, 45, 180, 540),
    "bend": (0, 0.1, 0.2, 0.4),
    "cover": (0, 6, 12, 20),
    "twins": (0, 1, 2, 4),
}
# Each target that the laboratory uses, in turn, and its backdrop.
STAGES = {
    "oval": "rocket",
    "grey": "gravel",
    "ring": "cat",
    "small": "coffee",
    "camouflaged": "tissue",
    "thin": "stars",
    "plain": "coins",
}
BROKEN = 0.5


class Laboratory(Result):
    """How each tracker did at each setting of each dial.

    Attributes
    ----------
    dials : dict
        From each dial's name to its settings.
    overlaps : dict
        ``overlaps[dial][method]`` has one `final_overlap` a setting, averaged over the scenes.
    """

    dials: dict[str, tuple[float, ...]]
    overlaps: dict[str, dict[str, np.ndarray]]

    def breaks_at(self, method: str, dial: str) -> float | None:
        """The first setting at which the final overlap is below a half, or None if none is."""
        found = self.overlaps[one_of(dial, "dial", self.dials)]
        broken = found[one_of(method, "method", found)] < BROKEN
        return self.dials[dial][broken.argmax()] if broken.any() else None

    def _summaries(self) -> dict[str, str]:
        methods = len(next(iter(self.overlaps.values())))
        return {"dials": ", ".join(self.dials), "overlaps": f"<{methods} trackers on each dial>"}


def final_overlap(run: Run) -> float:
    """The mean overlap on the last quarter of the scored frames, once the trouble has happened."""
    scored = run.overlaps[~np.isnan(run.overlaps)]
    return float(scored[3 * len(scored) // 4 :].mean())


def staged_scenes(count: int = len(STAGES), **dials: Any) -> dict[str, Scene]:
    """Scenes that share the `dials` of `vislib.data.moving_target`, and differ in all else.

    >>> list(staged_scenes(9, frames=2))[-3:]
    ['plain', 'oval 2', 'grey 2']
    """
    scenes = {}
    for i, target in enumerate(islice(cycle(STAGES), whole_number(count, "count", at_least=1))):
        name = target if i < len(STAGES) else f"{target} {i // len(STAGES) + 1}"
        scenes[name] = moving_target(target=target, backdrop=STAGES[target], rng=i, **dials)
    return scenes


def with_textbook_versions(methods: Iterable[str] = tuple(METHODS)) -> dict[str, TrackerFactory]:
    """These trackers by name. Each that has a ``textbook`` version comes just after that version.

    >>> list(with_textbook_versions(["mean-shift"]))
    ['textbook mean-shift', 'mean-shift']
    """
    trackers = {}
    for method in methods:
        build = tracker_factory(method)
        if hasattr(build, "textbook"):
            trackers[f"textbook {method}"] = build.textbook
        trackers[method] = build
    return trackers


def failure_laboratory(
    methods: Methods = tuple(METHODS),
    dials: Mapping[str, Iterable[float]] = DIALS,
    *,
    scenes: int = len(STAGES),
    executor: Executor | None = None,
    progress: bool | None = None,
) -> Laboratory:
    """Run trackers on rendered scenes of 60 frames, moving one dial while the rest stay easy.

    Parameters
    ----------
    methods, executor, progress
        As for `evaluate`.
    dials : mapping
        From a keyword of `vislib.data.moving_target` to its settings, the easiest first.
    scenes : int
        How many scenes to average at each setting. Each has another path, and the next of `STAGES`.

    Examples
    --------
    >>> failure_laboratory("still", {"speed": [0, 2]}, scenes=1).breaks_at("still", "speed")
    2
    """
    trackers, count = as_trackers(methods), whole_number(scenes, "scenes", at_least=1)
    settings = _as_dials(dials)

    @cache  # The easy scene is the first setting of every dial.
    def measure(**trouble: Any) -> list[float]:
        rendered = list(staged_scenes(count, **trouble).values())
        runs = evaluate(rendered, trackers, baseline=False, executor=executor, progress=False).runs
        return [sum(final_overlap(r) for r in runs if r.method == m) / count for m in trackers]

    overlaps = {}
    with progress_bar(sum(map(len, settings.values())), "setting", progress) as bar:
        for dial, values in settings.items():
            columns = []
            for value in values:
                columns.append(measure() if value == DIALS[dial][0] else measure(**{dial: value}))
                bar.update()
            overlaps[dial] = dict(zip(trackers, np.transpose(columns), strict=True))
    return Laboratory(settings, overlaps)


def _as_dials(dials: object) -> dict[str, tuple[float, ...]]:
    if isinstance(dials, Mapping) and all(map(np.iterable, dials.values())):
        settings = {one_of(dial, "a dial", DIALS): tuple(dials[dial]) for dial in dials}
        if settings and all(settings.values()):
            return settings
    raise ValueError(f"dials is {dials!r}; give settings by name, such as {{'speed': [4, 8, 16]}}")
