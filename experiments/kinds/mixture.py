"""The Dirichlet-process mixture as a kind of run."""

from functools import partial
from typing import Annotated, Any

from pydantic import Field

from experiments.display import Chart, Table
from experiments.kinds.base import Outcome, Result, Shape
from experiments.kinds.common.cluster_display import ClusterView, describe_clusters
from experiments.kinds.common.fitting import Arrays, FitKind, SamplerParams, prefixed
from experiments.schemas import Advanced
from inference.plackett_luce import MixtureFit
from inference.plackett_luce.fits import SMALL_CLUSTER
from inference.rankings import Rankings

_view = partial(ClusterView, noun="cluster", rival="chain")


class MixtureParams(SamplerParams):
    hold_out: Annotated[bool, Advanced()] = Field(
        default=True,
        title="Check on held-out lists",
        description="Also fit four fifths of the lists, briefly, and score that on the rest.",
    )


class Mixture(FitKind[MixtureParams, MixtureFit]):
    name = "mixture"
    title = "Mixture of clusters"
    summary = (
        "Model every shade of preference, with as many clusters as the lists call for "
        "(a Dirichlet-process mixture). It predicts best."
    )
    order = 30
    function = "fit_mixture"
    measures = {
        "held_out_score": "Held-out score",
        "large_clusters": "Clusters of 1% or more",
        "agreement": "Agreement between chains",
    }
    sweep = {"seed": [0, 1, 2]}
    example = {"sweeps": 100}
    Params = MixtureParams

    def allows_new_items(self, rankings: Rankings) -> bool:
        return rankings.lists == "open"

    def describe(self, fit: MixtureFit) -> tuple[Result, Arrays]:
        result, arrays = describe_clusters(fit)
        result["large_clusters"] = int((fit.sizes >= SMALL_CLUSTER * len(fit.assignments)).sum())
        if fit.predictive.has_unseen:
            result |= {name: float(fit.traces[name].mean()) for name in ("unseen_mass", "alpha")}
        return result, arrays | {"partition": fit.partition} | prefixed(
            "clusters", fit.cluster_draws
        )

    def suits(self, data: Shape) -> bool:
        return not data.pairs

    def headline(self, result: Result) -> str:
        count, large = result["cluster_count"], result["large_clusters"]
        text = f"{count:,} cluster{'s' * (count != 1)}"
        return text if count == large else f"{text}, {large} with 1% of the lists or more"

    def tables(self, outcome: Outcome) -> list[Table]:
        result = outcome.result
        facts = {
            "Clusters of 1% or more": f"{result['large_clusters']} of {result['cluster_count']:,}"
        }
        if "unseen_mass" in result:
            facts["Chance of a new item"] = f"{100 * result['unseen_mass']:.2g}%"
        return _view(outcome).tables(facts)

    def charts(self, outcome: Outcome) -> list[Chart]:
        return _view(outcome).charts()

    def context(self, params: MixtureParams, outcome: Outcome) -> dict[str, Any]:
        return _view(outcome).context()


kind = Mixture()
