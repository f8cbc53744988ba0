"""Feature matching among copies, glare and patterns: ``python -m benchmarks.awkward_features``.

A result is right if the first picture's corners land within 3 px of a true place, on average.
Where there is no true place, any homography is wrong.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise, permutations

import numpy as np
from scipy import ndimage
from scipy.special import expit
from skimage import data
from skimage.transform import SimilarityTransform, warp

import vislib as vl
from vislib.matching import apply_homography, extract_features

LIMIT = 3.0
# Three subjects, and then two textures.
DESIGN = "astronaut", "coins", "hubble_deep_field", "brick", "page"
HELD_OUT = "camera", "chelsea", "immunohistochemistry", "grass", "text"

type Case = tuple[str, np.ndarray, np.ndarray, list[np.ndarray]]


def middle(name: str, rows: int, columns: int) -> np.ndarray:
    grey = vl.image.to_grey(getattr(data, name)(), dtype=float)
    top, left = (max(n - size, 0) // 2 for n, size in zip(grey.shape, (rows, columns), strict=True))
    return grey[top : top + rows, left : left + columns]


def shift(x: float, y: float) -> np.ndarray:
    return SimilarityTransform(translation=(x, y)).params


def copies(name: str, turn: float, rng: np.random.Generator) -> Iterator[Case]:
    thing = middle(name, 100, 100)
    for rows, columns, noise in (1, 2, 0), (1, 2, 3), (1, 3, 3), (4, 4, 2):
        scene, truths = np.full((130 * rows, 130 * columns), 128.0), []
        for y, x in np.ndindex(rows, columns):
            pose = SimilarityTransform(rotation=rng.uniform(-turn, turn)).params
            H = shift(130 * x + 65.3, 130 * y + 64.6) @ pose @ shift(-50, -50)
            H = H if noise else shift(130 * x + 16, 16)
            laid = warp(thing, np.linalg.inv(H), output_shape=scene.shape, cval=np.nan)
            scene = np.where(np.isnan(laid), scene, laid)
            truths.append(H)
        scene = rng.normal(scene, noise)
        yield "copies in the second", thing, scene, truths
        yield "copies in the first", scene, thing, [np.linalg.inv(H) for H in truths]


def glare(name: str, rng: np.random.Generator) -> Iterator[Case]:
    faint = 3000 + middle(name, 220, 230)
    views = faint[:200, :200], faint[20:, 30:]
    y, x = np.mgrid[:200, :200]
    lamp, hot = np.exp(-((x - 60) ** 2 + (y - 70) ** 2) / 200), rng.random(x.shape) < 0.004
    hidden = (np.hypot(x - 100, y - 100) > 90) | (rng.random(x.shape) < 0.02)
    faults = {
        "no fault": lambda view: view,
        "hot pixels": lambda view: np.where(hot, 65535, view),
        "lamp": lambda view: view + 60000 * lamp,
        "saturated patch": lambda view: np.where((x > 130) & (y < 80), 65535, view),
        "dark border": lambda view: np.where(np.maximum(abs(x - 100), abs(y - 100)) > 80, 0, view),
        "masked": lambda view: np.ma.masked_array(np.where(hidden, -9999, view), hidden),
    }
    for kind, fault in faults.items():
        first, second = (fault(rng.normal(view, 2)) for view in views)
        yield kind, first, second, [shift(-30, -20)]


def round_things(rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Light to add to a picture: a lamp, a disc, a ring, an oval, a halo and a porthole."""
    y, x = np.mgrid[:200, :200] - rng.uniform(60, 140, (2, 1, 1))
    r, height = np.hypot(x, y), 10 ** rng.uniform(2.7, 4.8)
    yield height * np.exp(-((r / rng.uniform(4, 28)) ** 2))
    yield height * expit((rng.uniform(6, 45) - r) / rng.uniform(0.6, 3))
    yield height * np.exp(-((r - rng.uniform(20, 50)) ** 2) / 18)
    yield height * np.exp(-((x / 22) ** 2) - (y / 11) ** 2)
    yield height / (1 + (r / rng.uniform(4, 10)) ** 2) ** 1.5
    yield height * expit(rng.uniform(60, 90) - r)


