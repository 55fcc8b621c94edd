"""The arithmetic of the pick sweep under Mallows.

A set of related items holds an array over how many loose items are left in each gap between them.
A cell is the probability that those items, taken alone, keep the relations. Loose items before the
first related item or after the last change nothing, and gaps merge as their dividers go.

The last few gaps make up a row. Picks elsewhere add whole rows; picks inside go through tables.
"""

from typing import NamedTuple

import numpy as np

from inference.arrays import Floats, Ints
from inference.compiled import kernel
from inference.kernel_tools import at, helper, inlined
from inference.posets.bits import holds, members
from inference.posets.exact.arithmetic import Logs, add_scaled, certain, factor, plus, times, zero
from inference.posets.exact.states import LEVEL, States
from inference.posets.exact.sweep_states import Shape, cells_and_gaps, most_between

_ROW_GAPS = 4
_ROW_CELLS = 512

# Rows of `_Work.gaps`, of `_Work.picks` and of `_Work.cells`.
_AFTER, _SIZE, _STRIDE, _LEFT, _BEFORE = range(5)
_PLACE, _GAPS_BEFORE, _START, _WHOLE = range(4)
_ORDER, _TOTAL, _TALLY = range(_ROW_GAPS, _ROW_GAPS + 3)

bare = helper(_nrt=False, fastmath={"contract"})


class _Work(NamedTuple):
    powers: Floats
    numbers: Floats
    inverses: Floats
    items: Ints
    child_items: Ints
    child_strides: Ints
    gaps: Ints
    picks: Ints
    strides: Ints
    """For each pick, the stride in its child's array of each of this set's gaps."""
    offsets: Ints
    weights: Floats
    cells: Ints
    """For each cell of a row: its count in each gap of the row, then order and totals."""
    sources: Ints
    chances: Floats
    row: Floats


@kernel
def place_arrays(states: States, shape: Shape, arena_size: int) -> tuple[Ints, Ints]:
    """Return where each set's array starts, and its size. Levels alternate between the ends."""
    levels = states.tally[LEVEL] + 1
    starts, sizes = (
        np.zeros(states.levels[levels], np.int64),
        np.zeros(states.levels[levels], np.int64),
    )
    items = np.zeros(len(shape.loose), np.int64)
    for level in range(levels):
        used = 0
        for node in range(states.levels[level], states.levels[level + 1]):
            sizes[node] = cells_and_gaps(shape, items, members(states.keys, node, items))[0]
            starts[node] = arena_size - used - sizes[node] if level & 1 else used
            used += sizes[node]
    return starts, sizes


@kernel
def fill_sets(
    states: States,
    shape: Shape,
    phi: float,
    arena: Floats,
    starts: Ints,
    nodes: tuple[int, int],
    cells: tuple[int, int],
    logs: Logs,
) -> None:
    """Fill a range of cells in each of a range of sets, the last set first."""
    most_picks = 1
    for node in range(nodes[0], nodes[1]):
        most_picks = max(most_picks, states.starts[node + 1] - states.starts[node])
    count, loose = len(shape.loose), shape.loose[-1]
    width = max(_ROW_CELLS, loose + 1) + 2
    work = _Work(
        np.empty(count + loose + 1),
        np.empty(count + loose + 1),
        np.empty(count + loose + 1),
        np.empty(count, np.int64),
        np.empty(count, np.int64),
        np.empty(count, np.int64),
        np.empty((5, count + 1), np.int64),
        np.empty((4, most_picks), np.int64),
        np.empty((most_picks, count), np.int64),
        np.empty((most_picks, width), np.int64),
        np.empty((most_picks, width)),
        np.empty((_ROW_GAPS + 3, width), np.int64),
        np.empty((width, _ROW_GAPS), np.int64),
        np.empty((width, _ROW_GAPS)),
        np.empty(width),
    )
    power, number = factor(1.0, logs), 0.0
    for n in range(len(work.powers)):
        work.powers[n], work.numbers[n] = power, factor(number, logs)
        work.inverses[n] = factor(1 / number, logs)
        power, number = times(power, factor(phi, logs), logs), 1 + phi * number
    for node in range(nodes[1] - 1, nodes[0] - 1, -1):
        _fill_set(states, shape, work, arena, starts, node, cells, logs)


