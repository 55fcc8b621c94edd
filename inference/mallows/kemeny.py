"""The order that contradicts the fewest pairs (Kemeny's consensus), proven where that is cheap."""

from itertools import pairwise

import numpy as np

from inference.arrays import Floats, Ints
from inference.compiled import kernel
from inference.posets.bits import lowest
from inference.work import Work

MOST_PROVEN = 23
"""The most items that one search over subsets takes."""


def consensus(wins: Floats, order: Ints, work: Work) -> tuple[Ints, bool]:
    """Improve an order that no single move improves, and tell whether it is then the best of all.

    Wherever no later item has a majority over an earlier one, some best order is cut there too.
    The runs between such cuts are solved apart.
    """
    ranked = wins[np.ix_(order, order)]
    margins = np.maximum(ranked.T - ranked, 0)
    places = np.arange(len(order))
    reach = np.maximum.accumulate(np.where(margins > 1e-9, places, places[:, None]).max(axis=1))
    best, proven = order.copy(), True
    for start, stop in pairwise([0, *(np.flatnonzero(reach == places) + 1).tolist()]):
        proven &= stop - start <= MOST_PROVEN
        if 2 < stop - start <= MOST_PROVEN:
            costs = margins[start:stop, start:stop].copy()
            found = _best_order(costs)
            if np.triu(costs[np.ix_(found, found)]).sum() < np.triu(costs).sum() - 1e-9:
                best[start:stop] = order[start + found]
            work.tick()
    return best, proven


@kernel
def _best_order(costs: Floats) -> Ints:
    """Minimise the sum of `costs[a, b]` over all a before b, by the best order of each subset."""
    size = len(costs)
    half = (size + 1) // 2
    mask = (1 << half) - 1
    ahead = np.zeros((2, 1 << half, size))  # the cost of an item before half of a set
    for other in range(size):
        side, bit = other // half, 1 << other % half
        for others in range(bit):
            for item in range(size):
                ahead[side, others | bit, item] = ahead[side, others, item] + costs[item, other]
    least, heads = np.zeros(1 << size), np.zeros(1 << size, np.uint8)
    for items in range(1, 1 << size):
        rest, best, head = items, np.inf, 0
        while rest:
            item = lowest(rest)
            rest &= rest - 1
            cost = ahead[0, items & mask, item] + ahead[1, items >> half, item]
            cost += least[items ^ 1 << item]
            if cost < best:
                best, head = cost, item
        least[items], heads[items] = best, head
    order, items = np.zeros(size, np.int64), (1 << size) - 1
    for place in range(size):
        order[place] = heads[items]
        items ^= 1 << order[place]
    return order
