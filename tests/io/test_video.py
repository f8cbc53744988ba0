import pickle
import socket
from fractions import Fraction

import av
import numpy as np
import pytest
import tifffile
from movie_files import cut_short, number_on, numbered_frames, write_movie
from PIL import Image

import vislib as vl

FRAMES = numbered_frames()
KINDS = [
    ("a.mp4", "libx264"),
    ("a.mov", "libx265"),
    ("a.mkv", "libx264"),
    ("a.webm", "libvpx-vp9"),
    ("a.avi", "mpeg4"),
    ("b.avi", "libx264"),
]


def numbers(frames):
    return [number_on(frame) for frame in frames]


def read_until_it_breaks(path):
    seen = []
    with pytest.raises(OSError, match=f"{path.name} breaks") as caught:
        for frame in vl.read_video(path):
            seen.append(frame)
    return seen, str(caught.value)


@pytest.mark.parametrize(("name", "codec"), [*KINDS, ("a.ts", "libx264"), ("a.h264", "libx264")])
def test_every_frame_comes_in_order_with_its_time(tmp_path, name, codec):
    video = vl.read_video(write_movie(tmp_path / name, FRAMES, codec=codec))
    times, frames = zip(*video.timed(), strict=True)
    assert numbers(frames) == numbers(video) == list(range(30))
    assert len(video) == 30
    np.testing.assert_allclose(times, np.arange(30) / 25, atol=1e-3)
    assert [number_on(video[i]) for i in range(30)] == list(range(30))
    assert numbers(pickle.loads(pickle.dumps(video))[17::5]) == [17, 22, 27]
    assert number_on(video[-1]) == 29


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_variable_rate(tmp_path, name):
    times = np.cumsum([0] + [0.02] * 15 + [0.13] * 14)
    video = vl.read_video(write_movie(tmp_path / name, FRAMES, times=times))
    assert len(video) == 30
    np.testing.assert_allclose([time for time, _ in video.timed()], times, atol=1e-3)


def test_tags_that_are_not_utf8_do_no_harm(tmp_path):
    path = write_movie(tmp_path / "a.avi", FRAMES[:3], codec="mpeg4")
    path.write_bytes(path.read_bytes().replace(b"Lavf", "Café".encode("latin-1")))
    assert numbers(vl.read_video(path)) == [0, 1, 2]


def test_a_clip_trimmed_without_encoding_starts_at_the_cut(tmp_path):
    video = vl.read_video(write_movie(tmp_path / "a.mp4", FRAMES, offset=-5))
    assert numbers(video) == list(range(5, 30))
    assert len(video) == 25
    assert number_on(video[20]) == 25


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_sound_that_outlasts_the_picture_is_not_damage(tmp_path, name):
    assert len(list(vl.read_video(write_movie(tmp_path / name, FRAMES, sound=4)))) == 30


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_phone_video_is_upright(tmp_path, turns, mirror):
    path = write_movie(tmp_path / "a.mov", FRAMES[:2], rotation=90 * turns, mirror=mirror)
    shown = np.rot90(FRAMES[0], turns)[:, :: -1 if mirror else 1]
    assert np.abs(vl.read_video(path)[0] - shown.astype(float)).mean() < 5


def test_ten_bit_hevc_and_sixteen_bit_grey_keep_their_depth(tmp_path):
    path = write_movie(tmp_path / "a.mov", FRAMES[:3], codec="libx265", pixels="yuv420p10le")
    frame = vl.read_video(path)[1]
    assert frame.dtype == np.uint16
    assert np.abs(frame / 257 - FRAMES[1]).mean() < 5
    deep = np.random.default_rng(0).integers(0, 65536, (3, 32, 32), np.uint16)
    path = write_movie(tmp_path / "a.mkv", deep, codec="ffv1", pixels="gray16le")
    np.testing.assert_array_equal(list(vl.read_video(path)), deep)


