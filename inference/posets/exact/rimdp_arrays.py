"""RIMDP's arithmetic: inserting one item into the arrays of every pattern.

A pattern with c tracked positions holds an array over the rising c-tuples p, at the index
sum of C(p[d], d + 1). Cells that differ only in their low positions are neighbours.
"""

from typing import NamedTuple

import numpy as np

from inference.arrays import Floats, Ints
from inference.compiled import kernel
from inference.kernel_tools import at, flag, helper, inlined, whole
from inference.posets.bits import ones
from inference.posets.exact.arithmetic import Logs, add_scaled, factor, plus, times, zero
from inference.posets.exact.rimdp_states import GAP_BITS, MOST_TRACKED, Schedule
from inference.posets.exact.states import States
from inference.posets.models import Model, fill_chances

# Rows of the odometer, which has a column for each position.
_VALUE, _LOW, _HIGH, _FROM_RANK, _FROM_SHIFT, _FROM, _TO_RANK, _TO_SHIFT, _TO = range(9)

bare = helper(_nrt=False, fastmath={"contract", "reassoc"})


class Tables(NamedTuple):
    arena: Floats
    """The arrays before a step at one end, and those after it at the other."""
    starts: Ints
    """Where each pattern's array starts, after an even and after an odd number of steps."""
    terms: Ints
    """C(n, k) at `[k, n]`, but 0 for k = 0, which marks a position that is not in the index."""
    masses: Floats
    """Runs of sums of this step's chances; see `_Runs`."""


class _Runs(NamedTuple):
    """Where each run starts in `Tables.masses`."""

    chances: int
    unit: int
    head: int
    """The mass of the slots up to position p."""
    tail: int
    """The mass of the slots after position p."""
    between: int
    """The mass of the slots after p and up to q, at C(q, 2) + p."""


