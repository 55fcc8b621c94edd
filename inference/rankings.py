"""Ranking data as the models take it."""

import json
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain, compress
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from inference.arrays import Flags, Indices, Ints
from inference.errors import InputError

Lists = Literal["top", "subset", "open"]
"""What a missing item means: it ranks lower, it was not on offer, or the set has no end."""

LISTS_CHOICES = {
    "top": "It was on offer, and ranks below the listed items",
    "subset": "It was not on offer, so the list says nothing of it",
    "open": "The lists are favourites from an open-ended set",
}


class Question(InputError):
    """The data can be read in several ways, and the user must choose a value for `option`."""

    def __init__(self, text: str, option: str, choices: Mapping[str, str]) -> None:
        flag = "--" + option.replace("_", "-")
        answers = [
            f"\n  {flag} {shlex.quote(value)}: {meaning}" for value, meaning in choices.items()
        ]
        super().__init__(f"{text} Answer with the option {option}:{''.join(answers)}")
        self.text = text
        self.option = option
        self.choices = dict(choices)


@dataclass(frozen=True, eq=False)
class Rankings:
    """Non-empty lists of items, best first, in the order of their file. Rows may repeat.

    Row `r` is `picks[starts[r]:starts[r + 1]]` and stands for `counts[r]` (at least 1) people.
    No row names an item twice.
    """

    items: tuple[str, ...]
    starts: Ints
    picks: Indices
    tied: Flags
    """For each pick, whether it shares its place with the pick before it."""
    counts: Ints
    lists: Lists | None = None
    """None when nobody has said; that is enough only if every row lists every item."""
    judges: Indices | None = None
    """For pairwise data that names its judges, who gave each row."""
    empty: int = 0
    """How many people listed nothing. They have no row."""
    sheet_rows: Indices | None = None
    """Where each row was in a table with a row for each list, numbered as a spreadsheet does."""
    attributes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Facts to show beside the items, such as a longer name: heading -> a text for each item."""

    @classmethod
    def from_lists(
        cls,
        rows: Iterable[Iterable[Any]],
        *,
        counts: Iterable[int] | None = None,
        items: Iterable[Any] | None = None,
        lists: Lists | None = None,
    ) -> Rankings:
        """Build rankings from lists of labels, best first. A nested list, tuple or set is a tie.

        `items` fixes the items and their order; by default they are taken as they first appear.
        For lists that may hold blanks or need repair, use `read_rankings`.
        """
        declared = None if items is None else [str(item) for item in items]
        index = {item: number for number, item in enumerate(declared or ())}
        lined_up = [_ties_by_label(row) for row in rows]
        people = np.ones(len(lined_up), np.int64) if counts is None else np.array(list(counts))
        numbers = people.shape == (len(lined_up),) and people.dtype.kind in "iuf"
        if (
            not numbers
            or not ((people >= 0) & (people == np.floor(people)) & (people < 1e15)).all()
        ):
            raise InputError("The counts must be whole numbers from 0 up, one for each ranking.")
        for label in chain.from_iterable(lined_up):
            index.setdefault(label, len(index))
        if declared is not None and declared != list(index):
            raise InputError("The items must all differ, and include all that are ranked.")
        lengths = np.array([len(row) for row in lined_up], np.int64)
        used = (lengths > 0) & (people > 0)
        if not (kept := list(compress(lined_up, used))):
            raise InputError("There are no rankings: nobody lists an item.")
        return cls(
            items=tuple(index),
            starts=np.append(0, lengths[used].cumsum()),
            picks=np.array([index[label] for row in kept for label in row], np.int32),
            tied=np.array([tied for row in kept for tied in row.values()]),
            counts=people[used].astype(np.int64),
            lists=lists,
            empty=int(people[~used].sum()),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Rankings:
        """Rebuild the rankings that `to_arrays` took apart."""
        facts = json.loads(arrays["facts"].tobytes())
        return cls(
            items=tuple(facts["items"]),
            starts=arrays["starts"],
            picks=arrays["picks"],
            tied=arrays["tied"],
            counts=arrays["counts"],
            lists=facts["lists"],
            judges=arrays.get("judges"),
            empty=facts["empty"],
            sheet_rows=arrays.get("sheet_rows"),
            attributes={name: tuple(texts) for name, texts in facts["attributes"].items()},
        )

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Return everything as numeric arrays, which `numpy.savez` stores without pickle."""
        facts = {
            "items": self.items,
            "lists": self.lists,
            "empty": self.empty,
            "attributes": dict(self.attributes),
        }
        arrays: dict[str, NDArray[Any]] = {
            "facts": np.frombuffer(json.dumps(facts).encode(), dtype=np.uint8),
            "starts": self.starts,
            "picks": self.picks,
            "tied": self.tied,
            "counts": self.counts,
        }
        optional = {"judges": self.judges, "sheet_rows": self.sheet_rows}
        return arrays | {name: array for name, array in optional.items() if array is not None}

    @property
    def lengths(self) -> Ints:
        """The number of items in each row."""
        return np.diff(self.starts)

    @property
    def total(self) -> int:
        """The number of rankings, with counts applied."""
        return int(self.counts.sum())

    @property
    def complete(self) -> bool:
        """Whether every row lists every item."""
        return len(self.picks) == len(self.counts) * len(self.items)

    def require_lists(self) -> None:
        """Raise a `Question` if lists are incomplete and nobody has said what that means."""
        if self.lists is None and not self.complete:
            raise Question(
                "Some lists leave items out. What does a missing item mean?", "lists", LISTS_CHOICES
            )

    def row(self, index: int, most: int | None = None) -> list[list[str]]:
        """Return the `most` best places of one row, or all. A tie holds several labels."""
        span = slice(self.starts[index], self.starts[index + 1])
        places: list[list[str]] = []
        for pick, tied in zip(self.picks[span].tolist(), self.tied[span].tolist(), strict=True):
            if not tied:
                if len(places) == most:
                    break
                places.append([])
            places[-1].append(self.items[pick])
        return places

    def first_choices(self) -> dict[str, int]:
        """Count each item's untied first places, from the most to the fewest."""
        firsts = self.starts[:-1]
        alone = ~np.append(self.tied, False)[firsts + 1]
        votes = np.bincount(self.picks[firsts[alone]], self.counts[alone], len(self.items))
        return {self.items[item]: int(votes[item]) for item in np.argsort(-votes, kind="stable")}


def meaning(rankings: Rankings) -> Lists:
    """Return what a missing item means, or ask when that matters and nobody has said."""
    rankings.require_lists()
    return rankings.lists or "top"


def check_is_rankings(given: object) -> None:
    if not isinstance(given, Rankings):
        raise InputError(f"Give what read_rankings returns, not a {type(given).__name__}.")


def _ties_by_label(row: Iterable[Any]) -> dict[str, bool]:
    """Return a row's labels, each at its first place, and whether it ties with the one before."""
    if isinstance(row, str | set) or not isinstance(row, Iterable):
        raise InputError(f"A ranking must be a list of items, not {row!r:.60}.")
    tied: dict[str, bool] = {}
    for place in row:
        before = len(tied)
        tie = sorted(place, key=str) if isinstance(place, set | frozenset) else place
        for label in tie if isinstance(tie, list | tuple) else [tie]:
            if label is None or label != label:
                raise InputError("A ranking holds None or NaN. Use read_rankings for such lists.")
            tied.setdefault(str(label), len(tied) > before)
    return tied
