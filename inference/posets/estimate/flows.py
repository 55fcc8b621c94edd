"""Marginals and samples from a recorded sweep, by sending its probability back up the steps."""

from typing import NamedTuple

import numpy as np

from inference.arrays import Floats, Ints
from inference.compiled import kernel
from inference.posets.bits import members
from inference.posets.estimate.sparse_steps import links
from inference.posets.estimate.sparse_sweep import Run, SparseSweep
from inference.posets.models import Model, fill_chances
from inference.stepwise import Job


class Flows(NamedTuple):
    log: float
    """The run's estimate of the evidence's log probability."""
    marginals: Floats
    """The pairwise table, then the table of ranks."""
    samples: Ints


def trace(
    sweep: SparseSweep, run: Run, model: Model, samples: int, rng: np.random.Generator
) -> Job[Flows]:
    """Go backwards through a run's layers."""
    size = sweep.size
    marginals, rankings = np.zeros((2, size, size)), np.zeros((samples, size), np.int64)
    flow, walkers = np.ones(1), np.zeros(samples, np.int64)
    for step in reversed(range(size)):
        layer, after = run.layers[step], run.layers[step + 1].left
        picks, logs = links(layer, after, sweep.odds)
        shares = _shares(picks, logs, len(after))
        flow = _send_back(picks, shares, flow, after, len(layer.left), step, marginals)
        if samples:
            chosen = _draw(picks[:, 2], shares, walkers, rng)
            walkers, rankings[:, step] = picks[chosen, 0], picks[chosen, 1]
        yield
    if sweep.upward:
        marginals = np.stack([marginals[0].T, marginals[1, :, ::-1]])
        rankings = rankings[:, ::-1].copy()
    for items in sweep.runs:
        _unchain(items, model, marginals, rankings, rng)
        yield
    return Flows(run.log, marginals, rankings)


@kernel
def _shares(picks: Ints, logs: Floats, successors: int) -> Floats:
    """Return each pick's share of the weight that arrives at its successor."""
    largest, totals, shares = (
        np.full(successors, -np.inf),
        np.zeros(successors),
        np.zeros(len(logs)),
    )
    for pick in range(len(logs)):
        largest[picks[pick, 2]] = max(largest[picks[pick, 2]], logs[pick])
    for pick in range(len(logs)):
        shares[pick] = np.exp(logs[pick] - largest[picks[pick, 2]])
        totals[picks[pick, 2]] += shares[pick]
    for pick in range(len(logs)):
        shares[pick] /= totals[picks[pick, 2]]
    return shares


@kernel
def _send_back(
    picks: Ints,
    shares: Floats,
    flow: Floats,
    after: Ints,
    states: int,
    step: int,
    marginals: Floats,
) -> Floats:
    """Add one step's picks to the marginals, and return the probability of each state before it."""
    earlier, left = np.zeros(states), np.zeros(marginals.shape[1], np.int64)
    for pick in range(len(picks)):
        state, item, successor = picks[pick, 0], picks[pick, 1], picks[pick, 2]
        amount = shares[pick] * flow[successor]
        if amount > 0:
            earlier[state] += amount
            marginals[1, item, step] += amount
            for index in range(members(after, successor, left)):
                marginals[0, item, left[index]] += amount
    return earlier


def _draw(successors: Ints, shares: Floats, walkers: Ints, rng: np.random.Generator) -> Ints:
    """Choose for each walker a pick that leads to its state."""
    wanted = np.flatnonzero(np.isin(successors, walkers) & (shares > 0))
    wanted = wanted[np.argsort(successors[wanted], kind="stable")]
    first, end = (np.searchsorted(successors[wanted], walkers, side) for side in ("left", "right"))
    ends = np.cumsum(shares[wanted])
    targets = ends[end - 1] - rng.random(len(walkers))
    chosen: Ints = wanted[np.searchsorted(ends, targets).clip(first, end - 1)]
    return chosen


def _unchain(
    items: range, model: Model, marginals: Floats, rankings: Ints, rng: np.random.Generator
) -> None:
    """Give a run of free items, which was swept as a chain, its own Mallows order back."""
    size, run = len(items), slice(items.start, items.stop)
    above, places = np.zeros((size, size)), np.zeros((size, size))
    drawn = np.zeros((len(rankings), size), np.int64)
    for item in range(size):
        chances = np.empty(item + 1)
        fill_chances(chances, model, item, False)
        up_to, after = np.cumsum(chances)[:-1], np.cumsum(chances[::-1])[-2::-1][:item]
        placed = places[:item, :item].copy()
        above[item, :item], above[:item, item] = placed @ up_to, placed @ after
        places[:item, :item] = placed * after
        places[:item, 1 : item + 1] += placed * up_to
        places[item, : item + 1] = chances
        drawn[:, item] = np.searchsorted(up_to, rng.random(len(rankings)), "right")
        drawn[:, :item] += drawn[:, :item] >= drawn[:, [item]]
    marginals[:, run] = places @ marginals[:, run]
    marginals[0, :, run] = marginals[0, :, run] @ places.T
    marginals[0, run, run] = above
    slots = (rankings >= items.start) & (rankings < items.stop)
    rankings[slots] = items.start + drawn.argsort(axis=1).ravel()
