"""The sampler for one population whose weights are a gamma or generalised gamma process.

The Levy intensity is alpha w ** (-1 - sigma) exp(-w) / Gamma(1 - sigma). Only the total of the
unseen items' weights is kept, in the last column.
"""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Indices
from inference.errors import InputError
from inference.packing import Packed, Table, with_own_orders, without_ties
from inference.plackett_luce.draws import Components
from inference.plackett_luce.kernels.likelihood import log_likelihood
from inference.plackett_luce.kernels.population import Population
from inference.plackett_luce.kernels.sufficient_statistics import (
    ONE_CLUSTER,
)
from inference.plackett_luce.kernels.vectors import loop
from inference.plackett_luce.optimisers.em import near_mode
from inference.plackett_luce.samplers.gamma_weights import positive
from inference.plackett_luce.samplers.gap_move import redraw_gap
from inference.plackett_luce.samplers.slice_step import slice_step
from inference.plackett_luce.samplers.tilted_stable import tilted_stable
from inference.stepwise import Stepwise

SIGMA_LIMITS = (1e-6, 0.999)
"""For a sigma that is given."""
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
        (wins,), (times,) = self._population.draw(self.weights, rng)
        wins, times = wins[:-1].copy(), times / self.weights.sum()

        def density(shift: float, sigma: float) -> float:
            return _log_marginal(wins, times, shift, sigma, shape, rate)

        # With the weights and alpha summed out, move the common scale of the waits, then sigma.
        room = _LARGEST_LOG_TIME - math.log(times[-1])
        shift = slice_step(lambda x: density(x, self.sigma), 0.0, (-math.inf, room), rng)
        if self.learns_sigma:
            self.sigma = slice_step(lambda s: density(shift, s), self.sigma, _SIGMA_RANGE, rng)
        times *= math.exp(shift)
        self.alpha = rng.standard_gamma(shape + len(wins)) / (rate + psi(times[-1], self.sigma))
        if self.sigma:
            mass = self.alpha * (1 + times[-1]) ** self.sigma / self.sigma
            unseen = tilted_stable(self.sigma, mass, rng)
        else:
            unseen = rng.standard_gamma(self.alpha)
        shapes = np.append(rng.standard_gamma(wins - self.sigma), unseen)
        weights = positive((shapes / (1 + times))[None])
        self.weights = redraw_gap(self.table, weights, wins, self._log_prior, rng)

    @cached_property
    def _population(self) -> Population:
        return Population(self.table, self.weights.shape[1])

    def _log_prior(self, weights: Floats) -> float:
        return float(-self.sigma * np.log(weights).sum() - weights.sum())

    def measure(self) -> dict[str, float]:
        return {
            "log_likelihood": log_likelihood(without_ties(self.table), *self.components()),
            "alpha": self.alpha,
            "sigma": self.sigma,
            "unseen_mass": float(self.weights[0, -1] / self.weights.sum()),
        }

    def components(self) -> Components:
        return np.ones(1), self.weights


def check_sigma(sigma: float) -> None:
    if not (sigma == 0 or SIGMA_LIMITS[0] <= sigma <= SIGMA_LIMITS[1]):
        raise InputError(f"Sigma must be 0, or from 0.000001 to 0.999, not {sigma}.")


def start_process(packed: Packed, sigma: float | None, rng: Generator) -> Stepwise[ProcessChain]:
    """Return a chain that stands near the weights of a finite model."""
    table = with_own_orders(packed.table)
    weights = yield from near_mode(without_ties(table), packed.width, rng)
    first_sigma = rng.uniform(0.1, 0.6) if sigma is None else float(sigma)
    return ProcessChain(table, rng, weights, first_sigma, sigma is None)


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
