"""What the kinds that put a question to a finished fit share."""

from typing import Any

import numpy as np

from experiments.kinds.base import Job, Outcome, Result
from experiments.kinds.fitting import stored_draws
from inference import Draws, MallowsModel
from inference.questions.models import Model, WeightsModel, reported_clusters


def fitted_model(job: Job) -> Model:
    """Rebuild the model of the fit that a job asks about."""
    outcome = job.fit[1]
    result, clusters = outcome.result, outcome.result.get("clusters")
    predictive = stored_draws(outcome, "predictive")
    if predictive is None:
        return _mallows(outcome)
    has_estimate = "estimate_facts" in outcome.arrays
    posterior = stored_draws(outcome, "posterior") if has_estimate else predictive
    if not clusters:
        return WeightsModel(predictive, posterior)
    shares, unseen = (_column(result, name) for name in ("share", "unseen_mass"))
    reported = reported_clusters(predictive, shares, outcome.arrays["weights"], unseen)
    names = [name for name in outcome.arrays if name.startswith("clusters_")]
    own = {name.removeprefix("clusters_"): outcome.arrays[name] for name in names}
    return WeightsModel(
        predictive, posterior, reported, Draws.from_arrays(own) if own else posterior
    )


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
