"""RIMDP's states before any arithmetic: the order of insertion, and the patterns of bounds.

An item still to come needs only the lowest placed item that must be above it and the highest that
must be below it. A pattern has c such tracked positions, and so c + 1 gaps. Its key holds c and,
for each related item still to come, the first and the last gap open to it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inference.arrays import Floats, Ints
from inference.compiled import kernel
from inference.kernel_tools import at, helper, inlined, whole
from inference.posets.bits import ones
from inference.posets.exact.states import (
    ALL_CELLS,
    EXPANDED,
    LEAST_SECONDS,
    LEVEL,
    NODES,
    SECONDS,
    States,
    add_edge,
    hold,
    may_expand,
)
from inference.posets.graph import inferiors, neighbour_ranges, top_down

Bytes = NDArray[np.uint8]

MOST_TRACKED = 24
GAP_BITS = 5
"""An edge's label is the gap, then a bit for each of the c + 1 positions that stays tracked."""

_LONGEST_PLANNED = 1500
_PATTERNS_PER_TRACKED = 1.5
_MOVE_SECONDS = 45e-9
_ITEM_SECONDS = 3e-9
_RUN_SECONDS = 3.5e-9
_CELL_SECONDS = 0.22e-9


class Schedule(NamedTuple):
    """The insertions in order. Related items are numbered by their turn."""

    order: Ints
    steps: Ints
    """For each related item, how many items are placed before it."""
    over: Bytes
    """Whether one related item must be above another."""


@inlined
def choose(n: int, k: int) -> float:
    top = bottom = 1.0
    for step in range(k):
        top *= max(n - step, 0)
        bottom *= step + 1
    return float(np.rint(top / bottom))


@kernel
def both_ends_order(size: int, edges: Ints) -> Ints:
    """Return the cheapest order that grows a run of the reference, by a shortest path over runs.

    Under Mallows each run is itself Mallows. A run tracks at most its items with a cover outside.
    """
    order = np.zeros(size, np.int64)
    if size > _LONGEST_PLANNED:
        for item in range(size):
            order[item] = item
        return order
    first, last = neighbour_ranges(size, edges)
    cells = _cell_guesses(size, len(edges))
    cost, freed = np.zeros((size + 1, size + 1)), np.zeros(size, np.int64)
    for start in range(size - 1, -1, -1):
        tracked = 0
        for item in range(start, size):
            freed[item] = 0
        for item in range(start, size):
            freed[last[item]] += first[item] >= start
            tracked += 1 - freed[item]
            before = min(cost[start + 1, item + 1], cost[start, item])
            cost[start, item + 1] = (
                before + cells[item + 1 - start, min(tracked, cells.shape[1] - 1)]
            )
    start, end = 0, size
    for step in range(size - 1, -1, -1):
        if cost[start + 1, end] < cost[start, end - 1]:
            order[step] = start
            start += 1
        else:
            end -= 1
            order[step] = end
    return order


@helper()
def _cell_guesses(size: int, edges: int) -> Floats:
    cells = np.zeros((size + 1, min(2 * edges, MOST_TRACKED) + 1))
    for length in range(size + 1):
        cells[length, 0] = 1.0
        for tracked in range(1, cells.shape[1]):
            growth = max((length - tracked + 1) / tracked, 1.0) * _PATTERNS_PER_TRACKED
            cells[length, tracked] = cells[length, tracked - 1] * growth
    return cells


@kernel
def schedule_of(order: Ints, edges: Ints) -> tuple[Ints, Ints, Bytes]:
    """Return the fields of a `Schedule`."""
    first, last = neighbour_ranges(len(order), edges)
    turn, steps = np.zeros(len(order), np.int64), np.zeros(len(order) + 1, np.int64)
    count = whole(0)
    for step, item in enumerate(order):
        turn[item], steps[count] = count, step
        count += first[item] != last[item]
    steps[count] = len(order)
    numbered = np.zeros((len(edges), 2), np.int64)
    for edge in range(len(edges)):
        numbered[edge, 0], numbered[edge, 1] = turn[edges[edge, 0]], turn[edges[edge, 1]]
    starts, below = inferiors(count, numbered)
    heights = top_down(count, starts, below)
    over = np.zeros((count, count), np.uint8)
    for place in range(count - 1, -1, -1):
        item = heights[place]
        for edge in range(starts[item], starts[item + 1]):
            lower = below[edge]
            over[item, lower] = 1
            for other in range(count):
                over[at(item), other] |= over[at(lower), other]
    return order, steps[: count + 1], over


