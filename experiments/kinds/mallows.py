"""Learning a consensus ranking, or several, as a kind of run."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from experiments.display import Chart, Table
from experiments.kinds.base import BaseParams, Job, Kind, Outcome, Product, Result, Shape
from experiments.kinds.common import mallows_display
from experiments.schemas import Advanced
from inference.errors import TooBigError
from inference.mallows import MallowsFit, fit_mallows, mallows_forecast
from inference.mallows.fit import MOST_CLUSTERS, MOST_STARTS, closed_set
from inference.mallows.model import matched
from inference.mallows.people import head_counts
from inference.progress import portion
from inference.rankings import Rankings

_WORTH_A_WARNING = 60.0
_PLAIN_FIELDS = (
    *("log_likelihood", "exact", "stderr", "estimated", "search", "starts", "agreeing_starts"),
    *("judges", "cyclic_judges", "lists", "items", "seconds"),
)


class MallowsParams(BaseParams):
    clusters: int = Field(
        default=1,
        ge=1,
        le=MOST_CLUSTERS,
        title="Number of clusters",
        description="Each has a consensus ranking of its own. “Compare models” helps to choose.",
    )
    starts: Annotated[int | None, Advanced()] = Field(
        default=None,
        ge=1,
        le=MOST_STARTS,
        description="How many times a local search starts afresh. By default, quick fits get more.",
    )
    thorough: Annotated[bool, Advanced()] = Field(
        default=False,
        title="Thorough search",
        description="Search with the true likelihood even where that takes hours or days.",
    )


def long_wait(seconds: float) -> str:
    """Return a time in words, or nothing if it is too short to mention."""
    if seconds < _WORTH_A_WARNING:
        return ""
    for unit, size, below in (("minute", 60, 3000), ("hour", 3600, 48 * 3600)):
        if seconds < below:
            return f"about {seconds / size:.0f} {unit}{'s' * (round(seconds / size) > 1)}"
    return f"about {seconds / 86_400:,.0f} days"


class Mallows(Kind[MallowsParams]):
    name = "mallows"
    title = "Find the consensus"
    summary = "Find the ranking that people agree on most, and how far they stray (Mallows)."
    order = 35
    takes_dataset = True
    function = "fit_mallows"
    measures = {"log_likelihood": "Log-likelihood", "phi": "Phi of the largest cluster"}
    sweep = {"clusters": [1, 2, 3, 4]}
    example = {"clusters": 2}
    Params = MallowsParams

    def compute(self, params: MallowsParams, job: Job) -> Outcome:
        rankings = closed_set(job.rankings)
        if job.test:  # refuse lists that cannot be scored now, and not after a long fit
            known = matched(job.test, rankings.items, "top")
            replace(known, lists=job.test.lists or rankings.lists).require_lists()
        options = params.model_dump()
        options |= {"threads": job.threads, "memory_limit": job.memory_limit}
        fit = fit_mallows(job.rankings, **options, progress=portion(job.progress, 0, 0.95))
        result = _describe(fit) | {"attributes": dict(rankings.attributes)}
        if job.test:
            result |= _test_score(fit, matched(job.test, fit.items, fit.lists), job)
        arrays = {f"place_{name}": array for name, array in fit.firmness._asdict().items()}
        return Outcome(result, arrays | {"orders": fit.orders, "certainties": fit.certainty})

    def suits(self, data: Shape) -> bool:
        return data.lists != "open"

    def headline(self, result: Result) -> str:
        first, *others = result["clusters"]
        if others:
            shares = f"from {first['share']:.0%} to {others[-1]['share']:.0%}"
            return f"{len(others) + 1} clusters, {shares} of the people"
        return f"{mallows_display.leaders(first['reference'], 3)}, with phi {first['phi']:.3f}"

    def forecast(self, params: MallowsParams, job: Job) -> str:
        plan = mallows_forecast(job.rankings, **params.model_dump(exclude={"seed", "threads"}))
        wait = long_wait(plan.seconds)
        if plan.by_pairs:
            return (
                f"This fit will take {wait or 'under a minute'}. Each person's preferences leave "
                "so much open that the search will use only the pairs within them; a thorough "
                "search would take far longer. “Rank the items” fits such data in seconds."
            )
        return wait and f"This fit will take {wait}. “Rank the items” is much quicker."

    def tables(self, outcome: Outcome) -> list[Table]:
        return mallows_display.tables(outcome)

    def charts(self, outcome: Outcome) -> list[Chart]:
        return mallows_display.charts(outcome)

    def products(self, outcome: Outcome) -> list[Product]:
        references = [cluster["reference"] for cluster in outcome.result["clusters"]]
        if len(references) == 1:
            return [Product("Consensus", references[0].copy, "Save the ranking to the library")]
        return [
            Product(f"Cluster {number}", reference.copy, f"Save ranking {number}")
            for number, reference in enumerate(references, start=1)
        ]

    def context(self, params: MallowsParams, outcome: Outcome) -> dict[str, Any]:
        return {"notes": mallows_display.notes(outcome.result)}


def _test_score(fit: MallowsFit, test: Rankings, job: Job) -> Result:
    try:
        scoring = portion(job.progress, 0.95, 1)
        logs, errors = fit.scores(test, threads=job.threads, progress=scoring)
    except TooBigError:  # the fit is still worth having
        return {"test_log_likelihood": None, "test_exact": False}
    score = float(np.average(logs, weights=head_counts(test)))
    return {"test_log_likelihood": score, "test_exact": not errors.any()}


def _describe(fit: MallowsFit) -> Result:
    columns = (fit.shares.tolist(), fit.phis.tolist(), fit.phi_intervals.tolist(), fit.references)
    keys = ("share", "phi", "phi_interval", "reference")
    clusters = [dict(zip(keys, values, strict=True)) for values in zip(*columns, strict=True)]
    return {name: getattr(fit, name) for name in _PLAIN_FIELDS} | {
        "clusters": clusters,
        "phi": clusters[0]["phi"],
        "people": len(fit.assignments),
        "trusted": fit.verdict.trusted,
        "verdict": fit.verdict.sentence,
        **({"assignments": fit.assignments} if len(clusters) > 1 else {}),
    }


kind = Mallows()
