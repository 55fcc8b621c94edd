"""A sampler's update of the order that it holds for each tie."""

import math

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Indices
from inference.compiled import kernel
from inference.packing import Table
from inference.plackett_luce.kernels.likelihood import exact_left_over, tie_start
from inference.plackett_luce.kernels.vectors import as_int, inner


def reorder_ties(table: Table, columns: Floats, labels: Indices, rng: Generator) -> None:
    """Redraw the order inside every tie of a table from `with_own_orders`, in place."""
    if table.has_tie.any():
        _reorder_all(table, columns, labels, rng)


@kernel
def _reorder_all(table: Table, weights: Floats, labels: Indices, rng: Generator) -> None:
    person, times = 0, np.empty(len(weights))
    for row in range(len(table.counts)):
        if table.has_tie[row]:
            cluster = as_int(labels[person]) if len(labels) else as_int(0)
            offered = exact_left_over(table, row, weights, cluster)
            last = table.stops[row] - 1
            while last >= table.starts[row]:
                first = tie_start(table, last)
                members = table.picks[first : last + 1]
                offered = _reorder(members, weights[:, cluster], offered, rng, times)
                last = first - 1
        person += table.counts[row]


@inner
def _reorder(
    members: Indices, weights: Floats, rest: float, rng: Generator, times: Floats
) -> float:
    """Draw when the first of the rest finishes, then race the members again to that deadline.

    These two Gibbs steps renew a whole order at once. Return the weight of the tie and the rest.
    """
    if len(members) == 1:
        return float(rest + weights[members[0]])
    deadline = rng.standard_exponential() / rest
    for step in range(len(members) - 1, -1, -1):
        rest += weights[members[step]]
        deadline += rng.standard_exponential() / rest
    for step in range(len(members)):
        item, weight = members[step], weights[members[step]]
        time = -math.log1p(rng.random() * math.expm1(-weight * deadline)) / weight
        place = step
        while place and times[place - 1] > time:
            times[place], members[place] = times[place - 1], members[place - 1]
            place -= 1
        times[place], members[place] = time, item
    return rest
