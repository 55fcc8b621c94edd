"""Cutting a poset into knots, whose probabilities multiply with a factor in closed form.

A part splits where no relation spans a cut of the reference (at phi = 1, into its connected
pieces), or, under Mallows, into layers of which each lies wholly above the next. A disjoint
series-parallel poset leaves no knot.
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from inference.arrays import Ints
from inference.kernel_tools import helper, kernel_unless_few
from inference.posets.budget import Budget
from inference.posets.graph import inferiors, neighbour_ranges, pieces, top_down
from inference.posets.models import Model, log_factorials

_VISITS_BETWEEN_CHECKS = 2_000_000


class Knot(NamedTuple):
    """Items 0 to size - 1 in reference order, free ones included, and the covers among them."""

    size: int
    edges: Ints

    def mirrored(self) -> Knot:
        """Reverse the reference and every relation, which keeps the probability under Mallows."""
        return Knot(self.size, np.ascontiguousarray(self.size - 1 - self.edges[:, ::-1]))


class Reduced(NamedTuple):
    """The probability is the knots' product, times phi^inversions, times each [n]!^powers[n]."""

    knots: list[tuple[Knot, int]]
    """Each distinct knot and how often it occurs, the smallest first."""
    powers: Ints
    inversions: int

    def log_factor(self, phi: float) -> float:
        if not (phi and (self.inversions or self.powers.any())):
            return 0.0
        factorials = log_factorials(len(self.powers) - 1, phi)
        return self.inversions * math.log(phi) + float((self.powers * factorials).sum())


class _Parts(NamedTuple):
    """A part is a range of `by_reference`, and the same range of `by_height`."""

    starts: Ints
    below: Ints
    by_reference: Ints
    by_height: Ints
    part_of: Ints
    place: Ints
    group: Ints


