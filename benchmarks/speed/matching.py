"""Template matching beside OpenCV's ``matchTemplate``."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import product

import cv2
import numpy as np

import vislib as vl
from benchmarks.opencv_matching import FLAGS, best_box, boxes_above, boxes_over_scales
from benchmarks.timing import Case

SIZES = {"512²": (512, 512), "1080p": (1080, 1920), "4K": (2160, 3840)}
SIZES |= {"small": (71, 93), "odd": (601, 803)}
PEER = "cv2.matchTemplate"


@cache
def picture(size: str, kind: str, dtype: str = "uint8") -> np.ndarray:
    """A photograph with a sensor's noise."""
    image = cv2.resize(vl.data.photo("coffee"), SIZES[size][::-1], interpolation=cv2.INTER_CUBIC)
    image = image if kind == "colour" else image[..., 1]
    image = (image + np.random.default_rng(0).normal(0, 2, image.shape)).clip(0, 255)
    return (image * {"uint8": 1, "uint16": 257}.get(dtype, 1 / 255)).astype(dtype)


def crop(image: np.ndarray, side: int) -> np.ndarray:
    y, x = (image.shape[0] - side) // 2, (image.shape[1] - side) * 3 // 5
    return image[y : y + side, x : x + side].copy()


def opencv_map(image, template, method, mask=None):
    # OpenCV takes uint8 and float32 only, so converting is part of its job.
    if image.dtype != np.uint8:
        image, template = np.asarray(image, np.float32), np.asarray(template, np.float32)
    return cv2.matchTemplate(image, template, FLAGS.get(method, cv2.TM_SQDIFF), mask=mask)


def agrees_with_compare(image, template, method, mask, ours, theirs) -> bool:
    """OpenCV's own rounding is too coarse to judge by, so check places against the definition."""
    rng, (h, w) = np.random.default_rng(0), template.shape[:2]
    places = rng.integers(0, ours.shape, (20, 2))
    right = [
        vl.compare(image[y : y + h, x : x + w], template, method, mask=mask) for y, x in places
    ]
    slack = {"zncc": 1e-4, "ccorr": 1e-6 * max(right)}.get(method, 0)
    return ours.shape == theirs.shape and np.allclose(ours[tuple(places.T)], right, 5e-4, slack)


def map_case(group, method, size, kind, side, dtype="uint8", masked=False) -> Case:
    image = picture(size, kind, dtype)
    template, mask = crop(image, side), None
    if masked:
        mask = (vl.data.icon("mail", side)[..., 3] > 127).astype(np.uint8)
    return Case(
        group,
        f"{method} {size} {kind} {dtype} {side} px",
        PEER + (" (SSD)" if method == "sad" else ""),
        partial(vl.match_template, image, template, method, mask=mask),
        partial(opencv_map, image, template, method, mask),
        partial(agrees_with_compare, image, template, method, mask),
    )


def map_cases() -> Iterator[Case]:
    grid = list(product(["512²", "1080p"], ["grey", "colour"]))
    for method, (size, kind), side in product(FLAGS, grid, [8, 16, 32, 64, 128]):
        yield map_case(f"match_template, {method}", method, size, kind, side)
    for method, (size, kind), side in product(["zncc", "ssd"], grid[:3], [16, 64]):
        yield map_case("match_template, masked", method, size, kind, side, masked=True)
    for size, kind in grid:
        yield map_case("match_template, sad", "sad", size, kind, 16)
    for kind in ["grey", "colour"]:
        for dtype, side in product(["uint16", "float32", "float64"], [11, 45]):
            yield map_case("match_template, other dtypes", "zncc", "odd", kind, side, dtype)
        yield map_case("match_template, small", "zncc", "small", kind, 31, "float32")
        yield map_case("match_template, 4K", "zncc", "4K", kind, 64)