@bare
def _fill_set(
    states: States,
    shape: Shape,
    work: _Work,
    arena: Floats,
    starts: Ints,
    node: int,
    cells: tuple[int, int],
    logs: Logs,
) -> None:
    count = members(states.keys, node, work.items)
    gaps, outer, width, size = _lay_out(shape, work, count)
    if size == 1:
        arena[starts[node]] = _lone_cell(states, shape, work, arena, starts, node, count, logs)
        return
    _list_cells(work, gaps, outer, width, logs)
    picks = states.starts[node + 1] - states.starts[node]
    for pick in range(picks):
        edge = states.starts[node] + pick
        _link(states, shape, work, edge, pick, count, gaps)
        work.picks[_START, pick] += starts[states.child[edge]]
        _list_offsets(work, pick, gaps, outer, width)
    for gap in range(outer):
        work.gaps[_LEFT, gap] = cells[0] // work.gaps[_STRIDE, gap] % work.gaps[_SIZE, gap]
        for pick in range(picks):
            work.picks[_START, pick] += work.gaps[_LEFT, gap] * work.strides[pick, gap]
    for cell in range(cells[0], min(cells[1], size), width):
        _fill_row(work, arena, starts[node] + cell, count, picks, outer, width, logs)
        _next_row(work, picks, outer)


@inlined
def _lone_cell(
    states: States,
    shape: Shape,
    work: _Work,
    arena: Floats,
    starts: Ints,
    node: int,
    count: int,
    logs: Logs,
) -> float:
    """Return the only cell of a set with no room in its gaps."""
    if count == 0:
        return certain(logs)
    total, place = zero(logs), 0
    for edge in range(states.starts[node], states.starts[node + 1]):
        cell = starts[states.child[edge]]
        if shape.loose[-1]:
            _link(states, shape, work, edge, 0, count, 0)
            cell += work.picks[_START, 0]
        while work.items[place] != states.label[edge]:
            place += 1
        total = plus(total, times(work.powers[place], arena[cell], logs), logs)
    return times(total, work.inverses[count], logs)


@inlined
def _lay_out(shape: Shape, work: _Work, count: int) -> tuple[int, int, int, int]:
    """List the gaps with room; return how many, how many are outside a row, and the two sizes."""
    gaps = 0
    for place in range(count - 1):
        work.gaps[_AFTER, gaps] = place
        work.gaps[_SIZE, gaps] = 1 + most_between(shape, work.items[place], work.items[place + 1])
        gaps += work.gaps[_SIZE, gaps] > 1
    outer, width, size = gaps, 1, 1
    for gap in range(gaps - 1, -1, -1):
        work.gaps[_STRIDE, gap] = size
        size *= work.gaps[_SIZE, gap]
        if gap == gaps - 1 or (gaps - gap <= _ROW_GAPS and size <= _ROW_CELLS):
            outer, width = gap, size
    return gaps, outer, width, size


@bare
def _list_cells(work: _Work, gaps: int, outer: int, width: int, logs: Logs) -> None:
    """Tabulate the loose picks inside a row. Cells go by total, so neighbours need not wait."""
    cells, inner = work.cells, gaps - outer
    for cell in range(width + 1):
        cells[_TALLY, cell] = 0
    for cell in range(width):
        carry, total = 1, 0
        for gap in range(inner - 1, -1, -1):
            left = cells[gap, cell - 1] + carry if cell else 0
            carry = int(left == work.gaps[_SIZE, outer + gap])
            cells[gap, cell] = 0 if carry else left
            total += cells[gap, cell]
        cells[_TOTAL, cell] = total
        cells[_TALLY, total + 1] += 1
    for total in range(width):
        cells[_TALLY, total + 1] += cells[_TALLY, total]
    for cell in range(width):
        turn = cells[_TALLY, cells[_TOTAL, cell]]
        cells[_TALLY, cells[_TOTAL, cell]] += 1
        cells[_ORDER, turn] = cell
        before = 0
        for gap in range(_ROW_GAPS):
            work.sources[turn, gap], work.chances[turn, gap] = width, zero(logs)
            if gap < inner and cells[gap, cell]:
                power = work.powers[work.gaps[_AFTER, outer + gap] + 1 + before]
                work.sources[turn, gap] = cell - work.gaps[_STRIDE, outer + gap]
                work.chances[turn, gap] = times(power, work.numbers[cells[gap, cell]], logs)
                before += cells[gap, cell]


