"""How far estimated vectors are from the true ones."""

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import real_array
from vislib.flow.dense import Flow


def endpoint_error(flow: Flow | ArrayLike, truth: Flow | ArrayLike) -> np.ndarray:
    """``‖v - v_true‖`` for every vector, and NaN where either is masked or not finite.

    Both are ``(…, 2)`` or ``(…, 3)``; `truth` may also be one vector. Average with ``np.nanmean``.

    >>> endpoint_error([[3, 4], [1, 0]], [[0, 0], [np.nan, np.nan]])
    array([ 5., nan])
    """
    v, w = _vector_pair(flow, truth)
    return np.linalg.norm(v - w, axis=-1)


def angular_error(flow: Flow | ArrayLike, truth: Flow | ArrayLike) -> np.ndarray:
    """The angle in degrees between ``(v, 1)`` and ``(v_true, 1)``; otherwise as `endpoint_error`.

    The 1 is one frame of time. It gives a vector of length 0 a direction too.

    >>> angular_error([[1, 0]], (0, 0)).round(6)
    array([45.])
    """
    v, w = _vector_pair(flow, truth)
    # |a|²|b|² - (a · b)², written so that it does not cancel when the angle is small.
    d = v - w
    sine_squared = _dot(d, d) * (1 + _dot(w, w)) - _dot(d, w) ** 2
    return np.degrees(np.arctan2(np.sqrt(np.maximum(sine_squared, 0)), 1 + _dot(v, w)))


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i", a, b)


def _vector_pair(flow: Flow | ArrayLike, truth: Flow | ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    v, w = (
        real_array(x.vectors if isinstance(x, Flow) else x, name, missing=np.nan).astype(float)
        for x, name in ((flow, "flow"), (truth, "truth"))
    )
    if v.shape[-1:] not in ((2,), (3,)) or w.shape not in (v.shape, v.shape[-1:]):
        raise ValueError(
            f"flow has shape {v.shape} and truth {w.shape}; "
            "give the same shape, with 2 or 3 components last, or one true vector"
        )
    v[np.isinf(v)], w[np.isinf(w)] = np.nan, np.nan
    return v, w
