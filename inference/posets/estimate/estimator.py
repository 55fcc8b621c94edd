"""Estimating the probability of a knot that no exact method can finish.

A badly trained guide fails silently: its runs agree with each other and miss the mass. Two guides
from the same end of the ranking often miss the same mass. So an estimate counts only once a guide
from each end agrees on it, and none finds more.
"""

import math
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from inference.clock import clock
from inference.errors import TooBigError
from inference.posets.budget import Budget, TimeLimitError
from inference.posets.estimate.sparse_sweep import SparseSweep
from inference.posets.models import Model
from inference.posets.reductions import Knot
from inference.stepwise import Job

MOST_ITEMS = 3000
GOAL = 0.003
"""The standard error of the log at which an estimate stops early."""

_WIDEST = 4000
_NARROWEST = 50
_PICK_SECONDS = 20e-9
_ITEM_SECONDS = 1.2e-9
_RUN_SHARE = 0.01
ROUND = 8
_LEAST_RUNS = 16
_LARGEST_ERROR = 0.1
LEAST_ERROR = 1e-4
"""Runs that all give the same digits may still all miss a trace of the mass."""
_WORTH_RETRAINING = 5
"""Times the goal: past it, a wider guide pays better than more runs."""
_KEPT_GUIDES = 2
_AGREEMENT = 3
"""In standard errors."""
_TABLES = 32
"""How many tables of items by items may be held at once."""
_STAGE = "Estimating"


@dataclass(eq=False)
class Guide:
    """A trained sweep, and the logs of its independent runs."""

    sweep: SparseSweep
    width: int
    logs: list[float] = field(default_factory=list)

    @property
    def log(self) -> float:
        return float(np.logaddexp.reduce(self.logs)) - math.log(len(self.logs))

    @property
    def stderr(self) -> float:
        """Widened for few runs, so that 1.96 of it matches Student's interval."""
        runs = len(self.logs)
        if self.log == -math.inf:
            return math.inf
        spread = float(np.exp(np.array(self.logs) - self.log).std(ddof=1))
        return max(spread / math.sqrt(runs) * (1 + 1.3 / (runs - 2)), LEAST_ERROR)

    def lead_over(self, other: Guide) -> float:
        """Return by how many standard errors this guide's estimate is the higher."""
        if other.log == -math.inf:
            return math.inf if self.log > other.log else 0.0
        return (self.log - other.log) / math.hypot(min(self.stderr, 1), min(other.stderr, 1))


class _Pair(NamedTuple):
    """A guide from each end, the more precise first.

    They count equally. Weights by precision would favour a guide that is steady because it never
    meets some of the mass, and claim more precision than the other could check.
    """

    best: Guide
    witness: Guide

    @property
    def log(self) -> float:
        return float(np.logaddexp(self.best.log, self.witness.log)) - math.log(2)

    @property
    def stderr(self) -> float:
        """Never under half their difference, so that the interval reaches both."""
        apart = abs(self.best.log - self.witness.log)
        return max(math.hypot(self.best.stderr, self.witness.stderr), apart) / 2

    @property
    def untested(self) -> list[Guide]:
        """A few runs may all miss the rare large ones, and so understate mean and spread alike."""
        return [guide for guide in self if len(guide.logs) < _LEAST_RUNS]


class Estimate(NamedTuple):
    log: float
    stderr: float
    """0 if no state had to be dropped."""
    guides: tuple[Guide, ...]


