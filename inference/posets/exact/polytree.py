"""Polytrees under Mallows, in time quadratic in their size.

Kenig et al. claim the method for every monotonic polytree, but it needs each subtree to be a run
of the reference: drawn as arcs over the reference, no two edges cross and no free item lies under
one. Directions do not matter. At phi = 1 the reference does not either, and every polytree will do.
"""

import math
from functools import partial
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from inference.arrays import Floats
from inference.kernel_tools import kernel_unless_few
from inference.posets.budget import TASK_SECONDS, Budget, Meter
from inference.posets.exact.method import Method
from inference.posets.models import Model, log_factorials
from inference.posets.reductions import Knot

_TERM_SECONDS = 5e-9
_JOIN_SECONDS = 12e-6


class _Join(NamedTuple):
    root: int
    child: int
    root_above: bool


class Polytree(Method):
    """Joins subtrees, keeping the weight of each number of items ahead of the root."""

    name = "polytree"
    ready = True

    def __init__(self, size: int, phi: float, joins: list[_Join]) -> None:
        self._size, self._phi, self._joins = size, phi, joins
        self.seconds = _JOIN_SECONDS * size + _TERM_SECONDS * size**2 / 2
        self.memory = (1 << 20) + 400 * size

    @classmethod
    def recognise(cls, knot: Knot, model: Model) -> Self | None:
        """Return the method if it applies."""
        if not model.mallows or len(knot.edges) != knot.size - 1:
            return None
        joins = _joins(knot)
        if len(joins) == knot.size - 1 and (model.uniform or _joins_neighbours(knot.size, joins)):
            return cls(knot.size, model.phi, joins)
        return None

    def solve(self, budget: Budget) -> float:
        factorials, log_phi = log_factorials(self._size, self._phi), np.log(self._phi)
        spectra: dict[int, Floats] = {}
        alone = np.zeros(1)
        meter = Meter(budget, self._size * (self._size - 1) / 2, "Joining the branches of the tree")
        for root, child, root_above in self._joins:
            own, other = spectra.get(root, alone), spectra.pop(child, alone)
            joined = spectra[root] = np.empty(len(own) + len(other))
            allowed = _allowed(other, root_above)
            fill = partial(_join, own, allowed, root < child, factorials, log_phi, joined)
            terms = len(own) * len(other)
            tasks = int(terms * _TERM_SECONDS / TASK_SECONDS) + 1
            bounds = [len(joined) * task // tasks for task in range(tasks + 1)]
            meter.run(fill, list(pairwise(bounds)), terms)
        return float(np.logaddexp.reduce(spectra[0]) - factorials[-1])


def _joins(knot: Knot) -> list[_Join]:
    """Span what item 0 reaches, each subtree before its parent and nearer children first."""
    neighbours: list[list[tuple[int, int, bool]]] = [[] for _ in range(knot.size)]
    for above, below in knot.edges.tolist():
        neighbours[above].append((abs(above - below), below, True))
        neighbours[below].append((abs(above - below), above, False))
    joins, reached, seen = [], [0], {0}
    for root in reached:
        for _, child, root_above in sorted(neighbours[root], reverse=True):
            if child not in seen:
                seen.add(child)
                reached.append(child)
                joins.append(_Join(root, child, root_above))
    return joins[::-1]


def _joins_neighbours(size: int, joins: list[_Join]) -> bool:
    """Tell whether each join is of two runs of the reference that touch."""
    first, last = list(range(size)), list(range(size))
    for root, child, _ in joins:
        if last[root] + 1 == first[child]:
            last[root] = last[child]
        elif last[child] + 1 == first[root]:
            first[root] = first[child]
        else:
            return False
    return True


def _allowed(spectrum: Floats, root_above: bool) -> Floats:
    """Return the child part's log weight for each number of its items ahead of the root."""
    allowed = np.full(len(spectrum) + 1, -np.inf)
    if root_above:
        allowed[-2::-1] = np.logaddexp.accumulate(spectrum[::-1])
    else:
        allowed[1:] = np.logaddexp.accumulate(spectrum)
    return allowed


@kernel_unless_few(lambda own, allowed, root_first, factorials, *_: len(factorials) - 1)
def _join(
    own: Floats,
    allowed: Floats,
    root_first: bool,
    factorials: Floats,
    log_phi: float,
    joined: Floats,
    places: tuple[int, int],
) -> None:
    """Fill `joined[i + j]`, with i items of the root's part ahead of it and j of the child's."""
    p, q = len(own), len(allowed) - 1
    for ahead in range(places[0], places[1]):
        largest, total = -np.inf, 0.0
        for j in range(max(0, ahead - p + 1), min(q, ahead) + 1):
            i = ahead - j
            inversions = j * (p - i) if root_first else (i + 1) * (q - j)
            orders = factorials[i] + factorials[j] + factorials[p - 1 - i] + factorials[q - j]
            term = own[i] + allowed[j] + inversions * log_phi - orders
            if term > largest:
                largest, total = term, total * math.exp(largest - term) + 1
            elif term > largest - 45:
                total += math.exp(term - largest)
        shuffles = factorials[ahead] + factorials[p + q - 1 - ahead]
        joined[ahead] = largest + math.log(max(total, 1)) + shuffles
