"""Any kind of run over a grid of its parameters."""

import math
from collections import defaultdict
from itertools import product
from typing import Any

from pydantic import Field

from experiments.display import Chart, Column, Table, whole_ticks
from experiments.kinds import find_kind
from experiments.schemas import settings_of, to_json
from experiments.studies.base import Finding, Step, Study, StudyParams
from inference.errors import InputError

MOST_RUNS = 30_000


class SweepParams(StudyParams):
    kind: str = Field(description="The kind of run, such as groups or poset-probability.")
    params: dict[str, Any] = Field(
        default={}, description='What the runs share, such as {"seed": 1}.'
    )
    grid: dict[str, list[Any]] = Field(
        min_length=1,
        description='Each setting\'s values, as in {"phi": [0.2, 0.5]}. The first is the x axis.',
    )


class Sweep(Study[SweepParams]):
    name = "sweep"
    title = "Sweep"
    summary = (
        "Run any analysis for each value of a setting, such as a poset's probability against phi, "
        "or the held-out score against the number of groups."
    )
    takes_data = True
    Params = SweepParams

    def plan(self, params: SweepParams) -> list[Step]:
        known = [*find_kind(params.kind).Params.model_fields, "dataset", "run", "poset"]
        if unknown := [name for name in params.grid if name not in known]:
            raise InputError(f"grid: {params.kind} has no setting {unknown[0]!r}.")
        count = math.prod(map(len, params.grid.values()))
        if not 0 < count <= MOST_RUNS:
            raise InputError(f"The grid has {count:,} points; it may have 1 to {MOST_RUNS:,}.")
        points = [
            dict(zip(params.grid, each, strict=True)) for each in product(*params.grid.values())
        ]
        return [Step(params.kind, params.params | point, point, _label(point)) for point in points]

    def subject(self, params: SweepParams) -> str:
        return f"{find_kind(params.kind).title} against {' and '.join(params.grid)}"

    def charts(self, params: SweepParams, findings: list[Finding]) -> list[Chart]:
        across, *others = params.grid
        lines = defaultdict(list)
        for finding in findings:
            lines[_label({name: finding.point[name] for name in others})].append(finding)
        x_title, values = _titles(params)[across], params.grid[across]
        ticks = whole_ticks(values) if all(type(value) is int for value in values) else {}
        return [
            Chart(
                key,
                f"{title} against {x_title}",
                [_line(label, line, across, key) for label, line in lines.items()],
                {
                    "xaxis": {"title": {"text": x_title}, **ticks},
                    "yaxis": {"title": {"text": title}},
                    "showlegend": bool(others),
                    "meta": {"links": True},
                },
            )
            for key, title in _measured(params, findings).items()
        ]

    def tables(self, params: SweepParams, findings: list[Finding]) -> list[Table]:
        measured = _measured(params, findings)
        columns = [Column(title) for title in _titles(params).values()]
        columns += [Column(title, ",.7g") for title in measured.values()]
        rows = [
            [
                *map(_text, each.point.values()),
                *(_value(each, key) for key in measured),
                each.headline,
            ]
            for each in findings
        ]
        return [Table("sweep", "Results", [*columns, Column("Result")], rows)]


def _text(value: Any) -> str:
    return (value if isinstance(value, str) else to_json(value))[:60]


def _label(point: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {_text(value)}" for name, value in point.items())


def _titles(params: SweepParams) -> dict[str, str]:
    known = {setting.name: setting.title for setting in settings_of(find_kind(params.kind).Params)}
    return {name: known.get(name, name) for name in params.grid}


def _measured(params: SweepParams, findings: list[Finding]) -> dict[str, str]:
    """Return the titles of the measures that some run has, and of the time."""
    found = {key for each in findings for key, value in each.measures.items() if value is not None}
    titles = find_kind(params.kind).measures
    return {key: titles[key] for key in titles if key in found} | {"seconds": "Seconds"}


def _value(finding: Finding, key: str) -> Any:
    return finding.seconds if key == "seconds" else finding.measures.get(key)


def _line(label: str, findings: list[Finding], across: str, key: str) -> dict[str, Any]:
    numeric = all(type(finding.point[across]) in (int, float) for finding in findings)
    if numeric:
        findings = sorted(findings, key=lambda finding: finding.point[across])
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": label,
        "x": [each.point[across] if numeric else _text(each.point[across]) for each in findings],
        "y": [None if finding.timed_out else _value(finding, key) for finding in findings],
        "text": [finding.headline for finding in findings],
        "customdata": [finding.link for finding in findings],
    }


study = Sweep()
