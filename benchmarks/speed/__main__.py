"""Time the calls that users make, each beside its fastest peer: ``python -m benchmarks.speed``."""

import argparse
import os
import pkgutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from statistics import geometric_mean

from benchmarks import speed
from benchmarks.timing import Case, race, same_threads

# Without these, glibc returns freed memory at once, and the page faults slow OpenCV unfairly.
ALLOCATOR = {"MALLOC_TRIM_THRESHOLD_": str(2**31), "MALLOC_MMAP_THRESHOLD_": str(2**30)}
TOPICS = [m.name for m in pkgutil.iter_modules(speed.__path__) if not m.name.startswith("_")]


def all_cases(topics: list[str]) -> Iterator[Case]:
    for topic in topics:
        yield from import_module(f"benchmarks.speed.{topic}").cases()


def main() -> int:
    if not ALLOCATOR.items() <= os.environ.items():
        return subprocess.call([sys.executable, *sys.orig_argv[1:]], env=os.environ | ALLOCATOR)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"any of {', '.join(TOPICS)}; default: all")
    parser.add_argument("-k", default="", help="only cases whose group or input holds this text")
    parser.add_argument("--threads", type=int, nargs="+", default=sorted({1, os.cpu_count() or 1}))
    parser.add_argument("--seconds", type=float, default=0.3, help="time to spend on each case")
    parser.add_argument(
        "--cpu-time", action="store_true", help="for a busy machine: one thread, by its CPU time"
    )
    arguments = parser.parse_args()
    clock = time.thread_time if arguments.cpu_time else time.perf_counter
    counts = [1] if arguments.cpu_time else arguments.threads

    ratios: dict[tuple[str, str], dict[int, list]] = defaultdict(lambda: defaultdict(list))
    wrong = 0
    for case in all_cases(arguments.topics or TOPICS):
        name = f"{case.group}: {case.input}"
        if arguments.k not in name:
            continue
        if not case.agree(case.ours(), case.theirs()):
            print(f"{name}: WRONG OUTPUT")
            wrong += 1
            continue
        line = f"{name:<68}"
        for count in counts:
            with same_threads(count):
                ours, theirs = race(case, seconds=arguments.seconds, clock=clock)
            ratios[case.group, case.peer][count].append((theirs / ours, case.input))
            line += f" | {count}t {ours * 1e3:9.3f} ms vs {theirs * 1e3:9.3f} {theirs / ours:6.2f}×"
        print(line, flush=True)

    heads = " | ".join(f"Threads: {count}" for count in counts)
    print(f"\n| Call | Peer | Cases | {heads} | Worst case |\n{'|---' * (4 + len(counts))}|")
    for (group, peer), found in ratios.items():
        means = " | ".join(f"{geometric_mean(r for r, _ in found[n]):.2f}×" for n in counts)
        worst, where = min(found[counts[0]])
        print(f"| {group} | {peer} | {len(found[counts[0]])} | {means} | {worst:.2f}× ({where}) |")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main())
