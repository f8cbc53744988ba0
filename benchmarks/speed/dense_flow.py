"""Dense flow in pictures and volumes, and the pyramid, solver, error measures and .flo files."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from scipy import ndimage

import vislib as vl
from benchmarks.flow_accuracy import deepflow, dis, layered_pair, skimage_ilk, warped_volume
from benchmarks.timing import Case


def cases() -> Iterator[Case]:
    yield from _pictures()
    yield from _variational()
    yield from _plain_methods()
    yield from _volumes()
    yield from _building_blocks()
    yield from _errors_and_files()


def _as_accurate(truth: np.ndarray, slack: float = 1.0):
    def agree(ours: vl.flow.Flow, theirs: np.ndarray) -> bool:
        mine, peer = (np.nanmean(vl.flow.endpoint_error(v, truth)) for v in (ours, theirs))
        return bool(mine <= slack * peer)

    return agree


def _pictures() -> Iterator[Case]:
    inputs = [
        ((120, 160), "grey", np.uint8),
        ((241, 323), "colour", np.uint8),
        ((480, 640), "grey", np.uint8),
        ((480, 640), "colour", np.uint8),
        ((480, 640), "grey", np.uint16),
        ((480, 640), "colour", np.float32),
        ((1440, 2160), "grey", np.uint8),
    ]
    for shape, kind, dtype in inputs:
        *pair, truth = layered_pair("coffee", shape=shape, grey=kind == "grey")
        white = {np.uint8: 255, np.uint16: 65535, np.float32: 1}[dtype]
        pair = [(frame * (white / 255)).astype(dtype) for frame in pair]
        # DIS draws outlines more sharply. Pairs on which that makes it the more accurate are
        # timed too, but they do not count towards "at no more error".
        ours, theirs = partial(vl.optical_flow, *pair), partial(dis, *pair, white=white)
        level = _as_accurate(truth)(ours(), theirs())
        yield Case(
            "optical_flow" if level else "optical_flow, at more error than DIS",
            f"{shape[1]}×{shape[0]} {kind} {dtype.__name__}",
            "DIS medium",
            ours,
            theirs,
            lambda flow, _, truth=truth: np.nanmean(vl.flow.endpoint_error(flow, truth)) < 0.5,
        )
    for name in "box", "toy-car":
        pair = list(islice(vl.data.clip(name), 40, 42))
        yield Case(
            "optical_flow",
            f"two frames of the {name} clip",
            "DIS medium",
            partial(vl.optical_flow, *pair),
            partial(dis, *pair),
            lambda ours, theirs: np.median(vl.flow.endpoint_error(ours, theirs)[ours.valid]) < 0.3,
        )


def _variational() -> Iterator[Case]:
    inputs = (120, 160, "grey"), (241, 323, "colour"), (480, 640, "colour"), (1080, 1920, "grey")
    for height, width, kind in inputs:
        *pair, truth = layered_pair("coffee", shape=(height, width), grey=kind == "grey")
        yield Case(
            "optical_flow, variational",
            f"{width}×{height} {kind}",
            "DeepFlow",
            partial(vl.optical_flow, *pair, "variational"),
            partial(deepflow, *pair),
            _as_accurate(truth),
        )


def _plain_methods() -> Iterator[Case]:
    *pair, truth = layered_pair("coffee", shape=(241, 323), grey=True)
    yield Case(
        "optical_flow, plain methods",
        "iterative, 323×241",
        "scikit-image iLK",
        partial(vl.optical_flow, *pair, "iterative", iterations=10),
        partial(skimage_ilk, *pair),
        _as_accurate(truth, slack=1.1),
    )
    pair = vl.data.shifted_pair(vl.data.texture((480, 640)), (0.4, -0.3))
    yield Case(
        "optical_flow, plain methods",
        "single, 640×480",
        "NumPy",
        partial(vl.optical_flow, *pair, "single"),
        partial(_single_solve, *pair),
        lambda ours, theirs: np.abs(ours.vectors - theirs).max() < 0.01,
    )


def _single_solve(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    (y, x), t = np.gradient(first), second - first
    products = x * x, x * y, y * y, x * t, y * t
    xx, xy, yy, xt, yt = (ndimage.uniform_filter(p, 15, mode="constant") for p in products)
    return np.dstack([xy * yt - yy * xt, xy * xt - xx * yt]) / (xx * yy - xy * xy)[..., None]


def _volumes() -> Iterator[Case]:
    for shape, dtype in ((33, 41, 37), np.uint16), ((64, 64, 64), np.float32), ((96,) * 3, float):
        *pair, truth = warped_volume(shape)
        pair = [np.maximum(volume, 0).astype(dtype) for volume in pair]
        yield Case(
            "volume_flow",
            f"{'×'.join(map(str, shape))} {np.dtype(dtype).name}",
            "scikit-image iLK",
            partial(vl.volume_flow, *pair),
            partial(skimage_ilk, *pair),
            _as_accurate(truth),
        )


def _building_blocks() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    for shape in (121, 163), (480, 640), (480, 640, 3), (1440, 2160):
        image = rng.integers(0, 256, shape, np.uint8)
        yield Case(
            "pyramid",
            "×".join(map(str, shape)),
            "pyrDown in float32",
            partial(vl.image.pyramid, image, 4),
            partial(_opencv_pyramid, image, 4),
            lambda ours, theirs: np.allclose(ours[-1], theirs[-1], atol=1e-3),
        )
    for shape in (15, 15, 2), (9, 9, 9, 3):
        A, b = rng.normal(size=shape), rng.normal(size=shape[:-1])
        yield Case(
            "solve_window",
            "×".join(map(str, b.shape)),
            "NumPy lstsq",
            partial(vl.flow.solve_window, A, b),
            partial(np.linalg.lstsq, A.reshape(b.size, -1), -b.ravel()),
            lambda ours, theirs: np.allclose(ours.vector, theirs[0]),
        )


def _opencv_pyramid(image: np.ndarray, levels: int) -> list[np.ndarray]:
    result = [image.astype(np.float32)]
    for _ in range(levels - 1):
        result.append(cv2.pyrDown(result[-1]))
    return result


def _errors_and_files() -> Iterator[Case]:
    v, w = np.random.default_rng(0).normal(size=(2, 480, 640, 2)).astype(np.float32)
    close = partial(np.allclose, atol=1e-4)
    for ours, theirs in (vl.flow.endpoint_error, _distance), (vl.flow.angular_error, _angle):
        calls = partial(ours, v, w), partial(theirs, v, w)
        yield Case("flow errors", ours.__name__, "NumPy", *calls, close)
    with TemporaryDirectory() as folder:
        mine, peer = Path(folder, "ours.flo"), Path(folder, "theirs.flo")
        cv2.writeOpticalFlow(str(peer), v)
        calls = partial(vl.io.write_flow, mine, v), partial(cv2.writeOpticalFlow, str(peer), v)
        yield Case(
            ".flo files",
            "write",
            "OpenCV",
            *calls,
            lambda *_: mine.read_bytes() == peer.read_bytes(),
        )
        calls = partial(vl.io.read_flow, peer), partial(cv2.readOpticalFlow, str(peer))
        yield Case(".flo files", "read", "OpenCV", *calls, np.array_equal)


def _distance(v: np.ndarray, w: np.ndarray) -> np.ndarray:
    return np.linalg.norm(v - w, axis=-1)


def _angle(v: np.ndarray, w: np.ndarray) -> np.ndarray:
    a, b = (np.dstack([u, np.ones(u.shape[:2])]) for u in (v, w))
    cosine = (a * b).sum(-1) / (np.linalg.norm(a, axis=-1) * np.linalg.norm(b, axis=-1))
    return np.degrees(np.arccos(np.clip(cosine, -1, 1)))
