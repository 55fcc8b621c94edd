"""How long a Mallows fit will take, from a small sample of the preferences."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inference.arrays import Ints
from inference.mallows.closed_forms import comparing_cost
from inference.mallows.fit import check_fit, closed_set
from inference.mallows.lattices import NANOSECONDS_FOR_AN_EDGE, lattice_of
from inference.mallows.likelihood import Likelihood
from inference.mallows.moves import places_of
from inference.mallows.people import Family, has_judges, pairs_used, people_of, rows_of
from inference.mallows.search import PATIENCE, SOLVER_ROUNDS, count_starts
from inference.mallows.solver_calls import SolverCalls
from inference.mallows.total import SUMMING_SECONDS
from inference.rankings import Rankings
from inference.work import Work

_SAMPLE = 6
_ROWS = 200_000
_ROUNDS = 5
_MIXTURE_ROUNDS = 20
_TYPICAL_THETA = math.log(0.7)


class MallowsForecast(NamedTuple):
    seconds: float
    """On one core. It is rough, for the number of rounds that a search takes is a guess."""
    by_pairs: bool
    """Whether the search would use the pairs within the posets, not their true likelihood."""


def mallows_forecast(
    rankings: Rankings, *, clusters: int = 1, starts: int | None = None, thorough: bool = False
) -> MallowsForecast:
    """Forecast `fit_mallows` with the same arguments, in about a second at most."""
    rankings = closed_set(rankings)
    check_fit(rankings, clusters)
    size = len(rankings.items)
    cost, (sample, posets) = _closed_cost(rankings, clusters), _sample(rankings)
    edges, wide = 0, []
    for family in sample:
        lattice = lattice_of(family, size, posets)
        edges += len(lattice.child) if lattice else 0
        wide += [] if lattice else [family]
    scale = posets / max(len(sample), 1)
    cost += NANOSECONDS_FOR_AN_EDGE * edges * scale
    rounds = _ROUNDS if clusters == 1 else _MIXTURE_ROUNDS * clusters
    seconds = 1e-9 * cost * rounds * (starts or count_starts(cost, clusters, not edges))
    if not wide:
        return MallowsForecast(seconds, False)
    once, a_round = SolverCalls(wide, size, 0).forecast(_likely_places(rankings), _TYPICAL_THETA)
    search = SOLVER_ROUNDS * a_round * scale * clusters
    by_pairs = search > PATIENCE and not thorough
    solving = min(once * scale * clusters, SUMMING_SECONDS) if by_pairs else search
    return MallowsForecast(seconds + solving, by_pairs)


def _likely_places(rankings: Rankings) -> Ints:
    """Guess the reference by mean position, for posets that agree with it are cheaper to solve."""
    size, lengths = len(rankings.items), rankings.lengths
    positions = np.arange(len(rankings.picks)) - np.repeat(
        rankings.starts[:-1] + (lengths - 1) / 2, lengths
    )
    means = np.bincount(rankings.picks, positions, size) / (
        np.bincount(rankings.picks, minlength=size) + 1
    )
    return places_of(np.argsort(means, kind="stable"))


def _closed_cost(rankings: Rankings, clusters: int) -> float:
    """Return about the `Likelihood.cost` of the closed forms, and of pairs in place of posets."""
    size, count = len(rankings.items), len(rankings.counts)
    step = math.ceil(count / _ROWS)
    few = rows_of(rankings, np.arange(count) % step == 0)
    if rankings.lists != "subset":
        return step * Likelihood.of(people_of(few), Work()).cost(clusters)
    pairs = step * sum(map(pairs_used, few.lengths.tolist()))
    return comparing_cost(size, pairs, min(pairs, size**2)) + 30.0 * size**2 + 3e5


def _sample(rankings: Rankings) -> tuple[list[Family], int]:
    """Return a few of the posets, each as a family of its own, and about how many there are."""
    owners: NDArray[np.integer]
    found: NDArray[np.integer]
    if rankings.judges is not None and has_judges(rankings):
        owners, found = rankings.judges, np.unique(rankings.judges)
    else:
        owners, lengths = np.arange(len(rankings.counts)), rankings.lengths
        partial = (lengths > 2) & (lengths < len(rankings.items)) & (rankings.lists == "subset")
        found = np.flatnonzero(partial)
    if not len(found):
        return [], 0
    chosen = found[:: math.ceil(len(found) / _SAMPLE)]
    few = rows_of(rankings, np.isin(owners, chosen))
    sample = [
        Family(family.owners[:1], family.edges, members[None])
        for family in people_of(few).families
        for members in family.members
    ]
    return sample, math.ceil(len(sample) * len(found) / len(chosen))
