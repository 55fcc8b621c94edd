"""What the kinds that fit a Plackett-Luce model share: their settings and their stored result."""

from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

import inference
from experiments.kinds.base import BaseParams, Job, Kind, Outcome, Result
from experiments.schemas import Advanced
from inference.arrays import Floats
from inference.plackett_luce import Draws
from inference.plackett_luce.fits import Fit
from inference.plackett_luce.samplers.running import CHAINS, FEWEST_SWEEPS, MOST_CHAINS, SWEEPS
from inference.progress import portion
from inference.rankings import Rankings

Arrays = dict[str, NDArray[Any]]


class SamplerParams(BaseParams):
    sweeps: Annotated[int, Advanced()] = Field(
        default=SWEEPS,
        ge=FEWEST_SWEEPS,
        le=10**7,
        description="How long each chain runs. Raise it if the result says that they disagree.",
    )
    chains: Annotated[int, Advanced()] = Field(
        default=CHAINS,
        ge=2,
        le=MOST_CHAINS,
        description="Independent runs of the sampler, which check one another.",
    )


class FitKind[P: BaseParams, F: Fit](Kind[P]):
    """A kind whose parameters are the keywords of its `function`, which returns a `Fit`."""

    takes_dataset = True

    @abstractmethod
    def describe(self, fit: F) -> tuple[Result, Arrays]:
        """Return what is particular to this model."""

    def allows_new_items(self, rankings: Rankings) -> bool:
        """Whether the model can score an item that it was not fitted to."""
        return False

    def compute(self, params: P, job: Job) -> Outcome:
        rankings = job.rankings
        if job.test:
            self._check_test(rankings, job.test)
        options = params.model_dump() | {"threads": job.threads, "memory_limit": job.memory_limit}
        if isinstance(params, SamplerParams):
            options["checkpoints"] = job.checkpoints
        fitting = portion(job.progress, 0, 0.98)
        fit: F = getattr(inference, self.function)(rankings, **options, progress=fitting)
        job.progress(0.98, "Summarising")
        result, arrays = self.describe(fit)
        if job.test:
            scoring = portion(job.progress, 0.98, 1)
            result["test_log_likelihood"] = fit.mean_score(job.test, progress=scoring)
        result |= {
            "trusted": fit.verdict.trusted,
            "verdict": fit.verdict.sentence,
            "diagnostics": {name: each._asdict() for name, each in fit.diagnostics.items()},
            "lists": fit.lists,
            "rankings": rankings.total,
            "items": list(fit.items),
            "attributes": _attributes(rankings, fit.items),
            "seconds": fit.seconds,
        }
        arrays |= {"weights": fit.weights, "lower": fit.lower, "upper": fit.upper}
        arrays |= {f"trace_{name}": trace for name, trace in fit.traces.items()}
        if fit.posterior:
            arrays |= prefixed("posterior", fit.posterior)
        if fit.predictive is not fit.posterior:
            arrays |= prefixed("estimate", fit.predictive)
        return Outcome(result, arrays)

    def _check_test(self, rankings: Rankings, test: Rankings) -> None:
        """Refuse lists that cannot be scored now, and not after a long fit."""
        if rankings.lists is None:
            replace(test, items=rankings.items).require_lists()
        width = len(rankings.items) + self.allows_new_items(rankings)
        flat = Draws.of(
            rankings.items, rankings.lists or "top", [(np.ones(1), np.ones((1, width)))]
        )
        flat.score(test)


def stored_draws(outcome: Outcome, prefix: str) -> Draws | None:
    """Rebuild the draws that were `prefixed`, if the fit has them."""
    names = [name for name in outcome.arrays if name.startswith(f"{prefix}_")]
    arrays = {name.removeprefix(f"{prefix}_"): outcome.arrays[name] for name in names}
    return Draws.from_arrays(arrays) if arrays else None


def by_label(items: tuple[str, ...], values: Floats, most: int | None = None) -> dict[str, float]:
    """Map labels to values in the items' order, or only the `most` largest in falling order."""
    if most is None or most >= len(items):
        return dict(zip(items, values.tolist(), strict=True))
    return {items[item]: float(values[item]) for item in np.argsort(-values)[:most]}


def prefixed(prefix: str, draws: Draws) -> Arrays:
    """Return draws as arrays of an outcome."""
    return {f"{prefix}_{name}": array for name, array in draws.to_arrays().items()}


def _attributes(rankings: Rankings, items: tuple[str, ...]) -> dict[str, list[str]]:
    numbers = {label: number for number, label in enumerate(rankings.items)}
    return {
        heading: [texts[numbers[label]] for label in items]
        for heading, texts in rankings.attributes.items()
    }
