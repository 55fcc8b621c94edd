"""One Plackett-Luce model for everyone: maximum likelihood, and the posterior."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from inference.arrays import Floats
from inference.checkpoints import Checkpoints
from inference.clock import clock
from inference.packing import pack_for_fit
from inference.phrases import Verdict
from inference.plackett_luce.diagnostics import settled
from inference.plackett_luce.draws import Draws
from inference.plackett_luce.fits import AS_A_SUMMARY, TOO_VAGUE, UNSETTLED, Fit, summarise
from inference.plackett_luce.kernels.likelihood import log_likelihood
from inference.plackett_luce.optimisers.newton import Maximum, maximise
from inference.plackett_luce.optimisers.runaways import Runaways, find_runaways
from inference.plackett_luce.samplers.finite import FiniteChain, start_single
from inference.plackett_luce.samplers.memory import check_memory
from inference.plackett_luce.samplers.recording import (
    item_traces,
    mixtures_of,
    traces_of,
)
from inference.plackett_luce.samplers.running import CHAINS, SWEEPS, Effort, Sampler
from inference.progress import Progress, portion, silent
from inference.rankings import Rankings
from inference.stepwise import run_side_by_side

_ONE = np.ones(1)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PlackettLuceFit(Fit):
    """`weights` are the maximum-likelihood shares or, if `runaways` is set, posterior means."""

    log_likelihood: float
    """At `weights`."""
    stderr: Floats
    """Of the log of each share; a posterior standard deviation if there is no maximum."""
    covariance: Floats | None
    """Of the log shares at the maximum. Above 3,000 items it is None, and `stderr` is sampled."""
    runaways: Runaways | None
    """The items that keep a finite maximum from existing."""
    converged: bool

    def stderr_against(self, item: str) -> Floats:
        """Return the standard error of each log weight, measured from that of one item."""
        index = self.items.index(item)
        if self.covariance is not None:
            variances = self.stderr**2 + self.stderr[index] ** 2 - 2 * self.covariance[index]
        elif self.posterior:
            logs = np.log(self.posterior.weights)
            variances = (logs - logs[:, [index]]).var(axis=0)
        else:
            variances = self.stderr**2 + self.stderr[index] ** 2
        variances[index] = 0
        return np.asarray(np.sqrt(np.maximum(variances, 0)))

    @property
    def verdict(self) -> Verdict:
        if not settled(self.diagnostics):
            return UNSETTLED
        if self.runaways:
            return Verdict(
                False,
                f"No finite maximum-likelihood fit exists ({self.runaways}), so these are "
                "Bayesian estimates, which for those items lean on the prior: read the intervals.",
            )
        if not self.converged:
            return Verdict(False, "The search for the maximum did not end: ask for the posterior.")
        if self.vague:
            return TOO_VAGUE
        return Verdict(
            True,
            "The fit reached its unique maximum, so the shares, within their intervals, can be "
            f"trusted {AS_A_SUMMARY}",
        )


def fit_plackett_luce(
    rankings: Rankings,
    *,
    posterior: bool = False,
    sweeps: int = SWEEPS,
    chains: int = CHAINS,
    seed: int = 0,
    threads: int | None = None,
    memory_limit: int | None = None,
    progress: Progress = silent,
    checkpoints: Checkpoints | None = None,
) -> PlackettLuceFit:
    """Fit one weight for each item, by maximum likelihood.

    With `posterior`, also sample the posterior under a uniform prior on the shares. When no finite
    maximum exists that is always done, and the weights are its means.
    """
    started = clock()
    packed = pack_for_fit(rankings)
    effort = Effort(sweeps, chains, seed, packed.useful_threads(threads), checkpoints)
    runaways = find_runaways(packed)
    draws, traces = None, {}
    if posterior or runaways:
        check_memory(packed, chains, memory_limit, clustered=False)
        sampler = Sampler(FiniteChain, packed.table, partial(start_single, packed), 50)
        _, records = sampler.run(effort, portion(progress, 0, 0.9))
        draws = Draws.of(packed.items, packed.lists, mixtures_of(records))
        traces = traces_of(records) | item_traces(draws, chains)
        progress = portion(progress, 0.9, 1)
    if runaways and draws:
        weights, lower, upper = summarise(draws.weights)
        score = log_likelihood(packed.table, _ONE, weights[None])
        stderr = np.log(draws.weights).std(axis=0)
        best = Maximum(weights, score, stderr, None, True)
        predictive = draws
    else:
        (best,) = run_side_by_side(
            [maximise(packed.table, packed.width)], 1, progress, "Maximising"
        )
        lower, upper = _wald_interval(best.weights, best.stderr)
        predictive = Draws.of(packed.items, packed.lists, [(_ONE, best.weights[None])])
    return PlackettLuceFit(
        **best._asdict(),
        predictive=predictive,
        posterior=draws,
        traces=traces,
        lower=lower,
        upper=upper,
        runaways=runaways,
        seconds=clock() - started,
    )


def _wald_interval(shares: Floats, stderr: Floats) -> tuple[Floats, Floats]:
    """Return a 95% interval that is symmetric in the log odds, and so stays inside 0 to 1."""
    rest = np.maximum(1 - shares, 1e-16)
    factor = np.exp(np.minimum(1.959964 * stderr / rest, 200))
    return shares / (shares + rest * factor), shares / (shares + rest / factor)
