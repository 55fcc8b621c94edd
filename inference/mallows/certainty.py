"""How sure a fit is: of phi, and of each item's place."""

import math
from typing import NamedTuple

import numpy as np

from inference.arrays import Floats, Ints
from inference.mallows.ascent import Summit, memberships
from inference.mallows.likelihood import Likelihood

_Z = 1.959964
_TINY_PHI = 1e-6


class Firmness(NamedTuple):
    """By [cluster, place]: where its item could stand, if the other items keep their order.

    Each place is weighed by the likelihood of the reference that has the item there.
    """

    chance: Floats
    """That the item belongs just where it is."""
    best: Ints
    worst: Ints
    """The ends of a 95% range of places, from 0."""
    margin: Floats
    """The least log-likelihood that a move of the item loses."""


def phi_intervals(summit: Summit, counts: Ints, robust: bool) -> Floats:
    """Return 95% intervals by [cluster, end], from the curvature in the thetas and the shares.

    They take the references as known. `robust` allows for a likelihood of dependent pairs.
    """
    logs, slopes, bends = np.stack([each.measure for each in summit.components], axis=1)
    thetas, shares = np.array([each.theta for each in summit.components]), summit.shares
    chances, count = memberships(logs, shares)[0], len(thetas)
    # Louis's identity. The second block of parameters is the logs of the shares.
    scores = np.vstack([chances * slopes, chances - shares[:, None]])
    scatter = np.einsum("ik,jk,k->ij", scores, scores, counts.astype(np.float64))
    own, crossed = (chances * (bends + slopes**2)) @ counts, scores[:count] @ counts
    mixed, members = np.diag(crossed) - np.outer(crossed, shares), chances @ counts
    surplus = members - shares * counts.sum()
    of_shares = np.diag(surplus) - np.outer(surplus, shares) - np.outer(shares, surplus)
    information = scatter - np.block([[np.diag(own), mixed], [mixed.T, of_shares]])
    inverse = np.linalg.pinv(information[:-1, :-1], 1e-13, hermitian=True)
    variances = np.diag(inverse)[:count]
    if robust:
        variances = np.maximum(variances, np.diag(inverse @ scatter[:-1, :-1] @ inverse)[:count])
    spread = _Z * np.sqrt(np.where(variances > 0, variances, np.inf))
    ends = np.exp(np.minimum(thetas[:, None] + np.outer(spread, [-1, 1]), 0))
    # With no disagreement the log-likelihood falls in a straight line from phi = 0.
    falls = np.maximum(-crossed / np.exp(thetas), 1e-9)
    flat = np.exp(thetas) < _TINY_PHI
    ends[flat] = np.column_stack([0 * falls, np.minimum(3 / falls, 1)])[flat]
    return np.asarray(ends)


def beats_chance(likelihood: Likelihood, summit: Summit, firm: Firmness) -> bool:
    """Tell whether the fit gains more over no agreement at all than choosing its references costs.

    Some reference always fits random answers a little. This is a rough Bayes factor.
    """
    counts, size = likelihood.people.counts, likelihood.people.size
    logs = [likelihood.logs(order, theta)[0] for order, theta, _ in summit.components]
    fitted = memberships(np.array(logs), summit.shares)[1]
    gain = (fitted - likelihood.logs(np.arange(size), 0.0)[0]) @ counts
    costs = np.log(np.maximum(size * firm.chance, 1)).sum(axis=1)
    return bool(gain > np.minimum(costs, math.lgamma(size + 1)).sum() + 1)


def firmness(likelihood: Likelihood, summit: Summit, chances: Floats) -> Firmness:
    rows = []
    for component, members in zip(summit.components, chances, strict=True):
        gains = likelihood.gains(component, members)
        weights = np.exp(gains - gains.max(axis=1, keepdims=True))
        weights /= weights.sum(axis=1, keepdims=True)
        likelihood.work.tick()
        up_to, places = np.cumsum(weights, axis=1), np.arange(len(gains))
        best = np.minimum((up_to < 0.025).sum(axis=1), places)
        worst = np.maximum((up_to < 0.975).sum(axis=1), places)
        np.fill_diagonal(gains, -np.inf)
        rows.append((np.diag(weights).copy(), best, worst, np.maximum(-gains.max(axis=1), 0)))
    return Firmness(*map(np.array, zip(*rows, strict=True)))
