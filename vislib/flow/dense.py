"""Dense optical flow: a vector for every pixel or voxel (chapters 09 and 16)."""

from dataclasses import field, replace
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import one_of, real_array
from vislib.flow.coarse_to_fine import coarse_to_fine
from vislib.flow.gaps import drop_missing_pixels, grey_with_holes
from vislib.flow.recipes import RECIPES, Recipe
from vislib.flow.repeats import drop_ambiguous_pixels
from vislib.flow.variational.frames import smooth_flow
from vislib.flow.variational.settings import HornSchunck, Variational
from vislib.image.checks import require_same_shape
from vislib.image.missing import fill_missing, fill_missing_voxels
from vislib.result import Result

type Settings = Recipe | HornSchunck | Variational

METHODS: dict[str, Settings] = {
    **RECIPES,
    "horn-schunck": HornSchunck(),
    "variational": Variational(),
}

# Volumes are seldom more than a few levels deep, so each level has more to do.
_VOLUME_ITERATIONS = 4


class Flow(Result):
    """A dense motion field, such that ``second(p + vectors[p]) = first(p)``.

    Attributes
    ----------
    vectors : (H, W, 2) or (D, H, W, 3) float32 array
        ``(v_x, v_y[, v_z])``, finite everywhere.
    valid : (H, W) or (D, H, W) bool array
        False where the window is flat or shows only an edge, where it does not match the second
        frame, and where the pixel leaves the picture. There the vector is a guess, made mostly
        from its neighbours and from coarser levels. Flat means flat beside the noise, so the
        faintest pattern counts if it moves with the scene. In a window as small as 3 × 3, pure
        noise passes now and then by chance. With ``"robust"``, a noisy area is judged by wide
        windows (9.10), and a vector that may be on the wrong repeat of a pattern is not valid
        (9.11). Nor is one that starts or ends on a masked pixel.
    stages : tuple of arrays
        With ``record=True``, `vectors` as they stood after each pyramid level, coarsest first.
    """

    vectors: np.ndarray
    valid: np.ndarray
    stages: tuple[np.ndarray, ...] = field(default=(), repr=False)


def optical_flow(
    first: ArrayLike,
    second: ArrayLike,
    method: str | Settings = "robust",
    *,
    window: int | None = None,
    levels: int | None = None,
    iterations: int | None = None,
    smoothness: float | None = None,
    warps: int | None = None,
    record: bool = False,
) -> Flow:
    """The motion of every pixel from one frame to the next, at any intensity scale.

    Parameters
    ----------
    first, second : (H, W) or (H, W, C) arrays
        Colour is reduced to brightness, except by ``"variational"``. A masked array has no data
        where it is masked.
    method : {"robust", "iterative", "single", "horn-schunck", "variational"} or settings
        ``"single"`` solves the normal equations once, which holds to about a pixel of motion.
        ``"iterative"`` warps and solves again, from coarse to fine; with ``levels=1`` it has no
        pyramid. ``"robust"`` also allows for changes of light and keeps motion boundaries sharp.
        ``"horn-schunck"`` has a smoothness term in place of windows, and needs constant light.
        ``"variational"`` is the most accurate, and takes about 20 times as long as ``"robust"``.
    window, levels, iterations, smoothness, warps : optional
        Replace the method's own settings; see `Recipe`, `HornSchunck` and `Variational`. The first
        three methods have no `smoothness` or `warps`, and the last two have no `window`.
    record : bool
        Keep each level's answer in ``stages``.

    Examples
    --------
    >>> from vislib.data import shifted_pair, texture
    >>> flow = optical_flow(*shifted_pair(texture(), (6.5, -3)))
    >>> flow.vectors[64, 64].round(1), bool(flow.valid[64, 64])
    (array([ 6.5, -3. ], dtype=float32), True)
    """
    recipe = _settings(
        method,
        window=window,
        levels=levels,
        iterations=iterations,
        smoothness=smoothness,
        warps=warps,
    )
    if not isinstance(recipe, Recipe):
        return Flow(*smooth_flow(first, second, recipe, record))
    (I, J), missing = grey_with_holes(fill_missing(first, "first"), fill_missing(second, "second"))
    require_same_shape(first=I, second=J)
    pair, stages = [I[None], J[None]], []
    report = (lambda vectors: stages.append(vectors[0])) if record else None
    vectors, valid = coarse_to_fine(pair, 2, (1.0, 1.0, 1.0), recipe, report)
    if recipe.judge_widely:
        drop_ambiguous_pixels(I, J, vectors[0], valid[0])
    drop_missing_pixels(missing, vectors[0], valid[0])
    return Flow(vectors[0], valid[0], tuple(stages))


