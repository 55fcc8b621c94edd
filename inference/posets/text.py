"""Posets as people type them: lines of `a > b > c`."""

import json
import re
from itertools import chain, pairwise

from inference.errors import InputError
from inference.posets.poset import Poset

_NAME = re.compile(r'\s*+(?:("(?:[^"\\]|\\.)*+")\s*+|([^>]*+))(>|$)')
_COMMENT = re.compile(r"#(\s|$)")
# Unquoted, these more likely mean something that the format lacks: `a > b, c`, `a -> b`, `a = b`.
_AMBIGUOUS = re.compile(r'[,;<=\t]|^"|-$')


def parse_poset(text: str) -> Poset:
    """Read lines of `a > b > c`, best first. A name alone on a line declares an item.

    Double quotes protect a name with odd characters, as in JSON. `# ` starts a comment line.
    """
    lines = enumerate((line.strip() for line in text.splitlines()), start=1)
    chains = [_names(line, number) for number, line in lines if line and not _COMMENT.match(line)]
    return Poset.from_relations(
        chain.from_iterable(map(pairwise, chains)), chain.from_iterable(chains)
    )


def format_poset(poset: Poset) -> str:
    """Write the text that `parse_poset` reads back as the same poset."""
    chains: list[list[int]] = []
    for above, below in poset.pairs:
        if chains and chains[-1][-1] == above:
            chains[-1].append(below)
        else:
            chains.append([above, below])
    everything = list(range(len(poset.items)))
    if list(dict.fromkeys(chain.from_iterable(chains))) != everything:
        chains[:0] = [[item] for item in everything]
    names = [_quoted(item) for item in poset.items]
    return "".join(" > ".join(names[item] for item in line) + "\n" for line in chains)


def _names(line: str, number: int) -> list[str]:
    names: list[str] = []
    start = 0
    while match := _NAME.match(line, start):
        names.append(_unquoted(match[1], number) if match[1] else _bare(match[2], number))
        if not match[3]:
            break
        start = match.end()
    return names


def _bare(text: str, number: int) -> str:
    name = text.strip()
    if not name:
        raise InputError(f"Line {number}: a name is missing beside '>'.")
    if odd := _AMBIGUOUS.search(name):
        raise InputError(
            f"Line {number}: {odd[0]!r} in {name[:60]!r} is unclear. Write one chain a line, as "
            "a > b > c, and put double quotes round a name that holds this character."
        )
    return name


def _unquoted(text: str, number: int) -> str:
    try:
        return str(json.loads(text, strict=False))
    except ValueError:
        raise InputError(f"Line {number}: write a backslash in {text[:60]} as two.") from None


def _quoted(name: str) -> str:
    if not name.isprintable():
        return json.dumps(name)
    odd = ">" in name or _AMBIGUOUS.search(name) or _COMMENT.match(name)
    return json.dumps(name, ensure_ascii=False) if odd or not name or name != name.strip() else name
