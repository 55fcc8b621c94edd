"""The result of a model with clusters, and its tables and charts.

Pages and their CSV files number clusters from 1. JSON and arrays index them from 0.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from experiments.display import Chart, Column, Formatted, LazyRows, Table
from experiments.kinds.base import Outcome, Result
from experiments.kinds.common import fit_display
from experiments.kinds.common.fit_display import item_columns, item_row, labelled_axis
from experiments.kinds.common.fitting import Arrays, by_label
from inference.plackett_luce.fits import SMALL_CLUSTER, ClusterFit
from inference.plackett_luce.partitions import STABLE_OVERLAP

_JSON_WEIGHTS = 500_000
_OPEN_TABLES = 6
_MAPPED_ITEMS = 40


def describe_clusters(fit: ClusterFit) -> tuple[Result, Arrays]:
    most = _JSON_WEIGHTS // len(fit.shares)
    columns = (fit.sizes, fit.entropies, fit.shares, fit.stability, fit.unseen_mass)
    clusters = [
        dict(zip(("size", "entropy", "share", "stability", "unseen_mass"), values, strict=True))
        | {"weights": by_label(fit.items, weights, most)}
        for weights, *values in zip(fit.weights, *(c.tolist() for c in columns), strict=True)
    ]
    check = fit.held_out
    result = {
        "clusters": clusters,
        "cluster_count": len(clusters),
        "assignments": fit.assignments,
        "agreement": fit.agreement,
        "certainty": float(fit.certainty.mean()),
        "held_out_score": check and next(iter(check.models.values())).score,
        "held_out": check
        and {
            "lists": check.lists,
            "single": check.single,
            "models": {name: score._asdict() for name, score in check.models.items()},
        },
    }
    return result, {"certainties": fit.certainty, "co_clustering": fit.co_clustering}


class ClusterView:
    """`noun` is what the model calls a cluster, and `rival` what its stability is judged by."""

    def __init__(self, outcome: Outcome, noun: str, rival: str) -> None:
        self.outcome, self.result, self.noun, self.rival = outcome, outcome.result, noun, rival
        self.clusters = outcome.result["clusters"]
        self.sizes = np.array([cluster["size"] for cluster in self.clusters])
        self.estimates = cache(partial(fit_display.estimates, outcome))

    @cached_property
    def shown(self) -> int:
        """How many clusters get a row of their own. The small ones share one."""
        large = int((self.sizes >= SMALL_CLUSTER * self.sizes.sum()).sum())
        if self.sizes[:large].sum() < self.sizes.sum() / 2:
            large = max(large, 20)
        return len(self.sizes) if self.noun == "group" or large + 1 >= len(self.sizes) else large

    def tables(self, facts: dict[str, str]) -> list[Table]:
        facts = facts | {
            f"Agreement between {self.rival}s": Formatted(self.result["agreement"], ".2f"),
            f"Certainty of a list's {self.noun}": Formatted(self.result["certainty"], ".0%"),
        }
        return [
            *self._cluster_tables(),
            self._weights_table(),
            *self._held_out_tables(),
            *fit_display.sampler_tables(self.outcome),
            fit_display.summary_table(self.result, facts),
            *map(self._item_table, range(self.shown)),
            self._assignments_table(),
        ]

    def charts(self) -> list[Chart]:
        maps = [self._co_clustering_map(), self._item_map()] if len(self.sizes) > 1 else []
        return maps + fit_display.trace_charts(self.outcome)

    def context(self) -> dict[str, Any]:
        tables = list(map(self._item_table, range(self.shown)))
        opened = len(tables) if len(tables) <= 2 * _OPEN_TABLES else _OPEN_TABLES
        return {
            "noun": self.noun,
            "open_tables": [replace(table, folded=False) for table in tables[:opened]],
            "folded_tables": tables[opened:],
        }

    def _cluster_row(self, index: int) -> list[Any]:
        cluster, size = self.clusters[index], int(self.sizes[index])
        return [
            index + 1,
            size,
            size / self.result["rankings"],
            cluster["share"],
            cluster["entropy"],
            fit_display.leaders(self.result, self.estimates()[0, index]),
            cluster["stability"],
            "" if cluster["stability"] >= STABLE_OVERLAP else "unstable",
            f"{self.noun} {index + 1}",
        ]

    def _cluster_tables(self) -> list[Table]:
        noun, count = self.noun, len(self.sizes)
        columns = [
            Column(noun.title(), "d"),
            Column("Size", ",d", f"The lists for which this is the most probable {noun}"),
            Column("Of all", ".1%", bar=True),
            Column("Estimated share", ".1%", f"Counting a list partly in each {noun} that it fits"),
            Column("Entropy", ".2f", "0 if all weight is on one item, 1 if it is spread evenly"),
            Column("Leading items"),
            Column("Stability", ".2f", f"Its overlap with a {noun} of another {self.rival}"),
            Column("Mark", help=f"Unstable: its stability is under {STABLE_OVERLAP}"),
            Column("Description", editable=True),
        ]
        rows = list(map(self._cluster_row, range(self.shown)))
        main = Table("clusters", f"{noun.title()}s", columns, rows)
        if self.shown == count:
            return [main]
        rest, text = int(self.sizes[self.shown :].sum()), f"{count - self.shown:,} small {noun}s"
        rows.append(
            ["Others", rest, rest / self.result["rankings"], None, None, text, None, "", "others"]
        )
        everyone = LazyRows(count, lambda: self._cluster_row)
        return [
            main,
            Table("all_clusters", f"All {count:,} {noun}s", columns, everyone, folded=True),
        ]

    def _item_table(self, index: int) -> Table:
        rows = LazyRows(
            len(self.result["items"]), lambda: item_row(self.result, self.estimates()[:, index])
        )
        title = f"{self.noun.title()} {index + 1}: {self.sizes[index]:,} lists"
        unseen = self.clusters[index]["unseen_mass"]
        caption = f"Items that nobody listed hold {unseen:.2%}." if unseen >= 5e-5 else ""
        return Table(f"cluster-{index + 1}", title, item_columns(self.result), rows, caption, True)

    def _weights_table(self) -> Table:
        items, noun = self.result["items"], self.noun
        columns = [Column(f"{noun.title()} {k + 1}", ".2%") for k in range(len(self.sizes))]

        def row(item: int) -> list[Any]:
            return [items[item], *self.estimates()[0, :, item].tolist()]

        title, rows = f"Every item's share in every {noun}", LazyRows(len(items), lambda: row)
        return Table("weights", title, [Column("Item"), *columns], rows, folded=True)

    def _assignments_table(self) -> Table:
        def source() -> Callable[[int], list[Any]]:
            labels, chances = self.result["assignments"], self.outcome.arrays["certainties"]
            return lambda at: [at + 1, int(labels[at]) + 1, float(chances[at])]

        return Table(
            "assignments",
            f"Each list's {self.noun}",
            [Column("List", "d"), Column(self.noun.title(), "d"), Column("Probability", ".1%")],
            LazyRows(self.result["rankings"], source),
            "In the order of the file, a row for each person. Empty lists have no row.",
            folded=True,
            per_list=True,
            described_by=lambda row: f"{self.noun} {row[1]}",
        )

    def _held_out_tables(self) -> list[Table]:
        if not (check := self.result["held_out"]):
            return []
        columns = [
            Column("Model"),
            Column("Score", ".3f", "The mean log probability of a held-out list"),
            Column("Gain", "+.3f", "Over the single model"),
            Column("Standard error", ".3f", "Of the gain"),
        ]
        rows = [
            [name.capitalize(), each["score"], each["gain"], each["stderr"]]
            for name, each in check["models"].items()
        ]
        rows.append(["One Plackett-Luce model", check["single"], None, None])
        caption = (
            f"Each model was fitted again without {check['lists']:,} of the lists, and scored on "
            "them. Higher is better."
        )
        return [Table("held_out", "Does it predict unseen lists?", columns, rows, caption)]

    def _axis(self, **more: Any) -> dict[str, Any]:
        return {"title": {"text": self.noun.title()}, "dtick": 1 + self.shown // 30, **more}

    def _item_map(self) -> Chart:
        weights = self.estimates()[0, : self.shown]
        picked = np.argsort(-weights.max(axis=0), kind="stable")[:_MAPPED_ITEMS]
        picked = picked[np.argsort(weights[:, picked].argmax(axis=0), kind="stable")]
        labels = [self.result["items"][item] for item in picked]
        cells = {
            "type": "heatmap",
            "z": weights[:, picked].T,
            "x0": 1,
            "zmin": 0,
            "text": [[label] * self.shown for label in labels],
            "colorbar": {"tickformat": "~%"},
            "hovertemplate": f"{self.noun.title()} %{{x}}, %{{text}}: %{{z:.1%}}<extra></extra>",
        }
        layout = {
            "xaxis": self._axis(),
            "yaxis": labelled_axis(labels, autorange="reversed"),
            "height": max(360, 80 + 17 * len(labels)),
        }
        caption = "Each item's share of first choices."
        if len(labels) < weights.shape[1]:
            caption += f" These are the {len(labels)} items that reach the largest shares."
        return Chart(
            "cluster-items", f"What each {self.noun} prefers", [cells], layout, caption, wide=True
        )

    def _co_clustering_map(self) -> Chart:
        cells = {
            "type": "heatmap",
            "z": self.outcome.arrays["co_clustering"][: self.shown, : self.shown],
            "x0": 1,
            "y0": 1,
            "zmin": 0,
            "colorbar": {"tickformat": "~%"},
            "hovertemplate": "%{x} and %{y}: %{z:.1%}<extra></extra>",
        }
        return Chart(
            "co-clustering",
            f"How distinct the {self.noun}s are",
            [cells],
            {
                "xaxis": self._axis(),
                "yaxis": self._axis(autorange="reversed"),
                "height": max(360, min(16 * self.shown, 640)),
            },
            f"How often a list from one {self.noun} and a list from another are placed together. "
            "Dark cells off the diagonal blur into each other.",
            wide=self.noun == "cluster",  # groups have the chart of their number beside it
        )