@pytest.mark.parametrize(("tag", "red", "blue"), [(1, 0.2126, 0.0722), (9, 0.2627, 0.0593)])
@pytest.mark.parametrize("full", [False, True])
def test_colours_follow_the_tags(tmp_path, tag, red, blue, full):
    r, g, b = colour = np.array([200, 60, 30])
    y = red * r + (1 - red - blue) * g + blue * b
    uv = np.array([(b - y) / (2 - 2 * blue), (r - y) / (2 - 2 * red)])
    yuv = [y, *(128 + uv)] if full else [16 + y * 219 / 255, *(128 + uv * 224 / 255)]
    planes = np.round(yuv).astype(np.uint8)[:, None, None] * np.ones((32, 32), np.uint8)
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        stream = container.add_stream("ffv1", Fraction(25), width=32, height=32, pix_fmt="yuv444p")
        picture = av.VideoFrame.from_ndarray(planes, format="yuv444p")
        for tagged in (stream.codec_context, picture):
            tagged.colorspace, tagged.color_range = tag, 1 + full
        container.mux(stream.encode(picture) + stream.encode())
    np.testing.assert_allclose(vl.read_video(tmp_path / "a.mkv")[0][9, 9], colour, atol=2)


@pytest.mark.parametrize("share", [0.4, 0.55, 0.7])
@pytest.mark.parametrize(("name", "codec"), KINDS)
def test_a_cut_file_gives_its_good_frames_and_says_where_it_broke(tmp_path, name, codec, share):
    path = cut_short(write_movie(tmp_path / name, FRAMES, codec=codec), share)
    seen, message = read_until_it_breaks(path)
    assert numbers(seen) == list(range(len(seen)))
    assert len(seen) > 2
    assert f"after frame {len(seen) - 1}" in message


def test_a_file_cut_exactly_between_frames_is_noticed(tmp_path):
    path = write_movie(tmp_path / "a.mp4", FRAMES)
    with av.open(str(path)) as container:
        last = max(packet.pos or 0 for packet in container.demux())
    path.write_bytes(path.read_bytes()[:last])
    assert len(read_until_it_breaks(path)[0]) > 24


def test_track_keeps_its_rows_and_times_when_the_file_breaks(tmp_path):
    video = vl.read_video(cut_short(write_movie(tmp_path / "a.mp4", FRAMES)), start=2, step=2)
    with pytest.warns(UserWarning, match="breaks after frame"):
        result = vl.track(video, (20, 20, 20, 20), "mean-shift")
    assert "breaks after frame" in result.stopped
    np.testing.assert_allclose(result.times[:3], [0, 0.08, 0.16])


def test_folder_is_in_natural_order_without_litter(tmp_path):
    folder = tmp_path / "显微镜 [1]"
    (folder / "old.png").mkdir(parents=True)
    kept = [1, 2, 3, 5, 9, 10, 11]
    for n in kept:
        Image.fromarray(FRAMES[n]).save(folder / f"帧{n}.{'PNG' if n % 2 else 'png'}")
    for litter in (".DS_Store", "._帧1.PNG", "Thumbs.db", "notes.txt"):
        (folder / litter).write_bytes(b"litter")
    video = vl.read_video(folder)
    assert numbers(video) == kept
    assert [time for time, _ in video.timed()] == list(range(7))
    chosen = vl.read_video(folder, start=1, end=6, step=2, rate=10)
    assert [(t, number_on(f)) for t, f in chosen.timed()] == [(0.1, 2), (0.3, 5), (0.5, 10)]
    assert (len(chosen), chosen.rate) == (3, 5)


