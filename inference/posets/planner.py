"""Choosing the cheapest exact method for each knot."""

import math
from typing import Literal, NamedTuple, get_args

from inference.clock import clock
from inference.errors import InputError
from inference.kernel_tools import FEW_ITEMS
from inference.posets.budget import Budget
from inference.posets.exact.method import PLANNING, Method
from inference.posets.exact.polytree import Polytree
from inference.posets.exact.rimdp import Rimdp
from inference.posets.exact.sweep import PickSweep, PlainSweep
from inference.posets.models import Model
from inference.posets.problem import Problem
from inference.posets.reductions import Knot, Reduced, reduce

MethodName = Literal["auto", "exact", "series-parallel", "polytree", "rimdp", "sweep", "estimate"]
METHODS: tuple[MethodName, ...] = get_args(MethodName)
AUTOMATIC = ("auto", "exact")
"""The planner chooses; "exact" gives up where "auto" would estimate."""

_QUICK_SECONDS = 3e-4
"""Looking for something better would take about as long as it could save."""
_LONG_LIST_BYTES = 50e6
_SMALL_KNOT = 16
_THREAD_GAIN = 0.85


class Plan(NamedTuple):
    method: Method | None
    """None if no exact method fits the limits."""
    memory: float
    """The most bytes held at once, by planning or by the method."""
    obstacle: Literal["time", "memory", "planning"] | None = None


def speed_up(threads: int) -> float:
    return 1 + _THREAD_GAIN * (threads - 1)


def simplify(problem: Problem, method: str, budget: Budget) -> Reduced:
    """Apply the reductions. A forced search gets only the cuts, so that it does the work."""
    if method not in METHODS:
        raise InputError(f"There is no method {method!r:.40}. Choose from {', '.join(METHODS)}.")
    size, covers, model = problem.size, problem.covers, problem.model
    if method in ("series-parallel", "polytree") and not model.mallows:
        raise InputError(f"The {method} method needs a Mallows model, with one phi for all items.")
    reduced = reduce(size, covers, model, budget, series=method in (*AUTOMATIC, "series-parallel"))
    if method == "series-parallel" and reduced.knots:
        raise InputError(
            "The series-parallel method does not apply: the poset is not series-parallel, or parts "
            "of it that are unrelated interleave in the reference ranking."
        )
    if method == "polytree" and not _all_trees(reduced, model, budget):
        raise InputError(
            "The polytree method does not apply: the Hasse diagram must be a tree whose edges, "
            "as arcs over the reference ranking, neither cross nor pass over an unrelated item."
        )
    # Taking a layer off a tree can leave one branch under an arc of another.
    large = bool(reduced.knots) and reduced.knots[-1][0].size > _SMALL_KNOT
    if method in AUTOMATIC and large and model.mallows and _may_be_trees(problem):
        whole = reduce(size, covers, model, budget, series=False)
        if not _all_trees(reduced, model, budget) and _all_trees(whole, model, budget):
            return whole
    return reduced


def _may_be_trees(problem: Problem) -> bool:
    return len(set(problem.covers.flat)) > len(problem.covers) >= _SMALL_KNOT


def _all_trees(reduced: Reduced, model: Model, budget: Budget) -> bool:
    budget.report(0, PLANNING)
    return all(Polytree.recognise(knot, model) for knot, _ in reduced.knots)


def plan(
    knot: Knot, model: Model, method: str, budget: Budget, seconds: float, patience: float
) -> Plan:
    """Find the cheapest method that takes at most `seconds`, looking for at most `patience`.

    The methods race: the one with the lowest forecast so far is explored further, so the first to
    finish in the lead is the cheapest. The threads never change which one that is.
    """
    budget.report(0, PLANNING)
    runners = _candidates(knot, model, method)
    most = seconds * speed_up(budget.pool.threads)
    until, peak = clock() + patience, 0.0
    obstacle: Literal["time", "memory", "planning"] = "time"
    while runners := [runner for runner in runners if runner.seconds <= most]:
        runners.sort(key=lambda runner: (runner.seconds, not runner.ready))
        leader, *others = runners
        peak = max(peak, sum(runner.held for runner in runners))
        if not budget.fits(leader.memory):
            runners, obstacle = others, "memory"
            continue
        finished = next((r for r in runners if r.ready and budget.fits(r.memory)), None)
        late = clock() > until
        if finished and (finished is leader or finished.seconds < _QUICK_SECONDS or late):
            return Plan(finished, max(peak, finished.memory))
        if late:
            return Plan(None, peak, "planning")
        goal = max(3 * others[0].seconds, 10 * _QUICK_SECONDS) if others else math.inf
        budget.held = sum(runner.held for runner in others)
        leader.explore(min(goal, finished.seconds if finished else most), budget)
        budget.held = 0
        # Where listing is itself the work, two lists would double it.
        long = [r for r in runners if r.held > _LONG_LIST_BYTES and not r.ready]
        if len(long) > 1:
            runners.remove(min(long, key=lambda runner: runner.share_listed))
        budget.report(0, PLANNING)
    return Plan(None, peak, obstacle)


def _candidates(knot: Knot, model: Model, method: str) -> list[Method]:
    found: list[Method] = []
    if method in (*AUTOMATIC, "polytree") and (tree := Polytree.recognise(knot, model)):
        found.append(tree)
    if method in AUTOMATIC and knot.size <= FEW_ITEMS:  # any is quick, and this is the simplest
        return found or [PlainSweep(knot, model, False)]
    if method in (*AUTOMATIC, "sweep"):
        if model.mallows:
            found += PickSweep(knot, model), PickSweep(knot.mirrored(), model)
        else:
            found += PlainSweep(knot, model, False), PlainSweep(knot, model, True)
    if method in (*AUTOMATIC, "rimdp"):
        found.append(Rimdp(knot, model))
    return found
