"""The views of chapter 15. Both run the library's Gauss-Newton, with every weight 1."""

from functools import cache, partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from numpy.typing import ArrayLike
from scipy import ndimage

from vislib import plot
from vislib.flow.alignment.gauss_newton import Template, descend
from vislib.flow.alignment.levels import choose_pixels
from vislib.matching import apply_homography
from vislib.plot.alignment import SQUARE
from vislib.transforms.models import GENERATORS, fit_transform, transfer_errors
from vislib.transforms.warping import pull
from vislib.widgets import Choice, DragPoint, Slider, View
from vislib.widgets.controls import Drag

_SIDE = 100
_RADIUS = (_SIDE - 1) / 2
_ANY_SLIP = 1e6  # No residual is an outlier if a slip this long is allowed for.
_LEASH = 12  # How far a corner may go along each axis. Further, the search can go astray.
_BLURS = (8, 4, 2, 0)
_STARTS = np.arange(-48, 49, 4)


class DragCorners(Drag):
    """Four corners, each near its place of `rest`. The value is them and the number of one.

    The arrow keys move that one, and with Shift they choose the next.
    """

    gesture = "point"

    def __init__(self, rest: np.ndarray, corners: np.ndarray) -> None:
        super().__init__((tuple(map(tuple, corners.tolist())), 0), panel=0)
        self._rest = rest

    def corners(self) -> np.ndarray:
        return np.array([np.min(self.value[0], axis=0), np.max(self.value[0], axis=0)])

    def move(self, start: np.ndarray, end: np.ndarray, limits: np.ndarray) -> str:
        return self._put(int(np.linalg.norm(self._rest - start, axis=1).argmin()), end)

    def nudge(self, step: np.ndarray, resize: bool, limits: np.ndarray) -> str:
        corners, held = self.value
        if resize:
            self.value = corners, (held + 1) % 4
            return ""
        return self._put(held, corners[held] + step)

    def _put(self, held: int, wanted: np.ndarray) -> str:
        corners = list(self.value[0])
        place = np.clip(wanted, self._rest[held] - _LEASH, self._rest[held] + _LEASH)
        corners[held] = tuple(place.tolist())
        self.value = tuple(corners), held
        return "" if (place == wanted).all() else f"Here a corner moves {_LEASH} px at most."


def four_corners(photo: np.ndarray, centre: ArrayLike) -> View:
    """Warp a grey `photo` by the corners of a square round `centre`, and align that square."""
    place = _placed(centre)
    rest = apply_homography(place, SQUARE)
    blurred = [_blurred(photo, blur) for blur in _BLURS]
    templates = [_template(each, place, 2500) for each in blurred]
    T = _view(blurred[-1], place)

    def backdrop(axes: list[Axes]) -> None:
        plot.heatmap(0 * T, ax=axes[1], levels=(-100, 100), cmap="RdBu_r", label="levels")

    def draw(axes: list[Axes], handles: tuple, model: str) -> str:
        corners, held = np.array(handles[0]), handles[1]
        picture = pull(blurred[-1], fit_transform(corners, rest, "homography"), photo.shape)
        H = place
        for template, blur in zip(templates, _BLURS, strict=True):
            H = _align(template, _blurred(picture, blur), H, model)
        plot.image(np.nan_to_num(picture), ax=axes[0], levels=(0, 255), title="picture")
        _look_round(axes[0], centre, _RADIUS + _LEASH + 8)
        plot.features.outline(H, SQUARE, ax=axes[0], colour=plot.SKY)
        plot.points(corners, ax=axes[0], markersize=9)
        plot.points(corners[held], ax=axes[0], colour="black", markersize=3)
        residuals = _view(picture, H) - T
        plot.heatmap(residuals, ax=axes[1], title="residuals", levels=(-100, 100), cmap="RdBu_r")
        misses = transfer_errors(H, SQUARE, corners)
        return (
            f"With {len(GENERATORS[model])} parameters, the corners are missed by "
            f"{', '.join(f'{miss:.1f}' for miss in misses)} px, clockwise from the top left."
        )

    turned = apply_homography(place @ [[1, -0.08, 0], [0.08, 1, 0], [0, 0, 1]], SQUARE)
    return View(
        draw,
        {
            "handles": DragCorners(rest, turned),
            "model": Choice("model", tuple(GENERATORS), "affine"),
        },
        backdrop=backdrop,
        columns=2,
        height=3.8,
        caption="Drag an orange corner to warp the picture. The blue outline is what Gauss-Newton "
        "finds. The arrow keys move the dotted corner, and with Shift they choose another.",
    )


