"""Drawing a new dataset from a fit, as a kind of run."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import Field

from experiments.display import Column, LazyRows, Table
from experiments.kinds.base import BaseParams, Job, Kind, Outcome, Product, Result
from experiments.kinds.common.questioning import about_fit, fitted_model
from inference import Rankings, simulate
from inference.questions.models import ListKind
from inference.questions.simulation import MOST_PICKS, checked_length


class SimulateParams(BaseParams):
    count: int = Field(default=1000, ge=1, le=MOST_PICKS, title="Number of lists")
    length: int | None = Field(
        default=None,
        ge=1,
        title="Items in each list",
        description="By default every item, or ten from an open-ended set.",
    )
    lists: ListKind = Field(
        default="top",
        title="What a shorter list is",
        description="top: the person's favourites. subset: items chosen at random, in their order.",
    )


class Simulate(Kind[SimulateParams]):
    name = "simulate"
    title = "Simulate a dataset"
    summary = "Draw new people's lists from a fitted model, to save or download."
    order = 62
    takes_fit = True
    function = "simulate"
    example = {"count": 20}
    Params = SimulateParams

    def check(self, params: SimulateParams, job: Job) -> None:
        checked_length(fitted_model(job), params.count, params.length, params.lists)

    def compute(self, params: SimulateParams, job: Job) -> Outcome:
        model, options = fitted_model(job), params.model_dump(exclude={"threads"})
        rankings, clusters = simulate(model, **options, progress=job.progress)
        result = {
            "rankings": rankings.total,
            "length": int(rankings.lengths.max()),
            "lists": rankings.lists,
            "first_choices": rankings.first_choices(),
        }
        arrays = rankings.to_arrays() | {"clusters": clusters}
        return Outcome(result | about_fit(job, model), arrays)

    def headline(self, result: Result) -> str:
        lists, items = result["rankings"], result["length"]
        return f"{lists:,} list{'s' * (lists > 1)} of {items:,} item{'s' * (items > 1)}"

    def tables(self, outcome: Outcome) -> list[Table]:
        result, clustered = outcome.result, len(outcome.result["leaders"]) > 1

        def source() -> Callable[[int], list[Any]]:
            rankings, clusters = Rankings.from_arrays(outcome.arrays), outcome.arrays["clusters"]

            def row(at: int) -> list[Any]:
                ranking = " > ".join(place[0] for place in rankings.row(at))
                return [at + 1, *[int(clusters[at]) + 1] * clustered, ranking]

            return row

        columns = [Column("List", "d"), *[Column(result["noun"].title(), "d")] * clustered]
        firsts = [[item, n, n / result["rankings"]] for item, n in result["first_choices"].items()]
        counted = [Column("Item"), Column("Lists", ",d"), Column("Share", ".1%", bar=True)]
        rows = LazyRows(result["rankings"], source)
        return [
            Table("first-choices", "First choices", counted, firsts),
            Table("lists", "The lists", [*columns, Column("Ranking")], rows, folded=True),
        ]

    def products(self, outcome: Outcome) -> list[Product]:
        make = partial(Rankings.from_arrays, outcome.arrays)
        return [Product("Simulated", make, "Save as a dataset")]


kind = Simulate()
