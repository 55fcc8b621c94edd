"""The tables, charts and plain words of a Mallows fit. Pages number clusters from 1."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from experiments.display import Chart, Column, Formatted, LazyRows, Table
from experiments.kinds.base import Outcome, Result
from experiments.kinds.common.fit_display import CHARTED_ITEMS, labelled_axis
from inference.mallows.closed_forms import factorials

_OPEN_CLUSTERS = 6
_PLACES = ("chance", "best", "worst", "margin")
_STRENGTHS = (
    (0.95, "almost unanimous"),
    (0.85, "strong"),
    (0.7, "moderate"),
    (0.57, "weak"),
    (0.0, "very weak"),
)


def leaders(reference: list[str], most: int) -> str:
    return " > ".join(reference[:most]) + " > …" * (len(reference) > most)


def _kept_pairs(size: int, phi: float) -> float:
    """Return the share of all pairs that a typical ranking has in the reference's order."""
    return float(1 - factorials(size, float(np.log(phi)))[1, -1] / (size * (size - 1) / 2))


def _strength(kept: float) -> str:
    return next(word for least, word in _STRENGTHS if kept >= least)


def phi_in_words(size: int, phi: float) -> str:
    kept = _kept_pairs(size, phi)
    return (
        f"Agreement is {_strength(kept)}: a typical person puts {kept:.0%} of all pairs of items "
        "in the order of the consensus, where chance gives 50%. Two neighbours in it are swapped "
        f"by {phi / (1 + phi):.0%} of people."
    )


def notes(result: Result) -> list[str]:
    """Return what a reader must know of how the data were used."""
    found, clusters = [], result["clusters"]
    if len(clusters) == 1:
        found.append(phi_in_words(len(result["items"]), clusters[0]["phi"]))
    if result["judges"]:
        cyclic = result["cyclic_judges"]
        found.append(
            "Each judge's comparisons were taken together, as parts of one ranking. "
            + (
                f"The answers of {cyclic:,} of the {result['judges']:,} judges contain a cycle, "
                "such as a > b > c > a, so no ranking fits them. All their comparisons were kept, "
                "each counted as an independent answer."
                if cyclic
                else "No judge's answers contain a cycle."
            )
        )
    if result["lists"] == "open":
        found.append("This model knows only the items that someone listed, and expects no others.")
    if not _known(result):
        found.append(
            "The log-likelihood is not given: these preferences leave so much open that even an "
            "estimate of it would take too long."
        )
    elif not result["exact"]:
        found.append(
            f"The log-likelihood is an estimate, with a standard error of {result['stderr']:.2g}: "
            f"the preferences of {result['estimated']:,} of the {result['people']:,} people leave "
            "too much open for an exact sum."
        )
    return found


def _known(result: Result) -> bool:
    """An unknown log-likelihood is NaN, which is stored as None."""
    return result["log_likelihood"] is not None and not math.isnan(result["log_likelihood"])


def tables(outcome: Outcome) -> list[Table]:
    count = len(outcome.result["clusters"])
    rankings = [_ranking_table(outcome, cluster) for cluster in range(count)]
    if count == 1:
        return [*rankings, _summary(outcome.result)]
    return [_clusters(outcome.result), *rankings, _summary(outcome.result), _assignments(outcome)]


def _summary(result: Result) -> Table:
    first = result["clusters"][0]
    facts: dict[str, str] = {
        "Judges" if result["judges"] else "Lists": Formatted(result["people"]),
        "Items": Formatted(len(result["items"])),
    }
    if len(result["clusters"]) == 1:
        facts["Spread (phi)"] = Formatted(first["phi"], ".3f")
        facts["Its 95% interval"] = "{:.3f} to {:.3f}".format(*first["phi_interval"])
    if result["judges"]:
        facts["Judges with a cycle"] = Formatted(result["cyclic_judges"])
    estimate = " (estimate)"
    if _known(result):
        total = Formatted(result["log_likelihood"], ",.2f")
        facts["Log-likelihood" + estimate * (not result["exact"])] = total
    if result.get("test_log_likelihood", 0) is None:
        facts["Score on the test file"] = "Not given, as it would take too long"
    elif "test_log_likelihood" in result:
        title = "Score on the test file" + estimate * (not result["test_exact"])
        facts[title] = Formatted(result["test_log_likelihood"], ".4f")
    rows = [*facts.items(), ("Verdict", " ".join([result["verdict"], *notes(result)]))]
    return Table("summary", "Summary", [Column("Measure"), Column("Value")], rows)


