import struct
import zlib

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from movie_files import cut_short
from PIL import Image, ImageOps

import vislib as vl

PHOTO = vl.data.photo("astronaut")[100:148, 180:244]
DEEP = np.random.default_rng(0).integers(0, 65536, (10, 12, 4), np.uint16)


@pytest.mark.parametrize("ending", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(tmp_path, ending, orientation):
    picture = Image.fromarray(PHOTO)
    picture.getexif()[274] = orientation
    if ending == "tif":
        tifffile.imwrite(tmp_path / "a.tif", PHOTO, extratags=[(274, "H", 1, orientation)])
    else:
        picture.save(tmp_path / f"a.{ending}", exif=picture.getexif(), quality=98, lossless=True)
    shown = np.asarray(ImageOps.exif_transpose(picture), float)
    assert np.abs(vl.read_image(tmp_path / f"a.{ending}") - shown).mean() < 3


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_sixteen_bit_png(tmp_path, channels):
    pixels = np.ascontiguousarray(DEEP[..., :channels].squeeze())
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(pixels))
    np.testing.assert_array_equal(vl.read_image(tmp_path / "a.png"), pixels, strict=True)


@pytest.mark.parametrize(("magic", "pixels"), [(b"P5", DEEP[..., 0]), (b"P6", DEEP[..., :3])])
def test_sixteen_bit_pnm(tmp_path, magic, pixels):
    (tmp_path / "a.pnm").write_bytes(magic + b"\n12 10\n65535\n" + pixels.astype(">u2").tobytes())
    np.testing.assert_array_equal(vl.read_image(tmp_path / "a.pnm"), pixels, strict=True)


@pytest.mark.parametrize("options", [{}, {"compression": "lzw"}, {"byteorder": ">"}])
def test_sixteen_bit_tiff(tmp_path, options):
    path, rgb = tmp_path / "a.tiff", DEEP[..., :3]
    tifffile.imwrite(path, rgb, photometric="rgb", **options)
    np.testing.assert_array_equal(vl.read_image(path), rgb, strict=True)
    planes = np.moveaxis(rgb, -1, 0)
    tifffile.imwrite(path, planes, photometric="rgb", planarconfig="separate", **options)
    np.testing.assert_array_equal(vl.read_image(path), rgb, strict=True)
    tifffile.imwrite(path, planes, photometric="minisblack", **options)
    np.testing.assert_array_equal(vl.read_image(path), planes, strict=True)
    tifffile.imwrite(path, rgb[..., 0], photometric="miniswhite", **options)
    np.testing.assert_array_equal(vl.read_image(path), 65535 - rgb[..., 0], strict=True)


def test_imagej_slices_are_a_volume_and_its_channels_are_colours(tmp_path):
    planes = np.moveaxis(DEEP[..., :3], -1, 0)
    for axes, expected in [("ZYX", planes), ("CYX", DEEP[..., :3])]:
        tifffile.imwrite(tmp_path / "a.tif", planes, imagej=True, metadata={"axes": axes})
        np.testing.assert_array_equal(vl.read_image(tmp_path / "a.tif"), expected)


def test_a_stack_keeps_all_its_axes(tmp_path):
    stack = np.arange(2 * 5 * 6 * 7, dtype=np.float32).reshape(2, 5, 6, 7)
    tifffile.imwrite(tmp_path / "a.tif", stack)
    np.testing.assert_array_equal(vl.read_image(tmp_path / "a.tif"), stack, strict=True)


@pytest.mark.parametrize(
    ("mode", "ending"),
    [("P", e) for e in ("png", "gif", "bmp", "tif")] + [("CMYK", "jpg"), ("CMYK", "tif")],
)
def test_palettes_and_inks_become_real_colours(tmp_path, mode, ending):
    picture = Image.fromarray(PHOTO).convert(mode)
    picture.save(tmp_path / f"a.{ending}", **({"quality": 98} if ending == "jpg" else {}))
    shown = np.asarray(picture.convert("RGB"), float)
    assert np.abs(vl.read_image(tmp_path / f"a.{ending}") - shown).mean() < 2


@pytest.mark.parametrize("ending", ["png", "gif"])
def test_a_transparent_palette_entry_becomes_alpha(tmp_path, ending):
    picture = Image.fromarray(PHOTO).quantize(8)
    picture.save(tmp_path / f"a.{ending}", transparency=3)
    alpha = vl.read_image(tmp_path / f"a.{ending}")[..., 3]
    np.testing.assert_array_equal(alpha == 0, np.asarray(picture) == 3)


@pytest.mark.parametrize("ending", ["png", "bmp", "pbm", "tif"])
def test_one_bit_pictures(tmp_path, ending):
    Image.fromarray(PHOTO[..., 0] > 128).save(tmp_path / f"a.{ending}")
    np.testing.assert_array_equal(vl.read_image(tmp_path / f"a.{ending}") > 0, PHOTO[..., 0] > 128)


