from .blobs import find_blobs as find_blobs
from .median import RunningMedian as RunningMedian
from .mixture import GaussianMixture as GaussianMixture
from .model import BackgroundModel as BackgroundModel
from .selective import SelectiveGaussian as SelectiveGaussian
from .subtraction import METHODS as METHODS
from .subtraction import subtract_background as subtract_background
