"""Posterior draws of groups from the curvature at their mode (Laplace's approximation).

With many lists this is quicker and closer than a Gibbs chain, which creeps where groups overlap.
"""

import numpy as np
from numpy.random import Generator

from inference.arrays import Flags, Floats
from inference.packing import Table
from inference.plackett_luce.kernels.sufficient_statistics import expect
from inference.plackett_luce.optimisers.em import Estimate
from inference.plackett_luce.optimisers.restarts import SMOOTHING
from inference.progress import Progress
from inference.stepwise import Stepwise, run_side_by_side

_MOST_PARAMETERS = 600
"""Each takes a pass over the lists."""
_NUDGE = 1e-6
_LARGEST_ERROR = 0.3
"""Of a log share. A wider posterior is too far from normal, unless the share is next to nothing."""
_NEXT_TO_NOTHING = 0.002
_DRAWS = 4000


def draws_near(
    table: Table, mode: Estimate, rng: Generator, threads: int | None, progress: Progress
) -> tuple[Floats, Floats] | None:
    """Return shares by [draw, cluster] and weights by [draw, cluster, item], or None if unsafe."""
    point = np.column_stack([mode.shares, mode.weights])
    if point.size > _MOST_PARAMETERS or not mode.converged:
        return None
    wins = expect(table, *mode.components).wins
    if _too_wide((wins + SMOOTHING) ** -0.5, mode.weights):  # even if everyone's group were known
        return None
    # Only ratios matter, so the largest share and each group's largest weight are held still.
    free = np.ones(point.shape, np.bool_)
    free[mode.shares.argmax(), 0] = free[range(len(point)), 1 + mode.weights.argmax(axis=1)] = False
    cells, at_mode = np.argwhere(free), _gradient(table, point)
    jobs = [_bend(table, point, at_mode, free, *cell) for cell in cells]
    information = np.array(run_side_by_side(jobs, threads, progress, "Finding intervals"))
    try:
        root = np.linalg.cholesky(np.linalg.inv((information + information.T) / 2))
    except np.linalg.LinAlgError:  # not a peak
        return None
    errors = np.sqrt((root**2).sum(axis=1))
    draws = np.tile(point, (_DRAWS, 1, 1))
    draws[:, free] *= _skewed(rng.standard_normal((_DRAWS, len(root))) @ root.T, errors, rng)
    if _too_wide(errors, np.quantile(draws[:, free], 0.975, axis=0)):
        return None
    return _normalised(draws)


def _too_wide(errors: Floats, shares: Floats) -> bool:
    return bool(((errors > _LARGEST_ERROR) & (shares > _NEXT_TO_NOTHING)).any())


def _normalised(point: Floats) -> tuple[Floats, Floats]:
    shares, weights = point[..., 0], point[..., 1:]
    return shares / shares.sum(-1, keepdims=True), weights / weights.sum(-1, keepdims=True)


def _gradient(table: Table, point: Floats) -> Floats:
    """Return the slope of the log posterior in the log of each share and weight."""
    shares, weights = _normalised(point)
    expected = expect(table, shares, weights)
    rates = expected.times + SMOOTHING * weights.shape[1]
    by_share = expected.sizes - expected.sizes.sum() * shares
    return np.column_stack([by_share, expected.wins + SMOOTHING - weights * rates])


def _bend(
    table: Table, point: Floats, at_mode: Floats, free: Flags, cluster: int, column: int
) -> Stepwise[Floats]:
    """Return one row of the information matrix, by differences."""
    yield 0.0
    moved = point.copy()
    moved[cluster, column] *= np.exp(_NUDGE)
    return np.asarray((at_mode - _gradient(table, moved))[free] / _NUDGE)


def _skewed(normal: Floats, errors: Floats, rng: Generator) -> Floats:
    """Return Gamma factors, ranked as the normal draws are. A rare item's weight has that shape."""
    shapes = np.maximum(errors**-2, 0.05)
    factors = np.sort(rng.standard_gamma(shapes, normal.shape), axis=0) / shapes
    return np.maximum(np.take_along_axis(factors, normal.argsort(axis=0).argsort(axis=0), 0), 1e-50)
