"""Harris and Shi-Tomasi corners: where a small window changes whichever way it slides.

With the structure tensor ``M = Σ w ∇I ∇Iᵀ`` of (3.2), the responses are::

    R = det M − κ (trace M)²      (3.3)
    R = λ₂, the smaller eigenvalue of M

Chapter 03. Harris and Stephens, "A combined corner and edge detector", 1988; Shi and Tomasi, "Good
features to track", 1994.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import number, one_of, whole_number
from vislib.compiled import compiled
from vislib.image.checks import as_image, require_same_shape
from vislib.image.derivatives import gaussian_window, tensor_entries
from vislib.image.grey import normalised_grey
from vislib.image.missing import fill_missing
from vislib.image.peaks import local_maxima, suppress_on_grid
from vislib.parallel import in_strips

# The power of the contrast with which each response grows.
_POWERS = {"shi-tomasi": 2, "harris": 4}
# Where λ₂ is below about this share of λ₁ there is only an edge, and rounding errors.
_LEAST_ROUNDNESS = 0.005
# A band of this many pixels stays in the processor's cache from gradients to response.
_BAND_PIXELS = 130_000


def corner_response(
    image: ArrayLike, method: str = "shi-tomasi", *, sigma: float = 1.0, kappa: float = 0.05
) -> np.ndarray:
    """How much of a corner each pixel is, from the structure tensor M of the grey picture.

    Parameters
    ----------
    image : (H, W) or (H, W, C) array
    method : {"shi-tomasi", "harris"}
        The smaller eigenvalue ``λ₂``, or ``det M − κ (trace M)²``.
    sigma : float
        Standard deviation of the Gaussian window, in pixels.
    kappa : float
        Harris's κ. A larger one rejects more edges; at 0.25 it rejects everything.

    Returns
    -------
    (H, W) float array
        On the picture's own scale, and good to single precision.

    Examples
    --------
    >>> square = np.pad(np.ones((12, 12)), 10)
    >>> R = corner_response(square, "harris")
    >>> np.sign([R[10, 10], R[10, 16], R[0, 0]])  # a corner, an edge, a flat place
    array([ 1., -1.,  0.])
    """
    (grey,), unit = normalised_grey(as_image(image))
    response = _response(grey, method, gaussian_window(sigma), kappa, 0.0)
    return response * np.float64(unit) ** _POWERS[method]


def find_corners(
    image: ArrayLike,
    *,
    count: int = 500,
    spacing: float = 7.0,
    quality: float = 0.01,
    method: str = "shi-tomasi",
    mask: ArrayLike | None = None,
    sigma: float = 1.0,
    kappa: float = 0.05,
) -> np.ndarray:
    """The strongest peaks of `corner_response`, kept apart. Gain and offset change nothing.

    Parameters
    ----------
    image : (H, W) or (H, W, C) array
    count : int
        The most corners to return.
    spacing : float
        The least distance between two corners, in pixels.
    quality : float
        The least response, as a share of the strongest corner's.
    method, sigma, kappa
        As in `corner_response`.
    mask : (H, W) array, optional
        Look only where it is not zero.

    Returns
    -------
    (N, 2) float array
        Whole-pixel ``(x, y)``, strongest first. A flat picture or plain stripes give none. None
        lies within 4σ + 1 of the border, where an edge that leaves the picture looks like a corner.
        The same goes for a masked area, unless it is only a pixel or two wide.

    Examples
    --------
    >>> sorted(find_corners(np.pad(np.ones((12, 12)), 10)).tolist())
    [[10.0, 10.0], [10.0, 21.0], [21.0, 10.0], [21.0, 21.0]]
    """
    (image, depth), window = fill_missing(image), gaussian_window(sigma)
    count = whole_number(count, "count", at_least=0)
    spacing = number(spacing, "spacing", at_least=0)
    quality = number(quality, "quality", at_least=0, at_most=1)
    margin = len(window) // 2 + 1
    allowed: np.ndarray = np.ones(image.shape[:2], bool)
    if mask is not None:
        allowed = np.asarray(as_image(mask, "mask", missing=0).any(axis=2))
        require_same_shape(mask=allowed, image=image[..., 0])
    if depth is not None:
        from scipy import ndimage  # slow to load, and seldom needed

        allowed &= (depth == 0) & ~ndimage.maximum_filter(depth > 1, 2 * margin + 3)
    rows, columns = (_span(np.asarray(allowed.any(axis=axis)), margin + 1) for axis in (1, 0))
    (grey,), _ = normalised_grey(image[rows, columns])
    response = _response(grey, method, window, kappa, _LEAST_ROUNDNESS)

    wanted = np.zeros(grey.shape, bool)
    inside = slice(margin, -margin), slice(margin, -margin)
    wanted[inside] = allowed[rows, columns][inside]
    peaks = local_maxima(response, float(np.finfo(np.float32).tiny))
    peaks = peaks[wanted.ravel()[peaks]]
    strengths = response.ravel()[peaks]
    strong = strengths >= quality * strengths.max(initial=0)
    peaks = peaks[strong][np.argsort(-strengths[strong], kind="stable")]

    down, across = (np.arange(-(reach := min(int(spacing), n)), reach + 1) for n in grey.shape)
    too_near = down[:, None] ** 2 < min(spacing, 1e9) ** 2 - across**2
    kept = suppress_on_grid(peaks, grey.shape, too_near, min(count, grey.size))
    y, x = np.divmod(kept, grey.shape[1])
    return np.column_stack([x + columns.start, y + rows.start]).astype(float)


def _span(used: np.ndarray, spare: int) -> slice:
    first, last = int(used.argmax()), len(used) - int(used[::-1].argmax())
    return slice(max(first - spare, 0), last + spare)


def _response(
    grey: np.ndarray, method: str, window: np.ndarray, kappa: float, roundness: float
) -> np.ndarray:
    harris = one_of(method, "method", _POWERS) == "harris"
    constants = np.float32(number(kappa, "kappa", at_least=0, at_most=0.25)), np.float32(roundness)
    response = np.empty_like(grey)
    halo = len(window) // 2 + 1
    band = max(_BAND_PIXELS // grey.shape[1], 10 * halo)

    def work(start: int, stop: int) -> None:
        for top in range(start, stop, band):
            bottom, above = min(top + band, stop), min(halo, top)
            M = tensor_entries(grey[top - above : bottom + halo], window)
            entries = (entry[above:].ravel() for entry in M.values())
            _score(*entries, harris, *constants, response[top:bottom].ravel())

    in_strips(work, len(grey), size=grey.size)
    return response


@compiled
def _score(
    xx: np.ndarray,
    xy: np.ndarray,
    yy: np.ndarray,
    harris: bool,
    kappa: float,
    roundness: float,
    response: np.ndarray,
) -> None:
    zero, half = np.float32(0), np.float32(0.5)
    for i in range(len(response)):
        a, b, c = xx[i], xy[i], yy[i]
        det, trace = a * c - b * b, a + c
        gap = (a - c) * half
        smaller = trace * half - math.sqrt(gap * gap + b * b)  # λ₂
        R = det - kappa * trace * trace if harris else max(smaller, zero)  # (3.3)
        response[i] = zero if roundness > 0 and det <= roundness * trace * trace else R
