"""Posets whose lattice over all the items is small enough to keep.

It depends on neither the reference nor phi, and posets of one shape share it. One pass from the
bottom gives a measure, and one more from the top gives the likelihood after every move of an item.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inference.arrays import Floats, Ints
from inference.compiled import kernel
from inference.kernel_tools import at, helper, inlined
from inference.mallows.closed_forms import factorials, mixed_gain
from inference.mallows.people import Family
from inference.posets.bits import ones
from inference.posets.budget import spans
from inference.posets.downsets import Lattice, list_downsets
from inference.work import Work

MOST_ITEMS = 63
MOST_EDGES = 4e6
NANOSECONDS_FOR_AN_EDGE = 15.0
"""In one round of the search, which makes several passes."""

_MANY_FREE = 8
_EDGES_WITH_FREE = 1.5e5
_EDGES_IN_ALL = 2e8
_EDGES_IN_A_TASK = 2e6
_EDGES_FOR_A_CALL = 3000
_KEPT_SHARE = 0.5
_WIDEST_RANGE = 300.0
_NEGLIGIBLE = 1e-12


def lattice_of(family: Family, size: int, posets: int) -> Lattice | None:
    """Return a family's lattice, unless the poset solvers would serve it better.

    Each item in no relation doubles the lattice, and costs the solvers little.
    """
    most = MOST_EDGES
    if size - family.members.shape[1] >= _MANY_FREE:
        most = min(most, max(_EDGES_WITH_FREE, _EDGES_IN_ALL / posets))
    return list_downsets(size, family.edges, most, False) if size <= MOST_ITEMS else None


class _Piece(NamedTuple):
    """Some posets of one family. Their items are followed by those in no relation."""

    family: Family
    lattice: Lattice | None
    items: Ints
    owners: Ints


class Lattices:
    """Takes the families that it can, and leaves the others in `refused`."""

    def __init__(self, families: list[Family], size: int, work: Work) -> None:
        self._size, self._posets = size, sum(len(family.owners) for family in families)
        self.refused: list[Family] = []
        pieces, costs, room = [], [], _KEPT_SHARE * work.memory_limit
        for family, lattice in zip(families, self._listed(families, work), strict=True):
            if lattice is None:
                self.refused.append(family)
                continue
            room -= lattice.bytes
            kept = lattice if room > 0 else None  # the others are listed again in each pass
            items, edges = _with_free(family.members, size), len(lattice.child)
            step = math.ceil(_EDGES_IN_A_TASK / edges)
            for first in range(0, len(items), step):
                rows = slice(first, first + step)
                pieces.append(_Piece(family, kept, items[rows], family.owners[rows]))
                costs.append(edges * len(items[rows]) + _EDGES_FOR_A_CALL)
        self._tasks = [pieces[a:b] for a, b in spans(np.array(costs), _EDGES_IN_A_TASK)]
        self.owners: Ints = np.concatenate([np.zeros(0, np.int64), *(p.owners for p in pieces)])
        self.cost = NANOSECONDS_FOR_AN_EDGE * sum(costs)

    def _listed(self, families: list[Family], work: Work) -> Iterator[Lattice | None]:
        return work.map(lambda family: lattice_of(family, self._size, self._posets), families)

    def _lattice(self, piece: _Piece) -> Lattice:
        lattice = piece.lattice or lattice_of(piece.family, self._size, self._posets)
        assert lattice is not None
        return lattice

    def measure(self, places: Ints, theta: float, work: Work) -> Floats:
        powers = self._powers(theta)

        def run(task: list[_Piece]) -> list[Floats]:
            return [_measure(self._lattice(p), places[p.items], theta, powers) for p in task]

        found = [part for parts in work.map(run, self._tasks) for part in parts]
        return np.asarray(np.hstack(found) - factorials(self._size, theta)[:, -1:])

    def gains(
        self, places: Ints, theta: float, counts: Ints, chances: Floats, work: Work
    ) -> Floats:
        """Return at `[p, q]` the gain in log-likelihood when the item in place p moves to q."""
        theta = max(theta, -_WIDEST_RANGE / self._size)
        powers = self._powers(theta)

        def run(task: list[_Piece]) -> Floats:
            gains = np.zeros((self._size, self._size))
            for p in task:
                people = counts[p.owners], chances[p.owners]
                _add_gains(self._lattice(p), places[p.items], *people, theta, powers, gains)
            return gains

        return sum(work.map(run, self._tasks), np.zeros((self._size, self._size)))

    def _powers(self, theta: float) -> Floats:
        logs = theta * np.arange(self._size**2)
        return np.asarray(np.exp(logs) * (logs > -_WIDEST_RANGE))  # subnormal numbers are slow


def _with_free(members: Ints, size: int) -> Ints:
    free = np.ones((len(members), size), np.bool_)
    np.put_along_axis(free, members, False, axis=1)
    return np.hstack([members, np.nonzero(free)[1].reshape(len(members), -1)])


@inlined
def _fill_masks(places: Ints, ahead: Ints, earlier: Ints) -> None:
    """Set `ahead[p]` to the items in the first p places, and `earlier[x]` to those before x."""
    ahead[0] = 0
    for item in range(len(places)):
        ahead[places[item] + 1] = 1 << item
    for place in range(len(places)):
        ahead[place + 1] |= ahead[place]
    for item in range(len(places)):
        earlier[item] = ahead[places[item]]


@helper(_nrt=False, fastmath={"contract"})
def _sum_up(lattice: Lattice, earlier: Ints, powers: Floats, least: Ints, sums: Floats) -> None:
    """Find each node's fewest inversions to come, and the sums of e^k phi^e over its endings.

    e counts the inversions beyond those fewest, so no sum leaves the range of floats.
    """
    keys, starts, child, label, _ = lattice
    last = len(keys) - 1
    least[last], sums[last, 0], sums[last, 1], sums[last, 2] = 0, 1.0, 0.0, 0.0
    for node in range(last - 1, -1, -1):
        left, first, end = keys[at(node), 0], at(starts[at(node)]), at(starts[at(node + 1)])
        fewest = 1 << 30
        for edge in range(first, end):
            fewest = min(fewest, ones(left & earlier[label[edge]]) + least[at(child[edge])])
        total = mean = square = 0.0
        for edge in range(first, end):
            after = at(child[edge])
            extra = ones(left & earlier[label[edge]]) + least[after] - fewest
            weight, shifted = powers[at(extra)], sums[after, 1] + extra * sums[after, 0]
            total += weight * sums[after, 0]
            mean += weight * shifted
            square += weight * (sums[after, 2] + extra * (sums[after, 1] + shifted))
        least[at(node)] = fewest
        sums[at(node), 0], sums[at(node), 1], sums[at(node), 2] = total, mean, square


@kernel
def _measure(lattice: Lattice, places: Ints, theta: float, powers: Floats) -> Floats:
    posets, size = places.shape
    ahead, earlier = np.empty(size + 1, np.int64), np.empty(size, np.int64)
    least, sums = np.empty(len(lattice.keys), np.int64), np.empty((len(lattice.keys), 3))
    found = np.empty((3, posets))
    for poset in range(posets):
        _fill_masks(places[poset], ahead, earlier)
        _sum_up(lattice, earlier, powers, least, sums)
        mean = sums[0, 1] / sums[0, 0]
        found[0, poset] = theta * least[0] + math.log(sums[0, 0])
        found[1, poset], found[2, poset] = least[0] + mean, sums[0, 2] / sums[0, 0] - mean * mean
    return found


@kernel
def _add_gains(
    lattice: Lattice,
    places: Ints,
    counts: Ints,
    chances: Floats,
    theta: float,
    powers: Floats,
    gains: Floats,
) -> None:
    """Moving an item multiplies a poset's probability by the mean of phi^(inversions added).

    Those depend only on the set left when the item is picked. If c_j of that set are in the first
    j places, a move from p up to q adds 2 (c_q - c_p) + p - q, and one down to q adds
    2 (c_(q+1) - c_p - 1) + p - q.
    """
    size, nodes = places.shape[1], len(lattice.keys)
    ahead, earlier = np.empty(size + 1, np.int64), np.empty(size, np.int64)
    least, sums, flow = np.empty(nodes, np.int64), np.empty((nodes, 3)), np.empty(nodes)
    squares, row = np.empty((2, size + 1)), np.zeros((size + 8) // 8 * 8)
    means = np.empty((size, len(row)))
    for count in range(size + 1):
        squares[0, count] = math.exp(2 * theta * count)
        squares[1, count] = 1 / squares[0, count]
    for poset in range(len(places)):
        if chances[poset] < _NEGLIGIBLE:
            continue
        _fill_masks(places[poset], ahead, earlier)
        _sum_up(lattice, earlier, powers, least, sums)
        _flow_down(lattice, ahead, earlier, powers, squares, least, sums, flow, row, means)
        for item in range(size):
            p = places[poset, item]
            for q in range(size):
                down = q > p
                log = math.log(max(means[item, q + down], 1e-300)) + theta * (p - q - 2 * down)
                gains[p, q] += counts[poset] * mixed_gain(log, chances[poset]) * (p != q)


@helper(_nrt=False, fastmath={"contract"})
def _flow_down(
    lattice: Lattice,
    ahead: Ints,
    earlier: Ints,
    powers: Floats,
    squares: Floats,
    least: Ints,
    sums: Floats,
    flow: Floats,
    row: Floats,
    means: Floats,
) -> None:
    """Set `means[x, j]` to the mean of phi^(2 (c_j - c_p)), where p is the place of x."""
    keys, starts, child, label, _ = lattice
    for item in range(len(means)):
        for j in range(len(row)):
            means[item, j] = 0.0
    for node in range(len(flow)):
        flow[node] = node == 0
    for node in range(len(flow) - 1):
        left, scale = keys[node, 0], flow[node] / sums[node, 0]
        for j in range(len(ahead)):
            row[j] = squares[0, at(ones(left & ahead[j]))]
        for edge in range(at(starts[node]), at(starts[node + 1])):
            item, after = label[edge], at(child[edge])
            skipped = ones(left & earlier[item])
            chance = scale * powers[at(skipped + least[after] - least[node])] * sums[after, 0]
            flow[after] += chance
            chance *= squares[1, at(skipped)]
            for j in range(len(row)):
                means[item, j] += chance * row[j]
