"""The maximum-likelihood weights of a single model, and their standard errors."""

from typing import NamedTuple

import numpy as np
lazy from scipy.sparse.linalg import LinearOperator, cg

from inference.arrays import Floats
from inference.packing import Table
from inference.plackett_luce.kernels.sufficient_statistics import Expected, expect
from inference.plackett_luce.optimisers.em import climb
from inference.plackett_luce.optimisers.information import information
from inference.stepwise import Stepwise, part

DENSE_ITEMS = 3000
"""Above this, an items-by-items matrix takes too long to invert."""
_NEWTON_STEPS = 200
_PROBES, _HALVES = 64, 32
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
        estimate = yield from part(climb(table, _ONE, start, 0.0, 1e-9, 5000), 0, 0.5)
        (weights,) = estimate.weights
        stderr = yield from part(_sampled_errors(table, weights), 0.5, 1)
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


def _sampled_errors(table: Table, weights: Floats) -> Stepwise[Floats]:
    """Return standard errors without the items-by-items matrix.

    A variance is the item's own, were the others known, plus what it inherits from them. The
    second part is measured by how far the maximum moves when half of the people are drawn.
    """

    def gradient(lists: Table, at: Floats) -> Floats:
        expected = expect(lists, _ONE, at[None])
        return np.asarray(expected.wins[0] - at / at.sum() * expected.times[0])

    def times_information(vector: Floats) -> Floats:
        nudge = 1e-5 / max(np.abs(vector).max(), 1e-300)
        return (at_peak - gradient(table, weights * np.exp(nudge * vector))) / nudge

    rng, at_peak, shape = np.random.default_rng(0), gradient(table, weights), (len(weights),) * 2
    own, inherited = np.zeros((2, len(weights)))
    for _ in range(_PROBES):
        signs = rng.choice(np.array([-1.0, 1.0]), len(weights))
        own += signs * times_information(signs) / _PROBES
        yield 0.0
    own = np.maximum(own, 1e-12)
    matrix, scaling = (
        LinearOperator(shape, times_information),
        LinearOperator(shape, lambda v: v / own),
    )
    for done in range(_HALVES):
        pull = 2 * gradient(table._replace(counts=rng.binomial(table.counts, 0.5)), weights)
        move = cg(matrix, pull, rtol=1e-3, maxiter=1000, M=scaling)[0]
        inherited += (move - weights @ move - (1 - weights) * pull / own) ** 2 / _HALVES
        yield done / _HALVES
    return np.asarray(np.sqrt((1 - weights) ** 2 / own + inherited))
