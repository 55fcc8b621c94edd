"""The preferences whose probability has a closed form: layers of all items, and single comparisons.

Throughout, `theta` is log phi, `places[item]` is an item's place in the reference, and a *measure*
has three rows: log probabilities, and their first and second derivatives in theta.
"""

import math
from functools import lru_cache

import numpy as np

from inference.arrays import Flags, Floats, Indices, Ints
from inference.compiled import kernel
from inference.kernel_tools import at, inlined
from inference.mallows.people import Comparisons
from inference.packing import Table
from inference.posets.budget import spans
from inference.work import Work

_Lists = tuple[Ints, Ints, Indices, Flags]
"""The starts, stops, picks and ties of some rows of a `Table`."""

_STEPS_IN_A_TASK = 2e7
_STEPS_FOR_MOVES = 2e7


@inlined
def mixed_gain(gain: float, chance: float) -> float:
    """Turn a person's gain in one cluster, where they are with this chance, into the mixture's."""
    if chance >= 1 or chance <= 0:
        return gain * chance
    if gain > 0:
        return gain + math.log(chance + (1 - chance) * math.exp(-gain))
    return math.log1p(chance * math.expm1(gain))


def _power_sums(size: int, theta: float, coefficients: Floats | float = 1.0) -> Floats:
    """Return the running sums of c_j phi^j for j from 0, and their two derivatives."""
    powers = np.arange(size, dtype=np.float64)
    terms = coefficients * np.exp(theta * powers)
    return np.cumsum([terms, terms * powers, terms * powers**2], axis=1)


def _measure_of(sums: Floats) -> Floats:
    mean = sums[1] / sums[0]
    return np.array([np.log(sums[0]), mean, sums[2] / sums[0] - mean**2])


@lru_cache(maxsize=64)
def factorials(size: int, theta: float) -> Floats:
    """Return the measure of [n]! for n up to `size`, where [n] = 1 + phi + ... + phi^(n - 1)."""
    table = np.zeros((3, size + 1))
    table[:, 1:] = np.cumsum(_measure_of(_power_sums(size, theta)), axis=1)
    return table


@lru_cache(maxsize=64)
def pair_chances(size: int, theta: float) -> Floats:
    """Return the measure of "a above b" at `size - 1 + places[b] - places[a]`.

    At distance d the reference's order has weight 1 + 2 phi + ... + d phi^(d - 1), the other has
    phi^d ([1] + ... + [d]), and together they have [d] [d + 1].
    """
    sums, distances = _power_sums(size, theta), np.arange(1.0, size)
    numbers = _measure_of(sums)
    both = numbers[:, :-1] + numbers[:, 1:]
    kept = _measure_of(_power_sums(size - 1, theta, distances)) - both
    turned = _measure_of(np.cumsum(sums[:, :-1], axis=1)) - both
    turned += np.outer([theta, 1, 0], distances)
    return np.hstack([turned[:, ::-1], np.zeros((3, 1)), kept])


class Layers:
    """Lists that give each item a place: whole rankings and top lists, with or without ties.

    With d pairs against the reference and layers of n_1, n_2, ... items, the probability is
    phi^d [n_1]! [n_2]! ... / [m]!.
    """

    def __init__(self, table: Table, rows: Ints, size: int) -> None:
        self.owners, self._size = rows, size
        self._lists = table.starts[rows], table.stops[rows], table.picks, table.tied
        costs = (table.stops[rows] - table.starts[rows] + 4) ** 2
        self._spans, self.cost = spans(costs, _STEPS_IN_A_TASK), float(costs.sum())
        self.regaining_cost = min(len(rows) * size**2, _STEPS_FOR_MOVES) / 2
        self._latest = np.zeros(0), np.zeros((0, 0))

    def measure(self, places: Ints, theta: float, work: Work) -> Floats:
        found, table = np.empty((3, len(self.owners))), factorials(self._size, theta)

        def fill(span: tuple[int, int]) -> None:
            _measure_layers(self._lists, span, places, theta, table, found)

        list(work.map(fill, self._spans))
        return found

    def wins(self, weights: Floats, work: Work) -> Floats:
        """Return at `[a, b]` the weight of the owners who put a above b."""
        latest = self._latest  # another thread's climb may replace it
        if not np.array_equal(weights, latest[0]):
            wins, listed = np.zeros((self._size, self._size)), np.zeros(self._size)
            own = weights[self.owners]
            for span in self._spans:
                _count_wins(self._lists, span, own, listed, wins)
                work.tick()
            latest = self._latest = weights, wins + listed[:, None]
        return latest[1]

    def regained(
        self, places: Ints, theta: float, counts: Ints, chances: Floats, work: Work
    ) -> Floats:
        """Return what moves gain in a mixture, beyond their gain if nobody changed cluster.

        For many long lists only the shorter moves are done, and the others are left at 0.
        """
        size, rows = self._size, len(self.owners)
        listed = float((self._lists[1] - self._lists[0]).sum())
        reach = max(_STEPS_FOR_MOVES / (rows * size), math.sqrt(_STEPS_FOR_MOVES / listed / 2), 1)
        reach = int(min(reach, size - 1))
        own = counts[self.owners], chances[self.owners]

        def run(span: tuple[int, int]) -> Floats:
            return _regain(self._lists, span, places, theta, *own, reach)

        tasks = spans(
            np.full(rows, size + int(min(size, 2 * reach * listed / rows) * reach)),
            _STEPS_IN_A_TASK,
        )
        return sum(work.map(run, tasks), np.zeros((size, size)))


