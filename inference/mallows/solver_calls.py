"""Posets with too large a lattice: each likelihood is a call of the poset solvers."""

import math

import numpy as np

from inference.arrays import Floats, Ints
from inference.clock import clock
from inference.errors import TooBigError
from inference.mallows.closed_forms import mixed_gain
from inference.mallows.people import Family
from inference.posets import poset_forecast, poset_probability
from inference.work import Work

_TIME_LIMIT = 5.0
"""An exact answer that takes longer gives way to an estimate."""
_LAST_TIME_LIMIT = 120.0
_SAMPLE = 6
_STEP = 1e-3


class SolverCalls:
    def __init__(self, families: list[Family], size: int, seed: int) -> None:
        self.families, self._size, self._seed = families, size, seed
        self.owners: Ints = np.concatenate([np.zeros(0, np.int64), *(f.owners for f in families)])
        self._posets = [(members, f.edges) for f in families for members in f.members]

    def _edges(self, number: int, places: Ints) -> Ints:
        members, edges = self._posets[number]
        return np.asarray(places[members][edges])

    def term(
        self, number: int, places: Ints, theta: float, work: Work, seconds: float = _LAST_TIME_LIMIT
    ) -> tuple[float, float]:
        """Return one poset's log probability and its standard error, within about `seconds`."""

        def attempt(time_limit: float) -> tuple[float, float]:
            answer = poset_probability(
                self._edges(number, places).tolist(),
                self._size,
                phi=math.exp(theta),
                threads=1,  # with more, the choice between exact and estimated would differ
                time_limit=time_limit,
                memory_limit=work.memory_limit,
                seed=self._seed + number,
                progress=work.tick,
            )
            assert answer.log_probability is not None  # Mallows rules out no ranking
            return answer.log_probability, answer.stderr

        work.tick()
        try:
            return attempt(_TIME_LIMIT)
        except TooBigError:
            return attempt(seconds)

    def logs(self, places: Ints, theta: float, work: Work, seconds: float = math.inf) -> Floats:
        """Return the log probabilities, and under them their standard errors.

        They are found in random order, so that a tenth of the `seconds` shows whether all will do.
        No one of them may take over an eighth.
        """
        started, count = clock(), len(self.owners)
        logs, each = np.empty((2, count)), seconds / 8 if seconds < math.inf else _LAST_TIME_LIMIT
        for done, number in enumerate(np.random.default_rng(0).permutation(count).tolist()):
            if (spent := clock() - started) > seconds * max(done / count, 0.1):
                raise TooBigError(
                    "These preferences leave so much open that scoring them would take about "
                    f"{spent * count / max(done, 1):,.0f} s, where {seconds:,.0f} s are allowed."
                )
            try:
                logs[:, number] = self.term(number, places, theta, work, each)
            except TooBigError as refusal:
                raise TooBigError(
                    "One person's preferences leave so much open that they could not be scored "
                    f"in {each:,.0f} s."
                ) from refusal
        return logs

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
        for number, owner in enumerate(self.owners):
            related = places[self._posets[number][0]].tolist()
            touched = {p for place in related for p in (place - 1, place)} - {-1, len(gains)}
            for place in sorted(touched) if chances[owner] > 1e-9 else ():
                swapped = places + (places == place) - (places == place + 1)
                gain = self.term(number, swapped, theta, work)[0] - logs[owner]
                gains[place] += counts[owner] * mixed_gain(gain, chances[owner])
        return gains

    def forecast(self, places: Ints, theta: float) -> tuple[float, float]:
        """Return from a sample the seconds for one likelihood, and for one round of the search."""
        sample = range(0, len(self.owners), math.ceil(len(self.owners) / _SAMPLE))
        seconds = np.array([self._seconds(self._edges(n, places).tolist(), theta) for n in sample])
        calls = np.array([6 + min(2 * len(self._posets[n][0]), self._size - 1) for n in sample])
        scale = len(self.owners) / len(sample)
        return scale * float(seconds.sum()), scale * float(seconds @ calls)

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
