"""EM for a mixture of a fixed number of Plackett-Luce models, with SQUAREM's long steps."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats
from inference.packing import Table
from inference.plackett_luce.draws import Components
from inference.plackett_luce.kernels.sufficient_statistics import expect
from inference.stepwise import Stepwise


class Estimate(NamedTuple):
    """A mixture, its log-likelihood, and that plus the log prior."""

    shares: Floats
    weights: Floats
    log_likelihood: float
    objective: float
    converged: bool = False

    @property
    def components(self) -> Components:
        return self.shares, self.weights


def near_mode(table: Table, width: int, rng: Generator) -> Stepwise[Floats]:
    """Return a single model's weights, as one row, from which to start a chain."""
    estimate = yield from climb(table, np.ones(1), np.ones((1, width)), 1.0, 1e-2, 30)
    return estimate.weights * rng.lognormal(0, 0.1, width)


def climb(
    table: Table, shares: Floats, weights: Floats, smoothing: float, tolerance: float, cycles: int
) -> Stepwise[Estimate]:
    """Climb until two cycles in a row gain less than `tolerance`.

    `smoothing` is a number of imaginary wins for every item in every cluster.
    """
    here, longest, idle = np.log(np.column_stack([shares, weights])), 4.0, 0
    best, once = _step(table, here, smoothing)
    for cycle in range(cycles):
        here = np.log(np.column_stack([best.shares, best.weights]))
        yield cycle / cycles
        plain, twice = _step(table, once, smoothing)
        # Varadhan and Roland (2008): follow the curve through three points, further along.
        move, bend = once - here, twice - 2 * once + here
        mass = np.column_stack([best.shares, best.shares[:, None] * best.weights])
        length = math.sqrt((mass * move**2).sum() / max((mass * bend**2).sum(), 1e-300))
        length = min(max(length, 1.0), longest)
        yield cycle / cycles
        _, landing = _step(table, here + 2 * length * move + length**2 * bend, smoothing)
        yield cycle / cycles
        reached, once = _step(table, landing, smoothing)
        if reached.objective >= plain.objective:
            longest *= 2 if length == longest else 1
        else:
            reached, once, longest = plain, twice, max(length / 4, 1.0)
        idle = idle + 1 if reached.objective - best.objective < tolerance else 0
        best = reached
        if idle == 2:
            return best._replace(converged=True)
    return best


def _step(table: Table, logs: Floats, smoothing: float) -> tuple[Estimate, Floats]:
    """Score a point, and return the next. Each row holds a log share, then log weights."""
    shares, weights = _normalised(logs[:, 0]), _normalised(logs[:, 1:])
    expected = expect(table, shares, weights)
    objective = expected.log_likelihood + smoothing * float(np.log(weights).sum())
    moved = (expected.wins + smoothing) / (expected.times + smoothing * weights.shape[1])
    moved /= moved.sum(axis=1, keepdims=True)
    following = np.column_stack([expected.sizes / expected.sizes.sum(), moved])
    estimate = Estimate(shares, weights, expected.log_likelihood, objective)
    return estimate, np.log(np.maximum(following, 1e-100))


def _normalised(logs: Floats) -> Floats:
    values = np.exp(np.maximum(logs - logs.max(axis=-1, keepdims=True), -200.0))
    return np.asarray(values / values.sum(axis=-1, keepdims=True))
