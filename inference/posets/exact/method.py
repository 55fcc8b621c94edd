"""What the planner asks of an exact method: a forecast, and then the answer.

Listing a method's states gives its time and memory. It can pause at any node, so the planner
advances whichever method looks cheapest and wastes little on the others.
"""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from inference.arrays import Ints
from inference.posets.budget import Budget
from inference.posets.exact.arithmetic import Logs, trusted_log
from inference.posets.exact.states import SLOTS, States, planted
from inference.posets.models import Model
from inference.posets.reductions import Knot

PLANNING = "Choosing a method"

_FIRST_NODES = 256
_MOST_EDGES = 2**31 - 1
_OVERHEAD_BYTES = 1 << 20
_COPY_BYTES = 32 << 20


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


class Listed(Method):
    """A method that first lists its states."""

    states: States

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
        self.states = planted(root, nodes, levels)

    def explore(self, seconds: float, budget: Budget) -> None:
        if not self._started:
            self._started = True
            self.start()
        elif not self._make_room(budget):
            return
        self.grow(seconds)
        expanded, nodes, level, _ = self.states.tally.tolist()
        listed, cells, least, _ = self.states.cost.tolist()
        self.ready = expanded == nodes
        self.share_listed = level / len(self.states.levels)
        self.seconds = listed if self.ready else max(listed, least)
        listing = self._listed_bytes()
        self.held = max(self.held, listing - _OVERHEAD_BYTES)
        self.memory = listing + 8 * cells

    def solve(self, budget: Budget) -> float:
        plain = self.sweep(budget, None)
        log = trusted_log(plain, self.model.log_least_chance(self.knot.size))
        return self.sweep(budget, True) if log is None else log

    def _listed_bytes(self) -> int:
        """Count what is in use: the system lends no memory to the arrays' untouched ends."""
        states = self.states
        expanded, nodes, _, slots = states.tally.tolist()
        node_bytes = 8 * states.keys.shape[1] + 40
        return int(self._fixed_bytes + nodes * node_bytes + 8 * states.starts[expanded] + 4 * slots)

    def _make_room(self, budget: Budget) -> bool:
        states = self.states
        expanded, nodes, _, _ = states.tally.tolist()
        edges = int(states.starts[expanded])
        more_nodes = nodes + self._most_edges >= len(states.keys)
        more_edges = edges + self._most_edges >= len(states.child)
        if not (more_nodes or more_edges):
            return True
        growth = 4 if edges < 1 << 20 else 2
        listed = self._listed_bytes() - self._fixed_bytes
        needed = self._fixed_bytes + (growth + 0.5) * listed
        if growth * len(states.child) > _MOST_EDGES or not budget.fits(needed):
            self.memory = math.inf
            return False
        self.held = max(self.held, 1.7 * listed)
        keys, starts, child, label, levels, table = states[:6]
        if more_nodes:
            keys, starts = _longer(keys, growth, budget), _longer(starts, growth, budget)
            table = np.empty(2 * len(keys), np.int32)
            states.tally[SLOTS] = 0
        if more_edges:
            child, label = _longer(child, growth, budget), _longer(label, growth, budget)
        self.states = States(keys, starts, child, label, levels, table, *states[6:])
        return True


def _longer[Whole: (np.int32, np.int64)](
    array: NDArray[Whole], growth: int, budget: Budget
) -> NDArray[Whole]:
    longer = np.empty((growth * len(array), *array.shape[1:]), array.dtype)
    rows = max(len(array) * _COPY_BYTES // array.nbytes, 1)
    for first in range(0, len(array), rows):
        longer[: len(array)][first : first + rows] = array[first : first + rows]
        budget.report(0, PLANNING)
    return longer
