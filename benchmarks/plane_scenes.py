"""Clips of a photograph on a moving card, whose corners are known on every frame."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

KINDS = ("gentle", "zoom", "tilt", "spin", "shake", "light", "covered", "edge", "away")
FRAMES = 60
# In "away" the card is absent on these frames, and comes back elsewhere, turned and resized.
ABSENT = range(15, 30)
_CARD = np.array([(-1, -0.75, 0), (1, -0.75, 0), (1, 0.75, 0), (-1, 0.75, 0)])
_DISTANCE, _EXPOSURE = 5.0, np.linspace(-0.3, 0.3, 9)


class Clip(NamedTuple):
    """Grey uint8 frames, and the card's corners on each: NaN where it is absent."""

    frames: list[np.ndarray]
    corners: np.ndarray


def clips(photos: list[np.ndarray], kind: str, seed: int) -> Iterator[Clip]:
    """One for each grey photograph. The next two are the background and the occluder."""
    for index, photo in enumerate(photos):
        others = (photos[(index + step) % len(photos)] for step in (1, 2))
        yield render(kind, photo, *others, np.random.default_rng([seed, index, KINDS.index(kind)]))


def render(
    kind: str,
    photo: np.ndarray,
    background: np.ndarray,
    occluder: np.ndarray,
    rng: np.random.Generator,
    size: tuple[int, int] = (480, 360),
    count: int = FRAMES,
) -> Clip:
    """Drawn at twice the size and averaged down, with noise of σ = 3."""
    width = size[0]
    card = cv2.resize(
        np.float32(photo), (width * 5 // 6, width * 5 // 8), None, 0, 0, cv2.INTER_AREA
    )
    background, occluder = (cv2.resize(np.float32(p), size) for p in (background, occluder))
    path, frames, truth = _Path(kind, rng, size), [], []
    x, y = np.meshgrid(*(np.linspace(-1, 1, n, dtype=np.float32) for n in size))
    across = np.cos(angle := rng.uniform(0, 7)) * x + np.sin(angle) * y
    for t in range(count):
        frame, corners = np.roll(background, t, axis=1), path.corners(t)
        swell = np.sin(np.pi * t / FRAMES) ** 2
        if kind == "away" and t in ABSENT:
            corners = corners * np.nan
        else:
            moments = t + _EXPOSURE if kind == "shake" and t else [t]
            frame = np.mean([_drawn(card, path.corners(s), frame) for s in moments], axis=0)
        if kind == "light":  # It dims, a shadow's edge crosses, and so does a highlight.
            shadow = 1 - 0.6 * swell / (1 + np.exp(-30 * (across - 0.5 + t / FRAMES)))
            glare = 130 * swell * np.exp(-((x + 0.5 - t / FRAMES) ** 2 + y**2) / 0.03)
            frame = (1 - 0.5 * swell) * shadow * frame + glare
        if kind == "covered" and t:  # A bar crosses, and hides up to about half of the card.
            frame = np.where(abs(across - 0.8 + 1.6 * t / FRAMES) < 0.18, occluder, frame)
        frames.append(np.uint8(rng.normal(frame, 3).clip(0, 255).round()))
        truth.append(corners)
    return Clip(frames, np.array(truth))


class _Path:
    """A pinhole camera's view of a card that sways, and does what its kind says besides."""

    def __init__(self, kind: str, rng: np.random.Generator, size: tuple[int, int]) -> None:
        self.kind, self.size = kind, np.array(size)
        self.phases, self.rates = rng.uniform(0, 7, 6), rng.uniform(0.05, 0.15, 6)
        self.axis = np.array([np.cos(angle := rng.uniform(0, 7)), np.sin(angle), 0])
        self.leap = rng.uniform(-1, 1, 6) * (0.5, 0.5, np.pi, 0.25, 0.15, 0.5)

    def corners(self, t: float) -> np.ndarray:
        # Three angles, the place in widths of the frame, and the logarithm of the distance.
        pose = np.sin(self.rates * t + self.phases) * (0.3, 0.3, 0.2, 0.06, 0.05, 0.1)
        wave, tilt = np.sin(2 * np.pi * t / FRAMES), np.zeros(3)
        match self.kind:
            case "zoom":
                pose[5] += np.log(3) * wave
            case "tilt":
                pose[:2], tilt = 0, np.radians(72) * wave * self.axis
            case "spin":
                pose[2] += 0.2 * t
            case "shake":
                pose[3:5] += 0.07 * np.sin(7 * self.rates[:2] * t)
            case "edge":
                pose[3:5] += wave * self.axis[:2] * (0.47, 0.35)
            case "away" if t >= ABSENT.stop:
                pose += self.leap
        turn = Rotation.from_rotvec(tilt) * Rotation.from_euler("xyz", pose[:3])
        points = turn.apply(_CARD) + np.array([0, 0, _DISTANCE * np.exp(pose[5])])
        return self.size[0] * (points[:, :2] / points[:, 2:] + pose[3:5]) + self.size / 2


def _drawn(card: np.ndarray, corners: np.ndarray, background: np.ndarray) -> np.ndarray:
    fine, (height, width) = np.float32(2 * corners + 0.5), background.shape
    rows, columns = card.shape
    edge = np.float32([(0, 0), (columns, 0), (columns, rows), (0, rows)]) - 0.5
    shrink = np.sqrt(card.size / cv2.contourArea(fine))
    if shrink > 1.2:
        card = cv2.GaussianBlur(card, None, 0.4 * shrink)
    H = cv2.getPerspectiveTransform(edge, fine)
    colour, cover = (
        cv2.resize(cv2.warpPerspective(layer, H, (2 * width, 2 * height)), (width, height))
        for layer in (card, np.ones_like(card))
    )
    return colour + (1 - cover) * background
