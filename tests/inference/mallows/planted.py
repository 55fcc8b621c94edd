"""Preferences of every kind from known Mallows models, by repeated insertion."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from inference import Rankings
from tests.inference.mallows.oracle import relations_of

KINDS = ["complete", "top", "tied", "subset", "tied subset", "pairs", "judges"]


def draw(order, phi, rng):
    ranking, totals = [], np.cumsum(phi ** np.arange(len(order)))
    passed = np.searchsorted(totals, totals * rng.random(len(order))).tolist()
    for count, item in enumerate(order):
        ranking.insert(count - passed[count], int(item))
    return ranking


def with_ties(row, rng):
    cuts = np.flatnonzero(rng.random(len(row) - 1) < 0.6) + 1
    return [sorted(place.tolist()) for place in np.split(np.array(row), cuts)]


def judged(answers, size):
    """Return each judge's pairs as rankings."""
    pairs = [pair for own in answers for pair in own]
    judges = np.repeat(np.arange(len(answers)), list(map(len, answers))).astype(np.int32)
    return replace(Rankings.from_lists(pairs, items=range(size), lists="subset"), judges=judges)


def observe(kind, rankings, rng, length=None):
    """Return what is seen of whole rankings, and each person's relations."""
    size = len(rankings[0])
    if kind == "judges":
        pairs = [list(combinations(ranking, 2)) for ranking in rankings]
        answers = [
            [own[at] for at in rng.choice(len(own), length or rng.integers(1, size + 2), False)]
            for own in pairs
        ]
        return judged(answers, size), answers
    lists, rows = "top" if kind in ("complete", "top", "tied") else "subset", []
    for ranking in rankings:
        count = {"complete": size, "pairs": 2}.get(kind) or length or rng.integers(2, size + 1)
        seen = range(count) if lists == "top" else sorted(rng.choice(size, count, False))
        row = [ranking[place] for place in seen]
        rows.append(with_ties(row, rng) if "tied" in kind else row)
    posets = [relations_of(row, size, lists) for row in rows]
    return Rankings.from_lists(rows, items=range(size), lists=lists), posets


def plant(kind, size, people, phi, seed, length=None):
    """Return the reference, the rankings, and each person's relations."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(size).tolist()
    return order, *observe(kind, [draw(order, phi, rng) for _ in range(people)], rng, length)
