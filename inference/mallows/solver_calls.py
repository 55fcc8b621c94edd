"""Posets with too large a lattice: each likelihood is a call of the poset solvers."""

import math
from collections.abc import Iterator

import numpy as np

from inference.arrays import Floats, Ints
from inference.errors import TooBigError
from inference.mallows.closed_forms import mixed_gain
from inference.mallows.people import Family
from inference.mallows.work import Work
from inference.posets import PosetProbability, poset_forecast, poset_probability

_TIME_LIMIT = 5.0
"""An exact answer that takes longer gives way to an estimate."""
_LAST_TIME_LIMIT = 120.0
_SAMPLE = 6
_STEP = 1e-3


class SolverCalls:
    def __init__(self, families: list[Family], size: int, seed: int) -> None:
        self.families, self._size, self._seed = families, size, seed
        self.owners: Ints = np.concatenate([np.zeros(0, np.int64), *(f.owners for f in families)])

    def _posets(self, places: Ints) -> Iterator[Ints]:
        for family in self.families:
            for members in family.members:
                yield places[members][family.edges]

    def _solve(self, edges: Ints, theta: float, number: int, work: Work) -> PosetProbability:
        def attempt(time_limit: float) -> PosetProbability:
            return poset_probability(
                edges.tolist(),
                self._size,
                phi=math.exp(theta),
                threads=1,  # with more, the choice between exact and estimated would differ
                time_limit=time_limit,
                memory_limit=work.memory_limit,
                seed=self._seed + number,
                progress=work.tick,
            )

        work.tick()
        try:
            return attempt(_TIME_LIMIT)
        except TooBigError:
            return attempt(_LAST_TIME_LIMIT)

    def logs(self, places: Ints, theta: float, work: Work) -> Floats:
        """Return the log probabilities, and under them their standard errors."""
        answers = (self._solve(e, theta, n, work) for n, e in enumerate(self._posets(places)))
        return np.array([(a.log_probability, a.stderr) for a in answers], np.float64).T

    def measure(self, places: Ints, theta: float, work: Work) -> Floats:
        """Take the derivatives by differences, which are wide where estimates add noise."""
        logs, errors = self.logs(places, theta, work)
        step = 0.1 if errors.any() else _STEP
        far = theta + step if theta + step <= 0 else theta - 2 * step
        near = (self.logs(places, theta - step, work)[0] - logs) / -step
        other = (self.logs(places, far, work)[0] - logs) / (far - theta)
        bend = 2 * (other - near) / (far - theta + step)
        return np.array([logs, near + bend * step / 2, bend])

    def swap_gains(
        self, places: Ints, theta: float, counts: Ints, chances: Floats, logs: Floats, work: Work
    ) -> Floats:
        """Return for each place the gain in log-likelihood when it and the next are swapped."""
        gains = np.zeros(self._size - 1)
        for number, edges in enumerate(self._posets(places)):
            owner, related = self.owners[number], set(edges.ravel().tolist())
            touched = {p for place in related for p in (place - 1, place)} - {-1, len(gains)}
            for place in sorted(touched) if chances[owner] > 1e-9 else ():
                swapped = edges + (edges == place) - (edges == place + 1)
                log = self._solve(swapped, theta, number, work).log_probability
                gains[place] += counts[owner] * mixed_gain(log - logs[owner], chances[owner])
        return gains

    def forecast(self, places: Ints, theta: float) -> tuple[float, float]:
        """Return from a sample the seconds for one likelihood, and for one round of the search."""
        posets = [(family, row) for family in self.families for row in family.members]
        sample = posets[:: math.ceil(len(posets) / _SAMPLE)]
        once = whole = 0.0
        for family, members in sample:
            edges = places[members][family.edges].tolist()
            seconds = self._seconds(edges, theta)
            once += seconds
            whole += seconds * (6 + min(2 * len(members), self._size - 1))
        return once * len(posets) / len(sample), whole * len(posets) / len(sample)

    def _seconds(self, edges: list[list[int]], theta: float) -> float:
        try:
            return poset_forecast(
                edges,
                self._size,
                phi=math.exp(theta),
                threads=1,
                time_limit=_TIME_LIMIT,
                patience=0.1,
            ).seconds
        except TooBigError:
            return _LAST_TIME_LIMIT
