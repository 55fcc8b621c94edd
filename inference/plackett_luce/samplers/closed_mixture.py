"""The Dirichlet-process mixture on a closed set of items.

A cluster's weight for item k is Gamma(base[k], 1), and base[k] is Gamma(1, beta).
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats
from inference.plackett_luce.kernels.sufficient_statistics import wins_and_times
from inference.plackett_luce.kernels.vectors import loop
from inference.plackett_luce.samplers.dirichlet_process import MixtureChain
from inference.plackett_luce.samplers.gamma_weights import positive, rescaled


@dataclass(eq=False)
class ClosedChain(MixtureChain):
    def fresh(self, count: int) -> Floats:
        return positive(self.rng.standard_gamma(self.base, (count, len(self.base))))

    def fresh_mean(self) -> Floats:
        return self.base

    def update_weights(self, *, hold_labels: bool = False) -> None:
        rng, (shape, rate) = self.rng, self.priors.beta
        statistics = self.draw_waits()
        wins, times = wins_and_times(statistics, len(self.sizes))
        tables = np.zeros(len(self.base))
        _count_tables(statistics.wins, self.base, rng, tables)
        self.base = rng.standard_gamma(1 + tables) / (self.beta + np.log1p(times).sum(axis=0))
        self.beta = rng.standard_gamma(shape + len(self.base)) / (rate + self.base.sum())
        weights = positive(rng.standard_gamma(self.base + wins) / (1 + times))
        self.weights = rescaled(weights, self.base.sum(), rng)


@loop
def _count_tables(wins: Floats, base: Floats, rng: Generator, tables: Floats) -> None:
    """Add up, for each item, the tables that its wins in each cluster fill in a restaurant.

    Guest i opens a table with chance base / (base + i). Few do, so skip ahead by thinning.
    """
    for item in range(len(base)):
        strength = base[item]
        for cluster in range(wins.shape[1]):
            guests, guest = wins[item, cluster], 1.0
            tables[item] += guests > 0
            while guest < guests:
                if guests - guest < 8.0 or guest < 4.0 * strength:
                    tables[item] += rng.random() * (strength + guest) < strength
                    guest += 1.0
                    continue
                later = guest + np.floor(rng.standard_exponential() / math.log1p(strength / guest))
                if later < guests:
                    tables[item] += rng.random() * (strength + later) < strength + guest
                guest = later + 1.0
