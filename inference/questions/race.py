"""The probability of a poset under Plackett-Luce weights.

Items finish a race after independent exponential times. So only the poset's own items matter, and
its connected parts multiply. An item of weight 0 never finishes, and so is above nothing.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from inference.arrays import Flags, Floats, Ints
from inference.compiled import kernel
from inference.errors import TooBigError
from inference.posets.bits import members
from inference.posets.downsets import Lattice, list_downsets
from inference.posets.graph import inferiors, pieces, top_down
from inference.work import Work

MOST_ITEMS = 5000
MOST_EDGES = 4e6

_STEPS_IN_A_TASK = 3e7
_STEPS_TO_SAMPLE = 3e8
_FEWEST_SAMPLES = 50
_MOST_SAMPLES = 200_000
_WORST_ERROR = 0.1


class _Part(NamedTuple):
    """A connected part. Its edges join places in `items`, which lists them from the top down."""

    items: Ints
    edges: Ints
    lattice: Lattice | None

    @property
    def steps(self) -> float:
        """The work of one sweep, or of one sample."""
        if self.lattice:
            return len(self.lattice.child) + len(self.lattice.keys) * len(self.items) / 2
        return len(self.items) * (len(self.items) + len(self.edges))


class Race:
    """A poset made ready for many rows of weights."""

    def __init__(self, size: int, covers: Ints, work: Work) -> None:
        if size > MOST_ITEMS:
            raise TooBigError(f"The poset may have up to {MOST_ITEMS:,} items, not {size:,}.")
        self._work, self._parts = work, []
        order, labels = top_down(size, *inferiors(size, covers)), pieces(size, covers)
        numbers = np.zeros(size, np.int64)
        for label in np.unique(labels[covers[:, 0]]):
            items = order[labels[order] == label]
            numbers[items] = np.arange(len(items))
            edges = numbers[covers[labels[covers[:, 0]] == label]]
            most = MOST_EDGES / (1 + len(items) / 64)
            self._parts.append(_Part(items, edges, list_downsets(len(items), edges, most, True)))
            work.tick()

    @property
    def steps(self) -> float:
        """The least work for one row."""
        return sum(p.steps * (1 if p.lattice else _FEWEST_SAMPLES) for p in self._parts)

    def logs(self, weights: Floats, rng: Generator, effort: float = 1.0) -> tuple[Floats, Floats]:
        """Return the log probability under each row, and the standard error of that log."""
        logs, variances = np.zeros((2, len(weights)))
        for part in self._parts:
            own = np.ascontiguousarray(weights[:, part.items])
            if part.lattice:
                logs += self._exact(part, own)
            else:
                estimates, errors = self._estimated(part, own, rng, effort)
                logs, variances = logs + estimates, variances + errors**2
        return logs, np.sqrt(variances) * (logs > -np.inf)

    def _exact(self, part: _Part, weights: Floats) -> Floats:
        lattice, step = part.lattice, math.ceil(_STEPS_IN_A_TASK / part.steps)
        assert lattice
        tasks = [weights[first : first + step] for first in range(0, len(weights), step)]
        return np.concatenate(list(self._work.map(lambda rows: _sweep(lattice, rows), tasks)))

    def _estimated(
        self, part: _Part, weights: Floats, rng: Generator, effort: float
    ) -> tuple[Floats, Floats]:
        wanted = effort * _STEPS_TO_SAMPLE / part.steps / len(weights)
        samples = int(min(max(wanted, _FEWEST_SAMPLES), _MOST_SAMPLES))
        each = min(math.ceil(_STEPS_IN_A_TASK / part.steps), samples)
        rows = np.repeat(np.arange(len(weights)), math.ceil(samples / each))
        above = inferiors(len(part.items), part.edges[:, ::-1].copy())
        tasks = list(zip(rows, rng.spawn(len(rows)), strict=True))
        drawn = self._work.map(lambda t: _sample(*above, weights[t[0]], each, t[1]), tasks)
        logs = np.concatenate(list(drawn)).reshape(len(weights), -1)
        largest = logs.max(axis=1)
        possible = largest > -np.inf
        ratios = np.exp(logs[possible] - largest[possible, None])
        errors = np.zeros(len(weights))
        errors[possible] = ratios.std(axis=1) / ratios.mean(axis=1) / math.sqrt(logs.shape[1] - 1)
        largest[possible] += np.log(ratios.mean(axis=1))
        return largest, np.maximum(errors, 1e-12)


def check_error(stderr: float) -> None:
    if stderr > _WORST_ERROR:
        raise TooBigError(
            "The poset is too wide for an exact answer, and too unlikely for a trustworthy "
            "estimate. Ask about fewer relations."
        )


@kernel
def _sweep(lattice: Lattice, weights: Floats) -> Floats:
    """Sum over the orders in which items can be picked, rescaling after each pick."""
    keys, starts, child, label, levels = lattice
    logs, chances = np.zeros(len(weights)), np.zeros(len(keys))
    left = np.zeros(weights.shape[1], np.int64)
    for row in range(len(weights)):
        for level in range(len(levels) - 2, -1, -1):
            largest = 0.0
            for node in range(levels[level], levels[level + 1]):
                count, racing, ways = members(keys, node, left), 0.0, 0.0
                for index in range(count):
                    racing += weights[row, left[index]]
                for edge in range(starts[node], starts[node + 1]):
                    ways += weights[row, label[edge]] * chances[child[edge]]
                chances[node] = ways / racing if ways > 0 else count == 0
                largest = max(largest, chances[node])
            logs[row] += np.log(largest)
            for node in range(levels[level], levels[level + 1]):
                chances[node] /= largest if largest > 0 else 1.0
    return logs


@kernel
def _sample(starts: Ints, above: Ints, weights: Floats, samples: int, rng: Generator) -> Floats:
    """Return the log weights of importance samples. Items are numbered from the top down.

    An item that must wait lends its weight to those that it waits for. That is exact for a tree
    under one top item, and hurries slow items that hold others up.
    """
    size, logs = len(weights), np.zeros(samples)
    left, lent, ready = np.zeros(size, np.bool_), np.zeros(size), np.zeros(size, np.int64)
    for sample in range(samples):
        left[:] = True
        while logs[sample] > -np.inf:
            count, total = _lend(starts, above, weights, left, lent, ready)
            if count == 0:
                break
            mark, index = rng.random() * total, 0
            while index < count - 1 and mark >= lent[ready[index]]:
                mark -= lent[ready[index]]
                index += 1
            item = ready[index]
            logs[sample] += np.log(weights[item] / lent[item]) if weights[item] > 0 else -np.inf
            left[item] = False
    return logs


@kernel(_nrt=False)
def _lend(
    starts: Ints, above: Ints, weights: Floats, left: Flags, lent: Floats, ready: Ints
) -> tuple[int, float]:
    """List the items that can be picked and still hold another up; return their number and mass."""
    for item in range(len(left)):
        lent[item] = -1.0
    count, total = 0, 0.0
    for item in range(len(left) - 1, -1, -1):
        if not left[item]:
            continue
        waiting, holds_up = 0, lent[item] >= 0
        lent[item] = max(lent[item], 0.0) + weights[item]
        for entry in range(starts[item], starts[item + 1]):
            waiting += left[above[entry]]
        for entry in range(starts[item], starts[item + 1] if waiting else 0):
            lent[above[entry]] = max(lent[above[entry]], 0.0) + lent[item] / waiting
        if holds_up and not waiting:
            ready[count] = item
            count, total = count + 1, total + lent[item]
    return count, total
