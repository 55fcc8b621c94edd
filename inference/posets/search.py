"""The graph of a sweep's states, listed level by level before any arithmetic.

Listing the states gives the sweep's time and memory. It can pause at any node, so the planner
advances whichever method looks cheapest and wastes little on the others.
"""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from inference.arrays import Floats, Indices, Ints
from inference.compiled import kernel
from inference.posets.arithmetic import Logs, inlined, trusted_log
from inference.posets.bits import intern
from inference.posets.budget import Budget
from inference.posets.models import Model
from inference.posets.reductions import Knot

Whole = TypeVar("Whole", np.int32, np.int64)

PLANNING = "Choosing a method"

# Places in `Graph.tally` and `Graph.cost`.
EXPANDED, NODES, LEVEL, SLOTS = range(4)
SECONDS, CELLS, LEAST_SECONDS, ALL_CELLS = range(4)

_NEW_CELL_SECONDS = 2e-9
"""What the system takes to lend memory."""
_FIRST_NODES = 256
_MOST_EDGES = 2**31 - 1
_WORK_BETWEEN_PAUSES = 3_000_000
_OVERHEAD_BYTES = 1 << 20
_COPY_BYTES = 32 << 20


class Graph(NamedTuple):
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


class Method(ABC):
    """One exact way to the probability of one knot."""

    name: str
    seconds = 0.0
    """The forecast for one thread. Until the method is `ready`, a lower bound."""
    memory = 0.0
    held = 0.0
    """The most bytes that preparing has taken so far."""
    share_listed = 0.0
    ready = False

    def explore(self, seconds: float, budget: Budget) -> None:
        """Prepare further, pausing if the forecast passes `seconds` or after a short while."""
        self.ready = True

    @abstractmethod
    def solve(self, budget: Budget) -> float:
        """Return the log of the probability."""


class Search(Method):
    """A method that first lists its states."""

    graph: Graph

    def __init__(self, knot: Knot, model: Model) -> None:
        self.knot, self.model = knot, model
        self._started = False
        self._fixed_bytes = _OVERHEAD_BYTES
        self._most_edges = 0

    @abstractmethod
    def start(self) -> None:
        """Call `plant`."""

    @abstractmethod
    def grow(self, seconds: float) -> None:
        """Expand nodes for as long as `may_expand` allows."""

    @abstractmethod
    def sweep(self, budget: Budget, logs: Logs) -> float:
        """Return the probability in the chosen arithmetic."""

    def plant(self, root: Ints, levels: int, most_edges: int, other_bytes: int = 0) -> None:
        """Start the graph. No node may have over `most_edges` edges."""
        self._most_edges = most_edges
        self._fixed_bytes += other_bytes
        nodes = max(_FIRST_NODES, 2 << most_edges.bit_length())
        self.graph = Graph(*_planted(root, nodes, levels))

    def explore(self, seconds: float, budget: Budget) -> None:
        if not self._started:
            self._started = True
            self.start()
        elif not self._make_room(budget):
            return
        self.grow(seconds)
        expanded, nodes, level, _ = self.graph.tally.tolist()
        listed, cells, least, _ = self.graph.cost.tolist()
        self.ready = expanded == nodes
        self.share_listed = level / len(self.graph.levels)
        self.seconds = listed if self.ready else max(listed, least)
        listing = self._graph_bytes()
        self.held = max(self.held, listing - _OVERHEAD_BYTES)
        self.memory = listing + 8 * cells

    def solve(self, budget: Budget) -> float:
        plain = self.sweep(budget, None)
        log = trusted_log(plain, self.model.log_least_chance(self.knot.size))
        return self.sweep(budget, True) if log is None else log

    def _graph_bytes(self) -> int:
        """Count what is in use: the system lends no memory to the arrays' untouched ends."""
        graph = self.graph
        expanded, nodes, _, slots = graph.tally.tolist()
        node_bytes = 8 * graph.keys.shape[1] + 40
        return int(self._fixed_bytes + nodes * node_bytes + 8 * graph.starts[expanded] + 4 * slots)

    def _make_room(self, budget: Budget) -> bool:
        graph = self.graph
        expanded, nodes, _, _ = graph.tally.tolist()
        edges = int(graph.starts[expanded])
        more_nodes = nodes + self._most_edges >= len(graph.keys)
        more_edges = edges + self._most_edges >= len(graph.child)
        if not (more_nodes or more_edges):
            return True
        growth = 4 if edges < 1 << 20 else 2
        listed = self._graph_bytes() - self._fixed_bytes
        needed = self._fixed_bytes + (growth + 0.5) * listed
        if growth * len(graph.child) > _MOST_EDGES or not budget.fits(needed):
            self.memory = math.inf
            return False
        self.held = max(self.held, 1.7 * listed)
        keys, starts, child, label, levels, table = graph[:6]
        if more_nodes:
            keys, starts = _longer(keys, growth, budget), _longer(starts, growth, budget)
            table = np.empty(2 * len(keys), np.int32)
            graph.tally[SLOTS] = 0
        if more_edges:
            child, label = _longer(child, growth, budget), _longer(label, growth, budget)
        self.graph = Graph(keys, starts, child, label, levels, table, *graph[6:])
        return True