def arrivals(photo: np.ndarray, centre: ArrayLike, model: str, blur: int) -> np.ndarray:
    """For a grid of shifted starts, whether a square round `centre` finds its place in `photo`."""
    search = _Search(photo, centre, model, blur)
    return np.array([[search.arrives(search.end((x, y))) for x in _STARTS] for y in _STARTS])


def basin(photo: np.ndarray, centre: ArrayLike) -> View:
    """The `arrivals` in a grey `photo`, and the search from one start."""
    successes = cache(partial(arrivals, photo, centre))

    def draw(axes: list[Axes], start: tuple[float, float], model: str, blur: int) -> str:
        good, reach = successes(model, blur), _STARTS[-1] + 2
        colours, extent = ListedColormap(["0.92", plot.SKY]), (-reach, reach, reach, -reach)
        axes[0].imshow(good, cmap=colours, vmin=0, vmax=1, extent=extent)
        axes[0].set(title="starts that arrive", xlabel="start's error in x (px)")
        axes[0].set_ylabel("start's error in y (px)")
        plot.points(start, ax=axes[0], markersize=8)
        search = _Search(photo, centre, model, blur)
        H = search.end(start)
        plot.image(search.picture, ax=axes[1], levels=(0, 255), title="from the orange start")
        for matrix, colour in (_placed(np.add(centre, start)), plot.ORANGE), (H, plot.SKY):
            plot.features.outline(matrix, SQUARE, ax=axes[1], colour=colour)
        return (
            f"{good.sum()} of {good.size} starts on the grid arrive. Yours "
            f"{'arrives' if search.arrives(H) else 'does not arrive'}."
        )

    return View(
        draw,
        {
            "start": DragPoint((10, 6)),
            "model": Choice("model", tuple(GENERATORS), "translation"),
            "blur": Slider("blur σ (px)", 0, 8, 0, live=False),
        },
        columns=2,
        height=3.8,
        caption="Drag the start on the left. From the blue squares, 25 steps bring every corner "
        "within a pixel of the truth. On the right, the search ends at the blue outline.",
    )


class _Search:
    """Looks for a square of a blurred picture in that same picture."""

    def __init__(self, photo: np.ndarray, centre: ArrayLike, model: str, blur: int) -> None:
        self.picture, self._centre, self._model = _blurred(photo, blur), np.asarray(centre), model
        self._template = _template(self.picture, _placed(centre), 300)

    def end(self, shift: ArrayLike) -> np.ndarray:
        return _align(self._template, self.picture, _placed(self._centre + shift), self._model)

    def arrives(self, H: np.ndarray) -> bool:
        return transfer_errors(H, SQUARE, self._centre + _RADIUS * SQUARE).max() < 1


def _placed(centre: ArrayLike) -> np.ndarray:
    """From the template's coordinates to an upright square round `centre`."""
    x, y = np.asarray(centre, float)
    return np.array([[_RADIUS, 0, x], [0, _RADIUS, y], [0, 0, 1]])


_OWN_PIXELS = _placed((_RADIUS, _RADIUS))


def _view(picture: np.ndarray, H: np.ndarray) -> np.ndarray:
    return pull(picture, H @ np.linalg.inv(_OWN_PIXELS), (_SIDE, _SIDE))


def _template(picture: np.ndarray, place: np.ndarray, pixels: int) -> Template:
    return choose_pixels(_view(picture, place), _OWN_PIXELS, pixels)


def _blurred(picture: np.ndarray, blur: int) -> np.ndarray:
    filled = np.nan_to_num(picture.astype(np.float32), nan=float(np.nanmean(picture)))
    return ndimage.gaussian_filter(filled, blur)


def _align(template: Template, picture: np.ndarray, H: np.ndarray, model: str) -> np.ndarray:
    return descend(template, picture, H, GENERATORS[model], 1 / _RADIUS, _ANY_SLIP)[0]


def _look_round(ax: Axes, centre: ArrayLike, reach: float) -> None:
    x, y = np.asarray(centre, float)
    ax.set(xlim=(x - reach, x + reach), ylim=(y + reach, y - reach))
