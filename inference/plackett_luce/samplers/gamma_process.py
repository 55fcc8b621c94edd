"""The sampler for one population whose weights are a gamma or generalised gamma process.

The Levy intensity is alpha w ** (-1 - sigma) exp(-w) / Gamma(1 - sigma). Only the total of the
unseen items' weights is kept, in the last column.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Indices
from inference.plackett_luce.draws import Components
from inference.plackett_luce.kernels.likelihood import log_likelihoods
from inference.plackett_luce.kernels.packing import Table, without_ties
from inference.plackett_luce.kernels.sufficient_statistics import (
    ONE_CLUSTER,
    draw_statistics,
    wins_and_times,
)
from inference.plackett_luce.kernels.tie_orders import reorder_ties
from inference.plackett_luce.kernels.vectors import as_columns, loop
from inference.plackett_luce.samplers.recording import positive
from inference.plackett_luce.samplers.tilted_stable import tilted_stable

_LARGEST_LOG_TIME = 400.0
_SIGMA_RANGE = (1e-6, 1 - 1e-4)


@dataclass(eq=False)
class ProcessChain:
    table: Table
    rng: Generator
    weights: Floats
    """One row, which does not sum to one."""
    sigma: float
    learns_sigma: bool
    alpha: float = 1.0
    alpha_prior: tuple[float, float] = (1.0, 0.01)
    labels: Indices = field(default_factory=ONE_CLUSTER.copy)

    def sweep(self) -> None:
        rng, (shape, rate) = self.rng, self.alpha_prior
        columns = as_columns(self.weights)
        reorder_ties(self.table, columns, self.labels, rng)
        (wins,), (times,) = wins_and_times(
            draw_statistics(self.table, columns, self.labels, rng), 1
        )
        wins, times = wins[:-1].copy(), times / self.weights.sum()

        def density(shift: float, sigma: float) -> float:
            return _log_marginal(wins, times, shift, sigma, shape, rate)

        # With the weights and alpha summed out, move the common scale of the waits, then sigma.
        room = _LARGEST_LOG_TIME - math.log(times[-1])
        shift = _slice(lambda x: density(x, self.sigma), 0.0, (-math.inf, room), rng)
        if self.learns_sigma:
            self.sigma = _slice(lambda s: density(shift, s), self.sigma, _SIGMA_RANGE, rng)
        times *= math.exp(shift)
        self.alpha = rng.standard_gamma(shape + len(wins)) / (rate + psi(times[-1], self.sigma))
        if self.sigma:
            mass = self.alpha * (1 + times[-1]) ** self.sigma / self.sigma
            unseen = tilted_stable(self.sigma, mass, rng)
        else:
            unseen = rng.standard_gamma(self.alpha)
        shapes = np.append(rng.standard_gamma(wins - self.sigma), unseen)
        self.weights = positive((shapes / (1 + times))[None])

    def measure(self) -> dict[str, float]:
        scores = log_likelihoods(without_ties(self.table), *self.components())
        return {
            "log_likelihood": float((scores * self.table.counts).sum()),
            "alpha": self.alpha,
            "sigma": self.sigma,
            "unseen_mass": float(self.weights[0, -1] / self.weights.sum()),
        }

    def components(self) -> Components:
        return np.ones(1), self.weights


@loop
def psi(time: float, sigma: float) -> float:
    """Return the number of items expected to have finished by `time`, when alpha is 1."""
    return math.expm1(sigma * math.log1p(time)) / sigma if sigma else math.log1p(time)


@loop
def _log_marginal(
    wins: Floats, times: Floats, shift: float, sigma: float, shape: float, rate: float
) -> float:
    scale, once = math.exp(shift), math.lgamma(1 - sigma)
    total = -(shape + len(wins)) * math.log(rate + psi(scale * times[-1], sigma))
    for item in range(len(wins)):
        total += shift * wins[item] - (wins[item] - sigma) * math.log1p(scale * times[item])
        if wins[item] > 1:
            total += math.lgamma(wins[item] - sigma) - once
    return total


def _slice(
    density: Callable[[float], float], here: float, bounds: tuple[float, float], rng: Generator
) -> float:
    """Take one step of Neal's (2003) slice sampler, stepping out by 1."""
    level = density(here) - rng.standard_exponential()
    low = here - rng.random()
    high = low + 1
    while low > bounds[0] and density(low) > level:
        low -= 1
    while high < bounds[1] and density(high) > level:
        high += 1
    low, high = max(low, bounds[0]), min(high, bounds[1])
    while high - low > 1e-12:
        trial = low + rng.random() * (high - low)
        if density(trial) > level:
            return trial
        low, high = (trial, high) if trial < here else (low, trial)
    return here
