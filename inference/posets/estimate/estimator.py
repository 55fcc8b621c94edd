"""Estimating the probability of a knot that no exact method can finish.

A badly trained guide fails silently: its runs agree with each other and miss the mass. So an
estimate counts only once a guide that was trained apart agrees with it, and none finds more.
Guides are trained in pairs, one from each end of the ranking, so that they fail differently.
"""

import math
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np

from inference.compiled import clock
from inference.errors import TooBigError
from inference.posets.budget import Budget, TimeLimitError
from inference.posets.estimate.sparse_sweep import Job, SparseSweep, finish
from inference.posets.models import Model
from inference.posets.reductions import Knot

MOST_ITEMS = 3000
GOAL = 0.002
"""The standard error of the log at which an estimate stops early."""

_WIDEST = 4000
_NARROWEST = 50
_PICK_SECONDS = 20e-9
_ITEM_SECONDS = 1.2e-9
_RUN_SHARE = 0.01
_ROUND = 8
_LEAST_RUNS = 24
_LARGEST_ERROR = 0.1
_KEPT_GUIDES = 4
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
        if runs < 4 or self.log == -math.inf:
            return math.inf
        spread = float(np.exp(np.array(self.logs) - self.log).std(ddof=1))
        return max(spread / math.sqrt(runs) * (1 + 1.3 / (runs - 2)), 1e-12 * (1 - self.log))

    def lead_over(self, other: "Guide") -> float:
        """Return by how many standard errors this guide's estimate is the higher."""
        if other.log == -math.inf:
            return math.inf if self.log > other.log else 0.0
        return (self.log - other.log) / math.hypot(min(self.stderr, 1), min(other.stderr, 1))


class _Pair(NamedTuple):
    """Two guides that agree, the more precise first."""

    best: Guide
    witness: Guide

    @property
    def doubt(self) -> float:
        """Above 1, the witness is too rough to vouch for the precision that `best` claims."""
        return self.witness.stderr / max(3 * self.best.stderr, 5 * GOAL)

    @property
    def stderr(self) -> float:
        if self.doubt <= 1:
            return self.best.stderr
        return self.witness.stderr * min(self.doubt / 3, 1)


class Estimate(NamedTuple):
    log: float
    stderr: float
    """0 if no state had to be dropped."""
    guide: Guide


class Estimator:
    """Sized by `seconds` and never by the threads or the clock, so that a seed fixes the answer."""

    def __init__(
        self, knot: Knot, model: Model, budget: Budget, seconds: float, rng: np.random.Generator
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
        trial = finish([self.sweep.picks_per_state()], budget, clock() + seconds, _STAGE)
        self.picks = trial[0] if trial else math.inf
        run_seconds = self.picks * _PICK_SECONDS * (1 + knot.size / 1000)
        run_seconds += knot.size**2 * _ITEM_SECONDS
        self._affordable = int(_RUN_SHARE * seconds / run_seconds)
        self._width = min(_WIDEST, self._affordable)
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

    def estimate(self, until: float, refine: bool = True) -> Estimate:
        """Return a confirmed estimate by the clock's `until`. Without `refine`, any will do."""
        for whole in finish([self.sweep.whole(self._width)], self._budget, until, _STAGE):
            if whole:
                return Estimate(whole.log, 0.0, Guide(self.sweep, self._width, [whole.log]))
        pair = None
        while clock() < until:
            if pair is None or (refine and pair.doubt > 3):
                self._add_guides(until)
            elif refine and pair.doubt > 1:
                self._add_runs([pair.witness], until)
            elif refine and (pair.best.stderr > GOAL or len(pair.best.logs) < _LEAST_RUNS):
                self._add_runs([pair.best], until)
            else:
                break
            pair = self._confirmed()
        if pair is None:
            raise TimeLimitError(
                f"No exact method fits the limits, and no estimate could be confirmed within "
                f"{self._budget.time_limit:g} s. A longer time limit may help."
            )
        return Estimate(pair.best.log, pair.stderr, pair.best)

    def _confirmed(self) -> _Pair | None:
        guides = [guide for guide in self._guides if len(guide.logs) >= 4]
        sound = [
            guide
            for guide in sorted(guides, key=lambda guide: guide.stderr)
            if guide.stderr <= _LARGEST_ERROR
            and all(other.lead_over(guide) < 4 for other in guides)
        ]
        pairs = (_Pair(*pair) for pair in combinations(sound, 2))
        return next((pair for pair in pairs if abs(pair.best.lead_over(pair.witness)) < 3), None)

    def _add_guides(self, until: float) -> None:
        """Train two more. Each later pair warms up more slowly, and is wider if there is room."""
        wider = self._trained and 2 * self._width <= self._affordable
        if wider and self._budget.fits(2 * self.memory):
            self._width *= 2
        slowness = 5 + 3 * self._trained
        self._trained += 1
        heats = [min(pilot / slowness, 1.0) for pilot in range(1, slowness + 3)]
        pair = finish(
            [self._train(heats, side) for side in (False, True)], self._budget, until, _STAGE
        )
        self._add_runs(pair, until)
        # Only the likeliest witnesses are kept, which bounds the memory.
        self._guides = sorted(
            (guide for guide in self._guides + pair if guide.logs),
            key=lambda guide: 2 * min(guide.stderr, 1) - guide.log,
        )[:_KEPT_GUIDES]

    def _train(self, heats: list[float], upward: bool) -> Job[Guide]:
        sweep = SparseSweep(self._knot, self._model, upward)
        training = sweep.train(heats, max(self._width // 2, _NARROWEST), self._rng.spawn(1)[0])
        return _then(training, Guide(sweep, self._width))

    def _add_runs(self, guides: list[Guide], until: float) -> None:
        def job(guide: Guide, rng: np.random.Generator) -> Job[tuple[Guide, float]]:
            run = yield from guide.sweep.run(guide.width, rng)
            return guide, run.log

        turns = guides * _ROUND
        jobs = list(map(job, turns, self._rng.spawn(len(turns))))
        for guide, log in finish(jobs, self._budget, until, _STAGE):
            guide.logs.append(log)


def _then(job: Job[None], guide: Guide) -> Job[Guide]:
    yield from job
    return guide
