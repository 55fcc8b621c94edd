"""Rankings as they were marked, and the repairs that make them fit for a model.

Every reader produces `Marks`, so that one policy for repeats, skips and overvotes serves them all.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inference.arrays import Flags, Indices, Ints
from inference.errors import InputError
from inference.formats.limits import check_size
from inference.formats.options import ReadOptions
from inference.rankings import Lists, Rankings

Steps = NDArray[np.int8]

TIED, NEXT, GAP = 0, 1, 2
"""How a mark follows the one before it: in the same place, the next, or after a skipped rank."""

OVERVOTE = -1
"""In place of an item: several marks at one rank, whose names are lost."""

_MARKS_AT_ONCE = 1 << 20


@dataclass(eq=False)
class Marks:
    """Rows of marks, best first. A row may be empty, repeat an item, or have a count of 0."""

    items: tuple[str, ...]
    lengths: Ints
    picks: Indices
    steps: Steps
    counts: Ints
    lists: Lists | None = None
    judges: Indices | None = None
    attributes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    """What the reader has to say in the report."""
    notes: list[str] = field(default_factory=list)


def offsets(lengths: NDArray[Any]) -> Ints:
    """Return where each row starts, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def repair(marks: Marks, options: ReadOptions) -> tuple[Rankings, dict[str, int]]:
    """Apply the options' policies. Also count the people whose ranking had each fault."""
    check_size(len(marks.items), "items")
    check_size(len(marks.counts), "rankings")
    check_size(marks.counts.sum(dtype=np.float64), "people", "The counts add up to")
    starts = offsets(marks.lengths)
    bounds = np.searchsorted(starts, np.arange(0, starts[-1], _MARKS_AT_ONCE))
    faults: Counter[str] = Counter()
    parts = [
        _repair_rows(marks, slice(first, last), slice(starts[first], starts[last]), options, faults)
        for first, last in pairwise(sorted({0, *bounds.tolist(), len(marks.counts)}))
    ]
    if not any(len(picks) for _, picks, _ in parts):
        raise InputError("There are no rankings to read: nobody lists an item.")
    lengths, picks, tied = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    used = lengths > 0
    rankings = Rankings(
        items=marks.items,
        starts=offsets(lengths[used]),
        picks=picks,
        tied=tied,
        counts=marks.counts[used],
        lists=options.lists or marks.lists,
        judges=None if marks.judges is None else marks.judges[used],
        empty=int(marks.counts[~used].sum()),
        attributes=marks.attributes,
    )
    return rankings, dict(faults)


def _repair_rows(
    marks: Marks, rows: slice, span: slice, options: ReadOptions, faults: Counter[str]
) -> tuple[Ints, Indices, Flags]:
    lengths, counts = marks.lengths[rows], marks.counts[rows]
    picks, steps = marks.picks[span], marks.steps[span]
    row = np.repeat(np.arange(len(lengths)), lengths)
    overvote = picks == OVERVOTE
    if options.ties == "overvote":
        overvote |= (steps == TIED) | np.append(steps[1:] == TIED, False)
    repeat = _repeats(row, picks, ~overvote, len(marks.items))
    lost = overvote | repeat | (counts == 0)[row]
    for name, found, policy in (
        ("repeats", repeat, options.repeats),
        ("skipped_ranks", steps == GAP, options.skips),
        ("overvotes", overvote, options.overvotes),
    ):
        spoiled, first = np.unique(row[found], return_index=True)
        faults[name] += int(counts[spoiled].sum())
        if len(spoiled) and policy in ("cut", "drop"):
            end = np.full(len(lengths), len(picks))
            end[spoiled] = np.flatnonzero(found)[first] if policy == "cut" else 0
            lost |= np.arange(len(picks)) >= end[row]
    if not lost.any():
        return lengths, picks, steps == TIED
    place = np.cumsum(steps != TIED)[~lost]
    tied = np.diff(place, prepend=-1) == 0
    return np.bincount(row[~lost], minlength=len(lengths)), picks[~lost], tied


def _repeats(row: Ints, picks: Indices, named: Flags, width: int) -> Flags:
    """Flag each named mark whose item stands earlier in its row."""
    keys = (row * width + picks)[named]
    repeat = np.zeros(len(picks), dtype=np.bool_)
    if (np.diff(np.sort(keys)) == 0).any():
        order = np.argsort(keys, kind="stable")
        repeat[np.flatnonzero(named)[order[1:][np.diff(keys[order]) == 0]]] = True
    return repeat
