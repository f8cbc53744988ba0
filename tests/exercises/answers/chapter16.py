"""Answers to chapter 16 as learners might write them."""

from functools import partial

import numpy as np
from scipy import ndimage

import vislib as vl


def energy_pixel_by_pixel(g, b, v, alpha, neighbours=((0, 1), (1, 0))):
    total = 0.0
    for y, x in np.ndindex(b.shape):
        total += (g[y, x] @ v[y, x] + b[y, x]) ** 2
        for down, right in neighbours:
            if y + down < b.shape[0] and x + right < b.shape[1]:
                total += alpha * sum((v[y, x] - v[y + down, x + right]) ** 2)
    return total


def energy_by_components(g, b, v, alpha):
    u, w = np.float32(v).transpose(2, 0, 1)
    rough = sum(np.linalg.norm(np.diff(c, axis=k)) ** 2 for c in (u, w) for k in (0, 1))
    return np.linalg.norm(g[..., 0] * u + g[..., 1] * w + b) ** 2 + alpha * rough


def energy_by_central_differences(g, b, v, alpha):
    rough = np.sum(np.square(np.gradient(v, axis=(0, 1))))
    return np.sum(((g * v).sum(-1) + b) ** 2) + alpha * rough


def huber_by_cases(s, epsilon):
    return [1 if abs(one) <= epsilon else epsilon / abs(one) for one in s]


def huber_with_a_guard(s, epsilon):
    return np.minimum(1, epsilon / (np.abs(np.float32(s)) + 1e-9))


def huber_with_a_fixed_knee(s, epsilon):
    return np.where(abs(s) <= 1, 1, epsilon / abs(s))


def fill_by_a_linear_solve(vectors, valid):
    rows, columns = (np.diff(np.eye(n), axis=0) for n in valid.shape)
    laplacian = np.kron(rows.T @ rows, np.eye(valid.shape[1]))
    laplacian += np.kron(np.eye(valid.shape[0]), columns.T @ columns)
    system = np.where(valid.reshape(-1, 1), np.eye(valid.size), laplacian)
    known = np.where(valid[..., None], vectors, 0).reshape(-1, 2)
    return np.linalg.solve(system, known).reshape(vectors.shape)


def fill_by_convolving(vectors, valid, sweeps=1000, mode="nearest"):
    cross = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])[..., None] / 4
    v = np.float32(vectors)
    for _ in range(sweeps):
        v[~valid] = ndimage.convolve(v, cross, mode=mode)[~valid]
    return v


def read(frame, v):
    where = np.indices(frame.shape) + np.moveaxis(v, -1, 0)[::-1]
    return ndimage.map_coordinates(frame, where, order=3, mode="reflect")


def between_by_two_flows(first, second, t):
    forward = vl.optical_flow(first, second, "variational").vectors
    backward = vl.optical_flow(second, first, "variational").vectors
    return (1 - t) * read(first, -t * forward) + t * read(second, (t - 1) * backward)


def between_by_the_default_flow(first, second, t):
    v = vl.optical_flow(first, second).vectors
    return np.float32((1 - t) * read(first, -t * v) + t * read(second, (1 - t) * v))


def between_with_one_frame_unmoved(first, second, t):
    v = vl.optical_flow(first, second).vectors
    return (1 - t) * read(first, -t * v) + t * second


RIGHT = {
    "16.2": [energy_pixel_by_pixel, energy_by_components],
    "16.4": [huber_by_cases, huber_with_a_guard],
    "16.6": [fill_by_a_linear_solve, fill_by_convolving],
    "16.7": [between_by_two_flows, between_by_the_default_flow],
}
WRONG = {
    "16.2": [partial(energy_pixel_by_pixel, neighbours=[(0, 1)]), energy_by_central_differences],
    "16.4": [huber_with_a_fixed_knee],
    "16.6": [partial(fill_by_convolving, sweeps=10), partial(fill_by_convolving, mode="wrap")],
    "16.7": [between_with_one_frame_unmoved],
}
