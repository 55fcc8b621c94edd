"""The tables and charts that every Plackett-Luce result has."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from experiments.display import Chart, Column, Formatted, Table, short_labels
from experiments.kinds.base import Outcome, Result
from inference.arrays import Floats

CHARTED_ITEMS = 25
SHARE_HELP = "The chance of being the first choice when every item is on offer"
_TRACES = {
    "log_likelihood": "Log-likelihood",
    "clusters": "Number of clusters",
    "theta": "Theta (readiness to form clusters)",
    "beta": "Beta (difference between clusters)",
    "alpha": "Alpha (readiness of new items)",
    "sigma": "Sigma (weight of the tail)",
    "unseen_mass": "Chance of a new item",
    "leading_share": "Share of the leading item",
    "slowest_share": "Share of the item that mixes worst",
}


def estimates(outcome: Outcome) -> Floats:
    """Return the weights and the two ends of their intervals, stacked."""
    return np.stack([outcome.arrays[name] for name in ("weights", "lower", "upper")])


def item_columns(result: Result) -> list[Column]:
    return [
        Column("Rank", "d"),
        Column("Item"),
        *map(Column, result["attributes"]),
        Column("Share", ".2%", SHARE_HELP, bar=True),
        Column("From", ".2%", "The lower end of a 95% interval"),
        Column("To", ".2%", "The upper end of a 95% interval"),
    ]


def item_row(result: Result, values: Floats) -> Callable[[int], list[Any]]:
    """Return the row at each place, by falling share. `values` are by [column, item]."""
    order = np.argsort(-values[0], kind="stable")

    def row(place: int) -> list[Any]:
        item = order[place]
        facts = [texts[item] for texts in result["attributes"].values()]
        return [place + 1, result["items"][item], *facts, *values[:, item].tolist()]

    return row


def leaders(result: Result, weights: Floats, count: int = 3) -> str:
    return ", ".join(result["items"][item] for item in np.argsort(-weights, kind="stable")[:count])


def labelled_axis(labels: Sequence[str], **more: Any) -> dict[str, Any]:
    """An axis of places 0, 1, 2...: as categories, labels that look alike would merge."""
    texts = short_labels(labels)
    return {"tickvals": list(range(len(texts))), "ticktext": texts, "zeroline": False, **more}


def share_chart(outcome: Outcome) -> Chart:
    values, items = estimates(outcome), outcome.result["items"]
    order = np.argsort(-values[0], kind="stable")[:CHARTED_ITEMS]
    (shares, lower, upper), labels = values[:, order], [items[item] for item in order]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shares,
        "text": labels,
        "textposition": "none",
        "error_x": {"array": upper - shares, "arrayminus": shares - lower, "thickness": 1.2},
        "hovertemplate": "%{text}: %{x:.2%}<extra></extra>",
    }
    layout = {
        "xaxis": {"tickformat": "~%", "title": {"text": "Share"}},
        "yaxis": labelled_axis(labels, autorange="reversed"),
        "height": max(360, 80 + 22 * len(order)),
    }
    return Chart("shares", "Leading items", [bars], layout, "With 95% intervals.")


def summary_table(result: Result, facts: dict[str, str]) -> Table:
    """The main numbers and the verdict. Pages put them at the top."""
    facts = {
        "Lists": Formatted(result["rankings"]),
        "Items": Formatted(len(result["items"])),
    } | facts
    if result.get("test_log_likelihood") is not None:
        facts["Score on the test file"] = Formatted(result["test_log_likelihood"], ".4f")
    rows = [*facts.items(), ("Verdict", result["verdict"])]
    return Table("summary", "Summary", [Column("Measure"), Column("Value")], rows)


def sampler_tables(outcome: Outcome) -> list[Table]:
    diagnostics = outcome.result["diagnostics"]
    if not diagnostics:
        return []
    columns = [
        Column("Quantity"),
        Column("R-hat", ".3f", "Near 1 when the chains agree; above 1.1 they do not"),
        Column("Effective sample size", ",.0f", "How many independent draws these are worth"),
    ]
    rows = [[_TRACES[name], each["rhat"], each["ess"]] for name, each in diagnostics.items()]
    traces = np.stack([outcome.arrays[f"trace_{name}"] for name in diagnostics], axis=-1)
    draws = [
        [chain + 1, draw + 1, *traces[chain, draw].tolist()]
        for chain, draw in np.ndindex(traces.shape[:2])
    ]
    headings = [Column("Chain", "d"), Column("Draw", "d")]
    headings += [Column(_TRACES[name], ",.6g") for name in diagnostics]
    return [
        Table("diagnostics", "Do the chains agree?", columns, rows),
        Table("traces", "The traces as numbers", headings, draws, folded=True),
    ]


def trace_charts(outcome: Outcome) -> list[Chart]:
    layout = {"xaxis": {"title": {"text": "Kept draw"}}}
    charts = []
    for name, diagnostic in outcome.result["diagnostics"].items():
        lines = [
            {"y": trace, "mode": "lines", "line": {"width": 1.2}, "name": f"Chain {chain + 1}"}
            for chain, trace in enumerate(outcome.arrays[f"trace_{name}"])
        ]
        if diagnostic["rhat"] is not None:
            charts.append(Chart(f"trace-{name}", _TRACES[name], lines, layout))
    return charts