@kernel(_nrt=False)
def grow_patterns(states: States, keys: Bytes, schedule: Schedule, seconds: float) -> None:
    """Expand patterns: the next related item may go into each gap open to it."""
    work, count = 0, len(schedule.over)
    while may_expand(states, seconds, MOST_TRACKED + 2, work):
        node, turn = states.tally[EXPANDED], states.tally[LEVEL]
        tracked = whole(keys[node, 0])
        if tracked > MOST_TRACKED:
            states.cost[LEAST_SECONDS] = np.inf
            return
        _count_free_steps(states, schedule, turn, tracked)
        if turn < count:
            for gap in range(whole(keys[node, 1 + turn]), whole(keys[node, 1 + count + turn]) + 1):
                kept = _insert(keys, node, states.tally[NODES], schedule.over, turn, gap)
                add_edge(states, kept << GAP_BITS | gap)
                placed, follows = schedule.steps[turn], kept >> gap & 1
                states.cost[SECONDS] += _move_seconds(placed + follows, tracked + follows)
                states.cost[SECONDS] += _ITEM_SECONDS * count
                work += 1 + count // 4
        states.tally[EXPANDED] += 1


@inlined
def _move_seconds(positions: int, tracked: int) -> float:
    runs = choose(positions - 1, tracked - 1)
    return _MOVE_SECONDS + _RUN_SECONDS * runs + _CELL_SECONDS * choose(positions, tracked)


@inlined
def _count_free_steps(states: States, schedule: Schedule, turn: int, tracked: int) -> None:
    """Add the time and memory of a pattern, from its making until the next related item."""
    first, last = schedule.steps[turn - 1] + 1 if turn else 0, schedule.steps[turn]
    states.cost[ALL_CELLS] += choose(last + 1, tracked + 1) - choose(first, tracked + 1)
    hold(states, 2 * turn, choose(first, tracked))
    hold(states, 2 * turn + 2, choose(last, tracked))
    if last > first:
        hold(states, 2 * turn + 1, choose(last, tracked) + choose(last - 1, tracked))
    if last > first and tracked:
        runs = choose(last, tracked) - choose(first, tracked)
        cells = choose(last, tracked + 1) - choose(first, tracked + 1)
        states.cost[SECONDS] += (tracked + 1) * (
            _MOVE_SECONDS * (last - first) + _CELL_SECONDS * cells
        )
        states.cost[SECONDS] += min(tracked + 1, 3.5) * _RUN_SECONDS * runs


@inlined
def _insert(keys: Bytes, node: int, new: int, over: Bytes, turn: int, gap: int) -> int:
    """Write the pattern that follows an insertion, and return the positions that it keeps."""
    count, tracked = len(over), whole(keys[node, 0])
    for byte in range(keys.shape[1]):
        keys[at(new), byte] = 0
    kept = 0
    for item in range(turn + 1, count):
        first, last = (
            whole(keys[at(node), at(1 + item)]),
            whole(keys[at(node), at(1 + count + item)]),
        )
        first = max(first + (first > gap), (gap + 1) * over[at(turn), at(item)])
        last = min(last + (last >= gap), gap if over[at(item), at(turn)] else tracked + 1)
        keys[at(new), at(1 + item)], keys[at(new), at(1 + count + item)] = first, last
        kept |= (1 << first) >> 1 | 1 << last
    kept &= (2 << tracked) - 1
    for item in range(turn + 1, count):
        for byte in (at(1 + item), at(1 + count + item)):
            keys[at(new), byte] = ones(kept & ((1 << whole(keys[at(new), byte])) - 1))
    keys[new, 0] = ones(kept)
    return kept
