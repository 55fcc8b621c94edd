"""Tables and charts, described once for pages, downloads and the terminal."""

import csv
import html
import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, takewhile
from typing import Any, Self

import numpy as np

from inference.formats import spreadsheet_text
from inference.rankings import Rankings

_OUR_MARKUP = {"hovertemplate", "texttemplate"}
_LONGEST_LABEL = 32
_PALE_TO_DARK = [[0, "#f7fbff"], [0.25, "#9ecae1"], [1, "#08306b"]]
_AXIS = {
    "automargin": True,
    "gridcolor": "#e8ecef",
    "zerolinecolor": "#c5ced6",
    "title": {"standoff": 10},
}
_STYLE = {
    "data": {
        "heatmap": [{"colorscale": _PALE_TO_DARK, "colorbar": {"thickness": 12, "outlinewidth": 0}}]
    },
    "layout": {
        # Okabe and Ito's colours, which colour-blind readers can tell apart.
        "colorway": [
            "#0072b2",
            "#e69f00",
            "#009e73",
            "#cc79a7",
            "#56b4e9",
            "#d55e00",
            "#000",
            "#999",
        ],
        "font": {"family": "system-ui, sans-serif", "size": 13, "color": "#1f2933"},
        "margin": {"t": 16, "r": 16, "b": 40, "l": 48},
        "height": 360,
        "hovermode": "closest",
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02, "x": 0},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    },
}


@dataclass(frozen=True)
class Column:
    title: str
    format: str = ""
    """How a number is shown, such as ",d" or ".1%". Downloads keep every digit."""
    help: str = ""
    editable: bool = False
    """Its cells are keys under which the run's owner keeps descriptions."""
    bar: bool = False
    """Draw a bar behind the number, scaled to the column's largest."""

    def show(self, value: Any) -> str:
        if value is None:
            return ""
        return value if isinstance(value, str) else format(value, self.format)


class Formatted(str):
    """A number in a column of mixed things. It shows as text, and downloads keep every digit."""

    number: float

    def __new__(cls, number: float, style: str = ",") -> Self:
        text = super().__new__(cls, format(number, style))
        text.number = number
        return text

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)  # a copy is plain text, as `__new__` takes no text


class LazyRows(Sequence[Sequence[Any]]):
    """Rows that are made when they are read: a page lists long tables without opening them."""

    def __init__(self, count: int, source: Callable[[], Callable[[int], Sequence[Any]]]) -> None:
        self._count, self._source = count, source

    @cached_property
    def _row(self) -> Callable[[int], Sequence[Any]]:
        return self._source()

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        at = range(self._count)[index]
        return [self._row(each) for each in at] if isinstance(at, range) else self._row(at)


@dataclass(frozen=True)
class Table:
    name: str
    """Unique within a result; it names the download."""
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    caption: str = ""
    folded: bool = False
    """Detail: pages load it when it is opened, and the terminal leaves it out."""
    per_list: bool = False
    """It has a row for each of the dataset's lists, in order."""
    described_by: Callable[[Sequence[Any]], str] | None = None
    """Finds a row's key among the descriptions. A download adds them, once there are any."""

    def head(self, most: int) -> Self:
        """Return the first rows, without the columns that are blank in all of them."""
        rows = self.rows[:most]
        columns = range(len(self.columns))
        kept = [at for at in columns if not rows or any(row[at] not in (None, "") for row in rows)]
        cells = [[row[at] for at in kept] for row in rows]
        return replace(self, columns=[self.columns[at] for at in kept], rows=cells)

    def beside(self, rankings: Rankings) -> Self:
        """Add to a `per_list` table what joins it to the user's file: each list, and its row."""
        if not self.per_list:
            return self
        of_row = np.repeat(np.arange(len(rankings.counts)), rankings.counts)
        origins = [] if rankings.sheet_rows is None else [rankings.sheet_rows]

        def row(at: int) -> list[Any]:
            ranking = " > ".join(map(" = ".join, rankings.row(of_row[at])))
            return [*self.rows[at], *(int(rows[of_row[at]]) for rows in origins), ranking]

        added = [*(Column("Row in the file", "d") for _ in origins), Column("Ranking")]
        rows = LazyRows(len(of_row), lambda: row)
        return replace(self, columns=[*self.columns, *added], rows=rows)

    def csv(self, descriptions: Mapping[str, str]) -> bytes:
        """Return the whole table as a file, with descriptions in place of their keys."""
        columns = list(self.columns)
        rows: Iterable[Sequence[Any]] = self.rows
        if (key_of := self.described_by) and any(descriptions.values()):
            columns.append(Column("Description", editable=True))
            rows = ([*row, key_of(row)] for row in rows)
        if editable := {at for at, column in enumerate(columns) if column.editable}:
            rows = (
                [
                    descriptions.get(str(cell), "") if at in editable else cell
                    for at, cell in enumerate(row)
                ]
                for row in rows
            )
        return as_csv([column.title for column in columns], rows)


