"""The mixture of Caron, Teh and Murphy (2014), whose clusters share atoms of an open set.

`base` is a gamma process with mass alpha and rate beta. A cluster draws a Poisson(base) count for
each atom, and is then a gamma process with those counts added to alpha. So an item is either
shared (base > 0, and weight 0 where its count is 0) or private to one cluster (base = 0). The last
column of every array is the mass of all unseen items.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats
from inference.compiled import kernel
from inference.plackett_luce.kernels.sufficient_statistics import wins_and_times
from inference.plackett_luce.kernels.vectors import inlined, loop
from inference.plackett_luce.samplers.dirichlet_process import MixtureChain
from inference.plackett_luce.samplers.gamma_weights import rescaled
from inference.plackett_luce.samplers.zero_weight_move import choose_movers, offer_moves

_LEAST_UNSEEN = 1e-20


@dataclass(eq=False)
class OpenChain(MixtureChain):
    alpha: float = 1.0

    def fresh(self, count: int) -> Floats:
        shapes = np.zeros((count, len(self.base)))
        _add_poisson(np.tile(self.base, count), self.rng, shapes.ravel())
        shapes[:, -1] += self.alpha
        return _with_unseen(self.rng.standard_gamma(shapes))

    def fresh_mean(self) -> Floats:
        # Never 0, so that no list at all is predicted to be impossible.
        return np.append(self.base[:-1], self.base[-1] + self.alpha) + 1e-12

    def measure(self) -> dict[str, float]:
        shares, weights = self.components()
        unseen = np.average(weights[:, -1] / weights.sum(axis=1), weights=shares)
        return super().measure() | {"alpha": self.alpha, "unseen_mass": float(unseen)}

    def update_weights(self, *, hold_labels: bool = False) -> None:
        if hold_labels:
            self._update_parameters(*wins_and_times(self.draw_waits(), len(self.sizes)))
            return
        movers = choose_movers(len(self.labels), self.rng)
        statistics = offer_moves(self, self.alpha, movers, self.draw_waits(skipped=movers))
        wins, times = wins_and_times(statistics, len(self.sizes))
        occupied = self.sizes > 0
        self.drop_empty()
        self._update_parameters(wins[occupied], times[occupied])

    def _update_parameters(self, wins: Floats, times: Floats) -> None:
        rng, priors, seen = self.rng, self.priors, len(self.base) - 1
        damping = np.ascontiguousarray(1 / (1 + times))
        rates = self.beta + (times * damping).sum(axis=0)
        counts = np.zeros(damping.shape)
        _draw_used_counts(np.ascontiguousarray(wins), damping, self.base, rates, rng, counts)
        exposure = math.log(rates[-1] / self.beta) + np.log1p(times[:, -1]).sum()
        self.alpha = rng.standard_gamma(priors.alpha[0] + seen) / (priors.alpha[1] + exposure)
        self.base = rng.standard_gamma(np.append(counts[:, :-1].sum(axis=0), self.alpha)) / rates
        shape, rate = priors.beta
        self.beta = rng.standard_gamma(shape + self.alpha) / (rate + self.base.sum())
        _add_poisson((self.base * damping).ravel(), rng, counts.ravel())
        counts[:, -1] += self.alpha
        weights = _with_unseen(rng.standard_gamma(counts + wins) * damping)
        self.weights = rescaled(weights, counts.sum(axis=1), rng)


def _with_unseen(weights: Floats) -> Floats:
    """Keep the unseen mass above zero, so that no denominator is."""
    floors = _LEAST_UNSEEN * np.maximum(weights.max(axis=1), _LEAST_UNSEEN)
    weights[:, -1] = np.maximum(weights[:, -1], floors)
    return weights


@kernel
def _add_poisson(rates: Floats, rng: Generator, counts: Floats) -> None:
    """Add a Poisson draw to each count. Most rates are tiny, so run one process through them."""
    gap = rng.standard_exponential()
    for index in range(len(rates)):
        if rates[index] > 10:
            counts[index] += rng.poisson(rates[index])
            continue
        gap -= rates[index]
        while gap < 0:
            counts[index] += 1
            gap += rng.standard_exponential()


@loop
def _draw_used_counts(
    wins: Floats, damping: Floats, base: Floats, rates: Floats, rng: Generator, counts: Floats
) -> None:
    """Draw the part of each Poisson count that the wins call for, with the weights summed out."""
    for item in range(len(base) - 1):
        listing = 0
        for cluster in range(len(wins)):
            listing += wins[cluster, item] > 0
        for cluster in range(len(wins)):
            won, damped = wins[cluster, item], damping[cluster, item]
            if won and listing > 1:
                counts[cluster, item] = _shared_count(won, base[item] * damped, rng)
            elif won:  # a count of 0 makes the item private
                for _ in range(int(won)):
                    counts[cluster, item] += rng.random() * (damped + rates[item]) < damped


@inlined
def _shared_count(wins: float, rate: float, rng: Generator) -> float:
    """Draw t in 1..wins, where P(t + 1) / P(t) = rate (wins - t) / (t (t + 1))."""
    if wins == 1.0:
        return 1.0
    count = max(1.0, np.ceil((math.sqrt((1 + rate) ** 2 + 4 * rate * wins) - 1 - rate) / 2))
    term = 1.0
    while count > 1.0 and term > 1e-14:  # from the mode down to where the terms vanish
        count -= 1.0
        term *= count * (count + 1) / (rate * (wins - count))
    total, at, step = 0.0, count, term
    while step > 1e-14 * total:
        total += step
        step *= rate * (wins - at) / (at * (at + 1))
        at += 1.0
    target = rng.random() * total - term
    while target > 0.0 and count < at - 1.0:
        term *= rate * (wins - count) / (count * (count + 1))
        target, count = target - term, count + 1.0
    return float(count)
