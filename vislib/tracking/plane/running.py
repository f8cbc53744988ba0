"""Running a `PlaneTracker` over a video."""

from collections.abc import Callable, Iterable
from dataclasses import field

import numpy as np
from numpy.typing import ArrayLike

from vislib.result import Result
from vislib.tracking.frame_loop import each_frame, until_bad_frame
from vislib.tracking.plane.region import checked_frame
from vislib.tracking.plane.tracker import PlaneEstimate, PlaneTracker
from vislib.transforms.quadrilaterals import as_corners


class PlaneTrack(Result):
    """One plane's path through N frames. Row 0 is as given, and a lost row repeats the last seen.

    Attributes
    ----------
    corners : (N, 4, 2) float array
        In the order given. They may be outside the frame.
    matrices : (N, 3, 3) float array
        Each takes the plane's ``(x, y, 1)`` in the first frame to that frame.
    agreement : (N,) float array
        The share of the plane's detail that the best fit explains, from 0 to 1.
    lost : (N,) bool array
    times : (N,) float array
        Seconds from the first frame, or frame numbers where there is no clock.
    stopped, faults
        As in `Track`: why the frames ended early, and where the video is damaged.
    """

    corners: np.ndarray
    matrices: np.ndarray
    agreement: np.ndarray
    lost: np.ndarray
    times: np.ndarray
    stopped: str | None = None
    faults: tuple[str, ...] = field(default=(), repr=False)

    def __len__(self) -> int:
        return len(self.corners)


def track_plane(
    frames: Iterable[ArrayLike], corners: ArrayLike, *, rate: float | None = None, **options: bool
) -> PlaneTrack:
    """Follow the flat thing, such as a poster or a screen, within `corners` on the first frame.

    It does not drift. It allows for zoom, tilt, blur and changing light, and for a plane that is
    partly hidden or partly out of the picture. A plane that is lost is looked for everywhere.

    Parameters
    ----------
    frames : iterable of arrays
        Grey or colour, of any dtype and one size. They are read one at a time. What a masked array
        hides is no data.
    corners : (4, 2) array
        ``(x, y)``, in order round the edge, either way.
    rate : float, optional
        Frames a second. It replaces a `Video`'s own clock.
    **options
        Passed to `PlaneTracker`.

    Returns
    -------
    PlaneTrack
        If a later frame cannot be read, or is bad, the rows so far, with a warning and the cause in
        ``stopped``.

    Examples
    --------
    >>> from vislib import data
    >>> frames = [np.roll(data.photo("camera"), 6 * n, axis=1) for n in range(3)]
    >>> result = track_plane(frames, [(150, 80), (330, 80), (330, 240), (150, 240)])
    >>> result.corners[:, 0, 0].round(), result.lost
    (array([150., 156., 162.]), array([False, False, False]))
    """
    given = as_corners(corners)

    def start(first: ArrayLike) -> tuple[Callable[[ArrayLike], PlaneEstimate], PlaneEstimate]:
        tracker = PlaneTracker(first, given, **options)
        return tracker.update, PlaneEstimate(given, np.eye(3), 1.0, False)

    def check(frame: ArrayLike, first: ArrayLike) -> None:
        checked_frame(frame, np.shape(first))

    steps, stopped = until_bad_frame(each_frame(frames, rate, start, check))
    times, rows = zip(*steps, strict=True)
    return PlaneTrack(
        corners=np.array([row.corners for row in rows]),
        matrices=np.array([row.matrix for row in rows]),
        agreement=np.array([row.agreement for row in rows]),
        lost=np.array([row.lost for row in rows]),
        times=np.array(times, float),
        stopped=stopped,
        faults=tuple(getattr(frames, "faults", ())),
    )
