"""Kernels on relations between numbered items. An edge `[a, b]` says that a ranks above b."""

import numpy as np

from inference.arrays import Ints
from inference.kernel_tools import kernel_unless_few

_BLOCK_WORDS = 32


@kernel_unless_few()
def inferiors(size: int, edges: Ints) -> tuple[Ints, Ints]:
    """Return `starts` and `below`: x's edges lead to `below[starts[x]:starts[x + 1]]`."""
    starts = np.zeros(size + 2, np.int64)
    for edge in range(len(edges)):
        starts[edges[edge, 0] + 2] += 1
    for item in range(size):
        starts[item + 2] += starts[item + 1]
    below = np.zeros(len(edges), np.int64)
    for edge in range(len(edges)):
        below[starts[edges[edge, 0] + 1]] = edges[edge, 1]
        starts[edges[edge, 0] + 1] += 1
    return starts, below


@kernel_unless_few()
def top_down(size: int, starts: Ints, below: Ints) -> Ints:
    """Return the items, each after its superiors. Those on or under a cycle are left out."""
    waiting = np.zeros(size, np.int64)
    for item in below:
        waiting[item] += 1
    order = np.zeros(size, np.int64)
    count = 0
    for item in range(size):
        if waiting[item] == 0:
            order[count] = item
            count += 1
    for place in range(size):
        if place == count:
            break
        for edge in range(starts[order[place]], starts[order[place] + 1]):
            waiting[below[edge]] -= 1
            if waiting[below[edge]] == 0:
                order[count] = below[edge]
                count += 1
    return order[:count]


@kernel_unless_few()
def cover_edges(size: int, edges: Ints) -> tuple[Ints, bool]:
    """Return the edges that no others imply, once each, and whether there is no cycle."""
    starts, below = inferiors(size, edges)
    order = top_down(size, starts, below)
    covers = np.zeros((len(edges), 2), np.int64)
    if len(order) < size:
        return covers, False
    place = np.zeros(size, np.int64)
    for index in range(size):
        place[order[index]] = index
    # Reachability is found for one block of targets at a time, so that memory stays linear.
    words = min(_BLOCK_WORDS, size // 64 + 1)
    reach = np.zeros((size, words), np.int64)
    count = 0
    for first in range(0, size, 64 * words):
        end = min(size, first + 64 * words)
        for index in range(end - 1, -1, -1):
            item = order[index]
            for word in range(words):
                reach[index, word] = 0
            for edge in range(starts[item], starts[item + 1]):
                lower = place[below[edge]]
                for word in range(words if lower < end else 0):
                    reach[index, word] |= reach[lower, word]
            for edge in range(starts[item], starts[item + 1]):
                bit = place[below[edge]] - first
                if 0 <= bit < end - first and not reach[index, bit >> 6] >> (bit & 63) & 1:
                    reach[index, bit >> 6] |= 1 << (bit & 63)
                    covers[count, 0], covers[count, 1] = item, below[edge]
                    count += 1
    return covers[:count], True


@kernel_unless_few()
def neighbour_ranges(size: int, edges: Ints) -> tuple[Ints, Ints]:
    """Return for each item the first and the last among itself and its neighbours."""
    first, last = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for item in range(size):
        first[item] = last[item] = item
    for edge in range(len(edges)):
        early, late = min(edges[edge, 0], edges[edge, 1]), max(edges[edge, 0], edges[edge, 1])
        first[late] = min(first[late], early)
        last[early] = max(last[early], late)
    return first, last


@kernel_unless_few()
def pieces(size: int, edges: Ints) -> Ints:
    """Return for each item the last one that is joined to it by some path of edges."""
    last = np.zeros(size, np.int64)
    for item in range(size):
        last[item] = item
    for edge in range(len(edges)):
        a, b = edges[edge, 0], edges[edge, 1]
        while last[a] != a or last[b] != b:
            last[a], last[b] = last[last[a]], last[last[b]]
            a, b = last[a], last[b]
        last[min(a, b)] = max(a, b)
    for item in range(size - 1, -1, -1):
        last[item] = last[last[item]]
    return last


@kernel_unless_few()
def width_of_covers(size: int, covers: Ints) -> int:
    """Return the cover width (Kenig et al., Definition 1) of items in reference order.

    An inserted item is directly related to one still to come exactly when a cover joins it to one.
    """
    last = neighbour_ranges(size, covers)[1]
    released = np.zeros(size, np.int64)
    tracked = width = 0
    for item in range(size):
        released[last[item]] += 1
        tracked += 1 - released[item]
        width = max(width, tracked)
    return width
