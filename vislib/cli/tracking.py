"""``vislib track``: a video in; a CSV, an annotated video and a plot out."""

import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

import vislib as vl
from vislib.cli.messages import complain
from vislib.cli.options import Picture, check_outputs, numbers
from vislib.cli.signals import on_ending
from vislib.cli.track_outputs import Output, annotated_video, summary_picture, table

_METHODS = "fused, correlation, template, mean-shift, camshift, lucas-kanade or particle."


def track(
    path: Annotated[
        Path, typer.Argument(metavar="VIDEO", help="A video, a TIFF stack or a folder of frames.")
    ],
    box: Annotated[
        str, typer.Option(metavar="X,Y,W,H", help="The target on the start frame, in pixels.")
    ],
    method: Annotated[str, typer.Option(help=_METHODS)] = "fused",
    csv: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the rows here, not on standard output."),
    ] = None,
    video: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the video with its box, as MP4.")
    ] = None,
    picture: Picture = None,
    start: Annotated[int, typer.Option(help="The first frame, counted from 0.")] = 0,
    end: Annotated[int | None, typer.Option(help="Stop before this frame.")] = None,
    step: Annotated[int, typer.Option(help="Use every n-th frame.")] = 1,
    rate: Annotated[float | None, typer.Option(help="Frames a second, as for a folder.")] = None,
    series: Annotated[
        int | None, typer.Option(help="Which recording of a TIFF that has several, from 0.")
    ] = None,
) -> None:
    """Follow a target through a video, and write one CSV row for each frame.

    After Ctrl-C, or if the video breaks or the disk fills, the results so far are kept. They never
    replace an existing file: they go beside it, with "partial" in the name.
    """
    from tqdm import tqdm

    target = numbers(box, "--box", "X,Y,W,H")
    source = vl.read_video(path, start=start, end=end, step=step, rate=rate, series=series)
    folders = filter(Path.is_dir, [source.path])
    check_outputs(source.files, picture, csv, video, folders_of_frames=folders)
    if video:
        from vislib.io.video_writer import container_for

        container_for(video)
    steps = vl.tracking.follow(source, target, method)
    opening = next(steps)  # A bad box or method fails here, before anything is written.
    total = len(source) if sys.stderr.isatty() else None
    # Rows on a terminal are their own progress report.
    quiet = total is None or (csv is None and sys.stdout.isatty())

    run = _Run()
    try:
        run.outputs.append(Output(table, csv, source))
        for writer, file in (annotated_video, video), (summary_picture, picture):
            if file:
                run.outputs.append(Output(writer, file, source))
        with tqdm(chain([opening], steps), total=total, unit="frame", disable=quiet) as rows:
            run.record(rows)
    finally:
        run.close(source.numbers)
    raise typer.Exit(run.status)


class _Run:
    """Hands each frame's result to the outputs, and keeps what there is however the run ends."""

    def __init__(self) -> None:
        self.outputs: list[Output] = []
        self.status, self._frames, self._complete = 0, 0, False
        self._stopped: str | None = None

    def record(self, rows: Iterable[tuple]) -> None:
        """Go on to the last frame, a signal, a bad frame, or the failure of every output."""
        try:
            with on_ending(self._interrupt):
                for row in rows:
                    for output in self.outputs:
                        output.add(*row)
                    self._frames += 1
                    if self._stopped or all(output.problem for output in self.outputs):
                        return
                self._complete = True
        except (OSError, ValueError, MemoryError) as error:
            self.status, self._stopped = 1, str(error) or "out of memory"

    def close(self, frame_numbers: range) -> None:
        """Save the files, and only then speak: the terminal may be gone."""
        with on_ending(self._interrupt):
            for output in self.outputs:
                output.close(complete=self._complete)
        for output in self.outputs:
            if output.problem:
                self.status = self.status or 1
                complain(output.problem)
        sound = [output for output in self.outputs if not output.problem]
        if sound and self._frames and not self._complete:
            kept = ", ".join(str(output.kept) for output in sound if output.kept)
            complain(
                f"{self._stopped or 'stopped by an error'}; kept the results up to frame "
                f"{frame_numbers[self._frames - 1]}{kept and f' in {kept}'}"
            )

    def _interrupt(self, status: int) -> None:
        self.status, self._stopped = status, "interrupted"