def _longer(array: NDArray[Whole], growth: int, budget: Budget) -> NDArray[Whole]:
    longer = np.empty((growth * len(array), *array.shape[1:]), array.dtype)
    rows = max(len(array) * _COPY_BYTES // array.nbytes, 1)
    for first in range(0, len(array), rows):
        longer[: len(array)][first : first + rows] = array[first : first + rows]
        budget.report(0, PLANNING)
    return longer


@kernel
def _planted(
    root: Ints, nodes: int, levels: int
) -> tuple[Ints, Ints, Indices, Indices, Ints, Indices, Ints, Floats, Floats]:
    keys = np.empty((nodes, len(root)), np.int64)
    for word in range(len(root)):
        keys[0, word] = root[word]
    firsts, tally = np.zeros(levels + 3, np.int64), np.zeros(4, np.int64)
    firsts[1] = tally[NODES] = 1
    child, label = np.empty(4 * nodes, np.int32), np.empty(4 * nodes, np.int32)
    starts, table = np.zeros(nodes + 1, np.int64), np.empty(2 * nodes, np.int32)
    return keys, starts, child, label, firsts, table, tally, np.zeros(4), np.zeros(2 * levels + 4)


@kernel(_nrt=False)
def _rehash(graph: Graph, slots: int) -> None:
    """Enter the level that is being listed into a table of another size."""
    graph.tally[SLOTS] = slots
    for slot in range(slots):
        graph.table[slot] = 0
    first = graph.levels[graph.tally[LEVEL] + 1]
    for node in range(first, graph.tally[NODES]):
        intern(graph.keys, node, graph.table, slots, first)


@inlined
def may_expand(graph: Graph, seconds: float, most_edges: int, work: int) -> bool:
    """Tell whether to go on with node `tally[EXPANDED]`; if so, prepare its level and the table."""
    node, nodes = graph.tally[EXPANDED], graph.tally[NODES]
    if node == nodes:
        graph.levels[graph.tally[LEVEL] + 1] = nodes
        return False
    if max(graph.cost[SECONDS], graph.cost[LEAST_SECONDS]) > seconds or work > _WORK_BETWEEN_PAUSES:
        return False
    if nodes + most_edges >= len(graph.keys) or graph.starts[node] + most_edges >= len(graph.child):
        return False
    if node == graph.levels[graph.tally[LEVEL] + 1]:
        graph.tally[LEVEL] += 1
        graph.levels[graph.tally[LEVEL] + 1] = nodes
    # A table sized to the level, not to the graph, stays in the cache for longer.
    needed = 2 * (nodes - graph.levels[graph.tally[LEVEL] + 1] + most_edges)
    if graph.tally[SLOTS] <= needed:
        slots = 256
        while slots <= needed:
            slots *= 2
        _rehash(graph, slots)
    graph.starts[node + 1] = graph.starts[node]
    return True


@inlined
def add_edge(graph: Graph, label: int) -> None:
    """Join the node being expanded to the key that was just written at `keys[tally[NODES]]`."""
    node, new = graph.tally[EXPANDED], graph.tally[NODES]
    first = graph.levels[graph.tally[LEVEL] + 1]
    child = intern(graph.keys, new, graph.table, graph.tally[SLOTS], first)
    graph.tally[NODES] += child == new
    graph.child[graph.starts[node + 1]], graph.label[graph.starts[node + 1]] = child, label
    graph.starts[node + 1] += 1


@inlined
def hold(graph: Graph, step: int, cells: float) -> None:
    """Note that `cells` more are in memory during `step`."""
    graph.demand[step] += cells
    growth = max(graph.demand[step] - graph.cost[CELLS], 0.0)
    graph.cost[SECONDS] += growth * _NEW_CELL_SECONDS
    graph.cost[CELLS] = max(graph.cost[CELLS], graph.demand[step])
