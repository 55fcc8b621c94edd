"""Where each item stands given a poset as evidence, and rankings drawn under it."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from experiments.display import Chart, Column, Table
from experiments.kinds.base import Job, Outcome, Result
from experiments.kinds.common.poset_query import (
    EXAMPLE_QUERY,
    PosetKind,
    QueryParams,
    Relations,
    as_poset,
    describe_model,
)
from experiments.schemas import Picks
from inference import posets

_DIVERGING = [[0, "#b35806"], [0.5, "#f7f7f7"], [1, "#2166ac"]]


class MarginalsParams(QueryParams):
    edges: Annotated[Relations, Picks("poset")] = Field(
        title="Evidence", description="The preferences that you already know."
    )
    samples: int = Field(
        default=10,
        ge=0,
        le=posets.MAX_SAMPLES,
        title="Rankings to draw",
        description="Complete rankings drawn at random from those that keep the evidence.",
    )


def _mark(result: Result) -> str:
    return "" if result["exact"] else " (estimated)"


def _heat_map(x: list[Any], y: list[str], z: Any, hover: str, **scale: Any) -> dict[str, Any]:
    template = f"{hover}: %{{z:.1%}}<extra></extra>"
    bar = {"tickformat": ".0%", "thickness": 12}
    return {
        "type": "heatmap",
        "x": x,
        "y": y,
        "z": z,
        "hovertemplate": template,
        "colorbar": bar,
    } | scale


def _axes(x_title: str, x_type: str) -> dict[str, Any]:
    plain = {"showgrid": False, "automargin": True}
    return {
        "height": 520,
        "xaxis": {"title": {"text": x_title}, "type": x_type, **plain},
        "yaxis": {"title": {"text": "Item"}, "type": "category", "autorange": "reversed", **plain},
    }


class PosetMarginals(PosetKind[MarginalsParams]):
    name = "poset-marginals"
    title = "Positions given evidence"
    summary = "If you know some of a person's preferences, where is each item likely to rank?"
    order = 7
    function = "poset_marginals"
    poset_keyword = "given"
    example = EXAMPLE_QUERY
    Params = MarginalsParams

    def check(self, params: MarginalsParams, job: Job) -> None:
        super().check(params, job)
        posets.check_marginals(len(as_poset(params.edges, params).items), params.samples)

    def compute(self, params: MarginalsParams, job: Job) -> Outcome:
        found = posets.poset_marginals(params.edges, **params.arguments(job))
        place = {item: index for index, item in enumerate(found.items)}
        samples = np.array([[place[item] for item in row] for row in found.samples], np.int16)
        return Outcome({"id": params.id} | vars(found) | {"samples": samples})

    def headline(self, result: Result) -> str:
        first = result["ranks"][:, 0]
        item = result["items"][first.argmax()]
        return f"{item} is the likeliest first choice, at {first.max():.1%}{_mark(result)}"

    def tables(self, outcome: Outcome) -> list[Table]:
        result = outcome.result
        items, mark = [str(item) for item in result["items"]], _mark(result)
        ranks = [str(rank) for rank in range(1, len(items) + 1)]
        samples = [[items[item] for item in row] for row in result["samples"].tolist()]

        def matrix(name: str, title: str, headings: list[str]) -> Table:
            columns = [Column("Item"), *(Column(heading, ".1%") for heading in headings)]
            rows = [[item, *row] for item, row in zip(items, result[name].tolist(), strict=True)]
            return Table(name, title + mark, columns, rows, folded=True)

        drawn = "Random rankings" if result["exact"] else "Random rankings (approximate)"
        return [
            self._positions(items, result),
            *(
                [Table("samples", drawn, [Column(rank) for rank in ranks], samples)]
                if samples
                else []
            ),
            matrix("pairwise", "Chance that the row's item is above the column's", items),
            matrix("ranks", "Chance of each rank", ranks),
        ]

    def _positions(self, items: list[str], result: Result) -> Table:
        ranks = result["ranks"]
        expected = ranks @ np.arange(1, len(items) + 1)
        low, high = ((ranks.cumsum(axis=1) < share).sum(axis=1) + 1 for share in (0.05, 0.95))
        columns = [
            Column("Item"),
            Column("Average rank", ".2f"),
            Column("Likely ranks", help="Its rank is in this range at least 90% of the time."),
            Column("Chance of first", ".1%", bar=True),
        ]
        rows = [
            (items[at], float(expected[at]), f"{low[at]} to {high[at]}", float(ranks[at, 0]))
            for at in np.argsort(expected, kind="stable")
        ]
        return Table("positions", "Where each item stands" + _mark(result), columns, rows)

    def charts(self, outcome: Outcome) -> list[Chart]:
        result = outcome.result
        numbers = np.arange(1, len(result["items"]) + 1)
        order = np.argsort(result["ranks"] @ numbers, kind="stable")
        items = [str(result["items"][at]) for at in order]
        pairwise = result["pairwise"][np.ix_(order, order)].round(4)
        np.fill_diagonal(pairwise, np.nan)
        above = _heat_map(
            items,
            items,
            pairwise,
            "%{y} above %{x}",
            zmin=0,
            zmax=1,
            colorscale=_DIVERGING,
            hoverongaps=False,
        )
        ranks = result["ranks"][order].round(4)
        at_rank = _heat_map(numbers.tolist(), items, ranks, "%{y} at rank %{x}", zmin=0)
        return [
            Chart(
                "pairwise",
                "Chance that one item is above another" + _mark(result),
                [above],
                _axes("Ranks above this item", "category"),
                "Blue: the row's item is usually above the column's. Orange: usually below.",
            ),
            Chart(
                "ranks",
                "Chance of each rank" + _mark(result),
                [at_rank],
                _axes("Rank (1 is the top)", "linear"),
                "Items are in order of their average rank.",
            ),
        ]

    def context(self, params: MarginalsParams, outcome: Outcome) -> dict[str, Any]:
        return {
            "evidence": as_poset(params.edges, params),
            "model": describe_model(params),
            "margin": max(196 * outcome.result["stderr"], 0.01),
        }


kind = PosetMarginals()
