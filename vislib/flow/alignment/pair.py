"""Two pictures made ready for alignment, and the steps that can be taken on them.

Every matrix that goes in or out is in full-size pixels. Gauss-Newton itself works in coordinates
that run from −1 to 1 across the first picture, so that its parameters have about the same size.
Section 15.2 does likewise, and section 15.6 explains the order of the steps.
"""

import math
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import real_array
from vislib.flow.alignment import spectra
from vislib.flow.alignment.evidence import Evidence, weigh_evidence
from vislib.flow.alignment.gauss_newton import Template, descend
from vislib.flow.alignment.levels import (
    choose_pixels,
    noise_variance,
    remove_hot_pixels,
    standard_pyramid,
)
from vislib.image.grey import normalised_grey
from vislib.image.missing import fill_missing
from vislib.image.pyramids import level_count
from vislib.transforms.matrices import turn, zoom
from vislib.transforms.models import GENERATORS
from vislib.transforms.warping import pull

_SMALLEST_SIDE = 24
# The evidence is weighed on the first level whose mean side is at most this.
_JUDGED_SIDE = 200
# Pixels used on the top level, on the others, and at most where there is noise to average away.
_TOP_PIXELS, _PIXELS, _MOST_PIXELS = 400, 1000, 100_000
# In a plain picture the few pixels that show the motion have the largest residuals, so those of a
# small slip must not count as outliers. But while H is rough, that also lets an occluder in.
_ROUGH_SLIP, _FINE_SLIP = 0.1, 0.5
_PRECISION = 0.005  # In pixels.
# Pure noise has a misfit of about 0.5. Its slopes would only slow the search and mislead it.
_MOSTLY_NOISE = 0.35


