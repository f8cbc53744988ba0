"""Settings shared by the tests, the docstring examples and the notebooks."""

from collections import defaultdict

import matplotlib
import nbformat
import pytest
from chapter_text import probes
from hypothesis import settings
from matplotlib import pyplot
from nbval.plugin import IPyNbCell, IPyNbFile

# Unanswered assignments do not run to the end; the course's tests grade them instead.
collect_ignore = ["assignments", "notebooks/assignments"]

matplotlib.use("agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_figure_outlives_its_test():
    yield
    pyplot.close("all")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """Add a chapter's probes to nbval's own run of it, so that it runs only once."""
    report = yield
    if isinstance(collector, IPyNbFile) and collector.path.name[:2].isdigit():
        for name, code in probes(collector.path).items():
            cell, options = nbformat.v4.new_code_cell(code), defaultdict(bool)
            settings = {"cell_num": len(report.result), "cell": cell, "options": options}
            report.result.append(IPyNbCell.from_parent(collector, name=name, **settings))
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """A cell may not write to standard error, where a reader would see it in red."""
    result = yield
    outputs = getattr(item, "test_outputs", None) or []
    assert [out for out in outputs if out.get("name") == "stderr"] == []
    return result


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if isinstance(item, IPyNbCell) or "needs_chromium" in getattr(item, "fixturenames", ()):
            item.add_marker("slow")
