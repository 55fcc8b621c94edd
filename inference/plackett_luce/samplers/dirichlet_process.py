"""What the two Dirichlet-process mixtures share: the partition, by an exact slice sampler."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Indices, Ints
from inference.packing import Table
from inference.plackett_luce.draws import Components
from inference.plackett_luce.kernels.assignment import draw_labels, draw_slices, without_empty
from inference.plackett_luce.kernels.sufficient_statistics import Statistics, draw_statistics


@dataclass(frozen=True)
class Priors:
    """Gamma priors, each as (shape, rate)."""

    theta: tuple[float, float] = (1.0, 0.1)
    """How readily clusters form."""
    beta: tuple[float, float] = (1.0, 1.0)
    """How far the clusters stray from what they share."""
    alpha: tuple[float, float] = (1.0, 0.01)
    """How readily new items appear, on an open set."""


@dataclass(eq=False)
class MixtureChain(ABC):
    """The state of a mixture's sampler. People are in the order of the table's rows."""

    table: Table
    rng: Generator
    labels: Indices
    sizes: Ints
    weights: Floats
    """By [cluster, item], for the occupied clusters. Rows do not sum to one."""
    base: Floats
    """What the clusters share: each item's expected weight in a new one."""
    theta: float = 1.0
    beta: float = 1.0
    priors: Priors = Priors()
    ceiling: float = 0.001
    """Slices stay below this, so larger clusters are open to everyone. Any value is exact."""
    log_likelihood: float = math.nan

    @abstractmethod
    def fresh(self, count: int) -> Floats:
        """Draw the weights of new clusters."""

    @abstractmethod
    def fresh_mean(self) -> Floats:
        """Return the mean weights of a new cluster."""

    @abstractmethod
    def update_weights(self, *, hold_labels: bool = False) -> None:
        """Draw the waits, and then the weights and all that they depend on."""

    def sweep(self) -> None:
        self._update_theta()
        self._update_labels()
        self.update_weights()

    def measure(self) -> dict[str, float]:
        return {
            "log_likelihood": self.log_likelihood,
            "clusters": len(self.sizes),
            "theta": self.theta,
            "beta": self.beta,
        }

    def components(self) -> Components:
        return np.append(self.sizes, self.theta), np.vstack([self.weights, self.fresh_mean()])

    def drop_empty(self) -> None:
        """Forget the clusters that nobody is in."""
        self.labels, self.sizes, self.weights = without_empty(self.labels, self.sizes, self.weights)

    def draw_waits(self, skipped: Ints | None = None) -> Statistics:
        """Return the statistics of all but the `skipped` people, at the weights' own scale."""
        statistics = draw_statistics(self.table, self.weights, self.labels, self.rng, skipped)
        totals = self.weights.sum(axis=1)
        statistics.own[:, : len(totals)] /= totals
        statistics.common[: len(totals)] /= totals
        return statistics

    def _update_theta(self) -> None:
        """Escobar and West's (1995) update."""
        people, (shape, rate) = len(self.labels), self.priors.theta
        rate -= math.log(self.rng.beta(self.theta + 1, people))
        shape += len(self.sizes) - 1
        shape += self.rng.random() < shape / (shape + people * rate)
        self.theta = self.rng.standard_gamma(shape) / rate

    def _update_labels(self) -> None:
        masses = self.rng.standard_gamma(np.append(self.sizes, self.theta))
        masses /= masses.sum()
        slices, lowest = draw_slices(self.labels, np.minimum(masses, self.ceiling), self.rng)
        pieces = self._break_stick(masses[-1], lowest)
        shares = np.concatenate([masses[:-1], pieces])
        order = np.argsort(-shares, kind="stable")
        self.weights = np.concatenate([self.weights, self.fresh(len(pieces))])[order]
        self.labels = np.argsort(order).astype(np.int32).take(self.labels)
        self.sizes, self.log_likelihood = draw_labels(
            self.table, self.weights, shares[order], self.labels, slices, self.ceiling, self.rng
        )
        self.drop_empty()

    def _break_stick(self, rest: float, lowest: float) -> Floats:
        """Return the shares of the empty clusters that reach the lowest slice."""
        if rest < lowest:
            return np.empty(0)
        # Beta(1, theta) breaks are a Poisson process in the log of what remains.
        span = math.log(rest / lowest)
        cuts = np.sort(self.rng.uniform(0, span, self.rng.poisson(self.theta * span)))
        beyond = span + self.rng.standard_exponential() / self.theta
        pieces = -np.diff(rest * np.exp(-np.concatenate([[0], cuts, [beyond]])))
        return np.asarray(pieces[pieces >= lowest])