class Estimator:
    """Sized by `seconds` and never by the threads or the clock, so that a seed fixes the answer."""

    def __init__(
        self,
        knot: Knot,
        model: Model,
        budget: Budget,
        seconds: float,
        rng: np.random.Generator,
        first_width: int | None = None,
    ) -> None:
        self._knot, self._model, self._budget, self._rng = knot, model, budget, rng
        self._guides: list[Guide] = []
        self._trained = 0
        if knot.size > MOST_ITEMS:
            raise TooBigError(
                f"No exact method fits the limits, and {knot.size:,} entangled items are more than "
                f"the {MOST_ITEMS:,} that can be estimated."
            )
        self._table_bytes = (1 << 20) + 8 * _TABLES * knot.size**2
        if not budget.fits(self._table_bytes):
            raise budget.out_of_memory("Even an estimate")
        self.sweep = SparseSweep(knot, model)
        trial = budget.finish([self.sweep.picks_per_state()], clock() + seconds, _STAGE)
        self.picks = trial[0] if trial else math.inf
        run_seconds = (
            self.picks * _PICK_SECONDS * (1 + knot.size / 1000) * (1 if model.mallows else 1.5)
        )
        run_seconds += knot.size**2 * _ITEM_SECONDS
        self._affordable = int(_RUN_SHARE * seconds / run_seconds)
        self._width = min(first_width or _WIDEST, self._affordable)
        if self._width < _NARROWEST / 5:
            raise budget.out_of_time("Even an estimate")
        self._width = max(self._width, _NARROWEST)
        while not budget.fits(self.memory):
            self._width //= 2
            if self._width < _NARROWEST:
                raise budget.out_of_memory("Even an estimate")
        self.seconds = 60 * self._width * run_seconds

    @property
    def memory(self) -> float:
        return (
            self._table_bytes + max(2, self._budget.pool.threads) * self._width * self.state_bytes
        )

    @property
    def state_bytes(self) -> float:
        """The bytes for each unit of width: one step's picks, and a record of every step."""
        size = self._knot.size
        words = size // 64 + 1
        return 2 * self.picks / size * (8 * words + 64) + size * (16 * words + 8)

    def estimate(self, until: float) -> Estimate:
        """Return a confirmed estimate by the clock's `until`."""
        for whole in self._budget.finish([self.sweep.whole(self._width)], until, _STAGE):
            if whole:
                return Estimate(whole.log, 0.0, (Guide(self.sweep, self._width, [whole.log]),))
        pair = confirmed = None
        while clock() < until:
            if pair and pair.untested:
                self._add_runs(pair.untested, until)
            elif pair is None and (leader := self._doubtful_leader()):
                self._add_runs([leader], until)
            elif pair is None or pair.stderr > _WORTH_RETRAINING * GOAL:
                self._add_guides(until)
            elif pair.stderr > GOAL:
                self._add_runs([pair.witness], until)
            else:
                break
            pairs = self._agreeing()
            pair = next(iter(pairs), None)
            confirmed = next((each for each in pairs if not each.untested), None)
        if confirmed is None:
            raise TimeLimitError(
                f"No exact method fits the limits, and no estimate could be confirmed within "
                f"{self._budget.time_limit:g} s. A longer time limit may help."
            )
        return Estimate(confirmed.log, confirmed.stderr, confirmed)

    def _agreeing(self) -> list[_Pair]:
        """Return the pairs that no guide contradicts, from the most precise."""
        sound = [
            guide
            for guide in sorted(self._guides, key=lambda guide: guide.stderr)
            if guide.stderr <= _LARGEST_ERROR
            and all(other.lead_over(guide) < _AGREEMENT for other in self._guides)
        ]
        pairs = [_Pair(a, b) for a, b in combinations(sound, 2) if a.sweep.upward != b.sweep.upward]
        return sorted(pairs, key=lambda pair: pair.stderr)

    def _doubtful_leader(self) -> Guide | None:
        """A guide that overrules the others may lead by luck, so it must keep earning its lead."""
        leader = max(
            self._guides,
            key=lambda guide: guide.log - _AGREEMENT * min(guide.stderr, 1),
            default=None,
        )
        if leader and len(leader.logs) < _LEAST_RUNS * self._trained:
            return leader if any(leader.lead_over(g) >= _AGREEMENT for g in self._guides) else None
        return None

    def _add_guides(self, until: float) -> None:
        """Train two more. Each later pair warms up more slowly, and is wider if there is room."""
        wider = self._trained and 2 * self._width <= self._affordable
        if wider and self._budget.fits(2 * self.memory):
            self._width *= 2
        slowness = 5 + 3 * self._trained
        self._trained += 1
        heats = [min(pilot / slowness, 1.0) for pilot in range(1, slowness + 3)]
        jobs = map(partial(self._train, heats), (False, True), self._rng.spawn(2), strict=True)
        pair = self._budget.finish(list(jobs), until, _STAGE)
        self._add_runs(pair, until)
        # Only the likeliest from each end are kept, which bounds the memory.
        tried = [guide for guide in self._guides + pair if len(guide.logs) >= ROUND]
        tried.sort(key=lambda guide: 2 * min(guide.stderr, 1) - guide.log)
        ends = ([guide for guide in tried if guide.sweep.upward == up] for up in (False, True))
        self._guides = [guide for end in ends for guide in end[:_KEPT_GUIDES]]

    def _train(self, heats: list[float], upward: bool, rng: np.random.Generator) -> Job[Guide]:
        sweep = SparseSweep(self._knot, self._model, upward)
        yield from sweep.train(heats, max(self._width // 2, _NARROWEST), rng)
        return Guide(sweep, self._width)

    def _add_runs(self, guides: list[Guide], until: float) -> None:
        def job(guide: Guide, rng: np.random.Generator) -> Job[tuple[Guide, float]]:
            run = yield from guide.sweep.run(guide.width, rng)
            return guide, run.log

        turns = guides * ROUND
        jobs = list(map(job, turns, self._rng.spawn(len(turns)), strict=True))
        for guide, log in self._budget.finish(jobs, until, _STAGE):
            guide.logs.append(log)
