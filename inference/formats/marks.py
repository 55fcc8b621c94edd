"""Rankings as they were marked, and the repairs that make them fit for a model.

Every reader produces `Marks`, so that one policy for repeats, skips and overvotes serves them all.
"""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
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

_MARKS_AT_ONCE = 1 << 18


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
    ties_are_overvotes: bool = False
    """Whether a shared rank spoils a ballot, unless the options say otherwise."""
    attributes: dict[str, tuple[str, ...]] = field(default_factory=dict)
    details: dict[str, Any] = field(default_factory=dict)
    """What the reader has to say in the report."""
    notes: list[str] = field(default_factory=list)


def offsets(lengths: NDArray[Any]) -> Ints:
    """Return where each row starts, and where the last one ends."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def pieces(lengths: Ints) -> Iterator[tuple[slice, slice]]:
    """Yield some rows at a time, and the span of their marks, to keep working memory small."""
    starts = offsets(lengths)
    bounds = np.searchsorted(starts, np.arange(0, starts[-1], _MARKS_AT_ONCE))
    for first, last in pairwise(sorted({0, *bounds.tolist(), len(lengths)})):
        yield slice(first, last), slice(starts[first], starts[last])


def expand(marks: Marks, rows: NDArray[Any], counts: Ints) -> Marks:
    """Return the given rows, which may repeat. Readers parse each distinct text only once."""
    lengths = marks.lengths[rows]
    taken = np.repeat(offsets(marks.lengths)[rows] - offsets(lengths)[:-1], lengths)
    taken += np.arange(len(taken))
    return replace(
        marks, lengths=lengths, picks=marks.picks[taken], steps=marks.steps[taken], counts=counts
    )


class Collector:
    """Gathers rankings that are parsed one at a time."""

    def __init__(self, items: Iterable[str] = ()) -> None:
        self.index = {item: number for number, item in enumerate(items)}
        self._lengths, self._picks, self._steps = array("q"), array("i"), array("b")

    def add(self, places: Iterable[Sequence[str | None]]) -> None:
        """Add a row. An empty place is a skipped rank, and None is an overvote."""
        start, step = len(self._picks), NEXT
        for place in places:
            for label in place:
                index = self.index
                self._picks.append(
                    OVERVOTE if label is None else index.setdefault(label, len(index))
                )
                self._steps.append(step)
                step = TIED
            step = NEXT if place else GAP
        self._lengths.append(len(self._picks) - start)
        check_size(len(self.index), "items", "The file has at least")

    def marks(self) -> Marks:
        """Return the rows so far, with a count of 1 each."""
        lengths = np.array(self._lengths, np.int64)
        picks, steps = np.array(self._picks, np.int32), np.array(self._steps, np.int8)
        return Marks(tuple(self.index), lengths, picks, steps, np.ones_like(lengths))


def repair(marks: Marks, options: ReadOptions) -> tuple[Rankings, dict[str, int]]:
    """Apply the options' policies. Also count the people whose ranking had each fault."""
    check_size(len(marks.items), "items")
    check_size(len(marks.counts), "rankings")
    check_size(marks.counts.sum(dtype=np.float64), "people", "The counts add up to")
    faults: Counter[str] = Counter(repeats=0, skipped_ranks=0, overvotes=0)
    parts = [_repair_rows(marks, *piece, options, faults) for piece in pieces(marks.lengths)]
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
    if options.ties == "overvote" or (options.ties is None and marks.ties_are_overvotes):
        overvote |= (steps == TIED) | np.append(steps[1:] == TIED, False)
    repeat = _repeats(row, picks, ~overvote, len(marks.items))
    lost = overvote | repeat | (counts == 0)[row]
    for name, found, policy in (
        ("repeats", repeat, options.repeats),
        ("skipped_ranks", steps == GAP, options.skips),
        ("overvotes", overvote, options.overvotes),
    ):
        if not found.any():
            continue
        spoiled, first = np.unique(row[found], return_index=True)
        faults[name] += int(counts[spoiled].sum())
        if policy in ("cut", "drop"):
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
