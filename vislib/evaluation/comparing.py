"""Comparing trackers on many sequences."""

import inspect
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, as_completed
from functools import partial
from itertools import chain
from reprlib import repr as brief
from typing import Any

from tqdm import tqdm

from vislib.arguments import whole_number
from vislib.evaluation.runs import Entry, Run, StillTracker, run_sequence
from vislib.evaluation.sequences import Sequence, as_sequences
from vislib.evaluation.summary import Evaluation
from vislib.tracking import METHODS
from vislib.tracking.protocol import TrackerFactory
from vislib.tracking.running import tracker_factory

BASELINE = "still"

Method = str | TrackerFactory
Methods = Method | Iterable[Method] | Mapping[str, Method]


def evaluate(
    sequences: Any,
    methods: Methods = tuple(METHODS),
    *,
    seeds: int = 1,
    restart: bool = False,
    baseline: bool = True,
    executor: Executor | None = None,
    progress: bool | None = None,
    clock: Callable[[], float] = time.perf_counter,
) -> Evaluation:
    """Start each tracker on each sequence's first true box, and score it against the rest.

    Parameters
    ----------
    sequences : folder, Sequence or Scene, or a list or mapping of them
        A folder, or a video beside its truth, is opened with `read_sequences`.
    methods : str or tracker class, or a list or mapping of them
        By default all of vislib's. Your own is built as ``Tracker(frame, box)``, and its
        ``update(frame)`` returns an `Estimate` or just a box. To set options, pass
        ``{"name": functools.partial(Tracker, option=value)}``.
    seeds : int
        A tracker that has an ``rng`` argument is run with ``rng=0, 1, …``, this many times.
    restart : bool
        Also count failures. In a second run, a tracker whose overlap falls to 0 is stopped, and
        given the true box five frames later. AUC and precision always come from the single pass.
    baseline : bool
        Add ``"still"``, a box that never moves.
    executor : concurrent.futures.Executor, optional
        Shares out the sequences: a process pool, or Dask's ``client.get_executor(pure=False)``.
        Its workers must be able to unpickle your trackers and to read the files.
    progress : bool, optional
        Show a progress bar. By default it shows on a terminal.
    clock : callable
        What times the trackers, such as `time.process_time` on a busy machine.

    Raises
    ------
    OSError, ValueError
        Naming the sequence, if it breaks part-way or has not one true box a frame. A mean over
        what was left would look like any other, so a note on the error has only the single
        scores of the sequences that were finished.

    Examples
    --------
    >>> import vislib as vl
    >>> result = evaluate(vl.data.moving_target(frames=30), "mean-shift")
    >>> result.ranking()
    ['mean-shift', 'still']
    """
    chosen, trackers = as_sequences(sequences), as_trackers(methods)
    seeds = whole_number(seeds, "seeds", at_least=1)
    if executor is not None and not isinstance(executor, Executor):
        raise ValueError(
            f"executor is a {type(executor).__name__}; give a concurrent.futures executor, "
            "such as a Dask client's get_executor(pure=False)"
        )
    if baseline:
        trackers.setdefault(BASELINE, StillTracker)
    entries = [
        Entry(name, seeded, seed, restarting)
        for name, build in trackers.items()
        for seed, seeded in enumerate(_seeded(build, seeds))
        for restarting in ((False, True) if restart else (False,))
    ]
    job = partial(run_sequence, entries=entries, clock=clock)
    done: dict[str, list[Run]] = {}
    total = sum(len(sequence.truth) for sequence in chosen)
    results = map(job, chosen) if executor is None else _share_out(job, chosen, executor)
    try:
        with progress_bar(total, "frame", progress) as bar:
            for found in results:
                done[found[0].sequence] = found
                bar.update(len(found[0].boxes))
    except BaseException as error:
        if done:
            table = Evaluation.of(chain(*done.values())).table(by_sequence=True)
            without_mean = table.rpartition("\n")[0]
            error.add_note(f"Success AUC of the sequences that were finished:\n{without_mean}")
        raise
    return Evaluation.of(run for sequence in chosen for run in done[sequence.name])


def progress_bar(total: int, unit: str, shown: bool | None) -> tqdm:
    """A bar on standard error. If `shown` is None, it appears on a terminal only."""
    return tqdm(total=total, unit=unit, disable=None if shown is None else not shown)


def _share_out(
    job: Callable[[Sequence], list[Run]], sequences: list[Sequence], executor: Executor
) -> Iterator[list[Run]]:
    # The longest go first, so that no worker is left with one at the end.
    longest_first = sorted(sequences, key=lambda sequence: -len(sequence.truth))
    futures = [executor.submit(job, sequence) for sequence in longest_first]
    try:
        for future in as_completed(futures):
            yield future.result()
    finally:
        for future in futures:
            future.cancel()


def as_trackers(methods: Any) -> dict[str, TrackerFactory]:
    """One tracker, a list or a mapping, as a mapping from name to what builds the tracker."""
    if isinstance(methods, Mapping):
        named = [(str(name), method) for name, method in methods.items()]
    else:
        single = isinstance(methods, str) or not isinstance(methods, Iterable)
        named = [(_name(method), method) for method in ([methods] if single else methods)]
    names = [name for name, _ in named]
    if not names or len(set(names)) < len(names):
        raise ValueError(
            f"methods are {brief(names)}; give one or more, with different names or as a mapping"
        )
    return {name: StillTracker if m == BASELINE else tracker_factory(m) for name, m in named}


def _name(method: Any) -> str:
    return str(getattr(getattr(method, "func", method), "__name__", method))


def _seeded(build: TrackerFactory, seeds: int) -> list[TrackerFactory]:
    if seeds == 1 or "rng" not in inspect.signature(build).parameters:
        return [build]
    return [partial(build, rng=seed) for seed in range(seeds)]
