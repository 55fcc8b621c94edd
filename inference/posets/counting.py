"""Linear extensions in full digits. At phi = 1 a probability is their number over m!."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from inference.arrays import Ints
from inference.compiled import kernel
from inference.posets.bits import ones
from inference.posets.budget import Budget
from inference.posets.models import Model
from inference.posets.planner import plan
from inference.posets.reductions import Knot, Reduced
from inference.posets.search import NODES, Graph, Method
from inference.posets.sweep import PickSweep

_MOST_DIGITS = 1000
_LOG_ROUNDABLE = math.log(1e10)
_SPARE_SECONDS = 0.1
_PRIME_BITS = 30
_EDGE_SECONDS = 3e-9
_NODES_BETWEEN_CHECKS = 1 << 20


def count_knot(
    knot: Knot, log_probability: float, solved: Method | None, budget: Budget
) -> int | None:
    """Return a knot's linear extensions, if that takes little more than its probability did."""
    log_count = log_probability + math.lgamma(knot.size + 1)
    if log_count < _LOG_ROUNDABLE:
        return round(math.exp(log_count))
    if not isinstance(solved, PickSweep):
        solved = plan(knot, Model(1.0), "sweep", budget, _SPARE_SECONDS, _SPARE_SECONDS).method
    if not isinstance(solved, PickSweep) or log_count > _MOST_DIGITS * math.log(10):
        return None
    graph, passes = solved.graph, int(log_count / math.log(2) / _PRIME_BITS) + 1
    if passes * graph.starts[graph.tally[NODES]] * _EDGE_SECONDS > budget.seconds_left / 2:
        return None
    count, modulus = 0, 1
    for _, prime in zip(range(passes), _primes(), strict=False):
        residue = _probability_modulo(graph, knot.size, prime, budget) * math.factorial(knot.size)
        count += modulus * ((residue - count) * pow(modulus, -1, prime) % prime)
        modulus *= prime
    return count


def count_poset(
    size: int, log_probability: float, reduced: Reduced, counts: list[int]
) -> int | None:
    """Join the counts of `reduced.knots`, unless the result is too long to show."""
    if log_probability + math.lgamma(size + 1) > _MOST_DIGITS * math.log(10):
        return None
    # Factorials of up to 100,000 mostly cancel, so it is done on the power of each factor.
    powers = reduced.powers.copy()
    powers[size] += 1
    total = Fraction(1)
    for (knot, repeats), count in zip(reduced.knots, counts, strict=True):
        powers[knot.size] -= repeats
        total *= count**repeats
    exponents = np.cumsum(powers[::-1])[::-1]
    for number in (np.flatnonzero(exponents[2:]) + 2).tolist():
        total *= Fraction(number) ** int(exponents[number])
    return int(total)


def _primes() -> Iterator[int]:
    """Yield the primes under 2^31, largest first."""
    divisors = np.arange(3, 46_342, 2)
    return (
        number for number in range(2**31 - 1, 2**30, -2) if number % 3 and (number % divisors).all()
    )


def _probability_modulo(graph: Graph, size: int, prime: int, budget: Budget) -> int:
    inverses = np.array([0, *(pow(number, -1, prime) for number in range(1, size + 1))])
    residues = np.empty(graph.tally[NODES], np.int64)
    for end in range(len(residues), 0, -_NODES_BETWEEN_CHECKS):
        _sweep_modulo(graph, max(end - _NODES_BETWEEN_CHECKS, 0), end, inverses, prime, residues)
        budget.report(1, "Counting linear extensions")
    return int(residues[0])


@kernel(_nrt=False)
def _sweep_modulo(
    graph: Graph, first: int, end: int, inverses: Ints, prime: int, residues: Ints
) -> None:
    for node in range(end - 1, first - 1, -1):
        total = items = 0
        for edge in range(graph.starts[node], graph.starts[node + 1]):
            total += residues[graph.child[edge]]
        for word in range(graph.keys.shape[1]):
            items += ones(graph.keys[node, word])
        residues[node] = total % prime * inverses[items] % prime if items else 1
