"""PrefLib files: the present form with its `#` header, and the form before September 2022."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import cast

import numpy as np

from inference.arrays import Indices, Ints
from inference.errors import InputError
from inference.formats.base_options import BaseOptions
from inference.formats.limits import check_size
from inference.formats.marks import NEXT, TIED, Marks, Steps, offsets
from inference.formats.readers.base import Format, Glimpse
from inference.formats.readers.tokens import NEWLINE, Tokens, tokenize
from inference.formats.text import clean, clean_all, damaged, distinct, last_line, quoted
from inference.rankings import LISTS_CHOICES, Lists

SUFFIXES = ("soc", "soi", "toc", "toi", "cat")
LISTS_KEY = "MISSING ITEMS"
EMPTY_KEY = "EMPTY RANKINGS"
"""Two header keys of our own, so that an export reads back the same."""

_SIGNATURE = re.compile(
    r"(?:\s*+#.*+\n)*?\s*+#\s*(?:NUMBER ALTERNATIVES|DATA TYPE|ALTERNATIVE NAME \d+)\s*:",
    re.IGNORECASE,
)
_OLD_SIZE = re.compile(r"\s*([0-9]{1,30})[ \t,]*\n")
_PADDED = re.compile(r"^(?:# NUMBER ALTERNATIVES: )?[0-9]+,+\n", re.MULTILINE)
_HEADER = re.compile(r"(?:\s*+#.*+\n?)*+")
_NAME_LINE = re.compile(r"\n[ \t]*#[ \t]*(?i:ALTERNATIVE +NAME) +([0-9]{1,9}) *:(.*)")
_LINE = re.compile(r"\s*(.*)\n?")
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_FOLLOWERS = {"\n": "0\n", "0": ":,}\n", ":": "0{\n", ",": "0{\n", "{": "0}", "}": ",\n"}


@dataclass
class _Header:
    end: int = 0
    after_count: str = ":"
    facts: dict[str, str] = field(default_factory=dict)
    labels: dict[int, str] = field(default_factory=dict)

    def number(self, key: str) -> int | None:
        value = self.facts.get(key)
        if value and not re.fullmatch(r"[0-9]{1,30}", value):
            raise InputError(f"The header gives {key} as {quoted(value)}, which is no number.")
        return int(value) if value else None


def _recognises(file: Glimpse) -> bool:
    """Tell from the start of a file whether it has either kind of header."""
    start = file.start
    if not (size := _OLD_SIZE.match(start)):
        return bool(_SIGNATURE.match(start))
    lines = [line.strip() for line in start[size.end() :].split("\n")[:-1] if line.strip()]
    labels, totals = lines[: int(size[1])], lines[int(size[1]) :][:1]
    ids = [line.partition(",")[0].strip() for line in labels]
    counts_up = any(ids == [str(first + k) for k in range(len(ids))] for first in (0, 1))
    closed = all(re.fullmatch(r"\d+ *, *\d+ *, *\d+[ ,]*", line) for line in totals)
    # A table of numbers may start in the same way, but does not name item 1 as 1 and item 2 as 2.
    named = any(re.search(r"[^\d ,]", line) for line in labels)
    named |= all(line.replace(" ", "") == f"{k},{k}" for k, line in zip(ids, labels, strict=True))
    return len(ids) > 1 and counts_up and closed and named


def _read(text: str, _: BaseOptions, whole: bool) -> Marks:
    """Read either form. Check the body of a `whole` file against the header's totals."""
    if _PADDED.search(text, 0, 5000):  # a spreadsheet fills every line up with commas
        text = "\n".join(line.rstrip(",") for line in text.split("\n"))
    old = bool(_OLD_SIZE.match(text))
    header = _old_header(text) if old else _new_header(text)
    kind = header.facts.get("DATA TYPE", "").lower()
    if kind and kind not in SUFFIXES:
        raise InputError(f"A PrefLib file of type {quoted(kind)} holds no rankings.")
    first_id, items = _items(header)
    body = text[header.end :]
    parts = [
        _orders(tokens, header.after_count, range(first_id, first_id + len(items)), kind)
        for tokens in tokenize(
            _COMMENT.sub("", body) if "#" in body else body, text.count("\n", 0, header.end) + 1
        )
    ]
    if not parts:
        raise damaged(last_line(text), "the file ends after its header, with no rankings")
    lengths, picks, steps, counts = (np.concatenate(part) for part in zip(*parts, strict=True))
    marks = Marks(items, lengths, picks, steps, counts)
    if whole:
        _check_totals(header, marks, text)
    marks.details = {"format": "PrefLib (old form)" if old else "PrefLib"}
    _add_facts(header, marks)
    return marks


def _new_header(text: str) -> _Header:
    block = _HEADER.match(text)
    assert block
    header = _Header(end=block.end())
    _, *parts = pieces = _NAME_LINE.split("\n" + block[0].replace("\u00a0", " "))
    numbers, labels = list(map(int, parts[0::3])), parts[1::3]
    check_size(len(numbers), "items", "The header names")
    header.labels = dict(zip(numbers, clean_all(labels), strict=True))
    if len(header.labels) < len(numbers):
        twice = Counter(numbers).most_common(1)[0][0]
        *_, line = re.finditer(rf"NAME\s+0*{twice}\s*:", block[0], re.IGNORECASE)
        raise damaged(text.count("\n", 0, line.start()) + 1, f"item {twice} is named a second time")
    for fact in "".join(pieces[0::3]).split("\n"):
        key, _, value = fact.strip()[1:].partition(":")
        header.facts[" ".join(key.upper().split())] = clean(value)
    return header


