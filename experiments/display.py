"""Tables and charts, described once for pages, downloads and the terminal."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

_OUR_MARKUP = {"hovertemplate", "texttemplate"}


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

    def cells(self, most: int) -> list[list[tuple[Column, str]]]:
        """Return the first rows as text."""
        return [
            [(column, column.show(value)) for column, value in zip(self.columns, row, strict=True)]
            for row in self.rows[:most]
        ]


@dataclass(frozen=True)
class Chart:
    """A Plotly figure. Colours, fonts and margins come from the page."""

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
        return {"data": _escaped(self.data), "layout": _escaped(self.layout)}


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
