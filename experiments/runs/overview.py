"""Several runs at once: side by side, and as a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from ninja import Field, Schema
from pydantic import field_validator

from experiments.display import records_csv
from experiments.kinds import find_kind
from experiments.models import Run
from experiments.schemas import to_json
from experiments.web.downloads import download

MOST_COMPARED = 12
_EXPORTED = (
    "id",
    "name",
    "kind",
    "status",
    "timed_out",
    "seconds",
    "headline",
    "error",
    "tags",
    "notes",
)


class Chosen(Schema):
    id: list[int] = Field(description="Repeat it for each run.")

    @field_validator("id")
    @classmethod
    def _a_few(cls, ids: list[int]) -> list[int]:
        if not 2 <= len(ids) <= MOST_COMPARED:
            raise ValueError(f"Choose from 2 to {MOST_COMPARED} runs to compare.")
        return ids


@dataclass(frozen=True)
class Row:
    title: str
    values: list[Any]
    differs: bool


def side_by_side(runs: Sequence[Run]) -> list[Row]:
    columns = [_facts(run) for run in runs]
    titles = dict.fromkeys(title for column in columns for title in column)
    lines = {title: [column.get(title) for column in columns] for title in titles}
    return [Row(title, line, line.count(line[0]) < len(line)) for title, line in lines.items()]


def _facts(run: Run) -> dict[str, Any]:
    kind = find_kind(run.kind)
    fields = kind.Params.model_fields
    return {
        "Kind": kind.title,
        "Status": run.get_status_display(),
        "Result": run.headline or run.error,
        **{kind.measures[key]: value for key, value in run.measures.items()},
        "Seconds": run.seconds,
        **({"File": run.source["file_name"]} if run.source else {}),
        **{
            fields[name].title or name.replace("_", " ").capitalize(): value
            for name, value in run.params.items()
        },
        "Machine": run.provenance.get("machine"),
    }


def export(runs: QuerySet[Run], suffix: str) -> HttpResponseBase:
    """Return a record for each run, with its place in its study and its main numbers."""
    records = []
    for record in runs.values(*_EXPORTED, "point", "measures").iterator():
        own = record.pop("point") | record.pop("measures")
        records.append(
            {**record, **{key: value for key, value in own.items() if key not in record}}
        )
    content = to_json(records) if suffix == "json" else records_csv(records, _EXPORTED)
    return download(content, "runs", suffix)
