"""What the words in headers and cells mean."""

import math
import re
import unicodedata
from functools import lru_cache


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


JUDGES = _set(
    "judge voter respondent assessor user participant ballot race person rater subject student "
    "reviewer annotator worker panelist expert applicant member customer juror ranker event "
    "session query heat tournament paper"
)
ITEMS = _set(
    "item candidate option alternative object product driver horse runner rider athlete team "
    "player competitor entrant course project movie film song brand school programme program"
)
PLACES = _set("rank ranks ranked ranking position pos place placing placement finish rang platz")
"""Words that say that 1 is best. A preference or a priority may also be the higher the better."""
RANKS = PLACES | _set("pref preference order priority")
POINTS = _set(
    "points pts score scores scored scoring rating ratings stars borda "
    "punkte puntos punti punten pontos poäng bewertung"
)
"""Words that say that more is better."""
SCORES = POINTS | _set("rate rated goals grade marks utility time")
WINNERS = _set("winner winning won win top preferred better chosen selected victor")
LOSERS = _set("loser losing lost lose bottom worse rejected defeated unchosen")
DRAWS = _set("draw draws drawn tie ties tied equal both same")
IDS = _set("id ids no nr num number index idx row record unnamed uuid key code")
BALLOTS = _set("precinct ballot cvr ward tabulator")
BACKGROUND = _set(
    "timestamp date time year age gender sex email name duration progress status finished "
    "district region zip postcode comment comments note notes remark remarks total group"
)
_COUNTS = re.compile(
    r"(?:(?:n|no|nr|num|number|total)(?: of)? ?)?"
    r"(?:votes|voters|ballots|people|persons|respondents|responses|judges|students|times)"
    r"|(?:(?:voter|vote|ballot|response|respondent|row|sample|survey|case|total) )?"
    r"(?:count|counts|weight|weights|freq|frequency)"
    r"|n|wt|cnt|tally|qty|quantity|occurrences|multiplicity|anzahl"
)

BLANKS = frozenset(
    {"", "undervote", "under vote", "skipped", "(blank)", "unranked", "not ranked", "no ranking"}
    | {
        "no selection",
        "no answer",
        "-",
        "--",
        "\u2013",
        "\u2014",
        ".",
        "\\n",
        "#n/a",
        "-99",
        "-999",
    }
)
FORMULA_ERRORS = _set("#div/0! #ref! #value! #name? #num! #null! #spill! #calc!")
OVERVOTES = frozenset({"overvote", "over vote", "overvoted"})
PLACEHOLDERS = _set("na n/a nan null none blank")
"""Values that often stand for a blank, but may name an item."""
NO_PLACE = BLANKS | PLACEHOLDERS | _set("dnf dns dnq dsq dq nc ret")
"""Values that leave an item unranked, where a number is expected."""

_ORDINALS = re.findall(
    r"\w+",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
)
_CARDINALS = re.findall(r"\w+", "one two three four five six seven eight nine ten")
_SPELLED = {word: k for words in (_ORDINALS, _CARDINALS) for k, word in enumerate(words, 1)}
_PLACE = (
    r"(?:rank|ranking|ranked|choice|preference|pref|place|position|pos|priority|pick|top"
    r"|rang|platz|wahl|choix|voeu|keuze|preferencia)"
)
_RANK_PHRASE = re.compile(
    rf"\b(?:(?P<a>{'|'.join(_ORDINALS)})|(?P<b>\d{{1,6}}) (?:st|nd|rd|th))\b(?: {_PLACE}\b)?"
    rf"|\b{_PLACE} (?:no |number )?(?P<c>\d{{1,6}}|{'|'.join(_CARDINALS)})\b"
    rf"|\b(?P<d>\d{{1,6}}) {_PLACE}\b"
)
_ENDING = re.compile(r"(?:id|name|number|order|counted|marking)$")
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:[.,][0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_LABELLED_NUMBER = re.compile(r"#?([0-9]{1,6})(?:\s*[-\u2013(:=)]\s*[^\W\d][^\d]*)?")


@lru_cache(maxsize=1 << 18)
def words_of(name: str) -> tuple[str, ...]:
    """Split a column's name into lower-case words and numbers, however it is spelled."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z])", " ", name)
    return tuple(re.findall(r"[0-9]+|[^\W\d_]+", unicodedata.normalize("NFKC", spaced).lower()))


def mentions(name: str, vocabulary: frozenset[str]) -> bool:
    """Tell whether a name holds one of the words, alone or run together as in `raceid`."""
    return any(word in vocabulary or _ENDING.sub("", word) in vocabulary for word in words_of(name))


def names_count(name: str) -> bool:
    """Tell whether a column's name says that it holds counts."""
    return bool(_COUNTS.fullmatch(" ".join(words_of(name))))


def names_id(name: str) -> bool:
    """Tell whether a column's name says that it tells rows or people apart."""
    words = words_of(name)
    plain = [word for word in words if not word.isdigit()]
    return (
        not words
        or words[-1] == "id"
        or words[0] == "unnamed"
        or (len(plain) == len(words) and all(mentions(w, IDS | JUDGES | BALLOTS) for w in words))
    )


@lru_cache(maxsize=1 << 16)
def rank_in(name: str) -> tuple[str, int] | None:
    """Find a phrase such as `Rank 2` or `second choice`. Return the other words, and the rank."""
    text = " ".join(words_of(re.sub(r"(?<=\d)\s*[(\uff08]\d+[)\uff09]$", "", name)))
    if not (found := list(_RANK_PHRASE.finditer(text))):
        return None
    phrase = found[-1]
    rank = phrase[phrase.lastgroup or 0]
    rest = " ".join((text[: phrase.start()] + text[phrase.end() :]).split())
    return rest, _SPELLED.get(rank) or int(rank)


def number_in(cell: str) -> float:
    """Return the number that a cell holds and nothing else, or NaN."""
    if cell.isdecimal() and len(cell) < 40:
        return float(cell)
    cell = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("\u2212", "-")
    return float(cell.replace(",", ".")) if len(cell) < 40 and _NUMBER.fullmatch(cell) else math.nan


@lru_cache(maxsize=1 << 16)
def place_in(cell: str) -> float:
    """Return the rank or score in a cell such as `2`, `2nd choice` or `1 (best)`, or NaN."""
    if not math.isnan(number := number_in(cell)) or len(cell) > 60:
        return number
    if labelled := _LABELLED_NUMBER.fullmatch(cell.strip("=")):
        return float(labelled[1])
    found = rank_in(re.sub(r"\(.*\)| - .*", "", cell))
    return float(found[1]) if found and not found[0] else math.nan
