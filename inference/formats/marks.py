"""Rankings as they were marked, and the repairs that make them fit for a model.

Every reader produces `Marks`, so that one policy for repeats, skips and overvotes serves them all.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inference.arrays import Flags, Indices, Ints
from inference.errors import InputError
from inference.formats.base_options import BaseOptions
from inference.formats.interning import intern_rows
from inference.formats.limits import check_size
from inference.rankings import Lists, Rankings

Steps = NDArray[np.int8]
Place = Sequence[str | None]
"""The labels at one rank. None is an overvote, and no label at all a skipped rank."""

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
    sheet_rows: Indices | None = None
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


def _spans(lengths: Ints, rows: NDArray[Any]) -> tuple[Ints, Ints]:
    """Return the lengths of some rows, which may repeat, and the indices of all their marks."""
    chosen = lengths[rows]
    taken = np.repeat(offsets(lengths)[rows] - offsets(chosen)[:-1], chosen)
    taken += np.arange(len(taken))
    return chosen, taken


def take_rows(marks: Marks, rows: NDArray[Any], counts: Ints) -> Marks:
    """Return the given rows, which may repeat."""
    lengths, taken = _spans(marks.lengths, rows)
    return replace(
        marks, lengths=lengths, picks=marks.picks[taken], steps=marks.steps[taken], counts=counts
    )


def marks_from_parts(
    rows: Iterable[Sequence[Any]], place_of: Callable[[Any], Place], items: Iterable[str] = ()
) -> Marks:
    """Read rows that have a part for each place, with one call for each different part.

    The empty text is a skipped rank.
    """
    parts, codes, lengths = intern_rows(rows)
    steps, counts = np.full(len(codes), NEXT, np.int8), np.ones(len(lengths), np.int64)
    marks = Marks((), lengths.astype(np.int64), codes, steps, counts)
    return substitute(marks, chain([()], map(place_of, parts[1:])), items)


def substitute(marks: Marks, places: Iterable[Place], items: Iterable[str] = ()) -> Marks:
    """Put the k-th of the places for each pick of k. Its labels join the `items`, in order."""
    index = {item: number for number, item in enumerate(items)}
    members, widths = [], []
    for place in chain(places, [[None]]):  # the last is where an overvote's pick of -1 points
        members += [OVERVOTE if x is None else index.setdefault(x, len(index)) for x in place]
        widths.append(len(place))
    check_size(len(index), "items")
    labels, sizes = np.array(members, np.int32), np.array(widths)
    parts = []
    for rows, span in pieces(marks.lengths):
        row_starts = offsets(marks.lengths[rows])
        filled, taken = _spans(sizes, marks.picks[span] % len(sizes))
        starts, after_empty = offsets(filled), np.append(False, filled == 0)
        after_empty[row_starts] = False
        steps = np.full(len(taken), TIED, np.int8)
        leading = np.where(after_empty[:-1], GAP, marks.steps[span])
        steps[starts[:-1][filled > 0]] = leading[filled > 0]
        parts.append((np.diff(starts[row_starts]), labels[taken], steps))
    if not parts:
        return replace(marks, items=tuple(index))
    lengths, picks, steps = map(np.concatenate, zip(*parts, strict=True))
    return replace(marks, items=tuple(index), lengths=lengths, picks=picks, steps=steps)


def repair(marks: Marks, options: BaseOptions) -> tuple[Rankings, dict[str, int]]:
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
        sheet_rows=None if marks.sheet_rows is None else marks.sheet_rows[used],
        attributes=marks.attributes,
    )
    return rankings, dict(faults)


def _repair_rows(
    marks: Marks, rows: slice, span: slice, options: BaseOptions, faults: Counter[str]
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
