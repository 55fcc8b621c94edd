"""The lattice of a poset's down-sets, listed once for sweeps under many models."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inference.arrays import Indices, Ints
from inference.posets.budget import DEFAULT_TIME_LIMIT, Budget
from inference.posets.exact.states import EXPANDED, LEVEL, NODES
from inference.posets.exact.sweep import PickSweep
from inference.posets.models import Model
from inference.posets.reductions import Knot
from inference.progress import silent
from inference.resources import Pool

_SECONDS_FOR_AN_EDGE = 2e-7
"""More than the search's own forecast, by which it gives up early on a hopeless poset."""
_NO_MEMORY_LIMIT = 1 << 62


class Lattice(NamedTuple):
    """Node n is the set `keys[n]` of items left to pick; node 0 holds all, and the last none.

    Its edges run from `starts[n]` to `starts[n + 1]`. Each picks `label`, and leads to `child`.
    """

    keys: Ints
    starts: Indices
    child: Indices
    label: NDArray[np.uint16]
    levels: Ints
    """The first node after each number of picks, and then the number of nodes."""

    @property
    def bytes(self) -> int:
        return sum(array.nbytes for array in self)


def list_downsets(size: int, edges: Ints, most_edges: float, release: bool) -> Lattice | None:
    """Return the lattice, or None if it has over `most_edges` edges.

    With `release`, every item must be in a relation. One with none below it is then never picked:
    it leaves with the last item above it.
    """
    search = PickSweep(Knot(size, edges), Model(float(release)))
    budget = Budget(Pool(1), DEFAULT_TIME_LIMIT, _NO_MEMORY_LIMIT, silent)
    seconds = most_edges * _SECONDS_FOR_AN_EDGE * (1 + size / 32)
    while not search.ready:
        search.explore(seconds, budget)
        states = search.states
        count = int(states.starts[states.tally[EXPANDED]])
        if count > most_edges or (search.seconds > seconds and not search.ready):
            return None
    nodes = states.tally[NODES]
    return Lattice(
        states.keys[:nodes].copy(),
        states.starts[: nodes + 1].astype(np.int32),
        states.child[:count].copy(),
        states.label[:count].astype(np.uint16),
        states.levels[: states.tally[LEVEL] + 2].copy(),
    )
