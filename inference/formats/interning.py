"""Numbering the different values in rows, so that each is parsed once and the rest is arrays."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count, islice
from typing import Any

import numpy as np

from inference.arrays import Indices

_ROWS_AT_ONCE = 128
"""Enough to keep the loop out of Python, and too few to wake the garbage collector."""


def intern_rows(rows: Iterable[Sequence[Any]]) -> tuple[list[Any], Indices, Indices]:
    """Return the different values, the index of each value in turn, and the rows' lengths.

    The first of the values is always the empty text.
    """
    index: defaultdict[Any, int] = defaultdict(count(1).__next__, {"": 0})
    codes, lengths, rows = bytearray(), bytearray(), iter(rows)
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        codes += np.fromiter(map(index.__getitem__, chain.from_iterable(batch)), np.int32).data
        lengths += np.fromiter(map(len, batch), np.int32).data
    return list(index), np.frombuffer(codes, np.int32), np.frombuffer(lengths, np.int32)
