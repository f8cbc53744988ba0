"""From the samples that a TIFF page stores to grey or RGB, with alpha only where there is some."""

from pathlib import Path
from typing import Any

import numpy as np
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC


def real_colours(samples: np.ndarray, page: Any, path: Path) -> np.ndarray:
    """The picture that `page`'s tags describe. `samples` has its channels last."""
    white = 1.0 if samples.dtype.kind == "f" else 2 ** int(np.max(page.bitspersample)) - 1
    extras = page.extrasamples
    if not extras or samples.ndim == 2:
        return _colours(samples, page, white, path)
    own = samples[..., : -len(extras)]
    if extras[0] == EXTRASAMPLE.UNSPECIFIED:
        # The last of two or four bands would pass for alpha. Four grey ones become a stack.
        if page.photometric == PHOTOMETRIC.MINISBLACK and samples.shape[2] == 4:
            return np.moveaxis(samples, 2, 0)
        if page.photometric in (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB):
            own = samples[..., :-1] if samples.shape[2] in (2, 4) else samples
        return _colours(_squeezed(own), page, white, path)
    alpha = samples[..., -len(extras), None]
    if extras[0] == EXTRASAMPLE.ASSOCALPHA:  # The colours were multiplied by it.
        divided = own * (white / np.where(alpha > 0, alpha, white).astype(float))
        own = _like(samples, divided if samples.dtype.kind == "f" else divided.clip(max=white))
    colours = _colours(_squeezed(own), page, white, path)
    return np.dstack([colours, alpha])


def _colours(samples: np.ndarray, page: Any, white: float, path: Path) -> np.ndarray:
    match page.photometric:
        case PHOTOMETRIC.MINISBLACK | PHOTOMETRIC.RGB:
            return samples
        case PHOTOMETRIC.YCBCR if page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG):
            return samples  # The JPEG decoder has made it RGB.
        case PHOTOMETRIC.MINISWHITE if samples.dtype.kind in "bi":
            return ~samples  # The lowest value becomes the highest.
        case PHOTOMETRIC.MINISWHITE:
            return (white - samples).astype(samples.dtype)
        case PHOTOMETRIC.PALETTE:
            table = page.colormap.T
            return (table >> 8 if table.max() > 255 else table).astype(np.uint8)[samples]
        case PHOTOMETRIC.SEPARATED:
            paper = 1 - samples / white
            return _like(samples, white * paper[..., :3] * paper[..., 3:4])
    name = getattr(page.photometric, "name", page.photometric)
    raise OSError(f"{path} stores its colours as {name}; save it as grey or RGB")


def _like(samples: np.ndarray, values: np.ndarray) -> np.ndarray:
    return (values if samples.dtype.kind == "f" else values.round()).astype(samples.dtype)


def _squeezed(samples: np.ndarray) -> np.ndarray:
    return samples[..., 0] if samples.shape[2] == 1 else samples
