"""Rankings packed for the kernels: each distinct list once, as its choices and what was left."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inference.arrays import Flags, Indices, Ints
from inference.compiled import kernel
from inference.errors import InputError
from inference.kernel_tools import inlined
from inference.rankings import Lists, Rankings, check_is_rankings, meaning
from inference.selecting import gather, only_listed

_LITTLE = 8000
FEW_ITEMS = 16
"""Up to here a top list names what it leaves, since summing is as quick as subtracting."""

_LISTS_FOR_AN_ITEM = 100


class Table(NamedTuple):
    """Row `r` chooses `picks[starts[r]:stops[r]]` in turn and leaves the rest of its picks.

    A row with nothing after `stops[r]` leaves every item that it does not name. On an open set,
    one more item than the data names stands for all that were never seen.
    """

    starts: Ints
    stops: Ints
    picks: Indices
    tied: Flags
    has_tie: Flags
    counts: Ints


@dataclass(frozen=True, eq=False)
class Packed:
    """A table, and how it relates to the rankings that it came from."""

    table: Table
    items: tuple[str, ...]
    lists: Lists
    width: int
    """The number of weights: the items, and the unseen mass if there is one."""
    rows: Ints
    """The table's row for each row of the rankings."""

    @property
    def informative(self) -> bool:
        """Whether any list chooses anything."""
        return bool((self.table.stops > self.table.starts[:-1]).any())

    @property
    def one_choice_each(self) -> bool:
        """Whether no list makes a second choice, as with pairs."""
        return bool((self.table.stops - self.table.starts[:-1]).max() <= 1)

    @property
    def has_unseen(self) -> bool:
        return self.width > len(self.items)

    def useful_threads(self, threads: int | None) -> int | None:
        """On little data a step is mostly Python, and threads only fight for its lock."""
        little = len(self.table.picks) + self.table.counts.sum() + 40 * self.width < _LITTLE
        return 1 if little and (threads is None or threads > 1) else threads


def pack_for_fit(rankings: Rankings, *, unseen: bool = False) -> Packed:
    """Pack rankings for a model, refusing those from which nothing can be learned."""
    check_is_rankings(rankings)
    if not len(rankings.counts):
        raise InputError("There are no rankings to fit.")
    if unseen or meaning(rankings) == "open":
        rankings = only_listed(rankings)
    packed = pack(rankings, "open" if unseen else meaning(rankings), unseen=unseen)
    if not packed.informative:
        raise InputError("No list places one item above another, so there is nothing to fit.")
    return packed


def pack(rankings: Rankings, lists: Lists, *, unseen: bool = False) -> Packed:
    """Merge identical lists. The table does not depend on the order of the rankings' rows."""
    width = len(rankings.items) + unseen
    starts = np.array(rankings.starts, np.int64)
    picks, tied = np.array(rankings.picks, np.int32), np.array(rankings.tied, np.bool_)
    if len(picks) and not 0 <= picks.min() <= picks.max() < len(rankings.items):
        raise InputError("The rankings name an item number that has no label.")
    stops, ends, keys = _standardise(starts, picks, tied, width, lists == "subset")
    rows, firsts = _merge(starts, ends, picks, tied, keys, np.argsort(keys))
    chosen, named = (stops - starts[:-1])[firsts], (ends - starts[:-1])[firsts]
    spelled_out = (lists != "subset") & (width <= np.maximum(FEW_ITEMS, 2 * chosen))
    offsets = np.concatenate([[0], np.cumsum(np.where(spelled_out, width, named))])
    table = Table(
        starts=offsets,
        stops=offsets[:-1] + chosen,
        picks=np.empty(offsets[-1], np.int32),
        tied=np.zeros(offsets[-1], np.bool_),
        has_tie=np.zeros(len(firsts), np.bool_),
        counts=np.bincount(rows, rankings.counts, len(firsts)).astype(np.int64),
    )
    _fill(table, starts[firsts], named, picks, tied, np.full(width, -1))
    return Packed(table, rankings.items, lists, width, rows)


