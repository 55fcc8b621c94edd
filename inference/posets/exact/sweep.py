"""The pick sweep, which fills the ranking from the top."""

import math
from itertools import pairwise

import numpy as np

from inference.arrays import Ints
from inference.posets.bits import as_row, members
from inference.posets.budget import TASK_SECONDS, Budget, Meter, spans
from inference.posets.exact.arithmetic import Logs
from inference.posets.exact.method import Listed
from inference.posets.exact.states import CELLS, LEVEL, NODES
from inference.posets.exact.sweep_arrays import fill_sets, place_arrays
from inference.posets.exact.sweep_states import (
    Shape,
    grow_lattice,
    most_between,
    shape_of,
    sum_paths,
)
from inference.posets.models import Model, log_pick_chances
from inference.posets.reductions import Knot

_Range = tuple[int, int]
_EVERY_CELL = (0, 2**62)
_TILE_CELLS = 1 << 16
_MOST_TILES = 1024
_EDGE_CELLS = 30
_SETS_BETWEEN_CHECKS = 50_000
_STAGE = "Filling the ranking from one end"


class PickSweep(Listed):
    """Under Mallows, a dense array for each set of related items that can be left."""

    name = "sweep"

    @property
    def phi(self) -> float:
        """As `shape_of` takes it."""
        return self.model.phi

    def start(self) -> None:
        self.shape = Shape(*shape_of(self.knot.size, self.knot.edges, self.phi))
        items = len(self.shape.loose) - 1
        self.plant(as_row((1 << items) - 1, items), items, items + 1)

    def grow(self, seconds: float) -> None:
        grow_lattice(self.states, self.shape, seconds, np.empty_like(self.shape.loose))

    def sweep(self, budget: Budget, logs: Logs) -> float:
        states = self.states
        arena = np.empty(int(states.cost[CELLS]))
        starts, sizes = place_arrays(states, self.shape, len(arena))

        def fill(task: tuple[_Range, _Range]) -> None:
            fill_sets(states, self.shape, self.model.phi, arena, starts, *task, logs)

        if self.seconds < 2 * TASK_SECONDS:
            fill(((0, len(starts)), _EVERY_CELL))
            return float(arena[sizes[0] - 1])
        work = sizes + _EDGE_CELLS * np.diff(states.starts[: len(sizes) + 1])
        meter = Meter(budget, float(work.sum()), _STAGE)
        task_work = math.ceil(work.sum() * TASK_SECONDS / self.seconds)
        for first, end in reversed(
            list(pairwise(states.levels[: states.tally[LEVEL] + 2].tolist()))
        ):
            # An array that is a large share of its level would keep the other threads waiting.
            largest = min(work[first:end].sum() / (4 * budget.pool.threads), 8 * task_work)
            large = sizes[first:end] > max(largest, 4 * _TILE_CELLS)
            # A large array costs a whole task here, which starts a new span after it.
            cuts = spans(np.where(large, task_work, work[first:end]), task_work)
            whole = [(first + a, first + b - large[b - 1]) for a, b in cuts]
            meter.run(
                fill, [(nodes, _EVERY_CELL) for nodes in whole], work[first:end][~large].sum()
            )
            for wave in self._waves(first + np.flatnonzero(large)):
                meter.run(fill, wave, sum(stop - start for _, (start, stop) in wave))
        return float(arena[sizes[0] - 1])

    def _waves(self, nodes: Ints) -> list[list[tuple[_Range, _Range]]]:
        """Cut large arrays into tiles. A tile needs only tiles of earlier waves."""
        waves: dict[int, list[tuple[_Range, _Range]]] = {}
        items = np.empty_like(self.shape.loose)
        for node in nodes.tolist():
            listed = items[: members(self.states.keys, node, items)].tolist()
            sides = [most_between(self.shape, a, b) + 1 for a, b in pairwise(listed)]
            tile = 1
            while sides and (tile < _TILE_CELLS or math.prod(sides) > _MOST_TILES):
                tile *= sides.pop()
            for index, counts in enumerate(np.ndindex(*(side for side in sides if side > 1))):
                task = (node, node + 1), (index * tile, (index + 1) * tile)
                waves.setdefault(sum(counts), []).append(task)
        return [waves[total] for total in sorted(waves)]


class PlainSweep(PickSweep):
    """For any model: no items count as interchangeable, so each set holds one number."""

    phi = 0.0

    def __init__(self, knot: Knot, model: Model, upward: bool) -> None:
        super().__init__(Knot(knot.size, knot.edges[:, ::-1].copy()) if upward else knot, model)
        self._upward = upward
        self.memory = self._fixed_bytes = self._fixed_bytes + 8 * knot.size**2

    def solve(self, budget: Budget) -> float:
        nodes = int(self.states.tally[NODES])
        log_chances = log_pick_chances(self.knot.size, self.model, self._upward)
        logs, items = np.empty(nodes), np.empty_like(self.shape.loose)
        meter = Meter(budget, nodes, _STAGE)
        for end in range(nodes, 0, -_SETS_BETWEEN_CHECKS):
            first = max(end - _SETS_BETWEEN_CHECKS, 0)
            sum_paths(self.states, log_chances, first, end, items, logs)
            meter.advance(end - first)
        return float(logs[0])
