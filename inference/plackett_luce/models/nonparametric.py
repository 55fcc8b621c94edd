"""One population that chooses from an open-ended set of items (Caron and Teh, 2012)."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.random import Generator

from inference.checkpoints import Checkpoints
from inference.compiled import clock
from inference.errors import InputError
from inference.plackett_luce.diagnostics import settled
from inference.plackett_luce.draws import Draws
from inference.plackett_luce.fits import Fit, Verdict, summarise
from inference.plackett_luce.kernels.packing import (
    Packed,
    meaning,
    pack_for_fit,
    with_own_orders,
    without_ties,
)
from inference.plackett_luce.models.single import UNSETTLED
from inference.plackett_luce.optimisers.em import near_mode
from inference.plackett_luce.samplers.gamma_process import ProcessChain
from inference.plackett_luce.samplers.recording import (
    item_traces,
    mixtures_of,
    traces_of,
)
from inference.plackett_luce.samplers.running import CHAINS, SWEEPS, Effort, Sampler
from inference.plackett_luce.stepwise import Stepwise, generators
from inference.progress import Progress, silent
from inference.rankings import Rankings

SIGMA_LIMITS = (1e-6, 0.999)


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
            return Verdict(False, UNSETTLED)
        return Verdict(
            True,
            "The chains agree, so the shares and the chance of a new item can be trusted "
            "as a summary of everyone taken together.",
        )


def fit_nonparametric(
    rankings: Rankings,
    *,
    sigma: float | None = None,
    sweeps: int = SWEEPS,
    chains: int = CHAINS,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
    checkpoints: Checkpoints | None = None,
) -> NonparametricFit:
    """Fit a generalised gamma process. `sigma` is learned unless given; 0 is the gamma process."""
    started, effort = clock(), Effort(sweeps, chains, seed, threads, checkpoints)
    if sigma is not None:
        _check_sigma(sigma)
    if meaning(rankings) == "subset":
        raise InputError(
            "The nonparametric model needs lists of favourites, and these rank only the items "
            "that were on offer. Fit the plackett-luce model instead."
        )
    packed = pack_for_fit(rankings, unseen=True)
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


def start_process(packed: Packed, sigma: float | None, rng: Generator) -> Stepwise[ProcessChain]:
    """Return a chain that stands near the weights of a finite model."""
    table = with_own_orders(packed.table)
    weights = yield from near_mode(without_ties(table), packed.width, rng)
    first_sigma = rng.uniform(0.1, 0.6) if sigma is None else float(sigma)
    return ProcessChain(table, rng, weights, first_sigma, sigma is None)


def simulate_prior(
    alpha: float, sigma: float, count: int, length: int, *, seed: int = 0
) -> Rankings:
    """Draw `count` top lists from the prior, exactly. Items are numbered as they first appear."""
    _check_sigma(sigma)
    if not 0 < alpha < math.inf or count < 1 or length < 1:
        raise InputError("Alpha, the number of lists and their length must all be above 0.")
    (rng,) = generators(seed, "prior", 1)
    # All in logarithms: with a small alpha, each new item is astronomically slower than the last.
    log_weights, clock_at, lists = np.empty(0), 0.0, []
    for _ in range(count):
        known = np.log(rng.standard_exponential(len(log_weights))) - log_weights
        arrivals = np.cumsum(rng.standard_exponential(length)) / alpha
        growth = np.log1p(sigma * arrivals * math.exp(-sigma * clock_at)) / (sigma or 1)
        growth = growth if sigma else arrivals
        finishes = np.concatenate([known, clock_at + growth + np.log(-np.expm1(-growth))])
        winners = np.argsort(finishes, kind="stable")[:length]
        new = int((winners >= len(known)).sum())
        fresh = np.log(np.maximum(rng.standard_gamma(1 - sigma, new), 1e-300))
        log_weights = np.append(log_weights, fresh - clock_at - growth[:new])
        clock_at = float(np.logaddexp(clock_at, finishes[winners[-1]]))
        lists.append(winners)
    items = tuple(f"Item {k + 1}" for k in range(len(log_weights)))
    picks, starts = np.concatenate(lists).astype(np.int32), np.arange(count + 1) * length
    tied, counts = np.zeros(len(picks), np.bool_), np.ones(count, np.int64)
    return Rankings(items, starts, picks, tied, counts, "open")


def _check_sigma(sigma: float) -> None:
    if not (sigma == 0 or SIGMA_LIMITS[0] <= sigma <= SIGMA_LIMITS[1]):
        raise InputError(f"Sigma must be 0, or from 0.000001 to 0.999, not {sigma}.")
