"""Climbing the likelihood of a mixture by EM. One cluster is the simplest mixture."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inference.arrays import Floats, Ints
from inference.mallows.kemeny import consensus
from inference.mallows.likelihood import Component, Likelihood
from inference.mallows.moves import best_moves, settle
from inference.stepwise import Job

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


class _State(NamedTuple):
    components: list[Component]
    shares: Floats
    chances: Floats
    total: float

    @classmethod
    def of(cls, likelihood: Likelihood, components: list[Component], shares: Floats) -> _State:
        chances, logs = memberships(np.array([each.measure[0] for each in components]), shares)
        return cls(components, shares, chances, float((logs * likelihood.people.counts).sum()))


def climb(
    likelihood: Likelihood, components: list[Component], shares: Floats, effort: Effort
) -> Job[Summit]:
    """Go up until neither a new phi nor a move of one item gains anything."""
    counts, moved = likelihood.people.counts, True
    state = _State.of(likelihood, components, shares)
    for round_ in range(effort.rounds):
        weights, previous = state.chances * counts, state.total
        tuned = [
            _tuned(likelihood, *each, effort.tolerance)
            for each in zip(state.components, weights, strict=True)
        ]
        state = unmoved = _State.of(likelihood, tuned, weights.sum(axis=1) / counts.sum())
        level = state.total - previous < effort.tolerance
        if moved or level or round_ % _ROUNDS_BETWEEN_SEARCHES == 0:
            for cluster in range(len(tuned)):
                state = _moved(likelihood, state, cluster, level, effort.prove)
        moved = state is not unmoved
        if level and not moved:
            return Summit(state.components, state.shares, state.total, True)
        likelihood.work.tick()
        yield
    return Summit(state.components, state.shares, state.total)


def _moved(likelihood: Likelihood, state: _State, cluster: int, level: bool, prove: bool) -> _State:
    """Return the state with a better reference for one cluster, or itself."""
    old, components = state.components[cluster], state.components.copy()
    for order in _proposals(likelihood, old, state.chances[cluster], level, prove):
        if not np.array_equal(order, old.order):
            components[cluster] = likelihood.component(order, old.theta)
            trial = _State.of(likelihood, components, state.shares)
            if trial.total > state.total:
                return trial
    return state


def _totals(component: Component, weights: Floats) -> list[float]:
    """Not by BLAS, whose sums depend on its threads."""
    totals: list[float] = np.einsum("ij,j->i", component.measure, weights).tolist()
    return totals


def _tuned(
    likelihood: Likelihood, component: Component, weights: Floats, tolerance: float
) -> Component:
    """Take one step of Newton's method in theta, shortened until it gains."""
    value, slope, bend = _totals(component, weights)
    step = slope / max(-bend, abs(slope) / _LONGEST_STEP, 1e-300)
    step = min(max(component.theta + step, LEAST_THETA), MOST_THETA) - component.theta
    for _ in range(_HALVINGS):
        if slope * step < 0.1 * tolerance:
            break
        trial = likelihood.component(component.order, component.theta + step)
        if _totals(trial, weights)[0] > value:
            return trial
        step /= 3
    return component


def _proposals(
    likelihood: Likelihood, component: Component, chances: Floats, level: bool, prove: bool
) -> Iterator[Ints]:
    """Yield references that may be better, the cheapest to find first."""
    order, theta, _ = component
    if likelihood.closed:
        weights = chances * likelihood.people.counts
        yield settle(likelihood.terrain(theta, weights), order, likelihood.work)
        if level and prove and likelihood.only_layers:
            yield consensus(likelihood.wins(weights), order, likelihood.work)[0]
    # EM alone soon stalls in a mixture, for a cluster's members are those who suit its reference.
    if not likelihood.closed or (level and likelihood.layers and chances.min() < 1):
        gains = likelihood.gains(component, chances)
        yield best_moves(gains, order)  # moves that gain apart nearly always gain together
        yield best_moves(gains, order, 1)
