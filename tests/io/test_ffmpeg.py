"""Video as cameras, browsers and editors leave it: cut, copied, joined or damaged."""

import struct
import warnings
from fractions import Fraction

import av
import numpy as np
import pytest
from movie_files import (
    copy_packets,
    number_on,
    numbered_frames,
    overwrite,
    packet_places,
    write_movie,
)
from PIL import Image

import vislib as vl

pytestmark = pytest.mark.filterwarnings("error:.*is damaged or joined")

FRAMES = numbered_frames(50)
# A steady pan, in which encoders use B-frames.
PAN = np.stack([np.roll(numbered_frames(1, (96, 128))[0], 2 * i, axis=1) for i in range(50)])
PAN[:, :16, :16] = FRAMES[:, :16, :16]
OPEN_GOP = {
    "libx264": {"x264-params": "open-gop=1:keyint=10:min-keyint=10:scenecut=0:b-adapt=0"},
    "libx265": {"x265-params": "log-level=none:keyint=10:min-keyint=10:scenecut=0:b-adapt=0"},
    "mpeg2video": {},
}


def one_numbering(path, concealed=()):
    """The pictures' own numbers and their times, once every way of reading has agreed on them."""
    times, frames = zip(*vl.read_video(path).timed(), strict=True)
    video = vl.read_video(path)
    assert len(video) == len(frames)
    for i, frame in enumerate(frames):
        if i not in concealed:  # A decoder fills holes from whatever it showed last.
            np.testing.assert_array_equal(video[i], frame)
    for start in (1, 20, len(frames) - 1):
        assert [time for time, _ in vl.read_video(path, start=start).timed()] == [*times[start:]]
    return [number_on(frame) for frame in frames], np.array(times)


def read_damaged(path):
    """As `one_numbering`, with the frame that each report names."""
    video = vl.read_video(path)
    with pytest.warns(UserWarning, match=f"{path.name} is damaged or joined near frame"):
        list(video)
    places = [int(fault.split("near frame ")[1].split()[0]) for fault in video.faults]
    with warnings.catch_warnings(action="ignore"):
        return *one_numbering(path, range(places[0], places[-1] + 12)), places


@pytest.mark.parametrize("skip", [0, 4])
@pytest.mark.parametrize("ending", ["mkv", "mp4", "ts"])
@pytest.mark.parametrize("codec", OPEN_GOP)
def test_a_clip_cut_between_key_frames_has_one_numbering(tmp_path, codec, ending, skip):
    whole = write_movie(tmp_path / f"a.{ending}", PAN, codec=codec, encoder=OPEN_GOP[codec])
    shown, times = one_numbering(copy_packets(whole, tmp_path / f"b.{ending}", skip=skip))
    assert shown == list(range(shown[0], 50))
    assert skip <= shown[0] <= 3 * skip
    np.testing.assert_allclose(times, np.arange(len(shown)) / 25, atol=1e-3)


def test_hidden_reference_frames_are_not_counted(tmp_path):
    path = write_movie(tmp_path / "a.ivf", PAN, codec="libvpx", encoder={"g": "99"})
    at = packet_places(path)[30][0] + 12
    overwrite(path, at, bytes([path.read_bytes()[at] & ~0x10]))  # VP8's "show frame" bit.
    assert one_numbering(path)[0] == [*range(30), *range(31, 50)]


@pytest.mark.parametrize(("codec", "encoder"), [("libx264", {}), ("mpeg4", {"bf": "2"})])
def test_a_clip_copied_into_avi_keeps_its_times(tmp_path, codec, encoder):
    name = "a.ts" if codec == "libx264" else "a.mp4"  # PyAV copies H.264 only with start codes.
    source = write_movie(tmp_path / name, PAN, codec=codec, rate=30, encoder=encoder)
    path = copy_packets(source, tmp_path / "a.avi")
    shown, times = one_numbering(path)
    assert shown == list(range(50))
    np.testing.assert_allclose(times, np.arange(50) / 30, atol=2e-3)
    assert vl.read_video(path).rate == pytest.approx(30, rel=0.01)