def test_folder_frames_take_the_form_of_the_first(tmp_path):
    for i, mode in enumerate(["RGBA", "L", "P", "LA"]):
        Image.fromarray(FRAMES[i]).convert(mode).save(tmp_path / f"{i}.png")
    assert {frame.shape for frame in vl.read_video(tmp_path)} == {(48, 64, 3)}
    Image.fromarray(FRAMES[0, :9]).save(tmp_path / "plot.png")
    assert "plot.png is (9, 64, 3)" in read_until_it_breaks(tmp_path)[1]
    Image.fromarray(FRAMES[0]).save(tmp_path / "0.jpg")
    with pytest.raises(OSError, match="frame '0' in 2 formats"):
        vl.read_video(tmp_path)


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png"])
def test_animations(tmp_path, name):
    first, *rest = (Image.fromarray(frame[..., 0]) for frame in FRAMES[:4])
    path = tmp_path / name
    first.save(path, save_all=True, append_images=rest, duration=[50, 200, 30, 30], lossless=True)
    times, frames = zip(*vl.read_video(path).timed(), strict=True)
    np.testing.assert_allclose(times, [0, 0.05, 0.25, 0.28])
    np.testing.assert_array_equal(frames, FRAMES[:4, ..., [0, 0, 0]])
    if name != "a.webp":
        assert len(read_until_it_breaks(cut_short(path, 0.65))[0]) == 2


@pytest.mark.parametrize("style", ["plain", "imagej", "one header", "page by page"])
def test_tiff_stacks(tmp_path, style):
    path, stack = tmp_path / "a.TIF", FRAMES[:8, ..., 0] * np.uint16(16)
    if style == "page by page":
        for page in stack:
            tifffile.imwrite(path, page, append=True)
    else:
        imagej = {"imagej": True, "metadata": {"axes": "TYX", "finterval": 0.5}}
        options = {} if style == "plain" else {**imagej, "truncate": style == "one header"}
        tifffile.imwrite(path, stack, **options)
    video = vl.read_video(path)
    np.testing.assert_array_equal(list(video), stack)
    np.testing.assert_array_equal(vl.read_image(path), stack)
    assert video.rate == (2 if style in ("imagej", "one header") else None)
    seen, _ = read_until_it_breaks(cut_short(path))
    np.testing.assert_array_equal(seen, stack[: max(len(seen), 1)])
    with pytest.raises(OSError, match="cut short"):
        vl.read_image(path)


def test_a_stack_with_two_axes_is_not_taken_for_one(tmp_path):
    stack = np.zeros((5, 2, 8, 8), np.uint8)
    tifffile.imwrite(tmp_path / "a.tif", stack, imagej=True, metadata={"axes": "TCYX"})
    with pytest.raises(OSError, match=r"'T': 5, 'C': 2.*one channel"):
        vl.read_video(tmp_path / "a.tif")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.mp4", b"", "is empty"),
        ("a.mp4", b"not a video at all", "export it as MP4"),
        ("a.braw", b"not a video at all", r"\.braw"),
        ("a.dng", b"x", "is camera raw"),
        ("a.jpg", b"x", "single picture"),
    ],
)
def test_unreadable_files_are_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(OSError, match=message):
        vl.read_video(tmp_path / name)


@pytest.mark.parametrize("options", [{"start": -1}, {"end": 0}, {"step": 0}, {"start": 999}])
def test_bad_ranges(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        vl.read_video(vl.data.clip("plant").path, **options)


def test_nothing_that_is_read_causes_a_request(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"
        files = {
            "a.m3u8": playlist,
            "a.mp4": playlist,
            "b.mp4": f"ffconcat version 1.0\nfile {url}",
        }
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        for path in [url, *(tmp_path / name for name in files)]:
            for read in (vl.read_video, vl.read_image):
                with pytest.raises(OSError, match=r"local files only|vislib reads"):
                    read(path)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_an_oversized_frame_is_refused_from_the_header(tmp_path):
    (tmp_path / "a.y4m").write_bytes(b"YUV4MPEG2 W12000 H12000 F25:1 C420jpeg\nFRAME\n")
    with pytest.raises(OSError, match="over the limit"):
        vl.read_video(tmp_path / "a.y4m")
