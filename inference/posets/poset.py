"""A partial order over named items."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Self

import numpy as np

from inference.arrays import Ints
from inference.errors import InputError
from inference.posets.graph import cover_edges

MAX_ITEMS = 100_000
_LONGEST_CYCLE_SHOWN = 40


@dataclass(frozen=True)
class Poset:
    """Named items and relations between them, with no cycle. Build one with `from_relations`."""

    items: tuple[str, ...]
    pairs: tuple[tuple[int, int], ...]
    """The relations as indices into `items`, the higher item first."""

    @classmethod
    def from_relations(
        cls, relations: Iterable[tuple[str, str]], items: Iterable[str] = ()
    ) -> Self:
        """Build a poset from pairs `(a, b)`, each saying that a ranks above b.

        Items are kept in order of first appearance, with those of `items` first.
        """
        index = {item: place for place, item in enumerate(dict.fromkeys(items))}
        pairs = dict.fromkeys(
            (index.setdefault(above, len(index)), index.setdefault(below, len(index)))
            for above, below in relations
        )
        check_size(len(index))
        poset = cls(tuple(index), tuple(pairs))
        refuse_cycle(poset.relations)
        return poset

    @property
    def relations(self) -> list[tuple[str, str]]:
        """The relations as given, without repeats."""
        return [(self.items[above], self.items[below]) for above, below in self.pairs]

    @cached_property
    def edges(self) -> Ints:
        """`pairs` as an array of two columns."""
        return np.array(self.pairs, np.int64).reshape(-1, 2)

    def covers(self) -> list[tuple[str, str]]:
        """Return the relations that no others imply: the edges of the Hasse diagram."""
        covers = sorted(cover_edges(len(self.items), self.edges)[0].tolist())
        return [(self.items[above], self.items[below]) for above, below in covers]

    def __repr__(self) -> str:
        return f"<Poset of {len(self.items):,} items and {len(self.pairs):,} relations>"


def check_size(items: int) -> None:
    """Refuse more items than any method is built for."""
    if items > MAX_ITEMS:
        raise InputError(f"There are {items:,} items; the most allowed is {MAX_ITEMS:,}.")


def refuse_cycle(relations: Iterable[tuple[str, str]]) -> None:
    """Raise an error that spells out a cycle among the relations, if they have one."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for above, below in relations:
        sorter.add(above)
        sorter.add(below, above)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = [str(item) for item in error.args[1]]
        if len(cycle) > _LONGEST_CYCLE_SHOWN:
            cycle[_LONGEST_CYCLE_SHOWN - 3 : -2] = ["..."]
        raise InputError(f"The relations contain a cycle: {' > '.join(cycle)}.") from None
