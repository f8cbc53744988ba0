"""Real clips and pictures that come with the course, and scenes rendered with exact truth."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
