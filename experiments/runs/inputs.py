"""Copying stored or typed posets and reference rankings into a run's parameters."""

from typing import Any

from django.contrib.auth.models import User
from pydantic import BaseModel

from experiments.library.text import parse_ranking
from experiments.models import Poset, ReferenceRanking
from experiments.schemas import settings_of
from inference import posets
from inference.errors import InputError


def is_id(value: Any) -> bool:
    return type(value) is int


def copy_inputs(user: User, schema: type[BaseModel], given: dict[str, Any]) -> dict[str, Any]:
    """Return the parameters with labels in place of ids and typed text.

    With no reference ranking, the posets' items in order of first appearance are the reference.
    """
    values = {name: value for name, value in given.items() if value is not None}
    items: dict[str, None] = {}
    for setting in settings_of(schema):
        value: Any = values.get(setting.name)
        if setting.picks == "poset" and (is_id(value) or isinstance(value, str)):
            order = Poset.find(user, value).order if is_id(value) else posets.parse_poset(value)
            values[setting.name] = order.relations
            items |= dict.fromkeys(order.items)
        elif setting.picks == "reference" and is_id(value):
            values[setting.name] = ReferenceRanking.find(user, value).items
        elif setting.picks == "reference" and isinstance(value, str):
            values[setting.name] = parse_ranking(value)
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
