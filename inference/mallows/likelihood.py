"""The likelihood of everyone's preferences under one Mallows model, by the cheapest means."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from inference.arrays import Floats, Ints
from inference.errors import TooBigError
from inference.mallows.closed_forms import Layers, Pairs, pair_chances
from inference.mallows.lattices import Lattices
from inference.mallows.moves import Terrain, move_gains, places_of
from inference.mallows.people import People, broken, joined
from inference.mallows.solver_calls import SolverCalls
from inference.work import Work

MOST_ITEMS = 5000


class Component(NamedTuple):
    """One Mallows model, with its measure of each owner."""

    order: Ints
    theta: float
    measure: Floats


@dataclass(frozen=True, eq=False)
class Likelihood:
    people: People
    work: Work
    pairs: Pairs
    layers: Layers | None
    lattices: Lattices | None
    solvers: SolverCalls | None

    @classmethod
    def of(cls, people: People, work: Work, seed: int = 0) -> Self:
        size, table = people.size, people.table
        lattices = Lattices(people.families, size, work)
        return cls(
            people,
            work,
            Pairs(people.comparisons, size),
            Layers(table, people.layered, size) if table and len(people.layered) else None,
            lattices if len(lattices.owners) else None,
            SolverCalls(lattices.refused, size, seed) if lattices.refused else None,
        )

    def as_pairs(self, *, keep_lattices: bool = False) -> Self:
        """Return a quick stand-in, in which posets are broken into their comparisons.

        Each comparison alone has its true probability, so the same model fits them in the long run.
        """
        families = self.people.families
        if keep_lattices:
            families = self.solvers.families if self.solvers else []
        if not families:
            return self
        people = self.people
        pairs = Pairs(joined([people.comparisons, broken(people, families)]), people.size)
        lattices = self.lattices if keep_lattices else None
        return replace(self, pairs=pairs, lattices=lattices, solvers=None)

    @property
    def closed(self) -> bool:
        """Whether every term has a closed form."""
        return not (self.lattices or self.solvers)

    @property
    def only_layers(self) -> bool:
        """Whether the best reference is the one that contradicts the fewest pairs."""
        return self.closed and not self.pairs.distinct

    def cost(self, clusters: int) -> float:
        """Return about the nanoseconds of a round of the search for one of the clusters.

        The solvers' part is left out.
        """
        parts = [part.cost for part in (self.layers, self.pairs, self.lattices) if part]
        regaining = self.layers.regaining_cost if self.layers and clusters > 1 else 0
        return sum(parts) + regaining + 30.0 * self.people.size**2 + 3e5

    def component(self, order: Ints, theta: float) -> Component:
        places, count = places_of(order), len(self.people.counts)
        measure = np.zeros((3, count))
        for part in (self.layers, self.lattices, self.solvers):
            if part and len(part.owners) == count and part is self.layers:
                measure = part.measure(places, theta, self.work)
            elif part:
                measure[:, part.owners] = part.measure(places, theta, self.work)
        if self.pairs.distinct:
            for row, terms in enumerate(self.pairs.measure(places, theta)):
                measure[row] += np.bincount(self.pairs.owners, terms, count)
        return Component(order, theta, measure)

    def logs(self, order: Ints, theta: float, seconds: float = math.inf) -> Floats:
        """Return each owner's log probability, and under it the standard error of an estimate."""
        logs = replace(self, solvers=None).component(order, theta).measure[:2]
        logs[1] = 0
        if solvers := self.solvers:
            logs[:, solvers.owners] = solvers.logs(places_of(order), theta, self.work, seconds)
        return logs

    def wins(self, weights: Floats) -> Floats:
        """Return at `[a, b]` the weight with which the closed forms put a above b."""
        wins = self.pairs.wins(weights)
        return wins + self.layers.wins(weights, self.work) if self.layers else wins

    def terrain(self, theta: float, weights: Floats) -> Terrain:
        size = self.people.size
        wins = self.layers.wins(weights, self.work) if self.layers else np.zeros((size, size))
        swaps = np.ascontiguousarray(theta * (wins - wins.T))
        return Terrain(swaps, *self.pairs.meetings(weights), pair_chances(size, theta)[0].copy())

    def gains(self, component: Component, chances: Floats) -> Floats:
        """Return at `[p, q]` the gain in log-likelihood when the item in place p moves to q.

        `chances` are the owners' of being in this cluster. The gain is the whole mixture's, except
        that single comparisons stay in their clusters, which understates it. Where the solvers are
        needed only neighbours swap, and other moves lose without end.
        """
        (order, theta, measure), counts = component, self.people.counts
        gains = move_gains(self.terrain(theta, counts * chances), order, self.work)
        state = places_of(order), theta, counts, chances
        if self.layers and chances.min() < 1:
            gains += self.layers.regained(*state, self.work)
        if self.lattices:
            gains += self.lattices.gains(*state, self.work)
        if self.solvers:
            swaps = self.solvers.swap_gains(*state, measure[0], self.work)
            gains = np.diag(np.diagonal(gains, 1) + swaps, 1)
            gains += gains.T
            gains[np.abs(np.subtract.outer(*[np.arange(len(order))] * 2)) > 1] = -np.inf
        return gains


def check_size(size: int) -> None:
    if size > MOST_ITEMS:
        raise TooBigError(
            f"A Mallows model takes up to {MOST_ITEMS:,} items, not {size:,}. "
            "The Plackett-Luce models take more."
        )
