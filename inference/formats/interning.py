"""Numbering the different values in rows, so that each is parsed once and the rest is arrays."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count, islice
from typing import Any

import numpy as np

from inference.arrays import Indices

_ROWS_AT_ONCE = 128
"""Enough to keep the loop out of Python, and too few to wake the garbage collector."""


def intern_rows(rows: Iterable[Sequence[Any]]) -> tuple[list[Any], Indices, Indices]:
    """Return the different values, the index of each value in turn, and the rows' lengths."""
    index: defaultdict[Any, int] = defaultdict(count().__next__)
    codes, lengths, rows = array("i"), array("i"), iter(rows)
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        codes.fromlist(list(map(index.__getitem__, chain.from_iterable(batch))))
        lengths.fromlist(list(map(len, batch)))
    return list(index), np.asarray(codes), np.asarray(lengths)
