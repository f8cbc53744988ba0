"""Pasting a picture on to a plane: warp it to four corners, and lay it over the frame::

    pasted = α picture + (1 − α) frame

where α is the share of a pixel that the picture covers. Section 15.8.

Porter and Duff, "Compositing digital images", 1984.
"""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from vislib.image.checks import as_image
from vislib.image.grey import to_grey, without_alpha
from vislib.image.sampling import sample_at
from vislib.transforms.models import project
from vislib.transforms.quadrilaterals import as_corners, homography_between, side_lengths, turns


def paste(picture: ArrayLike, frame: ArrayLike, corners: ArrayLike) -> np.ndarray:
    """A copy of `frame` with `picture` stretched over four corners, such as `track_plane` gives.

    Parameters
    ----------
    picture : (h, w) or (h, w, C) array
        Of the frame's dtype. It is transparent where it is masked, or its alpha channel says so.
    frame : (H, W) or (H, W, C) array
        The result has its shape and dtype, and its mask and alpha channel if it has them.
    corners : (4, 2) array
        Where the picture's top left, top right, bottom right and bottom left go.

    Examples
    --------
    >>> paste([[8.0]], np.zeros((3, 4)), [(0.5, -0.5), (3, -0.5), (3, 1.5), (0.5, 1.5)]).round()
    array([[0., 8., 8., 4.],
           [0., 8., 8., 4.],
           [0., 0., 0., 0.]])
    """
    corners, result = as_corners(corners), np.array(frame, subok=True)
    canvas = as_image(np.ma.filled(result, 0), "frame")
    colours, opacity = _layers(picture, result.dtype, without_alpha(canvas).shape[2])
    layers = _shrunk(np.dstack([colours * opacity, opacity]), corners)

    rows, columns = layers.shape[:2]
    edge = np.array([(0, 0), (columns, 0), (columns, rows), (0, rows)]) - 0.5
    x, y, covered = _coverage(corners, canvas.shape)
    over = sample_at(layers, *project(homography_between(corners, edge), x, y)) * covered[:, None]
    mixed = over[:, :-1] + (1 - over[:, -1:]) * without_alpha(canvas)[y, x]
    target = without_alpha(np.atleast_3d(np.asarray(result)))
    target[y, x] = mixed if result.dtype.kind == "f" else np.rint(mixed)
    return result


def _layers(picture: ArrayLike, dtype: np.dtype, channels: int) -> tuple[np.ndarray, np.ndarray]:
    """The picture's colours in so many channels, and its opacity from 0 to 1."""
    values = np.asarray(np.ma.filled(picture, 0) if np.ma.isMA(picture) else picture)
    pixels = as_image(values if np.ma.isMA(picture) else picture, "picture")
    # Black and white have other values in another dtype. Floats are taken to share one scale.
    if pixels.dtype != dtype.newbyteorder("=") and not pixels.dtype.kind == dtype.kind == "f":
        raise ValueError(
            f"picture has dtype {values.dtype.name} and frame {dtype.name}; "
            "convert the picture to the frame's dtype and scale of brightness"
        )
    opacity = 1.0 - np.ma.getmaskarray(picture).reshape(pixels.shape).any(axis=2, keepdims=True)
    if pixels.shape[2] % 2 == 0:
        opaque = np.iinfo(pixels.dtype).max if dtype.kind in "iu" else max(pixels[..., -1].max(), 1)
        opacity *= pixels[..., -1:] / opaque
    colours = to_grey(pixels, dtype=float)[..., None] if channels == 1 else without_alpha(pixels)
    return colours * np.ones(channels), opacity


def _shrunk(layers: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Blurred along each axis as far as it will be reduced, which would otherwise alias."""
    top, right, bottom, left = side_lengths(corners)
    steps = 2 * layers.shape[0] / (left + right), 2 * layers.shape[1] / (top + bottom)
    sigmas = [math.sqrt(max(step**2 - 1, 0)) / 2 for step in steps]
    return ndimage.gaussian_filter(layers, sigmas, axes=(0, 1))


def _coverage(corners: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, ...]:
    """The x and y of each pixel that is within the corners, and what share of it is."""
    ends = np.clip([corners.min(axis=0), corners.max(axis=0) + 2], 0, shape[1::-1]).astype(int)
    x, y = np.meshgrid(*(np.arange(*span) for span in ends.T), sparse=True)
    points, inwards = corners @ (1, 1j), np.sign(turns(corners)[0])
    covered = np.ones((y.size, x.size))
    for start, side in zip(points, np.roll(points, -1) - points, strict=True):
        distance = inwards * ((x + 1j * y - start) / side).imag * abs(side)
        covered *= (distance + 0.5).clip(0, 1)
    i, j = np.nonzero(covered)
    return x[0, j], y[i, 0], covered[i, j]
