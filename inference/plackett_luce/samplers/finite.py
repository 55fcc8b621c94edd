"""The Gibbs sampler of Caron and Doucet (2012), for one model or a fixed number of them."""

from dataclasses import dataclass

from numpy.random import Generator

from inference.arrays import Floats, Indices
from inference.plackett_luce.draws import Components
from inference.plackett_luce.kernels.assignment import draw_any_labels
from inference.plackett_luce.kernels.likelihood import log_likelihoods
from inference.plackett_luce.kernels.packing import Table, without_ties
from inference.plackett_luce.kernels.sufficient_statistics import draw_statistics, wins_and_times
from inference.plackett_luce.kernels.tie_orders import reorder_ties
from inference.plackett_luce.kernels.vectors import as_columns
from inference.plackett_luce.samplers.recording import positive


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
        columns = as_columns(self.weights)
        reorder_ties(self.table, columns, self.labels, rng)
        wins, times = wins_and_times(
            draw_statistics(self.table, columns, self.labels, rng), clusters
        )
        totals = rng.standard_gamma(items * self.shape, (clusters, 1))
        self.weights = positive(rng.standard_gamma(self.shape + wins) / (totals + times))

    def measure(self) -> dict[str, float]:
        scores = log_likelihoods(without_ties(self.table), self.shares, self.weights)
        return {"log_likelihood": float((scores * self.table.counts).sum())}

    def components(self) -> Components:
        return self.shares, self.weights
