"""What the studio does with a video, apart from any widget.

Long jobs are generators that yield after each frame, so that whoever drives them can show progress
and stop at any point.
"""

import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from vislib.geometry import Box
from vislib.io import Video
from vislib.io.safe_files import output_path, unused_path
from vislib.io.track_files import TrackWriter
from vislib.plot.clips import annotated_copy
from vislib.plot.tracks import marks
from vislib.tracking import Estimate, Track
from vislib.tracking.footage import for_frames
from vislib.tracking.running import tracker_factory

# Yields how many frames are done, and returns what to tell the user.
Job = Generator[int, None, str]
_FAULTS_SHOWN = 3


class Take:
    """One run of some trackers from the first frame of `video`. It keeps boxes, and never frames.

    Attributes
    ----------
    stopped : str or None
        Why the run ended before the video did.
    """

    def __init__(self, video: Video, box: Box, methods: list[str]) -> None:
        self.video, self._box, self._methods = video, box, methods
        self.stopped: str | None = None
        self._rows: list[tuple[float, list[Estimate]]] = []

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def tracks(self) -> dict[str, Track]:
        """Each tracker's rows so far. All have the same length."""
        return {
            name: Track.of(
                ((time, found[i]) for time, found in self._rows), self.stopped, self.video.faults
            )
            for i, name in enumerate(self._methods if self._rows else [])
        }

    def run(self) -> Job:
        """Take every tracker through each frame in turn."""
        timed = self.video.timed()
        for start, first in islice(timed, 1):
            builds = [for_frames(tracker_factory(name), self.video) for name in self._methods]
            trackers = [build(first, self._box) for build in builds]
            self._rows.append((0.0, [Estimate(self._box, 1.0, False)] * len(trackers)))
            for time, frame in timed:
                self._rows.append((time - start, [tracker.update(frame) for tracker in trackers]))
                yield len(self)
        faults = "".join(f" ⚠ {fault}." for fault in self.video.faults[:_FAULTS_SHOWN])
        return f"Tracked {len(self)} frames.{faults}"

    def save_csv(self, folder: Path) -> Job:
        """Write one new CSV file for each tracker."""
        saved = []
        for name, track in self.tracks.items():
            with (
                self._new_file(folder, f"{name}.csv") as path,
                path.open("w", encoding="utf-8", newline="") as file,
            ):
                writer = TrackWriter(file, start=self.video.numbers.start)
                for time, estimate in zip(track.times, track.estimates, strict=True):
                    writer.write(time, estimate)
                    yield writer.rows
            saved.append(path.name)
        return f"Saved {', '.join(saved)} in {folder}."

    def save_video(self, folder: Path) -> Job:
        """Write a new MP4 file of the tracked frames, with every tracker's box."""
        tracks, tracked = self.tracks, self.video[: len(self)]
        with self._new_file(folder, "tracked.mp4") as path, annotated_copy(path, tracked) as write:
            for index, frame in enumerate(tracked):
                write(self._rows[index][0], frame, marks(tracks, index))
                yield index + 1
        return f"Saved {path.name} in {folder}."

    @contextmanager
    def _new_file(self, folder: Path, ending: str) -> Iterator[Path]:
        """Claim a name that nothing has, and give it up again if the block fails."""
        path = unused_path(folder / f"{plain_name(self.video.path.stem)}-{ending}")
        output_path(path).touch(exist_ok=False)
        try:
            yield path
        except BaseException:
            path.unlink()
            raise


def plain_name(name: str) -> str:
    """A name that is safe as one short file name on any system. It keeps its ending.

    >>> plain_name("../clips/a:b.mp4")
    '_clips_a_b.mp4'
    """
    return re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name)[-56:].strip(". ") or "video"
