"""What rankings look like before any model is fitted."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from inference.arrays import Flags, Floats, Indices, Ints
from inference.rankings import Rankings

MOST_ITEMS = 30
"""The tables of places and wins cover this many of the leading items, and this many places."""
MOST_LISTED = 500

_ROWS_AT_ONCE = 20_000


def summarise(rankings: Rankings) -> dict[str, Any]:
    """Return JSON-ready counts for the leading items: places, pairwise preferences, lengths."""
    firsts = rankings.first_choices()
    first = np.array([firsts[item] for item in rankings.items])
    listed = np.zeros(len(rankings.items))
    for picks, _, _, weights in _pieces(rankings):
        listed += np.bincount(picks, weights, len(listed))
    leading = np.lexsort((-listed, -first))[:MOST_LISTED]
    places, wins = _tables(rankings, leading[:MOST_ITEMS])
    labels = [rankings.items[item] for item in leading]
    by_length = np.bincount(rankings.lengths, rankings.counts)
    return {
        "items": labels,
        "first_choices": first[leading].tolist(),
        "attributes": attributes_of(rankings, labels),
        "tied_first": rankings.total - int(first.sum()),
        "listed": listed[leading].astype(np.int64).tolist(),
        "lengths": [[int(k), int(by_length[k])] for k in np.flatnonzero(by_length)],
        "places": places.round(2).tolist(),
        "wins": wins.astype(np.int64).tolist(),
        "ties": bool(rankings.tied.any()),
        "judges": 0 if rankings.judges is None else len(np.unique(rankings.judges)),
    }


def attributes_of(rankings: Rankings, labels: list[str]) -> dict[str, list[str]]:
    """Return the attributes of some items, in their order."""
    index = {item: k for k, item in enumerate(rankings.items)}
    return {
        heading: [texts[index[label]] for label in labels]
        for heading, texts in rankings.attributes.items()
    }


def _pieces(rankings: Rankings) -> Iterator[tuple[Indices, Flags, Ints, Ints]]:
    """Yield the picks of some rows at a time, with their tie flags, rows and counts."""
    for first in range(0, len(rankings.counts), _ROWS_AT_ONCE):
        starts = rankings.starts[first : first + _ROWS_AT_ONCE + 1]
        row = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        span = slice(starts[0], starts[-1])
        yield rankings.picks[span], rankings.tied[span], row, rankings.counts[first + row]


def _tables(rankings: Rankings, leading: Ints) -> tuple[Floats, Floats]:
    """Count each item's places, a tie spread over those it covers, and its wins over each other."""
    size, depth = len(leading), min(int(rankings.lengths.max()), MOST_ITEMS)
    slot = np.full(len(rankings.items), -1)
    slot[leading] = np.arange(size)
    changes, wins = np.zeros(size * (depth + 1)), np.zeros((size, size))
    unlisted = np.inf if rankings.lists in ("top", "open") else np.nan
    for picks, tied, row, weights in _pieces(rankings):
        tie = np.cumsum(~tied) - 1
        place = np.flatnonzero(~tied)[tie] - np.searchsorted(row, np.arange(row[-1] + 1))[row]
        shown = slot[picks] >= 0
        width = np.bincount(tie)[tie][shown]
        item, row, place, weights = slot[picks[shown]], row[shown], place[shown], weights[shown]
        for edge, sign in ((place, 1), (place + width, -1)):
            cell = item * (depth + 1) + np.minimum(edge, depth)
            changes += sign * np.bincount(cell, weights / width, len(changes))
        table = np.full((row.max(initial=0) + 1, size), unlisted, dtype=np.float32)
        table[row, item] = place
        for k in range(size):
            mine = item == k
            wins[k] += weights[mine].astype(np.float64) @ (
                table[row[mine], k, None] < table[row[mine]]
            )
    return changes.reshape(size, -1).cumsum(axis=1)[:, :depth].clip(0), wins
