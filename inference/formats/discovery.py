"""Finding the formats and the layouts, so that a new one needs no entry in any list."""

import pkgutil
from importlib import import_module
from typing import Any


def discover(package: str, attribute: str) -> dict[str, Any]:
    """Return the `attribute` of each module that has one, by the module's name, in its `order`."""
    found = {
        module.name: getattr(import_module(f"{package}.{module.name}"), attribute, None)
        for module in pkgutil.iter_modules(import_module(package).__path__)
    }
    defined = [(name, value) for name, value in found.items() if value is not None]
    return dict(sorted(defined, key=lambda pair: pair[1].order))
