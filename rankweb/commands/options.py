"""The options that several commands have, and options made from a schema."""

from copy import copy
from pathlib import Path
from typing import Any

import click
from pydantic import BaseModel

from experiments.datasets.figures import repair_sentences
from experiments.schemas import Setting, settings_of, typed_value, validated
from inference.errors import InputError
from inference.formats import Reading, ReadOptions, add_attributes, read_file
from inference.rankings import Rankings
from rankweb import terminal

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
JSON = click.Option(["--json", "as_json"], is_flag=True, help="Print only JSON.")
OUT = click.Option(
    ["--out"],
    type=click.Path(file_okay=False, path_type=Path),
    help="Save the result, its tables (CSV) and its charts (HTML) in this new folder.",
)


class _Value(click.ParamType[Any]):
    """A number, a list or a table."""

    name = "value"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return typed_value(value)
        except InputError as error:
            self.fail(str(error))


_TYPES: dict[type, Any] = {int: int, float: float, object: _Value()}


def options_of(schema: type[BaseModel]) -> list[click.Option]:
    """Return an option for each setting. One that is not given is left to the schema's default."""
    return [_option(setting) for setting in settings_of(schema) if setting.picks is None]


def _option(setting: Setting) -> click.Option:
    described = setting.help or setting.title
    if setting.default not in (None, (), [], {}):
        described += f"  [default: {setting.default}]"
    if setting.type is bool:
        flags = f"{setting.flag}/--no-{setting.flag.removeprefix('--')}"
        return click.Option([flags, setting.name], default=None, help=described)
    return click.Option(
        [setting.flag, setting.name],
        type=click.Choice(setting.choices) if setting.choices else _TYPES.get(setting.type, str),
        multiple=setting.type is list,
        help=described,
    )


def given(schema: type[BaseModel], values: dict[str, Any]) -> dict[str, Any]:
    """Return the options of `schema` that were given on the command line."""
    return {
        name: values[name] for name in schema.model_fields if values.get(name) not in (None, ())
    }


READING = [
    click.Option(["--items"], type=FILE, help="A table of item names and attributes."),
    *options_of(ReadOptions),
]


def _hidden(option: click.Option) -> click.Option:
    quiet = copy(option)
    quiet.hidden = option.name not in ("items", "lists")
    return quiet


MAIN_READING = [*map(_hidden, READING)]
"""The same, for commands whose own options they would drown."""
MORE_READING = "The file is read as by `rankweb inspect`, whose options all apply."


def read_options(values: dict[str, Any]) -> ReadOptions:
    return validated(ReadOptions, given(ReadOptions, values))


def read(file: Path, values: dict[str, Any]) -> Reading:
    """Read a file of rankings as the options `READING` say."""
    reading = read_file(file, options=read_options(values))
    if not values["items"]:
        return reading
    rankings, notes = add_attributes(reading.rankings, values["items"])
    return Reading(rankings, reading.report | {"notes": reading.report["notes"] + notes})


def rankings_in(file: Path, values: dict[str, Any]) -> Rankings:
    """Read a file, and say on standard error what was repaired or assumed."""
    reading = read(file, values)
    for remark in repair_sentences(reading.report, read_options(values)) + reading.report["notes"]:
        terminal.print_text(f"{file.name}: {remark}", error=True)
    return reading.rankings
