"""Folders, animations and microscope stacks: their order, their clocks and their values."""

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

import vislib as vl

STACK = np.random.default_rng(0).integers(0, 65536, (6, 8, 10), np.uint16)


def times_of(path, **options):
    return [time for time, _ in vl.read_video(path, **options).timed()]


def folder_of(path, names):
    for number, name in enumerate(names.split()):
        Image.new("L", (4, 4), number).save(path / f"{name}.png")
    return path


@pytest.mark.parametrize(
    "names",
    [
        "t_0.0 t_0.25 t_0.5",
        "t_0 t_0.25s t_0.5s t_1.0s t_1.25s",
        "0.0 0.17 0.33 0.5 0.67 0.83",
        "1700000000.05 1700000000.123456 1700000000.9",
        "t_0.10 t_0.25 t_9.50 t_10.00",
        "v1.2 v1.10",
        "v1.0 v1.1 v1.9 v1.10 v1.11 v2.0",
        "9.59.58 9.59.59 10.0.0 10.0.2 10.0.11",
        "z-1.0 z-0.5 z0.0 z0.5",
        "img_-2 img_-1 img_0 img_1",
        "e0.05_f1.1 e0.05_f1.2 e0.05_f1.10 e0.05_f1.11",
        "c2.50_t0.0 c2.50_t0.25 c2.50_t0.5",
        "frame-1 frame-2 frame-10",
        "shot shot-2 shot-10",
        "2024-01-31 2024-02-01 2024-02-01-2",
    ],
)
def test_frames_come_in_the_order_that_their_names_mean(tmp_path, names):
    assert [file.stem for file in vl.read_video(folder_of(tmp_path, names)).files] == names.split()


@pytest.mark.parametrize("names", ["v1.2 v1.11", "v1.0 v1.2 v1.11", "v1.9 v1.11 v1.12"])
def test_an_order_that_could_be_either_is_refused(tmp_path, names):
    with pytest.raises(OSError, match=r"1\.11 could come first"):
        vl.read_video(folder_of(tmp_path, names))


def test_one_stray_name_does_not_reverse_the_frames(tmp_path):
    with pytest.raises(OSError, match=r"img000\.png has no dash"):
        vl.read_video(folder_of(tmp_path, "img-000 img-001 img-002 img000"))


@pytest.mark.parametrize("name", ["a.ome.tif", "a.tif"])
def test_pages_that_were_written_one_by_one_stay_in_order(tmp_path, name):
    with tifffile.TiffWriter(tmp_path / name) as file:
        for i, page in enumerate(STACK):
            file.write(
                page, compression=[None, "zlib"][i % 2], metadata={} if "ome" in name else None
            )
    np.testing.assert_array_equal(list(vl.read_video(tmp_path / name)), STACK)


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png", "a.avif"])
def test_a_held_first_frame_does_not_set_the_rate(tmp_path, name):
    first, *rest = (Image.new("RGB", (16, 16), (40 * i, 0, 0)) for i in range(5))
    first.save(tmp_path / name, save_all=True, append_images=rest, duration=[1000, 40, 40, 40, 40])
    assert vl.read_video(tmp_path / name).rate == 25
    np.testing.assert_allclose(times_of(tmp_path / name), [0, 1, 1.04, 1.08, 1.12])


def test_the_still_of_an_animated_png_is_not_a_frame(tmp_path):
    still, *rest = (Image.new("RGB", (4, 4), (i, 0, 0)) for i in (99, 0, 1, 2))
    still.save(tmp_path / "a.png", save_all=True, append_images=rest, default_image=True)
    video = vl.read_video(tmp_path / "a.png")
    assert (len(video), [frame[0, 0, 0] for frame in video]) == (3, [0, 1, 2])


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_sixteen_bit_animated_png(tmp_path, channels):
    pixels = np.stack([STACK, STACK // 2, STACK // 3, STACK * 0 + 65535][:channels], -1).squeeze()
    (tmp_path / "a.png").write_bytes(imagecodecs.apng_encode(pixels, delay=50))
    video = vl.read_video(tmp_path / "a.png")
    np.testing.assert_array_equal(list(video), pixels if channels < 4 else pixels[..., :3])
    assert (video.rate, video[3].dtype) == (20, np.uint16)


@pytest.mark.parametrize(
    ("unit", "seconds"),
    [("us", 1e-6), (r"\u00B5s", 1e-6), ("ms", 1e-3), ("seconds", 1), ("Min", 60), ("h", 3600)],
)
def test_imagej_units(tmp_path, unit, seconds):
    notes = {"axes": "TYX", "finterval": 2, "tunit": unit}
    tifffile.imwrite(tmp_path / "a.tif", STACK, imagej=True, metadata=notes)
    np.testing.assert_allclose(times_of(tmp_path / "a.tif"), 2 * seconds * np.arange(6))


@pytest.mark.parametrize(
    ("notes", "times"),
    [
        ({"TimeIncrement": 5.0}, [0, 5, 10, 15, 20, 25]),
        ({"TimeIncrement": 5e5, "TimeIncrementUnit": "µs"}, [0, 0.5, 1, 1.5, 2, 2.5]),
        ({"TimeIncrement": 1, "Plane": {"DeltaT": [3, 4, 5, 9, 10, 11]}}, [0, 1, 2, 6, 7, 8]),
        ({"TimeIncrement": 5.0, "axes": "ZYX"}, None),
        ({}, None),
    ],
)
def test_ome_times(tmp_path, notes, times):
    tifffile.imwrite(tmp_path / "a.ome.tif", STACK, metadata={"axes": "TYX"} | notes)
    np.testing.assert_allclose(times_of(tmp_path / "a.ome.tif"), times or range(6))
    assert (vl.read_video(tmp_path / "a.ome.tif").rate is None) == (times is None)


def test_stage_positions_are_refused_by_name_or_chosen(tmp_path):
    path = tmp_path / "a.ome.tif"
    with tifffile.TiffWriter(path) as file:
        for i, name in enumerate(["left well", "right well"]):
            notes = {"axes": "TYX", "Name": name, "TimeIncrement": i + 1}
            file.write(STACK // (i + 1), metadata=notes)
    for read in (vl.read_video, vl.read_image):
        for options in ({}, {"series": 2}):
            with pytest.raises(OSError, match=r"2 series.*left well.*right well.*series=0 to 1"):
                read(path, **options)
        np.testing.assert_array_equal(list(read(path, series=1)), STACK // 2)
    assert times_of(path, series=1)[-1] == 10
    with pytest.raises(ValueError, match="not a TIFF"):
        vl.read_video(vl.data.clip().path, series=0)


def test_two_recordings_with_channels_are_not_run_together(tmp_path):
    for _ in range(2):
        tifffile.imwrite(tmp_path / "a.tif", STACK.reshape(3, 2, 8, 10), append=True)
    with pytest.raises(OSError, match="2 series"):
        vl.read_video(tmp_path / "a.tif")
