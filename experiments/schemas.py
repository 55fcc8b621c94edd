"""Typed parameter schemas: checking them, listing their settings, and JSON."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, get_args, get_origin

import pydantic_core
from pydantic import AfterValidator, BaseModel, Field, ValidationError
from pydantic.fields import FieldInfo

from inference.errors import InputError

RESULT_FORMAT = 1
"""The version of what kinds of run store, in the store and in saved folders."""

Id = Annotated[int, Field(ge=1, lt=2**63)]
Text = Annotated[str, AfterValidator(lambda text: text.replace("\0", ""))]
"""Text that is bound for a query or a column: Postgres refuses the null character."""


@dataclass(frozen=True)
class Advanced:
    """In `Annotated`: forms fold this setting away."""


@dataclass(frozen=True)
class Hidden:
    """In `Annotated`: only the API and query files take this setting."""


@dataclass(frozen=True)
class Picks:
    """In `Annotated`: users may name a stored one, which is copied into the run at launch.

    A poset, which may also be typed, becomes a list of label pairs. A reference ranking becomes a
    list of labels.
    """

    what: Literal["poset", "reference"]


@dataclass(frozen=True)
class Setting:
    """One field of a schema, as forms and command lines need it."""

    name: str
    title: str
    help: str
    type: type
    """bool, int, float, str, list (of strings), or object for anything typed as JSON."""
    choices: tuple[str, ...]
    default: Any
    suggested: Any
    """What a form starts with in place of the default: the first of the field's `examples`."""
    required: bool
    advanced: bool
    picks: Literal["poset", "reference"] | None

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")


def settings_of(schema: type[BaseModel]) -> tuple[Setting, ...]:
    """Return the settings that users see, the advanced ones last."""
    return _settings_of(schema)


@cache
def _settings_of(schema: type[BaseModel]) -> tuple[Setting, ...]:
    fields = schema.model_fields.items()
    shown = [_setting(name, field) for name, field in fields if Hidden() not in field.metadata]
    return tuple(sorted(shown, key=lambda setting: setting.advanced))


def _setting(name: str, field: FieldInfo) -> Setting:
    annotation = _bare(field.annotation)
    choices = get_args(annotation) if get_origin(annotation) is Literal else ()
    if choices:
        annotation = str
    elif annotation in (list[str], tuple[str, ...]):
        annotation = list
    elif annotation not in (bool, int, float, str):
        annotation = object
    return Setting(
        name=name,
        title=field.title or name.replace("_", " ").capitalize(),
        help=field.description or "",
        type=annotation,
        choices=choices,
        default=None if field.is_required() else field.get_default(call_default_factory=True),
        suggested=field.examples[0] if field.examples else None,
        required=field.is_required(),
        advanced=Advanced() in field.metadata,
        picks=next((mark.what for mark in field.metadata if isinstance(mark, Picks)), None),
    )


def _bare(annotation: Any) -> Any:
    """Strip `| None` and `Annotated`."""
    members = [member for member in get_args(annotation) if member is not NoneType]
    origin = get_origin(annotation)
    if origin is Annotated or (origin is UnionType and len(members) == 1):
        return _bare(members[0])
    return annotation


class SettingsError(InputError):
    """Pydantic's errors, as a sentence for each field. "" stands for the settings as a whole."""

    def __init__(self, errors: Iterable[Mapping[str, Any]]) -> None:
        self.by_field: dict[str, str] = {}
        for error in errors:
            text = _REWORDED.get(error["type"], error["msg"].removeprefix("Value error, "))
            field = str(error["loc"][0]) if error["loc"] else ""
            self.by_field.setdefault(field, text if text[-1] in ".?" else f"{text}.")
        named = (f"{field}: {text}" if field else text for field, text in self.by_field.items())
        super().__init__(" ".join(named))


_REWORDED = {"extra_forbidden": "There is no such setting", "missing": "This is required"}


def validated[Schema: BaseModel](schema: type[Schema], values: Any) -> Schema:
    """Return `values` as an instance of `schema`, or raise an InputError naming what is wrong."""
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        raise SettingsError(error.errors()) from None


def from_json(text: str | bytes, subject: str = "This") -> Any:
    """Read JSON that can be written again: not nested without end, and all of it Unicode."""
    try:
        return pydantic_core.from_json(text)
    except (ValueError, TypeError) as error:
        raise InputError(f"{subject} is not JSON: {error}.") from None


def typed_value(text: str) -> Any:
    """Read a number, a list or a table, typed as JSON. A flat list needs no brackets."""
    for spelling in (text, f"[{text}]"):
        with suppress(InputError):
            return from_json(spelling)
        with suppress(InputError):
            return from_json(re.sub(r"(?<!\d)\.(?=\d)", "0.", spelling))  # JSON has no .5
    raise InputError(f"Give a number, numbers separated by commas, or JSON, not {text!r:.60}.")


def as_id(text: Any) -> int | None:
    """Return the id that an address or a form gives, if it is one."""
    return int(text) if re.fullmatch("[0-9]{1,18}", str(text)) else None


def to_json(value: Any) -> str:
    """Write strict JSON. Arrays become lists, and NaN and infinities become null."""
    encoded = pydantic_core.to_json(value, inf_nan_mode="null", fallback=lambda a: a.tolist())
    return encoded.decode()
