"""How to repeat a run outside the dashboard: as a command, and in Python."""

import shlex
from pprint import pformat
from typing import Any

from experiments.kinds import find_kind
from experiments.kinds.base import BaseParams
from experiments.models import Run
from experiments.schemas import to_json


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


def command(run: Run, api_address: str) -> str:
    if find_kind(run.kind).takes_fit:  # the fit is in the store, so only the server can be asked
        body = to_json({"kind": run.kind, "params": {"run": run.fit_id} | _settings(run)})
        return f'curl -H "Authorization: Bearer $TOKEN" -d {shlex.quote(body)} {api_address}'
    if not run.source:
        return shlex.join(["rankweb", "run", run.kind, to_json(_settings(run))])
    name = run.source["file_name"]
    file = f"./{name}" if name.startswith("-") else name
    flags = _flags(run.source["options"] | _settings(run))
    return shlex.join(["rankweb", "fit", run.kind, file, *flags])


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
