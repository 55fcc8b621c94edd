"""Posets and reference rankings as people type or name them, and as runs hold them."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import BaseModel

from experiments.schemas import settings_of
from inference import posets
from inference.errors import InputError

Stored = Callable[[str, int], Any]
"""Finds a "poset" or a "reference" by its id."""


def is_id(value: Any) -> bool:
    return type(value) is int


def parse_ranking(text: str) -> list[str]:
    """Read items, best first: one on each line, or all on one line between `>` or commas."""
    names = text.strip().splitlines()
    if len(names) == 1:
        names = names[0].split(">" if ">" in text else ",")
    return checked_ranking([name.strip() for name in names if name.strip()])


def checked_ranking(items: Sequence[str]) -> list[str]:
    if not items:
        raise InputError("A reference ranking needs at least one item.")
    name, times = Counter(items).most_common(1)[0]
    if times > 1:
        raise InputError(f"The reference ranking has {name!r} {times} times.")
    return list(items)


def _no_store(what: str, pk: int) -> Any:
    raise InputError(f"Only the dashboard and its API know a stored {what} by its id, {pk}.")


def with_labels(
    schema: type[BaseModel], given: dict[str, Any], stored: Stored = _no_store
) -> dict[str, Any]:
    """Return the parameters with labels in place of ids and typed text.

    With no reference ranking, the posets' items in order of first appearance are the reference.
    """
    values = {name: value for name, value in given.items() if value is not None}
    if "poset" in values:
        if "edges" in values:
            raise InputError("Give either `poset` or `edges`, not both.")
        values["edges"] = values.pop("poset")
    items: dict[str, None] = {}
    for setting in settings_of(schema):
        if not setting.picks or (value := values.get(setting.name)) is None:
            continue
        if is_id(value):
            value = stored(setting.picks, value)
        elif isinstance(value, str):
            value = posets.parse_poset(value) if setting.picks == "poset" else parse_ranking(value)
        if isinstance(value, posets.Poset):
            items |= dict.fromkeys(value.items)
            value = value.relations
        values[setting.name] = value
    if items and "reference" in schema.model_fields and "m" not in values:
        reference = values.setdefault("reference", list(items))
        known = set(map(str, reference)) if isinstance(reference, list) else items
        if unknown := [item for item in items if item not in known]:
            raise InputError(f"The poset's item {unknown[0]!r} is not in the reference ranking.")
    return values


def as_typed(schema: type[BaseModel], params: dict[str, Any]) -> dict[str, Any]:
    """Return a run's parameters with its posets and reference ranking as a user would type them."""
    values = dict(params)
    if values.get("m") and not values.get("reference"):
        values["reference"] = range(values.pop("m"))
    for setting in settings_of(schema):
        if setting.picks == "poset" and values.get(setting.name):
            relations = [(str(above), str(below)) for above, below in values[setting.name]]
            values[setting.name] = posets.format_poset(posets.Poset.from_relations(relations))
        elif setting.picks == "reference" and values.get(setting.name):
            values[setting.name] = "\n".join(map(str, values[setting.name]))
    return values
