"""The scores as they are defined, one window at a time, in double precision."""

import numpy as np
from numpy.typing import ArrayLike

from vislib.compiled import compiled, inlined
from vislib.image import require_same_shape
from vislib.matching.template import CCORR, OUTLINE, SAD, SSD, Template, prepare

# A correlation coefficient this close to ±1 differs from it by rounding alone.
ROUNDING = 1e-12


def compare(
    a: ArrayLike, b: ArrayLike, method: str = "zncc", *, mask: ArrayLike | None = None
) -> float:
    """Score two pictures of equal size.

    Parameters
    ----------
    a, b : (h, w) or (h, w, C) arrays of any real dtype
        `a` plays the window I, and `b` the template T, whose alpha channel is a mask.
    method : {"zncc", "ssd", "sad", "ccorr"}
        The formula; see `match_template`.
    mask : (h, w) array, optional
        The weight of each pixel.

    Examples
    --------
    >>> a, b = [[1, 5, 1]], [[3, 11, 3]]
    >>> [compare(a, b, method) for method in ("ssd", "sad", "ccorr", "zncc")]
    [44.0, 10.0, 61.0, 1.0]
    """
    window, template = prepare(a, b, method, mask, names=("a", "b"))
    require_same_shape(a=window[..., 0], b=template.weights)
    return float(exact_scores(window, template, [0], [0])[0])


def exact_scores(image: np.ndarray, template: Template, xs: ArrayLike, ys: ArrayLike) -> np.ndarray:
    """The scores of the windows whose top-left corners are at `xs`, `ys`."""
    xs, ys = np.array(xs, np.int64), np.array(ys, np.int64)
    values, weights = template.values, template.weights
    if not template.normalised:
        rows = image.reshape(len(image), -1)
        channels = image.shape[2]
        flat = values.reshape(len(values), -1), weights.repeat(channels, axis=1)
        return _sums(rows, *flat, xs * channels, ys, template.formula)
    means, products, spreads = _moments(image, template.deviations, weights, xs, ys)
    if template.formula == OUTLINE:
        return outline_scores(template, means, products, spreads)
    return _coefficient(products.sum(axis=0), spreads, template.spread)


def outline_scores(
    template: Template, means: np.ndarray, products: np.ndarray, spreads: np.ndarray
) -> np.ndarray:
    """ZNCC with a one-colour icon, as it would look on each window's own background.

    Painted with opacity α on a background B, the icon is ``B + α (ink − B)``. The arguments are the
    windows' Ī and Σ w (α − ᾱ) I, both ``(C, …)``, and their Σ w (I − Ī)².
    """
    spread = template.spread / len(means)
    # The straight line through the points (α, I) meets α = 0 at the background.
    backgrounds = means - template.mean[0] * products / spread
    contrasts = (template.ink - backgrounds.T).T
    painted_spreads = spread * (contrasts**2).sum(axis=0)
    return _coefficient((contrasts * products).sum(axis=0), spreads, painted_spreads)


def _coefficient(products: np.ndarray, spreads: np.ndarray, other: ArrayLike) -> np.ndarray:
    lengths = np.sqrt(np.maximum(spreads, 0)) * np.sqrt(other)
    scores = np.divide(products, lengths, out=np.zeros_like(lengths), where=lengths > 0)
    return np.where(np.abs(scores) > 1 - ROUNDING, np.sign(scores), scores)


@compiled
def _sums(
    rows: np.ndarray, T: np.ndarray, w: np.ndarray, xs: np.ndarray, ys: np.ndarray, formula: int
) -> np.ndarray:
    scores = np.empty(len(xs))
    for k in range(len(xs)):
        total = 0.0
        for i in range(T.shape[0]):
            I = rows[ys[k] + i, xs[k] :]
            for j in range(T.shape[1]):
                if formula == SSD:
                    total += w[i, j] * (T[i, j] - I[j]) ** 2
                elif formula == SAD:
                    total += w[i, j] * abs(T[i, j] - I[j])
                elif formula == CCORR:
                    total += w[i, j] * T[i, j] * I[j]
        scores[k] = total
    return scores


@compiled
def _moments(
    image: np.ndarray, deviations: np.ndarray, w: np.ndarray, xs: np.ndarray, ys: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each window's Ī and Σ w (T − T̄) I by channel, and its Σ w (I − Ī)² over all channels."""
    channels, height, width = deviations.shape
    means, products = np.empty((channels, len(xs))), np.empty((channels, len(xs)))
    spreads = np.empty(len(xs))
    n, top, left = 0.0, 0, 0
    for i in range(height):
        for j in range(width):
            n += w[i, j]
            if w[i, j] > w[top, left]:
                top, left = i, j
    lines, runs = image.reshape(len(image), -1), np.zeros((len(image), 2), np.int64)
    plain = np.empty(height, np.bool_)
    for k in range(len(xs)):
        x, y = xs[k] * channels, ys[k]
        _find_plain_rows(lines, x, y, width * channels, channels, runs, plain)
        spread = level = 0.0
        for c in range(channels):
            # Measuring from one of the window's own pixels keeps a large offset out of the sums.
            origin = np.float64(lines[y + top, x + left * channels + c])
            total = squares = product = 0.0
            for i in range(height):
                # The faint windows that a map leaves to this loop are mostly rows that add nothing.
                if plain[i] and lines[y + i, x + c] == origin:
                    continue
                for j in range(width):
                    # A stride that the compiler knows lets it read many pixels at once.
                    at = np.uint64(x + c) + np.uint64(3 * j if channels == 3 else j)
                    I = lines[y + i, at] - origin
                    total += w[i, j] * I
                    squares += w[i, j] * I * I
                    product += w[i, j] * I * deviations[c, i, j]
            means[c, k], products[c, k] = origin + total / n, product
            spread += squares - total * total / n
            level += origin * origin
        # Ripples in the last digit of a plain area are not a pattern.
        spreads[k] = spread if spread > 1e-30 * n * level else 0.0
    return means, products, spreads


@inlined
def _find_plain_rows(
    lines: np.ndarray, x: int, y: int, length: int, step: int, runs: np.ndarray, plain: np.ndarray
) -> None:
    """Mark the rows of a window that have one colour, with `step` values to a pixel.

    `runs` keeps the latest run of equal pixels in each line, which the next window may share.
    """
    for i in range(len(plain)):
        start, end = runs[y + i, 0], runs[y + i, 1]
        if not start <= x <= end - step:
            start, end = x, x + step
        while end < x + length and lines[y + i, end] == lines[y + i, end - step]:
            end += 1
        runs[y + i, 0], runs[y + i, 1], plain[i] = start, end, end >= x + length
