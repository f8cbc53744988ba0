"""Accuracy, reports of loss and speed of the trackers, on folders of OTB or VOT sequences.

    python -m benchmarks.tracking_accuracy FOLDER... --methods fused "fused:option=False"

Each sequence is run three times: forwards, backwards from the last frame that shows the target, and
forwards from the middle one. A score is the mean over runs, and ± its standard error over
sequences. The lead is a method's AUC less the first method's, paired by sequence.
"""

import argparse
import csv
from ast import literal_eval
from collections import defaultdict
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from benchmarks.opencv_trackers import PEERS
from benchmarks.tracking_runs import measure
from vislib.cli.workers import workers
from vislib.evaluation import BASELINE, Evaluation, Run, Sequence, StillTracker, success_auc
from vislib.evaluation.sequences import as_sequences
from vislib.tracking import METHODS
from vislib.tracking.running import tracker_factory

# Held out from design. Their single scores are never shown, so that nothing is fitted to them.
VALIDATION = frozenset({
    "BlurOwl", "dtb_Animal3", "dtb_Surfing06", "tlp_CarChase2", "uav_bike1", "uav_car10",
    "uav_group2_2", "uav_truck4_1", "uavdt_S0310", "uavdt_S1606", "vot14_ball", "vot_traffic",
})  # fmt: skip


def with_options(method: str) -> Any:
    """``"particle:count=200,rng=1"`` as something that builds that tracker."""
    name, _, settings = method.partition(":")
    if others := {**PEERS, BASELINE: StillTracker}.get(name):
        if settings:
            raise ValueError(f"{name} takes no options; leave out {settings}")
        return others
    pairs = (setting.split("=") for setting in settings.split(",") if setting)
    try:
        options = {key.strip(): literal_eval(value) for key, value in pairs}
    except (ValueError, SyntaxError) as error:
        raise ValueError(f"{method} is not NAME:option=value,… with Python values") from error
    return partial(tracker_factory(name), **options)


def chosen_sequences(options: argparse.Namespace) -> list[Sequence]:
    """The validation sequences of the folders, or the others."""
    found = [
        sequence
        for sequence in as_sequences(options.folders)
        if (sequence.name.rpartition("/")[2] in VALIDATION) == options.validation
    ]
    kind = "validation" if options.validation else "design"
    if unknown := set(options.sequences or ()) - {sequence.name for sequence in found}:
        raise ValueError(f"the folders have no {kind} sequence {', '.join(sorted(unknown))}")
    if options.validation and len(found) != len(VALIDATION):
        raise ValueError(f"the folders hold {len(found)} of {len(VALIDATION)} validation sequences")
    if not found:
        raise ValueError("the folders hold only validation sequences; add --validation")
    return [s for s in found if not options.sequences or s.name in options.sequences]


def frames_per_second(runs: list[Run]) -> float:
    """Frames over the tracker's whole CPU time, building it included."""
    return sum(len(run.seconds) for run in runs) / max(sum(run.seconds.sum() for run in runs), 1e-9)


def summary(result: Evaluation) -> str:
    """A row of means for each method, in the order given."""
    first = next(iter(result.scores))
    rows = [["method", "success AUC", "lead", "silent", "false alarms", "frames/s"]]
    for method, scores in result.scores.items():
        error = "" if scores.standard_error is None else f" ± {scores.standard_error:.3f}"
        speed = frames_per_second([run for run in result.runs if run.method == method])
        lead = "" if method == first else str(result.difference(method, first))
        reports = f"{scores.silent:.1%}", f"{scores.false_alarms:.1%}"
        rows.append([method, f"{scores.auc:.3f}{error}", lead, *reports, f"{speed:.0f}"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:], strict=True)])
        for name, *cells in rows
    )


def write_scores(path: Path, runs: list[tuple[str, Run]]) -> None:
    """A row for each sequence, tracker and start, averaged over seeds."""
    rows = defaultdict(list)
    for start, run in runs:
        scores = success_auc(run.overlaps), run.silent, run.false_alarms
        rows[run.sequence, run.method, start].append(scores)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["sequence", "tracker", "run", "auc", "silent", "false_alarms"])
        writer.writerows([*key, *np.mean(seeds, axis=0).round(4)] for key, seeds in rows.items())


def command_line() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    add = parser.add_argument
    add("folders", nargs="+", type=Path)
    add("--methods", nargs="*", default=[*METHODS, BASELINE], help="NAME or NAME:option=value,…")
    add("--peers", nargs="*", choices=PEERS, help="add these OpenCV trackers, or all of them")
    add("--sequences", nargs="+", help="only the sequences with these names")
    add("--validation", action="store_true", help="score the held-out sequences, as means only")
    add("--seeds", type=int, default=1, help="runs of each tracker that uses random numbers")
    add("--jobs", type=int, default=1, help="worker processes, each on a sequence of its own")
    add("--cache", type=Path, help="a folder in which to keep decoded frames")
    add("--csv", type=Path, help="write the scores of each sequence's three runs to this file")
    return parser


def main(arguments: list[str] | None = None) -> None:
    parser = command_line()
    options = parser.parse_args(arguments)
    if options.validation and (options.csv or options.sequences):
        parser.error("--validation gives means only, so it takes neither --csv nor --sequences")
    if options.csv and not options.csv.parent.is_dir():
        parser.error(f"--csv needs the folder {options.csv.parent}")
    methods = options.methods + ([] if options.peers is None else options.peers or list(PEERS))
    if not methods or min(options.jobs, options.seeds) < 1:
        parser.error("give at least one method, one job and one seed")
    try:
        trackers = {method: with_options(method) for method in methods}
        sequences = chosen_sequences(options)
    except (OSError, ValueError) as error:
        parser.error(str(error))

    job = partial(measure, trackers=trackers, cache=options.cache, seeds=options.seeds)
    with workers(options.jobs) if options.jobs > 1 else nullcontext() as pool:
        measured = pool.map(job, sequences) if pool else map(job, sequences)
        progress = tqdm(measured, total=len(sequences), unit="sequence", disable=None)
        runs = [named for found in progress for named in found]
    result = Evaluation.of(run for _, run in runs)
    if not options.validation:
        print(result.table(by_sequence=True), end="\n\n")
    print(f"{len(sequences)} sequences, three runs each\n{summary(result)}")
    if options.csv:
        write_scores(options.csv, runs)


if __name__ == "__main__":
    main()
