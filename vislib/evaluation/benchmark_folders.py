"""Finding the sequences in a benchmark's folder, as OTB and VOT lay them out."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from natsort import natsorted

from vislib.io import Video, read_boxes, read_video
from vislib.io.folders import is_frame
from vislib.io.safe_files import FilePath, local_path

_OTB_TRUTH = "groundtruth_rect"
_TRUTH_STEMS = ("groundtruth", "ground_truth", "truth")
_FRAME_FOLDERS = ("img", "imgs", "color", "images", "frames")
_VIDEO_ENDINGS = (".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm", ".mpg", ".ts", ".mts", ".wmv")
_DEEPEST = 3
# OTB's toolkit scores only a part of these: the number of the first picture that it uses.
_OTB_EXCERPTS = {
    "David": 300,
    "Diving": 1,
    "Football1": 1,
    "Freeman3": 1,
    "Freeman4": 1,
    "Tiger1": 6,
}


class Labelled(NamedTuple):
    """A sequence as it was found."""

    name: str
    frames: Video
    truth: np.ndarray


def find_sequences(path: FilePath, truth: FilePath | None) -> list[Labelled]:
    """Every sequence at or under `path`. Frames that have no truth are an error."""
    root = local_path(path)
    name = root.resolve().name if root.is_dir() else root.stem
    if truth is not None:
        return [_read(name, _frames_in(root) if root.is_dir() else root, local_path(truth))]
    if not root.is_dir():
        return [_read(name, root, _truth_beside(root))]
    if found := _sequences_under(root, name, depth=0):
        return found
    raise OSError(f"{root} holds no groundtruth_rect.txt or groundtruth.txt; add the true boxes")


def _sequences_under(folder: Path, name: str, depth: int) -> list[Labelled]:
    entries = _entries(folder)
    if truths := _truth_files(entries):
        frames = _frames_in(folder)
        names = [name + "".join(t.suffixes[:-1]) for t in truths] if len(truths) > 1 else [name]
        if len(set(names)) < len(names):
            raise OSError(f"both {truths[0]} and {truths[1].name} could be the truth; keep one")
        return [_read(each, frames, truth) for each, truth in zip(names, truths, strict=True)]

    if depth and any(p.name.lower() in _FRAME_FOLDERS for p in entries):
        raise _no_truth(folder)
    found = []
    for inner in natsorted(filter(Path.is_dir, entries if depth < _DEEPEST else []), str):
        inner_name = f"{name}/{inner.name}" if depth and inner.name != folder.name else inner.name
        found += _sequences_under(inner, inner_name, depth + 1)
    if depth and not found and any(is_frame(p) or _is_video(p) for p in entries):
        raise _no_truth(folder)
    return found


def _no_truth(folder: Path) -> OSError:
    return OSError(f"{folder} has frames but no groundtruth.txt; add it, or move the folder away")


def _entries(folder: Path) -> list[Path]:
    return [p for p in folder.iterdir() if not p.name.startswith((".", "__"))]


def _is_video(path: Path) -> bool:
    return path.suffix.lower() in _VIDEO_ENDINGS


def _truth_files(entries: list[Path]) -> list[Path]:
    tables = natsorted((p for p in entries if p.suffix.lower() in (".txt", ".csv")), str)
    otb = [p for p in tables if p.name.lower().startswith(_OTB_TRUTH)]
    truths = [p for p in otb if p.suffix.lower() == ".txt"] or otb
    truths = truths or [p for p in tables if p.stem.lower() in _TRUTH_STEMS]
    if len(truths) > 1:
        return [path for path in truths if path.read_bytes().strip()]  # Human4 has an empty one.
    return truths


def _truth_beside(video: Path) -> Path:
    entries = _entries(video.parent)
    truths = _truth_files(entries)
    if len(truths) != 1 or any(_is_video(p) and p.name != video.name for p in entries):
        raise OSError(
            f"{video} is not alone in its folder with one groundtruth.txt or truth.csv; "
            "name its true boxes with truth=, or --truth"
        )
    return truths[0]


def _frames_in(folder: Path) -> Path:
    entries = _entries(folder)
    sources = [p for p in entries if p.name.lower() in _FRAME_FOLDERS and p.is_dir()]
    sources = sorted(sources or filter(_is_video, entries))
    if len(sources) > 1:
        raise OSError(f"both {sources[0]} and {sources[1]} could be the frames; keep one there")
    return sources[0] if sources else folder


def _read(name: str, source: Path, truth_file: Path) -> Labelled:
    frames, truth = read_video(source), read_boxes(truth_file)
    if not truth_file.name.lower().startswith(_OTB_TRUTH):
        return Labelled(name, frames, truth)
    truth[:, :2] -= 1
    first = _OTB_EXCERPTS.get(truth_file.resolve().parent.name)
    if first is None:
        return Labelled(name, frames, truth)
    skipped = sum(int(picture.stem) < first for picture in source.glob("[0-9]" * 4 + ".jpg"))
    if len(truth) == len(frames):  # The skipped pictures have boxes too.
        truth = truth[skipped:]
    return Labelled(name, frames[skipped : skipped + len(truth)], truth)
