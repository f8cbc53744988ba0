"""Reading a chapter, and making the cells that test it after its last one."""

import re
from pathlib import Path

import nbformat

CHECK = re.compile(r'check\("(\d+\.\d+)", (\w+)\)')


def cells(path, kind=None):
    return [cell for cell in nbformat.read(path, 4).cells if kind in (None, cell.cell_type)]


def exercise_texts(path):
    text = "\n\n".join(cell.source for cell in cells(path))
    parts = re.split(r"^### Exercise (\d+\.\d+)\b", text, flags=re.MULTILINE)[1:]
    return {n: body.split("\n## ")[0] for n, body in zip(parts[::2], parts[1::2], strict=True)}


def probes(path):
    """Code, by name, that moves every widget and tries every printed solution."""
    here, views = str(Path(__file__).parent), 1 if path.name < "01" else 2
    opening = f"import sys; sys.path.insert(0, {here!r}); import chapter_probe"
    found = {"widgets": f"{opening}; chapter_probe.sweep_views(at_least={views})"}
    for number, text in exercise_texts(path).items():
        solution = text.split("<summary>Solution</summary>")[1]
        code = "\n".join(re.findall(r"```python\n(.*?)```", solution, flags=re.DOTALL))
        if call := CHECK.search(text):
            code = f"chapter_probe.run_solution({code!r}, {number!r}, {call[2]!r}, globals())"
        if code:
            found[f"solution {number}"] = code
    return found
