"""ABIF, the Aggregated Ballot Information Format."""

import re
from itertools import groupby

import numpy as np

from inference.errors import InputError
from inference.formats.marks import Collector, Marks, expand
from inference.formats.text import clean, damaged, distinct, last_line, lines_of, quoted

_NAME = r'\[[^\]]*\]|"[^"]*"|[^\s\[\]"{}>=,/#*:]++(?: ++[^\s\[\]"{}>=,/#*:]++)*+'
_DECLARATION = re.compile(rf"=\s*({_NAME})\s*:\s*(\[.*?\]|[^#]*?)\s*(?:#.*)?")
_CHOICE = re.compile(rf"\s*({_NAME})\s*(?:/\s*(-?[0-9]+(?:\.[0-9]+)?))?\s*([>=,]|$|(?=[#{{]))")
_BALLOT = re.compile(r"([0-9]{1,15})\s*[:*]\s*(.*)")
_FACT = re.compile(r'\{\s*"?(title|ballotcount)"?\s*:\s*"?(.*?)"?\s*\}')
_SIGNATURE = re.compile(r"(?:\s*+[#{].*+\n)*+\s*+(?:=.*:|[0-9]+ *:(?![0-9]{2}\b))")


def looks_like_abif(start: str, sure: bool) -> bool:
    """Tell whether the first line after any metadata declares a candidate or is a ballot.

    Unless the file's name makes it `sure`, lines that start 1:, 2:, 3: are numbered, not counted.
    """
    counts = re.findall(r"^ *([0-9]+) *:", start[:5000], re.MULTILINE)
    numbered = len(counts) > 1 and counts == [str(k + 1) for k in range(len(counts))]
    declared = re.search(r"^ *[={]", start[:5000], re.MULTILINE)
    return bool(_SIGNATURE.match(start) and (sure or declared or not numbered))


def read_abif(text: str, whole: bool) -> Marks:
    """Read ballots. Operators give the order; where commas stand for them, the scores do."""
    names: dict[str, str] = {}
    facts: dict[str, str] = {}
    ballots: dict[str, tuple[int, int]] = {}
    rows, counts = [], []
    for number, raw in enumerate(lines_of(text), 1):
        line = raw.strip()
        if ballot := _BALLOT.fullmatch(line):
            rows.append(ballots.setdefault(ballot[2], (len(ballots), number))[0])
            counts.append(int(ballot[1]))
        elif declared := _DECLARATION.fullmatch(line):
            names[_bare(declared[1])] = _bare(declared[2])
        elif fact := _FACT.match(line):
            facts[fact[1]] = fact[2]
        elif line and line[0] not in "#{":
            raise damaged(number, f"{quoted(line)} is not a ballot, as in '12:A>B=C'")
    if whole and facts.get("ballotcount", str(sum(counts))) != str(sum(counts)):
        promise = f"{sum(counts)} ballots, but promises {quoted(facts['ballotcount'])}"
        raise damaged(last_line(text), f"the file ends with {promise}")
    tokens = {name: token for token, name in names.items()} | {token: token for token in names}
    collector = Collector(names)
    for order, (_, number) in ballots.items():
        try:
            collector.add(_places(order, tokens))
        except InputError as error:
            raise damaged(number, f"{quoted(order)} {str(error).rstrip('.')}") from error
    marks = expand(collector.marks(), np.array(rows, np.int64), np.array(counts, np.int64))
    if names and (strangers := marks.items[len(names) :]):
        marks.notes.append(
            f"On ballots, but not declared: {', '.join(map(quoted, strangers[:9]))}."
        )
    marks.items = distinct(names.get(token, token) for token in marks.items)
    marks.lists = "top"
    marks.details = {"format": "ABIF", "title": facts.get("title", "")}
    return marks


def _bare(token: str) -> str:
    return clean(token[1:-1] if token.startswith(("[", '"')) else token)


def _places(order: str, tokens: dict[str, str]) -> list[list[str]]:
    choices = []
    at, operator = 0, ">" if order and order[0] not in "#{" else ""
    while operator:
        if not (choice := _CHOICE.match(order, at)):
            raise InputError("is not an order of candidates, as in 'A>B=C' or 'A/5,B/3'")
        name = _bare(choice[1])
        choices.append((operator, tokens.get(name, name), choice[2]))
        at, operator = choice.end(), choice[3]
    if len(choices) > 1 and any(operator == "," for operator, _, _ in choices):
        return _by_score(choices)
    places: list[list[str]] = []
    for operator, name, _ in choices:
        if operator == ">":
            places.append([])
        places[-1].append(name)
    return places


def _by_score(choices: list[tuple[str, str, str | None]]) -> list[list[str]]:
    scored = [(-float(score), name) for _, name, score in choices if score]
    if len(scored) < len(choices):
        raise InputError("has commas, which give no order, and candidates without a score")
    return [[name for _, name in tie] for _, tie in groupby(sorted(scored), lambda pair: pair[0])]
