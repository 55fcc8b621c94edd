"""Rankings from Python lists."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from inference.errors import InputError
from inference.formats.marks import NEXT, TIED, Marks, repair
from inference.formats.options import ReadOptions
from inference.formats.text import clean, quoted
from inference.rankings import Lists, Rankings


def rankings_from_lists(
    rows: Iterable[Iterable[Any]],
    counts: Iterable[int] | None,
    items: Iterable[Any] | None,
    lists: Lists | None,
) -> Rankings:
    """See `Rankings.from_lists`."""
    index = {} if items is None else {clean(str(item)): k for k, item in enumerate(items)}
    lengths, picks, steps = [], [], []
    for row in rows:
        length = 0
        for place in row:
            group = place if isinstance(place, list | tuple | set | frozenset) else [place]
            for k, item in enumerate(group):
                label = clean(str(item))
                if items is not None and label not in index:
                    raise InputError(f"{quoted(label)} is not among the items.")
                picks.append(index.setdefault(label, len(index)))
                steps.append(TIED if k else NEXT)
                length += 1
        lengths.append(length)
    weights = np.ones(len(lengths), np.int64) if counts is None else np.array(list(counts))
    marks = Marks(
        tuple(index),
        np.array(lengths, np.int64),
        np.array(picks, np.int32),
        np.array(steps, np.int8),
        weights,
    )
    return repair(marks, ReadOptions(lists=lists))[0]
