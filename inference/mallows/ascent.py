"""Climbing the likelihood of a mixture by EM. One cluster is the simplest mixture."""

import math
from typing import NamedTuple

import numpy as np

from inference.arrays import Floats, Ints
from inference.mallows.evidence import Component, Evidence
from inference.mallows.kemeny import consensus
from inference.mallows.moves import best_moves, settle

LEAST_THETA = math.log(1e-9)
MOST_THETA = -1e-6
"""At phi = 1 every reference fits alike, which would leave a search with no way up."""

_LONGEST_STEP = 1.5
_HALVINGS = 6
_ROUNDS_BETWEEN_SEARCHES = 8


class Summit(NamedTuple):
    components: list[Component]
    shares: Floats
    log_likelihood: float
    converged: bool = False


class Effort(NamedTuple):
    rounds: int
    tolerance: float
    """A round that gains less ends the climb."""
    prove: bool = False
    """Where it is possible, give each cluster the best of all references."""


def memberships(logs: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """From `logs[cluster, owner]`, return the chance of each cluster, and the mixture's logs."""
    joint = logs + np.log(np.maximum(shares, 1e-300))[:, None]
    largest = joint.max(axis=0)
    chances = np.exp(joint - largest)
    totals = chances.sum(axis=0)
    return chances / totals, largest + np.log(totals)


def climb(
    evidence: Evidence, components: list[Component], shares: Floats, effort: Effort
) -> Summit:
    """Go up until neither a new phi nor a move of one item gains anything."""
    counts, previous, moved, searched = evidence.people.counts, -math.inf, True, False
    for round_ in range(effort.rounds + 1):
        chances, logs = memberships(np.array([each.measure[0] for each in components]), shares)
        total = float((logs * counts).sum())
        level = total - previous < effort.tolerance
        if (level and searched) or round_ == effort.rounds:
            break
        searched, previous = moved or level or round_ % _ROUNDS_BETWEEN_SEARCHES == 0, total
        weights = chances * counts
        shares = weights.sum(axis=1) / counts.sum()
        tuned = [
            _tuned(evidence, *each, effort.tolerance)
            for each in zip(components, weights, strict=True)
        ]
        components = [
            _moved(evidence, each, weight, effort.prove and level) if searched else each
            for each, weight in zip(tuned, weights, strict=True)
        ]
        moved = any(new is not old for new, old in zip(components, tuned, strict=True))
        searched &= level or len(components) == 1 or not effort.prove
        evidence.work.tick()
    return Summit(components, shares, total, level and searched)


def _totals(component: Component, weights: Floats) -> list[float]:
    """Not by BLAS, whose sums depend on its threads."""
    totals: list[float] = np.einsum("ij,j->i", component.measure, weights).tolist()
    return totals


def _tuned(
    evidence: Evidence, component: Component, weights: Floats, tolerance: float
) -> Component:
    """Take one step of Newton's method in theta, shortened until it gains."""
    value, slope, bend = _totals(component, weights)
    step = slope / max(-bend, abs(slope) / _LONGEST_STEP, 1e-300)
    step = min(max(component.theta + step, LEAST_THETA), MOST_THETA) - component.theta
    for _ in range(_HALVINGS):
        if slope * step < 0.1 * tolerance:
            break
        trial = evidence.component(component.order, component.theta + step)
        if _totals(trial, weights)[0] > value:
            return trial
        step /= 3
    return component


def _moved(evidence: Evidence, component: Component, weights: Floats, prove: bool) -> Component:
    """Return the component with a better reference, or itself."""
    value = _totals(component, weights)[0]
    for order in _proposals(evidence, component, weights, prove):
        if not np.array_equal(order, component.order):
            trial = evidence.component(order, component.theta)
            if _totals(trial, weights)[0] > value:
                return trial
    return component


def _proposals(
    evidence: Evidence, component: Component, weights: Floats, prove: bool
) -> list[Ints]:
    order, theta, _ = component
    if not evidence.closed:  # moves that gain apart nearly always gain together
        gains = evidence.gains(component, weights)
        return [best_moves(gains, order), best_moves(gains, order, 1)]
    order = settle(evidence.terrain(theta, weights), order, evidence.work)
    if prove and evidence.only_layers:
        order = consensus(evidence.wins(weights), order, evidence.work)[0]
    return [order]
