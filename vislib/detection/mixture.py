"""A mixture of Gaussians for each pixel, so that the background may have several colours.

::

    p(I) = Σ w_k N(I; μ_k, σ_k²)

The heaviest Gaussian with ``|I − μ_k| < k σ_k`` owns the pixel: its o_k is 1, and the others' 0::

    w_k  ← w_k + α (o_k − w_k) − α c
    μ_k  ← μ_k + o_k (α / w_k) (I − μ_k)
    σ_k² ← σ_k² + o_k (α / w_k) (|I − μ_k|² − σ_k²)

If none owns it, a new one of weight α replaces the lightest. The prior c removes those with little
support. The background is the heaviest few, which together reach a share T of the weight.

Stauffer and Grimson, "Adaptive background mixture models for real-time tracking", 1999. Zivkovic,
"Improved adaptive Gaussian mixture model for background subtraction", 2004, which adds c.
"""

import numpy as np

from vislib.arguments import number, whole_number
from vislib.compiled import compiled, inlined
from vislib.detection.model import BackgroundModel

# In units of the noise's variance. Without a ceiling, one Gaussian grows to own everything.
_NEW_VARIANCE, _MOST_VARIANCE = 2.0, 10.0


class GaussianMixture(BackgroundModel):
    """The plain method. Shadows are foreground, and what stops for ``−ln(T) / α`` frames is not.

    Parameters
    ----------
    rate : float
        α. It is ``1 / (2 t)`` at frame t until that is smaller.
    threshold : float
        k. In colour, ``|I − μ|`` is the root mean square over the channels.
    components : int
        The most Gaussians that a pixel may have.
    share : float
        T.
    prior : float
        c. With 0, no Gaussian is removed, as in Stauffer and Grimson's method.

    Attributes
    ----------
    background : (H, W) or (H, W, 3) array
        The mean of the heaviest Gaussian.

    Examples
    --------
    A lamp that blinks becomes background, in both of its states.

    >>> model = GaussianMixture()
    >>> masks = [model.update([[10, 50, 90 * (t % 2)]]) for t in range(60)]
    >>> masks[-1].any() or masks[-2].any(), np.sort(model.means[:2, 0, 2])
    (np.False_, array([ 0., 90.]))
    """

    def __init__(
        self,
        *,
        rate: float = 0.002,
        threshold: float = 3,
        components: int = 4,
        share: float = 0.8,
        prior: float = 0.05,
    ) -> None:
        super().__init__()
        self.rate = number(rate, "rate", above=0, at_most=0.5)
        self.threshold = number(threshold, "threshold", above=0)
        self.components = whole_number(components, "components", at_least=2)
        self.share = number(share, "share", above=0, at_most=1)
        self.prior = number(prior, "prior", at_least=0, at_most=0.5)

    @property
    def weights(self) -> np.ndarray:
        """``(K, H, W)``, heaviest first. A Gaussian that is not in use has weight 0."""
        self._require_started()
        return self._weights.copy()

    @property
    def means(self) -> np.ndarray:
        """``(K, H, W)`` or ``(K, H, W, 3)``, in the frames' units."""
        self._require_started()
        return self._as_picture(self._means)

    @property
    def deviations(self) -> np.ndarray:
        """``(K, H, W)``: each σ, in the frames' units."""
        self._require_started()
        return np.sqrt(self._variances, dtype=float) * self._unit

    def _allocate(self, shape: tuple[int, ...]) -> None:
        self._means = np.zeros((self.components, *shape), np.float32)
        self._weights = np.zeros((self.components, *shape[1:]), np.float32)
        self._variances = np.zeros_like(self._weights)

    def _begin(self, frame: np.ndarray, where: np.ndarray) -> None:
        np.copyto(self._means[0], frame, where=where)
        self._weights[0, where] = 1

    def _expected(self) -> np.ndarray:
        return self._means[0]

    def _step(self, frame: np.ndarray, known: np.ndarray) -> np.ndarray:
        noise = self._noise_variance(*self._sample(frame, known))
        alpha, mask = max(self.rate, 1 / (2 * self.count)), np.zeros(known.shape, bool)
        state = self._weights, self._means, self._variances
        _learn(frame, known, *state, noise, alpha, self.threshold, self.share, self.prior, mask)
        return mask


@compiled
def _learn(
    frame: np.ndarray,
    known: np.ndarray,
    w: np.ndarray,
    mean: np.ndarray,
    variance: np.ndarray,
    noise: float,
    alpha: float,
    threshold: float,
    share: float,
    prior: float,
    foreground: np.ndarray,
) -> None:
    channels, height, width = frame.shape
    for y in range(height):
        for x in range(width):
            if not known[y, x]:
                continue
            owner, heavier, squared = -1, 0.0, 0.0
            for k in range(len(w)):
                squared = 0.0
                for c in range(channels):
                    squared += (frame[c, y, x] - mean[k, c, y, x]) ** 2 / channels
                if w[k, y, x] > 0 and squared < threshold**2 * max(variance[k, y, x], noise):
                    owner = k
                    break
                heavier += w[k, y, x]
            foreground[y, x] = owner < 0 or heavier >= share

            for k in range(len(w)):
                w[k, y, x] = max(w[k, y, x] + alpha * ((k == owner) - w[k, y, x] - prior), 0)
            if owner < 0:
                owner = len(w) - 1
                w[owner, y, x], variance[owner, y, x] = alpha, _NEW_VARIANCE * noise
                for c in range(channels):
                    mean[owner, c, y, x] = frame[c, y, x]
            else:
                rho = min(alpha / w[owner, y, x], 1)
                for c in range(channels):
                    mean[owner, c, y, x] += rho * (frame[c, y, x] - mean[owner, c, y, x])
                wider = variance[owner, y, x] + rho * (squared - variance[owner, y, x])
                variance[owner, y, x] = min(max(wider, noise), _MOST_VARIANCE * noise)
            _normalise_and_sort(w, mean, variance, owner, y, x)


@inlined
def _normalise_and_sort(
    w: np.ndarray, mean: np.ndarray, variance: np.ndarray, owner: int, y: int, x: int
) -> None:
    total = 0.0
    for k in range(len(w)):
        total += w[k, y, x]
    for k in range(len(w)):
        w[k, y, x] /= total
    for k in range(owner, 0, -1):  # Only the owner can have gained.
        if w[k, y, x] > w[k - 1, y, x]:
            w[k, y, x], w[k - 1, y, x] = w[k - 1, y, x], w[k, y, x]
            variance[k, y, x], variance[k - 1, y, x] = variance[k - 1, y, x], variance[k, y, x]
            for c in range(mean.shape[1]):
                mean[k, c, y, x], mean[k - 1, c, y, x] = mean[k - 1, c, y, x], mean[k, c, y, x]
