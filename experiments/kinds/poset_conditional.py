"""The probability of a poset, given another as evidence."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

from experiments.display import Table
from experiments.kinds.base import Job, Outcome, Result
from experiments.kinds.common.poset_query import (
    EXAMPLE_QUERY,
    PosetKind,
    Relations,
    SolverParams,
    as_poset,
)
from experiments.kinds.poset_probability import answer_context, answer_of, answer_table
from experiments.schemas import Picks
from inference import posets


class _Evidence(BaseModel):
    given: Annotated[Relations, Picks("poset")] = Field(
        title="Evidence", description="The preferences that you already know."
    )


class ConditionalParams(SolverParams, _Evidence):
    """The evidence comes first, so that the question does not decide a default reference."""


class PosetConditional(PosetKind[ConditionalParams]):
    name = "poset-conditional"
    title = "Probability given evidence"
    summary = "If you know some of a person's preferences, how likely are some others?"
    order = 6
    function = "conditional_probability"
    measures = {"log_probability": "Log probability"}
    sweep = {"phi": [0.1, 0.3, 0.5, 0.7, 0.9, 1.0]}
    example = EXAMPLE_QUERY | {"given": [["coffee", "tea"]]}
    Params = ConditionalParams

    def check(self, params: ConditionalParams, job: Job) -> None:
        super().check(params, job)
        super().check(params.model_copy(update={"edges": params.given}), job)

    def compute(self, params: ConditionalParams, job: Job) -> Outcome:
        answer = posets.conditional_probability(params.edges, **params.arguments(job))
        return Outcome({"id": params.id} | answer.as_dict())

    def headline(self, result: Result) -> str:
        return f"Probability {answer_of(result).text}, given the evidence"

    def tables(self, outcome: Outcome) -> list[Table]:
        return [answer_table(outcome.result)]

    def context(self, params: ConditionalParams, outcome: Outcome) -> dict[str, Any]:
        return answer_context(params, outcome) | {"evidence": as_poset(params.given, params)}


kind = PosetConditional()
