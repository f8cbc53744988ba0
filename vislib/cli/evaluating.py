"""``vislib evaluate``: trackers scored on a benchmark."""

from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Annotated

import typer

import vislib as vl
from vislib.cli.options import Picture, check_outputs, do_all, save_figure
from vislib.cli.workers import workers


def evaluate(
    path: Annotated[
        Path,
        typer.Argument(help="An OTB, VOT or MOTChallenge folder, one sequence of it, or a video."),
    ],
    truth: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The true boxes, if they are not beside the frames."),
    ] = None,
    method: Annotated[
        list[str] | None, typer.Option(help="A tracker; repeat for several. Default: all.")
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="Runs of each random tracker.")] = 1,
    restart: Annotated[bool, typer.Option("--restart", help="Also count failures.")] = False,
    jobs: Annotated[int, typer.Option(min=1, help="Sequences to run side by side.")] = 1,
    picture: Picture = None,
    tracks: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="MOTChallenge: your results, a SEQUENCE.txt for each."),
    ] = None,
    benchmark: Annotated[
        str | None,
        typer.Option(
            help="MOTChallenge: whose rules apply, from MOT15 to MOT20. Default: as found."
        ),
    ] = None,
) -> None:
    """Score trackers against ground truth, beside a box that never moves.

    In a MOTChallenge folder, link each det/det.txt, or take --tracks, and give HOTA, MOTA and IDF1.
    """
    if tracks or benchmark or (truth is None and vl.evaluation.find_mot_sequences(path)):
        if truth or method or restart or picture or seeds > 1 or jobs > 1:
            raise ValueError(
                "--truth, --method, --seeds, --restart, --jobs and pictures are for one target; "
                "for a MOTChallenge folder, give only --tracks and --benchmark"
            )
        typer.echo(vl.evaluation.evaluate_many(path, tracks=tracks, benchmark=benchmark).table())
        return
    sequences = vl.evaluation.read_sequences(path, truth=truth)
    videos = [each.frames.path for each in sequences if isinstance(each.frames, vl.Video)]
    folders = [video for video in videos if video.is_dir()]
    if picture and path.resolve() in (inner := picture.expanduser().resolve().parent).parents:
        # With a picture in it, a subfolder that holds no sequence would pass for one.
        folders += [] if any(inner in video.resolve().parents for video in videos) else [inner]
    check_outputs([path], picture, folders_of_frames=folders)
    methods = method or list(vl.tracking.METHODS)
    with workers(jobs) if jobs > 1 else nullcontext() as pool:
        try:
            result = vl.evaluate(sequences, methods, seeds=seeds, restart=restart, executor=pool)
        except BaseException as error:
            with suppress(OSError):
                for note in getattr(error, "__notes__", []):  # The finished sequences' scores.
                    typer.echo(note)
            raise

    def draw() -> None:
        if picture:
            vl.plot.evaluation.curves(result)
            save_figure(picture)

    do_all(lambda: typer.echo(f"{result.table(by_sequence=True)}\n\n{result.table()}"), draw)
