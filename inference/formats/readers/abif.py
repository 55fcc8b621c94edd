"""ABIF, the Aggregated Ballot Information Format."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import numpy as np

from inference.errors import InputError
from inference.formats.base_options import BaseOptions
from inference.formats.marks import Marks, marks_from_parts
from inference.formats.readers.base import Format, Glimpse
from inference.formats.text import clean, damaged, distinct, last_line, lines_of, quoted

Tie = tuple[str, ...]

_WORD = r'[^\s\[\]"{}>=,/#*:]++'
_WORDS = rf"{_WORD}(?: ++{_WORD})*+"
_NAME = rf'\[[^\]\n]*\]|"[^"\n]*"|{_WORDS}'
_SCORE = r"-?[0-9]+(?:\.[0-9]+)?"
_SPACE = r"[^\S\n]*+"
_DECLARATION = re.compile(
    rf"\n{_SPACE}={_SPACE}({_NAME}){_SPACE}:{_SPACE}(\[.*?\]|[^#\n]*?){_SPACE}(?:#.*)?$", re.M
)
_FACT = re.compile(rf'\n{_SPACE}\{{ *"?(title|ballotcount)"? *:{_SPACE}"?(.*?)"? *\}}')
_CHOICE = re.compile(rf"\s*({_NAME})\s*(?:/\s*({_SCORE}))?\s*([>=,]|$|(?=[#{{]))")
_BALLOT = re.compile(r"([0-9]{1,15})\s*[:*]\s*(.*)")
_PLAIN = rf"(?:{_WORDS}|\[[^\]>]*+\])(?:/{_SCORE})?+"
_PLAIN_BALLOT = re.compile(rf"([0-9]{{1,15}}) *+: *+({_PLAIN}(?: *+[>=] *+{_PLAIN})*+)")
"""A ballot in which every `>` ends a place."""
_SIGNATURE = re.compile(r"(?:\s*+[#{].*+\n)*+\s*+(?:=.*:|[0-9]+ *:(?![0-9]{2}\b))")


def _recognises(file: Glimpse) -> bool:
    """Tell whether the first line after any metadata declares a candidate or is a ballot.

    Unless the file's name says ABIF, lines that start 1:, 2:, 3: are numbered, not counted.
    """
    if file.named not in (None, "abif") or not _SIGNATURE.match(file.start):
        return False
    counts = re.findall(r"^ *([0-9]+) *:", file.start[:5000], re.MULTILINE)
    numbered = len(counts) > 1 and counts == [str(k + 1) for k in range(len(counts))]
    declared = re.search(r"^ *[={]", file.start[:5000], re.MULTILINE)
    return bool(file.named or declared or not numbered)


def _read(text: str, _: BaseOptions, whole: bool) -> Marks:
    """Read ballots. Operators give the order; where commas stand for them, the scores do."""
    names = {_bare(token): _bare(name) for token, name in _DECLARATION.findall("\n" + text)}
    tokens = {name: token for token, name in names.items()} | {token: token for token in names}
    facts = dict(_FACT.findall("\n" + text))
    counts: list[int] = []

    def place_of(part: str | Tie) -> list[str]:
        tie = _places(part)[0] if isinstance(part, str) else part
        return [tokens.get(name, name) for name in tie]

    marks = marks_from_parts(_ballots(text, counts), place_of, names)
    marks.counts = np.array(counts, np.int64)
    if whole and facts.get("ballotcount", str(sum(counts))) != str(sum(counts)):
        promise = f"{sum(counts)} ballots, but promises {quoted(facts['ballotcount'])}"
        raise damaged(last_line(text), f"the file ends with {promise}")
    if names and (strangers := marks.items[len(names) :]):
        marks.notes.append(
            f"On ballots, but not declared: {', '.join(map(quoted, strangers[:9]))}."
        )
    marks.items = distinct(names.get(token, token) for token in marks.items)
    marks.lists = "top"
    marks.details = {"format": "ABIF", "title": facts.get("title", "")}
    return marks


def _ballots(text: str, counts: list[int]) -> Iterator[Sequence[str | Tie]]:
    """Yield each ballot's places, as text if that is quicker, and add its count to `counts`."""
    places_of = lru_cache(1 << 16)(_places)
    for number, raw in enumerate(lines_of(text), 1):
        line = raw.strip()
        if ballot := _PLAIN_BALLOT.fullmatch(line):
            counts.append(int(ballot[1]))
            yield ballot[2].split(">")
        elif ballot := _BALLOT.fullmatch(line):
            counts.append(int(ballot[1]))
            try:
                yield places_of(ballot[2])
            except InputError as error:
                raise damaged(number, f"{quoted(ballot[2])} {error}") from error
        elif line and line[0] not in "#{" and not _DECLARATION.match("\n" + line):
            raise damaged(number, f"{quoted(line)} is not a ballot, as in '12:A>B=C'")


def _bare(token: str) -> str:
    return clean(token[1:-1] if token.startswith(("[", '"')) else token)


def _places(order: str) -> list[Tie]:
    choices = []
    at, operator = 0, ">" if order and order[0] not in "#{" else ""
    while operator:
        if not (choice := _CHOICE.match(order, at)):
            raise InputError("is not an order of candidates, as in 'A>B=C' or 'A/5,B/3'")
        choices.append((operator, _bare(choice[1]), choice[2]))
        at, operator = choice.end(), choice[3]
    if any(operator == "," for operator, _, _ in choices):
        return _by_score(choices)
    places: list[list[str]] = []
    for operator, name, _ in choices:
        if operator == ">":
            places.append([])
        places[-1].append(name)
    return list(map(tuple, places))


def _by_score(choices: list[tuple[str, str, str | None]]) -> list[Tie]:
    scored = [(-float(score), name) for _, name, score in choices if score]
    if len(scored) < len(choices):
        raise InputError("has commas, which give no order, and candidates without a score")
    return [tuple(name for _, name in tie) for _, tie in groupby(sorted(scored), itemgetter(0))]


FORMAT = Format("ABIF", ("abif",), order=30, recognises=_recognises, read=_read)
