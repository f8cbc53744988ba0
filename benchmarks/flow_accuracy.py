"""The accuracy of dense flow beside its peers: ``python -m benchmarks.flow_accuracy [FOLDER]``.

FOLDER, or its subfolder ``flow``, holds Middlebury sequences: ``NAME/frame10.png``, ``frame11.png``
and ``flow10.flo``. The stereo pair, the rendered pairs and the volume need no download.
``--ablate`` scores variational flow with one part changed at a time.
"""

import argparse
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from skimage.registration import optical_flow_ilk

import vislib as vl
from vislib.flow import Variational, endpoint_error

Pair = tuple[np.ndarray, np.ndarray, np.ndarray]  # first, second, true vectors

_DIS = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)


def dis(first: np.ndarray, second: np.ndarray, white: float = 255) -> np.ndarray:
    """OpenCV's DIS with its medium preset. It takes 8-bit grey only."""
    return _DIS.calc(*_grey_bytes(first, second, white), None)


def deepflow(first: np.ndarray, second: np.ndarray, white: float = 255) -> np.ndarray:
    """OpenCV's DeepFlow, which is that paper's variational part. It too is given 8-bit grey."""
    return cv2.optflow.createOptFlow_DeepFlow().calc(*_grey_bytes(first, second, white), None)


def _grey_bytes(first: np.ndarray, second: np.ndarray, white: float) -> list[np.ndarray]:
    pair = [cv2.cvtColor(f, cv2.COLOR_RGB2GRAY) if f.ndim == 3 else f for f in (first, second)]
    return pair if white == 255 else [cv2.convertScaleAbs(f, alpha=255 / white) for f in pair]


