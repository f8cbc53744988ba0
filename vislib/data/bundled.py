"""The real footage that is installed with vislib. ``data/README.md`` gives each file's source."""

from pathlib import Path

import numpy as np
import skimage.data

from vislib import io
from vislib.arguments import one_of
from vislib.geometry import Box

_START_BOXES = {
    "box": Box(310.0, 50.0, 270.0, 170.0),
    "cup": Box(308.0, 128.0, 104.0, 254.0),
    "car": Box(380.0, 250.0, 240.0, 180.0),
    "toy-car": Box(266.0, 172.0, 54.0, 34.0),
    "plant": Box(128.0, 96.0, 78.0, 66.0),
}
CLIPS = tuple(_START_BOXES)

_OWN_PHOTOS = ("perspective-a", "perspective-b")
# Only those that scikit-image installs; the rest of its collection needs a download.
_SCIKIT_IMAGE_PHOTOS = (
    "astronaut brick camera cell chelsea coffee coins grass gravel hubble_deep_field "
    "immunohistochemistry logo moon page retina rocket text"
)
PHOTOS = (*_SCIKIT_IMAGE_PHOTOS.split(), *_OWN_PHOTOS)


def course_folder() -> Path:
    """The folder that holds ``data/`` and ``notebooks/``: inside the wheel, or the checkout."""
    package = Path(__file__).resolve().parent.parent
    return package / "_bundled" if (package / "_bundled").is_dir() else package.parent


def clip(name: str = "box") -> io.Video:
    """A real clip.

    ``"box"`` is a printed yellow box in a hand, ``"cup"`` a black cup against a wall, ``"car"`` a
    blue car that drives away, ``"toy-car"`` a fast pan over lookalikes, and ``"plant"`` a room seen
    by a rolling camera.

    >>> next(iter(clip("box"))).shape
    (480, 640, 3)
    """
    return io.read_video(course_folder() / "data" / f"{one_of(name, 'name', CLIPS)}.mp4")


def start_box(name: str = "box") -> Box:
    """A box round the main object on a clip's first frame. The clips have no ground truth."""
    return _START_BOXES[one_of(name, "name", CLIPS)]


def photo(name: str = "astronaut") -> np.ndarray:
    """One of `PHOTOS`, as uint8 grey or colour. ``"logo"`` has an alpha channel."""
    if one_of(name, "name", PHOTOS) in _OWN_PHOTOS:
        return io.read_image(course_folder() / "data" / f"{name}.jpg")
    return getattr(skimage.data, name)()


def volume() -> np.ndarray:
    """A CT scan of an abdominal aorta with a stent: ``(256, 128, 128)`` int16, ``[z, y, x]``."""
    with np.load(course_folder() / "data" / "stent.npz") as archive:
        return archive["arr_0"]
