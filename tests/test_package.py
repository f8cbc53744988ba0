"""The shape of the package: lazy, layered, and cached."""

import os
import re
import subprocess
import sys
import threading
import tomllib
from pathlib import Path

import numpy as np
import pytest

import vislib as vl
from vislib import parallel
from vislib.result import Result

ROOT = Path(__file__).parent.parent
LAYERS = [
    {"geometry", "image"},
    {"matching", "density", "flow"},
    {"tracking"},
    {"io", "data"},
    {"evaluation"},
    {"plot"},
    {"widgets", "exercises", "cli"},
]


def python(code, **options):
    return subprocess.check_output([sys.executable, "-c", code], text=True, **options).strip()


def test_importing_loads_no_heavy_library():
    heavy = "{'numpy', 'numba', 'scipy', 'matplotlib', 'av', 'skimage'}"
    assert python(f"import sys, vislib, vislib.cli; print({heavy} & set(sys.modules))") == "set()"


@pytest.mark.parametrize("package", ["", *sorted(set.union(*LAYERS) - {"geometry", "cli"})])
def test_every_public_name_exists(package):
    module = getattr(vl, package) if package else vl
    assert all(getattr(module, name) is not None for name in module.__all__)


def test_imports_point_one_way():
    rank = {name: i for i, layer in enumerate(LAYERS) for name in layer}
    for path in ROOT.glob("vislib/*/*.py"):
        own = path.parent.name
        lines = re.findall(
            r"^\s*from vislib(?:\.(\w+)\S*)? import (.*)", path.read_text("utf-8"), re.M
        )
        used = {name for sub, names in lines for name in ([sub] if sub else names.split(", "))}
        for other in used & rank.keys():
            assert rank[other] <= rank[own], f"{path} imports {other}"
            assert own not in ("io", "data") or rank[other] in (0, 3), f"{path} imports {other}"


def test_conda_lists_the_same_dependencies():
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    listed = (ROOT / "environment.yml").read_text("utf-8").replace("matplotlib-base", "matplotlib")
    assert [name for name in wanted if ";" not in name and f"- {name}\n" not in listed] == []


def test_the_cache_notices_a_change_in_an_imported_kernel(tmp_path):
    header = "from vislib.compiled import compiled\n"
    (tmp_path / "outer.py").write_text(
        f"{header}from inner import f\n@compiled\ndef g(): return f()"
    )
    report = "from outer import g; print(g(), len(g.stats.cache_hits))"
    for value, cached in [(1, 0), (1, 1), (22, 0)]:
        (tmp_path / "inner.py").write_text(f"{header}@compiled\ndef f(): return {value}")
        assert python(report, cwd=tmp_path) == f"{value} {cached}"


@pytest.mark.parametrize("use", ["CODE", "inner.CODE", "TABLE[0]", "f()", "later()"])
def test_the_cache_notices_a_change_in_an_imported_constant(tmp_path, use):
    header = "from vislib.compiled import compiled\n"
    (tmp_path / "outer.py").write_text(
        f"{header}import inner\nfrom inner import CODE, TABLE, f\n"
        f"@compiled\ndef g(): return {use}\n@compiled\ndef later(): return CODE"
    )
    (tmp_path / "inner.py").write_text(
        f"{header}import numpy\nfrom constants import CODE\nTABLE = numpy.array([CODE])\n"
        "@compiled\ndef f(): return CODE"
    )
    report = "from outer import g; print(g(), len(g.stats.cache_hits))"
    for value, cached in [(1, 0), (22, 0), (22, 1)]:
        (tmp_path / "constants.py").write_text(f"CODE = {value}")
        assert python(report, cwd=tmp_path) == f"{value} {cached}"


def test_threads_can_be_limited_straight_after_import():
    assert python("import vislib; print(vislib.parallel.threads.__name__)") == "threads"


def test_cache_files_that_two_processes_mixed_up_are_not_used(tmp_path):
    (tmp_path / "kernel.py").write_text(
        "from vislib.compiled import compiled\n@compiled\ndef f(a): return a[0] + 1"
    )
    report = "import numpy, kernel; print(*(kernel.f(numpy.ones(1, t)) for t in ('i4', 'f4')))"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    assert python(report, cwd=tmp_path, env=environment) == "2 2.0"
    first, second = tmp_path.glob("*/*.nbc")
    for path, code in {first: second.read_bytes(), second: first.read_bytes()}.items():
        path.write_bytes(code)
    assert python(report, cwd=tmp_path, env=environment) == "2 2.0"


def test_compiling_leaves_the_garbage_collector_as_it_was(tmp_path):
    (tmp_path / "kernel.py").write_text(
        "from vislib.compiled import compiled\n@compiled\ndef f(a): return a[0]\n"
        "f.__module__ = 'vislib.kernel'"
    )
    code = """if True:
        import contextlib, gc, kernel, numba
        states = []
        for switch, value in [(gc.enable, (1,)), (gc.enable, 1), (gc.disable, (1.0,))]:
            switch()
            with contextlib.suppress(numba.TypingError):
                kernel.f(value)
            states.append(gc.isenabled())
        print(*states)"""
    assert python(code, cwd=tmp_path) == "True True False"


def test_the_run_that_compiles_gives_the_same_bits_as_later_ones(tmp_path):
    code = (
        "import vislib as vl; scene = vl.data.moving_target(frames=30, occlusion=6);"
        "print(vl.track(scene.frames, scene.boxes[0], 'mean-shift').boxes.tolist())"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    assert python(code, env=environment) == python(code, env=environment)


def test_a_read_only_install_still_caches(tmp_path):
    (tmp_path / "kernel.py").write_text(
        "from vislib.compiled import compiled\n@compiled\ndef f(): return 1"
    )
    (tmp_path / "__pycache__").touch()  # A file in the folder's place stops even root.
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
    environment["XDG_CACHE_HOME"] = str(tmp_path / "home")
    report = "from kernel import f; f(); print(len(f.stats.cache_hits))"
    assert [python(report, cwd=tmp_path, env=environment) for _ in range(2)] == ["0", "1"]


def test_only_large_jobs_get_threads():
    together = threading.Barrier(3)

    def work(start, stop):
        if stop - start < 10:
            together.wait(timeout=60)
        return start, stop, threading.get_ident()

    with parallel.threads(3):
        small, large = (parallel.in_strips(work, 10, seconds=s) for s in (1e-4, 1))
    assert small == [(0, 10, threading.get_ident())]
    assert [strip[:2] for strip in large] == [(0, 3), (3, 6), (6, 10)]
    assert large[1][2] != threading.get_ident()


def test_strips_inside_strips_do_not_wait_for_each_other():
    def inner(start, stop):
        with parallel.threads(50):
            return sum(parallel.in_strips(lambda a, b: b - a, 100, seconds=1)) * (stop - start)

    with parallel.threads(50):
        assert sum(parallel.in_strips(inner, 100, seconds=1)) == 10_000


def test_strips_inside_strips_share_the_limit():
    def inner(start, stop):
        return parallel.worker_count(seconds=1)

    with parallel.threads(7):
        assert parallel.in_strips(inner, 3, seconds=1) == [2, 2, 2]
        assert parallel.worker_count(seconds=1) == 7


def test_results_are_frozen_and_display_text_as_text():
    class Found(Result):
        name: str
        values: np.ndarray

    found = Found("<b>", np.zeros((20, 4)))
    assert repr(found) == "Found(name='<b>', values=<20×4 float64>)"
    assert "<b>" not in found._repr_html_()
    with pytest.raises(AttributeError):
        found.name = "other"
