"""What the kinds that put a question to a finished fit share."""

from typing import Any

import numpy as np

from experiments.display import Column
from experiments.kinds.base import Job, Outcome, Result
from experiments.kinds.common.fitting import stored_draws
from inference import MallowsModel
from inference.questions.models import Model, WeightsModel, reported_clusters

SHARE_COLUMN = Column("Estimated share", ".1%", "Of the whole population")
SHARE_CAPTION = (
    "An estimated share counts each person partly in every {noun} that they may belong to. "
    "A size counts them wholly in their most probable one, so the two can differ."
)


def fitted_model(job: Job) -> Model:
    """Rebuild the model of the fit that a job asks about."""
    outcome = job.fit[1]
    posterior = stored_draws(outcome, "posterior")
    predictive = stored_draws(outcome, "estimate") or posterior
    if predictive is None:
        return _mallows(outcome)
    if not outcome.result.get("clusters"):
        return WeightsModel(predictive, posterior)
    shares, unseen = (_column(outcome.result, name) for name in ("share", "unseen_mass"))
    reported = reported_clusters(predictive, shares, outcome.arrays["weights"], unseen)
    cluster_draws = stored_draws(outcome, "clusters") or posterior
    return WeightsModel(predictive, posterior, reported, cluster_draws)


def _mallows(outcome: Outcome) -> MallowsModel:
    result = outcome.result
    return MallowsModel(
        items=tuple(result["items"]),
        lists=result["lists"],
        shares=_column(result, "share"),
        phis=_column(result, "phi"),
        orders=outcome.arrays["orders"],
    )


def _column(result: Result, name: str) -> Any:
    return np.array([cluster[name] for cluster in result["clusters"]], np.float64)


def about_fit(job: Job, model: Model) -> Result:
    """Return what an answer's page says of the fit, which may be deleted later."""
    kind, outcome = job.fit
    noun = "group" if kind.name == "groups" else "cluster"
    return {
        "model": kind.name,
        "noun": noun,
        "leaders": _leaders(model),
        "caution": "" if outcome.result["trusted"] else outcome.result["verdict"],
    }


def _leaders(model: Model) -> list[str]:
    if isinstance(model, MallowsModel):
        orders = model.orders
    elif model.clusters:
        orders = np.argsort(-model.clusters.weights[:, : len(model.items)], axis=1, kind="stable")
    else:
        return []
    return [", ".join(model.items[item] for item in order[:3]) for order in orders]