def skimage_ilk(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """scikit-image's iterative Lucas-Kanade with its defaults, in our order of components."""
    pair = [vl.image.to_grey(f) if f.shape[2:] == (3,) else f for f in (first, second)]
    vectors = optical_flow_ilk(*(frame.astype(np.float32) for frame in pair))
    return np.moveaxis(vectors[::-1], 0, -1)


def layered_pair(
    photo: str,
    *,
    shape: tuple[int, int] = (384, 512),
    turn: float = 0.02,
    shift: tuple[int, int] = (-9, 5),
    gain: float = 1.0,
    noise: float = 2.0,
    grey: bool = False,
) -> Pair:
    """A photograph turns, grows and ripples while an oval slides over it by `shift`."""
    back, front = (
        cv2.resize(vl.data.photo(name), shape[::-1], interpolation=cv2.INTER_AREA)
        for name in (photo, "immunohistochemistry")
    )
    if grey:
        back, front = vl.image.to_grey(back), vl.image.to_grey(front)
    y, x = np.indices(shape) - np.reshape(shape, (2, 1, 1)) / 2
    truth = np.dstack(
        [turn * (0.4 * x - y) + 2 * np.sin(y / 50), turn * (x + 0.4 * y) + 2 * np.cos(x / 60)]
    )
    first, second = vl.data.warped_pair(back, truth)
    oval = np.hypot(x, 1.3 * y) < shape[0] / 5
    first[oval], truth[oval] = front[oval], shift
    second[np.roll(oval, shift[::-1], (0, 1))] = front[oval]
    rng = np.random.default_rng(0)
    first, second = (
        np.clip(rng.normal(frame, noise) + 0.5, 0, 255).astype(np.uint8)
        for frame in (first, gain * second)
    )
    return first, second, truth


def warped_volume(shape: tuple[int, int, int] = (256, 128, 128)) -> Pair:
    """The middle of the CT scan, bent by up to 4 voxels."""
    scan = vl.data.volume()
    scan = scan[
        tuple(slice((n - k) // 2, (n + k) // 2) for n, k in zip(scan.shape, shape, strict=True))
    ]
    z, y, x = np.indices(shape)
    waves = 2 * np.sin(z / 30) + 1, 2 * np.cos(x / 25) * np.sin(z / 40), 1.5 * np.sin(y / 20) + 0.5
    truth = np.stack(waves, axis=-1)
    return *vl.data.warped_pair(scan, truth), truth


def middlebury(folder: Path) -> Iterator[tuple[str, Pair]]:
    for truth in sorted([*folder.glob("*/flow10.flo"), *folder.glob("flow/*/flow10.flo")]):
        first, second = (vl.read_image(truth.with_name(f"frame{n}.png")) for n in (10, 11))
        yield truth.parent.name, (first, second, vl.io.read_flow(truth))


def other_pairs() -> Iterator[tuple[str, Pair]]:
    left, right, disparity = skimage.data.stereo_motorcycle()
    yield "stereo motorcycle", (left, right, np.dstack([-disparity, np.zeros_like(disparity)]))
    yield "rendered: fast turn", layered_pair("astronaut", turn=0.06)
    yield "rendered: 20% darker", layered_pair("coffee", gain=0.8)
    yield "rendered: noise of 8", layered_pair("chelsea", noise=8)
    yield "rendered: fast object", layered_pair("rocket", shift=(24, -10))


def report_pairs(pairs: Iterator[tuple[str, Pair]]) -> None:
    ours = ["robust", "variational", "horn-schunck", "iterative"]
    peers = {"DeepFlow": deepflow, "DIS medium": dis, "scikit-image": skimage_ilk}
    errors, trust = {}, {method: {} for method in ours[:3]}
    for name, (first, second, truth) in pairs:
        flows = {method: vl.optical_flow(first, second, method) for method in ours}
        results = [*flows.values(), *(peer(first, second) for peer in peers.values())]
        errors[name] = [np.nanmean(endpoint_error(result, truth)) for result in results]
        for method, rows in trust.items():
            rows[name] = _trust(flows[method], truth)
    print_table(["end-point error (px)", *ours, *peers], _with_mean(errors))
    heads = ["angular error (°)", "valid (%)", "error if valid", "over 3 px yet valid (%)"]
    for method, rows in trust.items():
        print_table([method, *heads], _with_mean(rows))


def _trust(flow: vl.flow.Flow, truth: np.ndarray) -> list[float]:
    error = endpoint_error(flow, truth)
    valid = error[flow.valid & np.isfinite(error)]
    return [
        np.nanmean(vl.flow.angular_error(flow, truth)),
        100 * valid.size / np.isfinite(error).sum(),
        valid.mean(),
        100 * (valid > 3).mean(),
    ]


def _with_mean(rows: dict[str, list[float]]) -> dict[str, list[float]]:
    return rows | {"mean": np.mean(list(rows.values()), axis=0)}


def report_ablation(pairs: Iterator[tuple[str, Pair]]) -> None:
    parts = [name for name, value in vars(Variational()).items() if value is True]
    variants = {"variational": Variational()}
    variants |= {f"no {part}": Variational(**{part: False}) for part in parts}
    variants |= {name: Variational(penalty=name) for name in ("quadratic", "lorentzian")}
    rows = {
        name: [
            np.nanmean(endpoint_error(vl.optical_flow(first, second, settings), truth))
            for settings in variants.values()
        ]
        for name, (first, second, truth) in pairs
    }
    print_table(["end-point error (px)", *variants], _with_mean(rows))


def report_volume() -> None:
    first, second, truth = warped_volume()
    rows = {}
    for name, method in {"vislib": vl.volume_flow, "scikit-image": skimage_ilk}.items():
        error = endpoint_error(method(first, second), truth)
        rows[name] = [error.mean(), np.median(error), error[first > 100].mean()]
    print_table(["CT scan, error (voxels)", "mean", "median", "mean where dense"], rows)
    cube = np.tile(vl.data.volume(), (1, 2, 2))
    moved = np.roll(cube, 2, axis=0)
    tracemalloc.start()
    flow = vl.volume_flow(cube, moved)
    peak, result = tracemalloc.get_traced_memory()[1], flow.vectors.nbytes + flow.valid.nbytes
    print(f"256³ voxels: peak memory {peak / 2**20:.0f} MiB, of which the result is {result >> 20}")


def print_table(heads: list[str], rows: dict[str, list[float]]) -> None:
    print("|", " | ".join(heads), "|\n" + "|---" * len(heads) + "|")
    for name, values in rows.items():
        print(f"| {name} |", " | ".join(f"{value:.3f}" for value in values), "|")
    print()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--no-volume", action="store_true", help="skip the slowest part")
    parser.add_argument("--ablate", action="store_true")
    options = parser.parse_args()
    report = report_ablation if options.ablate else report_pairs
    if options.folder:
        if not any(middlebury(options.folder)):
            parser.error(f"{options.folder} holds no NAME/flow10.flo")
        report(middlebury(options.folder))
    report(other_pairs())
    if not (options.no_volume or options.ablate):
        report_volume()
