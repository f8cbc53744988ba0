"""Reading pictures: upright, in their real colours, and at their full depth."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from vislib.image.grey import without_alpha
from vislib.io import limits
from vislib.io.orientation import upright
from vislib.io.safe_files import FilePath, local_path

TIFF_ENDINGS = {".tif", ".tiff"}
ANIMATION_ENDINGS = {".gif", ".webp", ".png", ".apng", ".avif"}
HEIC_ENDINGS = {".heic", ".heif", ".hif"}
PICTURE_ENDINGS = {".jpg", ".jpeg", ".jfif", ".bmp", ".pbm", ".pgm", ".ppm", ".pnm"}
PICTURE_ENDINGS |= TIFF_ENDINGS | ANIMATION_ENDINGS | HEIC_ENDINGS
UNREADABLE_ENDINGS = {
    **dict.fromkeys([".dng", ".cr2", ".cr3", ".nef", ".arw", ".raf", ".orf"], "camera raw"),
    **dict.fromkeys([".czi", ".nd2", ".lif"], "a microscope maker's format"),
    **{".jxl": "JPEG XL", ".jp2": "JPEG 2000", ".exr": "OpenEXR"},
    ".dcm": "DICOM",
}
_PILLOW_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "PPM")

# libpng reports this for every interlaced file, and then decodes it correctly.
logging.getLogger("imagecodecs").addFilter(lambda note: "Interlace" not in note.getMessage())


def read_image(path: FilePath, *, series: int | None = None) -> np.ndarray:
    """Read a JPEG, PNG, TIFF, HEIC, AVIF, GIF, WebP, BMP or PNM picture as a viewer shows it.

    Parameters
    ----------
    path : path
    series : int, optional
        Which recording to read, from 0, if a TIFF file holds several, such as stage positions.

    Returns
    -------
    array
        ``(H, W)`` for grey and ``(H, W, 3)`` for colour, with one more channel if the file has
        transparency. The dtype is the file's own. A TIFF stack has a leading axis, ``(D, H, W)``.

    Raises
    ------
    OSError
        If the file is missing, damaged, too large, or in another format.

    Examples
    --------
    >>> from vislib.data import course_folder
    >>> read_image(course_folder() / "data" / "perspective-a.jpg").shape
    (480, 640, 3)
    """
    path = local_path(path)
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder; name a picture in it, or use read_video")
    check_series(path, series)
    if path.suffix.lower() in TIFF_ENDINGS:
        from vislib.io.tiff import read_tiff

        return read_tiff(path, series)
    if path.suffix.lower() in HEIC_ENDINGS:
        return _read_heic(path)
    with open_picture(path) as picture:
        if picture.format != "MPO" and getattr(picture, "is_animated", False):
            raise OSError(f"{path} is an animation; open it with read_video")
        # The base class's method reads the header only. PNG's own would decode the picture.
        orientation = Image.Image.getexif(picture).get(ExifTags.Base.Orientation)
        return upright(_decode(picture, path), orientation)


def opaque(pixels: np.ndarray) -> np.ndarray:
    """A picture without its alpha: ``(H, W)`` or ``(H, W, 3)``."""
    colours = without_alpha(np.atleast_3d(pixels))
    return np.ascontiguousarray(colours if colours.shape[2] == 3 else colours[..., 0])


def check_series(path: Path, series: int | None) -> None:
    """Only a TIFF file has series to choose from."""
    if series is not None and path.suffix.lower() not in TIFF_ENDINGS:
        raise ValueError(f"series is {series!r}, but {path} is not a TIFF file; leave it out")


@contextmanager
def open_picture(path: Path) -> Iterator[Image.Image]:
    """Read a picture's header and check its size."""
    require_readable(path)
    with naming_damage(path), path.open("rb") as file:
        try:
            # The limit that counts is the one below, which lies above Pillow's warning.
            with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
                picture = Image.open(file, formats=_PILLOW_FORMATS)
        except Image.DecompressionBombError as error:
            raise limits.too_many_pixels(path, limits.PICTURE_PIXELS) from error
        except UnidentifiedImageError as error:
            raise OSError(
                f"{path} is damaged, or is not a picture that vislib reads; save it as PNG, JPEG, "
                "AVIF, GIF, WebP, BMP, PNM, or as TIFF or HEIC with that ending"
            ) from error
        limits.require_pixels(path, *picture.size)
        yield picture


def require_readable(path: Path) -> None:
    """Name the format of a file that people often have, and that vislib cannot read."""
    if name := UNREADABLE_ENDINGS.get(path.suffix.lower()):
        raise OSError(f"{path} is {name}, which vislib cannot read; export it as PNG, JPEG or TIFF")


@contextmanager
def naming_damage(path: Path) -> Iterator[None]:
    """Turn the many errors that decoders raise on a damaged file into one that names it."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and path.name in str(error):
            raise
        raise OSError(f"{path} is damaged or cut short ({error}); copy it again") from error


def _read_heic(path: Path) -> np.ndarray:
    import pillow_heif

    with naming_damage(path):
        picture = pillow_heif.open_heif(path, convert_hdr_to_8bit=False)
        limits.require_pixels(path, *picture.size)
        return np.array(picture)  # libheif has already turned it upright.


def _decode_avif(data: bytes) -> np.ndarray:
    pixels = imagecodecs.avif_decode(data)
    if pixels.dtype == np.uint8:
        return pixels
    # Fill the 16 bits, as deep HEIC and video do. A flag in the AV1 header says 12 and not 10.
    bits = 12 if data[data.index(b"av1C") + 6] & 0x20 else 10
    return pixels << (16 - bits) | pixels >> (2 * bits - 16)


def _decode(picture: Image.Image, path: Path) -> np.ndarray:
    # Pillow would cut the deep colour of these three to 8 bits.
    if picture.format == "AVIF":
        return _decode_avif(path.read_bytes())
    if picture.format == "PNG":
        return imagecodecs.png_decode(path.read_bytes())
    if picture.format == "PPM" and picture.mode != "F":
        from vislib.io.ffmpeg.pixels import decode_pnm

        return decode_pnm(path)
    if picture.mode in ("L", "F") and not picture.has_transparency_data:
        return np.array(picture)
    grey = picture.mode == "1"
    return np.array(
        picture.convert("L" if grey else "RGBA" if picture.has_transparency_data else "RGB")
    )
