"""The probability of a poset, among the rankings that keep another."""

import math
from dataclasses import replace

import numpy as np

from inference.arrays import Ints
from inference.clock import clock
from inference.errors import InputError
from inference.posets.answer import PosetProbability
from inference.posets.budget import DEFAULT_TIME_LIMIT, Budget
from inference.posets.graph import cover_edges
from inference.posets.models import Insertion, Phi
from inference.posets.planner import MethodName
from inference.posets.probability import solve
from inference.posets.problem import (
    PosetLike,
    Reference,
    as_relations,
    first_appearance,
    make_problem,
    number_covers,
)
from inference.progress import Progress, portion, silent
from inference.resources import Pool

IMPOSSIBLE = "The evidence has probability 0 under this model, so nothing follows from it."


def conditional_probability(
    poset: PosetLike,
    given: PosetLike,
    reference: Reference = None,
    *,
    phi: Phi | None = None,
    insertion: Insertion | None = None,
    method: MethodName = "auto",
    threads: int | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    memory_limit: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> PosetProbability:
    """Return the probability of `poset` among the rankings that keep `given`.

    The other arguments are those of `poset_probability`; by default the reference starts with the
    items of `given`.
    """
    with Pool(threads) as pool:
        first = Budget(pool, time_limit / 2, memory_limit, portion(progress, 0, 0.5))
        known, asked = as_relations(given), as_relations(poset)
        reference = first_appearance(known, asked) if reference is None else reference
        problem = make_problem(known, reference, phi, insertion)
        further = number_covers(asked, reference)[1]
        covers, acyclic = cover_edges(problem.size, np.concatenate([problem.covers, further]))
        evidence = solve(problem, method, first, seed)
        if evidence.log_probability is None:
            raise InputError(IMPOSSIBLE)
        log, stderr, name = None, 0.0, "contradiction"
        answer = replace(evidence, linear_extensions=None, linear_extensions_interval=None)
        if acyclic and _as_set(covers) == _as_set(problem.covers):
            log, name = 0.0, "implied"
        elif acyclic:
            left = max(time_limit - evidence.seconds, time_limit / 2)
            second = Budget(pool, left, memory_limit, portion(progress, 0.5, 1))
            both = solve(problem._replace(covers=covers), method, second, seed + 1)
            name = "+".join(dict.fromkeys(f"{evidence.method}+{both.method}".split("+")))
            answer = replace(answer, cover_width=both.cover_width)
            if both.log_probability is not None:
                log = min(both.log_probability - evidence.log_probability, 0.0)
                stderr = math.hypot(evidence.stderr, both.stderr)
        seconds = clock() - first.started
        return replace(
            answer,
            log_probability=log,
            exact=not stderr,
            stderr=stderr,
            method=name,
            seconds=seconds,
        )


def _as_set(edges: Ints) -> set[tuple[int, ...]]:
    return set(map(tuple, edges.tolist()))
