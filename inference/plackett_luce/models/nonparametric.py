"""One population that chooses from an open-ended set of items (Caron and Teh, 2012)."""

from dataclasses import dataclass
from functools import partial

from inference.checkpoints import Checkpoints
from inference.clock import clock
from inference.errors import InputError
from inference.packing import pack_for_fit
from inference.phrases import Verdict
from inference.plackett_luce.diagnostics import settled
from inference.plackett_luce.draws import Draws
from inference.plackett_luce.fits import AS_A_SUMMARY, TOO_VAGUE, UNSETTLED, Fit, summarise
from inference.plackett_luce.samplers.gamma_process import ProcessChain, check_sigma, start_process
from inference.plackett_luce.samplers.memory import check_memory
from inference.plackett_luce.samplers.recording import (
    item_traces,
    mixtures_of,
    traces_of,
)
from inference.plackett_luce.samplers.running import CHAINS, SWEEPS, Effort, Sampler
from inference.progress import Progress, silent
from inference.rankings import Rankings, meaning


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NonparametricFit(Fit):
    """Posterior means. The traces of the same names hold the draws."""

    unseen_mass: float
    """The chance that the next person's first choice is an item never seen."""
    alpha: float
    """How many items there are to find."""
    sigma: float
    """How heavy the tail of rare items is: 0 is the gamma process, and near 1 is a power law."""

    @property
    def verdict(self) -> Verdict:
        if not settled(self.diagnostics):
            return UNSETTLED
        if self.vague:
            return TOO_VAGUE
        return Verdict(
            True,
            "The chains agree, so the shares and the chance of a new item can be trusted "
            + AS_A_SUMMARY,
        )

    def _findings(self) -> list[str]:
        process = f"alpha {self.alpha:.3g}, sigma {self.sigma:.2g}"
        return [*super()._findings(), f"Chance of a new item: {self.unseen_mass:.2g} ({process})"]


def fit_nonparametric(
    rankings: Rankings,
    *,
    sigma: float | None = None,
    sweeps: int = SWEEPS,
    chains: int = CHAINS,
    seed: int = 0,
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: Progress = silent,
    checkpoints: Checkpoints | None = None,
) -> NonparametricFit:
    """Fit a generalised gamma process. `sigma` is learned unless given; 0 is the gamma process."""
    started = clock()
    if sigma is not None:
        check_sigma(sigma)
    if meaning(rankings) == "subset":
        raise InputError(
            "The nonparametric model needs lists of favourites, and these rank only the items "
            "that were on offer. Fit the plackett-luce model instead."
        )
    packed = pack_for_fit(rankings, unseen=True)
    effort = Effort(sweeps, chains, seed, packed.useful_threads(threads), checkpoints)
    check_memory(packed, chains, memory_limit, clustered=False)
    sampler = Sampler(ProcessChain, packed.table, partial(start_process, packed, sigma), 50)
    _, records = sampler.run(effort, progress)
    draws = Draws.of(packed.items, packed.lists, mixtures_of(records))
    traces = traces_of(records) | item_traces(draws, chains)
    weights, lower, upper = summarise(draws.weights)
    return NonparametricFit(
        predictive=draws,
        posterior=draws,
        traces=traces,
        weights=weights[:-1],
        lower=lower[:-1],
        upper=upper[:-1],
        unseen_mass=float(weights[-1]),
        alpha=float(traces["alpha"].mean()),
        sigma=float(traces["sigma"].mean()) if sigma is None else sigma,
        seconds=clock() - started,
    )
