"""The pick sweep over sparse states, steered by a learned guess of the weight to come."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inference.arrays import Floats, Ints
from inference.posets.bits import as_row
from inference.posets.estimate.sparse_steps import Layer, advance, lookahead, moments, odds_of
from inference.posets.exact.sweep_states import Shape, shape_of
from inference.posets.models import Model, log_factorials, log_pick_chances
from inference.posets.reductions import Knot
from inference.stepwise import Job

_RIDGE = 0.1
_RECALL = 0.6
"""How much of earlier pilots' lessons stands where a new pilot is silent. With none, a guide
forgets why it avoids some states and drifts back to them; with all, noise piles up."""
_STIFF = math.log(1000)


class Run(NamedTuple):
    log: float
    """The log of an unbiased estimate of the probability."""
    exact: bool
    layers: list[Layer]


class SparseSweep:
    """One knot swept from the top or `upward`, with what has been learned about it."""

    def __init__(self, knot: Knot, model: Model, upward: bool = False) -> None:
        self.size, self.upward = knot.size, upward
        # Under Mallows the order within a run of free items is independent of all else, so each
        # run becomes a chain, and the result is divided by the chance of that chain.
        self.runs = free_runs(knot) if model.mallows else []
        chains = np.array([pair for run in self.runs for pair in pairwise(run)], np.int64)
        edges = np.concatenate([knot.edges, chains.reshape(-1, 2)])
        self.shape = Shape(*shape_of(self.size, edges[:, ::-1].copy() if upward else edges, 0.0))
        self._pivotal = _pivotal_items(knot, model)
        self._model = model
        self.odds = self._odds(1.0)
        factorials = log_factorials(self.size, model.phi)
        self._log_factor = float(sum(factorials[len(run)] for run in self.runs))
        self._worth = np.zeros((self.size + 1, self.size))
        self._heat = 1.0

    def run(self, width: int, rng: np.random.Generator, record: bool = False) -> Job[Run]:
        """Sweep once, keeping about `width` states at each step."""
        return self._sweep(self.odds, width, rng, record)

    def whole(self, width: int) -> Job[Run | None]:
        """Sweep with every state kept, or give up when a step has over `width`."""
        layers = [self._first_layer()]
        for worth in self._worth[1:]:
            fields, _, complete = advance(
                layers[-1], self.shape, self._pivotal, self.odds, worth, width, 0.5
            )
            if not complete:
                return None
            layers.append(Layer(*fields))
            yield
        return Run(self._log_total(layers[-1]), True, layers)

    def picks_per_state(self) -> Job[float]:
        """Return how many picks a sweep makes for each unit of width, from a narrow trial."""
        layer, total, odds = self._first_layer(), 0.0, self._odds(0.1)
        for worth in self._worth[1:]:
            fields, picks, _ = advance(layer, self.shape, self._pivotal, odds, worth, 16, 0.5)
            total += picks / max(len(layer.left), 1)
            layer = Layer(*fields)
            yield
        return max(total, self.size)

    def train(self, heats: Sequence[float], width: int, rng: np.random.Generator) -> Job[None]:
        """Learn from one pilot sweep for each power of the model's chances; the last must be 1."""
        for heat in [1.0] * len(heats) if self._model.uniform else heats:
            self._worth *= heat / self._heat
            self._heat = heat
            odds = self.odds if heat == 1 else self._odds(heat)
            pilot = yield from self._sweep(odds, width, rng, record=True)
            changes = _RECALL * (self._worth[:-1] - self._worth[1:])
            for step in reversed(range(1, min(len(pilot.layers), self.size))):
                self._learn(step, pilot.layers[step], odds, changes[step])
                yield

    def _learn(self, step: int, layer: Layer, odds: Floats, change: Floats) -> None:
        """Fit the log weight to come, as the next step's guess plus about `change`."""
        later = self._worth[step + 1]
        if len(layer.left) > 1:
            gains = lookahead(layer, odds, later)
            fit = _fit_by_items if len(layer.left) > self.size else _fit_by_states
            fit(layer.left, gains - gains.mean(), change)
        self._worth[step] = later + change

    def _sweep(self, odds: Floats, width: int, rng: np.random.Generator, record: bool) -> Job[Run]:
        layer, exact = self._first_layer(), True
        layers = [layer]
        for worth, offset in zip(self._worth[1:], rng.random(self.size).tolist(), strict=True):
            fields, _, complete = advance(
                layer, self.shape, self._pivotal, odds, worth, width, offset
            )
            layer, exact = Layer(*fields), exact and complete
            if record:
                layers.append(layer)
            yield
        return Run(self._log_total(layer), exact, layers)

    def _odds(self, heat: float) -> Floats:
        return odds_of(heat * log_pick_chances(self.size, self._model, self.upward))

    def _first_layer(self) -> Layer:
        left = (1 << self.size) - 1
        ready = left - sum(1 << item for item in set(self.shape.below.tolist()))
        return Layer(as_row(left, self.size)[None], as_row(ready, self.size)[None], np.zeros(1))

    def _log_total(self, last: Layer) -> float:
        return float(last.log_weights[0]) + self._log_factor if len(last.left) else -math.inf


def _fit_by_items(left: Ints, gains: Floats, change: Floats) -> None:
    """Regress `gains` on the items left, with a ridge that pulls towards `change`. Update that."""
    items, scatter, joint = moments(left, len(change), gains)
    scatter.flat[:: len(items) + 1] += _RIDGE
    change[items] = np.linalg.solve(scatter, joint + _RIDGE * change[items])


def _fit_by_states(left: Ints, gains: Floats, change: Floats) -> None:
    """The same regression in its dual form, which is cheaper with fewer states than items."""
    bits = np.unpackbits(left.view(np.uint8), axis=1, bitorder="little")
    items = np.flatnonzero((bits != bits[0]).any(axis=0))
    rows = bits[:, items] - bits[:, items].mean(axis=0)
    products = rows @ rows.T + _RIDGE * np.eye(len(rows))
    change[items] += np.linalg.solve(products, gains - rows @ change[items]) @ rows


def _pivotal_items(knot: Knot, model: Model) -> Ints:
    """Return the set of items that are related, or that strongly prefer one place to the next.

    Under Mallows no item is stiffer than another, and the guide does as well without this help.
    """
    if model.mallows:
        return as_row(0, 0)
    logs = log_pick_chances(knot.size, model, False).clip(-1e9)
    stiff = np.flatnonzero((np.tril(np.abs(np.diff(logs)), -1) > _STIFF).any(axis=1))
    return as_row(sum(1 << item for item in np.union1d(knot.edges, stiff).tolist()), knot.size)


def free_runs(knot: Knot) -> list[range]:
    """Return the runs of two or more neighbours in the reference that are in no relation."""
    related = [-1, *sorted(set(knot.edges.ravel().tolist())), knot.size]
    return [range(a + 1, b) for a, b in pairwise(related) if b - a > 2]