def patterns(rng: np.random.Generator) -> Iterator[Case]:
    """Nothing says which repeat is meant, so only the true one counts."""
    y, x = np.mgrid[:240, :280]
    side = rng.integers(11, 20)
    board = (x // side + y // side) % 2
    wall = (y % side > 2) & ((x + y // side % 2 * side) % (2 * side) > 2)
    paper = rng.random((2 * side, 2 * side))[y % (2 * side), x % (2 * side)] * 3
    for pattern in board, wall, paper:
        scene = ndimage.gaussian_filter(200.0 * pattern, 1.2)
        for noise in 0, 3:
            first, second = (rng.normal(view, noise) for view in (scene[53:173, 71:201], scene))
            yield "repeating pattern", first, second, [shift(71, 53)]
            yield "repeating pattern", first[:60, :60], second, [shift(71, 53)]


def cases(names: tuple[str, ...], turn: float, seed: int) -> Iterator[Case]:
    rng = np.random.default_rng(seed)
    for name in names[:3]:
        yield from copies(name, turn, rng)
        yield from glare(name, rng)
    yield from patterns(rng)
    yield from patterns(rng)
    for a, b in permutations([middle(name, 150, 200) for name in names], 2):
        yield "unrelated", a, b, []
    spoiled = (list(glare(name, np.random.default_rng(seed)))[1:] for name in names[:4])
    for ours, theirs in pairwise(spoiled):
        for (_, a, _, _), (_, _, b, _) in zip(ours, theirs, strict=True):
            yield "unrelated, with the same fault", a, b, []
    for name in names[3:]:
        whole = middle(name, 300, 500)
        for a, b in permutations([whole[:, :90], whole[:, 94:200], whole[:, 204:]], 2):
            yield "other part of a texture", a, b, []
    for pair in pairwise(middle(name, 200, 200) for name in names[:3]):
        for light in round_things(rng):
            a, b = (rng.normal(picture + light, 2) for picture in pair)
            yield "unrelated, with the same round thing", a, b, []


def verdict(found: vl.matching.FeatureMatches, truths: list[np.ndarray]) -> str:
    if found.homography is None:
        return "refused"
    # Judge on the smaller picture: far beyond it, any homography is a guess.
    H, shape = found.homography, found.first.shape
    if np.prod(shape) > np.prod(found.second.shape):
        H, shape, truths = np.linalg.inv(H), found.second.shape, list(map(np.linalg.inv, truths))
    corners = [(x, y) for x in (0, shape[1] - 1) for y in (0, shape[0] - 1)]
    misses = (apply_homography(H, corners) - apply_homography(T, corners) for T in truths)
    return "right" if any(np.hypot(*miss.T).mean() < LIMIT for miss in misses) else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="for a finished design only")
    held_out = parser.parse_args().held_out
    counts: dict[str, dict[str, Counter]] = defaultdict(lambda: defaultdict(Counter))
    for method, turn in ("sift", 0.3), ("patch", 0.05):
        known: dict[bytes, vl.matching.Features] = {}
        for kind, *pair, truths in cases(HELD_OUT if held_out else DESIGN, turn, int(held_out)):
            for picture in pair:
                if picture.tobytes() not in known:
                    known[picture.tobytes()] = extract_features(picture, method)
            found = vl.match_features(*(known[picture.tobytes()] for picture in pair))
            counts[kind][method][verdict(found, truths)] += 1
    print("Right, refused, wrong\n\n| Kind | SIFT | Patches |\n|---|---|---|")
    for kind, row in counts.items():
        cells = (f"{n['right']}, {n['refused']}, {n['wrong']}" for n in row.values())
        print(f"| {kind} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
