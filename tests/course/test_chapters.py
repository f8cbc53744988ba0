"""Every chapter's form and exercises. nbval runs it, and then ``chapter_text.probes``."""

import ast
import re
from pathlib import Path

import pytest
from chapter_text import CHECK, cells, exercise_texts

from vislib.exercises import check
from vislib.exercises.checking import exercises_of

CHAPTERS = sorted(Path(__file__).parents[2].glob("notebooks/[0-9][0-9]_*.ipynb"))

pytestmark = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)


def test_exercises_are_numbered_and_have_a_hint_and_a_solution(path):
    chapter, texts = int(path.name[:2]), exercise_texts(path)
    assert list(texts) == [f"{chapter}.{i + 1}" for i in range(len(texts))]
    assert len(texts) >= (5 if chapter else 3)
    for number, text in texts.items():
        assert "<summary>Hint</summary>" in text, number
        assert "<summary>Solution</summary>" in text, number
    checked = {call[1] for text in texts.values() if (call := CHECK.search(text))}
    assert checked == set(exercises_of(chapter)) != set()


def test_checks_name_typical_mistakes(path):
    for number, exercise in exercises_of(int(path.name[:2])).items():
        assert exercise.mistakes, number
        for seed in range(3):
            for diagnosis, mistake in exercise.mistakes.items():
                verdict = check(number, mistake, rng=seed)
                assert (verdict.status, verdict.message) == ("wrong", diagnosis), number


def test_stored_form(path):
    text = path.read_text(encoding="utf-8")
    assert len(text) < 1_250_000
    assert "vnd.jupyter.widget" not in text
    for cell in cells(path, "code"):
        assert cell.execution_count, "refresh the outputs"
        assert len(cell.source.splitlines()) <= 25, cell.source
        assert not any(out.get("name") == "stderr" for out in cell.outputs), cell.source
        if CHECK.search(cell.source):
            assert "not attempted yet" in str(cell.outputs), cell.source


def test_links_lead_somewhere(path):
    for cell in cells(path, "markdown"):
        for target in re.findall(r"\]\(([\w./-]+\.(?:ipynb|md|py))[#)]", cell.source):
            assert (path.parent / target).exists(), target


def test_a_chapter_links_to_files_that_name_its_equations_or_sections(path):
    text, chapter = "\n".join(cell.source for cell in cells(path, "markdown")), int(path.name[:2])
    files = re.findall(r"\]\((\.\./vislib/[\w/]+\.py)\)", text)
    assert files
    for file in files if chapter else []:
        opening = ast.get_docstring(ast.parse((path.parent / file).read_text("utf-8")))
        assert re.search(rf"\b{chapter}\.\d|hapters? [\w ]*\b{chapter:02}", opening), file
        for number in re.findall(rf"\(({chapter}\.\d+)\)", opening):
            assert rf"\tag{{{number}}}" in text, (file, number)
