"""A poset, a reference ranking and a model, checked and numbered."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from inference.arrays import Ints
from inference.errors import InputError
from inference.posets.graph import cover_edges, width_of_covers
from inference.posets.models import Insertion, Model, Phi, make_model
from inference.posets.poset import Poset, check_size, refuse_cycle
from inference.posets.text import parse_poset

Item = str | int
PosetLike = Poset | str | Iterable[Sequence[Item]]
"""A poset, its typed text or lines, or pairs `(a, b)` that each say that a ranks above b."""
Reference = Sequence[Item] | int | None
"""The items in order; or m, for the items 0 to m - 1; or None, for the poset's own order."""


class Problem(NamedTuple):
    """The covers number the items by their place in the reference."""

    reference: Sequence[Item]
    covers: Ints
    model: Model

    @property
    def size(self) -> int:
        return len(self.reference)

    @property
    def cover_width(self) -> int:
        return width_of_covers(self.size, self.covers)


def make_problem(
    poset: PosetLike, reference: Reference, phi: Phi | None, insertion: Insertion | None
) -> Problem:
    """Check a caller's arguments."""
    items, covers = number_covers(poset, reference)
    return Problem(items, covers, make_model(len(items), phi, insertion))


def check_query(
    poset: PosetLike,
    reference: Reference = None,
    *,
    phi: Phi | None = None,
    insertion: Insertion | None = None,
) -> None:
    """Raise `InputError` for a cycle, an unknown item or a faulty model, without solving."""
    make_problem(poset, reference, phi, insertion)


def as_relations(poset: PosetLike) -> Poset | list[Sequence[Item]]:
    """Parse text, and list pairs, which may come only once."""
    if isinstance(poset, str):
        return parse_poset(poset)
    if isinstance(poset, Poset):
        return poset
    given = list(poset)
    if given and all(isinstance(line, str) and ">" in line for line in given):
        return parse_poset("\n".join(map(str, given)))
    return given


def first_appearance(*posets: Poset | list[Sequence[Item]]) -> tuple[str, ...]:
    """Return the items of some posets, each once."""
    names = (p.items if isinstance(p, Poset) else chain.from_iterable(_pairs(p)) for p in posets)
    return tuple(dict.fromkeys(chain.from_iterable(names)))


def number_covers(poset: PosetLike, reference: Reference) -> tuple[Sequence[Item], Ints]:
    """Return the reference ranking, and the poset's covers as places in it."""
    poset = as_relations(poset)
    relations = poset.relations if isinstance(poset, Poset) else poset
    declared = poset.items if isinstance(poset, Poset) else ()
    items = _reference_items(first_appearance(poset) if reference is None else reference)
    edges = _whole_numbers(relations) if isinstance(items, range) and not declared else None
    if edges is None or edges.min() < 0 or edges.max() >= len(items):
        edges = _look_up(items, declared, relations)
    covers, acyclic = cover_edges(len(items), edges)
    if not acyclic:
        refuse_cycle(_pairs(relations))
    return items, covers


def _reference_items(reference: Sequence[Item] | int) -> Sequence[Item]:
    items: Sequence[Item]
    if isinstance(reference, int | np.integer):
        check_size(reference)
        items = range(reference)
    elif isinstance(reference, str):
        raise InputError("Give the reference ranking as a list of items, best first.")
    else:
        items = tuple(reference)
    if not items:
        raise InputError("There are no items to rank.")
    check_size(len(items))
    return items


def _whole_numbers(relations: Sequence[Sequence[Item]]) -> Ints | None:
    try:
        edges = np.array(relations)
    except ValueError:
        return None
    return edges if edges.dtype == np.int64 and edges.shape[1:] == (2,) else None


def _pairs(relations: Sequence[Sequence[Item]]) -> list[tuple[str, str]]:
    for pair in relations:
        if isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2:
            raise InputError(f"A relation is a pair of items, the higher first, not {pair!r:.60}.")
    return [(str(above), str(below)) for above, below in relations]


def _look_up(
    items: Sequence[Item], declared: Sequence[str], relations: Sequence[Sequence[Item]]
) -> Ints:
    place = {str(item): index for index, item in enumerate(items)}
    if len(place) < len(items):
        [(repeated, _)] = Counter(map(str, items)).most_common(1)
        raise InputError(f"The reference ranking lists {repeated!r:.60} more than once.")
    named = [item for pair in _pairs(relations) for item in pair]
    for item in (*declared, *named):
        if item not in place:
            known = f", whose items are 0 to {len(items) - 1}" if isinstance(items, range) else ""
            raise InputError(f"The item {item!r:.60} is not in the reference ranking{known}.")
    return np.array([place[item] for item in named], np.int64).reshape(-1, 2)