class Pair:
    """The pyramids of both pictures. The first is cut down to the part that has data."""

    def __init__(
        self, first: ArrayLike, second: ArrayLike, mask: ArrayLike | None, model: str
    ) -> None:
        (T, known_T), (I, known_I) = _grey(first, "first", mask), _grey(second, "second", None)
        if T.shape == I.shape:
            remove_hot_pixels(T, I)
        self._corner = np.zeros(2)
        if known_T is not None:
            rows, columns = (np.flatnonzero(known_T.any(axis)) for axis in (1, 0))
            part = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
            T, known_T, self._corner = T[part], known_T[part], np.array([columns[0], rows[0]])
        self._top = level_count((*T.shape, *I.shape), _SMALLEST_SIDE) - 1
        halvings = math.ceil(math.log2(math.sqrt(min(T.size, I.size)) / _JUDGED_SIDE))
        self._judged = min(max(halvings, 0), self._top)
        self._correlated = max(self._top - 1, 0)
        self._first = standard_pyramid(T, known_T, self._top + 1)
        self._second = standard_pyramid(I, known_I, self._top + 1)
        self._radius, middle = max(T.shape) / 2, (np.array(T.shape[::-1]) - 1) / 2
        self._from_unit = zoom(self._radius, *self._corner + middle)
        self._to_unit, self._model = np.linalg.inv(self._from_unit), model
        self._templates: dict[tuple[int, int], Template] = {}
        noise = max(noise_variance(levels[0]) for levels in (self._first, self._second))
        # Each halving leaves about a quarter of the variance of noise, and the first much less.
        self._noise = noise * (0.3 / 4**self._judged if self._judged else 1)

    @property
    def is_blank(self) -> bool:
        """Whether either picture is all one value."""
        return not all(np.nanmax(levels[0]) > 0 for levels in (self._first, self._second))

    def turn(self, angle: float) -> np.ndarray:
        """A turn about the middle of the first picture."""
        return self._from_unit @ turn(angle) @ self._to_unit

    def shifted(self, H: np.ndarray, count: int) -> list[tuple[float, np.ndarray]]:
        """`H` followed by each of phase correlation's likeliest shifts, with its spike's height."""
        level = self._correlated
        first, to_level = self._first[level], self._to_first(level)
        moved = pull(first, to_level @ np.linalg.inv(to_level @ H), first.shape)
        return [
            (height, zoom(1, *2**level * shift - self._corner) @ H)
            for height, shift in self._correlation.spikes(moved, count)
        ]

    @cached_property
    def _correlation(self) -> spectra.PhaseCorrelation:
        first, second = self._first[self._correlated], self._second[self._correlated]
        return spectra.PhaseCorrelation(first.shape, second)

    def approach(self, H: np.ndarray) -> np.ndarray:
        """Go from the top level down to the one that is judged."""
        if self.repeats:
            # The upper levels blur or alias a pattern, and would move H on to another repeat.
            return self._descend(H, self._judged, _PIXELS, self._model, _FINE_SLIP)[0]
        # A model with few parameters has a wider valley, and brings the next one into its own.
        for model in dict.fromkeys(["translation", self._model]):
            H, _ = self._descend(H, self._top, _TOP_PIXELS, model, _ROUGH_SLIP)
        for level in range(max(self._top - 1, self._judged), self._judged - 1, -1):
            H, _ = self._descend(H, level, _PIXELS, self._model, _ROUGH_SLIP)
        return H

    def polish(self, H: np.ndarray) -> np.ndarray:
        """Go on down to full size, or as far as a level shows more than noise."""
        refine, level = partial(self._descend, model=self._model, slip=_FINE_SLIP), self._judged
        H, misfit = refine(H, level, _PIXELS)
        while level:
            finer, finer_misfit = refine(H, level - 1, 2 * _PIXELS)
            if finer_misfit > _MOSTLY_NOISE:
                break
            level, H, misfit = level - 1, finer, finer_misfit
        # The error is about the misfit over the root of the number of pixels.
        if (wanted := (misfit * 2**level / _PRECISION) ** 2) > 3 * _PIXELS:
            H, _ = refine(H, level, round(min(wanted, _MOST_PIXELS)))
        return H / abs(H[2, 2])

    def evidence(self, H: np.ndarray) -> Evidence:
        """How well the pictures agree under `H`."""
        first, second = self._first[self._judged], self._second[self._judged]
        across = zoom(0.5**self._judged) @ H @ np.linalg.inv(self._to_first(self._judged))
        room = min(int(np.count_nonzero(level == level)) for level in (first, second))
        aligned = pull(second, across, first.shape)
        return weigh_evidence(first, aligned, self._noise, room, GENERATORS[self._model])

    @cached_property
    def repeats(self) -> bool:
        """Whether the first picture would also fit itself somewhere else."""
        return spectra.repeats(self._first[self._judged])

    def _descend(
        self, H: np.ndarray, level: int, pixels: int, model: str, slip: float
    ) -> tuple[np.ndarray, float]:
        if (key := (level, pixels)) not in self._templates:
            to_pixels = self._to_first(level) @ self._from_unit
            self._templates[key] = choose_pixels(self._first[level], to_pixels, pixels)
        start, pixel = zoom(0.5**level) @ H @ self._from_unit, 2**level / self._radius
        end, misfit = descend(
            self._templates[key], self._second[level], start, GENERATORS[model], pixel, slip
        )
        return zoom(2**level) @ end @ self._to_unit, misfit

    def _to_first(self, level: int) -> np.ndarray:
        """From full-size pixels to those of one level of the first pyramid."""
        return zoom(0.5**level, *-self._corner * 0.5**level)


def _grey(
    image: ArrayLike, name: str, mask: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray | None]:
    """A checked picture's brightness, and where it has data, if not everywhere."""
    pixels, depth = fill_missing(image, name)
    known = None if depth is None else depth == 0
    if mask is not None:
        wanted, shape = real_array(mask, "mask", missing=0), pixels.shape[:2]
        if wanted.shape != shape:
            raise ValueError(f"mask has shape {wanted.shape}; give {shape}, as {name} has")
        known = wanted > 0 if known is None else known & (wanted > 0)
    if known is not None and not known.any():
        raise ValueError(f"all of {name} is masked; leave some pixels to align")
    return normalised_grey(pixels)[0][0], known
