import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from hatchling.builders.wheel import WheelBuilder

from tools.browser import wait_until_listening
from vislib.cli import main
from vislib.cli.course import RECORD, copy_course

ROOT = Path(__file__).parents[2]


@pytest.fixture
def folders(tmp_path):
    source = tmp_path / "source"
    (source / "assignments").mkdir(parents=True)
    for name in ("a.ipynb", "b.ipynb", "assignments/c.ipynb"):
        (source / name).write_text("first edition")
    assert copy_course(source, tmp_path / "mine") == []
    return source, tmp_path / "mine"


def test_untouched_notebooks_are_updated_and_changed_ones_are_kept(folders):
    source, mine = folders
    (mine / "a.ipynb").write_text("my work")
    (mine / "assignments/c.ipynb").unlink()
    assert copy_course(source, mine) == []
    for name in ("a.ipynb", "b.ipynb"):
        (source / name).write_text("second edition")
    for _ in range(2):
        assert copy_course(source, mine) == ["a.ipynb"]
    texts = [(mine / name).read_text() for name in ("a.ipynb", "b.ipynb", "assignments/c.ipynb")]
    assert texts == ["my work", "second edition", "first edition"]
    assert json.loads((mine / RECORD).read_text())["format"] == 1


@pytest.mark.parametrize("record", ["", "[]", "{}", '{"sha256": 3}'])
def test_a_damaged_record_overwrites_nothing(folders, record):
    source, mine = folders
    (mine / "a.ipynb").write_text("my work")
    (mine / RECORD).write_text(record)
    assert copy_course(source, mine) == ["a.ipynb"]
    assert (mine / "a.ipynb").read_text() == "my work"


def test_a_complete_read_only_copy_is_left_as_it_is(folders, monkeypatch):
    source, mine = folders
    monkeypatch.setattr(os, "access", lambda *_: False)  # Permissions would not stop root.
    assert copy_course(source, mine) == []
    (source / "a.ipynb").write_text("second edition")
    (mine / RECORD).unlink()
    assert copy_course(source, mine) == ["a.ipynb"]
    (mine / "b.ipynb").unlink()
    with pytest.raises(PermissionError, match=r"b\.ipynb is write-protected"):
        copy_course(source, mine)


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("--no-browser mine", "--no-browser"),
        ("--port 8899 mine -y", "--port 8899 -y"),
        ("--port=8899 mine", "--port=8899"),
        ("mine --ip 127.0.0.1", "--ip 127.0.0.1"),
    ],
)
def test_the_folder_may_stand_anywhere_among_the_options(tmp_path, monkeypatch, words, options):
    monkeypatch.chdir(tmp_path)
    launched = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", launched.extend)
    assert main(["lab", *words.split()]) == 0
    assert [path.name for path in tmp_path.iterdir()] == [Path.cwd().name] == ["mine"]
    assert [word for word in launched[1:] if word != "--allow-root"] == options.split()


def test_links_to_the_source_lead_to_copies_inside_the_folder(tmp_path):
    assert copy_course(ROOT / "notebooks", tmp_path) == []
    text = "".join(path.read_text("utf-8") for path in tmp_path.glob("*.ipynb"))
    links = re.findall(r"\]\(([\w./]+\.py)\)", text)
    assert "source/matching/scores.py" in links
    for link in links:
        original = ROOT / link.replace("source/", "vislib/")
        assert (tmp_path / link).read_bytes() == original.read_bytes()


@pytest.mark.slow
def test_the_wheel_carries_the_course_and_no_solutions(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        for name in archive.namelist():
            assert not re.search(rb"BEGIN (SOLUTION|HIDDEN)", archive.read(name)), name
    script = (
        "import vislib as vl, vislib.cli, vislib.widgets; vislib.cli.main(['lab', '--copy-only']);"
        "print(vl.data.clip().path)"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert Path(printed.decode().strip()).is_relative_to(tmp_path.resolve() / "site")
    copied = {path.name for path in (tmp_path / "vislib-course").glob("*.ipynb")}
    assert copied == {path.name for path in (ROOT / "notebooks").glob("*.ipynb")}


@pytest.mark.slow
def test_lab_opens_chapter_00_on_localhost_behind_a_token(tmp_path):
    command = [sys.executable, "-m", "vislib", "lab", tmp_path / "course", "--no-browser"]
    home = {"JUPYTER_CONFIG_DIR": str(tmp_path), "JUPYTER_DATA_DIR": str(tmp_path)}
    server = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | home)
    try:
        pattern = r"(http://localhost:\d+)(/\S*)\?(token=\w{32,})"
        address, page, token = next(
            filter(None, (re.search(pattern, s) for s in server.stderr))
        ).groups()
        assert page == "/lab/tree/00_start_here.ipynb"
        wait_until_listening(server, int(address.rsplit(":", 1)[1]))
        get = build_opener(ProxyHandler({})).open
        with get(f"{address}/api/contents/00_start_here.ipynb?{token}") as reply:
            assert json.load(reply)["type"] == "notebook"
        with pytest.raises(HTTPError, match="403"):
            get(f"{address}/api/contents")
    finally:
        server.terminate()
        server.communicate()
