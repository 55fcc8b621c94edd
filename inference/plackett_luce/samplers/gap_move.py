"""An exact move for items that rank above all the others in nearly every list.

The lists then hardly limit the gap between their weights and the rest, but each draw of the waits
pins it down, so Gibbs steps alone cross its posterior in thousands of tiny steps.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats
from inference.packing import Table, without_ties
from inference.plackett_luce.kernels.likelihood import log_likelihood
from inference.plackett_luce.samplers.slice_step import slice_step

_WIDE = (2.0, 100.0)
"""In log weights. A gap stays in this range, so the way back has the same gaps to pick from."""
_FEWEST_WINS = 8
"""With fewer on either side of a gap, Gibbs steps are long enough."""
_TURNS = 4
"""No gap needs the move more often than once in this many sweeps."""
_CHEAP_PICKS = 5000
"""The move takes several passes over the lists, so on more than this it is made less often."""


def redraw_gap(
    table: Table,
    weights: Floats,
    wins: Floats,
    log_prior: Callable[[Floats], float],
    rng: Generator,
) -> Floats:
    """Return the weights, with all those above one wide gap scaled together.

    `weights` is one row, whose first cells match `wins`. `log_prior` is a density of their logs.
    """
    if rng.random() > max(_CHEAP_PICKS / len(table.picks), 0.25):
        return weights
    order = weights[0, : len(wins)].argsort()
    logs, below = np.log(weights[0, order]), wins[order].cumsum()
    gaps, stakes = logs[1:] - logs[:-1], np.minimum(below, below[-1] - below)[:-1]
    (wide,) = ((gaps > _WIDE[0]) & (gaps < _WIDE[1]) & (stakes >= _FEWEST_WINS)).nonzero()
    turn = rng.integers(max(len(wide), _TURNS))
    if turn >= len(wide):
        return weights
    chosen, held = wide[turn], without_ties(table)

    def with_gap(gap: float) -> Floats:
        moved = weights.copy()
        moved[0, order[chosen + 1 :]] *= math.exp(gap - gaps[chosen])
        return moved

    def density(gap: float) -> float:
        moved = with_gap(gap)
        return log_likelihood(held, np.ones(1), moved) + log_prior(moved[0, : len(wins)])

    return with_gap(slice_step(density, gaps[chosen], _WIDE, rng, width=6.0))
