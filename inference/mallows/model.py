"""A mixture of Mallows models as plain arrays, and scoring new preferences with it."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from inference.arrays import Floats, Ints
from inference.mallows.ascent import memberships
from inference.mallows.likelihood import Likelihood
from inference.mallows.people import head_counts, people_of
from inference.progress import Progress, silent
from inference.rankings import Lists, Rankings
from inference.selecting import picks_among
from inference.work import Work

SCORING_SECONDS = 120.0


class Scores(NamedTuple):
    """Log probabilities, and their standard errors, which are 0 where they are exact."""

    logs: Floats
    errors: Floats


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MallowsModel:
    """In cluster k, a ranking with d pairs against the reference has weight `phis[k] ** d`."""

    items: tuple[str, ...]
    lists: Lists
    shares: Floats
    phis: Floats
    orders: Ints
    """Each cluster's reference ranking as indices into `items`, best first."""

    @property
    def references(self) -> list[list[str]]:
        """Each cluster's reference ranking, best first."""
        return [[self.items[item] for item in order] for order in self.orders.tolist()]

    def score(
        self, rankings: Rankings, *, threads: int | None = 1, progress: Progress = silent
    ) -> Floats:
        """Return the log probability of each row or, for pairs with judges, of each judge."""
        return self.scores(rankings, threads=threads, progress=progress).logs

    def mean_score(self, rankings: Rankings, *, progress: Progress = silent) -> float:
        """Return the mean log probability of one person's preferences."""
        counts = head_counts(matched(rankings, self.items, self.lists))
        return float(np.average(self.score(rankings, progress=progress), weights=counts))

    def scores(
        self,
        rankings: Rankings,
        *,
        threads: int | None = 1,
        time_limit: float = SCORING_SECONDS,
        progress: Progress = silent,
    ) -> Scores:
        """Return `score` with its standard errors. Items are matched by label.

        It is refused if the poset solvers would need over `time_limit` seconds for a cluster.
        """
        with Work(threads, progress) as work:
            work.enter(0, "Scoring held-out lists")
            people = people_of(matched(rankings, self.items, self.lists), work.tick)
            logs, errors = self.weigh(Likelihood.of(people, work), time_limit)[1]
        return Scores(logs[people.owners], errors[people.owners])

    def weigh(self, likelihood: Likelihood, seconds: float = math.inf) -> tuple[Floats, Scores]:
        """Return the chances by [cluster, owner], and the owners' scores."""
        clusters = zip(self.orders, map(math.log, self.phis.tolist()), strict=True)
        logs, errors = np.stack([likelihood.logs(*each, seconds) for each in clusters], axis=1)
        chances, totals = memberships(logs, self.shares)
        return chances, Scores(totals, np.sqrt(((chances * errors) ** 2).sum(axis=0)))

    def __repr__(self) -> str:
        lines = [f"<{type(self).__name__} of {len(self.items):,} items"]
        for share, phi, reference in zip(self.shares, self.phis, self.references, strict=True):
            more = " > ..." * (len(reference) > 6)
            lines.append(f"{share:6.1%}  phi {phi:.3f}  {' > '.join(reference[:6])}{more}")
        return "\n".join(lines) + ">"


def matched(rankings: Rankings, items: tuple[str, ...], lists: Lists) -> Rankings:
    """Number the picks as `items`, refusing others. `lists` applies if the rankings do not say."""
    picks = picks_among(rankings, items)
    return replace(rankings, items=items, picks=picks, lists=rankings.lists or lists, attributes={})
