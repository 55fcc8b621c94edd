"""The sets of items that can be left as a ranking is filled from the top."""

from typing import NamedTuple

import numpy as np

from inference.arrays import Floats, Ints
from inference.compiled import kernel
from inference.posets.arithmetic import at, inlined, plus
from inference.posets.bits import copy_without, holds_any, lowest, toggle
from inference.posets.graph import inferiors
from inference.posets.search import (
    EXPANDED,
    LEAST_SECONDS,
    LEVEL,
    NODES,
    SECONDS,
    Graph,
    add_edge,
    hold,
    may_expand,
)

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


@kernel
def shape_of(size: int, edges: Ints, phi: float) -> tuple[Ints, Ints, Ints, Ints, Ints, bool]:
    """Return the fields of a `Shape`. With phi = 0 every item is listed and none is released."""
    roles = np.zeros(size, np.int64)
    for edge in range(len(edges)):
        roles[edges[edge, 0]] |= 1
        roles[edges[edge, 1]] |= 2
    number, loose = np.zeros(size, np.int64), np.zeros(size + 1, np.int64)
    count = 0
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


@inlined
def members(keys: Ints, node: int, items: Ints) -> int:
    """List a set in `items`, and return its size."""
    count = 0
    for word in range(keys.shape[1]):
        bits = keys[at(node), word]
        while bits:
            items[at(count)] = 64 * word + lowest(bits)
            count += 1
            bits &= bits - 1
    return count


@kernel(_nrt=False)
def cells_and_gaps(shape: Shape, items: Ints, count: int) -> tuple[float, int]:
    """Return the number of ways to fill a set's gaps, and the number of gaps that can be filled."""
    cells, gaps = 1.0, 0
    for place in range(1, count):
        most = most_between(shape, items[place - 1], items[place])
        cells *= most + 1
        gaps += most > 0
    return cells, gaps


@kernel
def grow_lattice(graph: Graph, shape: Shape, seconds: float) -> None:
    """Expand sets: each item with none left above it may be picked next."""
    _grow(graph, shape, seconds, np.zeros(len(shape.loose), np.int64))


@kernel(_nrt=False)
def _grow(graph: Graph, shape: Shape, seconds: float, items: Ints) -> None:
    work = 0
    while may_expand(graph, seconds, len(items), work):
        node = graph.tally[EXPANDED]
        count = members(graph.keys, node, items)
        for place in range(count):
            if not holds_any(graph.keys, node, shape.above_starts, shape.above, items[place]):
                _pick(graph, shape, node, items[place])
        picks = graph.starts[node + 1] - graph.starts[node]
        cells, gaps = cells_and_gaps(shape, items, count)
        per_pick = _EDGE_SECONDS * (1 + count / 32)
        per_cell = _CELL_SECONDS + _TERM_SECONDS * (gaps + 2 * picks)
        graph.cost[SECONDS] += _NODE_SECONDS + picks * per_pick + cells * per_cell
        graph.cost[SECONDS] += min(cells - 1, 100) * _SETUP_SECONDS
        # Every subset of these picks leads to a set of its own.
        least = np.ldexp(picks * _EDGE_SECONDS / 2, min(picks, 900))
        graph.cost[LEAST_SECONDS] = max(graph.cost[LEAST_SECONDS], least)
        hold(graph, graph.tally[LEVEL], cells)
        hold(graph, graph.tally[LEVEL] + 1, cells)
        graph.tally[EXPANDED] += 1
        work += count // 4 + picks * graph.keys.shape[1]


@inlined
def _pick(graph: Graph, shape: Shape, node: int, item: int) -> None:
    new = graph.tally[NODES]
    copy_without(graph.keys, new, graph.keys, node, item)
    if shape.releases:
        for entry in range(shape.below_starts[item], shape.below_starts[item + 1]):
            lower = shape.below[entry]
            if is_lowest(shape, lower) and not holds_any(
                graph.keys, new, shape.above_starts, shape.above, lower
            ):
                toggle(graph.keys, new, lower)
    add_edge(graph, item)


@kernel(_nrt=False)
def sum_paths(
    graph: Graph, first: int, end: int, log_chances: Floats, items: Ints, logs: Floats
) -> None:
    """Set `logs` for a range of sets to the log weight of all ways to finish them."""
    for node in range(end - 1, first - 1, -1):
        place = 0
        logs[node] = -np.inf if members(graph.keys, node, items) else 0.0
        for edge in range(graph.starts[node], graph.starts[node + 1]):
            while items[place] != graph.label[edge]:
                place += 1
            term = log_chances[items[place], place] + logs[graph.child[edge]]
            logs[node] = plus(logs[node], term, True)
