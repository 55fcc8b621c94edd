"""From the texts in cells to items."""

import re
from collections.abc import Collection, Iterable

import numpy as np

from inference.arrays import Indices
from inference.formats.limits import check_size
from inference.formats.marks import OVERVOTE
from inference.formats.tables import vocabulary as known
from inference.formats.tables.table import Table
from inference.formats.text import quoted

BLANK = -2


def in_natural_order(labels: Iterable[str]) -> list[str]:
    """Sort labels as people do, with 2 before 10."""
    return sorted(
        labels,
        key=lambda label: (re.sub(r"[0-9]+", lambda m: m[0].zfill(20), label.casefold()), label),
    )


def as_numbers(labels: Collection[str]) -> dict[str, str]:
    """If all but a word or two are whole numbers, return one spelling for each of these.

    A column with gaps is often saved as 1.0 beside another's 1.
    """
    numbers = {text: known.number_in(text) for text in labels}
    others = [number for number in numbers.values() if not number.is_integer()]
    if len(others) > min(2, len(labels) // 4) or any(number > 0 for number in others):
        return {}

    def spelling(text: str, number: float) -> str:
        plain = text.isascii() and text.isdecimal()
        return text if plain or not (number < 1000 or text[-2:] == ".0") else f"{number:.0f}"

    return {text: spelling(text, number) for text, number in numbers.items() if number.is_integer()}


def items_in(
    table: Table, columns: list[int], blanks: frozenset[str] = frozenset()
) -> tuple[tuple[str, ...], Indices]:
    """Return the items that some columns name, and each cell as an item, `BLANK` or `OVERVOTE`."""
    codes = table.codes[:, columns]
    markers = dict.fromkeys(table.blanks | blanks, BLANK) | dict.fromkeys(known.OVERVOTES, OVERVOTE)
    texts = [table.words[code] for code in table.present(codes)]
    labels = {text: text for text in texts if text.lower() not in markers}
    check_size(len(labels), "items")
    if any(text.lower() in known.FORMULA_ERRORS for text in labels):
        failed = table.convert(codes, lambda text: text.lower() in known.FORMULA_ERRORS, np.bool_)
        table.refuse(failed, columns, "is a formula's error, and not an item")
    if numbered := as_numbers(labels):
        words = [text for text in labels if text not in numbered]
        table.notes += [f"{quoted(text)} was read as an item, among numbers." for text in words]
        labels |= numbered
    items = in_natural_order(set(labels.values()))
    index = {item: number for number, item in enumerate(items)}
    meanings = {text: index[label] for text, label in labels.items()}
    picks = table.convert(codes, lambda t: meanings.get(t, markers.get(t.lower())), np.int32)
    return tuple(items), picks


def overlap(table: Table, first: int, second: int) -> float:
    """Return how much of the smaller set of values two columns have in common."""
    one, other = table.values[first].keys(), table.values[second].keys()
    return len(one & other) / max(1, min(len(one), len(other)))