def masses_size(size: int, most_tracked: int) -> int:
    return 4 * (size + 1) + (size * size // 2 if most_tracked > 1 else 0)


@inlined
def _runs(placed: int) -> _Runs:
    return _Runs(0, placed + 1, 2 * (placed + 1), 3 * (placed + 1), 4 * (placed + 1))


@inlined
def tracked_by(states: States, node: int) -> int:
    count: int = states.keys[at(node), 0] & 255
    return count


@inlined
def _cells(tables: Tables, placed: int, tracked: int) -> int:
    return tables.terms[tracked, placed] if tracked else 1


@kernel
def binomial_terms(size: int, most: int) -> Ints:
    """Return `Tables.terms`. Entries that overflow belong to no array that fits in memory."""
    terms = np.zeros((most + 3, size + 2), np.int64)
    for n in range(1, size + 2):
        terms[1, n] = n
        for k in range(2, most + 3):
            terms[k, n] = terms[k, n - 1] + terms[k - 1, n - 1]
    return terms


@kernel
def run_steps(
    states: States,
    schedule: Schedule,
    model: Model,
    tables: Tables,
    where: Ints,
    most_cells: int,
    logs: Logs,
) -> tuple[int, int]:
    """Insert items until `most_cells` are filled, or a step is that large alone.

    `where` holds the steps done, the level, and which end holds the arrays. Returns the cells
    filled, and those of a large step that is prepared: the caller must `fill_range` all of them.
    """
    filled = 0
    while where[0] < len(schedule.order) and filled < most_cells:
        placed, level = where[0], where[1]
        related = schedule.steps[level] == placed
        where[0] += 1
        alone = states.levels[level + 1] - states.levels[level] == 1
        if not related and alone and tracked_by(states, states.levels[level]) == 0:
            continue
        where[1], where[2] = level + related, 1 - where[2]
        cells, widest = _place(states, tables, placed + 1, level, where)
        fill_chances(tables.masses, model, placed, flag(logs is not None))
        _sum_masses(tables.masses, placed, schedule.order[placed] < schedule.order[0], widest, logs)
        if cells >= most_cells:
            return filled, cells
        fill_range(states, schedule, tables, where, whole(0), cells, logs)
        filled += cells + placed
    return filled, 0


@inlined
def _place(
    states: States, tables: Tables, placed: int, source_level: int, where: Ints
) -> tuple[int, int]:
    """Lay out the new arrays. Return their cells, and the most positions in an old pattern."""
    first, end = states.levels[where[1]], states.levels[where[1] + 1]
    total = widest = 0
    for node in range(first, end):
        total += _cells(tables, placed, tracked_by(states, node))
    start = len(tables.arena) - total if where[2] else 0
    for node in range(first, end):
        tables.starts[where[2], node] = start
        start += _cells(tables, placed, tracked_by(states, node))
    for node in range(states.levels[source_level], states.levels[source_level + 1]):
        widest = max(widest, tracked_by(states, node))
    return total, widest


@bare
def _sum_masses(masses: Floats, placed: int, on_left: bool, widest: int, logs: Logs) -> None:
    """Sum each gap's chances directly: a difference of running sums would cancel."""
    runs = _runs(placed)
    for slot in range((placed + 1) // 2 if on_left else 0):
        masses[slot], masses[placed - slot] = masses[placed - slot], masses[slot]
    head = tail = zero(logs)
    for slot in range(placed + 1):
        head = plus(head, masses[slot], logs)
        masses[runs.unit + slot], masses[runs.head + slot] = factor(1.0, logs), head
        masses[runs.tail + placed - slot] = tail
        tail = plus(tail, masses[placed - slot], logs)
    for high in range(1, placed if widest > 1 else 0):
        row, chance = runs.between + high * (high - 1) // 2, masses[high]
        for low in range(high - 1):
            masses[at(row + low)] = plus(masses[at(row - high + 1 + low)], chance, logs)
        masses[row + high - 1] = chance


@kernel
def fill_range(
    states: States,
    schedule: Schedule,
    tables: Tables,
    where: Ints,
    first: int,
    end: int,
    logs: Logs,
) -> None:
    """Fill about the cells from `first` to `end` of the step just prepared.

    Ranges are rounded to whole values of a pattern's last position, so no two share a cell.
    """
    odometer = np.zeros((9, MOST_TRACKED + 4), np.int64)
    _fill_range(states, schedule, tables, where, first, end, odometer, logs)


@bare
def _fill_range(
    states: States,
    schedule: Schedule,
    tables: Tables,
    where: Ints,
    first: int,
    end: int,
    odometer: Ints,
    logs: Logs,
) -> None:
    placed, level, side = where[0] - 1, where[1], where[2]
    related = level > 0 and schedule.steps[level - 1] == placed
    base = tables.starts[side, states.levels[level]]
    for node in range(states.levels[level], states.levels[level + 1]):
        start, tracked = tables.starts[side, node], tracked_by(states, node)
        low, high = _last_positions(
            tables, tracked, placed + 1, base + first - start, base + end - start
        )
        for cell in range(
            tables.terms[tracked, low] if tracked else low,
            tables.terms[tracked, high] if tracked else high,
        ):
            tables.arena[at(start + cell)] = zero(logs)
    for node in range(states.levels[level - related], states.levels[level - related + 1]):
        tracked = tracked_by(states, node)
        for move in range(
            states.starts[node + 1] - states.starts[node] if related else tracked + 1
        ):
            child, gap, kept = node, move, (2 << tracked) - 1 - (1 << move)
            if related:
                edge = states.starts[node] + move
                child, label = states.child[edge], states.label[edge]
                gap, kept = label & ((1 << GAP_BITS) - 1), label >> GAP_BITS
            start = tables.starts[side, child]
            low, high = _last_positions(
                tables, ones(kept), placed + 1, base + first - start, base + end - start
            )
            if low < high:
                count, block = _wind(odometer, placed, tracked, gap, kept, low, high)
                odometer[_FROM, count + 1], odometer[_TO, count + 1] = (
                    tables.starts[1 - side, node],
                    start,
                )
                _move(tables, odometer, placed, count, block, gap, count > tracked, logs)


@inlined
def _last_positions(
    tables: Tables, tracked: int, placed: int, first: int, end: int
) -> tuple[int, int]:
    """Return the range of last positions whose cells begin from `first` to `end` of an array."""
    cells = _cells(tables, placed, tracked)
    if end <= 0 or first >= cells:
        return 0, 0
    if tracked == 0:
        return 0, 1
    low, high = 0, placed
    while tables.terms[tracked, low] < first:
        low += 1
    while tables.terms[tracked, high - 1] >= end:
        high -= 1
    return low, high


@inlined
def _wind(
    odometer: Ints, placed: int, tracked: int, gap: int, kept: int, low: int, high: int
) -> tuple[int, int]:
    """Set the odometer for one move. Return its positions, and how many low ones form a block.

    It runs over the old positions, with the new item's among them only if that is tracked.
    """
    follows = kept >> gap & 1
    count, rank, last, block = tracked + follows, 0, -1, 0
    for place in range(count):
        later = place >= gap + follows
        is_new = follows and place == gap
        stays = kept >> (place + (later and not follows)) & 1
        rank += stays
        last = place if stays else last
        block += block == place and stays and place < gap - 1 + follows
        odometer[_LOW, place], odometer[_HIGH, place] = place, placed + 1
        odometer[_FROM_RANK, place] = 0 if is_new else place + 1 - (later and follows)
        odometer[_FROM_SHIFT, place] = -follows * later
        odometer[_TO_RANK, place], odometer[_TO_SHIFT, place] = rank * stays, (1 - follows) * later
    if last >= 0:
        odometer[_HIGH, last] = high - odometer[_TO_SHIFT, last]
        for place in range(last, count):
            odometer[_LOW, place] = max(place, low - odometer[_TO_SHIFT, last] + place - last)
    # One more position, fixed at the end, bounds the others.
    odometer[_LOW, count], odometer[_HIGH, count] = placed + follows, placed + follows + 1
    odometer[_FROM_RANK, count] = odometer[_TO_RANK, count] = 0
    odometer[_FROM_SHIFT, count] = odometer[_TO_SHIFT, count] = 0
    odometer[_VALUE, count], odometer[_VALUE, count + 1] = placed + follows - 1, placed + 2
    return count, min(block, max(last, 0))


@inlined
def _move(
    tables: Tables,
    odometer: Ints,
    placed: int,
    count: int,
    block: int,
    gap: int,
    follows: bool,
    logs: Logs,
) -> None:
    """Add one pattern's array, with the item put in one gap, to its successor's."""
    arena, terms, runs = tables.arena, tables.terms, _runs(placed)
    if count == 0:
        add_scaled(arena, odometer[_TO, 1], arena, odometer[_FROM, 1], 1, factor(1.0, logs), logs)
        return
    place, lowest = count, max(block, 1)
    while place <= count:
        value = odometer[_VALUE, at(place)] + 1
        if value >= min(odometer[_VALUE, at(place + 1)], odometer[_HIGH, at(place)]):
            place += 1
            continue
        odometer[_VALUE, at(place)] = value
        source = (
            odometer[_FROM, at(place + 1)]
            + terms[
                at(odometer[_FROM_RANK, at(place)]), at(value + odometer[_FROM_SHIFT, at(place)])
            ]
        )
        target = (
            odometer[_TO, at(place + 1)]
            + terms[at(odometer[_TO_RANK, at(place)]), at(value + odometer[_TO_SHIFT, at(place)])]
        )
        if place > lowest:
            odometer[_FROM, at(place)], odometer[_TO, at(place)] = source, target
            place -= 1
            odometer[_VALUE, at(place)] = odometer[_LOW, at(place)] - 1
            continue
        if follows:
            masses, start = odometer[_VALUE, at(gap)] if gap else runs.chances, 0
        else:
            masses = runs.head if gap == 0 else runs.tail
            if 0 < gap < count:
                masses = runs.between + terms[2, at(odometer[_VALUE, at(gap)])]
            start = odometer[_VALUE, at(gap - 1)] if gap > 1 else 0
        if block:
            cells = terms[at(block), at(value)]
            add_scaled(arena, target, arena, source, cells, tables.masses[at(masses + start)], logs)
        elif gap + follows > 1:
            _run(
                tables,
                odometer,
                value,
                source,
                target,
                runs.unit,
                tables.masses[at(masses + start)],
                logs,
            )
        else:
            _run(tables, odometer, value, source, target, masses, factor(1.0, logs), logs)


@helper(forceinline=True, _nrt=False, fastmath={"contract", "reassoc"})
def _run(
    tables: Tables,
    odometer: Ints,
    bound: int,
    source: int,
    target: int,
    masses: int,
    scale: float,
    logs: Logs,
) -> None:
    """Go through the values of the lowest position, each with its own mass."""
    arena, first, end = tables.arena, odometer[_LOW, 0], min(bound, odometer[_HIGH, 0])
    target += odometer[_TO_SHIFT, 0] * odometer[_TO_RANK, 0]
    if odometer[_TO_RANK, 0] == 0:
        total = zero(logs)
        for value in range(first, end):
            term = times(arena[at(source + value)], tables.masses[at(masses + value)], logs)
            total = plus(total, term, logs)
        arena[at(target)] = plus(arena[at(target)], times(total, scale, logs), logs)
    elif odometer[_FROM_RANK, 0] == 0:
        add_scaled(
            arena,
            target + first,
            tables.masses,
            masses + first,
            end - first,
            arena[at(source)],
            logs,
        )
    else:
        for value in range(first, end):
            mass = times(scale, tables.masses[at(masses + value)], logs)
            term = times(arena[at(source + value)], mass, logs)
            arena[at(target + value)] = plus(arena[at(target + value)], term, logs)
