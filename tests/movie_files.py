"""Video files as cameras and editors write them."""

from fractions import Fraction

import av
import numpy as np

from vislib.data import texture

QUALITY = {
    "libx265": {"crf": "10", "x265-params": "log-level=none"},
    "mpeg4": {"qmax": "2"},
    "mpeg2video": {"qmax": "2", "bf": "2"},
    "mjpeg": {"qmax": "2"},
    "dvvideo": {},
    "ffv1": {},
}


def numbered_frames(count=30, shape=(48, 64)):
    """Each frame shows its number as the brightness of its top left corner."""
    frames = np.stack([texture((*shape, 3), rng=i) for i in range(count)]).clip(0, 255)
    frames[:, :16, :16] = (20 + 4 * np.arange(count) % 220)[:, None, None, None]
    return frames.astype(np.uint8)


def number_on(frame):
    corner = frame[4:12, 4:12].mean() / (257 if frame.dtype == np.uint16 else 1)
    return round((corner - 20) / 4)


def write_movie(path, frames, *, codec="libx264", pixels="yuv420p", times=None, **extras):
    options = {"movflags": "faststart"} if path.suffix in (".mp4", ".mov") else {}
    with av.open(str(path), "w", options=options | extras.get("muxer", {})) as container:
        quality = {"g": "8"} | QUALITY.get(codec, {"crf": "10"}) | extras.get("encoder", {})
        stream = container.add_stream(codec, extras.get("rate", 25), quality)
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = pixels
        if times is not None:
            stream.codec_context.time_base = Fraction(1, 1000)
        if "aspect" in extras:
            stream.codec_context.sample_aspect_ratio = extras["aspect"]
        if "rotation" in extras:
            stream.set_display_rotation(extras["rotation"], hflip=extras.get("mirror", False))
        sound = container.add_stream("aac", 8000, layout="mono") if "sound" in extras else None
        for i, frame in enumerate(frames):
            layout = "gray16le" if frame.ndim == 2 else "rgb24"
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(frame), format=layout)
            picture.pts = (i if times is None else round(1000 * times[i])) + extras.get("offset", 0)
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
        if sound:
            silence = np.zeros((1, 8000 * extras["sound"]), np.float32)
            chunk = av.AudioFrame.from_ndarray(silence, format="fltp", layout="mono")
            chunk.sample_rate, chunk.pts = 8000, 0
            container.mux(sound.encode(chunk) + sound.encode())
    return path


def copy_packets(source, target, *, skip=0):
    """Change the container without encoding, as ``ffmpeg -c copy`` does, less the first packets."""
    with av.open(str(source)) as reader, av.open(str(target), "w") as writer:
        stream = writer.add_stream_from_template(reader.streams.video[0])
        for packet in [p for p in reader.demux(video=0) if p.size][skip:]:
            packet.stream = stream
            writer.mux(packet)
    return target


def packet_places(path):
    """The position and size of each video packet, in the file's order."""
    with av.open(str(path)) as container:
        return [(p.pos, p.size) for p in container.demux(video=0) if p.size]


def overwrite(path, at, data):
    with path.open("r+b") as file:
        file.seek(at)
        file.write(data)
    return path


def cut_short(path, share=0.6):
    data = path.read_bytes()
    path.write_bytes(data[: int(share * len(data))])
    return path
