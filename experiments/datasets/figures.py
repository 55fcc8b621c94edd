"""A reading's report in words, and a dataset's summary as tables and charts."""

from typing import Any

import numpy as np

from experiments.display import Chart, Column, Table, short_labels
from inference.formats.options import MEANINGS, ReadOptions
from inference.formats.summary import MOST_LISTED
from inference.rankings import LISTS_CHOICES

Facts = dict[str, Any]

_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces"}
_MOST_BARS = 15
_LEFT_OUT = "those rankings were left out"
_REPAIRS = {
    "repeats": ("Named an item twice", {"first": "it keeps its first place", "drop": _LEFT_OUT}),
    "skipped_ranks": (
        "Skipped a rank",
        {"close": "later choices were moved up", "cut": "the ranking ends there"},
    ),
    "overvotes": (
        "Had an overvote",
        {"cut": "the ranking ends there", "skip": "that rank was passed over", "drop": _LEFT_OUT},
    ),
}


def reading_facts(report: Facts) -> list[tuple[str, str]]:
    """Say how the file was understood."""
    delimiter = report.get("delimiter")
    form = [report["format"], delimiter and _DELIMITERS.get(delimiter, delimiter)]
    header = report.get("header_line")
    facts = {
        "Format": ", ".join(filter(None, [*form, report.get("encoding")])),
        "Title": report.get("title"),
        "Sheet": report.get("sheet"),
        "Header": {None: "", 0: "None"}.get(header, f"Line {header}"),
        "Layout": MEANINGS["layout"].get(report.get("layout", "")),
        "Question": report.get("question"),
        **{role: ", ".join(names) for role, names in report.get("columns_used", {}).items()},
        "Not used": ", ".join(report.get("columns_unused", [])),
        "Best number": {"low": "The lowest", "high": "The highest"}.get(report.get("best", "")),
        "A missing item": LISTS_CHOICES.get(report["lists"]),
    }
    if report["rows"] != report["rankings"]:
        facts["Counts"] = f"{report['rows']:,} rows stand for {report['rankings']:,} rankings"
    return [(title, text) for title, text in facts.items() if text]


def repair_sentences(report: Facts, options: ReadOptions) -> list[str]:
    """Say what was repaired, and how."""
    policies = zip(
        _REPAIRS.items(), (options.repeats, options.skips, options.overvotes), strict=True
    )
    sentences = [
        f"{fault}: {report['repairs'][name]:,}; {outcomes[policy]}."
        for (name, (fault, outcomes)), policy in policies
        if report["repairs"][name]
    ]
    if report["empty"]:
        sentences.append(f"Blank, or left with no item: {report['empty']:,}; counted apart.")
    return sentences


def items_table(summary: Facts) -> Table:
    total = sum(count for _, count in summary["lengths"])
    attributes = summary["attributes"]
    columns = [
        Column("Item"),
        *map(Column, attributes),
        Column("First choices", ",d", bar=True),
        Column("Share", ".1%"),
        Column("Listed", ",d", help="The number of rankings that name it"),
    ]
    shares = [first / total for first in summary["first_choices"]]
    counts = summary["first_choices"], shares, summary["listed"]
    rows = list(zip(summary["items"], *attributes.values(), *counts, strict=True))
    tied = summary["tied_first"]
    caption = f"{tied:,} rankings start with a tie, and give no first choice." if tied else ""
    if len(rows) == MOST_LISTED:
        caption += f" Only the {MOST_LISTED} leading items are shown."
    return Table("items", "Items", columns, rows, caption)


def charts(summary: Facts, item_count: int, lists: str) -> list[Chart]:
    def leading(most: int) -> tuple[list[str], str]:
        labels = summary["items"][:most]
        part = f" The {len(labels)} leading items of {item_count:,}."
        return labels, part if len(labels) < item_count else ""

    return [
        _first_choices(summary, *leading(_MOST_BARS)),
        _lengths(summary),
        _places(summary, *leading(len(summary["places"]))),
        _preferences(summary, *leading(len(summary["wins"])), lists),
    ]


def _item_axis(labels: list[str], **more: Any) -> Facts:
    """Points carry whole labels, for hovering. Only the ticks are cut short."""
    return {
        "type": "category",
        "tickvals": labels,
        "ticktext": short_labels(labels),
        "ticklabelstandoff": 5,
    } | more


def _rows_layout(labels: list[str], extra: int = 0) -> Facts:
    height = max(360, 90 + 19 * len(labels)) + extra
    return {"yaxis": _item_axis(labels, autorange="reversed"), "height": height}


def _first_choices(summary: Facts, labels: list[str], part: str) -> Chart:
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": summary["first_choices"][: len(labels)],
        "y": labels,
        "hovertemplate": "%{y}: %{x:,}<extra></extra>",
    }
    layout = _rows_layout(labels) | {"xaxis": {"title": {"text": "Rankings"}}}
    caption = "How often each item comes first on its own." + part
    return Chart("first-choices", "First choices", [bars], layout, caption)


def _lengths(summary: Facts) -> Chart:
    lengths, counts = zip(*summary["lengths"], strict=True)
    bars = {
        "type": "bar",
        "x": lengths,
        "y": counts,
        "width": max(0.8, lengths[-1] / 150),
        "hovertemplate": "%{x} items: %{y:,}<extra></extra>",
    }
    axis = {"title": {"text": "Items listed"}, "range": [0.4, lengths[-1] * 1.01 + 0.6]}
    layout = {
        "xaxis": axis | ({"dtick": 1} if lengths[-1] <= 20 else {}),
        "yaxis": {"title": {"text": "Rankings"}},
    }
    return Chart("list-lengths", "List lengths", [bars], layout, "How many items people list.")


def _places(summary: Facts, labels: list[str], part: str) -> Chart:
    places = np.array(summary["places"]) / sum(count for _, count in summary["lengths"])
    cells = {
        "type": "heatmap",
        "z": places,
        "x": list(range(1, places.shape[1] + 1)),
        "y": labels,
        "zmin": 0,
        "zmax": float(places.max()),
        "colorbar": {"tickformat": ".0%"},
        "hovertemplate": "%{y} in place %{x}: %{z:.1%}<extra></extra>",
    }
    axis = {"title": {"text": "Place"}, "tick0": 1, "dtick": 1 + places.shape[1] // 16}
    caption = "The share of rankings that put each item in each place."
    caption += " A tie is spread over the places that it covers." * summary["ties"]
    layout = _rows_layout(labels) | {"xaxis": axis}
    return Chart("rank-distribution", "Rank distribution", [cells], layout, caption + part)


def _preferences(summary: Facts, labels: list[str], part: str, lists: str) -> Chart:
    wins = np.array(summary["wins"])
    decided = wins + wins.T
    cells = {
        "type": "heatmap",
        "z": np.where(decided > 0, wins / np.maximum(decided, 1), np.nan),
        "customdata": decided,
        "x": labels,
        "y": labels,
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, "#d55e00"], [0.5, "#f4f4f4"], [1, "#0072b2"]],
        "colorbar": {"tickformat": ".0%"},
        "hoverongaps": False,
        "hovertemplate": "%{y} above %{x}: %{z:.1%} of %{customdata:,}<extra></extra>",
    }
    among = "either" if lists in ("top", "open") else "both"
    caption = f"How often the row's item is above the column's, in rankings that list {among}."
    layout = _rows_layout(labels, 120)
    layout["xaxis"] = _item_axis(labels, showgrid=False, tickangle=-45)
    layout["yaxis"]["showgrid"] = False
    return Chart("pairwise-preferences", "Pairwise preferences", [cells], layout, caption + part)
