"""Inference on ranking data, with no server and no store. `__init__.pyi` lists the public API."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
