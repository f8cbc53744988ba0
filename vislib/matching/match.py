"""What `find_template` returns."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np

from vislib.geometry import Box
from vislib.matching.poses import turn

_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


class Match(NamedTuple):
    """Where a template was found, and how well it fits there."""

    box: Box
    score: float

    @property
    def angle(self) -> float:
        """Degrees from the x axis towards the y axis, which is clockwise on the screen."""
        return 0.0

    @property
    def size(self) -> tuple[float, float]:
        """The copy's width and height, along its own sides."""
        return self.box.width, self.box.height

    @property
    def corners(self) -> np.ndarray:
        """The outline, 4 × 2: the template's top left, top right, bottom right and bottom left.

        It runs round the outside of the pixels, half a pixel from their centres.
        """
        return self.box.centre + _outline(self.size, self.angle)

    def __repr__(self) -> str:
        return f"Match(box={self.box}, score={self.score:.6g})"


class TurnedMatch(Match):
    """A match at an angle. It is still a pair, whose `box` is the upright one round its corners."""

    def __new__(cls, box: Box, score: float, angle: float, size: tuple[float, float]) -> Self:
        match = super().__new__(cls, box, score)
        vars(match).update(angle=angle, size=size)
        return match

    @classmethod
    def around(
        cls, centre: np.ndarray, size: tuple[float, float], angle: float, score: float
    ) -> Self:
        """The match of this size and angle whose middle is the point ``(x, y)``."""
        return cls(Box.around(centre, *2 * _outline(size, angle).max(axis=0)), score, angle, size)

    @property
    def angle(self) -> float:
        return vars(self)["angle"]

    @property
    def size(self) -> tuple[float, float]:
        return vars(self)["size"]

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a match cannot be changed; use match._replace({name}=...)")

    @classmethod
    def _make(cls, iterable: Iterable[Any]) -> Self:  # type: ignore[override]
        return cls(*iterable)

    def _asdict(self) -> dict[str, Any]:
        return super()._asdict() | vars(self)

    def _replace(self, **changes: Any) -> Self:
        return type(self)(**self._asdict() | changes)

    __replace__ = _replace

    def __getnewargs__(self) -> tuple:
        return *self, self.angle, self.size

    def __eq__(self, other: object) -> bool:
        return tuple.__eq__(self, other) is True and self.angle == getattr(
            other, "angle", self.angle
        )

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = Match.__hash__

    def __repr__(self) -> str:
        return f"Match(box={self.box}, score={self.score:.6g}, angle={self.angle:z.2f})"


def _outline(size: tuple[float, float], degrees: float) -> np.ndarray:
    x, y = (_CORNERS * size).T
    return np.column_stack(turn(x, y, np.radians(degrees)))
