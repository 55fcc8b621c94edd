"""Finding a few groups, by a finite mixture, as a kind of run."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from experiments.display import Chart, Formatted, Table, whole_ticks
from experiments.kinds.base import BaseParams, Outcome, Result, Shape
from experiments.kinds.common.cluster_display import ClusterView, describe_clusters
from experiments.kinds.common.fitting import Arrays, FitKind
from experiments.schemas import Advanced
from inference.plackett_luce import GroupsFit
from inference.plackett_luce.models.groups import MOST_GROUPS, MOST_RESTARTS, RESTARTS

_view = partial(ClusterView, noun="group", rival="restart")


class GroupsParams(BaseParams):
    clusters: int | None = Field(
        default=None,
        ge=1,
        le=MOST_GROUPS,
        title="Number of groups",
        description="Leave it out, and the number is chosen for you.",
    )
    restarts: Annotated[int, Advanced()] = Field(
        default=RESTARTS,
        ge=2,
        le=MOST_RESTARTS,
        description="How many times each fit starts afresh. More find the best one more surely.",
    )


class Groups(FitKind[GroupsParams, GroupsFit]):
    name = "groups"
    title = "Find groups"
    summary = "Split people into a few groups that rank alike, and see what each group prefers."
    order = 20
    function = "fit_groups"
    measures = {
        "held_out_score": "Held-out score",
        "log_likelihood": "Log-likelihood",
        "agreement": "Agreement between restarts",
        "cluster_count": "Groups",
    }
    sweep = {"clusters": [1, 2, 3, 4, 5, 6]}
    example = {"seed": 4}
    Params = GroupsParams

    def describe(self, fit: GroupsFit) -> tuple[Result, Arrays]:
        result, arrays = describe_clusters(fit)
        candidates = [
            each._asdict() | {"held_out": each.held_out.score, "agreed": each.agreed}
            for each in fit.candidates
        ]
        choice = {"chosen": fit.chosen, "candidates": candidates}
        return result | {"log_likelihood": fit.log_likelihood} | choice, arrays

    def suits(self, data: Shape) -> bool:
        return not data.pairs and data.lists != "open"

    def headline(self, result: Result) -> str:
        sizes = [cluster["size"] / result["rankings"] for cluster in result["clusters"]]
        if len(sizes) == 1:
            return "One group"
        return f"{len(sizes)} groups, from {sizes[0]:.0%} to {sizes[-1]:.0%} of the lists"

    def tables(self, outcome: Outcome) -> list[Table]:
        result = outcome.result
        facts = {
            "Groups": str(result["cluster_count"]),
            "Log-likelihood": Formatted(result["log_likelihood"], ",.2f"),
        }
        return _view(outcome).tables(facts)

    def charts(self, outcome: Outcome) -> list[Chart]:
        chosen = outcome.result["chosen"] and outcome.result["candidates"]
        return ([_choice_chart(outcome.result)] if chosen else []) + _view(outcome).charts()

    def context(self, params: GroupsParams, outcome: Outcome) -> dict[str, Any]:
        return _view(outcome).context()


def _choice_chart(result: Result) -> Chart:
    def points(name: str, keep: Callable[[Result], bool], **marker: Any) -> dict[str, Any]:
        kept = list(filter(keep, result["candidates"]))
        return {
            "name": name,
            "mode": "markers",
            "x": [each["clusters"] for each in kept],
            "y": [each["held_out"] for each in kept],
            "customdata": [each["agreement"] for each in kept],
            "marker": {"size": 10, **marker},
            "hovertemplate": "%{x} groups: %{y:.3f}, agreement %{customdata:.2f}<extra></extra>",
        }

    count, ring = result["cluster_count"], {"symbol": "circle-open", "line": {"width": 2}}
    data = [
        points("Restarts agree", lambda each: each["agreed"]),
        points("They do not", lambda each: not each["agreed"], symbol="x"),
        points("Chosen", lambda each: each["clusters"] == count, size=22, **ring),
    ]
    tried = [each["clusters"] for each in result["candidates"]]
    layout = {
        "xaxis": {"title": {"text": "Number of groups"}, **whole_ticks(tried)},
        "yaxis": {"title": {"text": "Held-out score"}},
    }
    caption = (
        "Among the numbers on which restarts agree, both here and on all the lists, "
        "the choice is the smallest that scores about as well as the best."
    )
    return Chart("choice", "How the number was chosen", data, layout, caption)


kind = Groups()
