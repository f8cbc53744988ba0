"""The views of chapter 15. Both run the library's Gauss-Newton, with every weight 1."""

from functools import cache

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
from vislib.transforms.models import GENERATORS, fit_transform
from vislib.transforms.warping import pull
from vislib.widgets import Choice, DragPoint, Slider, View
from vislib.widgets.controls import Drag

_SIDE = 100
_RADIUS = (_SIDE - 1) / 2
_ANY_SLIP = 1e6  # No residual is an outlier if a slip this long is allowed for.
_LEASH = 15  # How far a corner may go along each axis. The outline then stays convex.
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
    blurred = [ndimage.gaussian_filter(np.float32(photo), blur) for blur in _BLURS]
    templates = [_template(each, place, 2500) for each in blurred]
    T = _view(blurred[-1], place)

    def backdrop(axes: list[Axes]) -> None:
        options = {"levels": (-100, 100), "cmap": "RdBu_r", "label": "levels"}
        plot.heatmap(np.zeros_like(T), ax=axes[1], **options)  # type: ignore[arg-type]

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
        misses = np.linalg.norm(apply_homography(H, SQUARE) - corners, axis=1)
        return (
            f"With {len(GENERATORS[model])} parameters, the corners are missed by "
            f"{', '.join(f'{miss:.1f}' for miss in misses)} px, clockwise from the top left."
        )

    turned = apply_homography(place @ [[1.02, -0.12, 0], [0.12, 1.02, 0], [0, 0, 1]], SQUARE)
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


def basin(photo: np.ndarray, centre: ArrayLike) -> View:
    """Which shifted starts lead a square round `centre` back to its place in a grey `photo`."""
    place = _placed(centre)

    @cache
    def scene(blur: int) -> tuple[Template, np.ndarray]:
        picture = _blurred(np.float32(photo), blur)
        return _template(picture, place, 300), picture

    def search(shift: ArrayLike, model: str, blur: int) -> tuple[np.ndarray, bool]:
        H = _align(*scene(blur), _placed(np.add(centre, shift)), model)
        moved = apply_homography(H, SQUARE) - apply_homography(place, SQUARE)
        return H, bool((np.hypot(*moved.T) < 1).all())

    @cache
    def successes(model: str, blur: int) -> np.ndarray:
        return np.array([[search((x, y), model, blur)[1] for x in _STARTS] for y in _STARTS])

    def draw(axes: list[Axes], start: tuple[float, float], model: str, blur: int) -> str:
        good, reach = successes(model, blur), _STARTS[-1] + 2
        colours, extent = ListedColormap(["0.92", plot.SKY]), (-reach, reach, reach, -reach)
        axes[0].imshow(good, cmap=colours, vmin=0, vmax=1, extent=extent)
        axes[0].set(title="starts that arrive", xlabel="start's error in x (px)")
        axes[0].set_ylabel("start's error in y (px)")
        plot.points(start, ax=axes[0], markersize=8)
        H, arrived = search(start, model, blur)
        plot.image(scene(blur)[1], ax=axes[1], levels=(0, 255), title="from the orange start")
        for matrix, colour in (_placed(np.add(centre, start)), plot.ORANGE), (H, plot.SKY):
            plot.features.outline(matrix, SQUARE, ax=axes[1], colour=colour)
        return (
            f"{good.sum()} of {good.size} starts on the grid arrive. Yours "
            f"{'arrives' if arrived else 'does not arrive'}."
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
    return ndimage.gaussian_filter(np.nan_to_num(picture, nan=float(np.nanmean(picture))), blur)


def _align(template: Template, picture: np.ndarray, H: np.ndarray, model: str) -> np.ndarray:
    return descend(template, picture, H, GENERATORS[model], 1 / _RADIUS, _ANY_SLIP)[0]


def _look_round(ax: Axes, centre: ArrayLike, reach: float) -> None:
    x, y = np.asarray(centre, float)
    ax.set(xlim=(x - reach, x + reach), ylim=(y + reach, y - reach))