@pytest.mark.parametrize("rate", [30, 60, 90])
@pytest.mark.parametrize(
    ("name", "codec"), [("a.h264", "libx264"), ("a.hevc", "libx265"), ("a.m2v", "mpeg2video")]
)
def test_a_bare_stream_has_its_own_rate(tmp_path, name, codec, rate):
    video = vl.read_video(write_movie(tmp_path / name, PAN[:12], codec=codec, rate=rate))
    assert video.rate == rate
    np.testing.assert_allclose([time for time, _ in video.timed()], np.arange(12) / rate)


def test_dv_has_its_own_rate_and_shape(tmp_path):
    frames = np.zeros((3, 576, 720, 3), np.uint8)
    video = vl.read_video(
        write_movie(tmp_path / "a.dv", frames, codec="dvvideo", aspect=Fraction(64, 45))
    )
    assert (video.rate, video[0].shape) == (25, (576, 1024, 3))


def test_bare_motion_jpeg_has_no_clock(tmp_path):
    with (tmp_path / "a.mjpeg").open("wb") as file:
        for frame in FRAMES[:25]:
            Image.fromarray(frame).save(file, "JPEG", quality=95)
    shown, times = one_numbering(tmp_path / "a.mjpeg")
    assert shown == list(times) == list(range(25))
    assert vl.read_video(tmp_path / "a.mjpeg").rate is None


def test_phantom_cine(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 4096, (4, 16, 32), np.uint16)
    setup = bytearray(7240)
    struct.pack_into("<2sH", setup, 140, b"ST", len(setup))
    struct.pack_into("<I", setup, 768, 20_000)
    table = 44 + 40 + len(setup)
    header = struct.pack("<2s3H4I3I8x", b"CI", 44, 0, 1, 0, 4, 0, 4, 44, 84, table)
    bitmap = struct.pack("<3I2H2I16x", 40, 32, 16, 1, 16, 0, pixels[0].nbytes)
    pictures = [struct.pack("<2I", 8, p.nbytes) + p[::-1].astype("<u2").tobytes() for p in pixels]
    places = struct.pack("<4Q", *(table + 32 + i * len(pictures[0]) for i in range(4)))
    (tmp_path / "a.cine").write_bytes(b"".join([header, bitmap, setup, places, *pictures]))
    video = vl.read_video(tmp_path / "a.cine")
    times, frames = zip(*video.timed(), strict=True)
    np.testing.assert_array_equal(frames, pixels)
    np.testing.assert_allclose(times, np.arange(4) / 20_000)
    assert video.levels is None


@pytest.mark.parametrize("aspect", [Fraction(4, 3), Fraction(3, 4)])
@pytest.mark.parametrize("rotation", [0, 90])
def test_pixels_are_made_square(tmp_path, aspect, rotation):
    y, x = np.mgrid[-48:48, -60:60]
    oval = np.dstack([255 * (np.hypot(x * float(aspect), y) < 30)] * 3).astype(np.uint8)
    path = write_movie(tmp_path / "a.mp4", [oval] * 2, aspect=aspect, rotation=rotation)
    disc = vl.read_video(path)[1][..., 0] > 128
    assert sorted(disc.shape) == sorted([96, 120 * aspect])
    np.testing.assert_allclose([disc.any(0).sum(), disc.any(1).sum()], 60, atol=2)


def test_a_webm_that_changes_size_keeps_the_first(tmp_path):
    with av.open(str(tmp_path / "a.webm"), "w") as container:
        stream = container.add_stream("libvpx", 25, width=128, height=96)
        for numbers, size in (range(15), (128, 96)), (range(15, 30), (64, 48)):
            coder = av.CodecContext.create("libvpx", "w")
            coder.width, coder.height, coder.pix_fmt = *size, "yuv420p"
            coder.time_base, coder.bit_rate, packets = Fraction(1, 25), 2_000_000, []
            for number in numbers:
                frame = av.VideoFrame.from_image(Image.fromarray(PAN[number]).resize(size))
                frame.pts = number
                packets += coder.encode(frame)
            for packet in packets + coder.encode():
                packet.stream = stream
                container.mux(packet)
    np.testing.assert_allclose(one_numbering(tmp_path / "a.webm")[0], range(30), atol=1)
    assert {frame.shape for frame in vl.read_video(tmp_path / "a.webm")} == {(96, 128, 3)}


