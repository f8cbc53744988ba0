"""The shape of the package: lazy, layered, and cached."""

import re
import tomllib
from pathlib import Path

import pytest
from fresh_python import python

import vislib as vl

ROOT = Path(__file__).parent.parent
LAYERS = [
    {"geometry", "image"},
    {"transforms"},
    {"matching", "density", "flow", "detection"},
    {"tracking"},
    {"io", "data"},
    {"evaluation"},
    {"plot"},
    {"widgets", "exercises", "cli"},
]


def test_importing_loads_no_heavy_library():
    heavy = "{'numpy', 'numba', 'scipy', 'matplotlib', 'av', 'skimage'}"
    assert python(f"import sys, vislib, vislib.cli; print({heavy} & set(sys.modules))") == "set()"


@pytest.mark.parametrize(
    "package", ["", *sorted(set.union(*LAYERS) - {"geometry", "transforms", "cli"})]
)
def test_every_public_name_exists(package):
    module = getattr(vl, package) if package else vl
    assert all(getattr(module, name) is not None for name in module.__all__)


def test_imports_point_one_way():
    rank = {name: i for i, layer in enumerate(LAYERS) for name in layer}
    for path in ROOT.glob("vislib/*/**/*.py"):
        own = path.relative_to(ROOT).parts[1]
        lines = re.findall(
            r"^\s*from vislib(?:\.(\w+)\S*)? import (.*)", path.read_text("utf-8"), re.M
        )
        used = {name for sub, names in lines for name in ([sub] if sub else names.split(", "))}
        for other in used & rank.keys():
            assert rank[other] <= rank[own], f"{path} imports {other}"
            assert own not in ("io", "data") or rank[other] in (0, 4), f"{path} imports {other}"


def test_conda_lists_the_same_dependencies():
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    listed = (ROOT / "environment.yml").read_text("utf-8").replace("matplotlib-base", "matplotlib")
    assert [name for name in wanted if ";" not in name and f"- {name}\n" not in listed] == []


def test_threads_can_be_limited_straight_after_import():
    assert python("import vislib; print(vislib.parallel.threads.__name__)") == "threads"
