"""The four scores of a template T against a window I of the same size, with weights w::

    ssd   = Σ w (T − I)²                                        (1.1)
    sad   = Σ w |T − I|                                         (1.1)
    ccorr = Σ w T I                                             (1.4)
    zncc  = Σ w (T − T̄)(I − Ī) / √(Σ w (T − T̄)² Σ w (I − Ī)²)   (1.7), (2.4)

Sums run over pixels and channels. Single windows and whole maps all use the functions below.

Chapter 01. Barnea and Silverman, "A class of algorithms for fast digital image registration", 1972;
Lewis, "Fast template matching", 1995.
"""

from typing import Any

import numpy as np

from vislib.compiled import compiled, inlined

METHODS = ("ssd", "ccorr", "zncc", "sad")
_SSD, _CCORR = METHODS.index("ssd"), METHODS.index("ccorr")
# A correlation coefficient this close to ±1 differs from it by rounding alone.
ROUNDING = 1e-12


@inlined
def ssd(T: float, I: float) -> float:
    """One pixel's term of the sum of squared differences."""
    return (T - I) ** 2


@inlined
def sad(T: float, I: float) -> float:
    """One pixel's term of the sum of absolute differences."""
    return abs(T - I)


@inlined
def ccorr(T: float, I: float) -> float:
    """One pixel's term of the cross-correlation."""
    return T * I


@inlined
def zncc(products: Any, template_spread: Any, window_spread: Any) -> Any:
    """The correlation coefficient, from Σ w (T − T̄)(I − Ī), Σ w (T − T̄)² and Σ w (I − Ī)²."""
    return products / (np.sqrt(template_spread) * np.sqrt(window_spread))


@inlined
def ssd_from_sums(TT: float, TI: float, II: float) -> float:
    """(1.3): SSD from Σ w T², Σ w T I and Σ w I², which the FFT and running sums can supply."""
    return TT - 2 * TI + II


def coefficients(products: np.ndarray, template_spread: Any, spreads: np.ndarray) -> np.ndarray:
    """`zncc` for many windows, where a flat one scores 0 and an exact copy exactly 1."""
    with np.errstate(all="ignore"):
        r = zncc.py_func(products, template_spread, spreads)
    r[~np.isfinite(r)] = 0
    return np.where(np.abs(r) > 1 - ROUNDING, np.sign(r), r)


@compiled
def window_sums(
    rows: np.ndarray, T: np.ndarray, w: np.ndarray, xs: np.ndarray, ys: np.ndarray, method: int
) -> np.ndarray:
    """SSD, SAD or cross-correlation, by its place in `METHODS`, in an image with flat rows."""
    scores = np.zeros(len(xs))
    for k in range(len(xs)):
        total = 0.0
        for i in range(T.shape[0]):
            I = rows[ys[k] + i, xs[k] :]
            for j in range(T.shape[1]):
                t, pixel = T[i, j], np.float64(I[j])
                if method == _SSD:
                    total += w[i, j] * ssd(t, pixel)
                elif method == _CCORR:
                    total += w[i, j] * ccorr(t, pixel)
                else:
                    total += w[i, j] * sad(t, pixel)
        scores[k] = total
    return scores