def as_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        [_in_a_file(cell) if isinstance(cell, str) else cell for cell in row]
        for row in chain([header], rows)
    )
    return text.getvalue().encode("utf-8-sig")  # the mark is for Excel


def _in_a_file(cell: str) -> str | float:
    return cell.number if isinstance(cell, Formatted) else spreadsheet_text(cell)


def records_csv(records: Sequence[Mapping[str, Any]], first: Sequence[str] = ()) -> bytes:
    """Return a file with a column for each of the keys `first`, and for any others."""
    header = list(dict.fromkeys(chain(first, *records)))
    return as_csv(header, ([record.get(key) for key in header] for record in records))


@dataclass(frozen=True)
class Chart:
    """A Plotly figure. Colours, fonts and margins are added for it."""

    name: str
    title: str
    data: Sequence[dict[str, Any]]
    """The traces. With `meta: {"links": True}` in the layout, a point opens its `customdata`."""
    layout: dict[str, Any] = field(default_factory=dict)
    caption: str = ""
    wide: bool = False
    """Give it the page's whole width."""

    def figure(self) -> dict[str, Any]:
        """Return the figure with all text escaped: Plotly reads some HTML in labels."""
        return {"data": _escaped(self.data), "layout": {"template": _STYLE} | _escaped(self.layout)}


def whole_ticks(values: Iterable[int]) -> dict[str, Any]:
    """Return settings for an axis of counts, on which Plotly would mark 1.5."""
    counts = list(values)
    return {"dtick": 1} if counts and max(counts) - min(counts) < 8 else {}


def short_labels(labels: Sequence[str]) -> list[str]:
    """Fit labels to an axis. Long ones first lose the words with which they all begin."""
    if len(labels) > 1 and max(map(len, labels)) > _LONGEST_LABEL:
        letters = zip(*(label.rstrip() for label in labels), strict=False)
        alike = takewhile(lambda column: len(set(column)) == 1, letters)
        shared = "".join(column[0] for column in alike).rfind(" ") + 1
        labels = ["…" * bool(shared) + label[shared:] for label in labels]
    half = _LONGEST_LABEL // 2
    return [t if len(t) <= _LONGEST_LABEL else f"{t[:half]}…{t[1 - half :]}" for t in labels]


def as_data(charts: Iterable[Chart], tables: Iterable[Table]) -> dict[str, Any]:
    """Return charts and tables as the API gives them."""
    return {
        "charts": {chart.name: {"title": chart.title, **chart.figure()} for chart in charts},
        "tables": {
            table.name: {
                "title": table.title,
                "columns": [column.title for column in table.columns],
                "rows": list(table.rows),
            }
            for table in tables
        },
    }


def _escaped(value: Any) -> Any:
    if isinstance(value, str):
        return html.escape(value, quote=False)
    if isinstance(value, dict):
        return {key: part if key in _OUR_MARKUP else _escaped(part) for key, part in value.items()}
    if isinstance(value, np.ndarray) and value.dtype.kind not in "OU":
        return value
    if isinstance(value, list | tuple | np.ndarray):
        return [_escaped(part) for part in value]
    return value
