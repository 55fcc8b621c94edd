"""What results and messages say in words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple


class Verdict(NamedTuple):
    """Whether a result can be trusted, and one sentence that says why or what to do."""

    trusted: bool
    sentence: str


def first_few[Value](values: Sequence[Value], most: int, show: Callable[[Value], str]) -> str:
    """Show the first few values, and count the others."""
    more = len(values) - most
    return ", ".join(map(show, values[:most])) + f" and {more:,} more" * (more > 0)


def name_some(labels: Sequence[str]) -> str:
    return first_few(labels, 5, '"{}"'.format)


def some_relations(relations: Sequence[Sequence[object]]) -> str:
    return first_few(relations, 3, lambda pair: "{} > {}".format(*pair))


def abridged(lines: list[str], most: int = 10) -> list[str]:
    """Return the first lines of a printed table, and one that counts the others."""
    more = len(lines) - most
    return lines if more <= 1 else [*lines[:most], f"... and {more:,} more"]
