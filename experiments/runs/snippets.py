"""How to repeat a run outside the dashboard: as a command, and in Python."""

import shlex
from pprint import pformat
from typing import Any

from experiments.inputs import as_typed
from experiments.kinds import find_kind
from experiments.kinds.base import BaseParams, Kind
from experiments.models import Run
from experiments.schemas import settings_of, to_json


def _settings(run: Run) -> dict[str, Any]:
    """Return the parameters that differ from their defaults, and the seed."""
    params: BaseParams = find_kind(run.kind).Params.model_validate(run.params)
    return params.model_dump(mode="json", exclude_defaults=True) | {"seed": params.seed}


def _flags(values: dict[str, Any]) -> list[str]:
    flags = []
    for name, value in values.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            flags.append(f"--{flag}" if value else f"--no-{flag}")
        else:
            flags += [
                f"--{flag}={each}" for each in (value if isinstance(value, list) else [value])
            ]
    return flags


def command(run: Run) -> str:
    """Return the shell line that gives the run's result, or nothing if its fit is gone."""
    kind, settings = find_kind(run.kind), _settings(run)
    if kind.takes_fit:
        if not run.fit:
            return ""
        folder = f"fit-{run.fit.pk}"
        return f"{command(run.fit)} --out {folder} && {_question(kind, folder, settings)}"
    if not run.source:
        return shlex.join(["rankweb", "run", run.kind, to_json(settings)])
    name = run.source["file_name"]
    file = f"./{name}" if name.startswith("-") else name
    return shlex.join(["rankweb", "fit", run.kind, file, *_flags(run.source["options"] | settings)])


def _question(kind: Kind[Any], folder: str, settings: dict[str, Any]) -> str:
    typed, lines = as_typed(kind.Params, settings), []
    for setting in settings_of(kind.Params):
        if setting.required:
            value = typed.pop(setting.name)
            lines += ["--", *(value.splitlines() if isinstance(value, str) else value)]
    return shlex.join(["rankweb", kind.name, *_flags(typed), folder, *lines])


def _call(function: str, first: list[str], keywords: dict[str, Any]) -> str:
    arguments = first + [
        f"{name}={pformat(value, width=90, compact=True)}" for name, value in keywords.items()
    ]
    line = f"inference.{function}({', '.join(arguments)})"
    if len(line) <= 80:
        return line
    return f"inference.{function}(\n" + "".join(f"    {each},\n" for each in arguments) + ")"


def python(run: Run) -> str:
    """Return the library calls that give the run's result, or nothing if there are none."""
    kind = find_kind(run.kind)
    if not kind.function or (kind.takes_fit and not run.fit):
        return ""
    lines, argument = ["import inference", ""], []
    if run.source:
        file = [repr(run.source["file_name"])]
        lines.append(f"rankings = {_call('read_rankings', file, run.source['options'])}")
        argument = ["rankings"]
    for name, step in (("fit", run.fit), ("result", run)):
        if step:
            kind = find_kind(step.kind)
            lines.append(
                f"{name} = {_call(kind.function, argument, kind.keywords(_settings(step)))}"
            )
            argument = [name]
    return "\n".join(lines)
