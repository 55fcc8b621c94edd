"""The probability that a random ranking keeps a poset."""

from dataclasses import fields
from typing import Any

from experiments.display import Column, Table
from experiments.kinds.base import Job, Outcome, Result
from experiments.kinds.common.poset_query import (
    EXAMPLE_QUERY,
    PosetKind,
    SolverParams,
    as_poset,
    describe_model,
)
from inference import posets

_FORECAST_PATIENCE = 0.4
_CLASSES = {
    "series-parallel": "series-parallel",
    "polytree": "a polytree",
    "general": "neither series-parallel nor a polytree",
}


def answer_of(result: Result) -> posets.PosetProbability:
    """Return a stored result as the library's record."""
    names = (field.name for field in fields(posets.PosetProbability))
    return posets.PosetProbability(**{name: result[name] for name in names if name in result})


def answer_table(result: Result) -> Table:
    answer = answer_of(result)
    rows: list[tuple[str, Any]] = [
        ("Probability", answer.text),
        ("Natural log", "-infinity" if answer.log_probability is None else answer.log_probability),
    ]
    if not answer.exact:
        rows.append(("Standard error of the log", answer.stderr))
    if answer.linear_extensions:
        rows.append(("Linear extensions", answer.linear_extensions_text))
    rows += [("Cover width", answer.cover_width), ("Method", answer.method)]
    return Table("answer", "Answer", [Column("Quantity"), Column("Value", ".12g")], rows)


def answer_context(params: SolverParams, outcome: Outcome) -> dict[str, Any]:
    answer = answer_of(outcome.result)
    return {
        "answer": answer,
        "probability": posets.format_log(answer.log_probability, 6 if answer.exact else 4),
        "model": describe_model(params),
        "poset": as_poset(params.edges, params),
    }


def _about(seconds: float) -> str:
    if seconds < 1:
        return "under a second"
    return f"about {seconds:.0f} s" if seconds < 120 else f"about {seconds / 60:,.0f} minutes"


class PosetProbability(PosetKind[SolverParams]):
    name = "poset-probability"
    title = "Poset probability"
    summary = "How likely is a ranking to keep a set of preferences, such as a > b and a > c?"
    order = 5
    function = "poset_probability"
    measures = {"log_probability": "Log probability", "cover_width": "Cover width"}
    sweep = {"phi": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]}
    example = EXAMPLE_QUERY
    Params = SolverParams

    def compute(self, params: SolverParams, job: Job) -> Outcome:
        answer = posets.poset_probability(params.edges, **params.arguments(job))
        return Outcome({"id": params.id} | answer.as_dict())

    def headline(self, result: Result) -> str:
        return f"Probability {answer_of(result).text}"

    def forecast(self, params: SolverParams, job: Job) -> str:
        arguments = params.arguments(job)
        del arguments["seed"], arguments["progress"]
        plan = posets.poset_forecast(params.edges, **arguments, patience=_FORECAST_PATIENCE)
        shape = f"The poset is {_CLASSES[plan.poset_class]}, with cover width {plan.cover_width}."
        if not plan.settled:
            return f"{shape} It is a hard one, and may take the whole time limit."
        answer = f"an exact answer (method: {plan.method})" if plan.exact else "an estimate"
        memory = f", with about {plan.memory / 1e6:,.0f} MB of memory" if plan.memory > 5e7 else ""
        return f"{shape} Expect {answer} in {_about(plan.seconds)}{memory}."

    def tables(self, outcome: Outcome) -> list[Table]:
        return [answer_table(outcome.result)]

    def context(self, params: SolverParams, outcome: Outcome) -> dict[str, Any]:
        return answer_context(params, outcome)


kind = PosetProbability()
