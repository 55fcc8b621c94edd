"""The results of runs and studies that were computed in this process, and saving them."""

import html
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
lazy from plotly.graph_objects import Figure
lazy from plotly.io import to_html

from experiments.display import Chart, Table, records_csv
from experiments.kinds import askable_kinds, find_kind
from experiments.kinds.base import BaseParams, Job, Kind, Outcome, Product, Result
from experiments.schemas import RESULT_FORMAT, from_json, to_json
from experiments.studies.base import Finding, Study
from inference.arrays import npz
from inference.errors import InputError
from inference.formats import preflib_pieces, preflib_type
from inference.rankings import Rankings

_PAGE = """<!doctype html><meta charset="utf-8"><title>{0}</title>
<body style="font-family: system-ui, sans-serif; margin: 2rem auto; max-width: 70rem">
<h1>{0}</h1><p>{1}</p>{2}"""


class Report(ABC):
    """What the dashboard would show. Printing it names its tables and charts."""

    @property
    @abstractmethod
    def headline(self) -> str: ...

    @property
    @abstractmethod
    def result(self) -> Result:
        """What `--json` prints."""

    @property
    @abstractmethod
    def tables(self) -> list[Table]: ...

    @property
    @abstractmethod
    def charts(self) -> list[Chart]: ...

    @property
    def verdict(self) -> str:
        """Whether the result can be trusted, if there is anything to say."""
        return str(self.result.get("verdict") or self.result.get("caution") or "")

    def table(self, name: str) -> list[dict[str, Any]]:
        """Return a record for each of a table's rows, as `pandas.DataFrame` takes them."""
        table = _named(self.tables, name)
        shown = [
            (at, column.title) for at, column in enumerate(table.columns) if not column.editable
        ]
        return [{title: row[at] for at, title in shown} for row in table.rows]

    def chart(self, name: str) -> Any:
        """Return a chart as a Plotly figure."""
        return Figure(_named(self.charts, name).figure())

    def save(self, folder: str | Path) -> None:
        """Write the result as JSON, each table as CSV and the charts as a page, in a new folder."""
        check_is_new(folder := Path(folder))
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self._files():
            (folder / name).write_bytes(content)

    def _files(self) -> Iterator[tuple[str, bytes]]:
        yield "result.json", to_json(self.result).encode()
        yield from ((f"{table.name}.csv", table.csv({})) for table in self.tables)
        if self.charts:
            yield "charts.html", self._page().encode()

    def _page(self) -> str:
        sections = [
            f"<h2>{html.escape(chart.title)}</h2><p>{html.escape(chart.caption)}</p>"
            + to_html(
                from_json(to_json(chart.figure())),
                include_plotlyjs=not at,
                full_html=False,
                validate=False,
                default_height="auto",
            )
            for at, chart in enumerate(self.charts)
        ]
        return _PAGE.format(
            html.escape(self.headline), html.escape(self.verdict), "".join(sections)
        )

    def __repr__(self) -> str:
        figures = f"Tables: {_names(self.tables)}", f"Charts: {_names(self.charts)}"
        return "\n".join(filter(None, [self.headline, self.verdict, *figures]))


def _names[Shown: (Chart, Table)](figures: list[Shown]) -> str:
    return ", ".join(figure.name for figure in figures) or "none"


def _named[Shown: (Chart, Table)](figures: list[Shown], name: str) -> Shown:
    for figure in figures:
        if figure.name == name:
            return figure
    raise InputError(f"There is no {name!r}. Choose from: {_names(figures)}.")


def check_is_new(folder: Path) -> None:
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"Nothing can be saved in {nearest}. Choose another folder.")
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"The folder {folder} is not empty. Choose another name.")


@dataclass(frozen=True, repr=False)
class RunReport(Report):
    kind: Kind[Any]
    params: BaseParams
    outcome: Outcome
    rankings: Rankings | None

    @property
    def headline(self) -> str:
        return self.kind.headline(self.result)

    @property
    def result(self) -> Result:
        return self.outcome.result

    @cached_property
    def tables(self) -> list[Table]:
        tables = self.kind.tables(self.outcome)
        return [table.beside(self.rankings) for table in tables] if self.rankings else tables

    @cached_property
    def charts(self) -> list[Chart]:
        return self.kind.charts(self.outcome)

    def _files(self) -> Iterator[tuple[str, bytes]]:
        yield from super()._files()
        for product in self.kind.products(self.outcome):
            yield _product_file(product)
        if self.outcome.arrays:
            yield "arrays.npz", npz(self.outcome.arrays)
        if self.rankings and self.kind.name in askable_kinds():
            yield "rankings.npz", npz(self.rankings.to_arrays())
        record = {"format": RESULT_FORMAT, "kind": self.kind.name, "params": self.params}
        yield "run.json", to_json(record).encode()  # last, so that a folder with it is whole

    def as_job(self) -> Job:
        """Return what a question to this fit is given."""
        return _job(self.kind, self.outcome, self.rankings)


def _product_file(product: Product) -> tuple[str, bytes]:
    stem, content = product.name.lower().replace(" ", "-"), product.make()
    if isinstance(content, list):
        return f"{stem}.txt", "".join(f"{item}\n" for item in content).encode()
    return f"{stem}.{preflib_type(content)}", "".join(preflib_pieces(content)).encode()


def saved_fit(folder: Path) -> Job:
    """Return what a question to the fit that was saved in a folder is given."""
    if not (folder / "run.json").is_file():
        raise InputError(f"{folder} holds no saved fit. `rankweb fit ... --out FOLDER` saves one.")
    try:
        record = from_json((folder / "run.json").read_bytes(), "run.json")
        if record["format"] != RESULT_FORMAT:
            raise InputError("Another release of rankweb saved it; upgrade this one.")
        kind = _askable(find_kind(record["kind"]))
        result = from_json((folder / "result.json").read_bytes(), "result.json")
        arrays, lists = (dict(np.load(folder / f"{name}.npz")) for name in ("arrays", "rankings"))
        return _job(kind, Outcome(result, arrays), Rankings.from_arrays(lists))
    except (InputError, OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
        raise InputError(f"The fit in {folder} cannot be used. {error}") from None


def _askable(kind: Kind[Any]) -> Kind[Any]:
    if kind.name not in askable_kinds():
        raise InputError(f"The result of {kind.name} is not a fitted model.")
    return kind


def _job(kind: Kind[Any], outcome: Outcome, rankings: Rankings | None) -> Job:
    fit = _askable(kind), outcome
    return Job(load_fit=lambda: fit, load_rankings=(lambda: rankings) if rankings else None)


@dataclass(frozen=True, repr=False)
class StudyReport(Report):
    study: Study[Any]
    params: Any
    findings: list[Finding]
    failures: list[str]

    @property
    def headline(self) -> str:
        return self.study.subject(self.params)

    @cached_property
    def result(self) -> Result:
        runs = [
            each.point | each.measures | {"timed_out": each.timed_out, "seconds": each.seconds}
            for each in self.findings
        ]
        seconds = sum(each.seconds for each in self.findings)
        return {"runs": runs, "failures": self.failures, "seconds": seconds}

    @property
    def verdict(self) -> str:
        return f"Runs that failed, and are left out: {len(self.failures):,}." * bool(self.failures)

    @cached_property
    def tables(self) -> list[Table]:
        return self.study.tables(self.params, self.findings)

    @cached_property
    def charts(self) -> list[Chart]:
        return self.study.charts(self.params, self.findings)

    def _files(self) -> Iterator[tuple[str, bytes]]:
        yield from super()._files()
        yield "runs.csv", records_csv(self.result["runs"])
