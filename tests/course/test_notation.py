"""The notation names only code that exists."""

import ast
import keyword
import re
from pathlib import Path

from chapter_text import cells

ROOT = Path(__file__).parents[2]


def identifiers(source):
    """The names and one-word strings in code. Comments and docstrings give none."""
    for node in ast.walk(ast.parse(source)):
        for field in ("id", "attr", "name", "arg", "module", "value"):
            word = getattr(node, field, None)
            if isinstance(word, str) and re.fullmatch(r"[\w.]+", word):
                yield from word.split(".")


def test_a_comment_does_not_count_as_code():
    assert set(identifiers('"""A summit."""\nx = f("zncc")  # bell')) == {"x", "f", "zncc"}


def test_every_name_in_code_is_used_in_a_chapter_or_the_library():
    files = [*ROOT.glob("vislib/**/*.py")]
    code = [path.read_text("utf-8") for path in files]
    for chapter in ROOT.glob("notebooks/[01]*.ipynb"):
        code += [cell.source for cell in cells(chapter, "code")]
    words = {word for source in code for word in identifiers(source)} | {f.stem for f in files}
    notation = cells(ROOT / "notebooks" / "notation.ipynb")
    quoted = re.findall(r"`([^`]+)`", "\n".join(cell.source for cell in notation))
    names = set(re.findall(r"[A-Za-z_]\w+", " ".join(quoted))) - set(keyword.kwlist)
    assert len(names) > 100
    assert names - words == set()
