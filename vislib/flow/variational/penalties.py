"""Penalties ρ (16.9), and the weights w = dρ/d(s²) that turn them into least squares (16.10)::

    quadratic      s²                     1
    Charbonnier    2 √(s² + ε²)           1 / √(s² + ε²)
    Lorentzian     log(1 + s² / σ²)       1 / (s² + σ²)

A large error then has less say. Charbonnier's is convex, so it has one minimum after each warp.
The Lorentzian is not, and can stick in a wrong one.
The chapter scales each so that w(0) = 1. Both terms share a penalty here, so the factor cancels.

Section 16.6. Black and Anandan, "The robust estimation of multiple motions", 1996.
"""

from collections.abc import Callable

import numpy as np

# Both errors are in pixels. Below these sizes a penalty is quadratic, so its weight stays finite.
EPSILON, SIGMA = 0.01, 0.3

WEIGHTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "quadratic": np.ones_like,
    "charbonnier": lambda squared: 1 / np.sqrt(squared + EPSILON**2),
    "lorentzian": lambda squared: 1 / (squared + SIGMA**2),
}
