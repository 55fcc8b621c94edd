"""Exports that read back as the same rankings."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from inference.errors import InputError
from inference.formats.readers.preflib import EMPTY_KEY, LISTS_KEY
from inference.formats.tables.exported import csv_pieces
from inference.formats.text import clean
from inference.rankings import Rankings

_ROWS_AT_ONCE = 10_000


def preflib_type(rankings: Rankings) -> str:
    """Return the PrefLib data type, which is also the file's extension."""
    return ("to" if rankings.tied.any() else "so") + ("c" if rankings.complete else "i")


def preflib_pieces(rankings: Rankings, title: str = "") -> Iterator[str]:
    """Write PrefLib's present form, in which equal rankings share a line."""
    orders: Counter[str] = Counter()
    for first in range(0, len(rankings.counts), _ROWS_AT_ONCE):
        counts = rankings.counts[first : first + _ROWS_AT_ONCE].tolist()
        for order, count in zip(_orders(rankings, first, len(counts)), counts, strict=True):
            orders[order] += count
    kind, title = preflib_type(rankings), clean(title)
    header = {
        "FILE NAME": f"{title or 'rankings'}.{kind}",
        "TITLE": title,
        "DESCRIPTION": "",
        "DATA TYPE": kind,
        "MODIFICATION TYPE": "original",
        "NUMBER ALTERNATIVES": len(rankings.items),
        "NUMBER VOTERS": rankings.total,
        "NUMBER UNIQUE ORDERS": len(orders),
    }
    header |= {k: v for k, v in ((LISTS_KEY, rankings.lists), (EMPTY_KEY, rankings.empty)) if v}
    header |= {f"ALTERNATIVE NAME {k}": item for k, item in enumerate(rankings.items, 1)}
    yield "".join(f"# {key}: {value}\n" for key, value in header.items())
    common = orders.most_common()
    for first in range(0, len(common), _ROWS_AT_ONCE):
        yield "".join(f"{n}: {order}\n" for order, n in common[first : first + _ROWS_AT_ONCE])


def _orders(rankings: Rankings, first: int, rows: int) -> list[str]:
    starts = rankings.starts[first : first + rows + 1]
    picks, tied = rankings.picks[starts[0] : starts[-1]], rankings.tied[starts[0] : starts[-1]]
    picks = picks[np.lexsort((picks, np.cumsum(~tied)))]
    words = list(map(str, (picks + 1).tolist()))
    goes_on = np.append(tied[1:], False)
    for at in np.flatnonzero(tied != goes_on).tolist():
        words[at] = "{" + words[at] if goes_on[at] else words[at] + "}"
    return [",".join(words[start:end]) for start, end in pairwise((starts - starts[0]).tolist())]


def write_rankings(rankings: Rankings, path: Path | str) -> None:
    """Write CSV or PrefLib, as the file's extension says."""
    path = Path(path)
    suffix = path.suffix[1:].lower()
    exact = preflib_type(rankings)
    if suffix not in ("csv", exact, f"t{exact[1:]}", f"{exact[:2]}i", "toi"):  # or a wider type
        raise InputError(f"For these rankings, the file's name must end in .csv or .{exact}.")
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(
            csv_pieces(rankings) if suffix == "csv" else preflib_pieces(rankings, path.stem)
        )
