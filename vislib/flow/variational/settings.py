"""The settings of the two smooth methods."""

from dataclasses import dataclass

from vislib.arguments import number, whole_number


@dataclass(frozen=True, kw_only=True)
class HornSchunck:
    """The settings of ``"horn-schunck"``. With one level and one warp it is the textbook method.

    Attributes
    ----------
    smoothness : float
        λ, the weight of the smoothness term. Brightness is measured in units of the frames' mean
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


def _check_shared(settings: HornSchunck) -> None:
    number(settings.smoothness, "smoothness", at_least=1e-6, at_most=1e6)
    whole_number(settings.iterations, "iterations", at_least=1)
    whole_number(settings.warps, "warps", at_least=1)
    if settings.levels is not None:
        whole_number(settings.levels, "levels", at_least=1)
