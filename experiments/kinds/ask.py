"""The probability of a poset under a fitted model, as a kind of run."""

from contextlib import suppress
from typing import Annotated, Any

from pydantic import Field

from experiments.display import Chart, Column, Table
from experiments.kinds.base import BaseParams, Job, Kind, Outcome, Result
from experiments.kinds.common.poset_query import Relations
from experiments.kinds.common.questioning import (
    SHARE_CAPTION,
    SHARE_COLUMN,
    about_fit,
    fitted_model,
)
from experiments.schemas import Picks
from inference import Poset, ask
from inference.errors import InputError
from inference.phrases import some_relations
from inference.posets import format_log
from inference.questions import Chance
from inference.questions.asking import related_items
from inference.questions.models import numbers_of

_CHARTED_CLUSTERS = 20
_TALLIES = {
    "agree": "Their own preferences imply every relation",
    "disagree": "Their own preferences rule the poset out",
    "undecided": "They say too little to tell",
}


class AskParams(BaseParams):
    edges: Annotated[Relations, Picks("poset")] = Field(
        title="Poset",
        description="For “A above both B and C”, write A > B on one line and A > C on the next.",
    )


class Ask(Kind[AskParams]):
    name = "ask"
    title = "Ask how likely"
    summary = "How likely is a person to rank A above both B and C, overall and in each group?"
    order = 60
    takes_fit = True
    function = "ask"
    measures = {"probability": "Probability", "log_probability": "Log probability"}
    example = {"edges": [["Tea", "Coffee"], ["Tea", "Milk"]]}
    Params = AskParams

    def check(self, params: AskParams, job: Job) -> None:
        numbers_of(related_items(params.edges)[0], tuple(job.fit[1].result["items"]))

    def keywords(self, settings: dict[str, Any]) -> dict[str, Any]:
        return {"poset" if name == "edges" else name: value for name, value in settings.items()}

    def compute(self, params: AskParams, job: Job) -> Outcome:
        model, rankings = fitted_model(job), None
        with suppress(InputError):  # the dataset is gone, but the model still answers
            job.rankings.require_lists()
            rankings = job.rankings
        answer = ask(
            model,
            params.edges,
            rankings,
            seed=params.seed,
            threads=job.threads,
            progress=job.progress,
        )
        result = _described(answer.overall) | {
            "clusters": [_described(each) | {"share": each.share} for each in answer.clusters],
            "data": answer.data and answer.data._asdict(),
            "question": some_relations(_poset(params).relations),
            "unranked": answer.unranked,
            "seconds": answer.seconds,
        }
        return Outcome(result | about_fit(job, model))

    def headline(self, result: Result) -> str:
        chance = Chance(result["log_probability"], result["stderr"], result["interval"])
        return f"{result['question']}: probability {chance.text}"

    def tables(self, outcome: Outcome) -> list[Table]:
        data = outcome.result["data"]
        return [_chances_table(outcome.result), *([_data_table(data)] if data else [])]

    def charts(self, outcome: Outcome) -> list[Chart]:
        return [_chances_chart(outcome.result)] if outcome.result["clusters"] else []

    def context(self, params: AskParams, outcome: Outcome) -> dict[str, Any]:
        chance, log = outcome.result["probability"], outcome.result["log_probability"]
        text = (
            f"{chance:.1%}"
            if 0.001 <= chance <= 0.999
            else format_log(log, 6 if chance > 0.5 else 3)
        )
        return {"poset": _poset(params), "probability": text, "format": _format(outcome.result)}


def _poset(params: AskParams) -> Poset:
    return Poset.from_relations((str(above), str(below)) for above, below in params.edges)


def _described(chance: Chance) -> Result:
    names = ("probability", "log_probability", "exact", "stderr", "interval")
    return {name: getattr(chance, name) for name in names}


def _format(result: Result) -> str:
    return ".1%" if 0.001 <= result["probability"] <= 0.999 else ".4g"


def _named(result: Result) -> list[tuple[str, Result]]:
    noun, clusters = result["noun"].title(), enumerate(result["clusters"], start=1)
    return [("Everyone", result), *((f"{noun} {number}", each) for number, each in clusters)]


def _chances_table(result: Result) -> Table:
    style, named = _format(result), _named(result)
    columns = {
        Column("Who"): [name for name, _ in named],
        SHARE_COLUMN: [each.get("share", 1.0) for _, each in named],
        Column("Their favourites"): ["", *result["leaders"]] if result["clusters"] else [""],
        Column("Probability", style, bar=True): [each["probability"] for _, each in named],
    }
    for end, title in enumerate(("From", "To")):
        column = Column(title, style, "An end of the 95% posterior interval")
        columns[column] = [each["interval"] and each["interval"][end] for _, each in named]
    error = Column("Estimate's relative error", ".1%", "Empty where the answer is exact")
    columns[error] = [each["stderr"] or None for _, each in named]
    keys = [f"{result['noun']} {number}" for number in range(1, len(named))]
    columns[Column("Description", editable=True)] = ["", *keys]
    filled = {c: cells for c, cells in columns.items() if any(v not in (None, "") for v in cells)}
    rows = list(zip(*filled.values(), strict=True))
    caption = SHARE_CAPTION.format(noun=result["noun"]) if result["clusters"] else ""
    return Table("chances", "What the model says", list(filled), rows, caption)


def _data_table(data: Result) -> Table:
    total, unit = sum(data[key] for key in _TALLIES), data["unit"]
    columns = [Column(unit.title()), Column("Count", ",d"), Column("Share", ".1%", bar=True)]
    rows = [[key.title(), data[key], data[key] / total, text] for key, text in _TALLIES.items()]
    caption = "A judge whose answers contain a cycle is undecided." * (unit == "judges")
    return Table("data", "What the data say", [*columns, Column("Meaning")], rows, caption)


def _chances_chart(result: Result) -> Chart:
    named = _named(result)[: _CHARTED_CLUSTERS + 1]
    values = [each["probability"] for _, each in named]
    ends = [each["interval"] or (each["probability"],) * 2 for _, each in named]
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": [name for name, _ in named],
        "x": values,
        "marker": {"color": ["#999999"] + ["#0072b2"] * (len(named) - 1)},
        "error_x": {
            "array": [high - value for (_, high), value in zip(ends, values, strict=True)],
            "arrayminus": [value - low for (low, _), value in zip(ends, values, strict=True)],
            "visible": bool(result["interval"]),
        },
        "hovertemplate": "%{y}: %{x:.3~p}<extra></extra>",
    }
    layout = {
        "xaxis": {"tickformat": "~p", "title": {"text": "Probability"}},
        "yaxis": {"autorange": "reversed"},
        "height": max(260, 80 + 26 * len(named)),
    }
    return Chart("chances", f"In each {result['noun']}", [bars], layout)


kind = Ask()
