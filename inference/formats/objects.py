"""Rankings from Python lists, arrays and data frames."""

from collections.abc import Iterable, Mapping
from itertools import starmap
from typing import Any

import numpy as np

from inference.errors import InputError
from inference.formats.base_options import BaseOptions
from inference.formats.marks import Marks, marks_from_parts
from inference.formats.tables.cells import as_text, cells_from_rows
from inference.formats.tables.choosing import read_table
from inference.formats.text import quoted


def _parts(number: int, row: Any) -> list[str | tuple[str, ...]]:
    if isinstance(row, str | bytes | set | Mapping) or not isinstance(row, Iterable):
        raise InputError(f"Ranking {number} is {quoted(repr(row))}, and not a list of items.")
    return [place if isinstance(place, str) else tuple(_labels(place)) for place in row]


def _labels(place: Any) -> list[str]:
    """A nested collection is a tie, and None a skipped rank."""
    if isinstance(place, set | frozenset):
        return sorted(_labels(list(place)))
    labels = map(as_text, place if isinstance(place, list | tuple) else [place])
    return [label for label in labels if label]


def marks_from_object(data: Any, options: BaseOptions) -> Marks:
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
        return marks_from_parts(starmap(_parts, enumerate(data, 1)), _labels)
    else:
        raise InputError(f"Cannot read rankings from a value of type {type(data).__name__}.")
    if options.header_line is None:
        options = options.model_copy(update={"header_line": header_line})
    texts = ([as_text(value) for value in row] for row in rows)
    return read_table(cells_from_rows(texts), options)