@bare
def _link(
    states: States, shape: Shape, work: _Work, edge: int, pick: int, count: int, gaps: int
) -> None:
    """Find a cell's place in the child's array, as a linear function of its counts."""
    child, item = states.child[edge], states.label[edge]
    kept = members(states.keys, child, work.child_items)
    stride = next_stride = 0
    released = 0
    for place in range(count - 1, -1, -1):
        member = work.items[place]
        work.child_strides[place] = stride
        if member == item:
            work.picks[_PLACE, pick] = place
        elif holds(states.keys, child, member):
            kept -= 1
            most = most_between(shape, work.child_items[kept - 1], member) if kept else 0
            next_stride = max(next_stride, 1)
            stride = next_stride if most else 0
            next_stride *= most + 1
        else:
            released += stride
    work.picks[_START, pick], work.picks[_GAPS_BEFORE, pick] = released, 0
    for gap in range(gaps):
        work.strides[pick, gap] = work.child_strides[work.gaps[_AFTER, gap]]
        work.picks[_GAPS_BEFORE, pick] += work.gaps[_AFTER, gap] < work.picks[_PLACE, pick]


@bare
def _list_offsets(work: _Work, pick: int, gaps: int, outer: int, width: int) -> None:
    """Tabulate a pick whose weight varies along a row, or that lands on no run of the child."""
    whole = work.picks[_GAPS_BEFORE, pick] <= outer
    for gap in range(outer, gaps):
        whole &= work.strides[pick, gap] == work.gaps[_STRIDE, gap]
    work.picks[_WHOLE, pick] = whole
    for cell in range(0 if whole else width):
        offset = before = 0
        for gap in range(outer, gaps):
            left = work.cells[at(gap - outer), cell]
            offset += left * work.strides[at(pick), at(gap)]
            before += left if gap < work.picks[_GAPS_BEFORE, at(pick)] else 0
        work.offsets[at(pick), cell], work.weights[at(pick), cell] = offset, work.powers[at(before)]


@inlined
def _fill_row(
    work: _Work,
    arena: Floats,
    start: int,
    count: int,
    picks: int,
    outer: int,
    width: int,
    logs: Logs,
) -> None:
    row = work.row
    for cell in range(width + 1):
        row[cell] = zero(logs)
    before = 0
    for gap in range(outer):
        left = work.gaps[_LEFT, gap]
        work.gaps[_BEFORE, gap] = before
        if left:
            power = work.powers[at(work.gaps[_AFTER, gap] + 1 + before)]
            weight = times(power, work.numbers[at(left)], logs)
            add_scaled(row, 0, arena, start - work.gaps[_STRIDE, gap], width, weight, logs)
            before += left
    work.gaps[_BEFORE, outer] = before
    for pick in range(picks):
        ahead = work.gaps[_BEFORE, at(min(work.picks[_GAPS_BEFORE, pick], outer))]
        weight, source = work.powers[at(work.picks[_PLACE, pick] + ahead)], work.picks[_START, pick]
        if work.picks[_WHOLE, pick]:
            add_scaled(row, 0, arena, source, width, weight, logs)
            continue
        for cell in range(width):
            term = times(weight, work.weights[pick, cell], logs)
            term = times(term, arena[at(source + work.offsets[pick, cell])], logs)
            row[cell] = plus(row[cell], term, logs)
    power = work.powers[at(before)]
    for turn in range(width):
        inside = times(work.chances[turn, 0], row[at(work.sources[turn, 0])], logs)
        for gap in range(1, _ROW_GAPS):
            term = times(work.chances[turn, gap], row[at(work.sources[turn, gap])], logs)
            inside = plus(inside, term, logs)
        place = at(work.cells[_ORDER, turn])
        inverse = work.inverses[at(count + before + work.cells[_TOTAL, place])]
        row[place] = times(plus(row[place], times(power, inside, logs), logs), inverse, logs)
    for cell in range(width):
        arena[at(start + cell)] = row[cell]


@inlined
def _next_row(work: _Work, picks: int, outer: int) -> None:
    for gap in range(outer - 1, -1, -1):
        left = work.gaps[_LEFT, gap]
        change = 1 if left + 1 < work.gaps[_SIZE, gap] else -left
        work.gaps[_LEFT, gap] += change
        for pick in range(picks):
            work.picks[_START, pick] += change * work.strides[pick, at(gap)]
        if change == 1:
            return
