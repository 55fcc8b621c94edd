"""The parts that pages are built from. Every template has these without loading them."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

from django import template
from django.template import Context
from django.urls import reverse
from django.utils.html import format_html
from django.utils.text import Truncator

from experiments.display import Chart, Column, Table
from experiments.kinds import all_kinds
from experiments.schemas import to_json
from inference.posets import Poset

register = template.Library()

MOST_ROWS = 100
MOST_DRAWN = 400


@register.simple_tag(takes_context=True)
def section(context: Context, route: str, title: str) -> str:
    """Link to a section of the site, marking the one that the page is in."""
    address = reverse(route)
    current = " aria-current=page" if context["request"].path.startswith(address) else ""
    return format_html('<a class="nav-link" href="{}"{}>{}</a>', address, current, title)


@register.inclusion_tag("parts/sortable.html", takes_context=True)
def sortable(context: Context, field: str, title: str, style: str = "") -> dict[str, Any]:
    """A column's heading that sorts the list by it, and turns the order round the next time."""
    order = {field: "ascending", f"-{field}": "descending"}.get(context["search"].sort, "")
    query = context["request"].GET.copy()
    query.pop("page", None)
    query["sort"] = f"-{field}" if order == "ascending" else field
    return {"title": title, "order": order, "query": query.urlencode(), "style": style}


@register.inclusion_tag("parts/table.html", takes_context=True)
def table(context: Context, table: Table, most: int = MOST_ROWS) -> dict[str, Any]:
    """Show a table's first rows. On a run's page it links to the rest, and to its download."""
    return {"table": table, "most": most, "run": context.get("run"), "user": context["user"]}


@register.inclusion_tag("parts/grid.html", takes_context=True)
def grid(context: Context, table: Table, most: int) -> dict[str, Any]:
    run = context.get("run")
    total, table = len(table.rows), table.head(most)
    rows = table.rows
    scales = [
        _largest(row[at] for row in rows) if c.bar else 0 for at, c in enumerate(table.columns)
    ]
    descriptions = run.descriptions if run else {}
    cells = [
        [_cell(*parts, descriptions) for parts in zip(table.columns, row, scales, strict=True)]
        for row in rows
    ]
    own = run and run.owner_id == context["user"].pk
    left_out = total - len(rows)
    return {"table": table, "rows": cells, "run": run, "own": own, "left_out": left_out}


def _largest(values: Iterable[Any]) -> float:
    return max((value for value in values if not isinstance(value, str | None)), default=0)


def _cell(column: Column, value: Any, scale: float, descriptions: dict[str, str]) -> dict[str, Any]:
    drawn = scale > 0 and not isinstance(value, str | None)
    return {
        "column": column,
        "text": column.show(value),
        "bar": f"{100 * value / scale:.0f}" if drawn else "",
        "description": descriptions.get(str(value), "") if column.editable else "",
    }


@register.inclusion_tag("parts/chart.html")
def chart(chart: Chart) -> dict[str, Any]:
    return {"chart": chart, "figure": to_json(chart.figure())}


@register.inclusion_tag("parts/hasse.html")
def hasse(poset: Poset) -> dict[str, Any]:
    """Draw a poset's Hasse diagram. Items in no relation are only counted."""
    related = {item for relation in poset.relations for item in relation}
    covers: Sequence[Any] = poset.covers() if len(related) <= MOST_DRAWN else ()
    return {
        "covers": to_json(covers) if 0 < len(covers) <= 3 * MOST_DRAWN else "",
        "related": len(related),
        "unrelated": len(poset.items) - len(related),
    }


@register.filter
def duration(span: float | timedelta | None) -> str:
    if not span:
        return ""
    seconds = span.total_seconds() if isinstance(span, timedelta) else span
    for unit, size, below in (("ms", 1e-3, 0.995), ("s", 1, 99.5), ("min", 60, 5970)):
        if seconds < below:
            return f"{float(f'{seconds / size:.2g}'):g} {unit}"
    return f"{seconds / 3600:,.1f} h"


@register.filter
def number(value: Any, spec: str) -> str:
    """Format a number as Python does: `{{ share|number:".1%" }}`."""
    return "" if value is None else format(value, spec)


@register.filter
def kind_title(name: str) -> str:
    return all_kinds()[name].title


@register.filter
def brief(value: Any) -> str:
    """Show any parameter or measure in a line or two."""
    if isinstance(value, float):
        return f"{value:.8g}"
    text = value if isinstance(value, str | None) else to_json(value).replace(",", ", ")
    return Truncator(text or "").chars(160)


@register.filter
def tag_list(tags: str) -> list[str]:
    return tags.split(", ") if tags else []
