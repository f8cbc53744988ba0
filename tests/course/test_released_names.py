"""Learners keep their notebooks, so every name that a release showed stays where it was."""

from pathlib import Path
from pkgutil import resolve_name

import pytest

# From the notebooks, the README and the manual of commit 09fcb56.
NAMES = Path(__file__).with_name("released_names.txt").read_text("utf-8").split()


@pytest.mark.parametrize("name", NAMES)
def test_the_name_is_found_and_is_no_alias(name):
    found = resolve_name(name)
    own = getattr(found, "__name__", name)
    assert own.rpartition(".")[2] == name.rpartition(".")[2]