def test_a_png_with_the_wrong_ending(tmp_path):
    Image.fromarray(PHOTO).save(tmp_path / "图.JPG", "png")
    np.testing.assert_array_equal(vl.read_image(tmp_path / "图.JPG"), PHOTO)


@pytest.mark.parametrize("ending", ["jpg", "png", "gif", "webp", "bmp", "ppm", "tif"])
def test_a_cut_file_is_an_error(tmp_path, ending):
    Image.fromarray(PHOTO).save(tmp_path / f"a.{ending}")
    with pytest.raises(OSError, match=f"a.{ending} is damaged"):
        vl.read_image(cut_short(tmp_path / f"a.{ending}"))


@pytest.mark.parametrize("side", [13_300, 200_000])
def test_an_oversized_png_is_refused_from_the_header(tmp_path, side):
    data = bytearray(imagecodecs.png_encode(PHOTO.copy()))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(OSError, match="over the limit of 175,000,000 pixels"):
        vl.read_image(tmp_path / "a.png")


def test_an_oversized_stack_is_refused_but_can_be_streamed(tmp_path, monkeypatch):
    monkeypatch.setattr("vislib.io.limits.ARRAY_BYTES", 1000)
    tifffile.imwrite(tmp_path / "a.tif", np.ones((20, 10, 10), np.uint8))
    with pytest.raises(OSError, match=r"over the limit.*read_video"):
        vl.read_image(tmp_path / "a.tif")
    assert len(list(vl.read_video(tmp_path / "a.tif"))) == 20


def test_missing_files_and_folders(tmp_path):
    with pytest.raises(FileNotFoundError, match="does not exist"):
        vl.read_image(tmp_path / "a.png")
    with pytest.raises(IsADirectoryError, match="read_video"):
        vl.read_image(tmp_path)


@pytest.mark.parametrize("ending", ["heic", "avif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_phone_photographs_are_upright(tmp_path, ending, orientation):
    picture, path = Image.fromarray(PHOTO), tmp_path / f"a.{ending}"
    picture.getexif()[274] = orientation
    exif = picture.getexif().tobytes()
    if ending == "heic":
        pillow_heif.encode("RGB", picture.size, picture.tobytes(), path, exif=exif, quality=95)
    else:
        picture.save(path, exif=exif, quality=95)
    shown = np.asarray(ImageOps.exif_transpose(picture), float)
    assert np.abs(vl.read_image(path) - shown).mean() < 4
    assert vl.read_video(tmp_path)[0].shape == shown.shape
    with pytest.raises(OSError, match=f"a.{ending} is damaged"):
        vl.read_image(cut_short(path))


@pytest.mark.parametrize(("ending", "bits"), [("heic", 10), ("avif", 10), ("avif", 12)])
def test_deep_photographs_fill_sixteen_bits(tmp_path, ending, bits):
    ramp = np.broadcast_to(np.linspace(0, 65535, 512)[:, None], (16, 512, 3)).astype(np.uint16)
    ramp, path = np.ascontiguousarray(ramp), tmp_path / f"a.{ending}"
    if ending == "heic":
        pillow_heif.encode("RGB;16", (512, 16), ramp.tobytes(), path, quality=-1)
    else:
        path.write_bytes(imagecodecs.avif_encode(ramp >> 16 - bits, bitspersample=bits))
    np.testing.assert_allclose(vl.read_image(path), ramp, atol=130)


def test_white_is_zero_with_alpha_or_a_sign(tmp_path):
    path, options = tmp_path / "a.tif", {"photometric": "miniswhite"}
    tifffile.imwrite(path, DEEP[..., :2], extrasamples=["unassalpha"], **options)
    expected = np.dstack([65535 - DEEP[..., 0], DEEP[..., 1]])
    np.testing.assert_array_equal(vl.read_image(path), expected, strict=True)
    tifffile.imwrite(path, np.int16([[-32768, 0, 32767]]), **options)
    np.testing.assert_array_equal(vl.read_image(path), np.int16([[32767, -1, -32768]]), strict=True)


@pytest.mark.parametrize(("photometric", "own"), [("minisblack", 1), ("rgb", 3)])
def test_only_an_extra_sample_that_is_alpha_becomes_alpha(tmp_path, photometric, own):
    path, samples = tmp_path / "a.tif", np.full((5, 6, own + 1), 40, np.uint8)
    samples[..., -1] = 51
    expected = {"unspecified": [40] * own, "unassalpha": [40] * own + [51]}
    for kind, pixel in (expected | {"assocalpha": [200] * own + [51]}).items():
        tifffile.imwrite(path, samples, photometric=photometric, extrasamples=[kind])
        assert np.atleast_3d(vl.read_image(path))[2, 2].tolist() == pixel


def test_four_grey_bands_are_all_kept_and_none_is_alpha(tmp_path):
    bands = np.moveaxis(DEEP, 2, 0)
    tifffile.imwrite(tmp_path / "a.tif", bands, photometric="minisblack", planarconfig="separate")
    np.testing.assert_array_equal(vl.read_image(tmp_path / "a.tif"), bands)
