"""How many people's own preferences agree with a poset, disagree, or leave it undecided."""

from typing import NamedTuple

import numpy as np

from inference.arrays import Flags, Indices, Ints
from inference.compiled import kernel
from inference.mallows.people import has_judges, judges_answers
from inference.posets.graph import cover_edges, inferiors, top_down
from inference.rankings import Rankings, meaning
from inference.work import Work

AGREE, DISAGREE, UNDECIDED = range(3)
_STEPS_IN_A_TASK = 5e7


class Tally(NamedTuple):
    """A list agrees if every ranking that it allows keeps the poset, and disagrees if none does."""

    agree: int
    disagree: int
    undecided: int
    """With judges, this includes those whose answers hold a cycle."""
    unit: str
    """What was counted: "lists" or "judges"."""


def tally(rankings: Rankings, labels: tuple[str, ...], covers: Ints, work: Work) -> Tally:
    """Count the people. `covers` join places in `labels`; the data need not have every label."""
    numbers = {label: number for number, label in enumerate(labels)}
    local = np.array([numbers.get(label, -1) for label in rankings.items], np.int64)
    if has_judges(rankings):
        verdicts = [
            _judge(edges, local, len(labels), covers, work) for edges, _ in judges_answers(rankings)
        ]
        agree, disagree, undecided = np.bincount(verdicts, minlength=3).tolist()
        return Tally(agree, disagree, undecided, "judges")
    starts, below = inferiors(len(labels), covers)
    order, subset = top_down(len(labels), starts, below), meaning(rankings) == "subset"
    step = 1 + int(_STEPS_IN_A_TASK / (1 + len(labels) + len(covers) + rankings.lengths.max()))

    def count(first: int) -> Ints:
        rows = rankings.starts[first : first + step + 1], rankings.counts[first : first + step]
        return _lists(*rows, rankings.picks, rankings.tied, local, subset, order, starts, below)

    totals = np.sum(list(work.map(count, range(0, len(rankings.counts), step))), axis=0)
    return Tally(int(totals[AGREE]), int(totals[DISAGREE]), int(totals[UNDECIDED]), "lists")


def _judge(edges: Ints, local: Ints, size: int, covers: Ints, work: Work) -> int:
    work.tick()
    items, inverse = np.unique(edges, return_inverse=True)
    numbers = np.where(local[items] < 0, size + np.arange(len(items)), local[items])
    own, acyclic = cover_edges(size + len(items), numbers[inverse].reshape(-1, 2))
    both, possible = cover_edges(size + len(items), np.concatenate([own, covers]))
    if not possible:
        return DISAGREE if acyclic else UNDECIDED
    implied = set(map(tuple, both.tolist())) == set(map(tuple, own.tolist()))
    return AGREE if implied else UNDECIDED


@kernel
def _lists(
    rows: Ints,
    counts: Ints,
    picks: Indices,
    tied: Flags,
    local: Ints,
    subset: bool,
    order: Ints,
    starts: Ints,
    below: Ints,
) -> Ints:
    """A list disagrees just if it puts some item above one of its superiors, however remote."""
    totals, levels = np.zeros(3, np.int64), np.zeros(len(order), np.int64)
    floors = np.zeros(len(order), np.int64)
    for row in range(len(counts)):
        levels[:], floors[:], level = -1 if subset else len(picks) + 1, -1, 0
        for at in range(rows[row], rows[row + 1]):
            level += not tied[at]
            if local[picks[at]] >= 0:
                levels[local[picks[at]]] = level
        broken, implied = False, True
        for item in order:
            broken |= 0 <= levels[item] < floors[item]
            for lower in below[starts[item] : starts[item + 1]]:
                floors[lower] = max(floors[lower], floors[item], levels[item])
                implied &= 0 <= levels[item] < levels[lower]
        totals[DISAGREE if broken else AGREE if implied else UNDECIDED] += counts[row]
    return totals