@kernel
def _measure_layers(
    lists: _Lists,
    span: tuple[int, int],
    places: Ints,
    theta: float,
    table: Floats,
    found: Floats,
) -> None:
    starts, stops, picks, tied = lists
    size, taken = len(places), np.zeros(len(places), np.int64)
    for row in range(span[0], span[1]):
        start, length = starts[row], stops[row] - starts[row]
        log, slope = table[0, size - length] - table[0, size], table[1, size - length]
        slope, bend = slope - table[1, size], table[2, size - length] - table[2, size]
        against = layer = 0
        for step in range(length):
            place = taken[step] = places[picks[start + step]]
            against += place
            for before in range(step):
                against -= taken[np.uint64(before)] < place
            if tied[start + step]:
                layer += 1
                for back in range(1, layer):
                    against -= taken[step - back] > place
                log += table[0, layer] - table[0, layer - 1]
                slope += table[1, layer] - table[1, layer - 1]
                bend += table[2, layer] - table[2, layer - 1]
            else:
                layer = 1
        found[0, row], found[1, row], found[2, row] = log + theta * against, slope + against, bend


@kernel
def _count_wins(
    lists: _Lists,
    span: tuple[int, int],
    weights: Floats,
    listed: Floats,
    wins: Floats,
) -> None:
    """A listed item beats all but those in or above its layer, which are taken from `wins`."""
    starts, stops, picks, tied = lists
    for row in range(span[0], span[1]):
        reach = stops[row]
        for cell in range(stops[row] - 1, starts[row] - 1, -1):
            listed[picks[cell]] += weights[row]
            for other in range(starts[row], reach):
                wins[picks[cell], picks[other]] -= weights[row]
            if not tied[cell]:
                reach = cell


@kernel
def _regain(
    lists: _Lists,
    span: tuple[int, int],
    places: Ints,
    theta: float,
    counts: Ints,
    chances: Floats,
    reach: int,
) -> Floats:
    (starts, stops, picks, tied), size = lists, len(places)
    gains, layers, by_pairs = np.zeros((size, size)), np.zeros(size, np.int64), np.zeros(2 * size)
    for row in range(span[0], span[1]):
        if not 1e-9 < chances[row] < 1 - 1e-15:
            continue
        for added in range(-reach, reach + 1):
            gain = mixed_gain(theta * added, chances[row]) - theta * added * chances[row]
            by_pairs[size + added] = counts[row] * gain
        layers[:], layer = size + 1, 0
        for cell in range(starts[row], stops[row]):
            layer += not tied[cell]
            layers[places[picks[cell]]] = layer
        last = -size - 1  # the last listed place in reach, without which no move counts
        for p in range(-reach, size):
            if p + reach < size and layers[at(p + reach)] <= size:
                last = p + reach
            if p < 0 or last < p - reach:
                continue
            down = up = size
            for q in range(p + 1, min(p + reach + 1, size)):
                down += np.sign(layers[at(q)] - layers[p])
                gains[p, at(q)] += by_pairs[at(down)]
            for q in range(p - 1, max(p - reach - 1, -1), -1):
                up -= np.sign(layers[at(q)] - layers[p])
                gains[p, at(q)] += by_pairs[at(up)]
    return gains


def comparing_cost(size: int, comparisons: float, distinct: float) -> float:
    """Return about the nanoseconds of a round over comparisons. More items take more sweeps."""
    return 20.0 * comparisons + 8.0 * size * distinct * min(1 + size / 50, 6)


class Pairs:
    """Comparisons of two items, whose probability depends on their distance in the reference."""

    def __init__(self, comparisons: Comparisons, size: int) -> None:
        self.owners, self._edges, self._times = comparisons
        self._size = size
        codes, self._which = np.unique(self._edges @ (size, 1), return_inverse=True)
        self._above, self._below = np.divmod(codes, size)
        ends = np.concatenate([self._above, self._below])
        self._order = np.argsort(ends, kind="stable")
        self._starts = np.searchsorted(ends[self._order], np.arange(size + 1))
        self._rivals = np.concatenate([self._below, self._above])[self._order]
        self._signs = np.where(self._order < len(codes), 1, -1)
        self.distinct = len(codes)
        self.cost = comparing_cost(size, len(self.owners), len(codes))

    def measure(self, places: Ints, theta: float) -> Floats:
        gaps = self._size - 1 + places[self._below] - places[self._above]
        return np.asarray(pair_chances(self._size, theta)[:, gaps[self._which]] * self._times)

    def wins(self, weights: Floats) -> Floats:
        wins = np.zeros((self._size, self._size))
        wins[self._above, self._below] = self._totals(weights)
        return wins

    def meetings(self, weights: Floats) -> tuple[Ints, Ints, Ints, Floats]:
        """Return where each item's comparisons start; and their rivals, signs and weights."""
        totals = np.tile(self._totals(weights), 2)[self._order]
        return self._starts, self._rivals, self._signs, totals

    def _totals(self, weights: Floats) -> Floats:
        totals = np.bincount(self._which, weights[self.owners] * self._times, self.distinct)
        return totals.astype(np.float64)
