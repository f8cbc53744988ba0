"""The template, correlation and fused trackers, and the parts of the filter."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

import vislib as vl
from benchmarks.opencv_trackers import PEERS
from benchmarks.plain_features import literal_features
from benchmarks.timing import Case
from vislib.tracking import RidgeFilter, gradient_features
from vislib.tracking.mosse import gaussian_label

_PEER_OF = {"fused": "CSRT", "correlation": "CSRT", "template": "matchTemplate"}
_FRAMES = 15


def _clips() -> Iterator[tuple[str, list[np.ndarray], list[np.ndarray], np.ndarray]]:
    """A name, our frames, the same as OpenCV needs them (8-bit BGR), and the true boxes."""
    scene = vl.data.moving_target(frames=_FRAMES)
    for zoom, form in [
        (0.5, "colour uint8"),
        (1, "colour uint8"),
        (1.01, "grey uint8"),
        (2, "colour uint8"),
        (2, "grey uint16"),
        (2, "colour float32"),
        (6, "colour uint8"),
    ]:
        frames = [cv2.resize(frame, None, fx=zoom, fy=zoom) for frame in scene.frames]
        if "grey" in form:
            frames = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames]
        code = cv2.COLOR_GRAY2BGR if "grey" in form else cv2.COLOR_RGB2BGR
        theirs = [cv2.cvtColor(frame, code) for frame in frames]
        if "uint16" in form:
            frames = [frame.astype(np.uint16) * 257 for frame in frames]
        if "float32" in form:
            frames = [frame / np.float32(255) for frame in frames]
        rows, columns = frames[0].shape[:2]
        yield f"{columns}×{rows} {form}", frames, theirs, zoom * scene.boxes


def _run_peer(name: str, frames: list[np.ndarray], box: np.ndarray) -> list:
    tracker = PEERS[name](frames[0], vl.Box(*box))
    return [tracker.update(frame) for frame in frames[1:]]


def _our_filter(sample: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    ridge = RidgeFilter(wanted, regularisation=0.01)
    ridge.learn(sample)
    return ridge.respond(sample[:, ::-1])


def _numpy_filter(sample: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    F = np.fft.rfft2(sample)
    W = np.fft.rfft2(wanted).conj() * F / ((abs(F) ** 2).sum(axis=0) + 0.01)
    return np.fft.irfft2((W.conj() * np.fft.rfft2(sample[:, ::-1])).sum(axis=0), wanted.shape)


def cases() -> Iterator[Case]:
    for name, ours, theirs, truth in _clips():
        for method, peer in _PEER_OF.items():
            yield Case(
                f'`track`, "{method}"',
                f"{name}, {_FRAMES} frames",
                peer,
                partial(vl.track, ours, truth[0], method),
                partial(_run_peer, peer, theirs, truth[0]),
                lambda track, _, truth=truth: vl.overlap(track.boxes, truth).min() > 0.8,
            )
    for side in (44, 125, 400):
        for kind, channels in {"colour": slice(None), "grey": 1}.items():
            picture = vl.data.photo("astronaut")[:side, :side, channels].copy()
            yield Case(
                "`tracking.gradient_features`",
                f"{side}×{side} {kind} uint8",
                "NumPy",
                partial(gradient_features, picture),
                partial(literal_features, picture),
                partial(np.allclose, atol=1e-4),
            )
        sample = gradient_features(picture)
        wanted = gaussian_label(sample.shape[1:], 1)
        yield Case(
            "`tracking.RidgeFilter`",
            f"19×{side // 4}×{side // 4}, learn and respond",
            "NumPy",
            partial(_our_filter, sample, wanted),
            partial(_numpy_filter, sample, wanted),
            partial(np.allclose, atol=1e-4),
        )
