"""Rankings from Python lists, arrays and data frames."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from inference.errors import InputError
from inference.formats.marks import Collector, Marks
from inference.formats.options import ReadOptions
from inference.formats.tables.cells import as_text, cells_from_rows
from inference.formats.tables.layouts import read_table
from inference.formats.text import quoted


def marks_from_lists(
    rows: Iterable[Iterable[Any]],
    counts: Iterable[int] | None = None,
    items: Iterable[Any] | None = None,
) -> Marks:
    """Read lists of labels, best first. A nested collection is a tie, and None a skipped rank."""
    declared = [] if items is None else [as_text(item) for item in items]
    if len(set(declared)) < len(declared):
        raise InputError("The items must all have different names.")
    collector = Collector(declared)
    for number, row in enumerate(rows, 1):
        if isinstance(row, str | bytes | set | Mapping) or not isinstance(row, Iterable):
            raise InputError(f"Ranking {number} is {quoted(repr(row))}, and not a list of items.")
        collector.add(_labels(place) for place in row)
    marks = collector.marks()
    if items is not None and len(marks.items) > len(declared):
        raise InputError(f"{quoted(marks.items[len(declared)])} is not among the items.")
    if counts is not None:
        given = np.array(list(counts))
        numbers = given.shape == marks.counts.shape and given.dtype.kind in "iuf"
        if not numbers or not ((given >= 0) & (given == np.floor(given)) & (given < 1e15)).all():
            raise InputError("The counts must be whole numbers from 0 up, one for each ranking.")
        marks.counts = given.astype(np.int64)
    return marks


def _labels(place: Any) -> list[str]:
    if isinstance(place, set | frozenset):
        return sorted(_labels(list(place)))
    labels = map(as_text, place if isinstance(place, list | tuple) else [place])
    return [label for label in labels if label]


def marks_from_object(data: Any, options: ReadOptions) -> Marks:
    """Read a data frame, a dict of columns or an array as a table, and anything else as lists."""
    if isinstance(data, Mapping) or hasattr(data, "columns"):
        names = list(data if isinstance(data, Mapping) else data.columns)
        if len(set(names)) < len(names) or len({len(data[name]) for name in names}) > 1:
            raise InputError("The columns must have different names and the same length.")
        rows, header_line = [names, *zip(*(data[name] for name in names), strict=True)], 1
    elif isinstance(data, np.ndarray) or options.layout not in (None, "orderings"):
        if isinstance(data, np.ndarray) and data.ndim != 2:
            raise InputError("An array of rankings needs two dimensions: a row for each ranking.")
        rows, header_line = data.tolist() if isinstance(data, np.ndarray) else list(data), 0
    elif isinstance(data, Iterable):
        return marks_from_lists(data)
    else:
        raise InputError(f"Cannot read rankings from a value of type {type(data).__name__}.")
    if options.header_line is None:
        options = options.model_copy(update={"header_line": header_line})
    texts = ([as_text(value) for value in row] for row in rows)
    return read_table(cells_from_rows(enumerate(texts, 1)), options)
