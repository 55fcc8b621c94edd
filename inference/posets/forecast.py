"""What can be said of a poset before solving it: its class, and the cost to come."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from inference.posets.answer import explain
from inference.posets.budget import DEFAULT_TIME_LIMIT, Budget
from inference.posets.estimate.estimator import Estimator
from inference.posets.exact.polytree import Polytree
from inference.posets.models import Insertion, Model, Phi
from inference.posets.planner import MethodName, simplify, speed_up
from inference.posets.probability import method_name, plan_knot, shares
from inference.posets.problem import PosetLike, Problem, Reference, make_problem
from inference.posets.reductions import reduce
from inference.progress import silent
from inference.resources import Pool

PosetClass = Literal["series-parallel", "polytree", "general"]

_LEAST_SECONDS = 1e-4
_ITEM_BYTES = 200
_LEAST_BYTES = 1 << 20


@dataclass(frozen=True)
class PosetProfile:
    """A poset's shape. Only the cover width depends on the reference ranking."""

    items: int
    related_items: int
    covers: int
    cover_width: int
    poset_class: PosetClass
    """A polytree here may have several trees. A poset that is both counts as series-parallel."""


@dataclass(frozen=True)
class Forecast(PosetProfile):
    """What `poset_probability` would do with the same arguments."""

    method: str
    exact: bool
    seconds: float
    """Good to a factor of about two on a current processor, unless the answer is under 1e-560."""
    memory: int
    """In bytes."""
    settled: bool
    """False if planning ran out of patience; the run itself may then find an exact method."""

    @property
    def explanation(self) -> str:
        return explain(self.method)


def poset_profile(poset: PosetLike, reference: Reference = None) -> PosetProfile:
    """Return a poset's size, class and cover width."""
    budget = Budget(Pool(1), DEFAULT_TIME_LIMIT, None, silent)
    return _profile(make_problem(poset, reference, 1.0, None), budget)


def poset_forecast(
    poset: PosetLike,
    reference: Reference = None,
    *,
    phi: Phi | None = None,
    insertion: Insertion | None = None,
    method: MethodName = "auto",
    threads: int | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    memory_limit: int | None = None,
    patience: float = 1.0,
) -> Forecast:
    """Plan a `poset_probability` for about `patience` seconds at most, without solving it.

    It raises what that call would raise before its arithmetic, such as `TooBigError`.
    """
    with Pool(threads) as pool:
        budget = Budget(pool, time_limit, memory_limit, silent)
        problem = make_problem(poset, reference, phi, insertion)
        reduced = simplify(problem, method, budget)
        model, gain = problem.model, speed_up(pool.threads)
        used, seconds, memory, settled = set(), _LEAST_SECONDS, float(_LEAST_BYTES), True
        for (knot, _), share in zip(reduced.knots, shares(reduced), strict=True):
            allowed = share * max(time_limit - seconds, 0.1 * time_limit)
            left = patience - (time_limit - budget.seconds_left)
            plan = plan_knot(knot, model, method, budget, allowed, max(left, 0.02))
            settled &= plan.obstacle != "planning"
            if plan.method:
                name, cost, needs = plan.method.name, plan.method.seconds / gain, 0.0
            elif method in ("auto", "estimate"):
                estimator = Estimator(knot, model, budget, allowed, np.random.default_rng(0))
                name, cost, needs = (
                    "estimate",
                    min(estimator.seconds / gain, allowed),
                    estimator.memory,
                )
            else:
                name, cost, needs = method, allowed, 0.0
            used.add(name)
            seconds, memory = seconds + cost + _LEAST_SECONDS, max(memory, plan.memory, needs)
        return Forecast(
            **vars(_profile(problem, budget)),
            method=method_name(used),
            exact="estimate" not in used,
            seconds=seconds,
            memory=int(memory) + _ITEM_BYTES * problem.size,
            settled=settled,
        )


def _profile(problem: Problem, budget: Budget) -> PosetProfile:
    size, covers, uniform = problem.size, problem.covers, Model(1.0)
    poset_class: PosetClass = "series-parallel"
    if reduce(size, covers, uniform, budget).knots:
        pieces = reduce(size, covers, uniform, budget, series=False).knots
        trees = all(Polytree.recognise(piece, uniform) for piece, _ in pieces)
        poset_class = "polytree" if trees else "general"
    return PosetProfile(size, len(np.unique(covers)), len(covers), problem.cover_width, poset_class)
