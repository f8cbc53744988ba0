"""The bundled data and the scenes with exact truth, beside the same jobs done with OpenCV."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
import skimage.data
from PIL import Image

import vislib as vl
from benchmarks.speed.files import close, opencv_frames
from benchmarks.timing import Case


def opencv_texture(shape: tuple[int, int]) -> np.ndarray:
    noise = np.pad(np.random.default_rng(0).standard_normal(shape), 8, "wrap")
    smooth = cv2.GaussianBlur(noise, (17, 17), 2)[8:-8, 8:-8]
    return 128 + 35 * (smooth - smooth.mean()) / smooth.std()


def opencv_warp(picture: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    places = (np.dstack(np.indices(picture.shape[:2])[::-1]) + vectors).astype(np.float32)
    return cv2.remap(picture, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT_101)


def opencv_shift(picture: np.ndarray, shift: tuple[float, float]) -> np.ndarray:
    matrix, size = np.column_stack([np.eye(2), shift]), picture.shape[1::-1]
    return cv2.warpAffine(picture, matrix, size, None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT_101)


def opencv_scene(backdrop: np.ndarray, sprite: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """An oval sprite pasted at each box, with sub-pixel edges."""
    h, w, _ = sprite.shape
    oval = cv2.ellipse(np.zeros((h, w), "u1"), (((w - 1) / 2, (h - 1) / 2), (w, h), 0), 255, -1)
    layers, frames = np.dstack([sprite, oval]), np.repeat(backdrop[None], len(boxes), axis=0)
    for frame, (x, y, width, height) in zip(frames, boxes, strict=True):
        part = frame[int(y) : int(y + height) + 2, int(x) : int(x + width) + 2]
        matrix = np.array([[width / w, 0, x % 1 - 0.3], [0, height / h, y % 1 - 0.3]])
        placed = cv2.warpAffine(layers, matrix, part.shape[1::-1])
        alpha = placed[..., 3] / np.float32(255)
        part[:] = cv2.blendLinear(placed[..., :3], part, alpha, 1 - alpha)
    return frames


def rendered() -> Iterator[Case]:
    for shape in [(97, 121), (480, 640)]:
        jobs = partial(vl.data.texture, shape), partial(opencv_texture, shape)
        yield Case("data.texture", f"{shape}", "GaussianBlur", *jobs, np.allclose)
        picture = vl.data.texture(shape)
        vectors = np.dstack([vl.data.texture(shape, sigma=20, rng=k) / 20 - 6 for k in (1, 2)])
        yield Case(
            "data.warped_pair",
            f"{shape}",
            "remap, with a rougher cubic",
            lambda p=picture, v=vectors: vl.data.warped_pair(p, v)[0],
            partial(opencv_warp, picture, vectors),
            close(0.5),
        )
        yield Case(
            "data.shifted_pair",
            f"{shape}",
            "warpAffine, with a rougher cubic",
            lambda p=picture: vl.data.shifted_pair(p, (2.3, -1.6))[1],
            partial(opencv_shift, picture, (2.3, -1.6)),
            close(1),
        )
    backdrop = cv2.resize(vl.data.photo("rocket")[:420, 40:600], (320, 240))
    sprite = cv2.GaussianBlur(vl.data.photo("astronaut"), (0, 0), 1)[300:430, 115:225]
    for count in (10, 200):
        yield Case(
            "data.moving_target",
            f"{count} frames",
            "warpAffine, blendLinear",
            lambda count=count: vl.data.moving_target(frames=count).frames,
            partial(opencv_scene, backdrop, sprite, vl.data.moving_target(frames=count).boxes),
            close(1),
        )


def bundled() -> Iterator[Case]:
    folder = vl.data.course_folder() / "data"
    coffee = str(skimage.data.data_dir) + "/coffee.png"
    jobs = partial(vl.data.photo, "coffee"), partial(cv2.imread, coffee, cv2.IMREAD_COLOR_RGB)
    yield Case("data.photo", "coffee", "imread", *jobs, np.array_equal)
    jobs = lambda: [*vl.data.clip("plant")][-1], partial(opencv_frames, folder / "plant.mp4")
    yield Case("data.clip", "plant", "VideoCapture", *jobs, close(3))
    jobs = vl.data.volume, lambda: np.load(folder / "stent.npz")["arr_0"]
    yield Case("data.volume", "the CT scan", "NumPy", *jobs, np.array_equal)


def drawn() -> Iterator[Case]:
    """These are drawn with Pillow, so their peers start from the finished drawing."""
    large = Image.fromarray(vl.data.icon("mail", 400))
    jobs = vl.data.icon, lambda: np.array(large.resize((32, 32), Image.Resampling.LANCZOS))
    yield Case("data.icon", "32 px", "Pillow's resize alone", *jobs, close(1))
    page, rng = vl.data.screenshot().image, np.random.default_rng(0)
    yield Case(
        "data.screenshot",
        "360p with noise",
        "NumPy's noise alone",
        lambda: vl.data.screenshot(noise=2).image,
        lambda: (page + rng.normal(0, 2, page.shape)).round().clip(0, 255).astype(np.uint8),
        close(3),
    )


def cases() -> Iterator[Case]:
    yield from rendered()
    yield from bundled()
    yield from drawn()
