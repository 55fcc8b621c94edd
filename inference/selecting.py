"""Taking some of the rows or the items of rankings."""

from dataclasses import replace

import numpy as np

from inference.arrays import Indices, Ints
from inference.errors import InputError
from inference.phrases import name_some
from inference.rankings import Rankings


def gather(starts: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """Return the starts of `rows` when laid end to end, and where each of their cells was."""
    lengths = np.diff(starts)[rows]
    moved = np.concatenate([[0], np.cumsum(lengths)])
    return moved, np.arange(moved[-1]) + np.repeat(starts[rows] - moved[:-1], lengths)


def some_rows(rankings: Rankings, rows: Ints, counts: Ints) -> Rankings:
    """Return those rows, with these counts."""
    starts, cells = gather(rankings.starts, rows)
    return replace(
        rankings,
        starts=starts,
        picks=rankings.picks[cells],
        tied=rankings.tied[cells],
        counts=counts,
        judges=None if rankings.judges is None else rankings.judges[rows],
        empty=0,
        sheet_rows=None,
    )


def with_counts(rankings: Rankings, counts: Ints) -> Rankings:
    """Return the same rows with other counts. Rows with none are dropped."""
    return some_rows(rankings, np.flatnonzero(counts), counts[counts > 0])


def only_listed(rankings: Rankings) -> Rankings:
    """Drop the items that nobody lists."""
    listed, picks = np.unique(rankings.picks, return_inverse=True)
    items = tuple(rankings.items[item] for item in listed)
    return replace(rankings, items=items, picks=picks.astype(np.int32), attributes={})


def picks_among(rankings: Rankings, items: tuple[str, ...], *, allow_new: bool = False) -> Indices:
    """Number the picks as a fit's `items`, by label. A new item, if allowed, is -1."""
    numbers = {label: number for number, label in enumerate(items)}
    picks = np.array([numbers.get(label, -1) for label in rankings.items], np.int32)[rankings.picks]
    if not allow_new and (picks < 0).any():
        names = [rankings.items[item] for item in np.unique(rankings.picks[picks < 0])]
        raise InputError(
            f"The lists name items that the fit does not have: {name_some(names)}. "
            "Only the nonparametric model and the mixture with --lists open allow new items."
        )
    return picks
