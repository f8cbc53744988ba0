"""How long a learner waits: the import, and each chapter's first and later runs.

python -m benchmarks.waiting
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parent.parent / "notebooks"
_START = """
import contextlib, numba.core.event
_compiling, _timer = [], contextlib.ExitStack()
_timer.enter_context(numba.core.event.install_timer("numba:compile", _compiling.append))
"""
_STOP = "_timer.close(); print(sum(_compiling))"


def import_seconds() -> float:
    code = "import time; t = time.perf_counter(); import vislib; print(time.perf_counter() - t)"
    return median(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(5))


def run(path: Path, cache: str) -> tuple[float, float]:
    """Seconds in all, the kernel's start included, and seconds spent compiling."""
    notebook = nbformat.read(path, 4)
    first, last = map(nbformat.v4.new_code_cell, (_START, _STOP))
    notebook.cells = [first, *notebook.cells, last]
    started = time.perf_counter()
    NotebookClient(notebook, store_widget_state=False).execute(
        env=os.environ | {"NUMBA_CACHE_DIR": cache}, stderr=subprocess.DEVNULL
    )
    return time.perf_counter() - started, float(last.outputs[0].text)


def main() -> None:
    print(f"import vislib: {import_seconds() * 1e3:.0f} ms\n")
    print("| Chapter | Compiling, with an empty cache | Compiling, in order | Whole run, cached |")
    print("|---|---|---|---|")
    with TemporaryDirectory() as shared:
        for path in sorted(NOTEBOOKS.glob("[01][0-9]_*.ipynb")):
            if sys.argv[1:] and path.name[:2] not in sys.argv[1:]:
                continue
            with TemporaryDirectory() as empty:
                (_, alone), (warm, _) = run(path, empty), run(path, empty)
            _, in_order = run(path, shared)
            times = " | ".join(f"{seconds:.1f} s" for seconds in (alone, in_order, warm))
            print(f"| {path.name[:2]} | {times} |", flush=True)


if __name__ == "__main__":
    main()
