"""RIMDP (Kenig et al., AAAI 2018), which inserts the items one by one. It takes any model."""

from functools import partial
from itertools import pairwise

import numpy as np

from inference.posets.budget import Budget, Meter
from inference.posets.exact.arithmetic import Logs, certain
from inference.posets.exact.method import Listed
from inference.posets.exact.rimdp_arrays import (
    Tables,
    binomial_terms,
    fill_range,
    masses_size,
    run_steps,
)
from inference.posets.exact.rimdp_states import (
    MOST_TRACKED,
    Schedule,
    both_ends_order,
    grow_patterns,
    schedule_of,
)
from inference.posets.exact.states import ALL_CELLS, CELLS, NODES
from inference.posets.models import Model
from inference.posets.reductions import Knot

_TASK_CELLS = 1 << 18
_LEAST_SECONDS = 30e-6


class Rimdp(Listed):
    """A dense array over the tracked positions of each pattern of bounds."""

    name = "rimdp"

    def __init__(self, knot: Knot, model: Model) -> None:
        super().__init__(knot, model)
        related = min(knot.size, 2 * len(knot.edges))
        self.seconds = _LEAST_SECONDS + 2e-9 * related**2
        self.memory = related**2

    def start(self) -> None:
        size, edges = self.knot
        order = both_ends_order(size, edges) if self.model.mallows else np.arange(size)
        self.schedule = Schedule(*schedule_of(order, edges))
        related = len(self.schedule.over)
        self.plant(np.zeros(related // 4 + 1, np.int64), related, MOST_TRACKED + 2, related**2)

    def grow(self, seconds: float) -> None:
        grow_patterns(self.states, self.states.keys.view(np.uint8), self.schedule, seconds)

    def explore(self, seconds: float, budget: Budget) -> None:
        super().explore(seconds, budget)
        if self.ready:
            self._widest = int((self.states.keys[: self.states.tally[NODES], 0] & 255).max())
            self.memory += 8 * masses_size(self.knot.size, self._widest)

    def sweep(self, budget: Budget, logs: Logs) -> float:
        states, size = self.states, self.knot.size
        tables = Tables(
            np.empty(int(states.cost[CELLS])),
            np.zeros((2, states.tally[NODES]), np.int64),
            binomial_terms(size, self._widest),
            np.empty(masses_size(size, self._widest)),
        )
        tables.arena[0] = certain(logs)
        where = np.zeros(3, np.int64)
        meter = Meter(budget, states.cost[ALL_CELLS], "Inserting the items one by one")
        fill = partial(fill_range, states, self.schedule, tables, where)
        while where[0] < size:
            filled, large = run_steps(
                states, self.schedule, self.model, tables, where, 2 * _TASK_CELLS, logs
            )
            meter.advance(filled)
            if large:
                bounds = (
                    np.linspace(0, large, max(large // _TASK_CELLS, 8) + 1).astype(int).tolist()
                )
                meter.run(lambda cells: fill(*cells, logs), list(pairwise(bounds)), large)
        return float(tables.arena[-1 if where[2] else 0])
