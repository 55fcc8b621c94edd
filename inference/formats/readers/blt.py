"""BLT ballot files, and the CSV form in which Scottish council ballots are published."""

import csv
import re
from dataclasses import replace

import numpy as np

from inference.arrays import Indices, Ints
from inference.formats.base_options import BaseOptions
from inference.formats.limits import check_size
from inference.formats.marks import GAP, NEXT, TIED, Marks, Steps, offsets
from inference.formats.readers.base import Format, Glimpse
from inference.formats.readers.tokens import NEWLINE, Tokens, tokenize
from inference.formats.text import clean, damaged, distinct, last_line, quoted

_HEAD = re.compile(r"(?:\s*+#.*+\n)*+\s*+([0-9]{1,30})[ \t]+([0-9]{1,30})\b[ \t,]*(?:#.*)?")
_WITHDRAWN = re.compile(r"(?:[\s,]*+-[0-9]{1,9}\b)*+")
_REMARKS = re.compile(r"#.*|\([^()\n]*\)")
_END = re.compile(r"\n[ \t]*0[ \t,]*(?:#.*)?$", re.MULTILINE)
_END_IN_LINE = re.compile(r'\b0\s+0[ \t]*(?=")')
_BALLOT = re.compile(r"[^#]*\d[ \t]+\d+[ \t]+0[ \t,]*(?:#.*)?")
_NUMBERED = re.compile(r"#\s*ALTERNATIVE NAME \d+\s*:", re.IGNORECASE)
_CSV_HEAD = re.compile(r'^[ "]*([0-9]{1,30})[ "]*([,;\t])[ "]*([0-9]{1,30})[ ",;\t]*$', re.M)
_CSV_LABEL = re.compile(r'^[ "]*Candidate +1[ "]*[,;\t]', re.MULTILINE | re.IGNORECASE)
_FOLLOWERS = {"\n": "0\n", "0": "0=-\n", "=": "0", "-": "0-\n"}


def _recognises(file: Glimpse) -> bool:
    return _csv_head(file.text) is not None or _starts_plain(file.start)


def _starts_plain(start: str) -> bool:
    """Tell whether a file starts with `candidates seats` and goes on with ballots."""
    if not (head := _HEAD.match(start)):
        return False
    rest_of_line, *ballots = start[head.end() :].split("\n", 20)[:20]
    if rest_of_line.strip():
        return bool(re.search(r'\b0\s+0\s*"', start))
    return any(_BALLOT.fullmatch(line) for line in ballots)


def _csv_head(text: str) -> re.Match[str] | None:
    """Find `candidates,seats` at the start of a file that ends with their names."""
    head = _CSV_HEAD.search(text[:1000])
    if head is None:
        return None
    # A file that has lost its candidates must not pass for a table of numbers.
    longer_row = re.search(r"\n\d+,(?:\d+,){2,}\n", text[head.end() : head.end() + 1000])
    cut_short = head.start() == 0 and head[0].endswith(head[3] + ",") and longer_row
    return head if cut_short or _CSV_LABEL.search(text, head.end()) else None


def _read(text: str, options: BaseOptions, _: bool) -> Marks:
    """Read either form."""
    if head := _csv_head(text):
        return _read_csv(text, head)
    if head := _HEAD.match(text):
        return _read_plain(text, head, options)
    raise damaged(1, "a BLT file starts with the numbers of candidates and seats, as in '5 2'")


def _read_plain(text: str, head: re.Match[str], options: BaseOptions) -> Marks:
    size = int(head[1])
    check_size(size, "items", "Line 1 claims")
    withdrawn = _WITHDRAWN.match(text, head.end())
    assert withdrawn
    end = _END.search(text, withdrawn.end()) or _END_IN_LINE.search(text, withdrawn.end())
    if not end:
        raise damaged(last_line(text), "the file ends before the lone 0 that closes the ballots")
    body = text[withdrawn.end() : end.end()].rpartition("\n")
    ballots = _REMARKS.sub("", body[0] + body[1]) + _REMARKS.sub("", body[2]).rstrip(" \t,")[:-1]
    labels = _labels(text[end.end() :], size)
    if len(labels) < size:
        raise damaged(last_line(text), f"the file names {len(labels)} of its {size} candidates")
    first_line = text.count("\n", 0, withdrawn.end()) + 1
    marks = _ballots(_one_to_a_line(ballots.replace(",", " ")), first_line, labels[:size], True)
    marks.details = {"format": "BLT", "seats": int(head[2]), "title": "".join(labels[size:][:1])}
    gone = [int(number) - 1 for number in re.findall(r"[0-9]+", withdrawn[0])]
    if not all(0 <= candidate < size for candidate in gone):
        raise damaged(first_line, f"a withdrawn candidate is outside 1 to {size}")
    return _withdraw(marks, gone, options.withdrawn == "drop") if gone else marks


def _one_to_a_line(ballots: str) -> str:
    """Line breaks are optional in BLT. Where there are next to none, put them in."""
    if ballots.strip().count("\n"):
        return ballots
    return re.sub(r"((?:\S+[ \t]+)+?0)(?:[ \t]+|$)", "\\1\n", ballots)


