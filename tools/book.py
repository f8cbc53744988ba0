"""Build the web edition from the notebooks and docs/, with warnings as errors.

python -m tools.book build/book         # open build/book/index.html
python -m tools.book build/book --pdf   # also build/book/vislib.pdf; needs Chromium
"""

import argparse
import inspect
import re
import shutil
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from playwright.sync_api import Page
from sphinx.cmd.build import build_main

from tools.browser import chromium
from tools.chapters import ROOT, read_chapter
from vislib.plot.figures import alt_text

MANUAL = ["library", "your-data", "performance", "teaching", "assignments", "contributing"]
LIBRARY = "geometry image matching density flow detection tracking evaluation io data parallel plot"
SOURCE_LINK = re.compile(r"\]\(\.\./(vislib/[\w/]+)\.py\)")
MARGIN_MM, PRINT_SCALE = 16, 0.8
FRONT_PAGE = """\
# Image matching and visual tracking

![Three of the course's methods at work](docs/cover.jpg)

A course in seventeen chapters. Each derives one method, writes it in plain NumPy, breaks it on
purpose and repairs it. You need NumPy, first-year calculus and linear algebra.

This edition shows a still picture in place of each widget. To move the widgets and have your
answers checked, run the same chapters in JupyterLab with `vislib lab`.
"""


def gather(source: Path, *, reference: bool) -> None:
    """Lay out the Sphinx project in the repository's own shape, so that links hold."""
    shutil.copytree(ROOT / "tools" / "site", source)
    shutil.copytree(ROOT / "docs", source / "docs")
    (source / "notebooks").mkdir()
    notebooks = sorted((ROOT / "notebooks").glob("*.ipynb"))
    linked: list[str] = []
    for notebook in notebooks:
        text = nbformat.writes(_with_alt_texts(read_chapter(notebook)))
        linked += SOURCE_LINK.findall(text)
        # The printed book has no source pages, so there a link is only the file's name.
        text = SOURCE_LINK.sub(r"](../\1.md)", text) if reference else _without_source_links(text)
        (source / "notebooks" / notebook.name).write_text(text, encoding="utf-8")
    shutil.copytree(ROOT / "data", source / "data", ignore=_footage)
    parts = {
        "The course": [f"notebooks/{notebook.stem}" for notebook in notebooks],
        "Manual": [*(f"docs/{page}" for page in MANUAL), "data/README"],
    }
    if reference:
        parts["The methods' source"] = [
            _source_page(source, name) for name in dict.fromkeys(linked)
        ]
        parts["Library reference"] = [_page(source, n, _reference(n)) for n in LIBRARY.split()]
        parts["The chapters' own code"] = [
            _page(source, "figures", _chapter_modules("plot", "Each chapter's figures")),
            _page(source, "views", _chapter_modules("widgets", "Each chapter's views")),
            *(_page(source, name, _reference(name)) for name in ("widgets", "exercises")),
        ]
    trees = (
        f"```{{toctree}}\n:caption: {caption}\n:maxdepth: 1\n\n" + "\n".join(pages) + "\n```\n"
        for caption, pages in parts.items()
    )
    (source / "index.md").write_text("\n".join([FRONT_PAGE, *trees]), encoding="utf-8")


