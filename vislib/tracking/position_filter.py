"""Where the target is: a correlation filter over a window round its box."""

import math

import numpy as np
from scipy import fft

from vislib.geometry import Box
from vislib.tracking.boxes import mean_side
from vislib.tracking.edge_cells import describe_boxes
from vislib.tracking.mosse import RidgeFilter, gaussian_label, taper

# In units of the box's mean side: what the window adds to each dimension, and the label's σ.
MARGIN, SIGMA = 1.5, 1 / 12
# Whatever the target's size, its window is resampled to about this many cells.
WINDOW_CELLS = 900


class PositionFilter:
    """Scores each cell near a box as the target's centre. Frames are as `Footage` gives them.

    Attributes
    ----------
    shape : (rows, columns)
        The window, in cells. It never changes: the cells grow and shrink with the box.
    ridge : RidgeFilter
    """

    def __init__(self, frame: np.ndarray, box: Box, *, regularisation: float) -> None:
        size = np.array(box[2:]) / mean_side(box)
        cells_a_side = math.sqrt(WINDOW_CELLS / (size + MARGIN).prod())
        self._target_cells = size * cells_a_side
        self.shape = quick_shape(np.minimum((size + MARGIN) * cells_a_side, WINDOW_CELLS))
        self._taper = taper(self.shape)
        wanted = gaussian_label(self.shape, SIGMA * cells_a_side)
        self.ridge = RidgeFilter(wanted, regularisation=regularisation)
        self.learn(frame, box, 1.0)

    def cell_size(self, box: Box) -> np.ndarray:
        """The width and height of a cell, in the frame's pixels."""
        return box[2:] / self._target_cells

    def window(self, box: Box, shape: tuple[int, int] | None = None) -> Box:
        """The pixels that `shape` cells cover, when cell ``n // 2`` lies on the box's centre."""
        cells, step = np.array((shape or self.shape)[::-1]), self.cell_size(box)
        return Box.around(box.centre - step * (1 - cells % 2) / 2, *(cells * step))

    def moved(self, box: Box, cells: np.ndarray) -> Box:
        """The box after a shift of ``(x, y)`` cells."""
        dx, dy = (cells * self.cell_size(box)).tolist()
        return box._replace(x=box.x + dx, y=box.y + dy)

    def boxes(self, box: Box, shape: tuple[int, int]) -> np.ndarray:
        """The box that each cell of a response stands for, ``(rows, columns, 4)``."""
        (rows, columns), (across, down) = shape, self.cell_size(box)
        boxes = np.empty((rows, columns, 4))
        boxes[..., 0] = box.x + across * (np.arange(columns) - columns // 2)
        boxes[..., 1] = box.y + down * (np.arange(rows) - rows // 2)[:, None]
        boxes[..., 2], boxes[..., 3] = box[2:]
        return boxes

    def learn(self, frame: np.ndarray, box: Box, rate: float) -> None:
        """Learn that the target is in this box, and not anywhere else in its window."""
        self.ridge.learn(self._sample(frame, box), rate)

    def recentre(self, old: Box, new: Box) -> None:
        """From now on, answer with the centre of `new` where the answer was that of `old`."""
        self.ridge.shift(np.subtract(new.centre, old.centre) / self.cell_size(old))

    def respond(self, frame: np.ndarray, box: Box) -> np.ndarray:
        """The score of each cell in the window round `box`."""
        return self.ridge.respond(self._sample(frame, box))

    def scan(self, frame: np.ndarray, box: Box, shape: tuple[int, int]) -> np.ndarray:
        """As `respond`, over `shape` cells, at least the window's, with no bias to the middle.

        The taper goes on the weights and not on the picture, so it travels with them.
        """
        features = describe_boxes(frame, [self.window(box, shape)], shape)[0]
        template = fft.fftshift(self.ridge.weights, axes=(1, 2)) * self._taper
        spectrum = (fft.rfft2(template, shape).conj() * fft.rfft2(features)).sum(axis=0)
        return np.roll(fft.irfft2(spectrum, shape), [n // 2 for n in self.shape], (0, 1))

    def _sample(self, frame: np.ndarray, box: Box) -> np.ndarray:
        return describe_boxes(frame, [self.window(box)], self.shape)[0] * self._taper


def quick_shape(cells: np.ndarray) -> tuple[int, int]:
    """Rows and columns, for about ``(x, y)`` cells, that the FFT handles quickly."""
    columns, rows = (fft.next_fast_len(max(round(n), 4), real=True) for n in cells)
    return rows, columns
