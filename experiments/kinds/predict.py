"""One person's cluster and likely next choices, as a kind of run."""

from typing import Any

from pydantic import ConfigDict, Field

from experiments.display import Column, Table
from experiments.kinds.base import BaseParams, Job, Kind, Outcome, Result
from experiments.kinds.common.questioning import (
    SHARE_CAPTION,
    SHARE_COLUMN,
    about_fit,
    fitted_model,
)
from inference import predict
from inference.questions.models import ListKind
from inference.questions.prediction import checked_places


class PredictParams(BaseParams):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    choices: list[str] = Field(
        title="Their list",
        description="One item on each line, best first. For a tie, write A = B on one line.",
        max_length=10_000,
    )
    lists: ListKind = Field(
        default="top",
        title="What the list is",
        description="top: their favourites, above all other items. subset: some items in order, "
        "which says nothing of the others.",
    )


class Predict(Kind[PredictParams]):
    name = "predict"
    title = "Predict for one person"
    summary = "From the start of someone's list, see their group and their likely next choices."
    order = 61
    takes_fit = True
    function = "predict"
    measures = {"log_probability": "Log probability of the list"}
    example = {"choices": ["Tea"]}
    Params = PredictParams

    def check(self, params: PredictParams, job: Job) -> None:
        checked_places(params.choices, tuple(job.fit[1].result["items"]))

    def compute(self, params: PredictParams, job: Job) -> Outcome:
        model = fitted_model(job)
        options = params.model_dump(exclude={"threads"})
        prediction = predict(model, **options, threads=job.threads, progress=job.progress)
        return Outcome(prediction._asdict() | about_fit(job, model))

    def headline(self, result: Result) -> str:
        parts, clusters = [], result["clusters"]
        if clusters:
            number = clusters.index(max(clusters)) + 1
            parts.append(f"in {result['noun']} {number} ({max(clusters):.0%})")
        for item, chance in list(result["next_choices"].items())[:1]:
            parts.append(f"to choose {item} next ({chance:.0%})")
        return f"Most likely {', and '.join(parts)}" if parts else "No item is left to choose"

    def tables(self, outcome: Outcome) -> list[Table]:
        result, noun = outcome.result, outcome.result["noun"]
        chance = Column("Probability" + " (estimate)" * (not result["exact"]), ".1%", bar=True)
        rows = list(result["next_choices"].items())
        if result["new_item"]:
            rows.append(("(an item that nobody has listed)", result["new_item"]))
        rows.sort(key=lambda row: -row[1])
        caption = "The chance that each is their favourite among the items not in their list."
        tables = [Table("next", "Their next choice", [Column("Item"), chance], rows, caption)]
        if result["clusters"]:
            columns = [Column(noun.title(), "d"), chance, SHARE_COLUMN]
            numbers = range(1, len(result["clusters"]) + 1)
            cells = zip(
                numbers, result["clusters"], result["shares"], result["leaders"], strict=True
            )
            ranked = sorted(cells, key=lambda row: -row[1])
            columns.append(Column("Its favourites"))
            caption = SHARE_CAPTION.format(noun=noun)
            tables.append(Table("clusters", f"Their {noun}", columns, ranked, caption))
        return tables

    def context(self, params: PredictParams, outcome: Outcome) -> dict[str, Any]:
        return {"choices": params.choices, "subset": params.lists == "subset"}


kind = Predict()