def _old_header(text: str) -> _Header:
    header = _Header(after_count=",")

    def take(pattern: str, expected: str) -> tuple[str, ...]:
        line = _LINE.match(text, header.end)
        assert line
        if not (found := re.fullmatch(pattern + r"[\s,]*", line[1])):
            raise damaged(_line_of(line), f"expected {expected}, not {quoted(line[1])}")
        header.end = line.end()
        return found.groups()

    size = int(take(r"([0-9]{1,30})", "the number of items")[0])
    check_size(size, "items", "The header claims")
    for _ in range(size):
        number, label = take(r"([0-9]{1,9}) *,((?:.*[^\s,])?)", "an item, as 'number,name'")
        header.labels[int(number)] = clean(label)
    _, total, orders = take(r"(\d+) *, *(\d+) *, *(\d+)", "the totals, as 'voters,votes,orders'")
    header.facts = {
        "NUMBER ALTERNATIVES": str(size),
        "NUMBER VOTERS": total,
        "NUMBER UNIQUE ORDERS": orders,
    }
    return header


def _line_of(line: re.Match[str]) -> int:
    return line.string.count("\n", 0, line.start(1)) + 1


def _items(header: _Header) -> tuple[int, tuple[str, ...]]:
    """Return the first item number, which is 0 in some files, and the labels."""
    size = header.number("NUMBER ALTERNATIVES") or len(header.labels)
    check_size(size, "items", "The header claims")
    if not size:
        raise damaged(1, "the PrefLib header, which names the items, is missing")
    first = 0 if 0 in header.labels else 1
    numbers = range(first, first + size)
    if list(header.labels) == list(numbers):
        return first, distinct(header.labels.values())
    if header.labels and (odd := header.labels.keys() ^ set(numbers)):
        fault = "an extra" if min(odd) in header.labels else "no"
        raise InputError(f"The header promises {size} items but has {fault} name {min(odd)}.")
    return first, distinct([header.labels.get(number, "") for number in numbers])


def _orders(
    tokens: Tokens, after_count: str, ids: range, kind: str
) -> tuple[Ints, Indices, Steps, Ints]:
    """Turn lines of `count: 3,{1,4},2` into lengths, picks, steps and counts."""
    kinds, at = tokens.kinds, tokens.at
    cause = f"is not a count and an order, as in '12{after_count} 3,{{1,4}},2'"
    tokens.check_grammar(_FOLLOWERS, cause)
    before = kinds[at - 1]
    is_count = before == NEWLINE
    heads = at[is_count]
    tokens.refuse(heads[kinds[heads + 1] != ord(after_count)], cause)
    colons = np.flatnonzero(tokens.has(":"))
    tokens.refuse(colons[kinds[colons - 2] != NEWLINE], cause)
    lengths = np.diff(np.flatnonzero(is_count), append=len(at)) - 1
    places, picks = at[~is_count], tokens.numbers[~is_count] - ids.start
    tokens.refuse(
        places[(picks < 0) | (picks >= len(ids))],
        f"names an item outside {ids.start} to {ids.stop - 1}",
    )
    steps = np.full(len(picks), NEXT, dtype=np.int8)
    if tokens.has("{}").any():
        depth = np.cumsum(tokens.has("{").view(np.int8) - tokens.has("}").view(np.int8))
        unpaired = (depth < 0) | (depth > 1) | (depth == 1) & tokens.has("\n")
        tokens.refuse(np.flatnonzero(unpaired), "has braces that do not pair up")
        steps[(depth[places] == 1) & (kinds[places - 1] != ord("{"))] = TIED
    if kind in ("soc", "toc"):
        tokens.refuse(heads[lengths < len(ids)], f"leaves items out, but the type {kind} lists all")
    return lengths, picks.astype(np.int32), steps, tokens.numbers[is_count]


def _check_totals(header: _Header, marks: Marks, text: str) -> None:
    voters = header.number("NUMBER VOTERS")
    orders = header.number("NUMBER UNIQUE ORDERS") or header.number("NUMBER UNIQUE PREFERENCES")
    check_size(voters or 0, "people", "The header claims")
    found = int(marks.counts.sum(dtype=np.float64))
    if voters is not None and voters != found:
        promise = f"{found:,} voters, but its header promises {voters:,}"
    elif orders not in (None, len(marks.counts)) and orders != _distinct_orders(marks):
        promise = f"{len(marks.counts):,} orders, but its header promises {orders:,}"
    else:
        return
    raise damaged(last_line(text), f"the file ends with {promise}. It was cut short or edited")


def _distinct_orders(marks: Marks) -> int:
    codes = marks.picks * 2 + marks.steps
    rows = np.split(codes, offsets(marks.lengths)[1:-1])
    return len({row.tobytes() for row, count in zip(rows, marks.counts, strict=True) if count})


def _add_facts(header: _Header, marks: Marks) -> None:
    if title := header.facts.get("TITLE"):
        marks.details["title"] = title
    if header.facts.get(LISTS_KEY) in LISTS_CHOICES:
        marks.lists = cast(Lists, header.facts[LISTS_KEY])
    if empty := header.number(EMPTY_KEY):
        check_size(empty, "people", "The header claims")
        marks.lengths, marks.counts = np.append(marks.lengths, 0), np.append(marks.counts, empty)
    if header.facts.get("MODIFICATION TYPE") == "imbued" and (marks.steps == TIED).any():
        marks.notes.append(
            "PrefLib added the items that a voter left out as one last tie, which ranks them "
            "lower. If they were not on offer, use the original .soi or .toi file."
        )


FORMAT = Format("PrefLib", SUFFIXES, order=10, recognises=_recognises, read=_read)
