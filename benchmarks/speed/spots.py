"""`find_spots` beside trackpy's `locate`, if that is installed. Both are told the spots' size."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

from benchmarks.spot_scenes import Field, score
from benchmarks.timing import Case
from vislib.detection import find_spots

SIDES = 96, 384, 1024
DIAMETER, MINMASS = 7, 80


def cases() -> Iterator[Case]:
    if not find_spec("trackpy"):
        return
    from benchmarks.spots import locate

    for side in SIDES:
        field = Field(side=side)
        picture, truth = field.render()
        yield Case(
            "find_spots",
            f"{side}×{side}, {len(truth)} spots",
            "trackpy",
            partial(find_spots, picture, field.sigma),
            partial(locate, picture, DIAMETER, MINMASS, field.sigma),
            lambda ours, _, truth=truth: score(ours.points, truth, 1)[0] > 0.99,
        )
