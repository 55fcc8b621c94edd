"""The Gibbs sampler of Caron and Doucet (2012), for one model or a fixed number of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Indices
from inference.packing import Packed, Table, with_own_orders, without_ties
from inference.plackett_luce.draws import Components
from inference.plackett_luce.kernels.assignment import draw_any_labels
from inference.plackett_luce.kernels.likelihood import log_likelihood
from inference.plackett_luce.kernels.population import Population
from inference.plackett_luce.kernels.sufficient_statistics import (
    ONE_CLUSTER,
    draw_statistics,
    wins_and_times,
)
from inference.plackett_luce.optimisers.em import near_mode
from inference.plackett_luce.samplers.gamma_weights import positive
from inference.plackett_luce.samplers.gap_move import redraw_gap
from inference.stepwise import Stepwise


@dataclass(eq=False)
class FiniteChain:
    """Each cluster's weights are Dirichlet(`shape`), and the shares are uniform."""

    table: Table
    rng: Generator
    labels: Indices
    """Empty when there is one cluster."""
    shares: Floats
    weights: Floats
    shape: float = 1.0

    def sweep(self) -> None:
        rng, (clusters, items) = self.rng, self.weights.shape
        if clusters > 1:
            sizes = draw_any_labels(self.table, self.weights, self.shares, self.labels, rng)
            self.shares = rng.dirichlet(1.0 + sizes)
            statistics = draw_statistics(self.table, self.weights, self.labels, rng)
            wins, times = wins_and_times(statistics, clusters)
        else:
            wins, times = self._population.draw(self.weights, rng)
        totals = rng.standard_gamma(items * self.shape, (clusters, 1))
        self.weights = positive(rng.standard_gamma(self.shape + wins) / (totals + times))
        if clusters == 1:
            self.weights = redraw_gap(self.table, self.weights, wins[0], self._log_prior, rng)

    @cached_property
    def _population(self) -> Population:
        return Population(self.table, self.weights.shape[1])

    def _log_prior(self, weights: Floats) -> float:
        return self.shape * float(np.log(weights / weights.sum()).sum())

    def measure(self) -> dict[str, float]:
        return {"log_likelihood": log_likelihood(without_ties(self.table), *self.components())}

    def components(self) -> Components:
        return self.shares, self.weights


def start_single(packed: Packed, rng: Generator) -> Stepwise[FiniteChain]:
    """Return a chain that stands near the posterior mode."""
    weights = yield from near_mode(packed.table, packed.width, rng)
    return FiniteChain(with_own_orders(packed.table), rng, ONE_CLUSTER, np.ones(1), weights)