def assorted_cases() -> Iterator[Case]:
    """Random sizes and oblong templates, on pictures with black, white and plain areas."""
    rng = np.random.default_rng(11)
    names = ["astronaut", "rocket", "hubble_deep_field", "retina", "chelsea", "screenshot"]
    for name, kind, _ in product(names, ["grey", "colour"], range(2)):
        H, W = rng.integers(400, [1300, 2000]).tolist()
        h, w = np.exp(rng.uniform(np.log(8), np.log(128), 2)).astype(int).tolist()
        if name == "screenshot":
            image = vl.data.screenshot("mail", (1,), shape=(H, W)).image
        else:
            image = cv2.resize(vl.data.photo(name), (W, H))
        image = image if kind == "colour" else image[..., 1].copy()
        places = rng.integers(0, [H - h, W - w], (20, 2))
        template = max((image[y : y + h, x : x + w].copy() for y, x in places), key=np.std)
        yield Case(
            "match_template, zncc, assorted",
            f"{name} {W}×{H} {kind}, {w}×{h} px",
            PEER,
            partial(vl.match_template, image, template),
            partial(opencv_map, image, template, "zncc"),
            partial(agrees_with_compare, image, template, "zncc", None),
        )


def same_boxes(least_overlap, truth, ours, theirs) -> bool:
    truth = np.array(theirs if truth is None else truth)
    overlaps = vl.overlap(truth[:, None], [match.box for match in ours])
    return len(ours) == len(truth) and overlaps.max(axis=1).min() > least_overlap


def search_cases() -> Iterator[Case]:
    for method, size, kind in product(["sad", "zncc"], ["512²", "1080p"], ["grey", "colour"]):
        for side in [8, 16, 32, 128] if method == "sad" else [32]:
            image = picture(size, kind)
            template = crop(image, side)
            noisy = template + np.random.default_rng(1).normal(0, 2 * (side > 16), template.shape)
            template = noisy.round().clip(0, 255).astype(np.uint8)
            yield Case(
                f"find_template, best {method}",
                f"{size} {kind} {side} px",
                PEER + (" (SSD)" if method == "sad" else "") + ", minMaxLoc",
                partial(vl.find_template, image, template, method),
                partial(best_box, image, template, "ssd" if method == "sad" else method),
                partial(same_boxes, 0.99, None),
            )
    coins = vl.data.photo("coins")
    yield Case(
        "find_template, threshold",
        "coins",
        PEER + ", NMSBoxes",
        partial(vl.find_template, coins, coins[170:220, 75:130], threshold=0.7),
        partial(boxes_above, coins, coins[170:220, 75:130], 0.7),
        partial(same_boxes, 0.99, None),
    )
    for name, size, shape in [("mail", 32, (360, 640)), ("play", 64, (720, 1280))]:
        shot = vl.data.screenshot(name, size=size, shape=shape)
        yield Case(
            "find_template, scales",
            f"{size} px icon with alpha, {shape[0]}p",
            PEER + " at steps of 7%",
            partial(vl.find_template, shot.image, shot.icon, threshold=0.9, scales=(0.5, 2)),
            partial(boxes_over_scales, shot.image, shot.icon, 0.9, (0.5, 2)),
            partial(same_boxes, 0.9, shot.boxes),
        )
    for kind, side in product(["grey", "colour"], [32, 96]):
        image = picture("odd", kind)
        template = cv2.resize(
            crop(image, side * 5 // 4), (side, side), interpolation=cv2.INTER_AREA
        )
        yield Case(
            "find_template, scales",
            f"best, odd {kind} {side} px",
            PEER + " at steps of 7%",
            partial(vl.find_template, image, template, scales=(0.5, 2)),
            partial(boxes_over_scales, image, template, None, (0.5, 2)),
            partial(same_boxes, 0.85, None),
        )


def numpy_zncc(a: np.ndarray, b: np.ndarray) -> float:
    a, b = a - a.mean(axis=(0, 1)), b - b.mean(axis=(0, 1))
    return (a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum())


def cases() -> Iterator[Case]:
    yield from map_cases()
    yield from assorted_cases()
    yield from search_cases()
    for size, kind in product(["small", "odd"], ["grey", "colour"]):
        a = picture(size, kind)
        b = a[::-1].copy()
        ours, theirs = partial(vl.compare, a, b), partial(numpy_zncc, a, b)
        yield Case("compare", f"{size} {kind}", "NumPy", ours, theirs, np.isclose)
