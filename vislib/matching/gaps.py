"""Matching in an image that has no data in places, which a masked array marks.

With d = 1 on data and 0 in a gap, each window is scored by the formulas of `scores` with the
weights w d. A sum is then converted to the whole template's area, by Σ w / Σ w d.

The image carries d as one more channel, so that d goes wherever the image is cut or resized.
Padfield, "Masked object registration in the Fourier domain", 2012.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from vislib.matching.checks import is_flat
from vislib.matching.scores import ssd_from_sums

if TYPE_CHECKING:
    from vislib.matching.template import Template

# A scrap of a template fits almost anywhere, and so does a plain part of it. A window has a score
# only if these shares of the template's area and of its Σ w (T − T̄)² lie on data.
_LEAST_AREA, _LEAST_SPREAD = 0.5, 0.25
# The FFT's rounding, as a share of the largest sum in a map.
_ROUNDING = 1e-13


def with_gaps(pixels: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """The image ``(H, W, C)`` with d as a last channel."""
    return np.dstack([pixels, (~missing).astype(pixels.dtype)])


def has_gaps(image: np.ndarray, template: Template) -> bool:
    """Whether the image is one from `with_gaps`."""
    return image.shape[2] > template.values.shape[2]


def scores_with_gaps(
    image: np.ndarray, template: Template, xs: np.ndarray, ys: np.ndarray
) -> np.ndarray:
    """`Template.scores_at`. A window with too little data has the worst score, an infinite one."""
    pixels, (h, w) = np.ascontiguousarray(image[..., :-1]), template.weights.shape
    scores = template.scores_at(pixels, xs, ys)
    for k, (x, y) in enumerate(zip(xs, ys, strict=True)):
        weights = template.weights * image[y : y + h, x : x + w, -1].clip(0, 1)
        if np.array_equal(weights, template.weights):
            continue
        seen = replace(template, weights=weights)
        if seen.area and _enough(template, seen.area, seen.spread):
            factor = 1 if template.normalised else template.area / seen.area
            scores[k] = factor * seen.scores_at(pixels, [x], [y])[0]
        else:
            scores[k] = template.sign * np.inf
    return scores


def map_with_gaps(image: np.ndarray, template: Template) -> np.ndarray:
    """`Template.score_map`, with the scores of `scores_with_gaps`."""
    pixels, d = np.ascontiguousarray(image[..., :-1]), image[..., -1] > 0.5
    scores = template.score_map(pixels)  # Right for each window that meets no gap.
    w, T = template.weights, template.deviations
    touched = _slide(~d, w > 0) > 0.5
    if not touched.any():
        return scores
    with np.errstate(all="ignore"):
        n = _slide(d, w)
        own_sums = np.array([_slide(d, w * plane) for plane in T])
        own_squares = _slide(d, w * (T**2).sum(axis=0))
        own_spread = own_squares - (own_sums**2).sum(axis=0) / n
        if template.method == "zncc":
            level, I = _centred(pixels, d)
            sums = np.array([_slide(plane, w) for plane in I])
            products = np.array([_slide(plane, w * t) for plane, t in zip(I, T, strict=True)])
            squares = _slide((I**2).sum(axis=0), w)
            spreads = squares - (sums**2).sum(axis=0) / n
            spreads[spreads <= _ROUNDING * squares.max()] = 0
            partial = template.correlate(
                sums / n + level[:, None, None],
                products - own_sums * sums / n,
                spreads,
                own=(own_sums / n + template.mean[:, None, None], own_spread),
            )
        else:
            partial = _sums(pixels, d, template, own_squares) * template.area / n
    partial[~_enough(template, n, own_spread)] = template.sign * np.inf
    scores[touched] = partial[touched]
    return scores


def _sums(
    pixels: np.ndarray, d: np.ndarray, template: Template, own_squares: np.ndarray
) -> np.ndarray:
    """SSD, cross-correlation or SAD, with the weights w d."""
    w, T = template.weights, template.deviations
    I = d * (pixels.transpose(2, 0, 1) - template.mean[:, None, None])
    if template.method == "ssd":
        products = sum(_slide(plane, w * t) for plane, t in zip(I, T, strict=True))
        squares = _slide((I**2).sum(axis=0), w)
        return np.maximum(ssd_from_sums.py_func(own_squares, products, squares), 0)
    if template.method == "ccorr":
        return template.score_map(np.where(d[..., None], pixels, 0.0))
    # With T̄ in the gaps, each gap adds w |T − T̄|, and that is taken off again.
    filled = template.score_map(np.where(d[..., None], pixels, template.mean))
    return np.maximum(filled - _slide(~d, w * np.abs(T).sum(axis=0)), 0)


def _centred(pixels: np.ndarray, d: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The image's mean colour, and d times the rest as ``(C, H, W)``. This rounds less."""
    level = pixels.mean(axis=(0, 1), dtype=np.float64)
    return level, d * (pixels.transpose(2, 0, 1) - level[:, None, None])


def _enough(template: Template, area: np.ndarray | float, spread: np.ndarray | float) -> np.ndarray:
    # The slack keeps a window that has exactly the least, however its sums were rounded.
    slack = 1 - 1e-9
    patterned = np.greater_equal(spread, slack * _LEAST_SPREAD * template.spread)
    return (area >= slack * _LEAST_AREA * template.area) & (
        patterned | is_flat(template.values, template.weights)
    )


def _slide(plane: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    """Σ K(x, y) I(x + u, y + v) at each (u, v) where the kernel fits, in double precision."""
    from scipy.signal import fftconvolve  # slow to load, and seldom needed

    return fftconvolve(plane.astype(float), kernel[::-1, ::-1].astype(float), mode="valid")
