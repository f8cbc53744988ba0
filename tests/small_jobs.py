"""Every method, on inputs small enough for plain Python."""

import warnings
from functools import partial

import numpy as np

import vislib as vl


def run():
    warnings.simplefilter("error")  # An integer that overflows gives only a warning.
    colour = vl.data.texture((36, 40, 3)).clip(0, 255).astype(np.uint8)
    colour[:12, :14] = 200
    grey, deep = colour[..., 0], colour.astype(np.uint16) * 200
    found = {}
    for name, image in {"grey": grey, "colour": colour, "deep": deep}.items():
        part = image[10:26, 12:30]
        for method in vl.matching.METHODS:
            found[f"{name} {method}"] = vl.match_template(image, part, method)
            found[f"{name} {method} mask"] = vl.match_template(
                image, part, method, mask=np.tri(16, 18)
            )
            (best,) = vl.find_template(image, part, method, subpixel=True)
            found[f"{name} {method} best"] = [*best.box, best.score]
        found[f"{name} small"] = vl.match_template(image.astype(np.float32), image[20:24, 20:24])
        found[f"{name} corners"] = vl.image.find_corners(image)
        for soft in (False, True):
            table = vl.density.colour_histogram(image, kernel="gaussian", soft=soft)
            found[f"{name} histogram {soft}"] = table
            found[f"{name} projection {soft}"] = vl.density.back_project(image, table, soft=soft)
    found["every match"] = [
        m.box for m in vl.find_template(grey, grey[20:26, 20:26], threshold=0.5)
    ]
    holed = np.ma.masked_array(grey[8:30, 8:32], np.eye(22, 24, dtype=bool))
    for name, image, method in ("whole", holed.data, "zncc"), ("holed", holed, "sad"):
        (turned,) = vl.find_template(image, grey[13:25, 14:27], method, angles=(-10, 12))
        found[f"turned {name}"] = [*turned.box, turned.score, turned.angle]
    found["hues"] = vl.density.hue_bins(colour)
    found["moments"] = vl.density.moments(grey)
    found["modes"] = vl.density.find_modes([1, 2, 7, 8, 9], bandwidth=3).positions
    found["gradient"] = vl.density.density_gradient([1, 2], [0, 3], bandwidth=2, kernel="gaussian")
    pair = vl.data.shifted_pair(vl.data.texture((36, 40)), (1.5, -1))
    found["flow"] = vl.optical_flow(*pair).vectors
    found["horn-schunck"] = vl.optical_flow(*pair, "horn-schunck", iterations=3, warps=1).vectors
    found["variational"] = vl.optical_flow(*pair, "variational", iterations=2, warps=1).vectors
    found["points"] = vl.track_points(*pair, [(18, 18), (2, 3), (39, 1)]).points
    found["alignment"] = vl.align(*pair, "rigid").matrix
    found["warped colour"] = vl.warp(colour, [[1, 0, 2], [0, 1, -3]])
    found["warp"] = vl.warp(deep, [[1, 0.1, 2], [0, 1, -3.5]])
    volumes = vl.data.shifted_pair(vl.data.texture((9, 16, 16)), (1, 0, 0.5))
    found["volume"] = vl.volume_flow(*volumes, iterations=1).vectors
    gaps = np.ma.masked_array(pair[1], np.tri(36, 40, -22) + np.eye(36, 40))
    found["points by a gap"] = vl.track_points(pair[0], gaps, [(8, 24), (20, 18)]).points
    y, x = np.indices((64, 64))
    beads = [np.exp(-((x % 32 - 12 - d * (x > 32)) ** 2 + (y - 30) ** 2) / 6) for d in (0, 5)]
    found["beads"] = vl.track_points(*beads, [(44, 30)], levels=2).found * 1.0
    frames = [colour, np.roll(colour, 1, axis=1)]
    for method in vl.tracking.METHODS:
        few = partial(vl.tracking.ParticleTracker, count=30) if method == "particle" else method
        found[method] = vl.track(frames, (16, 14, 14, 14), few).boxes
    for method in vl.detection.METHODS:
        arrival = [colour, *[np.where(np.tri(36, 40, -22)[..., None], 9, colour).astype("u1")] * 8]
        found[f"{method} masks"] = [m.sum() for m in vl.subtract_background(arrival, method)]
    crowd = vl.data.crowd(count=4, frames=10, misses=0.2, clutter=1).detections
    found["linked boxes"] = vl.link(crowd).boxes
    found["stepped boxes"] = vl.tracking.Linker().update(crowd[0]).boxes
    found["linked points"] = vl.link(vl.data.swarm(count=70, frames=4).detections).points
    found["plane"] = vl.track_plane(pair, [(6, 6), (33, 6), (33, 29), (6, 29)]).corners
    return found
