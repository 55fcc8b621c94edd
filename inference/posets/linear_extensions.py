"""Counting linear extensions. At phi = 1 a probability is their number over m!."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from inference.arrays import Ints
from inference.compiled import kernel
from inference.posets.answer import digits_for, format_log, interval
from inference.posets.bits import ones
from inference.posets.budget import Budget
from inference.posets.exact.method import Method
from inference.posets.exact.states import NODES, States
from inference.posets.exact.sweep import PickSweep
from inference.posets.models import Model
from inference.posets.planner import plan
from inference.posets.reductions import Knot, Reduced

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
    states, passes = solved.states, int(log_count / math.log(2) / _PRIME_BITS) + 1
    if passes * states.starts[states.tally[NODES]] * _EDGE_SECONDS > budget.seconds_left / 2:
        return None
    count, modulus = 0, 1
    for _, prime in zip(range(passes), _primes(), strict=False):
        residue = _probability_modulo(states, knot.size, prime, budget) * math.factorial(knot.size)
        count += modulus * ((residue - count) * pow(modulus, -1, prime) % prime)
        modulus *= prime
    return count


def written(
    size: int, log: float, stderr: float, reduced: Reduced, counts: list[int | None]
) -> tuple[str, tuple[str, str] | None]:
    """Write out the count, from `counts` of the knots if all are known, and its interval."""
    rankings = math.lgamma(size + 1)
    if stderr:
        digits = digits_for(stderr)
        low, high = (_rounded(rankings + end, digits) for end in interval(log, stderr))
        return _rounded(rankings + log, digits), (low, high)
    known = [count for count in counts if count]
    count = _count_poset(size, log, reduced, known) if known == counts else None
    return str(count) if count else _rounded(rankings + log, 10 if size < 1000 else 7), None


def _rounded(log: float, digits: int) -> str:
    """Always in scientific form, so that bare digits mean an exact count."""
    return f"{math.exp(log):.{digits - 1}e}" if log < 600 else format_log(log, digits)


def _count_poset(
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


def _probability_modulo(states: States, size: int, prime: int, budget: Budget) -> int:
    inverses = np.array([0, *(pow(number, -1, prime) for number in range(1, size + 1))])
    residues = np.empty(states.tally[NODES], np.int64)
    for end in range(len(residues), 0, -_NODES_BETWEEN_CHECKS):
        _sweep_modulo(states, max(end - _NODES_BETWEEN_CHECKS, 0), end, inverses, prime, residues)
        budget.report(1, "Counting linear extensions")
    return int(residues[0])


@kernel(_nrt=False)
def _sweep_modulo(
    states: States, first: int, end: int, inverses: Ints, prime: int, residues: Ints
) -> None:
    for node in range(end - 1, first - 1, -1):
        total = items = 0
        for edge in range(states.starts[node], states.starts[node + 1]):
            total += residues[states.child[edge]]
        for word in range(states.keys.shape[1]):
            items += ones(states.keys[node, word])
        residues[node] = total % prime * inverses[items] % prime if items else 1
