"""Compiled kernels follow their source, and give the same results when they are not compiled."""

import os
from pathlib import Path

import numpy as np
import pytest
from fresh_python import python

pytestmark = pytest.mark.slow


def test_results_are_the_same_without_the_compiler(tmp_path):
    found = []
    for disabled in "01":
        environment = os.environ | {"NUMBA_DISABLE_JIT": disabled}
        file = str(tmp_path / disabled)
        code = f"import numpy, small_jobs; numpy.savez({file!r}, **small_jobs.run())"
        python(code, cwd=Path(__file__).parent, env=environment)
        found.append(dict(np.load(tmp_path / f"{disabled}.npz")))
    for name, value in found[0].items():
        np.testing.assert_allclose(found[1][name], value, rtol=1e-4, atol=2e-3, err_msg=name)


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