def test_drawing_on_a_frame_does_not_change_the_next(tmp_path):
    grey = np.repeat(FRAMES[:1, ..., 0] * np.uint16(257), 6, axis=0)
    path = write_movie(tmp_path / "a.mkv", grey, codec="libx265", pixels="gray")
    for frame in vl.read_video(path):
        assert np.abs(frame - grey[0] / 257).mean() < 5
        frame[:] = 0


def test_a_hole_in_matroska_is_reported_and_later_times_are_true(tmp_path):
    path = write_movie(tmp_path / "a.mkv", FRAMES, muxer={"cluster_time_limit": "200"})
    shown, times, places = read_damaged(overwrite(path, packet_places(path)[18][0], bytes(4096)))
    assert len(shown) < 50
    assert len(places) == 1
    assert 15 <= places[0] <= 19
    assert shown[:15] + shown[-15:] == [*range(15), *range(35, 50)]
    np.testing.assert_allclose(times[-15:], np.arange(35, 50) / 25, atol=1e-3)


def test_a_hole_at_the_start_of_matroska_is_reported(tmp_path):
    path = write_movie(tmp_path / "a.mkv", FRAMES, muxer={"cluster_time_limit": "200"})
    shown, _, places = read_damaged(overwrite(path, packet_places(path)[0][0] - 4, bytes(512)))
    assert (shown, places) == (list(range(shown[0], 50)), [0])
    assert shown[0] > 0


@pytest.mark.parametrize("times", [20 * np.arange(30), np.arange(30) / 25 + np.repeat([0, 15], 15)])
def test_pauses_in_mpeg_ts_are_kept(tmp_path, times):
    path = write_movie(tmp_path / "a.ts", PAN[:30], times=times)
    np.testing.assert_allclose(one_numbering(path)[1], times)


def test_mpeg_ts_whose_first_key_frame_comes_late(tmp_path):
    late = {"x264-params": "keyint=250:scenecut=0"}
    path = write_movie(tmp_path / "a.ts", np.tile(PAN, (6, 1, 1, 1)), encoder=late | {"g": "250"})
    path.write_bytes(path.read_bytes()[packet_places(path)[9][0] :])
    assert one_numbering(path)[0] == list(range(50))


def test_a_broken_fragment_of_an_mp4_is_not_taken_for_the_end(tmp_path):
    path = write_movie(tmp_path / "a.mp4", FRAMES, muxer={"movflags": "frag_keyframe+empty_moov"})
    assert one_numbering(path)[0] == list(range(50))
    overwrite(path, path.read_bytes().index(b"moof", packet_places(path)[20][0]) - 4, bytes(512))
    with pytest.raises(OSError, match=r"breaks after frame \d"):
        list(vl.read_video(path))


def test_a_long_last_packet_of_sound_does_not_break_a_late_start(tmp_path):
    write_movie(tmp_path / "a.mkv", PAN)
    with av.open(str(tmp_path / "a.mkv")) as source, av.open(str(tmp_path / "b.mkv"), "w") as copy:
        video = copy.add_stream_from_template(source.streams.video[0])
        sound = copy.add_stream("pcm_s16le", 8000, layout="mono")
        tone = av.AudioFrame.from_ndarray(np.zeros((1, 40_000), np.int16), layout="mono")
        tone.sample_rate, tone.pts = 8000, 0
        copy.mux(sound.encode(tone))
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = video
            copy.mux(packet)
    assert one_numbering(tmp_path / "b.mkv")[0] == list(range(50))


