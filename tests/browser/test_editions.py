"""The web edition and the slides, opened from disk with no network."""

import nbformat
import pytest

from tools import book, slides
from tools.browser import chromium

NOTEBOOKS = sorted((book.ROOT / "notebooks").glob("*.ipynb"))


@pytest.fixture
def page(needs_chromium):
    """A page that must ask for nothing but local files."""
    with chromium(width=1280, height=720) as page:
        outside = []
        page.route("http*://**", lambda route: (outside.append(route.request.url), route.abort()))
        yield page
        assert outside == []


def open_and_check(page, path):
    page.goto(path.as_uri())
    page.evaluate("async () => { await window.MathJax?.startup?.promise }")
    assert page.locator("mjx-container").count() > 0, path.name
    faults = page.locator("mjx-merror, mjx-mtext[style*='color: red']").all_text_contents()
    assert faults == [], path.name
    assert page.evaluate("[...document.images].every(picture => picture.naturalWidth)"), path.name


def test_site_has_mathematics_stills_clips_and_search(page, tmp_path):
    book.build(tmp_path, "html")
    for notebook in NOTEBOOKS:
        open_and_check(page, tmp_path / "notebooks" / f"{notebook.stem}.html")
        outputs = [o for cell in nbformat.read(notebook, 4).cells for o in cell.get("outputs", [])]
        figures = sum(any(k.startswith("image/") for k in o.get("data", {})) for o in outputs)
        assert page.locator(".cell_output img:visible").count() == figures, notebook.name
        assert "$" not in "".join(page.locator("article p").all_inner_texts()), notebook.name

    page.goto((tmp_path / "notebooks" / "01_template_matching.html").as_uri())
    page.locator("article a", has_text="matching/scores.py").click()
    assert "def zncc(" in page.locator("article pre").inner_text()
    for name, listed in {"figures": True, "plot": False}.items():
        text = (tmp_path / "api" / f"{name}.html").read_text("utf-8")
        assert ('id="vislib.plot.mean_shift.Surface"' in text) == listed

    page.goto((tmp_path / "notebooks" / "00_start_here.html").as_uri())
    page.locator("video").evaluate("video => video.play()")
    page.wait_for_function("document.querySelector('video').currentTime > 0.2")
    page.goto((tmp_path / "search.html").as_uri() + "?q=Bhattacharyya")
    for target in ("06_mean_shift_tracking.html", "api/density.html"):
        page.locator(f"#search-results a[href*='{target}']").first.wait_for()


def test_every_slide_fits(page, tmp_path):
    decks = slides.build(tmp_path)
    assert len(decks) == 15
    for deck in decks:
        open_and_check(page, deck)
        assert page.locator("section").count() > 10
        overflowing = "bodies => bodies.filter(b => b.scrollHeight > b.clientHeight + 1).length"
        assert page.locator("main").evaluate_all(overflowing) == 0, deck.name
        sizes = page.locator("main").evaluate_all(
            "all => all.map(b => parseFloat(b.style.fontSize))"
        )
        assert min(sizes) > 1.8, deck.name
        assert page.locator("main details").count() == 0
    page.keyboard.press("ArrowRight")
    page.wait_for_function("scrollY === innerHeight")
