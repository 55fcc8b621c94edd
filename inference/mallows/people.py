"""What each person said: places for all items, single comparisons, or a poset."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inference.arrays import Flags, Floats, Ints
from inference.errors import InputError, TooBigError
from inference.packing import Table, pack, sample_of
from inference.posets.graph import cover_edges
from inference.rankings import Rankings, meaning
from inference.selecting import gather, with_counts

_MOST_PAIRS = 30_000_000
_MOST_RIVALS = 64


class Comparisons(NamedTuple):
    """Each is taken from a ranking of its own, drawn from the model of its owner."""

    owners: Ints
    edges: Ints
    times: Floats


class Family(NamedTuple):
    """Posets of one shape. `edges` join columns of `members`, which has a row for each owner."""

    owners: Ints
    edges: Ints
    members: Ints


@dataclass(frozen=True, eq=False)
class People:
    """An owner is a judge, or all who gave the same list."""

    size: int
    """The number of items."""
    counts: Ints
    """How many people each owner stands for."""
    owners: Ints
    """The owner of each row of the rankings or, with judges, of each judge."""
    table: Table | None
    layered: Ints
    """The rows of `table`, which are also owners, that give every item a place."""
    comparisons: Comparisons
    families: list[Family]
    answers: Comparisons | None = None
    """What the judges who have a poset were asked, without what follows from it."""
    cyclic: int = 0
    """The judges whose answers hold a cycle. Each of their answers is a comparison by itself."""


def people_of(rankings: Rankings, tick: Callable[[], None] = lambda: None) -> People:
    """Sort the rankings by what they say."""
    if not len(rankings.counts):
        raise InputError("There are no rankings.")
    return _judges(rankings, tick) if has_judges(rankings) else _lists(rankings, tick)


def has_judges(rankings: Rankings) -> bool:
    """Tell whether several rows together are one person's preferences."""
    return rankings.judges is not None and rankings.lists == "subset"


def head_counts(rankings: Rankings) -> Ints:
    """Return how many people each row stands for or, with judges, a 1 for each judge."""
    if rankings.judges is None or not has_judges(rankings):
        return rankings.counts
    return np.ones(len(np.unique(rankings.judges)), np.int64)


def rows_of(rankings: Rankings, kept: Flags) -> Rankings:
    return with_counts(rankings, rankings.counts * kept)


def judges_answers(rankings: Rankings) -> Iterator[tuple[Ints, Ints]]:
    """Yield for each judge the pairs `[above, below]`, and how often each was given."""
    assert rankings.judges is not None
    found, judges = np.unique(rankings.judges, return_inverse=True)
    firsts, lengths = rankings.starts[:-1], rankings.lengths
    pairs = np.flatnonzero(lengths == 2)
    pairs = pairs[~rankings.tied[firsts[pairs] + 1]]
    rows, cells = [pairs], [firsts[pairs, None] + np.arange(2)]
    for row in np.flatnonzero(lengths > 2):
        cells.append(firsts[row] + _chain(rankings.tied[firsts[row] : firsts[row] + lengths[row]]))
        rows.append(np.full(len(cells[-1]), row))
    sources, edges = np.concatenate(rows), rankings.picks[np.concatenate(cells)].astype(np.int64)
    order = np.argsort(judges[sources], kind="stable")
    edges, times = edges[order], rankings.counts[sources[order]]
    bounds = np.searchsorted(judges[sources[order]], np.arange(len(found) + 1))
    for start, stop in pairwise(bounds.tolist()):
        yield edges[start:stop], times[start:stop]


def _chain(tied: Flags) -> Ints:
    """Return the covers of a list with ties, as places in it."""
    bounds = [0, *(np.flatnonzero(~tied[1:]) + 1).tolist(), len(tied)]
    places = [range(start, stop) for start, stop in pairwise(bounds)]
    edges = [edge for upper, lower in pairwise(places) for edge in product(upper, lower)]
    return np.array(edges, np.int64).reshape(-1, 2)


def joined(parts: list[Comparisons]) -> Comparisons:
    nothing = Comparisons(np.zeros(0, np.int64), np.zeros((0, 2), np.int64), np.zeros(0))
    return Comparisons(*map(np.concatenate, zip(nothing, *parts, strict=True)))


def some_of(people: People, lists: int, rng: np.random.Generator) -> People:
    """Return a sample of people whose lists are all layered. Each owner is its own row."""
    assert people.table
    table = sample_of(people.table, lists, people.size, rng)
    rows, says = np.arange(len(table.counts)), table.stops > table.starts[:-1]
    return replace(people, counts=table.counts, owners=rows, table=table, layered=rows[says])


