"""Answers to chapter 15 as learners might write them."""

from functools import partial

import numpy as np
from scipy import ndimage

import vislib as vl


def jacobian_pixel_by_pixel(x, y, Tx, Ty, sign=-1):
    return [
        [gx, gy, gx * a + gy * b, sign * gx * b + gy * a]
        for a, b, gx, gy in zip(x, y, Tx, Ty, strict=True)
    ]


def jacobian_from_moves(x, y, Tx, Ty):
    one = np.ones_like(x)
    moves = np.float32([[one, 0 * one], [0 * one, one], [x, y], [-y, x]])
    return np.einsum("kin,in->nk", moves, np.float32([Tx, Ty]))


def between_two_zooms(H, level):
    S = np.diag(np.float32([2**level, 2**level, 1]))
    return S @ np.float32(H) @ np.linalg.inv(S)


def entry_by_entry(H, level, factor=lambda level: 1 << level):
    (a, b, c), (d, e, f), (g, h, _) = H
    s = factor(level)
    return [[a, b, c * s], [d, e, f * s], [g / s, h / s, 1]]


def stack_on_to_the_first(frames, margin, model="homography", average=np.mean):
    found = [(frame, vl.align(frame, frames[0], model)) for frame in frames]
    moved = [vl.warp(frame, each.matrix) for frame, each in found if each.found]
    return average(moved, axis=0)[margin:-margin, margin:-margin]


def stack_with_scipy(frames, margin, order=3):
    height, width = frames[0].shape
    y, x = np.mgrid[margin : height - margin, margin : width - margin]
    total, used = 0, 0
    for frame in frames:
        H = vl.align(frames[0], frame, "rigid").matrix
        if H is None:
            continue
        u, v, w = np.tensordot(H, [x, y, np.ones_like(x)], 1)
        total, used = total + ndimage.map_coordinates(frame, [v / w, u / w], order=order), used + 1
    return np.float32(total / used)


RIGHT = {
    "15.2": [jacobian_pixel_by_pixel, jacobian_from_moves],
    "15.3": [between_two_zooms, entry_by_entry],
    "15.7": [stack_on_to_the_first, stack_with_scipy],
}
WRONG = {
    "15.2": [
        partial(jacobian_pixel_by_pixel, sign=1),
        lambda x, y, Tx, Ty: jacobian_from_moves(y, x, Tx, Ty),
    ],
    "15.3": [
        partial(entry_by_entry, factor=lambda level: 2),
        partial(entry_by_entry, factor=lambda level: 2 ** (level + 1)),
    ],
    "15.7": [
        lambda frames, margin: frames[0][margin:-margin, margin:-margin],
        partial(stack_with_scipy, order=0),
        partial(stack_on_to_the_first, average=np.max),
    ],
}
