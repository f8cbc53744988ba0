"""The loop that feeds a video to a tracker, and what becomes of a frame that is bad."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from numpy.typing import ArrayLike

from vislib.arguments import number
from vislib.image.checks import require_frames


class FrameError(OSError, ValueError):
    """A frame after the first cannot be read or used. What was tracked before it is sound."""


def each_frame[E](
    frames: Iterable[ArrayLike],
    rate: float | None,
    start: Callable[[ArrayLike], tuple[Callable[[ArrayLike], E], E]],
    check: Callable[[ArrayLike, ArrayLike], object],
) -> Iterator[tuple[float, ArrayLike, E]]:
    """Yield ``(time, frame, estimate)``. ``start(first)`` gives an `update` and the first estimate.

    After `update` has failed, ``check(frame, first)`` raises ValueError if the frame is the cause.
    """
    timed = _with_times(frames, rate)
    zero, first = next(timed, (0.0, None))
    if first is None:
        raise ValueError("frames is empty; give at least one frame")
    update, estimate = start(first)
    yield 0.0, first, estimate
    for frame_number in getattr(frames, "numbers", range(sys.maxsize))[1:]:
        try:
            time, frame = next(timed)
        except StopIteration:
            return
        except (OSError, ValueError, EOFError) as error:
            raise FrameError(f"frame {frame_number} cannot be read: {error}") from error
        try:
            estimate = update(frame)
        except Exception:
            try:
                check(frame, first)
            except ValueError as error:
                raise FrameError(f"frame {frame_number} cannot be used: {error}") from error
            raise
        yield time - zero, frame, estimate


def until_bad_frame[E](
    steps: Iterable[tuple[float, ArrayLike, E]],
) -> tuple[list[tuple[float, E]], str | None]:
    """Each ``(time, estimate)``, and why they ended early if they did, which is also a warning."""
    rows: list[tuple[float, E]] = []
    try:
        for time, _, estimate in steps:
            rows.append((time, estimate))
    except FrameError as error:
        stopped = f"stopped after {len(rows)} frames: {error}"
        warnings.warn(f"tracking {stopped}", stacklevel=3)
        return rows, stopped
    return rows, None


def _with_times(frames: Any, rate: float | None) -> Iterator[tuple[float, ArrayLike]]:
    require_frames(frames)
    if rate is None and hasattr(frames, "timed"):
        return iter(frames.timed())
    per_second = 1.0 if rate is None else number(rate, "rate", above=0)
    return ((index / per_second, frame) for index, frame in enumerate(frames))
