"""The score of a template at every position in an image."""

import numpy as np
from numpy.typing import ArrayLike

from vislib.matching._fast.expanded_scores import product_map
from vislib.matching._fast.sad import difference_map
from vislib.matching.template import SAD, Template, prepare, require_fit


def match_template(
    image: ArrayLike, template: ArrayLike, method: str = "zncc", *, mask: ArrayLike | None = None
) -> np.ndarray:
    """Slide `template` over `image` and score every position.

    Parameters
    ----------
    image : (H, W) or (H, W, C) array of any real dtype
        Its alpha channel, if it has one, is ignored.
    template : (h, w) or (h, w, C) array of any real dtype
        Its alpha channel, if it has one, multiplies the mask.
    method : {"zncc", "ssd", "sad", "ccorr"}
        With T the template, I the window, w the weights, and sums over pixels and channels:

        - ``"ssd"`` is Σ w (T − I)², lowest is best;
        - ``"sad"`` is Σ w abs(T − I), lowest is best;
        - ``"ccorr"`` is Σ w T I, highest is best;
        - ``"zncc"`` is Σ w (T − T̄)(I − Ī) / √(Σ w (T − T̄)² Σ w (I − Ī)²), from −1 to 1, highest
          is best. Each channel has its own weighted mean. A flat window scores 0.
    mask : (h, w) array of any real dtype, optional
        The weights w. They are divided by the largest, so True, 1.0 and 255 all mean "in full".

    Returns
    -------
    (H - h + 1, W - w + 1) array
        Entry ``[y, x]`` scores the window whose top-left pixel is (x, y). It is float32 for 8-bit
        pictures, and for ZNCC on any dtype that float32 can hold; otherwise float64.

    Notes
    -----
    An icon of one colour, whose shape is all in its alpha, is flat under its mask. ZNCC compares
    each window with that icon painted on the window's own background.

    Most of a map is computed in single precision, unless the image is float64.
    ZNCC is good to about 1e-4 at any offset and contrast. An exact copy scores exactly 1, or 0.

    Examples
    --------
    >>> match_template([[1, 5, 1, 9, 9, 9]], [[1, 5, 1]], "ccorr")
    array([[27., 19., 55., 63.]])
    >>> match_template([[1, 5, 1, 9, 9, 9]], [[1, 5, 1]]).round(2)
    array([[ 1.  , -0.87,  0.5 ,  0.  ]])
    """
    pixels, checked = prepare(image, template, method, mask)
    require_fit(pixels, checked.values.shape)
    return score_map(pixels, checked)


def score_map(image: np.ndarray, template: Template) -> np.ndarray:
    """`match_template` for arguments that have been through `prepare`."""
    return (difference_map if template.formula == SAD else product_map)(image, template)
