"""Where the items stand, and sampled rankings, among the rankings that keep a poset."""

import math
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from inference.arrays import Floats, Ints
from inference.clock import clock
from inference.errors import InputError, TooBigError
from inference.posets.budget import DEFAULT_TIME_LIMIT, Budget
from inference.posets.conditional import IMPOSSIBLE
from inference.posets.estimate.estimator import LEAST_ERROR, ROUND, Estimator, Guide
from inference.posets.estimate.flows import Flows, trace
from inference.posets.models import Insertion, Phi
from inference.posets.probability import check_seed
from inference.posets.problem import (
    Item,
    PosetLike,
    Problem,
    Reference,
    make_problem,
)
from inference.posets.reductions import Knot
from inference.progress import Progress, silent
from inference.resources import Pool
from inference.stepwise import Job

MAX_MARGINAL_ITEMS = 500
MAX_SAMPLES = 10_000

_GOAL = 0.002
_FIRST_WIDTH = 1000
"""Entries are shown to a tenth of a percent, and tracing a run costs more than making it."""
_MOST_RUNS = 200
_WIDEST_EXACT = 200_000
_PICK_SECONDS = 150e-9
_STAGE = "Adding up positions"


@dataclass(frozen=True, eq=False, repr=False)
class Marginals:
    """Where the items stand, given the evidence. Rows follow `items`, the reference ranking."""

    items: tuple[Item, ...]
    pairwise: Floats
    """The probability that a ranks above b, at `[a, b]`."""
    ranks: Floats
    """The probability that a has rank r (0 is the top), at `[a, r]`."""
    samples: list[list[Item]]
    """Random rankings, best first. If not `exact`, they keep the evidence but are approximate."""
    exact: bool
    stderr: float
    """The largest standard error of any entry; 0 when exact."""
    seconds: float

    def above(self, a: Item, b: Item) -> float:
        """Return the probability that a ranks above b."""
        return float(self.pairwise[self.items.index(a), self.items.index(b)])

    def __repr__(self) -> str:
        kind = "exact" if self.exact else f"estimates, standard error up to {self.stderr:.2g}"
        return f"<Marginals of {len(self.items)} items ({kind}), {len(self.samples)} samples>"


def poset_marginals(
    given: PosetLike,
    reference: Reference = None,
    *,
    phi: Phi | None = None,
    insertion: Insertion | None = None,
    samples: int = 10,
    threads: int | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    memory_limit: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Marginals:
    """Return pairwise and rank marginals, and `samples` rankings, among those that keep `given`.

    The other arguments are those of `poset_probability`.
    """
    with Pool(threads) as pool:
        budget = Budget(pool, time_limit, memory_limit, progress)
        problem = make_problem(given, reference, phi, insertion)
        check_marginals(problem.size, samples)
        check_seed(seed)
        rng = np.random.default_rng(seed)
        estimator = Estimator(
            Knot(problem.size, problem.covers),
            problem.model,
            budget,
            time_limit / 2,
            rng,
            _FIRST_WIDTH,
        )
        exact = _exact_flows(estimator, problem, budget, samples, rng)
        flows, stderr = (
            (exact, 0.0) if exact else _estimated_flows(estimator, problem, budget, samples, rng)
        )
    items = tuple(problem.reference)
    rankings = [[items[item] for item in ranking] for ranking in flows.samples.tolist()]
    pairwise, ranks = flows.marginals.clip(0, 1)
    return Marginals(
        items, pairwise, ranks, rankings, bool(exact), stderr, clock() - budget.started
    )


def check_marginals(size: int, samples: int) -> None:
    """Refuse tables and samples past the limits."""
    if size > MAX_MARGINAL_ITEMS:
        raise TooBigError(f"Marginals take up to {MAX_MARGINAL_ITEMS} items, not {size:,}.")
    if not 0 <= samples <= MAX_SAMPLES:
        raise InputError(f"Ask for 0 to {MAX_SAMPLES:,} samples, not {samples:,}.")


def _exact_flows(
    estimator: Estimator, problem: Problem, budget: Budget, samples: int, rng: np.random.Generator
) -> Flows | None:
    width = int(min(_WIDEST_EXACT, budget.time_limit / (estimator.picks * _PICK_SECONDS)))
    while not budget.fits(2 * width * estimator.state_bytes) and width > 1:
        width //= 2

    def job() -> Job[Flows | None]:
        run = yield from estimator.sweep.whole(width)
        if run and run.log == -math.inf:
            raise InputError(IMPOSSIBLE)
        return (
            (yield from trace(estimator.sweep, run, problem.model, samples, rng)) if run else None
        )

    found = budget.finish([job()], budget.started + 0.4 * budget.time_limit, _STAGE)
    return found[0] if found else None


def _estimated_flows(
    estimator: Estimator, problem: Problem, budget: Budget, samples: int, rng: np.random.Generator
) -> tuple[Flows, float]:
    """Average the runs of two confirmed guides, each weighted by the probability that it found."""
    log, _, guides = estimator.estimate(clock() + 0.7 * budget.seconds_left)

    def job(guide: Guide, rng: np.random.Generator) -> Job[Flows | None]:
        run = yield from guide.sweep.run(guide.width, rng, record=True)
        if run.log == -math.inf:
            return None
        return (yield from trace(guide.sweep, run, problem.model, samples, rng))

    average = _Average(problem.size, samples, log, rng)
    for _ in range(_MOST_RUNS // ROUND):
        jobs = list(map(job, cycle(guides), rng.spawn(ROUND)))
        for flows in filter(None, budget.finish(jobs, budget.deadline, _STAGE)):
            average.add(flows)
        if budget.seconds_left <= 0 or (average.runs > ROUND and average.stderr <= _GOAL):
            break
    if average.runs < ROUND // 2:
        raise budget.out_of_time("Estimating the marginals")
    return Flows(log, average.mean, average.samples), average.stderr


class _Average:
    """A weighted mean of runs with its standard error, and samples drawn across the runs."""

    def __init__(self, size: int, samples: int, log_scale: float, rng: np.random.Generator) -> None:
        self.runs = 0
        self.samples: Ints = np.zeros((samples, size), np.int64)
        self._log_scale, self._rng = log_scale, rng
        self._weight = self._square = 0.0
        self._sums = np.zeros((3, 2, size, size))

    def add(self, flows: Flows) -> None:
        weight = math.exp(flows.log - self._log_scale)
        self.runs += 1
        self._weight += weight
        self._square += weight**2
        weighted = weight * flows.marginals
        self._sums += weighted, weight * weighted, weighted**2
        taken = self._rng.random(len(self.samples)) * self._weight <= weight
        self.samples[taken] = flows.samples[taken]

    @property
    def mean(self) -> Floats:
        mean: Floats = self._sums[0] / self._weight
        return mean

    @property
    def stderr(self) -> float:
        scatter = self._sums[2] - 2 * self.mean * self._sums[1] + self.mean**2 * self._square
        variance = scatter.max() * self.runs / (self.runs - 1) / self._weight**2
        return math.sqrt(max(variance, LEAST_ERROR**2))