def with_own_orders(table: Table) -> Table:
    """Return a sampler's copy, where each person with a tie has a row and an order of their own."""
    if not table.has_tie.any():
        return table
    rows = np.repeat(np.arange(len(table.counts)), np.where(table.has_tie, table.counts, 1))
    return select(table, rows, np.where(table.has_tie, 1, table.counts)[rows])


def select(table: Table, rows: Ints, counts: Ints) -> Table:
    """Return a copy of some rows, with other counts."""
    starts, cells = gather(table.starts, rows)
    stops = starts[:-1] + (table.stops - table.starts[:-1])[rows]
    return Table(starts, stops, table.picks[cells], table.tied[cells], table.has_tie[rows], counts)


def sample_of(table: Table, lists: int, width: int, rng: np.random.Generator) -> Table:
    """Return about so many lists, or more if the items are many. A small table stays itself."""
    enough, people = max(lists, _LISTS_FOR_AN_ITEM * width), table.counts.sum()
    if people <= enough:
        return table
    counts = rng.binomial(table.counts, enough / people)
    return select(table, np.flatnonzero(counts), counts[counts > 0])


def without_ties(table: Table) -> Table:
    """Return a view of a sampler's table that takes the order it holds for each tie as true."""
    return table._replace(has_tie=np.zeros_like(table.has_tie))


@inlined
def sink(picks: Indices, tied: Flags, start: int, at: int) -> None:
    """Move a pick up to its sorted place in its tie."""
    while at > start and tied[at] and picks[at - 1] > picks[at]:
        picks[at - 1], picks[at] = picks[at], picks[at - 1]
        at -= 1


@kernel
def _standardise(
    starts: Ints, picks: Indices, tied: Flags, width: int, subset: bool
) -> tuple[Ints, Ints, Ints]:
    """Sort ties in place. Return where each row's choices and its content end, and a sort key."""
    rows = len(starts) - 1
    stops, ends, keys = np.empty(rows, np.int64), np.empty(rows, np.int64), np.empty(rows, np.int64)
    for row in range(rows):
        start, stop = starts[row], starts[row + 1]
        tied[start] = False
        for at in range(start, stop):
            sink(picks, tied, start, at)
        if subset or stop - start == width:  # the last place is left over, not chosen
            stop -= 1
            while tied[stop]:
                stop -= 1
        stops[row], ends[row] = stop, starts[row + 1] if subset else stop
        digest = np.int64(0)
        for at in range(start, ends[row]):
            digest = (digest ^ (2 * picks[at] + tied[at] + 1)) * 0x2545F4914F6CDD1D
            digest ^= digest >> 29
        # Rows of one length lie together, which keeps the kernels' loops predictable.
        keys[row] = min(stop - start, 255) << 55 | digest & (1 << 55) - 1
    return stops, ends, keys


@kernel
def _merge(
    starts: Ints, ends: Ints, picks: Indices, tied: Flags, keys: Ints, order: Ints
) -> tuple[Ints, Ints]:
    """Return each row's number among the distinct rows, and one row for each of those."""
    rows, firsts = np.empty(len(order), np.int64), np.empty(len(order), np.int64)
    distinct = 0
    for row in order:
        last = firsts[distinct - 1] if distinct else row
        here, there, length = starts[row], starts[last], ends[row] - starts[row]
        same = distinct > 0 and keys[row] == keys[last] and length == ends[last] - there
        for step in range(length if same else 0):
            same &= picks[here + step] == picks[there + step]
            same &= tied[here + step] == tied[there + step]
        if not same:
            firsts[distinct] = row
            distinct += 1
        rows[row] = distinct - 1
    return rows, firsts[:distinct]


@kernel
def _fill(
    table: Table, sources: Ints, named: Ints, picks: Indices, tied: Flags, last_row: Ints
) -> None:
    for row in range(len(sources)):
        at = table.starts[row]
        for source in range(sources[row], sources[row] + named[row]):
            table.picks[at] = picks[source]
            last_row[picks[source]] = row
            if tied[source] and at < table.stops[row]:
                table.tied[at] = table.has_tie[row] = True
            at += 1
        item = 0
        while at < table.starts[row + 1]:
            table.picks[at] = item
            at += last_row[item] != row
            item += 1
