"""What the fits of every model have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from textwrap import fill
from typing import NamedTuple

import numpy as np

from inference.arrays import Floats, Indices, Ints
from inference.phrases import Verdict, abridged
from inference.plackett_luce.diagnostics import Diagnostic, diagnose
from inference.plackett_luce.draws import Draws
from inference.plackett_luce.holdout import HeldOut
from inference.progress import Progress, silent
from inference.rankings import Lists, Rankings

INTERVAL = (0.025, 0.975)
SMALL_CLUSTER = 0.01
"""Clusters under this share of the lists come and go, and are reported together."""


class Share(NamedTuple):
    """An item's chance of being the first choice, with a 95% interval."""

    item: str
    share: float
    lower: float
    upper: float


UNSETTLED = Verdict(
    False, "The chains have not settled on one answer, so run the fit again with more sweeps."
)
TOO_VAGUE = Verdict(
    False, "These lists are too few to tell any item from another: collect more of them."
)
AS_A_SUMMARY = (
    "as a summary of everyone taken together, though groups of people may differ from it."
)
TOO_FEW = Verdict(False, "There are too few lists to check for clusters: collect more.")
TOO_SHORT = Verdict(
    False,
    "Each list holds a single choice, which cannot show who belongs with whom: fit a single "
    "model, or a Mallows mixture if the file names the judge of each comparison.",
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(ABC):
    predictive: Draws
    """What scores new lists: the posterior draws, or the one best estimate."""
    posterior: Draws | None
    """Thinned posterior draws of all chains, in chain order. Maximum likelihood has none."""
    traces: dict[str, Floats]
    """Quantities of the sampler by [chain, draw]."""
    weights: Floats
    """Shares by item, or by [cluster, item]. With the unseen mass, if any, each row sums to one."""
    lower: Floats
    upper: Floats
    seconds: float

    @property
    def items(self) -> tuple[str, ...]:
        """The items' labels. On an open set, only those that someone listed."""
        return self.predictive.items

    @property
    def lists(self) -> Lists:
        """What a missing item was taken to mean."""
        return self.predictive.lists

    @property
    @abstractmethod
    def verdict(self) -> Verdict:
        """Whether the result can be trusted, in one sentence."""

    @property
    def vague(self) -> bool:
        """Whether every interval spans a factor of two, and all of them overlap."""
        wide = (self.upper > 2 * self.lower).all()
        return bool(wide and self.lower.max() <= self.upper.min())

    @cached_property
    def diagnostics(self) -> dict[str, Diagnostic]:
        """R-hat and the effective sample size of each trace."""
        return diagnose(self.traces)

    def score(self, rankings: Rankings, *, progress: Progress = silent) -> Floats:
        """Return the log predictive probability of each row. Items are matched by label."""
        return self.predictive.score(rankings, progress=progress)

    def mean_score(self, rankings: Rankings, *, progress: Progress = silent) -> float:
        """Return the mean log predictive probability of a list, with counts applied."""
        return float(np.average(self.score(rankings, progress=progress), weights=rankings.counts))

    def top(self, count: int = 10, cluster: int = 0) -> list[Share]:
        """Return the leading items, of one cluster if the model has clusters."""
        rows = [np.atleast_2d(array)[cluster] for array in (self.weights, self.lower, self.upper)]
        order = np.argsort(-rows[0], kind="stable")[:count]
        return [Share(self.items[item], *(float(row[item]) for row in rows)) for item in order]

    def __repr__(self) -> str:
        heading = f"<{type(self).__name__} of {len(self.items):,} items"
        return "\n".join([heading, *self._findings(), fill(self.verdict.sentence, 88)]) + ">"

    def _findings(self) -> list[str]:
        row = "{1:7.2%}  {2:7.2%} to {3:7.2%}  {0}"
        rows = [row.format(*share) for share in self.top(len(self.items))]
        return [f"{'Share':>7}  {'95% interval':>18}  Item", *abridged(rows)]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ClusterFit(Fit):
    """A fit with clusters, numbered from 0 by falling size."""

    assignments: Indices
    """Each person's most probable cluster, in the order of the file, with counts expanded."""
    certainty: Floats
    """The probability of that cluster, for each person."""
    shares: Floats
    """Each cluster's estimated share of the population. Unlike `sizes`, it counts a list partly
    in every cluster that it may belong to."""
    stability: Floats
    """Each cluster's best Jaccard overlap with a cluster of another chain or restart."""
    agreement: float
    """The adjusted Rand index between the assignments and those of that chain or restart."""
    co_clustering: Floats
    """How often, in the draws, a list of one cluster sits with a list of another."""
    cluster_draws: Draws
    """The draws behind the intervals, in which cluster k is always the reported cluster k."""
    one_choice_each: bool
    """Whether the lists are too short to show clusters, as pairs are."""
    held_out: HeldOut | None
    """From another fit, to four fifths of the lists; None if there are too few."""

    @property
    def sizes(self) -> Ints:
        """The number of people assigned to each cluster."""
        return np.bincount(self.assignments, minlength=len(self.shares))

    @property
    def unseen_mass(self) -> Floats:
        """Each cluster's weight on items that nobody listed. It is 0 on a closed set."""
        return np.asarray(np.maximum(1 - self.weights.sum(axis=1), 0) * self.predictive.has_unseen)

    @property
    def entropies(self) -> Floats:
        """How evenly each cluster spreads its weight: 0 if on one item, 1 if on all alike."""
        shares = np.column_stack([self.weights, self.unseen_mass])
        logs = np.log(shares, out=np.zeros_like(shares), where=shares > 0)
        return np.asarray(-(shares * logs).sum(axis=1) / np.log(self.predictive.weights.shape[1]))

    def _findings(self) -> list[str]:
        rows = [
            f"{cluster:7}{size:10,}  {', '.join(share.item for share in self.top(3, cluster))}"
            for cluster, size in enumerate(self.sizes)
        ]
        return [f"Cluster{'Lists':>10}  Leading items", *abridged(rows)]


def summarise(draws: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the mean of weights by [draw, ...], and an interval that holds it."""
    mean = draws.mean(axis=0, dtype=np.float64)
    return (mean, *interval_around(mean, draws))


def interval_around(estimate: Floats, draws: Floats) -> tuple[Floats, Floats]:
    """Return the draws' 95% interval, stretched where a very skewed estimate lies outside it."""
    lower, upper = np.quantile(draws, INTERVAL, axis=0)
    return np.minimum(lower, estimate), np.maximum(upper, estimate)