def reduce(size: int, covers: Ints, model: Model, budget: Budget, series: bool = True) -> Reduced:
    """Apply the reductions until none is left. Without `series`, only split side by side."""
    rows, starts, below = _start(size, covers)
    waiting = 1
    tally = np.zeros(3, np.int64)
    edges = np.empty_like(covers)
    knots = np.empty((size // 2 + 1, 3), np.int64)
    while waiting := _split(
        rows, starts, below, waiting, model.uniform, series and model.mallows, tally, knots, edges
    ):
        budget.check(0, "Simplifying the poset")
    inversions, count, _ = tally.tolist()
    found: Counter[tuple[int, bytes]] = Counter()
    start = 0
    for length, first, end in knots[:count].tolist():
        # Outside Mallows an item's place in the reference matters, so earlier items stay.
        shift = 0 if model.mallows else first
        found[length + shift, (edges[start:end] + shift).tobytes()] += 1
        start = end
    distinct = [
        (Knot(length, np.frombuffer(bytearray(data), np.int64).reshape(-1, 2)), repeats)
        for (length, data), repeats in sorted(found.items())
    ]
    return Reduced(distinct, rows[_POWERS], inversions)


_BY_REFERENCE, _BY_HEIGHT, _PART_OF, _PLACE, _GROUP, _FIRSTS, _ENDS, _POWERS = range(8)


@kernel_unless_few()
def _start(size: int, covers: Ints) -> tuple[Ints, Ints, Ints]:
    starts, below = inferiors(size, covers)
    rows = np.zeros((8, size + 1), np.int64)
    for place, item in enumerate(top_down(size, starts, below)):
        rows[_BY_REFERENCE, place], rows[_BY_HEIGHT, place] = place, item
    rows[_ENDS, 0] = size
    return rows, starts, below


@kernel_unless_few(lambda rows, *_: rows.shape[1] - 1)
def _split(
    rows: Ints,
    starts: Ints,
    below: Ints,
    waiting: int,
    uniform: bool,
    series: bool,
    tally: Ints,
    knots: Ints,
    edges: Ints,
) -> int:
    """Split the parts on the stack for a while, and return how many still wait."""
    parts = _Parts(
        starts,
        below,
        rows[_BY_REFERENCE],
        rows[_BY_HEIGHT],
        rows[_PART_OF],
        rows[_PLACE],
        rows[_GROUP],
    )
    visits = 0
    while waiting and visits < _VISITS_BETWEEN_CHECKS:
        waiting -= 1
        first, end = rows[_FIRSTS, waiting], rows[_ENDS, waiting]
        inner = _inner_edges(parts, parts.by_reference, first, end)
        visits += end - first + len(inner)
        groups = _side_by_side(parts, first, end, inner, uniform)
        layered = groups == 1 and series and end - first > 1
        if layered:
            groups = _layers(parts, first, end)
        if groups == 1 and len(inner):
            _record_knot(parts.by_reference[first], end - first, inner, tally, knots, edges)
            continue
        if layered:
            tally[0] += _inversions(parts, first, end, groups)
            rows[_POWERS, end - first] -= 1
        bounds = _regroup(parts, first, end, groups)
        for group in range(groups):
            length = bounds[group + 1] - bounds[group]
            rows[_POWERS, length] += layered
            if length > 1:
                rows[_FIRSTS, waiting], rows[_ENDS, waiting] = bounds[group], bounds[group + 1]
                waiting += 1
    return waiting


@helper()
def _record_knot(item: int, size: int, inner: Ints, tally: Ints, knots: Ints, edges: Ints) -> None:
    for edge in range(len(inner)):
        edges[tally[2], 0], edges[tally[2], 1] = inner[edge, 0], inner[edge, 1]
        tally[2] += 1
    knots[tally[1], 0], knots[tally[1], 1], knots[tally[1], 2] = size, item, tally[2]
    tally[1] += 1


@helper()
def _inner_edges(parts: _Parts, order: Ints, first: int, end: int) -> Ints:
    """Return the edges inside a part, with its items numbered from 0 by `order`."""
    count = 0
    for index in range(first, end):
        parts.place[order[index]] = index - first
        count += parts.starts[order[index] + 1] - parts.starts[order[index]]
    inner = np.zeros((count, 2), np.int64)
    count = 0
    for index in range(first, end):
        for edge in range(parts.starts[order[index]], parts.starts[order[index] + 1]):
            if parts.part_of[parts.below[edge]] == first:
                inner[count, 0], inner[count, 1] = index - first, parts.place[parts.below[edge]]
                count += 1
    return inner[:count]


@helper()
def _side_by_side(parts: _Parts, first: int, end: int, inner: Ints, uniform: bool) -> int:
    """Group the items into connected pieces, or else into runs that no relation leaves."""
    last = pieces(end - first, inner) if uniform else neighbour_ranges(end - first, inner)[1]
    groups = reach = 0
    for step in range(end - first):
        item = end - first - 1 - step if uniform else step
        if uniform and last[item] != item:
            group = parts.group[parts.by_reference[first + last[item]]]
        else:
            group, reach = groups, max(reach, last[item])
            groups += uniform or reach == item
        parts.group[parts.by_reference[first + item]] = group
    return groups


@helper()
def _layers(parts: _Parts, first: int, end: int) -> int:
    """Group the items into layers, from the top.

    The first k items by height lie above the rest exactly when each of their lowest items has an
    edge to each of the rest's highest. All three counts are kept as changes from one k to the next.
    """
    size = end - first
    inner = _inner_edges(parts, parts.by_height, first, end)
    next_below, last_above = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for item in range(size):
        next_below[item], last_above[item] = size, -1
    for edge in range(len(inner)):
        a, b = inner[edge, 0], inner[edge, 1]
        next_below[a], last_above[b] = min(next_below[a], b), max(last_above[b], a)
    changes = np.zeros((3, size + 2), np.int64)
    for item in range(size):
        changes[0, item + 1] += 1
        changes[0, next_below[item] + 1] -= 1
        changes[1, last_above[item] + 1] += 1
        changes[1, item + 1] -= 1
    for edge in range(len(inner)):
        start, stop = last_above[inner[edge, 1]] + 1, next_below[inner[edge, 0]] + 1
        changes[2, start] += start < stop
        changes[2, stop] -= start < stop
    group = lowest = highest = joins = 0
    for k in range(size):
        lowest, highest, joins = (
            lowest + changes[0, k],
            highest + changes[1, k],
            joins + changes[2, k],
        )
        group += k > 0 and joins == lowest * highest
        parts.group[parts.by_height[first + k]] = group
    return group + 1


@helper()
def _inversions(parts: _Parts, first: int, end: int, groups: int) -> int:
    """Count the pairs whose earlier item is in the lower layer, with a Fenwick tree."""
    seen = np.zeros(groups + 1, np.int64)
    total = 0
    for index in range(first, end):
        from_bottom = groups - parts.group[parts.by_reference[index]]
        node = from_bottom - 1
        while node:
            total += seen[node]
            node &= node - 1
        node = from_bottom
        while node <= groups:
            seen[node] += 1
            node += node & -node
    return total


@helper()
def _regroup(parts: _Parts, first: int, end: int, groups: int) -> Ints:
    """Make each group a part, keeping both orders, and return the bounds of their ranges."""
    members = np.zeros((end - first, 2), np.int64)
    bounds = np.zeros(1, np.int64)
    for order in (parts.by_reference, parts.by_height):
        for index in range(end - first):
            members[index, 0], members[index, 1] = (
                parts.group[order[first + index]],
                order[first + index],
            )
        bounds, items = inferiors(groups, members)
        for index, item in enumerate(items):
            order[first + index] = item
            parts.part_of[item] = first + bounds[parts.group[item]]
    for group in range(groups + 1):
        bounds[group] += first
    return bounds
