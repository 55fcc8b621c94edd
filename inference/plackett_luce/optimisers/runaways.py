"""Whether the likelihood has a finite maximum: every item must beat every other through a chain."""

from dataclasses import asdict, dataclass

import numpy as np

from inference.arrays import Flags, Floats
from inference.compiled import kernel
from inference.packing import Packed, Table
from inference.phrases import name_some

CAUSES = {
    "unbeaten": "never ranked below the others",
    "winless": "never ranked above the others",
    "apart": "not linked to the others",
}


@dataclass(frozen=True)
class Runaways:
    """The items whose weights have no finite best value, set against the main body of items."""

    unbeaten: tuple[str, ...]
    """They beat some of the main body, and never lose to it."""
    winless: tuple[str, ...]
    """They lose to some of the main body, and never beat it."""
    apart: tuple[str, ...]
    """No chain of wins leads from them to the main body, nor back."""

    def __str__(self) -> str:
        named = asdict(self).items()
        return "; ".join(f"{CAUSES[why]}: {name_some(names)}" for why, names in named if names)


def find_runaways(packed: Packed) -> Runaways | None:
    """Return the items that keep the maximum from existing, or None if it exists."""
    table = packed.table
    rising, falling = np.zeros(packed.width), np.zeros(packed.width)
    _count_contests(table, rising, falling)
    # Most items are in the main body, and so is one that both wins and loses often.
    doubted = np.minimum(rising, falling)
    best = (np.zeros(packed.width, np.bool_),) * 2
    for _ in range(5):
        beaten, beating = (_reach(table, packed.width, doubted.argmax(), down) for down in (1, 0))
        if (beaten & beating).sum() > (best[0] & best[1]).sum():
            best = beaten, beating
        doubted[beaten & beating] = -1
        if (best[0] & best[1]).sum() >= (doubted >= 0).sum():
            break
    beaten, beating = best
    if (beaten & beating).all():
        return None
    sets = (beating & ~beaten, beaten & ~beating, ~beaten & ~beating)
    return Runaways(*(tuple(packed.items[k] for k in np.flatnonzero(flags)) for flags in sets))


def _reach(table: Table, width: int, seed: np.intp, down: int) -> Flags:
    reached: Flags = np.arange(width) == seed
    while not reached.all() and _spread(table, reached, bool(down)):
        pass
    return reached


@kernel
def _count_contests(table: Table, wins: Floats, losses: Floats) -> None:
    for row in range(len(table.counts)):
        for at in range(table.starts[row], table.starts[row + 1]):
            wins[table.picks[at]] += at < table.stops[row]
            losses[table.picks[at]] += at > table.starts[row]


@kernel
def _spread(table: Table, reached: Flags, down: bool) -> bool:
    """Mark what the marked items beat, or what beats them. Return whether anything was new."""
    before = marked = reached.sum()
    spared, beating_rows = np.zeros(len(reached), np.int64), 0
    for row in range(len(table.counts)):
        start, stop, end = table.starts[row], table.stops[row], table.starts[row + 1]
        first, last, inside = end, start, 0
        for at in range(start, end):
            if reached[table.picks[at]]:
                first, last, inside = min(first, at), at, inside + 1
        if down:
            low, high = first + 1, end if first < stop else 0
            while low < stop and table.tied[low]:
                low += 1
            if first < stop == end:  # it beats all that the row does not name
                beating_rows += 1
                for at in range(start, end):
                    spared[table.picks[at]] += 1
        else:
            low, high = start, stop if stop == end and inside < marked else min(last, stop)
            while high < stop and table.tied[high]:
                high -= 1
        for at in range(low, high):
            marked += not reached[table.picks[at]]
            reached[table.picks[at]] = True
        if marked == len(reached):
            return True
    for item in range(len(reached)):
        reached[item] |= spared[item] < beating_rows
    return bool(reached.sum() > before)