def _labels(text: str, size: int) -> list[str]:
    """Take labels by position: real files quote them in every way, or not at all."""
    lines = [line.strip(" \t,") for line in text.split("\n") if line.strip(" \t,")]
    lines = [line for line in lines if _NUMBERED.match(line) or not line.startswith("#")]
    if len(lines) < size:
        words = re.findall(r'"[^"]*"|\S+', " ".join(lines))
        if (len(lines) == 1 and len(words) == size + 1) or all('"' in word for word in words):
            lines = words
    return [_label(line) for line in lines]


def _label(line: str) -> str:
    line = re.sub(r'^(".*")\s*#.*', r"\1", _NUMBERED.sub("", line)).strip()
    if line.startswith('"') and line.endswith('"'):
        parts = [part.strip() for part in line.split('"') if part.strip(" ,")]
        if len(parts) == 2:
            return clean(f"{parts[0]} ({parts[1]})")
        line = line[1:-1].replace('""', '"') if len(parts) > 2 else "".join(parts)
    return clean(line)


def _read_csv(text: str, head: re.Match[str]) -> Marks:
    size, delimiter = int(head[1]), head[2]
    check_size(size, "items", "The first line claims")
    end = _CSV_LABEL.search(text, head.end())
    if not end:
        raise damaged(last_line(text), "the file ends before the candidates' names")
    lines = csv.reader(text[end.start() :].split("\n"), delimiter=delimiter, skipinitialspace=True)
    rows = [[*map(clean, row), "", ""] for row in lines]
    named = [row for row in rows if re.fullmatch(r"candidate +\d+", row[0], re.IGNORECASE)]
    if [row[0].split()[1] for row in named] != [str(k + 1) for k in range(size)]:
        raise damaged(last_line(text), f"the file does not name candidates 1 to {size} in order")
    ballots = text[head.end() : end.start()].replace(delimiter, " ").replace('"', " ")
    first_line = text.count("\n", 0, head.end()) + 1
    if lost := re.compile(rf"\n{delimiter}[{delimiter} ]*[0-9]").search(
        text, head.end(), end.start()
    ):
        raise damaged(text.count("\n", 0, lost.end()) + 1, "the ballot has no count")
    marks = _ballots(ballots, first_line, [row[1] for row in named], False)
    marks.details = {"format": "BLT (CSV form)", "seats": int(head[3])}
    if any(row[2] for row in named):
        marks.attributes = {"Party": tuple(row[2] for row in named)}
    return marks


def _ballots(text: str, first_line: int, labels: list[str], closed: bool) -> Marks:
    parts = [_rows(tokens, len(labels), closed) for tokens in tokenize(text + "\n", first_line)]
    lengths, picks, steps, counts = (np.concatenate(part) for part in zip(*parts, strict=True))
    return Marks(distinct(labels), lengths, picks, steps, counts, lists="top")


def _rows(tokens: Tokens, size: int, closed: bool) -> tuple[Ints, Indices, Steps, Ints]:
    """Turn lines of `count 3 1=4 - 2`, `closed` by a 0, into lengths, picks, steps and counts."""
    kinds, at, numbers = tokens.kinds, tokens.at, tokens.numbers
    tokens.check_grammar(_FOLLOWERS, "is not a ballot: a whole count, then candidates by number")
    is_count = kinds[at - 1] == NEWLINE
    is_pick = ~is_count
    if closed:
        is_last = kinds[at + 1] == NEWLINE
        unclosed = np.flatnonzero(tokens.has("\n") & np.roll(tokens.has("-"), 1))
        tokens.refuse(np.union1d(at[is_last & (numbers != 0)], unclosed), "does not end in 0")
        is_pick &= ~is_last
    tokens.refuse(at[is_count & (kinds[at + 1] == ord("="))], "has no count")
    outside = is_pick & ((numbers < 1) | (numbers > size))
    tokens.refuse(at[outside], f"names a candidate outside 1 to {size}")
    before = kinds[at[is_pick] - 1]
    steps = np.select([before == ord("="), before == ord("-")], [TIED, GAP], NEXT).astype(np.int8)
    lengths = np.bincount(np.cumsum(is_count)[is_pick] - 1, minlength=int(is_count.sum()))
    return lengths, (numbers[is_pick] - 1).astype(np.int32), steps, numbers[is_count]


def _withdraw(marks: Marks, gone: list[int], drop: bool) -> Marks:
    names = ", ".join(quoted(marks.items[candidate]) for candidate in gone)
    marks.notes.append(f"Marked as withdrawn, and {'left out' if drop else 'kept'}: {names}.")
    if not drop:
        return marks
    stays = ~np.isin(np.arange(len(marks.items)), gone)
    kept = stays[marks.picks]
    new_place = np.diff(np.cumsum(marks.steps != TIED)[kept], prepend=-1) > 0
    return replace(
        marks,
        items=tuple(item for item, stay in zip(marks.items, stays, strict=True) if stay),
        lengths=np.diff(offsets(kept)[offsets(marks.lengths)]),
        picks=(np.cumsum(stays, dtype=np.int32) - 1)[marks.picks[kept]],
        steps=np.maximum(marks.steps[kept], new_place),
    )


FORMAT = Format("BLT", ("blt",), order=20, recognises=_recognises, read=_read)
