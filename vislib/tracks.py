"""The tracks of many targets: one row for each target in each frame."""

from dataclasses import field

import numpy as np

from vislib.arguments import real_array, require_finite
from vislib.geometry import centres
from vislib.result import Result


class Tracks(Result):
    """Who was where, and when. To score or write your own, give the first three attributes.

    Attributes
    ----------
    frames, ids : (N,) int arrays
        Each row's frame, counted from 0, and its target's identity.
    coordinates : (N, 4), (N, 2) or (N, 3) float array
        Boxes or points. They are also `boxes` and `points`.
    sources : (N,) int array, or None
        Which of its frame's detections each row came from, or -1 if it is `filled`.

    Examples
    --------
    >>> tracks = Tracks([0, 0, 1], [1, 2, 1], [(0, 0, 3, 3), (9, 9, 3, 3), (1, 0, 3, 3)])
    >>> tracks.count, tracks.points[tracks.ids == 1].tolist()
    (2, [[1.0, 1.0], [2.0, 1.0]])
    """

    frames: np.ndarray
    ids: np.ndarray
    coordinates: np.ndarray
    sources: np.ndarray | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        for name in ("frames", "ids", "coordinates"):
            object.__setattr__(self, name, real_array(getattr(self, name), name))
        if self.coordinates.shape == (0,):
            object.__setattr__(self, "coordinates", np.empty((0, 4)))
        shapes = self.frames.shape, self.ids.shape, self.coordinates.shape
        if not shapes[0] == shapes[1] == shapes[2][:1] or shapes[2][1:] not in ((2,), (3,), (4,)):
            raise ValueError(
                f"frames, ids and coordinates have shapes {shapes}; "
                "give N frames, N identities, and N boxes or points"
            )

    @property
    def has_boxes(self) -> bool:
        """Whether the rows are boxes, and not points."""
        return self.coordinates.shape[1] == 4

    @property
    def boxes(self) -> np.ndarray:
        """``(N, 4)``: x, y, width and height."""
        if len(self.ids) and not self.has_boxes:
            raise AttributeError("these are tracks of points, which have no boxes; use .points")
        return self.coordinates.reshape(-1, 4)

    @property
    def points(self) -> np.ndarray:
        """``(N, 2)`` or ``(N, 3)``: the points, or the boxes' centres."""
        return centres(self.coordinates) if self.has_boxes else self.coordinates

    @property
    def filled(self) -> np.ndarray:
        """``(N,)`` bool: true where the target was not detected, and its place is interpolated."""
        return np.zeros(len(self.ids), bool) if self.sources is None else self.sources < 0

    @property
    def count(self) -> int:
        """How many different targets there are."""
        return len(np.unique(self.ids))

    def _summaries(self) -> dict[str, str]:
        kind = "boxes" if self.has_boxes else "points"
        shown = {kind if k == "coordinates" else k: v for k, v in super()._summaries().items()}
        filled = f"<{self.filled.sum()} of {len(self.ids)} true>"
        return {"count": str(self.count), **shown, "filled": filled}


class Truth(Tracks):
    """True tracks, of which a benchmark scores only some rows.

    Attributes
    ----------
    scored : (N,) bool array
        The rows that a tracker must find.
    distractors : (N,) bool array
        Lookalikes, such as reflections. Following one is neither right nor wrong.
    """

    scored: np.ndarray
    distractors: np.ndarray


def check_tracks(tracks: object, name: str) -> None:
    """Raise an error unless these are `Tracks` with each target at most once in a frame."""
    if not isinstance(tracks, Tracks):
        raise ValueError(f"{name} is a {type(tracks).__name__}; give Tracks(frames, ids, boxes)")
    require_finite(tracks.coordinates, f"{name}.coordinates")
    for part, values in {"frames": tracks.frames, "ids": tracks.ids}.items():
        if (wrong := ~np.isfinite(values) | (values < 0) | (values != np.floor(values))).any():
            raise ValueError(f"{name}.{part} holds {values[wrong][0]}; give whole numbers from 0")
    if tracks.has_boxes and (tracks.boxes[:, 2:] < 0).any():
        raise ValueError(f"{name} has a box of negative size; give x, y, width and height")
    if (row := repeated_row(tracks.frames, tracks.ids)) is not None:
        raise ValueError(
            f"{name} has identity {tracks.ids[row]} twice in frame {tracks.frames[row]}; "
            "give each target one row a frame"
        )


def repeated_row(frames: np.ndarray, ids: np.ndarray) -> int | None:
    """A row with the frame and the identity of an earlier one, if there is any."""
    order = np.lexsort((ids, frames))
    repeats = order[1:][(np.diff(frames[order]) == 0) & (np.diff(ids[order]) == 0)]
    return int(repeats.min()) if len(repeats) else None


def rows_by_frame(frames: np.ndarray, wanted: np.ndarray) -> list[np.ndarray]:
    """For each frame in `wanted`, the numbers of its rows."""
    order = np.argsort(frames, kind="stable")
    starts, ends = (np.searchsorted(frames[order], wanted, side) for side in ("left", "right"))
    return [order[start:end] for start, end in zip(starts, ends, strict=True)]
