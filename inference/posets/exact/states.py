"""The graph of a method's states, listed level by level before any arithmetic."""

from typing import NamedTuple

import numpy as np

from inference.arrays import Floats, Indices, Ints
from inference.kernel_tools import helper, inlined
from inference.posets.bits import intern, slots_for

# Places in `States.tally` and `States.cost`.
EXPANDED, NODES, LEVEL, SLOTS = range(4)
SECONDS, CELLS, LEAST_SECONDS, ALL_CELLS = range(4)

_NEW_CELL_SECONDS = 2e-9
"""What the system takes to lend memory."""
_WORK_BETWEEN_PAUSES = 3_000_000


class States(NamedTuple):
    """Node n has `keys[n]`, and edges from `starts[n]` to `starts[n + 1]` into the next level."""

    keys: Ints
    starts: Ints
    child: Indices
    label: Indices
    levels: Ints
    """Each level's first node."""
    table: Indices
    tally: Ints
    cost: Floats
    demand: Floats
    """The cells held at once, for each step of the sweep."""


def planted(root: Ints, nodes: int, levels: int) -> States:
    """Return the root alone, with room for `nodes`."""
    states = States(
        keys=np.empty((nodes, len(root)), np.int64),
        starts=np.zeros(nodes + 1, np.int64),
        child=np.empty(4 * nodes, np.int32),
        label=np.empty(4 * nodes, np.int32),
        levels=np.zeros(levels + 3, np.int64),
        table=np.empty(2 * nodes, np.int32),
        tally=np.zeros(4, np.int64),
        cost=np.zeros(4),
        demand=np.zeros(2 * levels + 4),
    )
    states.keys[0] = root
    states.levels[1] = states.tally[NODES] = 1
    return states


@helper(_nrt=False)
def _rehash(states: States, slots: int) -> None:
    """Enter the level that is being listed into a table of another size."""
    states.tally[SLOTS] = slots
    for slot in range(slots):
        states.table[slot] = 0
    first = states.levels[states.tally[LEVEL] + 1]
    for node in range(first, states.tally[NODES]):
        intern(states.keys, node, states.table, slots, first)


@inlined
def may_expand(states: States, seconds: float, most_edges: int, work: int) -> bool:
    """Tell whether to go on with node `tally[EXPANDED]`; if so, prepare its level and the table."""
    node, nodes = states.tally[EXPANDED], states.tally[NODES]
    if node == nodes:
        states.levels[states.tally[LEVEL] + 1] = nodes
        return False
    if (
        max(states.cost[SECONDS], states.cost[LEAST_SECONDS]) > seconds
        or work > _WORK_BETWEEN_PAUSES
    ):
        return False
    if nodes + most_edges >= len(states.keys) or states.starts[node] + most_edges >= len(
        states.child
    ):
        return False
    if node == states.levels[states.tally[LEVEL] + 1]:
        states.tally[LEVEL] += 1
        states.levels[states.tally[LEVEL] + 1] = nodes
    # A table sized to the level, not to the graph, stays in the cache for longer.
    rows = nodes - states.levels[states.tally[LEVEL] + 1] + most_edges
    if states.tally[SLOTS] <= 2 * rows:
        _rehash(states, slots_for(rows))
    states.starts[node + 1] = states.starts[node]
    return True


@inlined
def add_edge(states: States, label: int) -> None:
    """Join the node being expanded to the key that was just written at `keys[tally[NODES]]`."""
    node, new = states.tally[EXPANDED], states.tally[NODES]
    first = states.levels[states.tally[LEVEL] + 1]
    child = intern(states.keys, new, states.table, states.tally[SLOTS], first)
    states.tally[NODES] += child == new
    states.child[states.starts[node + 1]], states.label[states.starts[node + 1]] = child, label
    states.starts[node + 1] += 1


@inlined
def hold(states: States, step: int, cells: float) -> None:
    """Note that `cells` more are in memory during `step`."""
    states.demand[step] += cells
    growth = max(states.demand[step] - states.cost[CELLS], 0.0)
    states.cost[SECONDS] += growth * _NEW_CELL_SECONDS
    states.cost[CELLS] = max(states.cost[CELLS], states.demand[step])
