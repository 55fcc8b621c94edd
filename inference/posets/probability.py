"""The probability of a poset: reduce it, plan each knot, and solve or estimate."""

import math
from typing import NamedTuple

import numpy as np

from inference.clock import clock
from inference.errors import InputError
from inference.posets.answer import PosetProbability
from inference.posets.budget import DEFAULT_TIME_LIMIT, Budget, TimeLimitError
from inference.posets.estimate.estimator import Estimator
from inference.posets.linear_extensions import count_knot, written
from inference.posets.models import Insertion, Model, Phi
from inference.posets.planner import METHODS, MethodName, Plan, plan, simplify
from inference.posets.problem import PosetLike, Problem, Reference, make_problem
from inference.posets.reductions import Knot, Reduced
from inference.progress import Progress, silent
from inference.resources import Pool

_PLANNING_SHARE = 0.4
_FORECAST_SLACK = 1.1
_FORCED_SLACK = 3.0
_LAST_RESORT_SHARE = 0.2
_ESTIMATE_SHARE = 0.97
_HEAVY_KNOT = 20


class _Part(NamedTuple):
    log: float
    stderr: float
    method: str
    extensions: int | None = None


def poset_probability(
    poset: PosetLike,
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
    """Return the probability that a random ranking keeps every relation of `poset`.

    >>> poset_probability("milk > tea", ["tea", "coffee", "milk"], phi=0.8).text
    '0.408015'

    `poset` is a `Poset`, lines of `a > b > c`, or pairs `(a, b)`. `reference` lists the items, best
    first; a number m stands for 0 to m - 1, and the default is the order of first appearance.
    Give `phi` (one value for Mallows, or one for each item for generalised Mallows) or the rows of
    any `insertion` table, top position first.

    The answer is exact if some method fits `time_limit` (seconds) and `memory_limit` (bytes), and
    otherwise a confirmed estimate. Bad input raises `InputError`. Work that does not fit raises its
    subclass `TooBigError`, which for want of time is a `TimeLimitError`.
    """
    with Pool(threads) as pool:
        budget = Budget(pool, time_limit, memory_limit, progress)
        return solve(make_problem(poset, reference, phi, insertion), method, budget, seed)


def solve(problem: Problem, method: str, budget: Budget, seed: int) -> PosetProbability:
    """Answer a checked problem."""
    check_seed(seed)
    model = problem.model
    reduced = simplify(problem, method, budget)
    log, variance, parts = reduced.log_factor(model.phi), 0.0, []
    for index, ((knot, repeats), share) in enumerate(
        zip(reduced.knots, shares(reduced), strict=True)
    ):
        parts.append(part := _solve_knot(knot, model, method, budget, share, (seed, index)))
        log += repeats * part.log
        variance += (repeats * part.stderr) ** 2
        if log == -math.inf:
            variance = 0.0
            break
        budget.check(index / len(reduced.knots), "Solving the parts")
    log, stderr = min(log, 0.0), math.sqrt(variance)
    counts = [part.extensions for part in parts]
    extensions = written(problem.size, log, stderr, reduced, counts) if model.uniform else ()
    return PosetProbability(
        None if log == -math.inf else log,
        stderr == 0,
        stderr,
        method_name({part.method for part in parts}),
        problem.cover_width,
        clock() - budget.started,
        *extensions,
    )


def check_seed(seed: int) -> None:
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")


def method_name(used: set[str]) -> str:
    return "+".join(name for name in METHODS if name in used) or "series-parallel"


def shares(reduced: Reduced) -> list[float]:
    """Return the share of the time then left that each knot may take. Small ones take little."""
    count = len(reduced.knots)
    return [
        1 / (count - index) if knot.size > _HEAVY_KNOT else 1.0
        for index, (knot, _) in enumerate(reduced.knots)
    ]


def plan_knot(
    knot: Knot,
    model: Model,
    method: str,
    budget: Budget,
    seconds: float,
    patience: float = math.inf,
) -> Plan:
    """Plan for `seconds`. A forced method that cannot fit is an error."""
    if method in ("auto", "estimate"):
        patience = min(patience, _PLANNING_SHARE * seconds)
        return plan(knot, model, method, budget, _FORECAST_SLACK * seconds, patience)
    # With nothing to fall back on, it is tried unless it is plainly hopeless.
    seconds = max(budget.seconds_left, 0)
    found = plan(knot, model, method, budget, _FORCED_SLACK * seconds, min(patience, seconds))
    if found.obstacle == "memory":
        raise budget.out_of_memory(f"The {method} method")
    if found.obstacle == "time" or (found.obstacle and patience > seconds):
        raise budget.out_of_time(f"The {method} method")
    return found


def _solve_knot(
    knot: Knot, model: Model, method: str, budget: Budget, share: float, seed: tuple[int, int]
) -> _Part:
    until = clock() + share * budget.seconds_left
    try:
        if part := _solve_exactly(knot, model, method, budget, until):
            return part
    except TimeLimitError:
        if method != "auto":
            raise budget.out_of_time(f"The {method} method") from None
    seconds = share * budget.time_limit
    until = max(until - (1 - _ESTIMATE_SHARE) * seconds, clock() + _LAST_RESORT_SHARE * seconds)
    seconds = min(seconds, 2 * (until - clock()))
    log, stderr, _ = Estimator(knot, model, budget, seconds, np.random.default_rng(seed)).estimate(
        until
    )
    if stderr:
        return _Part(log, stderr, "estimate")
    return _Part(log, 0.0, "sweep", count_knot(knot, log, None, budget) if model.uniform else None)


def _solve_exactly(
    knot: Knot, model: Model, method: str, budget: Budget, until: float
) -> _Part | None:
    chosen = plan_knot(knot, model, method, budget, until - clock()).method
    if chosen is None:
        return None
    log = chosen.solve(budget)
    extensions = count_knot(knot, log, chosen, budget) if model.uniform else None
    return _Part(log, 0.0, chosen.name, extensions)
