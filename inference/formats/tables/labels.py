"""From the texts in cells to items."""

import re
from collections.abc import Iterable

import numpy as np

from inference.arrays import Indices
from inference.formats.limits import check_size
from inference.formats.marks import OVERVOTE
from inference.formats.tables import vocabulary as known
from inference.formats.tables.table import Table

BLANK = -2


def in_natural_order(labels: Iterable[str]) -> list[str]:
    """Sort labels as people do, with 2 before 10."""
    return sorted(
        labels,
        key=lambda label: (re.sub(r"[0-9]+", lambda m: m[0].zfill(20), label.casefold()), label),
    )


def items_in(
    table: Table, codes: Indices, blanks: frozenset[str] = frozenset()
) -> tuple[tuple[str, ...], Indices]:
    """Return the items that some cells name, and each cell as an item, `BLANK` or `OVERVOTE`."""
    markers = dict.fromkeys(table.blanks | blanks, BLANK) | dict.fromkeys(known.OVERVOTES, OVERVOTE)
    texts = [table.words[code] for code in table.present(codes)]
    labels = {text: text for text in texts if text.lower() not in markers}
    check_size(len(labels), "items")
    if all(re.fullmatch(r"[0-9]+(?:[.,]0+)?", text) for text in labels):
        # A column with gaps is often saved as 1.0 beside another's 1.
        labels = {text: re.split("[.,]", text)[0] for text in labels}
    items = in_natural_order(set(labels.values()))
    index = {item: number for number, item in enumerate(items)}
    picks = table.convert(
        codes,
        lambda text: index[labels[text]] if text in labels else markers[text.lower()],
        np.int32,
    )
    return tuple(items), picks


def overlap(table: Table, first: int, second: int) -> float:
    """Return how much of the smaller set of values two columns have in common."""
    one, other = table.values[first].keys(), table.values[second].keys()
    return len(one & other) / max(1, min(len(one), len(other)))
