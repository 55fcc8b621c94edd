"""Ranking data as the models take it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from inference.arrays import Flags, Indices, Ints

Lists = Literal["top", "subset", "open"]
"""What a missing item means: it ranks lower, it was not on offer, or the set has no end."""


@dataclass(frozen=True, eq=False)
class Rankings:
    """Non-empty lists of items, best first, in the order of their file. Rows may repeat.

    Row `r` is `picks[starts[r]:starts[r + 1]]` and stands for `counts[r]` (at least 1) people.
    No row names an item twice.
    """

    items: tuple[str, ...]
    starts: Ints
    picks: Indices
    tied: Flags
    """For each pick, whether it shares its place with the pick before it."""
    counts: Ints
    lists: Lists | None = None
    """None when nobody has said; that is enough only if every row lists every item."""
    judges: Indices | None = None
    """For pairwise data that names its judges, who gave each row."""
    empty: int = 0
    """How many people listed nothing. They have no row."""

    @property
    def lengths(self) -> Ints:
        """The number of items in each row."""
        return np.diff(self.starts)

    @property
    def total(self) -> int:
        """The number of rankings, with counts applied."""
        return int(self.counts.sum())
