"""The maximum-likelihood weights of a single model, and their standard errors."""

from typing import NamedTuple

import numpy as np

from inference.arrays import Floats
from inference.plackett_luce.kernels.packing import Table
from inference.plackett_luce.kernels.sufficient_statistics import Expected, expect
from inference.plackett_luce.optimisers.em import climb
from inference.plackett_luce.optimisers.information import information
from inference.plackett_luce.stepwise import Stepwise, part

DENSE_ITEMS = 3000
"""Above this, an items-by-items matrix takes too long to invert."""
_NEWTON_STEPS = 200
_ONE = np.ones(1)


class Maximum(NamedTuple):
    weights: Floats
    log_likelihood: float
    stderr: Floats
    """Of the log of each item's share."""
    covariance: Floats | None
    """Of the log shares; None when there are too many items."""
    converged: bool


def maximise(table: Table, width: int) -> Stepwise[Maximum]:
    """Find the maximum, which must exist."""
    start = np.ones((1, width))
    if width > DENSE_ITEMS:
        estimate = yield from climb(table, _ONE, start, 0.0, 1e-9, 5000)
        weights, wins = estimate.weights[0], expect(table, _ONE, estimate.weights).wins[0]
        stderr = yield from _diagonal_errors(table, weights, wins)
        return Maximum(weights, estimate.log_likelihood, stderr, None, estimate.converged)
    if width > 100:  # a pass over the lists is now far cheaper than a Newton step
        start = (yield from part(climb(table, _ONE, start, 0.0, 1e-3, 30), 0, 0.3)).weights
    expected = expect(table, _ONE, start)
    weights = expected.wins[0] / expected.times[0]
    return (yield from part(_newton(table, weights / weights.sum()), 0.3, 1))


def _newton(table: Table, weights: Floats) -> Stepwise[Maximum]:
    here, converged = expect(table, _ONE, weights[None]), False
    for done in range(_NEWTON_STEPS):
        yield done / (done + 3)
        gradient = here.wins[0] - weights * here.times[0]
        # Scaling all weights changes nothing. Hold still the item about which most is known.
        matrix = information(table, weights, here.times[0])
        anchor = matrix.diagonal().argmax()
        matrix[anchor], matrix[:, anchor], matrix[anchor, anchor], gradient[anchor] = 0, 0, 1, 0
        yield done / (done + 3)
        step = np.linalg.solve(matrix, gradient)
        weights, here = _advance(table, weights, here, step)
        # The error left is about the square of the step.
        if converged := bool(np.abs(step).max() < 1e-5):
            break
    yield 1.0
    covariance = np.asarray(np.linalg.inv(matrix), np.float64)
    covariance[anchor, anchor] = 0
    with_total = covariance @ weights
    covariance -= with_total
    covariance -= with_total[:, None] - with_total @ weights
    stderr = np.sqrt(np.maximum(covariance.diagonal(), 0))
    return Maximum(weights, here.log_likelihood, stderr, covariance, converged)


def _advance(
    table: Table, weights: Floats, here: Expected, step: Floats
) -> tuple[Floats, Expected]:
    """Take as much of a step as does not lower the likelihood."""
    step = step * min(1.0, 5 / max(np.abs(step).max(), 1e-300))
    for _ in range(30):
        moved = weights * np.exp(step)
        moved /= moved.sum()
        there = expect(table, _ONE, moved[None])
        if there.log_likelihood >= here.log_likelihood - 1e-10 * abs(here.log_likelihood):
            return moved, there
        step = step / 2
    return weights, here


def _diagonal_errors(table: Table, weights: Floats, wins: Floats) -> Stepwise[Floats]:
    """Return standard errors that take the other items' weights as known.

    The diagonal of the information is measured by nudging the weights in random directions.
    """
    rng, total, probes = np.random.default_rng(0), np.zeros(len(weights)), 64
    for _ in range(probes):
        signs = rng.choice([-1.0, 1.0], len(weights))
        moved = weights * np.exp(1e-4 * signs)
        times = expect(table, _ONE, moved[None]).times[0]
        total += signs * (moved / moved.sum() * times - wins) / 1e-4
        yield 1.0
    return np.asarray(1 / np.sqrt(np.clip(total / probes, 1e-12, wins)))
