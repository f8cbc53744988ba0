"""What moved in front of a fixed camera: a background model, run over the frames."""

import warnings
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from vislib.arguments import one_of
from vislib.detection.camera import CameraWatch
from vislib.detection.median import RunningMedian
from vislib.detection.mixture import GaussianMixture
from vislib.detection.model import BackgroundModel
from vislib.detection.selective import SelectiveGaussian
from vislib.image.checks import require_frames

METHODS: dict[str, Callable[[], BackgroundModel]] = {
    "selective": SelectiveGaussian,
    "median": RunningMedian,
    "mixture": GaussianMixture,
}
# A knock or a cut loses the view once, and a passing lorry twice. More, this soon, is a camera.
_MOST_LOSSES, _SOON = 2, 150


def subtract_background(
    frames: Iterable[ArrayLike],
    method: str | BackgroundModel = "selective",
    *,
    check_camera: bool = True,
) -> Iterator[np.ndarray]:
    """Yield one ``(H, W)`` boolean mask for each frame, true on what is not background.

    Each mask is made as its frame is read, from the frames so far, and memory does not grow. The
    first frame is all background, so what is in it is found only once it moves.

    Parameters
    ----------
    frames : iterable of arrays
        Grey or colour, on any scale. What a masked frame hides is masked in its mask.
    method : str or BackgroundModel
        "selective" copes with ghosts, objects that stop, shadows and changes of light. "median" and
        "mixture" are the plain methods, and the mixture does better on water.
        To set options, or to look inside, give a model such as
        ``SelectiveGaussian(threshold=4)``. If it has been shown the empty scene, it starts from it.
    check_camera : bool
        After a knock or a cut, warn, yield an empty mask and start again. If the camera keeps
        moving, raise ValueError. Turn it off where the objects fill the view and move as one.

    Examples
    --------
    >>> from vislib.data import texture
    >>> frames = np.array([texture((60, 80))] * 3)
    >>> frames[2, 20:30, 40:52] = 400
    >>> [int(mask.sum()) for mask in subtract_background(frames)]
    [0, 0, 120]
    """
    require_frames(frames)
    if not isinstance(method, BackgroundModel):
        method = METHODS[one_of(method, "method", METHODS)]()
    return _watched(frames, method) if check_camera else (method.update(each) for each in frames)


def _watched(frames: Iterable[ArrayLike], model: BackgroundModel) -> Iterator[np.ndarray]:
    watch, losses = CameraWatch(), list[int]()
    for index, frame in enumerate(frames):
        mask = model.update(frame)
        if watch.view_is_lost(model):
            losses = [*(lost for lost in losses if index - lost < _SOON), index]
            if len(losses) > _MOST_LOSSES:
                raise ValueError(
                    f"frames come from a moving camera: the whole view changed at frames {losses}. "
                    "Background subtraction needs a fixed one. If it only shakes or drifts, give "
                    "vislib.stabilise(frames, lock=True); if it is fixed, check_camera=False"
                )
            message = f"the whole view changed at frame {index}, so the background starts again"
            warnings.warn(message, stacklevel=2)
            model.restart()
            mask = model.update(frame)
        yield mask