def _clusters(result: Result) -> Table:
    columns = [
        Column("Cluster", "d"),
        Column("Share", ".1%", bar=True),
        Column("Consensus"),
        Column("Phi", ".3f", "Near 0 everyone follows the consensus; at 1 all orders are alike"),
        Column("From", ".3f", "The lower end of a 95% interval, given the consensus"),
        Column("To", ".3f", "The upper end of a 95% interval, given the consensus"),
        Column("Pairs kept", ".0%", "The pairs that a typical member orders as the consensus does"),
        Column("Agreement"),
        Column("Description", editable=True),
    ]
    rows = []
    for number, each in enumerate(result["clusters"], start=1):
        kept = _kept_pairs(len(result["items"]), each["phi"])
        spread = [each["phi"], *each["phi_interval"], kept, _strength(kept)]
        rows.append(
            [number, each["share"], leaders(each["reference"], 3), *spread, f"cluster {number}"]
        )
    return Table("clusters", "Clusters", columns, rows)


def _ranking_table(outcome: Outcome, cluster: int) -> Table:
    result = outcome.result

    def source() -> Callable[[int], list[Any]]:
        order = outcome.arrays["orders"][cluster].tolist()
        chance, best, worst, margin = (outcome.arrays[f"place_{n}"][cluster] for n in _PLACES)

        def row(place: int) -> list[Any]:
            facts = [texts[order[place]] for texts in result["attributes"].values()]
            ends = [int(best[place]) + 1, int(worst[place]) + 1]
            firm = [float(chance[place]), *ends, float(margin[place])]
            return [place + 1, result["items"][order[place]], *facts, *firm]

        return row

    columns = [
        Column("Rank", "d"),
        Column("Item"),
        *map(Column, result["attributes"]),
        Column("Firmness", ".0%", "The chance that it belongs just here", bar=True),
        Column("From", "d", "The best rank in a 95% range"),
        Column("To", "d", "The worst rank in a 95% range"),
        Column("Margin", ",.2f", "The least log-likelihood that moving it would lose"),
    ]
    alone = len(result["clusters"]) == 1
    caption = (
        "Firmness is the chance that an item belongs just where it is, if the other items keep "
        "their order."
    )
    if result["search"] in ("swaps", "pairs"):
        caption += " It is approximate here, from the pairs within people's preferences."
    name = "reference" if alone else f"reference-{cluster + 1}"
    title = "The consensus ranking" if alone else f"The consensus of cluster {cluster + 1}"
    rows = LazyRows(len(result["items"]), source)
    return Table(name, title, columns, rows, caption, folded=cluster >= _OPEN_CLUSTERS)


def _assignments(outcome: Outcome) -> Table:
    def source() -> Callable[[int], list[Any]]:
        labels, chances = outcome.result["assignments"], outcome.arrays["certainties"]
        return lambda at: [at + 1, int(labels[at]) + 1, float(chances[at])]

    who = "Judge" if outcome.result["judges"] else "List"
    columns = [Column(who, "d"), Column("Cluster", "d"), Column("Probability", ".1%")]
    rows, caption = LazyRows(outcome.result["people"], source), "In the order of the file."
    return Table(
        "assignments",
        f"Each {who.lower()}'s cluster",
        columns,
        rows,
        caption,
        folded=True,
        per_list=who == "List",
        described_by=lambda row: f"cluster {row[1]}",
    )


def charts(outcome: Outcome) -> list[Chart]:
    """Each item's rank with its range, for every cluster side by side."""
    orders, items = outcome.arrays["orders"][:_OPEN_CLUSTERS], outcome.result["items"]
    places = np.argsort(orders, axis=1)
    leading = np.argsort(places.min(axis=0), kind="stable")[:CHARTED_ITEMS]
    shown = leading[np.argsort(places[0, leading])]
    labels, data = [items[item] for item in shown], []
    for cluster, ranks in enumerate(places[:, shown]):
        best, worst = (outcome.arrays[f"place_{end}"][cluster, ranks] for end in ("best", "worst"))
        offset = 0.6 * ((cluster + 0.5) / len(orders) - 0.5)
        data.append(
            {
                "name": f"Cluster {cluster + 1}",
                "mode": "markers",
                "x": ranks + 1,
                "y": np.arange(len(shown)) + offset,
                "text": labels,
                "marker": {"size": 9},
                "error_x": {"array": worst - ranks, "arrayminus": ranks - best, "width": 0},
                "hovertemplate": "%{text}: rank %{x}<extra></extra>",
            }
        )
    ticks = {"dtick": 1} if len(items) <= CHARTED_ITEMS else {}
    layout = {
        "xaxis": {"title": {"text": "Rank"}, "tickformat": "d", "zeroline": False, **ticks},
        "yaxis": labelled_axis(labels, autorange="reversed"),
        "height": max(360, 80 + (20 + 5 * len(orders)) * len(shown)),
    }
    caption = "A line spans the ranks that an item could have (95%)."
    return [Chart("places", "How firmly each item holds its place", data, layout, caption)]
