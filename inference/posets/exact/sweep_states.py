"""The sets of items that can be left as a ranking is filled from the top."""

from typing import NamedTuple

import numpy as np

from inference.arrays import Floats, Ints
from inference.kernel_tools import at, helper, inlined, kernel_unless_few, whole
from inference.posets.bits import copy_without, holds_any, members, toggle
from inference.posets.exact.arithmetic import plus
from inference.posets.exact.states import (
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
from inference.posets.graph import inferiors

_EDGE_SECONDS = 50e-9
_NODE_SECONDS = 100e-9
_SETUP_SECONDS = 8e-9
_CELL_SECONDS = 1.5e-9
_TERM_SECONDS = 0.15e-9


class Shape(NamedTuple):
    """The related items of a knot, numbered from 0 in reference order."""

    above_starts: Ints
    above: Ints
    below_starts: Ints
    below: Ints
    loose: Ints
    """How many interchangeable items come before each one, and last how many there are."""
    releases: bool
    """Whether an item with none below it leaves the set as soon as none is left above it."""


@kernel_unless_few()
def shape_of(size: int, edges: Ints, phi: float) -> tuple[Ints, Ints, Ints, Ints, Ints, bool]:
    """Return the fields of a `Shape`. With phi = 0 every item is listed and none is released."""
    roles = np.zeros(size, np.int64)
    for edge in range(len(edges)):
        roles[edges[edge, 0]] |= 1
        roles[edges[edge, 1]] |= 2
    number, loose = np.zeros(size, np.int64), np.zeros(size + 1, np.int64)
    count = whole(0)
    for item in range(size):
        if roles[item] or phi == 0:
            number[item] = count
            count += 1
            loose[count] = loose[count - 1]
        loose[count] += 0 < phi < 1 and not roles[item] & 1
    down, up = np.zeros((len(edges), 2), np.int64), np.zeros((len(edges), 2), np.int64)
    for edge in range(len(edges)):
        down[edge, 0] = up[edge, 1] = number[edges[edge, 0]]
        down[edge, 1] = up[edge, 0] = number[edges[edge, 1]]
    above_starts, above = inferiors(count, up)
    below_starts, below = inferiors(count, down)
    return above_starts, above, below_starts, below, loose[: count + 1], phi > 0


@inlined
def is_lowest(shape: Shape, item: int) -> bool:
    return bool(shape.below_starts[at(item)] == shape.below_starts[at(item + 1)])


@inlined
def most_between(shape: Shape, early: int, late: int) -> int:
    """Return how many loose items can lie between two neighbours in a set."""
    count: int = shape.loose[at(late)] - shape.loose[at(early)]
    return max(count - is_lowest(shape, early), 0)


@helper(_nrt=False)
def cells_and_gaps(shape: Shape, items: Ints, count: int) -> tuple[float, int]:
    """Return the number of ways to fill a set's gaps, and the number of gaps that can be filled."""
    cells, gaps = 1.0, 0
    for place in range(1, count):
        most = most_between(shape, items[place - 1], items[place])
        cells *= most + 1
        gaps += most > 0
    return cells, gaps


@kernel_unless_few(lambda states, shape, *_: len(shape.loose) - 1 + shape.loose[-1], _nrt=False)
def grow_lattice(states: States, shape: Shape, seconds: float, items: Ints) -> None:
    """Expand sets: each item with none left above it may be picked next. `items` is scratch."""
    work = 0
    while may_expand(states, seconds, len(items), work):
        node = states.tally[EXPANDED]
        count = members(states.keys, node, items)
        for place in range(count):
            if not holds_any(states.keys, node, shape.above_starts, shape.above, items[place]):
                _pick(states, shape, node, items[place])
        picks = states.starts[node + 1] - states.starts[node]
        cells, gaps = cells_and_gaps(shape, items, count)
        per_pick = _EDGE_SECONDS * (1 + count / 32)
        per_cell = _CELL_SECONDS + _TERM_SECONDS * (gaps + 2 * picks)
        states.cost[SECONDS] += _NODE_SECONDS + picks * per_pick + cells * per_cell
        states.cost[SECONDS] += min(cells - 1, 100) * _SETUP_SECONDS
        # Every subset of these picks leads to a set of its own.
        least = np.ldexp(picks * _EDGE_SECONDS / 2, min(picks, 900))
        states.cost[LEAST_SECONDS] = max(states.cost[LEAST_SECONDS], least)
        hold(states, states.tally[LEVEL], cells)
        hold(states, states.tally[LEVEL] + 1, cells)
        states.tally[EXPANDED] += 1
        work += count // 4 + picks * states.keys.shape[1]


@inlined
def _pick(states: States, shape: Shape, node: int, item: int) -> None:
    new = states.tally[NODES]
    copy_without(states.keys, new, states.keys, node, item)
    if shape.releases:
        for entry in range(shape.below_starts[item], shape.below_starts[item + 1]):
            lower = shape.below[entry]
            if is_lowest(shape, lower) and not holds_any(
                states.keys, new, shape.above_starts, shape.above, lower
            ):
                toggle(states.keys, new, lower)
    add_edge(states, item)


@kernel_unless_few(lambda states, log_chances, *_: len(log_chances), _nrt=False)
def sum_paths(
    states: States, log_chances: Floats, first: int, end: int, items: Ints, logs: Floats
) -> None:
    """Set `logs` for a range of sets to the log weight of all ways to finish them."""
    for node in range(end - 1, first - 1, -1):
        place = 0
        logs[node] = -np.inf if members(states.keys, node, items) else 0.0
        for edge in range(states.starts[node], states.starts[node + 1]):
            while items[place] != states.label[edge]:
                place += 1
            term = log_chances[items[place], place] + logs[states.child[edge]]
            logs[node] = plus(logs[node], term, True)
