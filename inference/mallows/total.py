"""Adding up a fit's log-likelihood: from every term, or from a sample where that takes hours."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from inference.arrays import Floats, Ints
from inference.clock import clock
from inference.errors import TooBigError
from inference.mallows.ascent import memberships
from inference.mallows.model import MallowsModel
from inference.mallows.solver_calls import SolverCalls
from inference.work import Work

SUMMING_SECONDS = 45.0
_FEWEST_TERMS = 10


class Total(NamedTuple):
    log: float
    """NaN if too few terms could be found in time."""
    stderr: float
    estimated: int
    """The people whose term was estimated, or inferred from the others."""


def total_of(logs: Floats, errors: Floats, counts: Ints) -> Total:
    """Add up every owner's term."""
    rough = errors > 0
    stderr = math.hypot(*(errors * counts)[rough])
    return Total(float((logs * counts).sum()), stderr, int(counts[rough].sum()))


def sampled_total(
    model: MallowsModel,
    solvers: SolverCalls,
    guesses: Floats,
    counts: Ints,
    work: Work,
    rng: Generator,
) -> Total:
    """Replace the `guesses` of the solvers' terms in random order, for as long as there is time.

    The others are corrected by the mean of the differences.
    """
    logs, errors, changes = guesses.copy(), np.zeros(len(guesses)), []
    places, thetas = np.argsort(model.orders), np.log(model.phis)
    started, numbers = clock(), rng.permutation(len(solvers.owners))
    unknown = Total(math.nan, math.nan, int(counts[solvers.owners].sum()))
    for number in numbers.tolist():
        if (spent := clock() - started) > SUMMING_SECONDS:
            break
        work.enter(0.9 + 0.1 * spent / SUMMING_SECONDS, "Summing the likelihood")
        try:
            terms = np.array(
                [
                    solvers.term(number, *each, work, SUMMING_SECONDS / 3)
                    for each in zip(places, thetas, strict=True)
                ]
            )
        except TooBigError:  # leaving out the hard ones would bias the total
            return unknown
        chances, (log,) = memberships(terms[:, :1], model.shares)
        owner = solvers.owners[number]
        logs[owner], errors[owner] = log, math.hypot(*chances[:, 0] * terms[:, 1])
        changes.append(counts[owner] * (log - guesses[owner]))
    known, rest = total_of(logs, errors, counts), solvers.owners[numbers[len(changes) :]]
    if not len(rest):
        return known
    if len(changes) < _FEWEST_TERMS:
        return unknown
    spread = np.std(changes, ddof=1) * math.sqrt(len(rest) * len(numbers) / len(changes))
    return Total(
        known.log + len(rest) * float(np.mean(changes)),
        math.hypot(known.stderr * len(numbers) / len(changes), spread),
        known.estimated + int(counts[rest].sum()),
    )