def _with_alt_texts(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Describe each figure by its caption. A screen reader would otherwise read out a file name."""
    for cell in notebook.cells:
        shown = [output.get("data", {}) for output in cell.get("outputs", [])]
        captions = " ".join(data["text/plain"] for data in shown if "text/markdown" in data)
        if shown:
            cell.metadata["mystnb"] = {"image": {"alt": alt_text([], captions) or "A figure"}}
    return notebook


def _footage(_folder: str, names: list[str]) -> list[str]:
    return [name for name in names if Path(name).suffix not in ("", ".md", ".txt")]


def _without_source_links(text: str) -> str:
    return re.sub(r"\[([\w/.]+)" + SOURCE_LINK.pattern, r"\1", text)


def _source_page(source: Path, name: str) -> str:
    page, code = source / f"{name}.md", (ROOT / f"{name}.py").read_text(encoding="utf-8")
    page.parent.mkdir(parents=True, exist_ok=True)
    title = f"{name.removeprefix('vislib/')}.py"
    block = f"````{{code-block}} python\n:class: vl-source\n\n{code}````\n"
    page.write_text(f"# {title}\n\n{block}", encoding="utf-8")
    return name


def _page(source: Path, name: str, text: str) -> str:
    (source / "api").mkdir(exist_ok=True)
    (source / "api" / f"{name}.rst").write_text(text, encoding="utf-8")
    return f"api/{name}"


def _reference(name: str, underline: str = "=") -> str:
    """A module's public functions and classes."""
    module = import_module(title := f"vislib.{name}")
    blocks = [f"{title}\n{underline * len(title)}", f".. automodule:: {title}"]
    own = [n for n, x in vars(module).items() if getattr(x, "__module__", None) == title]
    for member in getattr(module, "__all__", [n for n in own if not n.startswith("_")]):
        if inspect.isclass(getattr(module, member)):
            blocks.append(f".. autoclass:: {title}.{member}\n   :members:")
        elif inspect.isfunction(getattr(module, member)):
            blocks.append(f".. autofunction:: {title}.{member}")
    if name == "tracking":
        blocks.append(_reference("tracking.resampling", "-"))
    return "\n\n".join(blocks) + "\n"


def _chapter_modules(package: str, title: str) -> str:
    """The submodules of `package` that the chapters use by name."""
    text = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("notebooks/*.ipynb"))
    used = set(re.findall(rf"{package}(?:\.| import )(\w+)", text))
    names = sorted(used & {path.stem for path in ROOT.glob(f"vislib/{package}/*.py")})
    sections = [_reference(f"{package}.{name}", "-") for name in names]
    return "\n".join([f"{title}\n{'=' * len(title)}\n", *sections])


def build(output: Path, builder: str) -> None:
    with TemporaryDirectory() as folder:
        source = Path(folder) / "source"
        gather(source, reference=builder == "html")
        options = ["-b", builder, "-q", "-W", "--keep-going", "-d", f"{folder}/doctrees"]
        if build_main([*options, str(source), str(output)]):
            sys.exit("The site has warnings.")


def open_for_print(page: Page, html: Path) -> None:
    """Lay a page out as wide as A4 will be, so that what would be cut off can be made smaller."""
    width = (210 - 2 * MARGIN_MM) / 25.4 * 96 / PRINT_SCALE
    page.set_viewport_size({"width": int(width), "height": 1000})
    page.emulate_media(media="print", color_scheme="light")
    page.goto(html.as_uri())
    page.evaluate((ROOT / "tools" / "site" / "print.js").read_text(encoding="utf-8"))


def print_pdf(path: Path) -> None:
    with TemporaryDirectory() as folder, chromium() as page:
        build(Path(folder) / "one-page", "singlehtml")
        open_for_print(page, Path(folder) / "one-page" / "index.html")
        page.pdf(
            path=path,
            format="A4",
            scale=PRINT_SCALE,
            margin=dict.fromkeys(["top", "bottom", "left", "right"], f"{MARGIN_MM}mm"),
            outline=True,
            tagged=True,
            display_header_footer=True,
            header_template="<span></span>",
            footer_template='<p class="pageNumber" style="margin: auto; font-size: 9px"></p>',
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("output", type=Path)
    parser.add_argument("--pdf", action="store_true", help="also print the book as one PDF")
    arguments = parser.parse_args()
    build(arguments.output, "html")
    print(arguments.output / "index.html")
    if arguments.pdf:
        print_pdf(arguments.output / "vislib.pdf")
        print(arguments.output / "vislib.pdf")


if __name__ == "__main__":
    main()