def volume_flow(
    first: ArrayLike,
    second: ArrayLike,
    method: str | Recipe = "robust",
    *,
    spacing: ArrayLike = (1, 1, 1),
    window: int | None = None,
    levels: int | None = None,
    iterations: int | None = None,
) -> Flow:
    """The motion of every voxel from one volume to the next, as `optical_flow` finds a pixel's.

    Parameters
    ----------
    first, second : (D, H, W) arrays
    spacing : (x, y, z)
        The size of a voxel, for example in millimetres. The vectors come in the same unit. Windows
        and pyramid levels are then as near to cubes in space as the voxels allow.
    method, window, levels, iterations
        As in `optical_flow`, but ``"horn-schunck"`` and ``"variational"`` are for pictures only.
        `window` counts voxels along the most finely sampled axis.
        ``"robust"`` makes four iterations on each level here, and not two.

    Examples
    --------
    >>> from vislib.data import shifted_pair, texture
    >>> pair = shifted_pair(texture((32, 32, 32)), (2, -1, 1))
    >>> volume_flow(*pair, spacing=(0.5, 0.5, 2)).vectors[16, 16, 16].round(1)
    array([ 1. , -0.5,  2. ], dtype=float32)
    """
    if iterations is None and method == "robust":
        iterations = _VOLUME_ITERATIONS
    if not isinstance(_settings(method), Recipe):
        raise ValueError(
            f"method is {method!r}, which is for pictures only; "
            f"for volumes choose one of {', '.join(map(repr, RECIPES))}"
        )
    recipe = cast(Recipe, _settings(method, window=window, levels=levels, iterations=iterations))
    sizes = real_array(spacing, "spacing").astype(float)
    if sizes.shape != (3,) or not ((sizes > 1e-30) & (sizes < 1e30)).all():
        raise ValueError(
            f"spacing is {spacing!r}; give a voxel's three positive sizes as (x, y, z)"
        )
    filled = fill_missing_voxels(first, "first"), fill_missing_voxels(second, "second")
    pair, missing = grey_with_holes(*filled)
    require_same_shape(first=pair[0], second=pair[1])
    vectors, valid = coarse_to_fine(pair, 3, tuple(sizes[::-1]), recipe)
    if recipe.judge_widely:
        (I, J), _ = grey_with_holes(*filled)  # Keeping them would have raised the peak of memory.
        drop_ambiguous_pixels(I, J, vectors, valid)
    drop_missing_pixels(missing, vectors, valid)
    if (sizes != 1).any():
        vectors *= sizes.astype(np.float32)
    return Flow(vectors, valid)


def _settings(method: str | Settings, **changes: Any) -> Settings:
    known = isinstance(method, Recipe | HornSchunck | Variational)
    settings = cast(Settings, method) if known else METHODS[one_of(method, "method", METHODS)]
    given = {name: value for name, value in changes.items() if value is not None}
    for name, value in given.items():
        if not hasattr(settings, name):
            users = ", ".join(repr(key) for key, other in METHODS.items() if hasattr(other, name))
            raise ValueError(
                f"{name} is {value!r}, but the method {method!r} has no {name}; "
                f"leave it out, or choose one of {users}"
            )
    return replace(settings, **given) if given else settings
