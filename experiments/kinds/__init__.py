"""The kinds of run. Each module here but `base` has a `kind`, and none touches the store."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from experiments.kinds.base import Kind
from inference.errors import InputError


@cache
def all_kinds() -> dict[str, Kind[Any]]:
    """Return the kinds by name, in menu order."""
    modules = [
        import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    ]
    kinds = [module.kind for module in modules if hasattr(module, "kind")]
    return {kind.name: kind for kind in sorted(kinds, key=lambda kind: kind.order)}


def find_kind(name: str) -> Kind[Any]:
    if name not in all_kinds():
        raise InputError(f"There is no kind of run {name!r}. Choose from {', '.join(all_kinds())}.")
    return all_kinds()[name]


def listed_kinds() -> list[Kind[Any]]:
    return [kind for kind in all_kinds().values() if kind.listed]


def askable_kinds() -> list[str]:
    """Return the names of the kinds whose result is a fitted model."""
    return [kind.name for kind in all_kinds().values() if kind.takes_dataset and kind.fits_model]
