"""The waits of one population, drawn once for each set of items that was ever on offer.

A wait depends on what was on offer, and not on what was chosen. Many lists of a few items meet the
same sets again and again, and the sum of their waits there is a single Gamma draw.
"""

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Ints
from inference.packing import Table
from inference.plackett_luce.kernels.sufficient_statistics import (
    ONE_CLUSTER,
    draw_statistics,
    wins_and_times,
)
from inference.selecting import gather

_MOST_ITEMS = 62
"""A set is the bits of one integer."""


class Population:
    """A table's lists, all under one model."""

    def __init__(self, table: Table, width: int) -> None:
        self.table = table
        self._wins: Floats | None = None
        if width > _MOST_ITEMS or table.has_tie.any():
            return
        rows = np.arange(len(table.counts))
        starts, stops, ends = table.starts[:-1], table.stops, table.starts[1:]
        choices = gather(np.column_stack([starts, stops]).ravel(), 2 * rows)[1]
        owners = np.repeat(rows, stops - starts)
        # These sums wrap around, but their differences within a row are right.
        bits = np.append(0, np.cumsum(1 << table.picks.astype(np.int64)))
        at_first = np.where(stops < ends, bits[ends] - bits[starts], (1 << width) - 1)
        sets, met = np.unique(
            (at_first + bits[starts])[owners] - bits[choices], return_inverse=True
        )
        if len(sets) * width < len(table.picks):
            people = table.counts[owners]
            self.table = _one_choice_from(sets, np.bincount(met, people), width)
            self._wins = np.bincount(table.picks[choices], people, width)[None].astype(np.float64)

    def draw(self, weights: Floats, rng: Generator) -> tuple[Floats, Floats]:
        """Return a row of wins and one of drawn times, for the weights scaled to sum to one."""
        wins, times = wins_and_times(draw_statistics(self.table, weights, ONE_CLUSTER, rng), 1)
        return wins if self._wins is None else self._wins, times


def _one_choice_from(sets: Ints, counts: Floats, width: int) -> Table:
    """Return a row for each set, which chooses its first member."""
    members = (sets[:, None] >> np.arange(width) & 1).astype(np.bool_)
    starts, picks = np.append(0, members.sum(axis=1).cumsum()), members.nonzero()[1]
    untied = np.zeros(len(picks), np.bool_), np.zeros(len(sets), np.bool_)
    return Table(starts, starts[:-1] + 1, picks.astype(np.int32), *untied, counts.astype(np.int64))
