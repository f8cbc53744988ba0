"""Opening a file's main video stream, with no network and within the size limits."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av

from vislib.io import limits

# Playlists and other formats that name further files or addresses are left out, and FFmpeg is
# allowed no protocol: it sees only the file object that it is given.
_CONTAINER_OPTIONS = {
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,nut,cine,h264,hevc,m4v,"
    "mpegvideo,mjpeg,mpjpeg,jpeg_pipe,ivf,yuv4mpegpipe",
    "protocol_whitelist": "none",
}
# A stream that is renumbered part-way stays one stream. For other formats PyAV would warn of this.
_MPEG_TS_OPTIONS = {"merge_pmt_versions": "1"}
_MPEG_TS_ENDINGS = (".ts", ".mts", ".m2ts", ".m2t")
_BOUNDED = {"max_pixels": str(limits.VIDEO_PIXELS + 2**20)}  # Decoders pad their rows.
# Before version 19, PyAV refuses a file whose title is not UTF-8 unless it is told otherwise.
_TAGS: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
)


@contextmanager
def open_stream(path: Path) -> Iterator[Any]:
    """The stream that a player would show."""
    mpeg_ts = path.suffix.lower() in _MPEG_TS_ENDINGS
    options = _CONTAINER_OPTIONS | (_MPEG_TS_OPTIONS if mpeg_ts else {})
    with path.open("rb") as file:
        try:
            container = av.open(file, "r", options=_BOUNDED, container_options=options, **_TAGS)
        except (av.FFmpegError, OSError) as error:
            raise OSError(
                f"{path} cannot be opened as video: it is cut short, or its format "
                f"({path.suffix or 'no ending'}) is not one that vislib reads; copy it again, "
                "or export it as MP4"
            ) from error
        with container:
            yield _main_stream(container, path)


def format_name(stream: Any) -> str:
    """FFmpeg's name for the container: ``"mov"`` includes MP4, and ``"matroska"`` WebM."""
    return stream.container.format.name.split(",")[0]


def is_bare(stream: Any) -> bool:
    """Whether the file is coded pictures end to end, so that FFmpeg makes up any time stamps."""
    unstamped = stream.container.format.flags & av.format.Flags.no_timestamps.value
    return bool(unstamped) or format_name(stream) in ("jpeg_pipe", "mpjpeg")


def frame_rate(stream: Any) -> float | None:
    """Frames a second, or None if neither the container nor the codec states it."""
    if is_bare(stream):
        rate = stream.codec_context.framerate
    elif format_name(stream) == "mov":
        # Only here is the average measured. In AVI and DV it counts the ticks of the clock.
        rate = stream.average_rate or stream.guessed_rate
    else:
        rate = stream.guessed_rate or stream.average_rate
    return float(rate) if rate else None


def _main_stream(container: Any, path: Path) -> Any:
    stream = container.streams.best("video")
    if stream is None or stream.disposition & av.stream.Disposition.attached_pic:
        raise OSError(f"{path} holds no video; choose a file with moving pictures")
    decoder = stream.codec_context
    if decoder is None:
        raise OSError(f"{path} uses a codec that FFmpeg cannot decode; export it as H.264 MP4")
    limits.require_pixels(path, decoder.width, decoder.height, limits.VIDEO_PIXELS)
    decoder.options, decoder.thread_type = dict(_BOUNDED), "AUTO"
    return stream