def _lists(rankings: Rankings, tick: Callable[[], None]) -> People:
    size, subset = len(rankings.items), meaning(rankings) == "subset"
    packed = pack(rankings, "subset" if subset else "top")
    table = packed.table
    firsts, lengths = table.starts[:-1], np.diff(table.starts)
    says, partial = table.stops > firsts, (lengths < size) & subset
    pairs = np.flatnonzero(says & partial & (lengths == 2))
    edges = table.picks[firsts[pairs, None] + np.arange(2)].astype(np.int64)
    families = _chain_families(table, np.flatnonzero(says & partial & (lengths > 2)), tick)
    comparisons = Comparisons(pairs, edges, np.ones(len(pairs)))
    layered = np.flatnonzero(says & ~partial)
    return People(size, table.counts, packed.rows, table, layered, comparisons, families)


def _chain_families(table: Table, rows: Ints, tick: Callable[[], None]) -> list[Family]:
    shapes: dict[tuple[bytes, int], list[int]] = {}
    for row in rows.tolist():
        start, stop, end = table.starts[row], table.stops[row], table.starts[row + 1]
        shapes.setdefault((table.tied[start:stop].tobytes(), end - stop), []).append(row)
        tick()
    families = []
    for (chosen, last), alike in shapes.items():
        tied = np.concatenate([np.frombuffer(chosen, np.bool_), np.arange(last) > 0])
        owners = np.array(alike)
        members = table.picks[gather(table.starts, owners)[1]].reshape(len(owners), -1)
        families.append(Family(owners, _chain(tied), members.astype(np.int64)))
        tick()
    return families


def _judges(rankings: Rankings, tick: Callable[[], None]) -> People:
    shapes: dict[bytes, tuple[Ints, list[int], list[Ints]]] = {}
    singles, answers, cyclic, count = [], [], 0, 0
    for judge, (edges, times) in enumerate(judges_answers(rankings)):
        count += 1
        tick()
        members, local = _renumbered(edges)
        covers, acyclic = cover_edges(len(members), local)
        cyclic += not acyclic
        if not acyclic:
            singles.append(Comparisons(np.full(len(edges), judge), edges, times.astype(float)))
        elif len(covers) == 1:
            singles.append(Comparisons(np.array([judge]), edges[:1], np.ones(1)))
        elif len(covers):
            _, owners, rows = shapes.setdefault(covers.tobytes(), (covers, [], []))
            owners.append(judge)
            rows.append(members)
            answers.append(Comparisons(np.full(len(edges), judge), edges, np.ones(len(edges))))
    families = [Family(np.array(o), edges, np.array(rows)) for edges, o, rows in shapes.values()]
    return People(
        size=len(rankings.items),
        counts=np.ones(count, np.int64),
        owners=np.arange(count),
        table=None,
        layered=np.zeros(0, np.int64),
        comparisons=joined(singles),
        families=families,
        answers=joined(answers),
        cyclic=cyclic,
    )


def broken(people: People, families: list[Family]) -> Comparisons:
    """Return posets as comparisons, weighed down because they are far from independent.

    Only pairs that were put to a person count: which others follow depends on the answers.
    """
    if people.answers:
        owners, edges, _ = people.answers
    else:
        if sum(len(f.members) * pairs_used(f.members.shape[1]) for f in families) > _MOST_PAIRS:
            raise TooBigError(
                f"These partial lists hold over {_MOST_PAIRS:,} pairs of items, which is too many "
                "for a Mallows model. The Plackett-Luce models take them."
            )
        lots = np.random.default_rng(0).integers(256, size=(people.size,) * 2, dtype=np.uint8)
        owners, edges, _ = joined([_some_pairs(family, lots) for family in families])
    worth = np.zeros(len(people.counts))
    for family in families:
        worth[family.owners] = 1.5 * (family.members.shape[1] - 1)
    weights = np.minimum(1, worth[owners] / np.bincount(owners)[owners])
    return Comparisons(owners[weights > 0], edges[weights > 0], weights[weights > 0])


def pairs_used(length: int) -> float:
    """Return about how many comparisons stand in for a list."""
    return length * min(length - 1, _MOST_RIVALS) / 2


def _some_pairs(chains: Family, lots: NDArray[np.uint8]) -> Comparisons:
    """Return the pairs in some lists. Long lists give those pairs of items that drew low lots."""
    depths = np.zeros(chains.members.shape[1], np.int64)
    for above, below in chains.edges.tolist():
        depths[below] = depths[above] + 1
    pairs = np.argwhere(depths[:, None] < depths)
    parts = []
    for rows in np.array_split(np.arange(len(chains.owners)), len(depths) // _MOST_RIVALS + 1):
        edges = chains.members[rows][:, pairs].reshape(-1, 2)
        kept = lots[edges.min(axis=1), edges.max(axis=1)] < 256 * _MOST_RIVALS / (len(depths) - 1)
        owners = np.repeat(chains.owners[rows], len(pairs))[kept]
        parts.append(Comparisons(owners, edges[kept], np.ones(len(owners))))
    return joined(parts)


def _renumbered(edges: Ints) -> tuple[Ints, Ints]:
    """Number the items as they first appear, so that like posets get the same edges."""
    numbers: dict[int, int] = {}
    local = [numbers.setdefault(item, len(numbers)) for item in edges.ravel().tolist()]
    return np.array(list(numbers), np.int64), np.array(local, np.int64).reshape(-1, 2)