def test_a_browser_recording_that_states_no_rate(tmp_path):
    times = np.cumsum([0, *np.random.default_rng(0).integers(29, 38, 24)]) / 1000
    path = write_movie(tmp_path / "a.webm", PAN[:25], codec="libvpx", times=times, rate=1000)
    assert vl.read_video(path).rate == pytest.approx(30, rel=0.1)
    np.testing.assert_allclose(one_numbering(path)[1], times)


@pytest.mark.parametrize("codec", ["libx264", "libx265", "mpeg4", "libvpx-vp9"])
@pytest.mark.parametrize(("packet", "share"), [(0, 0.6), (24, 0.3), (24, 0), (27, 0)])
def test_a_hole_in_an_mp4_is_reported_and_the_rest_is_read(tmp_path, codec, packet, share):
    path = write_movie(tmp_path / "a.mp4", FRAMES, codec=codec)
    at, size = packet_places(path)[packet]
    shown, times, places = read_damaged(overwrite(path, at + int(share * size), bytes(512)))
    assert abs(places[0] - packet) <= 4
    assert shown[-8:] == list(range(42, 50))
    np.testing.assert_allclose(times[-8:], np.arange(42, 50) / 25)
    list(vl.read_video(path, start=len(shown) - 8))  # Frames beyond the damage do not warn.


def test_a_lost_chunk_of_avi_does_not_shift_later_times(tmp_path):
    path = write_movie(tmp_path / "a.avi", FRAMES, codec="mjpeg", pixels="yuvj420p")
    shown, times, places = read_damaged(overwrite(path, packet_places(path)[20][0] - 8, bytes(99)))
    assert (shown, places) == ([*range(20), *range(21, 50)], [20])
    np.testing.assert_allclose(times, np.array(shown) / 25)


def test_a_lost_packet_of_mpeg_ts_is_read_past(tmp_path):
    path = write_movie(tmp_path / "a.ts", FRAMES)
    at, data = packet_places(path)[20][0] + 188, path.read_bytes()
    path.write_bytes(data[:at] + data[at + 188 :])
    shown, times, places = read_damaged(path)
    assert len(places) == 1
    assert abs(places[0] - 20) <= 4
    assert shown[30:] == list(range(30, 50))
    np.testing.assert_allclose(times, np.arange(50) / 25)


@pytest.mark.parametrize("second", [{}, {"muxer": {"mpegts_start_pid": "300"}}])
def test_joined_mpeg_ts_goes_on_with_the_clock(tmp_path, second):
    parts = (
        write_movie(tmp_path / "a.ts", PAN[:25]),
        write_movie(tmp_path / "b.ts", PAN[25:], **second),
    )
    (tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    shown, times, places = read_damaged(tmp_path / "joined.ts")
    # Where the stream is renumbered, FFmpeg drops the packet that it was gathering.
    assert len(shown) == 50 - ("muxer" in second)
    assert shown[:20] + shown[-25:] == [*range(20), *range(25, 50)]
    assert len(places) == 1
    assert abs(places[0] - 25) <= 4
    np.testing.assert_allclose(np.diff(times[-25:]), 1 / 25)
    assert times[-1] == pytest.approx(49 / 25, abs=0.041 * ("muxer" in second) + 1e-9)


def test_a_track_carries_the_faults_and_evaluate_refuses_them(tmp_path):
    path = write_movie(tmp_path / "a.mp4", FRAMES)
    overwrite(path, packet_places(path)[24][0], bytes(512))
    truth = [(20, 20, 20, 20)] * 50
    with pytest.warns(UserWarning, match="near frame"):
        result = vl.track(vl.read_video(path), truth[0], "mean-shift")
        with pytest.raises(OSError, match=r"clip cannot be scored.*near frame 2"):
            vl.evaluate(vl.evaluation.Sequence("clip", vl.read_video(path), truth), "still")
    assert (len(result), result.stopped, len(result.faults)) == (50, None, 1)
