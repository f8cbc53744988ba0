"""The settings of the two smooth methods."""

from dataclasses import dataclass

from vislib.arguments import number, one_of, whole_number
from vislib.flow.variational.penalties import WEIGHTS


@dataclass(frozen=True, kw_only=True)
class HornSchunck:
    """The settings of ``"horn-schunck"``. With one level and one warp it is the textbook method.

    Attributes
    ----------
    smoothness : float
        α, the weight of the smoothness term. Brightness is measured in units of the frames' mean
        ``|∇I|`` on each level, so the intensity scale does not matter.
    iterations : int
        Jacobi steps after each warp. Motion spreads about ``√iterations`` pixels into a flat area.
    warps : int
        How often the constraint is linearised on each level.
    levels : int or None
        The most pyramid levels to use, as in `Recipe`.
    """

    smoothness: float = 1.0
    iterations: int = 100
    warps: int = 3
    levels: int | None = None

    def __post_init__(self) -> None:
        _check_shared(self)


@dataclass(frozen=True, kw_only=True)
class Variational:
    """The settings of ``"variational"``. Each part can be switched off, to see what it is worth.

    Attributes
    ----------
    smoothness : float
        α, the weight of the smoothness term. Both terms measure pixels.
    penalty : {"charbonnier", "quadratic", "lorentzian"}
        ρ, for both terms.
    iterations : int
        Sweeps of successive over-relaxation each time the weights are renewed.
    warps, levels
        As in `HornSchunck`.
    colour : bool
        Compare red, green and blue, if both frames have them, and not brightness alone.
    gradient_constancy : bool
        Compare slopes, which outlast a change of light, and not the values themselves.
    match : bool
        Start at quarter size, from the field of ``"robust"`` and a search for what that has lost.
        Otherwise start from rest, at the top of the pyramid.
    occlusion : bool
        Also find the backward field, and refill the vectors that do not come home by it.
    weighted_median : bool
        End each level by drawing the field's outlines to the picture's.

    Examples
    --------
    >>> Variational(penalty="quadratic", match=False).occlusion
    True
    """

    smoothness: float = 0.5
    penalty: str = "charbonnier"
    iterations: int = 5
    warps: int = 3
    levels: int | None = None
    colour: bool = True
    gradient_constancy: bool = True
    match: bool = True
    occlusion: bool = True
    weighted_median: bool = True

    def __post_init__(self) -> None:
        _check_shared(self)
        one_of(self.penalty, "penalty", WEIGHTS)


def _check_shared(settings: HornSchunck | Variational) -> None:
    number(settings.smoothness, "smoothness", at_least=1e-6, at_most=1e6)
    whole_number(settings.iterations, "iterations", at_least=1)
    whole_number(settings.warps, "warps", at_least=1)
    if settings.levels is not None:
        whole_number(settings.levels, "levels", at_least=1)
