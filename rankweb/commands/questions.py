"""`rankweb ask FIT ...` and its like: a command for each kind of run that takes a fit."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from experiments.kinds import find_kind
from experiments.kinds.base import Kind
from experiments.schemas import settings_of
from rankweb import local
from rankweb.commands import options, reporting


def _ask(kind: Kind[Any], fit: Path, **values: Any) -> None:
    settings = options.given(kind.Params, values)
    for setting in settings_of(kind.Params):
        if setting.required:
            words = values[setting.name]
            settings[setting.name] = "\n".join(words) if setting.picks else list(words)
    reporting.report(partial(local.compute, kind, settings, fit, None), values)


def command_for(name: str) -> click.Command:
    """What the kind requires, such as a poset, follows the fit: an argument for each line."""
    kind = find_kind(name)
    required = {setting.name: setting for setting in settings_of(kind.Params) if setting.required}
    params = [
        click.Argument(["fit"], type=click.Path(exists=True, file_okay=False, path_type=Path)),
        *(click.Argument([each], nargs=-1, required=True, metavar="LINE...") for each in required),
        *(option for option in options.options_of(kind.Params) if option.name not in required),
        *reporting.OPTIONS,
    ]
    paragraphs = [
        kind.summary,
        "FIT is a folder that `rankweb fit ... --out` saved.",
        *(
            f"{setting.title}, with each LINE in quotes. {setting.help}"
            for setting in required.values()
        ),
    ]
    return click.Command(
        name, callback=partial(_ask, kind), params=params, help="\n\n".join(paragraphs)
    )
